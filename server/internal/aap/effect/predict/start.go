package predict

import (
	"maps"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/hosts"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// Values are the options and variables that a run is given, or that it goes by.
type Values struct {
	model.Options
	Variables map[string]any
	Unsure    []string // the names of the options that cannot be known
	Encryption
}

// Knows reports whether the named option is certain.
func (v Values) Knows(name string) bool { return !slices.Contains(v.Unsure, name) }

// KnowsHosts reports whether the options that pick the hosts are certain.
func (v Values) KnowsHosts() bool { return v.Knows("limit") && v.Knows("inventory") }

// Given is what the body of a launch gives.
func Given(sent model.Body) Values {
	return Values{Options: sent.Options(), Variables: sent.ExtraVars.Variables()}
}

// WorkflowJobValues are what a workflow job hands to its steps.
func WorkflowJobValues(job model.WorkflowJob) Values {
	variables := job.ExtraVars.Variables()
	return Values{Options: job.Options, Variables: variables, Encryption: encryptionIn(variables)}
}

// A Template is a job template or a workflow template, with its survey if that is on.
type Template struct {
	model.Template
	Survey     []model.Question
	IsWorkflow bool
}

// ReadTemplate reads the template at a path.
func ReadTemplate(r *lookup.Reader, path string) (Template, error) {
	template, err := lookup.Get[model.Template](r, path)
	if err != nil {
		return Template{}, err
	}
	return WithSurvey(r, path, template)
}

// WithSurvey completes the template at a path, which may be given as an edit would leave it.
func WithSurvey(r *lookup.Reader, path string, template model.Template) (whole Template, err error) {
	whole = Template{Template: template, IsWorkflow: isWorkflow(path)}
	if template.SurveyEnabled {
		whole.Survey, err = r.Survey(path)
	}
	return whole, err
}

func isWorkflow(path string) bool { return strings.HasPrefix(path, model.WorkflowTemplates+"/") }

// Launch gives what a run goes by, once all that it was given has been accepted.
func (t Template) Launch(given Values) Values {
	return Values{
		Options:    Run(t.Options, given.Options),
		Variables:  LaunchVariables(t.ExtraVars.Variables(), t.Survey, given.Variables).All(),
		Unsure:     given.Unsure,
		Encryption: Encryption{Passwords: t.passwords()},
	}
}

// TakesVariable reports whether the template accepts a variable from a launch.
// An answer that the survey does not allow is dropped, whatever else is prompted for.
func (t Template) TakesVariable(name string, value any) bool {
	for _, question := range t.Survey {
		if question.Variable == name {
			return ValidAnswer(question, value)
		}
	}
	return t.AskVariables
}

// Started is the run of a schedule, a node or a bulk launch's job.
type Started struct {
	Values
	OwnVariables map[string]any // those of the step itself that the run gets

	// By name, what the step or its workflow gives to no effect.
	Ignored          []string // options that the template does not prompt for
	IgnoredVariables []string // the same for variables
	Replaced         []string // the step's options and variables that the workflow's win over
}

// Start works out the run of a step from its own values and from those of its
// workflow, which are zero for a schedule. The workflow's win over the step's,
// and the template then drops what it does not prompt for. Only a workflow's
// variables reach a job unasked; a workflow inside it has to prompt for them.
func (t Template) Start(own, workflow Values) Started {
	given := Run(own.Options, workflow.Options)
	offered := overlay(own.Variables, workflow.Variables)
	accepted := maps.Clone(offered)
	maps.DeleteFunc(accepted, func(name string, value any) bool {
		_, shared := workflow.Variables[name]
		return (t.IsWorkflow || !shared) && !t.TakesVariable(name, value)
	})
	unsure := slices.DeleteFunc(slices.Clone(workflow.Unsure), func(name string) bool { return !t.Takes(name) })
	run := Started{
		Values:       t.Launch(Values{Options: given.Only(t.Takes), Variables: accepted, Unsure: unsure}),
		OwnVariables: map[string]any{},
	}
	run.Ciphertext = t.ciphertextFrom(workflow, accepted)

	for _, name := range model.OptionNames {
		wanted, used := given.Option(name).Text, run.Option(name).Text
		switch {
		case !workflow.Knows(name):
		case !hosts.Blank(wanted) && wanted != used:
			run.Ignored = append(run.Ignored, name)
		case t.Takes(name) && own.Option(name).Text != "" && own.Option(name).Text != used:
			run.Replaced = append(run.Replaced, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(offered)) {
		_, taken := accepted[name]
		_, shared := workflow.Variables[name]
		value, isOwn := own.Variables[name]
		// Values are not compared here, or the notes would tell whether a guess at a secret is right.
		switch {
		case !taken:
			run.IgnoredVariables = append(run.IgnoredVariables, name)
		case isOwn && shared:
			run.Replaced = append(run.Replaced, name)
		case isOwn:
			run.OwnVariables[name] = value
		}
	}
	return run
}

// StepStart reads a step's template, and starts it. To spare a request for each step of a
// large workflow, a job's survey is read only if the step has variables of its own,
// or gets a ciphertext. Without it, the run's Variables lack the survey's defaults.
func StepStart(r *lookup.Reader, step Step, workflow Values) (Template, Started, error) {
	own := step.Own()
	stored, err := lookup.Get[model.Template](r, step.Runs.Path())
	template := Template{Template: stored}
	needsSurvey := len(own.Variables)+len(workflow.Ciphertext) > 0 || step.Runs.Collection == model.WorkflowTemplates
	if err == nil && needsSurvey {
		template, err = WithSurvey(r, step.Runs.Path(), stored)
	}
	return template, template.Start(own, workflow), err
}

// WorkflowValues is what a workflow template hands to its steps when a launch gives it
// nothing. With no id, as for a schedule, that is nothing.
func WorkflowValues(r *lookup.Reader, id model.ID) (Values, error) {
	if id == "" {
		return Values{}, nil
	}
	if !id.Numeric() {
		return Values{}, model.ErrUnexpected
	}
	template, err := ReadTemplate(r, model.Runnable{Collection: model.WorkflowTemplates, ID: id}.Path())
	return template.Launch(Values{}), err
}

// overlay merges variables, of which the later ones win.
func overlay(layers ...map[string]any) map[string]any {
	merged := map[string]any{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	return merged
}
