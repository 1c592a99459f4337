package predict

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// ValidAnswer reports whether AAP takes a value as the answer to a question. It
// converts nothing: "5" is no integer, and text is no list of choices.
func ValidAnswer(question model.Question, value any) bool {
	text, isText := value.(string)
	number, isNumber := value.(json.Number)
	amount, _ := number.Float64()
	switch question.Type {
	case "text", "textarea", "password":
		standsIn := text == tool.Ask || question.IsPassword() && text == scrub.Encrypted
		return standsIn || isText && inRange(question, float64(utf8.RuneCountInString(text)))
	case "integer":
		return isNumber && !strings.ContainsAny(number.String(), ".eE") && inRange(question, amount)
	case "float":
		return isNumber && inRange(question, amount)
	case "multiplechoice":
		return isChoice(question, value)
	case "multiselect":
		list, isList := value.([]any)
		return isList && !slices.ContainsFunc(list, func(item any) bool { return !isChoice(question, item) })
	}
	return true
}

func inRange(question model.Question, amount float64) bool {
	bound := func(value model.Value, absent float64) float64 {
		limit, err := strconv.ParseFloat(value.Text(), 64)
		switch {
		case err != nil:
			return absent
		case question.Type == "float":
			return limit
		}
		return math.Trunc(limit)
	}
	return bound(question.Min, math.Inf(-1)) <= amount && amount <= bound(question.Max, math.Inf(1))
}

func isChoice(question model.Question, value any) bool {
	text, isText := value.(string)
	if lines, areLines := question.Choices.Raw.(string); areLines {
		choices := strings.FieldsFunc(lines, func(r rune) bool { return r == '\n' || r == '\r' })
		return strings.TrimSpace(text) != "" && slices.Contains(choices, text)
	}
	return slices.ContainsFunc(question.Choices.Items(), func(choice model.Value) bool {
		_, choiceIsText := choice.Raw.(string)
		return choiceIsText == isText && choice.Text() == model.ValueOf(value).Text()
	})
}
