package check

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// Doomed refuses a write that AAP is sure to refuse, so that nobody is asked in vain. Safety does
// not rest on it: where a read fails or leaves a doubt, the write passes and AAP is the judge.
func Doomed(r *lookup.Reader, w *Write) error {
	c := checker{write: w, op: w.Op, body: w.Fields, reader: r, rules: scrub.RulesOf(r.Context()), window: true}
	for _, check := range []func() error{
		c.permitted, c.commandInventory, c.failedHosts, c.scheduleAnswers, c.launchCredentials, c.attachedCredential,
	} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

// For these alone, AAP makes the same test for an object's user_capabilities as for the write. It does
// not for the relaunch of a sliced or a bulk job, the deletion of an inventory, or the edit of a schedule.
const administered = `(hosts|groups|projects|credentials|inventory_sources|(workflow_)?job_templates)/#`

var (
	needsStart = operation.AnyOf(`controller POST ((workflow_)?job_templates/#/(launch|schedules)|jobs/#/relaunch|` +
		`(projects|inventory_sources)/#/update)`)
	needsEdit = operation.AnyOf(
		`controller (PUT|PATCH|DELETE) `+administered, `controller (PUT|PATCH) inventories/#`)

	savesSchedule      = operation.AnyOf(`controller (POST (\w+/#/)?schedules|(PUT|PATCH) schedules/#)`)
	attachesCredential = operation.AnyOf(
		`controller POST (job_templates|schedules|workflow_job_template_nodes)/#/credentials`)
)

func (c checker) permitted() error {
	if !c.op.Is(needsStart, needsEdit) {
		return nil
	}
	object, _ := lookup.Get[model.Object](c.reader, c.op.Object)
	may, verb := object.Summary.Capabilities.Start, "start"
	if c.op.Is(needsEdit) {
		may, verb = object.Summary.Capabilities.Edit, "change"
	}
	if may == nil || *may {
		return nil
	}
	why := "the user lacks the role for that, or the token has only the read scope"
	if verb == "start" && c.op.Kind == model.JobTemplates {
		template, _ := lookup.Get[model.Template](c.reader, c.op.Object)
		if template.Project == "" || template.Inventory == "" && !template.AskInventory {
			why = "it lacks a project or an inventory"
		}
	}
	if verb == "start" && c.op.Kind == model.Projects {
		why += ", or the project has no source control"
	}
	return fmt.Errorf("AAP says that this user cannot %s the %s: %s", verb, operation.Noun(c.op.Kind), why)
}

func (c checker) commandInventory() error {
	if !c.op.Is(operation.AdHoc) || c.op.Kind != "ad_hoc_commands" || c.op.ID == "" {
		return nil
	}
	command, _ := lookup.Get[struct {
		Inventory model.Value `json:"inventory"`
	}](c.reader, c.op.Object)
	if command.Inventory.IsNull() {
		return errors.New("the command's inventory was deleted; start a new one with ad_hoc_commands_create")
	}
	return nil
}

// ErrNoFailedHost refuses a relaunch on the failed hosts.
var ErrNoFailedHost = errors.New("AAP lists no failed host for the job; it may not have reached its recap, " +
	"or those hosts were deleted since. Give a limit")

func (c checker) failedHosts() error {
	if !c.op.Is(operation.JobRelaunch) || c.write.Sent().Hosts.Raw != "failed" {
		return nil
	}
	if names, err := predict.FailedHosts(c.reader, c.op.Object); err == nil && len(names) == 0 {
		return ErrNoFailedHost
	}
	return nil
}

// scheduleAnswers refuses a schedule that lacks a required answer, even one that has a default.
// A workflow node is not checked, since it may get its answers at launch.
func (c checker) scheduleAnswers() error {
	sent := c.write.Sent()
	if !c.op.Is(savesSchedule) || c.op.Method == http.MethodPatch && !sent.ExtraData.Present {
		return nil
	}
	runs, _ := c.reader.StoredRunnable(sent)
	given, err := vars.Read(sent.ExtraData.Raw)
	if err != nil || !runs.TakesOptions() {
		return nil //nolint:nilerr // AAP says what it makes of such text
	}
	template, _ := lookup.Get[model.Template](c.reader, runs.Path())
	if !template.SurveyEnabled {
		return nil
	}
	questions, _ := c.reader.Survey(runs.Path())
	var missing []string
	for _, question := range questions {
		if _, answered := given[question.Variable]; !answered && question.Required.Raw == true {
			missing = append(missing, c.describeQuestion(question))
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return errors.New("the survey needs answers in extra_data for " + strings.Join(missing, "; "))
}

// launchCredentials refuses two credentials of one type. It makes no request that the checks have not made.
func (c checker) launchCredentials() error {
	ids := c.write.Sent().Credentials.IDs()
	if !c.op.Is(operation.JobLaunch) || len(ids) == 0 {
		return nil
	}
	launch, _ := c.reader.Launch(c.op.Object)
	own := model.IDs(launch.Defaults.Credentials)
	var added []model.Credential
	for _, id := range ids {
		credential, _ := lookup.ByID[model.Credential](c.reader, "credentials", id)
		isAdded := func(other model.Credential) bool { return other.ID == credential.ID }
		// One that the template has gives way to a new one of its type.
		if slices.Contains(own, credential.ID) || slices.ContainsFunc(added, isAdded) {
			continue
		}
		if err := clash(credential, added); err != nil {
			return err
		}
		added = append(added, credential)
	}
	return nil
}

func (c checker) attachedCredential() error {
	if !c.op.Is(attachesCredential) || !c.write.Attaches() || c.write.Detaches() {
		return nil
	}
	credential, _ := lookup.ByID[model.Credential](c.reader, "credentials", c.write.Sent().ID.ID())
	attached, _ := lookup.All[model.Credential](c.reader, c.op.Path)
	if slices.ContainsFunc(attached, func(other model.Credential) bool { return other.ID == credential.ID }) {
		return fmt.Errorf("the %s has this credential already", operation.Noun(c.op.Kind))
	}
	if err := clash(credential, attached); err != nil {
		return fmt.Errorf("%w; disassociate the present one first", err)
	}
	return nil
}

// clash refuses a credential of a type that one of the others has. One that could not be read passes.
func clash(credential model.Credential, others []model.Credential) error {
	at := slices.IndexFunc(others, credential.Excludes)
	if at < 0 {
		return nil
	}
	return fmt.Errorf("AAP takes one credential of a type, and the credentials %s and %s are both of the type %.80q",
		others[at].ID, credential.ID, cmp.Or(credential.Summary.CredentialType.Name, string(credential.CredentialType)))
}
