package undo

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// prompts has the switch of a template that lets a schedule or a node set each option.
var prompts = map[string]string{
	"inventory": "inventory", "limit": "limit", "scm_branch": "scm_branch", "job_type": "job_type",
	"job_tags": "tags", "skip_tags": "skip_tags", "diff_mode": "diff_mode", "verbosity": "verbosity",
	"execution_environment": "execution_environment", "forks": "forks", "job_slice_count": "job_slice_count",
	"timeout": "timeout", credentials: "credential", answersField: "variables",
}

// runnable is what a schedule or a node runs. The zero value takes no options.
type runnable struct {
	template fields
	survey   fields // nil unless it is turned on
	unknown  bool   // its rules cannot be read, so AAP is the judge
}

func runnableFrom(template fields) runnable {
	found := runnable{template: template}
	if template["survey_enabled"] == true {
		found.survey, _ = template[surveyField].(fields)
	}
	return found
}

// runnableOf reads what the row of a schedule or a node runs.
func (s source) runnableOf(o *object, row fields) (runnable, error) {
	kind := map[string]string{"job": templates, "workflow_job": workflows}
	return s.runnableAt(o, Ref{kind[text(summary(row, runsField)["unified_job_type"])], text(row[runsField])}, nil)
}

// runnableAt reads a template, as it will be with some edits.
func (s source) runnableAt(user *object, ref Ref, edits fields) (runnable, error) {
	if ref.Kind != templates && ref.Kind != workflows {
		return runnable{unknown: user.Kind == schedules}, nil // a cleanup job takes variables with no prompt for them
	}
	row, err := s.row(ref)
	if forbidden(err) {
		return runnable{unknown: true}, nil
	}
	wanted := fields{}
	if row["survey_enabled"] == true || edits["survey_enabled"] == true {
		wanted[surveyField] = nil
	}
	if err == nil {
		row, err = s.present(ref, row, wanted)
	}
	if err != nil {
		return runnable{}, err
	}
	maps.Copy(row, edits)
	return runnableFrom(row), nil
}

func (r runnable) takes(option string) bool {
	return r.unknown || prompts[option] == "" || r.template["ask_"+prompts[option]+"_on_launch"] == true
}

// ignored lists the plain options among values that it would not apply.
func (r runnable) ignored(values fields) []string {
	return slices.DeleteFunc(sortedKeys(values), func(field string) bool {
		value := values[field]
		return value == nil || field == answersField || r.takes(field) || same(field, value, r.template[field])
	})
}

// taken gives the answers that it would apply.
func (r runnable) taken(answers fields) fields {
	if r.takes(answersField) {
		return answers
	}
	return pick(answers, surveyVariables(r.survey)...)
}

// unused lists all the options of a schedule or a node that it would not apply. AAP goes on
// showing those that a template has stopped prompting for, but refuses them in a new object.
func (r runnable) unused(values fields, hasCredentials bool) []string {
	names := r.ignored(values)
	if answers, _ := values[answersField].(fields); len(r.taken(answers)) < len(answers) {
		names = append(names, answersField)
	}
	if hasCredentials && !r.takes(credentials) {
		names = append(names, credentials)
	}
	return names
}

func (r *record) hasCredentials(owner Ref) bool {
	return slices.ContainsFunc(r.Links, func(l *link) bool {
		return l.Before && l.Owner == owner && l.List == credentials
	})
}

func lostOptions(o *object, names []string) string {
	return fmt.Sprintf("The %s of %s, which its runs do not use.", strings.Join(names, ", "), o)
}

// runnableAfter is what a schedule or a node runs once the undo is through.
func (p *planner) runnableAfter(o *object, id string) (runnable, error) {
	key := Ref{runnables, id}
	var edits fields
	if edited := p.objects[key]; edited != nil {
		edits = edited.Before
	}
	if id == "" {
		return runnable{}, nil
	}
	if p.restores(key) {
		return runnableFrom(edits), nil
	}
	row, err := p.row(key)
	if row == nil {
		return runnable{unknown: true}, err
	}
	return p.runnableAt(o, Ref{text(row["type"]) + "s", id}, edits)
}

// fitPrompts leaves out of a deleted schedule or node the options that were of no use
// before and still are. Without any other, its runs would be wider than they were.
func (p *planner) fitPrompts(o *object) error {
	if o.Kind != schedules && o.Kind != nodes {
		return nil
	}
	runs, err := p.runnableAfter(o, text(o.Before[runsField]))
	if err != nil {
		return err
	}
	unused := runs.unused(o.Before, p.hasCredentials(o.Ref))
	p.refuseOptions(o, runs, o.Before, slices.DeleteFunc(slices.Clone(unused), func(name string) bool {
		return slices.Contains(o.Unused, name)
	}))
	for _, name := range unused {
		switch name {
		case credentials:
			p.Links = slices.DeleteFunc(p.Links, func(l *link) bool { return l.Owner == o.Ref && l.List == name })
		case answersField:
			answers, _ := o.Before[name].(fields)
			o.Before[name] = runs.taken(answers)
		default:
			o.Before[name] = nil
		}
	}
	if len(unused) > 0 {
		p.lose(lostOptions(o, unused))
	}
	return nil
}

// checkPrompts is fitPrompts for an edit.
func (p *planner) checkPrompts(o *object, target, have fields) error {
	prompted := len(runnable{}.ignored(target)) > 0 || holds(target, unrevealed)
	if o.Kind != schedules && o.Kind != nodes || !prompted || o.Indirect {
		return nil
	}
	runs, err := p.runnableAfter(o, cmp.Or(text(target[runsField]), text(have[runsField])))
	if err == nil {
		p.refuseOptions(o, runs, target, runs.ignored(target))
	}
	return err
}

// refuseOptions also refuses to ask for an answer that AAP would now store in clear.
func (p *planner) refuseOptions(o *object, runs runnable, values fields, refused []string) {
	answers, _ := values[answersField].(fields)
	answers = runs.taken(answers)
	for _, name := range sortedKeys(answers) {
		if answers[name] == unrevealed && !runs.unknown && !isPassword(runs.survey, name) {
			refused = append(refused, "password "+name)
		}
	}
	if len(refused) > 0 {
		p.conflicts = append(p.conflicts,
			fmt.Sprintf("the template of %s no longer prompts for its %s", o, strings.Join(refused, ", ")))
	}
}

// promptsMissingFrom gives the options that a node had with its template and now lacks. That
// happens when it is deleted and brought back meanwhile, since a new, empty node takes none.
func (o *object) promptsMissingFrom(have fields) fields {
	missing := fields{}
	for field, value := range o.Prompts {
		isEmpty := have[field] == nil || text(have[field]) == "{}"
		if isEmpty && !same(field, value, have[field]) && !holds(value, scrub.Encrypted) {
			missing[field] = value
		}
	}
	return missing
}
