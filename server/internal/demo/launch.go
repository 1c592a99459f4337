package demo

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// prompts gives each launch option's word in its ask_*_on_launch field.
var prompts = map[string]string{
	"extra_vars": "variables", "job_tags": "tags", "credentials": "credential", "skip_tags": "skip_tags", "limit": "limit",
	"job_type": "job_type", "diff_mode": "diff_mode", "inventory": "inventory", "scm_branch": "scm_branch", "verbosity": "verbosity",
	"execution_environment": "execution_environment", "labels": "labels", "forks": "forks", "job_slice_count": "job_slice_count",
	"timeout": "timeout", "instance_groups": "instance_groups",
}

func askField(option string) string { return "ask_" + prompts[option] + "_on_launch" }

func questions(template *row) []object {
	if template.fields["survey_enabled"] != true {
		return nil
	}
	return objects(template.survey["spec"])
}

// passwords names what a template's credentials ask for at launch.
func passwords(template *row) []string {
	needed := []string{}
	for _, credential := range template.links["credentials"] {
		for name, value := range orEmpty(credential.fields["inputs"]) {
			if value == "ASK" && name == "password" {
				needed = append(needed, "ssh_password")
			} else if value == "ASK" {
				needed = append(needed, name)
			}
		}
	}
	slices.Sort(needed)
	return needed
}

func (a *aap) launchOptions(template *row) object {
	out, defaults, needed := object{}, object{}, []any{}
	for option := range prompts {
		maps.Copy(out, pick(template.fields, askField(option)))
		maps.Copy(defaults, pick(template.fields, option))
		if references[option] != "" {
			defaults[option] = object{}
			if other := a.follow(template, option); other != nil {
				defaults[option] = pick(other.fields, "id", "name")
			}
		}
	}
	if template.fields["ask_credential_on_launch"] == true {
		defaults["credentials"] = each(template.links["credentials"], func(r *row) object { return pick(r.fields, "id", "name", "credential_type") })
	}
	for _, question := range questions(template) {
		if question["required"] == true {
			needed = append(needed, question["variable"])
		}
	}
	noInventory := template.is("job_templates") && template.fields["inventory"] == nil
	return merged(out, object{
		"defaults": defaults, "survey_enabled": template.fields["survey_enabled"], "variables_needed_to_start": needed,
		"passwords_needed_to_start": passwords(template), "inventory_needed_to_start": noInventory, "credential_needed_to_start": false,
		"can_start_without_user_input": len(needed)+len(passwords(template)) == 0 && !noInventory,
		template.kind.Type + "_data":   pick(template.fields, "id", "name", "description"),
	})
}

// answer checks a survey question's answer, and says what is wrong with it.
func answer(question object, value any) string {
	name := question["variable"]
	choices, _ := question["choices"].([]any)
	if lines, isText := question["choices"].(string); isText {
		for line := range strings.Lines(lines) {
			choices = append(choices, strings.TrimRight(line, "\r\n"))
		}
	}
	_, isNumber := value.(json.Number)
	if _, isInt := value.(int); isInt {
		isNumber = true
	}
	switch {
	case value == nil && question["required"] == true:
		return fmt.Sprintf("'%s' value missing", name)
	case value == nil:
	case question["type"] == "multiplechoice" && !slices.ContainsFunc(choices, func(choice any) bool { return text(choice) == text(value) }):
		return fmt.Sprintf("Value %v for '%s' expected to be one of %q.", value, name, choices)
	case question["type"] == "integer" && !isNumber:
		return fmt.Sprintf("Value %v for '%s' expected to be an integer.", value, name)
	case question["type"] == "integer" && (number(value) < number(question["min"]) || question["max"] != nil && number(value) > number(question["max"])):
		return fmt.Sprintf("'%s' value %v must be from %v to %v.", name, value, question["min"], question["max"])
	}
	return ""
}

// surveyed moves the survey's answers out of given, and fills in its defaults.
func surveyed(template *row, given object) (answers object, problems []string) {
	answers = object{}
	for _, question := range questions(template) {
		name := text(question["variable"])
		value := given[name]
		delete(given, name)
		if problem := answer(question, value); problem != "" {
			problems = append(problems, problem)
		}
		if value == nil {
			value = question["default"]
		}
		if text(value) != "" && question["type"] == "password" {
			answers[name] = encrypted
		} else if text(value) != "" {
			answers[name] = value
		}
	}
	return answers, problems
}

// accepted keeps the variables that a template prompts for.
func accepted(template *row, given object) object {
	if template.fields["ask_variables_on_launch"] == true {
		return given
	}
	answers := object{}
	for _, question := range questions(template) {
		maps.Copy(answers, pick(given, text(question["variable"])))
	}
	return answers
}

// launch drops what a job template does not prompt for and runs all the same, as AWX does.
func (a *aap) launch(r request, template *row) reply {
	given, err := parseVariables(r.body["extra_vars"])
	if err != nil {
		return invalid("extra_vars", "Cannot parse as JSON or YAML.")
	}
	answers, problems := surveyed(template, given)
	if problems != nil {
		return reply{http.StatusBadRequest, object{"variables_needed_to_start": problems}}
	}
	body := merged(r.body, object{"extra_vars": given})
	if len(given) == 0 {
		delete(body, "extra_vars")
	}
	options, ignored := object{}, object{}
	for option, value := range body {
		switch {
		case prompts[option] == "":
		case template.fields[askField(option)] == true:
			options[option] = value
		case text(value) == text(template.fields[option]):
		case template.is("workflow_job_templates"):
			return invalid(option, "Field is not configured to prompt on launch.")
		default:
			ignored[option] = value
		}
	}
	options["extra_vars"] = merged(orEmpty(options["extra_vars"]), answers)
	if refusal := a.checkFields(template.kind, pick(options, "inventory", "execution_environment", "limit", "diff_mode")); refusal != nil {
		return *refusal
	}
	missing := slices.DeleteFunc(passwords(template), func(name string) bool { return orEmpty(r.body["credential_passwords"])[name] != nil })
	if len(missing) > 0 {
		return reply{http.StatusBadRequest, object{"passwords_needed_to_start": missing}}
	}
	if whole := merged(template.fields, options); template.is("job_templates") && (whole["inventory"] == nil || whole["project"] == nil) {
		return invalid("resources_needed_to_start", "The job template has no inventory or no project.")
	}
	return a.started(http.StatusCreated, a.start(template, options), object{"ignored_fields": ignored})
}

// started is the reply to a launch, which repeats the new id under its type.
func (a *aap) started(status int, run *row, more object) reply {
	return reply{status, merged(a.view(run), object{run.kind.Type: run.id}, more)}
}

func (a *aap) failedHosts(job *row) []string {
	failed := where(a.children(job, "job_host_summaries"), func(summary *row) bool { return summary.fields["failed"] == true })
	return each(failed, func(summary *row) string { return text(summary.fields["host_name"]) })
}

// savedPrompts is what a job was launched with, as create_schedule/ gives it.
func (a *aap) savedPrompts(job *row) object {
	saved := merged(job.given)
	if saved["credentials"] != nil {
		saved["credentials"] = each(job.links["credentials"], func(r *row) object { return pick(r.fields, "id", "name") })
	}
	return saved
}

// relaunch starts the template as it is now, with what the first launch gave.
func (a *aap) relaunch(r request, old *row) reply {
	options := merged(old.given, object{"launch_type": "relaunch"})
	if r.body["hosts"] == "failed" {
		if options["limit"] = strings.Join(a.failedHosts(old), ","); options["limit"] == "" {
			return reply{http.StatusBadRequest, object{"hosts": "Cannot relaunch because previous job had 0 failed hosts."}}
		}
	}
	switch template := a.follow(old, "unified_job_template"); {
	case old.is("ad_hoc_commands"):
		r.body = old.fields
		return a.create(r, old.kind, nil)
	case template == nil || !template.prompts():
		return refuse(http.StatusBadRequest, "This run has no template to run again.")
	default:
		return a.started(http.StatusCreated, a.start(template, options), nil)
	}
}

func (a *aap) checkModule(command object) *reply {
	module := text(command["module_name"])
	if allowed, _ := a.world.Settings["jobs"]["AD_HOC_COMMANDS"].([]any); !slices.Contains(allowed, any(module)) {
		return new(invalid("module_name", "%q is not a valid choice.", module))
	}
	if (module == "command" || module == "shell") && command["module_args"] == "" {
		return new(invalid("module_args", "No argument passed to %s module.", module))
	}
	return nil
}

func (a *aap) setSurvey(r request, template *row) reply {
	switch spec, _ := r.body["spec"].([]any); {
	case r.method == http.MethodDelete:
		template.survey = nil
	case r.method != http.MethodPost:
		return r.notAllowed()
	case len(spec) == 0:
		return reply{http.StatusBadRequest, object{"error": "A survey needs a spec with at least one question."}}
	default:
		for _, item := range spec {
			if question, _ := item.(object); question["type"] == "password" && text(question["default"]) != "" {
				question["default"] = encrypted
			}
		}
		template.survey = r.body
	}
	a.record("update", object{"survey_spec": "changed"}, template)
	return ok(nil)
}
