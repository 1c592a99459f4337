package demo

import (
	"maps"
	"net/http"
	"reflect"
	"slices"
)

// prompts gives each launch option's word in its ask_*_on_launch field.
var prompts = map[string]string{
	"extra_vars": "variables", "job_tags": "tags", "credentials": "credential", "skip_tags": "skip_tags",
	"limit": "limit", "job_type": "job_type", "diff_mode": "diff_mode", "inventory": "inventory",
	"scm_branch": "scm_branch", "verbosity": "verbosity", "execution_environment": "execution_environment",
	"labels": "labels", "forks": "forks", "job_slice_count": "job_slice_count", "timeout": "timeout",
	"instance_groups": "instance_groups",
}

// linkPrompts are the launch options that are lists of objects.
var linkPrompts = []string{"credentials", "labels", "instance_groups"}

func askField(option string) string { return "ask_" + prompts[option] + "_on_launch" }

// canPrompt reports whether a kind of template knows an option at all.
func (k *kind) canPrompt(option string) bool { return k.Fields[askField(option)] != nil }

// config is a set of launch options: those of a request, a node, a schedule or a past launch.
type config struct {
	fields object // the single values, none of them null
	vars   object
	links  map[string][]*row
}

// singleOptions picks the launch options that are single values and are set.
func singleOptions(fields object) object {
	options := pick(fields, slices.Collect(maps.Keys(prompts))...)
	maps.DeleteFunc(options, func(name string, value any) bool {
		return value == nil || name == "extra_vars" || slices.Contains(linkPrompts, name)
	})
	return options
}

// savedConfig returns the options of a node or a schedule.
func savedConfig(r *row) config {
	return config{singleOptions(r.fields), orEmpty(r.fields["extra_data"]), r.links}
}

// readConfig reads the options in a request that a kind of template knows.
func (a *aap) readConfig(k *kind, body object) (config, *reply) {
	body = merged(body)
	maps.DeleteFunc(body, func(name string, _ any) bool { return !k.canPrompt(name) })
	for name, value := range body {
		if value == nil {
			return config{}, new(invalid(name, "This field may not be null."))
		}
	}
	fields, refusal := a.tidy(k, singleOptions(body))
	if refusal != nil {
		return config{}, refusal
	}
	vars, err := parseVariables(body["extra_vars"])
	if err != nil {
		return config{}, new(invalid("extra_vars", notVariables))
	}
	links := map[string][]*row{}
	for name, ids := range pick(body, linkPrompts...) {
		rows, found := a.findAll(name, ids)
		if !found {
			return config{}, new(invalid(name, "Give a list of ids that exist."))
		}
		links[name] = rows
	}
	return config{singleOptions(fields), vars, links}, nil
}

// current returns a past launch's options without the objects that were deleted since.
func (a *aap) current(c config) config {
	kept := config{merged(c.fields), c.vars, map[string][]*row{}}
	maps.DeleteFunc(kept.fields, func(name string, id any) bool {
		return references[name] != "" && a.find(references[name], id) == nil
	})
	for name, rows := range c.links {
		kept.links[name] = where(rows, a.exists)
	}
	return kept
}

// sorting is what a template makes of the options that it is offered.
type sorting struct {
	taken      config
	ignored    object   // what it does not prompt for
	unanswered []string // complaints about required questions
	wrong      []string // complaints about answers
	faults     object   // other complaints, by field
}

// sortOptions decides which options a template takes. One that equals its own value is neither taken nor ignored.
func (a *aap) sortOptions(template *row, offered config) sorting {
	s := sorting{taken: config{object{}, object{}, map[string][]*row{}}, ignored: object{}, faults: object{}}
	s.sortVariables(template, offered.vars)
	project := a.follow(template, "project")
	for name, value := range offered.fields {
		isBranch := name == "scm_branch" && project != nil
		projectsBranch := isBranch && value == project.fields["scm_branch"]
		switch {
		case !template.prompts():
			s.ignored[name] = value
		case !template.kind.canPrompt(name), value == template.fields[name]:
		case projectsBranch && template.fields[name] == "":
		case template.fields[askField(name)] != true:
			s.ignored[name] = value
		case isBranch && !projectsBranch && project.fields["allow_override"] != true:
			s.faults[name] = []string{"Project does not allow override of branch."}
		case name == "job_slice_count" && number(value) > 1 && a.sliceCount(template, offered) <= 1:
			s.faults[name] = []string{"The inventory has too few hosts for slicing."}
		default:
			s.taken.fields[name] = value
		}
	}
	for _, name := range linkPrompts {
		rows := offered.links[name]
		if name == "credentials" {
			rows = where(rows, func(r *row) bool { return !slices.Contains(template.links[name], r) })
		}
		switch {
		case len(rows) == 0 || !template.kind.canPrompt(name):
		case template.fields[askField(name)] == true:
			s.taken.links[name] = rows
		default:
			s.ignored[name] = each(rows, func(r *row) int { return r.id })
		}
	}
	whole := merged(template.fields, s.taken.fields)
	if template.is("job_templates") && (whole["inventory"] == nil || whole["project"] == nil) {
		s.faults["resources_needed_to_start"] = []string{"The job template has no inventory or no project."}
	}
	return s
}

func (s *sorting) sortVariables(template *row, offered object) {
	rest := merged(offered)
	for _, q := range questions(template) {
		value, answered := rest[q.variable()]
		delete(rest, q.variable())
		switch {
		case !answered && q["required"] == true:
			s.unanswered = append(s.unanswered, "'"+q.variable()+"' value missing")
		case !answered:
		case q.fault(value) != "":
			s.wrong = append(s.wrong, q.fault(value))
		default:
			s.taken.vars[q.variable()] = value
		}
	}
	if template.fields["ask_variables_on_launch"] == true {
		maps.Copy(s.taken.vars, rest)
		return
	}
	own := variables(template.fields["extra_vars"])
	maps.DeleteFunc(rest, func(name string, value any) bool {
		ownValue, found := own[name]
		return found && reflect.DeepEqual(value, ownValue)
	})
	if len(rest) > 0 {
		s.ignored["extra_vars"] = rest
	}
}

// refusal gathers the complaints, or is nil. Only the launch of a job template is not strict about what it ignores.
func (s sorting) refusal(strict bool) *reply {
	body := merged(s.faults)
	answers := slices.Concat(s.unanswered, s.wrong)
	if answers != nil {
		body["variables_needed_to_start"] = answers
	}
	if strict {
		for name := range s.ignored {
			body[name] = []string{"Field is not configured to prompt on launch."}
		}
	}
	if len(body) == 0 {
		return nil
	}
	return &reply{http.StatusBadRequest, body}
}

// checkSaved checks the options of a node or a schedule against its template.
func (a *aap) checkSaved(d draft) *reply {
	// AWX looks only when one of these is sent, so an edit of the limit alone always passes.
	if !d.gives("extra_data", "inventory", "execution_environment") {
		return nil
	}
	template := a.follow(d.row, "unified_job_template")
	answers := concealAnswers(template, orEmpty(d.fields["extra_data"]))
	var defaulted []string
	for _, q := range questions(template) {
		name := q.variable()
		kept, isKept := orEmpty(d.before("extra_data"))[name]
		switch {
		case !q.isPassword() || answers[name] != encrypted:
		case isKept:
			answers[name] = kept
		case text(q["default"]) == "":
			return new(invalid("extra_data", "No stored value of %s can replace %s.", name, encrypted))
		default:
			defaulted = append(defaulted, name)
		}
	}
	d.fields["extra_data"] = answers
	s := a.sortOptions(template, savedConfig(d.row))
	for _, name := range defaulted {
		delete(answers, name)
	}
	if d.is("workflow_job_template_nodes") { // its workflow may bring the answers
		s.unanswered = nil
	}
	if s.ignored["extra_vars"] != nil {
		s.ignored["extra_data"] = s.ignored["extra_vars"]
		delete(s.ignored, "extra_vars")
	}
	if template.fields["ask_credential_on_launch"] == false && len(passwords(template.links["credentials"])) > 0 {
		s.faults["passwords_needed_to_start"] = []string{"Saved options cannot give the passwords that a run needs."}
	}
	return s.refusal(true)
}
