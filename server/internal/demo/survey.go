package demo

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// question is one entry of a survey's spec, which AWX stores as it was sent, but for passwords and blank choices.
type question object

func (q question) variable() string { return text(q["variable"]) }
func (q question) isPassword() bool { return q["type"] == "password" }

func (q question) choices() []any {
	choices, _ := q["choices"].([]any)
	lines, _ := q["choices"].(string)
	for line := range strings.Lines(lines) {
		choices = append(choices, strings.TrimRight(line, "\r\n"))
	}
	return choices
}

func (q question) offers(value any) bool {
	return slices.ContainsFunc(q.choices(), func(choice any) bool { return asJSON(choice) == asJSON(value) })
}

// fault says what is wrong with an answer, if anything.
func (q question) fault(value any) string {
	size, fits := q.measure(value)
	switch {
	case q.isPassword() && value == encrypted:
	case !fits:
		return fmt.Sprintf("Value %v for '%s' does not fit a question of the type %s.", value, q.variable(), q["type"])
	case strings.HasPrefix(text(q["type"]), "multi"):
	case q["min"] != nil && size < float64(number(q["min"])):
		return fmt.Sprintf("'%s' value %v is too small (must be at least %v).", q.variable(), value, q["min"])
	case q["max"] != nil && size > float64(number(q["max"])):
		return fmt.Sprintf("'%s' value %v is too large (must be no more than %v).", q.variable(), value, q["max"])
	}
	return ""
}

// measure gives what min and max bound in an answer, and whether it is of the question's type.
func (q question) measure(value any) (size float64, fits bool) {
	if q["type"] == "multiplechoice" {
		return 0, q.offers(value)
	}
	isText := q["type"] == "text" || q["type"] == "textarea" || q.isPassword()
	switch value := value.(type) {
	case string:
		return float64(len([]rune(value))), isText
	case secret:
		return float64(value.length), isText
	case int:
		return float64(value), q["type"] == "integer" || q["type"] == "float"
	case float64:
		return value, q["type"] == "float"
	case []any:
		unknown := func(item any) bool { return !q.offers(item) }
		return 0, q["type"] == "multiselect" && !slices.ContainsFunc(value, unknown)
	}
	return 0, false
}

func specOf(survey object) (all []question) {
	for _, item := range objects(survey["spec"]) {
		all = append(all, item)
	}
	return all
}

// questions returns those that a launch of a template asks.
func questions(template *row) []question {
	if template.fields["survey_enabled"] != true {
		return nil
	}
	return specOf(template.survey)
}

// runVariables lays a survey's defaults over a template's variables, and what was given over both.
// Any default that would pass as an answer counts, even an empty one.
func runVariables(template *row, given object) object {
	given = merged(given)
	defaults := object{}
	for _, q := range questions(template) {
		if q.isPassword() && given[q.variable()] == encrypted {
			delete(given, q.variable())
		}
		if q["default"] != nil && q.fault(q["default"]) == "" {
			defaults[q.variable()] = q["default"]
		}
	}
	return concealAnswers(template, merged(variables(template.fields["extra_vars"]), defaults, given))
}

// concealAnswers returns variables in which the answers to a template's password questions are secrets.
func concealAnswers(template *row, vars object) object {
	vars = merged(vars)
	for _, q := range questions(template) {
		value, found := vars[q.variable()]
		if found && q.isPassword() && value != encrypted {
			vars[q.variable()] = conceal(value)
		}
	}
	return vars
}

// setSurvey leaves survey_enabled alone, and moves modified only for a delete.
func (a *aap) setSurvey(r request, template *row) reply {
	var survey object
	switch r.method {
	case http.MethodDelete:
		template.fields["modified"] = a.stamp()
	case http.MethodPost:
		spec, fault := checkSurvey(r.body, template.survey)
		if fault != "" {
			return *problem("error", "%s", fault)
		}
		survey = merged(r.body, object{"spec": spec})
	default:
		return r.notAllowed()
	}
	a.record("update", object{"survey_spec": []any{asJSON(merged(template.survey)), asJSON(merged(survey))}}, template)
	template.survey = survey
	return ok(nil)
}

// checkSurvey returns the questions as they are stored, or what is wrong with them.
func checkSurvey(survey, old object) (spec []any, fault string) {
	_, named := survey["name"].(string)
	_, described := survey["description"].(string)
	if !named || !described || specOf(survey) == nil {
		return nil, "A survey needs a name, a description and a spec with at least one question."
	}
	oldDefaults := object{}
	for _, q := range specOf(old) {
		if q.isPassword() || q["default"] == "" {
			oldDefaults[q.variable()] = q["default"]
		}
	}
	seen := map[string]bool{}
	for i, q := range specOf(survey) {
		fault = q.malformed()
		switch {
		case fault != "":
		case seen[q.variable()]:
			fault = "repeats a variable"
		case q["default"] == encrypted && (!q.isPassword() || oldDefaults[q.variable()] == nil):
			fault = "has the reserved keyword " + encrypted + " as a new default"
		case q["default"] == encrypted:
			q["default"] = oldDefaults[q.variable()]
		case q.isPassword() && text(q["default"]) != "":
			q["default"] = conceal(q["default"])
		}
		if fault != "" {
			return nil, fmt.Sprintf("Survey question %d %s.", i, fault)
		}
		q.dropBlankChoices()
		seen[q.variable()] = true
		spec = append(spec, object(q))
	}
	return spec, ""
}

func (q question) dropBlankChoices() {
	for _, field := range []string{"choices", "default"} {
		lines, areLines := q[field].(string)
		if !areLines || !strings.HasPrefix(text(q["type"]), "multi") {
			continue
		}
		var kept []string
		for line := range strings.Lines(lines) {
			if strings.TrimSpace(line) != "" {
				kept = append(kept, strings.TrimRight(line, "\r\n"))
			}
		}
		q[field] = strings.Join(kept, "\n")
	}
}

var questionTypes = []string{"text", "textarea", "password", "multiplechoice", "multiselect", "integer", "float"}

func (q question) malformed() string {
	_, hasRequired := q["required"].(bool)
	hasChoices := strings.HasPrefix(text(q["type"]), "multi")
	_, defaultFits := q.measure(q["default"])
	_, hasDefault := q["default"]
	switch {
	case !hasRequired || q["question_name"] == nil || q["variable"] == nil:
		return "needs a question_name, a variable and required"
	case !slices.Contains(questionTypes, text(q["type"])):
		return "has no known type"
	case hasChoices && q["choices"] == nil:
		return "needs choices"
	case hasDefault && q["default"] != "" && !defaultFits && q["type"] != "multiselect":
		return "has a default that it would not take as an answer"
	}
	return ""
}
