package verify

import (
	"fmt"
	"maps"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/hosts"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// Run is what a new run should go by. What it leaves unset is not known beforehand.
type Run struct {
	model.Options
	Credentials []model.ID     `json:"credentials,omitempty"`
	Variables   map[string]any `json:"extra_vars,omitempty"`

	// These say that there are no others, and so that having none is known.
	AllCredentials bool `json:"all_credentials,omitempty"`
	AllVariables   bool `json:"all_variables,omitempty"`
	// NoInventory is for a workflow that leaves each step its own.
	NoInventory bool `json:"no_inventory,omitempty"`
	// Limited is for a limit that AAP makes, such as the hosts that failed.
	Limited bool `json:"limited,omitempty"`
}

// Record is the reply that tells of a new run. An option is absent if that kind of run has none.
type Record struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Sliced  bool   `json:"is_sliced_job"`
	Summary struct {
		Credentials *[]model.Named `json:"credentials"`
	} `json:"summary_fields"`

	Inventory  model.Value `json:"inventory"`
	JobType    model.Value `json:"job_type"`
	Limit      model.Value `json:"limit"`
	Branch     model.Value `json:"scm_branch"`
	JobTags    model.Value `json:"job_tags"`
	SkipTags   model.Value `json:"skip_tags"`
	ExtraVars  model.Value `json:"extra_vars"`
	Credential model.Value `json:"credential"` // of an ad hoc command

	Ignored map[string]model.Value `json:"ignored_fields"`
}

// Finished reports a run that it is too late to cancel.
func (r Record) Finished() bool {
	return slices.Contains([]string{"successful", "failed", "error", "canceled"}, r.Status)
}

// option gives one by its name in the API, and whether the record tells it.
func (r Record) option(name string) (text string, told bool) {
	value := map[string]model.Value{
		"inventory": r.Inventory, "job_type": r.JobType, "limit": r.Limit,
		"scm_branch": r.Branch, "job_tags": r.JobTags, "skip_tags": r.SkipTags,
	}[name]
	// Where the parent of slices has nothing, each slice takes the template's.
	return value.Text(), value.Present && (!r.Sliced || value.Text() != "")
}

// Differences compares the run with its record. wider says that it must be canceled.
func (e Run) Differences(record Record) (differences []string, wider bool) {
	for _, name := range model.OptionNames {
		expected := e.Option(name)
		if name == "inventory" && e.NoInventory {
			expected.Set = true
		}
		found, told := record.option(name)
		_, ignored := record.Ignored[name]
		switch {
		case !expected.Set, !told && !ignored, told && same(expected.Text, found):
			continue
		case name == "scm_branch" && record.Type == "job" && found == "" && !ignored:
			continue // AAP does not record a branch that is the project's own
		case !told:
			differences = append(differences, fmt.Sprintf("AAP ignored the %s that was given.", model.OptionWords[name]))
		case name == "job_type" && expected.Text == "check":
			differences = append(differences, "It is a real run, and not the dry run that was expected.")
		default:
			differences = append(differences, fmt.Sprintf("The run has %s for its %s, not %s.",
				quoted(found), model.OptionWords[name], quoted(expected.Text)))
		}
		wider = wider || widens(name, expected.Text, found)
	}
	if limit, told := record.option("limit"); e.Limited && told && hosts.Blank(limit) {
		differences = append(differences, "The run has no limit, though it was expected on only some hosts.")
		wider = true
	}
	differences = append(differences, e.credentials(record)...)
	return append(differences, e.variables(record)...), wider
}

func (e Run) variables(record Record) []string {
	if !record.ExtraVars.Present {
		return nil
	}
	// A mask asks for the default of a survey's password, and there may be none that AAP takes.
	expected := maps.Clone(e.Variables)
	maps.DeleteFunc(expected, func(_ string, value any) bool { return value == scrub.Encrypted })
	return variables("the run", expected, record.ExtraVars.Variables(), !e.AllVariables || record.Sliced)
}

func (e Run) credentials(record Record) []string {
	var found []model.ID
	switch {
	case record.Type == "ad_hoc_command" && record.Credential.Present:
		found = record.Credential.IDs()
	case record.Summary.Credentials != nil:
		found = model.IDs(*record.Summary.Credentials)
	default:
		return nil
	}
	slices.Sort(found)
	if slices.Equal(found, e.Credentials) || !e.AllCredentials && containsAll(found, e.Credentials) {
		return nil
	}
	return []string{fmt.Sprintf("The run has the credentials with the ids %v, not %v.", found, e.Credentials)}
}

func quoted(text string) string {
	if text == "" {
		return "nothing"
	}
	return fmt.Sprintf("%.120q", text)
}

// widens reports whether an option that differs lets the run do more than was shown.
func widens(name, expected, found string) bool {
	switch name {
	case "inventory":
		return true
	case "job_type":
		return expected == "check"
	case "limit":
		return !hosts.Within(found, expected)
	case "job_tags":
		return predict.PicksMoreTasks(expected, found)
	case "skip_tags":
		return predict.SkipsFewerTasks(expected, found)
	}
	return false
}

func containsAll[T comparable](all, some []T) bool {
	return !slices.ContainsFunc(some, func(item T) bool { return !slices.Contains(all, item) })
}
