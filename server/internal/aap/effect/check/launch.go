package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/hosts"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// runs checks whatever starts a run, now or later, or stores what one goes by.
func (c checker) runs() error {
	switch {
	case c.op.Is(operation.JobLaunch, operation.WorkflowLaunch):
		return c.launch()
	case c.op.Is(operation.BulkLaunch):
		return c.bulkLaunch()
	case c.op.Is(operation.JobRelaunch):
		return c.relaunch()
	case c.op.Is(operation.WorkflowRelaunch):
		return c.workflowRelaunch()
	case c.op.Is(operation.AdHoc):
		return c.adHoc()
	case c.op.Is(operation.Cleanup):
		c.write.escalate(CleanupWarning)
	case c.op.Is(operation.StoresLaunch):
		return c.storedLaunch()
	case c.op.Is(workflowPatch):
		return c.keepWorkflowPrompts()
	case c.op.Sub == "variable_data" && c.op.Edits():
		return c.refuseLostWrapper()
	}
	return nil
}

// readLaunch takes the path of a template.
func (c checker) readLaunch(template string) (model.Launch, error) {
	launch, err := c.reader.Launch(template)
	if err != nil {
		return launch, fmt.Errorf("cannot check what the template accepts at launch: %w", err)
	}
	return launch, nil
}

func (c checker) launch() error {
	launch, err := c.readLaunch(c.op.Object)
	if err != nil {
		return err
	}
	if err := c.options(c.op.Object, launch, c.body, "extra_vars"); err != nil {
		return err
	}
	sent := c.write.Sent()
	if c.op.Is(operation.WorkflowLaunch) {
		c.inspect(predict.Given(sent)).workflow(c.op.Object, 0)
		return nil
	}
	if c.write.First != nil {
		c.widerThanFirst(predict.Run(launch.Defaults.Options, sent.Options()))
	}
	if launch.NeedsInventory && sent.Inventory.Raw == nil {
		return errors.New("the template has no inventory; give an inventory's id in inventory")
	}
	needed := launch.PasswordsNeeded
	if sent.Credentials.Present {
		needed = c.passwordsOf(sent.Credentials.IDs()...)
	}
	return c.needPasswords(needed, "credential_passwords")
}

// options takes unset fields out of a launch, and refuses those that AAP would
// drop while it runs the job all the same.
func (c checker) options(template string, launch model.Launch, given map[string]any, variablesField string) error {
	var problems []string
	for _, field := range sortedKeys(given) {
		value := model.ValueOf(given[field])
		asks, isOption := launch.Asks(field)
		erasing := erases(field, value.Text())
		switch {
		case value.Raw == nil, erasing && launch.Defaults.Text(field) == "", !erasing && isEmpty(value.Raw):
			delete(given, field)
		case field == variablesField, field == "credential_passwords":
		case asks && erasing:
			c.write.escalate(erasures[field])
		case asks:
		case !isOption:
			problems = append(problems, fmt.Sprintf(
				"%.80q is not a launch option, and AAP would ignore it; a variable goes in %s", field, variablesField))
		case repeatsDefault(launch.Defaults, field, value):
			delete(given, field)
		default:
			problems = append(problems, fmt.Sprintf(
				`AAP would not apply %s: the template's "Prompt on launch" for it (%s) is off`,
				field, model.PromptField(field)))
		}
	}
	err := c.answers(template, launch, given, variablesField)
	if len(problems) == 0 {
		return err
	}
	if err != nil {
		problems = append(problems, err.Error())
	}
	const advice = "Do not just leave such an option out, since the run would then differ from what was meant: " +
		"ask the user, or use a template that prompts for it"
	return fmt.Errorf("%s. %s", strings.Join(problems, ". Also, "), advice)
}

var erasures = map[string]string{
	"limit":     "The empty limit erases the template's own, so the run reaches the whole inventory.",
	"job_tags":  "The empty job tags erase the template's own, so every task runs.",
	"skip_tags": "The empty skip tags erase the template's own, so the tasks that it skips will run.",
}

func erases(field, value string) bool { return erasures[field] != "" && hosts.Blank(value) }

func isEmpty(value any) bool {
	return slices.Contains([]string{`""`, "[]", "{}"}, string(scrub.Marshal(value)))
}

// repeatsDefault reports a value that the template has anyway.
func repeatsDefault(defaults model.Defaults, field string, value model.Value) bool {
	if _, isList := value.Raw.([]any); !isList {
		return value.Text() == defaults.Text(field)
	}
	given := slices.Sorted(slices.Values(value.IDs()))
	return slices.Equal(given, slices.Sorted(slices.Values(defaults.List(field))))
}

// storedLaunch checks a schedule or a workflow node.
func (c checker) storedLaunch() error {
	sent := c.write.Sent()
	runs, err := c.reader.StoredRunnable(sent)
	if err != nil {
		c.write.escalate(cleanupUnknown)
		return nil //nolint:nilerr // the call is asked about as destructive, not refused
	}
	if runs.ID == "" {
		return c.refusePromptsOfEmptyNode()
	}
	if err := c.storedOptions(); err != nil {
		return err
	}
	c.inspect(predict.Values{Options: sent.Options(), Variables: sent.ExtraData.Variables()}).runnable(runs, 0)
	if !runs.TakesOptions() {
		return nil
	}
	for _, field := range sortedKeys(c.body) {
		if text, isText := c.body[field].(string); !isText || !erases(field, text) {
			continue
		}
		launch, err := c.reader.Launch(runs.Path())
		// A workflow hands an empty value on to its steps.
		if err != nil || runs.Collection == model.WorkflowTemplates || launch.Defaults.Text(field) != "" {
			c.write.escalate(erasures[field])
		}
	}
	return c.learnPasswords(runs.Path(), sent.ExtraData.Variables())
}
