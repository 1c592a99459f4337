package model

import (
	"maps"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/jsontree"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// Survey has the questions that a template asks at launch.
type Survey struct {
	Questions []Question `json:"spec"`
}

// Question is one question of a survey. AAP stores it as it was sent, with any
// other keys and with few checks on types.
type Question struct {
	Variable string `json:"variable"`
	Type     string `json:"type"`
	Required Value  `json:"required"`
	Default  Value  `json:"default"`
	Choices  Value  `json:"choices"`
	Min      Value  `json:"min"`
	Max      Value  `json:"max"`
}

// UnmarshalJSON implements json.Unmarshaler.
func (q *Question) UnmarshalJSON(data []byte) error {
	fields, isObject := vars.Decode(string(data)).(map[string]any)
	if !isObject {
		return ErrUnexpected
	}
	type plain Question // without this method
	return decodeExactly(fields, (*plain)(q))
}

// IsPassword reports a question whose answer AAP encrypts.
func (q Question) IsPassword() bool { return q.Type == "password" }

// ChoiceList gives the choices, which older surveys keep as lines of one text.
func (q Question) ChoiceList() []string {
	var choices []string
	for _, choice := range q.Choices.Items() {
		choices = append(choices, choice.Text())
	}
	if len(choices) == 1 {
		return strings.FieldsFunc(choices[0], func(r rune) bool { return r == '\n' })
	}
	return choices
}

// TidyChoices changes a question as AAP does when it stores one: choices lose their blank lines and carriage returns.
func TidyChoices(question map[string]any) {
	if question["type"] != "multiplechoice" && question["type"] != "multiselect" {
		return
	}
	isBlank := func(line string) bool { return strings.TrimSpace(line) == "" }
	for _, field := range []string{"choices", "default"} {
		if text, isText := question[field].(string); isText {
			lines := strings.FieldsFunc(text, func(c rune) bool { return c == '\n' || c == '\r' })
			question[field] = strings.Join(slices.DeleteFunc(lines, isBlank), "\n")
		}
	}
}

// StoredSurvey is a survey as AAP shows it once it is stored. That of a deletion, which sends none, is empty.
func StoredSurvey(sent map[string]any) map[string]any {
	survey := map[string]any{}
	maps.Copy(survey, sent)
	questions, _ := jsontree.Clone(sent["spec"]).([]any)
	for _, item := range questions {
		question, _ := item.(map[string]any)
		TidyChoices(question)
		if question["type"] == "password" && ValueOf(question["default"]).Text() != "" {
			question["default"] = scrub.Encrypted
		}
	}
	if questions != nil {
		survey["spec"] = questions
	}
	return survey
}
