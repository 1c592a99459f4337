package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/secret"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// survey reads a template's questions, if it asks any, and notes which of the
// given answers are passwords.
func (c checker) survey(template string, launch model.Launch, given ...map[string]any) ([]model.Question, error) {
	if !launch.SurveyEnabled {
		return nil, nil
	}
	questions, err := c.reader.Survey(template)
	if err != nil {
		return nil, fmt.Errorf("cannot read the template's survey: %w", err)
	}
	c.write.Secrets.LearnSurvey(c.reader.Context(), questions, given...)
	return questions, nil
}

// learnPasswords is for answers that AAP checks itself. Where the user may not
// read the survey, a secret is known only by its variable's name.
func (c checker) learnPasswords(template string, given map[string]any) error {
	if len(given) == 0 {
		return nil
	}
	launch, err := c.readLaunch(template)
	if err == nil {
		_, err = c.survey(template, launch, given)
	}
	if isBarred(err) {
		return nil
	}
	return err
}

// answers refuses variables that AAP would drop, and reports missing ones.
func (c checker) answers(template string, launch model.Launch, options map[string]any, field string) error {
	given, err := vars.Read(options[field])
	if err != nil {
		return fmt.Errorf("%s cannot be read: %w", field, err)
	}
	everyJob, _ := vars.Read(c.body["extra_vars"]) // in a bulk launch
	questions, err := c.survey(template, launch, given, everyJob)
	if err != nil {
		return err
	}

	var surveyed, missing, problems []string
	for _, question := range questions {
		name := question.Variable
		surveyed = append(surveyed, name)
		_, answered := given[name]
		if !answered && everyJob[name] == nil && slices.Contains(launch.VariablesNeeded, name) {
			missing = append(missing, c.describeQuestion(question))
		}
	}
	if dropped := c.droppedVariables(launch, surveyed, given); len(dropped) > 0 {
		problem := fmt.Sprintf("AAP would not apply the variables %q: "+
			`"Prompt on launch" for variables (ask_variables_on_launch) is off`, dropped)
		if len(surveyed) > 0 {
			problem += fmt.Sprintf(", and the survey asks only for %q", surveyed)
		}
		problems = append(problems, problem)
	}
	if len(missing) > 0 {
		problems = append(problems, "the survey needs answers in "+field+" for "+strings.Join(missing, "; "))
	}
	if len(problems) > 0 {
		return errors.New(strings.Join(problems, ". Also, "))
	}
	return nil
}

// validAnswers is for a bulk launch, where AAP drops an answer that it does not
// take, and runs the job with the question's default.
func (c checker) validAnswers(template string, launch model.Launch, given map[string]any) error {
	questions, err := c.survey(template, launch)
	var invalid []string
	for _, question := range questions {
		if value, answered := given[question.Variable]; answered && !predict.ValidAnswer(question, value) {
			invalid = append(invalid, c.describeQuestion(question))
		}
	}
	if len(invalid) > 0 {
		return errors.New("AAP would run the job without these answers, which have the wrong type, length or value: " +
			strings.Join(invalid, "; "))
	}
	return err
}

func (c checker) droppedVariables(launch model.Launch, surveyed []string, given map[string]any) (dropped []string) {
	if launch.AskVariables {
		return nil
	}
	own := launch.Defaults.ExtraVars.Variables()
	for _, name := range sortedKeys(given) {
		// Were a secret that repeats the template's let through, a caller
		// could test guesses at it.
		value, has := own[name]
		isSecret := secret.HasMask(c.rules.View(map[string]any{name: value}))
		repeated := has && sameJSON(value, given[name]) && !isSecret
		if !repeated && !slices.Contains(surveyed, name) {
			dropped = append(dropped, name)
		}
	}
	return dropped
}

// describeQuestion says what answer a question takes.
func (c checker) describeQuestion(question model.Question) string {
	notes := []string{question.Type}
	least, hasLeast := question.Min.Raw.(json.Number)
	most, hasMost := question.Max.Raw.(json.Number)
	switch {
	case question.IsPassword() && c.window:
		notes = append(notes, fmt.Sprintf("pass %q and the user types it", tool.Ask))
	case question.Type == "multiplechoice":
		notes = append(notes, fmt.Sprintf("one of %q", question.ChoiceList()))
	case question.Type == "multiselect":
		notes = append(notes, fmt.Sprintf("a list from %q", question.ChoiceList()))
	case (question.Type == "integer" || question.Type == "float") && hasLeast && hasMost:
		notes = append(notes, fmt.Sprintf("%s to %s", least, most))
	case hasLeast && hasMost:
		notes = append(notes, fmt.Sprintf("%s to %s characters", least, most))
	}
	preset := question.Default.Text()
	if preset != "" && !question.IsPassword() && !c.rules.SecretKey(question.Variable) {
		notes = append(notes, fmt.Sprintf("default %q", preset))
	}
	return fmt.Sprintf("%q (%s)", question.Variable, strings.Join(notes, ", "))
}
