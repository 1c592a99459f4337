package undo

import (
	"maps"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// unrevealed stands in a snapshot for a secret that the undo asks a person for. It is not "$ask",
// which a stored value may be by chance. PostgreSQL stores no text with a zero byte.
const unrevealed = "\x00unrevealed"

func (k *Keeper) loseSecret(kept *record, o *object, path string) {
	what := "The earlier " + path + " of " + o.String() + ", which AAP does not reveal"
	if k.window {
		what += ": the undo asks you for it"
	}
	kept.lose(what + ".")
}

// hideReplaced is for the secrets that an edit replaces or drops. With no window to
// ask for them in, the undo leaves a new secret as it is.
func (k *Keeper) hideReplaced(kept *record, o *object) {
	var walk func(path string, before, after fields) (fields, fields)
	walk = func(path string, before, after fields) (fields, fields) {
		before = maps.Clone(before)
		after = maps.Clone(after)
		for _, name := range sortedKeys(before) {
			was := before[name]
			inner, isObject := was.(fields)
			now, _ := after[name].(fields)
			switch {
			case isObject:
				before[name], now = walk(path+name+".", inner, now)
				if now != nil {
					after[name] = now
				}
			case same(name, was, after[name]):
			case was == scrub.Encrypted:
				k.loseSecret(kept, o, path+name)
				replaced := text(after[name]) != ""
				if replaced {
					after[name] = scrub.Encrypted
				}
				if k.window {
					before[name] = unrevealed
				} else if !replaced {
					delete(before, name)
				}
			case strings.Contains(text(was), scrub.Encrypted+"@"):
				kept.lose("The earlier " + path + name + " of " + o.String() + ", whose password AAP does not reveal.")
				delete(before, name)
			}
		}
		return before, after
	}
	o.Before, o.After = walk("", o.Before, o.After)
}

// hideAnswers is for a deleted schedule's or node's answers to password questions.
func (k *Keeper) hideAnswers(kept *record, o *object, runs runnable) {
	answers, _ := o.Before[answersField].(fields)
	answers = maps.Clone(answers)
	var required []string
	for _, question := range questionsOf(runs.survey) {
		name := text(question["variable"])
		if o.Kind == schedules && question["type"] == "password" && question["required"] == true {
			required = append(required, name)
			if answers != nil && answers[name] == nil { // it took the default, which a new schedule must not
				answers[name] = scrub.Encrypted
			}
		}
	}
	for _, name := range sortedKeys(answers) {
		if answers[name] != scrub.Encrypted {
			continue
		}
		o.Before[answersField] = answers
		switch {
		case k.window:
			k.loseSecret(kept, o, "answer "+name)
			answers[name] = unrevealed
		case slices.Contains(required, name):
			kept.lose("The " + o.String() + ", which needs the answer " + name + " that AAP does not reveal.")
			kept.forget(o.Ref)
			return
		default:
			k.loseSecret(kept, o, "answer "+name)
			delete(answers, name)
			if o.Before["enabled"] == true {
				o.Before["enabled"] = false
				kept.lose("The " + o.String() + " comes back disabled, since it would run without that answer.")
			}
		}
	}
}

func questionsOf(survey fields) []fields { return asRows(model.ValueOf(survey["spec"]).Items()) }

func isPassword(survey fields, variable string) bool {
	return slices.ContainsFunc(questionsOf(survey), func(question fields) bool {
		return question["variable"] == variable && question["type"] == "password"
	})
}

func surveyVariables(survey fields) (names []string) {
	for _, question := range questionsOf(survey) {
		names = append(names, text(question["variable"]))
	}
	return names
}

// withPasswordDefaults copies a survey, and has edit change each password question that has a default.
func withPasswordDefaults(survey fields, edit func(question fields)) fields {
	var questions []any
	for _, question := range questionsOf(survey) {
		question = maps.Clone(question)
		if question["type"] == "password" && text(question["default"]) != "" {
			edit(question)
		}
		questions = append(questions, question)
	}
	copied := fields{}
	maps.Copy(copied, survey)
	copied["spec"] = questions
	return copied
}

// withoutLostDefaults takes out the password defaults that the next survey, which may be nil, does not carry over.
func withoutLostDefaults(kept *record, o *object, survey, next fields) fields {
	return withPasswordDefaults(survey, func(question fields) {
		carried := slices.ContainsFunc(questionsOf(next), func(other fields) bool {
			return text(other["variable"]) == text(question["variable"]) && other["default"] == scrub.Encrypted
		})
		if !carried {
			delete(question, "default")
			kept.lose("The default of the survey password " + text(question["variable"]) + " of " + o.String() +
				", which AAP does not reveal.")
		}
	})
}

// withoutSecrets copies a value, less the fields that stand for a secret.
func withoutSecrets(value any) any {
	switch value := value.(type) {
	case fields:
		copied := fields{}
		for name, inner := range value {
			if inner != scrub.Encrypted && inner != unrevealed {
				copied[name] = withoutSecrets(inner)
			}
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, inner := range value {
			copied[i] = withoutSecrets(inner)
		}
		return copied
	}
	return value
}

// overwritesSecret reports whether putting target in place of present replaces or drops a secret.
func overwritesSecret(present, target any) bool {
	if _, isList := present.([]any); isList { // a survey's questions
		return holds(present, scrub.Encrypted) && !holds(target, scrub.Encrypted)
	}
	inner, isObject := present.(fields)
	if !isObject {
		return present == scrub.Encrypted && target != scrub.Encrypted
	}
	next, _ := target.(fields)
	for name, value := range inner {
		if overwritesSecret(value, next[name]) {
			return true
		}
	}
	return false
}
