package check

import (
	"fmt"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// jobOnly are the options that no workflow can prompt for.
var jobOnly = []string{
	"job_type", "diff_mode", "verbosity", "forks", "timeout", "job_slice_count", "execution_environment",
}

// narrowing are the options that keep a run from some hosts or tasks.
var narrowing = []string{"limit", "inventory", "job_tags", "skip_tags"}

// storedOptions is for the options of a schedule or a node that its runs would
// not use. AAP stores them with no error when they are a job's and it runs a
// workflow, and when an edit sends neither an inventory nor variables.
func (c checker) storedOptions() error {
	sent := c.write.Sent()
	isOption := func(field string) bool { return model.IsOption(field) && c.body[field] != nil }
	setsTemplate := c.op.Edits() && sent.Template.Present
	if !slices.ContainsFunc(sortedKeys(c.body), isOption) && !setsTemplate {
		return nil
	}
	stored, err := predict.Stored(c.reader, c.op, sent)
	if err != nil {
		c.write.escalate(optionsUnknown)
		return nil //nolint:nilerr // the call is asked about as destructive, not refused
	}
	if err := c.refuseIgnored(stored); err != nil {
		return err
	}
	c.warnOfReplaced(stored)
	return nil
}

const optionsUnknown = "Whether its runs will use these options could not be read."

// refuseIgnored lets pass what is stored already, so that an object can be sent back as it was read.
func (c checker) refuseIgnored(stored predict.StoredStep) error {
	runs := stored.Step.Runs
	var before map[string]any
	if stored.Before.Runs().ID == runs.ID {
		before, _ = c.reader.Fields(c.op.Object) // Stored has read it
	}
	for _, field := range slices.Concat(jobOnly, narrowing, []string{"scm_branch"}) {
		value := model.ValueOf(c.body[field]).Text()
		if option := stored.Step.Options.Option(field); option.Set {
			value = option.Text // also one that is left from another template
		}
		if value == "" || value == model.ValueOf(before[field]).Text() {
			continue
		}
		why := c.whyIgnored(runs, field, value)
		if why != "" {
			return fmt.Errorf("AAP would not apply %s to these runs: %s. Do not just leave it out or set it to null, "+
				"since the runs would then differ from what was meant: ask the user", field, why)
		}
	}
	return nil
}

func (c checker) whyIgnored(runs model.Runnable, field, value string) string {
	switch {
	case !runs.TakesOptions():
		return "only a job template or a workflow takes launch options"
	case runs.Collection == model.WorkflowTemplates && slices.Contains(jobOnly, field):
		if slices.Contains([]string{"run", "0", "false"}, value) {
			return "" // what a client fills in that means to ask for nothing
		}
		return "a workflow does not take it, and each of its steps goes by its own"
	}
	launch, err := c.reader.Launch(runs.Path())
	switch {
	case err != nil:
		c.write.escalate(optionsUnknown)
	case launch.Takes(field), value == launch.Defaults.Text(field):
	case field == "scm_branch" && launch.Defaults.Text(field) == "" && value == c.projectBranch(runs):
	default:
		return fmt.Sprintf(`the template's "Prompt on launch" for it (%s) is off`, model.PromptField(field))
	}
	return ""
}

// projectBranch is what a template with no branch of its own runs. It is empty if that cannot be read.
func (c checker) projectBranch(runs model.Runnable) string {
	template, _ := lookup.Get[model.Template](c.reader, runs.Path())
	project, _ := lookup.ByID[model.Project](c.reader, model.Projects, template.Project)
	return project.Branch
}

// warnOfReplaced is for a node's option that loses to its workflow's.
func (c checker) warnOfReplaced(stored predict.StoredStep) {
	sent := c.write.Sent().Options()
	for _, field := range narrowing {
		own := sent.Option(field).Text
		if own == "" || own == stored.Before.Option(field).Text {
			continue
		}
		workflow, err := predict.WorkflowValues(c.reader, stored.Workflow)
		if err != nil {
			c.write.escalate(optionsUnknown)
		} else if predict.Run(sent, workflow.Options).Option(field).Text != own {
			c.write.escalate("The workflow has its own " + field + ", which wins over this node's.")
		}
	}
}
