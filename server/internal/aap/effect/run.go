package effect

import (
	"cmp"
	"maps"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// settings are the launch options that a run will have, as text.
type settings map[string]string

// with lays the options that an object sets over s. Where a template is given,
// only those that it prompts for count.
func (s settings) with(object gjson.Result, template ...gjson.Result) settings {
	out := settings{}
	maps.Copy(out, s)
	fields := object.Map()
	for _, field := range launchOptions {
		if fields[field].Type != gjson.Null && (len(template) == 0 || template[0].Get(promptFlag(field)).Bool()) {
			out[field] = idOrValue(fields[field])
		}
	}
	return out
}

func (s settings) mode() string {
	if s["job_type"] == "check" {
		return "check run (dry run)"
	}
	return "real run"
}

func (v *view) launch() {
	v.aside(func(v *view) { _, _ = v.get(v.op.object + "launch/") }) // read ahead
	template, _ := v.subject()
	offer, err := v.get(v.op.object + "launch/")
	v.known(err, "The template's own settings")

	sent, own := v.sent(), offer.Get("defaults")
	run := settings{}.with(own).with(sent)
	v.target(cmp.Or(nameOf(template), offer.Get("job_template_data.name").Str, "job template "+v.op.id))
	v.fact("Mode", run.mode())
	v.reach(run, playbookNote)
	v.playbook(template, run)
	if ids := sent.Get("credentials"); ids.Exists() {
		for _, id := range texts(ids) {
			v.lookUp("Credential", "credentials", id)
		}
	} else {
		v.named("Credentials", "", texts(template.Get("summary_fields.credentials.#.name")))
	}
	for _, field := range []string{"forks", "timeout", "job_slice_count", "verbosity", "diff_mode"} {
		v.fact(capital(strings.ReplaceAll(field, "_", " ")), sent.Get(field).String())
	}
	v.lookUp("Execution environment", "execution_environments", sent.Get("execution_environment").String())
	for _, id := range texts(sent.Get("instance_groups")) {
		v.lookUp("Instance group", "instance_groups", id)
	}
	v.changedVariables(own.Get("extra_vars"), offer.Get("survey_enabled").Bool())
}

// relaunch previews a job made anew from its template as that is now, with the
// answers that the job was given.
func (v *view) relaunch() {
	job, ok := v.subject()
	if !ok {
		return
	}
	source, run := job, settings{}.with(job)
	if id := job.Get("job_template").String(); id != "" {
		if template, err := v.byID("job_templates", id); v.known(err, "Whether the template changed since the job ran") {
			source, run = template, v.repeated(job, template)
		}
	}
	run = run.with(v.sent())
	v.fact("Mode", run.mode())
	if v.body["hosts"] == "failed" {
		v.inventory(run["inventory"])
		v.fact("Limit", "only the hosts that failed")
		v.aside(func(v *view) {
			rows, err := v.all(v.op.object+"job_host_summaries/", "failed", "true")
			if v.known(err, "Which hosts failed") {
				var failed []string
				for _, row := range rows {
					failed = append(failed, row.Get("host_name").Str)
				}
				v.hosts(run["inventory"], cmp.Or(strings.Join(failed, ","), "!all")+",", "")
			}
		})
	} else {
		v.reach(run, playbookNote)
	}
	v.playbook(source, run)
	if source.Get("ask_credential_on_launch").Bool() {
		source = job
	}
	v.named("Credentials", "", texts(source.Get("summary_fields.credentials.#.name")))
	v.variables("Variables", job.Get("extra_vars"))
}

// repeated are the settings of a relaunch. Where a job and its template differ,
// the job was either given the value, which it keeps, or the template has changed.
func (v *view) repeated(job, template gjson.Result) settings {
	own, ran := settings{}.with(template), settings{}.with(job)
	differs := func(s settings) bool {
		return s["limit"] != ran["limit"] || s["inventory"] != ran["inventory"] || s["job_type"] != ran["job_type"]
	}
	likely := own.with(job, template)
	if !differs(own) {
		return likely
	}
	saved, err := v.get(v.op.object + "create_schedule/")
	if prompts := saved.Get("prompts"); prompts.IsObject() && !prompts.Get("all").Exists() {
		return own.with(prompts)
	}
	if differs(likely) {
		v.known(cmp.Or(err, errUnexpected), "Whether the job's own limit, inventory and mode are kept, or the template's, shown here")
	}
	return likely
}

func (v *view) adHoc() {
	command := v.sent()
	run := settings{}.with(command)
	if v.op.object != "" && v.op.kind != "inventories" {
		object, err := v.get(v.op.object)
		known := v.known(err, "What it runs on")
		if v.op.kind == "ad_hoc_commands" {
			command, run = object, settings{}.with(object)
		} else {
			run["inventory"], run["limit"] = object.Get("inventory").String(), cmp.Or(nameOf(object), noun(v.op.kind)+" "+v.op.id)
		}
		if !known && !command.Exists() {
			return
		}
	} else if v.op.kind == "inventories" {
		run["inventory"] = v.op.id
	}

	module, arguments := cmp.Or(command.Get("module_name").String(), "command"), command.Get("module_args").String()
	v.aside(func(v *view) { v.target(module + " on " + v.nameByID("inventories", run["inventory"])) })
	v.fact("Module", module)
	v.fact("Arguments", arguments)
	if become := command.Get("become_enabled"); become.Type != gjson.False && become.Type != gjson.Null {
		v.warn("It runs with privilege escalation, usually as root.")
		v.fact("Privilege escalation", "yes")
	} else {
		v.fact("Privilege escalation", "no")
	}
	v.fact("Mode", run.mode())
	v.reach(run, "")
	v.lookUp("Credential", "credentials", command.Get("credential").String())
	v.variables("Variables", command.Get("extra_vars"))
}

func (v *view) playbook(template gjson.Result, run settings) {
	v.fact("Playbook", template.Get("playbook").Str)
	v.fact("Project", related(template, "project"))
	if run["scm_branch"] != "" {
		v.fact("Branch", run["scm_branch"])
	} else if id := template.Get("project").String(); id != "" {
		v.aside(func(v *view) {
			if project, err := v.byID("projects", id); v.known(err, "The project's branch") && project.Get("scm_type").Str != "" {
				v.fact("Branch", cmp.Or(project.Get("scm_branch").Str, "the repository's default"))
			}
		})
	}
	v.fact("Only tags", run["job_tags"])
	v.fact("Skipped tags", run["skip_tags"])
	if template.Get("become_enabled").Bool() {
		v.fact("Privilege escalation", "yes")
	}
}

// changedVariables compares a launch's variables with the template's, to which
// they are added. A survey's defaults lie between the two.
func (v *view) changedVariables(own gjson.Result, surveyed bool) {
	given, _ := vars.Read(v.body["extra_vars"])
	before, kept, presets := map[string]any{}, map[string]any{}, map[string]any{}
	if surveyed {
		survey, err := v.get(v.op.object + "survey_spec/")
		v.known(err, "The survey's default answers")
		for _, question := range survey.Get("spec").Array() {
			name, preset := question.Get("variable").Str, question.Get("default")
			if _, answered := given[name]; !answered && preset.String() != "" {
				presets[name] = vars.Decode(preset.Raw)
			}
		}
	}
	for name, value := range variablesOf(own) {
		if _, changed := given[name]; changed {
			before[name] = value
		} else if presets[name] == nil {
			kept[name] = value
		}
	}
	v.changes(v.diff(map[string]any{"extra_vars": before}, map[string]any{"extra_vars": given}))
	v.variables("The survey's default answers", gjson.Parse(encode(presets)))
	v.variables("The template's own variables", gjson.Parse(encode(kept)))
}

func (v *view) variables(label string, field gjson.Result) { v.list(label, "", v.pairs(field)) }

// pairs writes each variable as a person may see it.
func (v *view) pairs(field gjson.Result) (items []string) {
	for _, change := range v.diff(nil, map[string]any{"extra_vars": variablesOf(field)}) {
		if name, ok := strings.CutPrefix(change.Field, "extra_vars."); ok {
			items = append(items, name+": "+change.New)
		}
	}
	return items
}
