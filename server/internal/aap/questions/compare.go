package questions

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/edits"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/distinct"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// comparison is the answer of compare_runs. Old values are those of With, and new ones those of Run.
type comparison struct {
	lead
	Run       comparedRun       `json:"run"`
	With      comparedRun       `json:"with"`
	Variables []approval.Change `json:"variables,omitempty"`
	Options   []approval.Change `json:"options,omitempty"`
	Hosts     []outcomeChange   `json:"hosts,omitempty"`
	Steps     []outcomeChange   `json:"steps,omitempty"`
	Slower    []slowerTask      `json:"slower_tasks,omitempty"`
	Edits     []edit            `json:"edits,omitempty"`
	Notes     notes             `json:"notes,omitempty"`
}

type comparedRun struct {
	ID      int64   `json:"id"`
	Name    string  `json:"name"`
	Status  string  `json:"status"`
	Started string  `json:"started,omitempty"`
	Seconds float64 `json:"seconds"`
}

func compareRuns(ctx context.Context, rd *reader, call *tool.Call) (answer, error) {
	var args struct{ ID, With string }
	if err := call.Decode(&args); err != nil {
		return nil, err
	}
	r, err := rd.findRun(ctx, "id", args.ID)
	if err != nil {
		return nil, err
	}
	var with *detailedRun
	if args.With == "" {
		with, err = rd.lastGoodBefore(ctx, r)
	} else {
		with, err = rd.findRun(ctx, "with", args.With)
	}
	switch {
	case err != nil:
		return nil, err
	case with.ID == r.ID:
		return nil, fmt.Errorf("id and with are both run %d. Leave with out to compare with the last good run", r.ID)
	case with.Type != r.Type:
		return nil, fmt.Errorf("run %d is a %s and run %d a %s. Give two runs of one kind", r.ID, r.Type, with.ID, with.Type)
	}

	brief := func(r *detailedRun) comparedRun {
		return comparedRun{r.ID, rd.name(r.Name), r.Status, stamp(r.Started), seconds(duration(r.Elapsed))}
	}
	full := comparison{Run: brief(r), With: brief(with)}
	if err := full.compareSettings(rd, with, r); err != nil {
		return nil, err
	}
	together(
		func() { full.Hosts, full.Steps = rd.compareOutcomes(ctx, with, r) },
		func() { full.Slower = rd.slowerTasks(ctx, with, r) },
		func() { full.Edits = rd.editsBetween(ctx, with, r) },
	)
	if r.Finished.IsZero() || with.Finished.IsZero() {
		rd.note("One of the runs has not ended, so its hosts and tasks are not all known.")
	}
	rd.note("Not seen here: what a sync changed, a new image under the same tag, and work done on a host by hand.")
	full.lead = rd.hedged(full.sentences())
	full.Notes = rd.notes
	return full.cut, nil
}

func (rd *reader) lastGoodBefore(ctx context.Context, r *detailedRun) (*detailedRun, error) {
	const advice = "Give another run's id as with; jobs_list finds one"
	if r.Template == 0 {
		return nil, fmt.Errorf("run %d has no template, or it is deleted. %s", r.ID, advice)
	}
	query := filter("unified_job_template", digits(r.Template), "status", "successful", "id__lt", digits(r.ID),
		"order_by", "-id", "page_size", "1")
	if r.Type == "job" {
		query.Set("job_type", "run")
	}
	if r.Slice > 0 {
		query.Set("job_slice_number", digits(r.Slice))
	}
	rows, _, err := list[run](ctx, rd, r.Type+"s/", query, 1)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("the template of run %d has no good real run before it. %s", r.ID, advice)
	}
	return rd.detail(ctx, rows[0])
}

// optionFields are the fields of any kind of run that say how it ran.
var optionFields = strings.Fields(`job_type playbook scm_revision scm_branch scm_url limit job_tags skip_tags forks
	verbosity timeout diff_mode become_enabled force_handlers start_at_task use_fact_cache job_slice_count module_name
	module_args source source_path overwrite overwrite_vars execution_node`)

// setAtStart are empty, and so unknown, in a run that has not got as far as its playbook.
var setAtStart = strings.Fields("scm_revision execution_node execution_environment instance_group")

// settings are what a run was given.
type settings struct {
	ExtraVars  model.Value `json:"extra_vars"`
	SourceVars model.Value `json:"source_vars"`
	Summary    struct {
		Inventory     named   `json:"inventory"`
		Project       named   `json:"project"`
		InstanceGroup named   `json:"instance_group"`
		Credential    named   `json:"credential"`
		Credentials   []named `json:"credentials"`
		Environment   struct {
			named
			Image string `json:"image"`
		} `json:"execution_environment"`
	} `json:"summary_fields"`
}

func (n named) label() string {
	if n.ID == 0 {
		return ""
	}
	return fmt.Sprintf("%s (id %d)", n.Name, n.ID)
}

// settingsOf gives a run's variables, and its options by name.
func settingsOf(r *detailedRun) (variables any, options map[string]any, err error) {
	given, err := model.Decode[settings](r.raw)
	if err != nil {
		return nil, nil, err
	}
	fields, err := model.Decode[map[string]model.Value](r.raw)
	summary := given.Summary
	credentials := slices.Sorted(slices.Values(each(append(summary.Credentials, summary.Credential), named.label)))
	options = map[string]any{
		"inventory": summary.Inventory.label(), "project": summary.Project.label(),
		"instance_group":        summary.InstanceGroup.label(),
		"execution_environment": strings.TrimSpace(summary.Environment.label() + " " + summary.Environment.Image),
		"runs_as":               strings.Trim(strings.Join(credentials, ", "), ", "),
	}
	for _, name := range optionFields {
		options[name] = fields[name].Text()
	}
	return cmp.Or(given.ExtraVars.Text(), given.SourceVars.Text()), options, err
}

func (c *comparison) compareSettings(rd *reader, with, r *detailedRun) error {
	oldVariables, oldOptions, oldErr := settingsOf(with)
	newVariables, newOptions, newErr := settingsOf(r)
	if err := cmp.Or(oldErr, newErr); err != nil {
		return err
	}
	c.Variables = edits.Field(rd.rules, "extra_vars", oldVariables, newVariables)
	for _, name := range slices.Sorted(maps.Keys(newOptions)) {
		if slices.Contains(setAtStart, name) && (oldOptions[name] == "" || newOptions[name] == "") {
			continue
		}
		c.Options = append(c.Options, edits.Field(rd.rules, name, oldOptions[name], newOptions[name])...)
	}
	if strings.Contains(fmt.Sprint(newVariables), "$encrypted$") {
		rd.note("AAP hides the answers to a survey's password questions, so they are not compared.")
	}
	return nil
}

func (c comparison) sentences() lead {
	var differences []string
	differs := func(n int, noun string) {
		if n > 0 {
			differences = append(differences, headline.Count(n, noun))
		}
	}
	options := len(c.Options)
	for _, change := range c.Options {
		if words := map[string]string{
			"scm_revision": "the project's revision", "execution_environment": "the execution environment",
		}[change.Field]; words != "" {
			differences = append(differences, words)
			options--
		}
	}
	differs(len(c.Variables), "variable")
	differs(options, "option")
	differs(members(c.Hosts), "host outcome")
	differs(members(c.Steps), "step outcome")
	differs(len(c.Slower), "much slower task")
	what := "in nothing that was compared"
	if len(differences) > 0 {
		what = "in " + strings.Join(differences, ", ")
	}
	edited := "No edit was found in between."
	if len(c.Edits) > 0 {
		actors := distinct.Sorted(each(c.Edits, func(e edit) string { return e.Actor }))
		by := strings.Join(some(actors, 4), ", ")
		edited = fmt.Sprintf("In between: %s, by %s.", headline.Count(len(c.Edits), "edit"), by)
	}
	return leadWith(fmt.Sprintf("Run %d (%s) differs from run %d (%s) %s.",
		c.Run.ID, c.Run.Status, c.With.ID, c.With.Status, what), edited)
}

func (c comparison) cut(size int) any {
	c.Variables = first(c.Variables, size, &c.Notes, "%d more variables differ; jobs_retrieve has each run's extra_vars.")
	c.Variables = edits.Cut(c.Variables, size, width(size))
	c.Options = edits.Cut(c.Options, len(c.Options), width(size))
	c.Slower = first(c.Slower, min(size, slowestShown), &c.Notes, "%d more tasks are slower; job_timing has the slowest.")
	cutNames := func(change outcomeChange) outcomeChange {
		change.Names = some(change.Names, min(size/2, 30))
		return change
	}
	if slices.ContainsFunc(c.Hosts, func(change outcomeChange) bool { return change.Count > min(size/2, 30)+1 }) {
		c.Notes.add("jobs_job_host_summaries_list has all the hosts of each run.")
	}
	c.Hosts = each(c.Hosts, cutNames)
	c.Steps = each(c.Steps, cutNames)
	c.Edits = cutEdits(c.Edits, c.Hosts, size, &c.Notes)
	return c
}
