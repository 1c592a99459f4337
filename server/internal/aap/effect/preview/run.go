package preview

import (
	"cmp"
	"net/http"
	"reflect"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

func modeOf(run model.Options) string {
	if run.JobType.Text == "check" {
		return "check run (dry run)"
	}
	return "real run"
}

func (v *view) mode(run model.Options) {
	v.minor(func() { v.fact("Mode", modeOf(run)) })
	v.add(func(p *approval.Preview) {
		p.Mode = approval.RealRun
		if run.JobType.Text == "check" {
			p.Mode = approval.DryRun
		}
	})
}

func (v *view) launch() {
	template, _ := subject[model.Template](v)
	launch, err := v.reader.Launch(v.op.Object)
	v.known(err, "The template's own settings")

	run := predict.Run(launch.Defaults.Options, v.sent.Options())
	v.target(cmp.Or(template.Label(), launch.JobTemplate.Name, nounAndID(v.op.Kind, v.op.ID)))
	v.mode(run)
	if v.write.First != nil {
		v.differencesFromFirst()
	}
	if run.JobType.Text != "check" {
		v.inBackground((*view).dryRun)
	}
	v.reach(run, playbookNote)
	v.playbook(template, run)
	if v.sent.Credentials.Present {
		v.lookUp("Credential", "credentials", v.sent.Credentials.IDs()...)
		v.login(template.Become, v.sent.Credentials.IDs()...)
	} else {
		v.login(template.Become, machineOnly(template.Summary.Credentials)...)
		v.minor(func() { v.names("Credentials", "", model.Labels(template.Summary.Credentials)) })
	}
	v.fact("Forks", v.sent.Forks.Text())
	v.fact("Timeout", v.sent.Timeout.Text())
	v.fact("Job slice count", v.sent.Slices.Text())
	v.fact("Verbosity", v.sent.Verbosity.Text())
	v.fact("Diff mode", v.sent.DiffMode.Text())
	v.lookUp("Execution environment", "execution_environments", v.sent.ExecutionEnvironment.ID())
	v.lookUp("Instance group", "instance_groups", v.sent.InstanceGroups.IDs()...)
	v.launchVariables(launch.Defaults.ExtraVars, launch.SurveyEnabled)
}

func (v *view) adHoc() {
	command := v.sent.Command()
	switch v.op.Kind {
	case "":
	case "inventories":
		command.Inventory = v.op.ID
	case "ad_hoc_commands":
		var err error
		command, err = lookup.Get[model.Command](v.reader, v.op.Object)
		if !v.known(err, "What it runs on") {
			return
		}
	default:
		member, err := lookup.Get[model.Member](v.reader, v.op.Object)
		v.known(err, "What it runs on")
		command.Inventory = member.Inventory
		command.Limit.Text = cmp.Or(member.Label(), nounAndID(v.op.Kind, v.op.ID))
	}

	module := cmp.Or(command.Module, "command")
	v.inBackground(func(v *view) { v.target(module + " on " + v.nameByID("inventories", command.Inventory)) })
	v.minor(func() { v.fact("Module", module) })
	v.code(func() { v.fact("Arguments", command.Arguments) })
	if command.Become {
		v.warn("It runs with privilege escalation, usually as root.")
		v.minor(func() { v.fact("Privilege escalation", "yes") })
	} else {
		v.minor(func() { v.fact("Privilege escalation", "no") })
	}
	v.mode(command.Options)
	v.forHeadline(func(l *lead) { l.module = module })
	v.login(command.Become, command.Credential)
	v.reach(command.Options, "")
	v.lookUp("Credential", "credentials", command.Credential)
	v.variables("Variables", command.ExtraVars.Variables())
}

func (v *view) playbook(template model.Template, run model.Options) {
	v.minor(func() {
		v.fact("Playbook", template.Playbook)
		v.fact("Project", template.Summary.Project.Label())
	})
	if run.Branch.Text != "" {
		v.fact("Branch", run.Branch.Text)
	} else if template.Project != "" {
		v.minor(func() { v.inBackground(func(v *view) { v.projectBranch(template.Project) }) })
	}
	v.fact("Only tags", run.JobTags.Text)
	v.fact("Skipped tags", run.SkipTags.Text)
	if template.Become {
		v.minor(func() { v.fact("Privilege escalation", "yes") })
	}
}

func (v *view) projectBranch(id model.ID) {
	project, err := lookup.ByID[model.Project](v.reader, model.Projects, id)
	if rest.Status(err) == http.StatusForbidden { // usual for one who may only execute
		v.fact("Branch", "the project's own, which this user may not read")
	} else if v.known(err, "The project's branch") && project.SCMType != "" {
		v.fact("Branch", cmp.Or(project.Branch, "the repository's default"))
	}
}

// launchVariables compares a launch's variables with the template's own.
func (v *view) launchVariables(own model.Value, surveyed bool) {
	var survey []model.Question
	if surveyed {
		var err error
		survey, err = v.reader.Survey(v.op.Object)
		v.known(err, "The survey's default answers")
	}
	layers := predict.LaunchVariables(own.Variables(), survey, v.sent.ExtraVars.Variables())
	v.changes(v.diff(map[string]any{"extra_vars": layers.Replaced}, map[string]any{"extra_vars": layers.Given}))
	v.minor(func() { v.variables("The survey's default answers", layers.Defaults) })
	for name, value := range layers.Replaced {
		if reflect.DeepEqual(value, layers.Given[name]) { // no change shows it
			layers.Kept[name] = value
		}
	}
	v.minor(func() { v.variables("The template's own variables", layers.Kept) })
}

func (v *view) variables(label string, variables map[string]any) {
	v.code(func() { v.list(label, "", v.pairs(variables)) })
}

// pairs writes each variable as a person may see it.
func (v *view) pairs(variables map[string]any) (items []string) {
	for _, change := range v.diff(nil, map[string]any{"extra_vars": variables}) {
		if name, isVariable := strings.CutPrefix(change.Field, "extra_vars."); isVariable {
			items = append(items, name+": "+change.New)
		}
	}
	return items
}
