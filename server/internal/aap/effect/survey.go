package effect

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// questions reads a template's survey, notes which answers are passwords, and
// keeps those among the given ones out of the audit log.
func (c checker) questions(template string, given ...map[string]any) ([]gjson.Result, error) {
	survey, err := c.get(template + "survey_spec/")
	if err != nil {
		return nil, fmt.Errorf("cannot read the template's survey: %w", err)
	}
	for _, name := range texts(survey.Get(`spec.#(type=="password")#.variable`)) {
		c.survey[name] = true
		for _, answers := range given {
			if answer, ok := answers[name].(string); ok && answer != encrypted {
				tool.Hide(c.ctx, answer)
			}
		}
	}
	return survey.Get("spec").Array(), nil
}

// answers refuses variables that AAP would drop, and reports missing ones.
func (c checker) answers(template string, offer gjson.Result, options map[string]any, field string) error {
	given, err := vars.Read(options[field])
	if err != nil {
		return fmt.Errorf("%s cannot be read: %w", field, err)
	}
	everyJob, _ := vars.Read(c.body["extra_vars"]) // in a bulk launch
	var questions []gjson.Result
	if offer.Get("survey_enabled").Bool() {
		if questions, err = c.questions(template, given, everyJob); err != nil {
			return err
		}
	}

	var surveyed, missing, dropped, problems []string
	needed := texts(offer.Get("variables_needed_to_start"))
	for _, question := range questions {
		name := question.Get("variable").Str
		surveyed = append(surveyed, name)
		if _, answered := given[name]; !answered && everyJob[name] == nil && slices.Contains(needed, name) {
			missing = append(missing, c.wanted(question))
		}
	}
	own := variablesOf(offer.Get("defaults.extra_vars"))
	for _, name := range keys(given) {
		// Were a secret that repeats the template's let through, a caller
		// could test guesses at it.
		value, has := own[name]
		secret := hasMask(c.rules.View(map[string]any{name: value}))
		repeated := has && same(value, given[name]) && !secret
		if !offer.Get("ask_variables_on_launch").Bool() && !slices.Contains(surveyed, name) && !repeated {
			dropped = append(dropped, name)
		}
	}

	if len(dropped) > 0 {
		problem := fmt.Sprintf("AAP would not apply the variables %q: \"Prompt on launch\" for variables (ask_variables_on_launch) is off", dropped)
		if len(surveyed) > 0 {
			problem += fmt.Sprintf(", and the survey asks only for %q", surveyed)
		}
		problems = append(problems, problem)
	}
	if len(missing) > 0 {
		problems = append(problems, fmt.Sprintf("the survey needs answers in %s for %s", field, strings.Join(missing, "; ")))
	}
	if len(problems) > 0 {
		return errors.New(strings.Join(problems, ". Also, "))
	}
	return nil
}

// wanted describes the answer that a question takes.
func (c checker) wanted(question gjson.Result) string {
	kind := question.Get("type").Str
	notes := []string{kind}
	choices := texts(question.Get("choices"))
	if len(choices) == 1 {
		choices = strings.FieldsFunc(choices[0], func(r rune) bool { return r == '\n' }) // the older form
	}
	least, most, preset := question.Get("min"), question.Get("max"), question.Get("default").String()
	switch {
	case kind == "password" && c.window:
		notes = append(notes, fmt.Sprintf("pass %q and the user types it", tool.Ask))
	case kind == "multiplechoice":
		notes = append(notes, fmt.Sprintf("one of %q", choices))
	case kind == "multiselect":
		notes = append(notes, fmt.Sprintf("a list from %q", choices))
	case (kind == "integer" || kind == "float") && least.Type == gjson.Number && most.Type == gjson.Number:
		notes = append(notes, least.Raw+" to "+most.Raw)
	}
	name := question.Get("variable").Str
	if preset != "" && kind != "password" && !c.rules.SecretKey(name) {
		notes = append(notes, fmt.Sprintf("default %q", preset))
	}
	return fmt.Sprintf("%q (%s)", name, strings.Join(notes, ", "))
}

// passwordsOf names the passwords that credentials prompt for. One that cannot
// be read is passed over, since AAP refuses a run that lacks a password.
func (c checker) passwordsOf(ids ...string) (needed []string) {
	for _, id := range ids {
		credential, _ := c.byID("credentials", id)
		inputs := credential.Get("inputs").Map()
		for _, field := range []string{"password", "become_password", "ssh_key_unlock", "vault_password"} {
			switch vault := inputs["vault_id"].Str; {
			case inputs[field].Str != "ASK":
			case field == "password":
				needed = append(needed, "ssh_password")
			case field == "vault_password" && vault != "":
				needed = append(needed, field+"."+vault)
			default:
				needed = append(needed, field)
			}
		}
	}
	return needed
}

// needPasswords has the person type those that the body lacks. They go in the
// named field, or with none at the top.
func (c checker) needPasswords(needed []string, field string) error {
	if len(needed) == 0 {
		return nil
	}
	into := c.body
	if field != "" {
		given, err := vars.Read(c.body[field])
		if err != nil {
			return fmt.Errorf("%s must be an object of passwords by name", field)
		}
		into = maps.Clone(given)
		c.body[field] = into
	}
	c.request.Body = c.body
	needed = slices.DeleteFunc(needed, func(name string) bool { return into[name] != nil && into[name] != "" })
	if len(needed) > 0 && !c.window {
		return fmt.Errorf("the run needs the passwords %q, and there is no window in which to type them. Start it from the aap-mcp desktop app or from AAP, or store them in the credential; %s also takes them, but that puts them in the chat", needed, field)
	}
	for _, name := range needed {
		into[name] = tool.Ask
	}
	return nil
}
