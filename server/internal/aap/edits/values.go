// Package edits says what differs between two states of an object's fields, such as
// those of an activity entry. It looks inside variables and surveys, and shows no secret.
package edits

import (
	"maps"
	"reflect"
	"strconv"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/diff"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// longText is the length from which a text of several lines is compared line by line.
const longText = 200

// IsDocument reports a field that holds variables or a survey, as text or as an object.
func IsDocument(field string) bool { return vars.InField(field) || field == "survey_spec" }

// Field lists what differs between two values of a field. Within a document it
// gives each variable or question by its own name.
func Field(rules *scrub.Rules, field string, before, after any) []approval.Change {
	if !IsDocument(field) {
		old, changed := sides(rules, field, before, after)
		return diff.Changes(field, old, changed)
	}
	old, changed := sides(rules, field, opened(field, before), opened(field, after))
	old, changed = narrow(old, changed)
	return diff.Changes("", old, changed)
}

// opened reads a document. One that cannot be read stays text.
func opened(field string, document any) any {
	fields, err := vars.Read(document)
	if err != nil {
		return map[string]any{"(text)": document}
	}
	if field != "survey_spec" {
		return fields
	}
	// With these, a new survey is its questions and no more.
	survey := map[string]any{"name": "", "description": "", "spec": []any{}}
	maps.Copy(survey, fields)
	return survey
}

// sides scrubs two values, each knowing the other's secrets.
func sides(rules *scrub.Rules, field string, before, after any) (old, changed diff.Side) {
	oldJSON := scrub.Marshal(map[string]any{field: before})
	newJSON := scrub.Marshal(map[string]any{field: after})
	scrubber := rules.New(append(rules.Secrets(oldJSON), rules.Secrets(newJSON)...)...)
	side := func(raw any, encoded []byte) diff.Side {
		shown := vars.Decode(string(scrubber.JSON(encoded)))
		return diff.Side{Raw: raw, Shown: diff.ShownField(shown, field), Present: true}
	}
	return side(before, oldJSON), side(after, newJSON)
}

// narrow replaces lists and long texts by the items or lines in which they differ,
// keyed by position, so that one changed item of a thousand is one small change.
func narrow(before, after diff.Side) (diff.Side, diff.Side) {
	if reflect.DeepEqual(before.Raw, after.Raw) {
		return before, after
	}
	oldItems, wasList := items(before)
	newItems, isList := items(after)
	if wasList && isList && reflect.TypeOf(before.Raw) == reflect.TypeOf(after.Raw) {
		start := 0
		for start < min(len(oldItems), len(newItems)) && same(oldItems[start], newItems[start]) {
			start++
		}
		for start < min(len(oldItems), len(newItems)) && same(oldItems[len(oldItems)-1], newItems[len(newItems)-1]) {
			oldItems = oldItems[:len(oldItems)-1]
			newItems = newItems[:len(newItems)-1]
		}
		before = byPosition(oldItems, start)
		after = byPosition(newItems, start)
	}

	oldFields, wasObject := before.Raw.(map[string]any)
	newFields, isObject := after.Raw.(map[string]any)
	oldShown, wasShown := before.Shown.(map[string]any)
	newShown, isShown := after.Shown.(map[string]any)
	if !wasObject || !isObject || !wasShown || !isShown {
		return before, after
	}
	oldFields, newFields = maps.Clone(oldFields), maps.Clone(newFields)
	for name := range oldFields {
		if _, stays := newFields[name]; !stays {
			continue
		}
		old, changed := narrow(
			diff.Side{Raw: oldFields[name], Shown: diff.ShownField(oldShown, name)},
			diff.Side{Raw: newFields[name], Shown: diff.ShownField(newShown, name)},
		)
		oldFields[name], oldShown[name] = old.Raw, old.Shown
		newFields[name], newShown[name] = changed.Raw, changed.Shown
	}
	before.Raw = oldFields
	after.Raw = newFields
	return before, after
}

func same(a, b diff.Side) bool { return reflect.DeepEqual(a.Raw, b.Raw) }

// items are those of a list, or the lines of a long text in which nothing is masked.
// A survey's questions are left alone, since diff tells them apart by their variables.
func items(side diff.Side) (all []diff.Side, found bool) {
	if text, isText := side.Raw.(string); isText {
		if len(text) < longText || side.Shown != side.Raw || !strings.Contains(text, "\n") {
			return nil, false
		}
		for line := range strings.SplitSeq(text, "\n") {
			all = append(all, diff.Side{Raw: line, Shown: line})
		}
		return all, true
	}
	raw, isList := side.Raw.([]any)
	shown, isShown := side.Shown.([]any)
	if !isList || !isShown || len(raw) != len(shown) {
		return nil, false
	}
	for i, item := range raw {
		if question, _ := item.(map[string]any); question["variable"] != nil {
			return nil, false
		}
		all = append(all, diff.Side{Raw: item, Shown: shown[i]})
	}
	return all, true
}

func byPosition(items []diff.Side, start int) diff.Side {
	raw, shown := map[string]any{}, map[string]any{}
	for i := start; i < len(items); i++ {
		raw[strconv.Itoa(i)] = items[i].Raw
		shown[strconv.Itoa(i)] = items[i].Shown
	}
	return diff.Side{Raw: raw, Shown: shown, Present: true}
}

// Cut keeps the first n changes, with values of at most about width characters.
func Cut(changes []approval.Change, n, width int) []approval.Change {
	var kept []approval.Change
	for _, change := range fit.Items(changes, n, fit.Head) {
		kept = append(kept, approval.Change{
			Field: fit.Start(change.Field, width), Old: fit.Start(change.Old, width), New: fit.Start(change.New, width),
		})
	}
	return kept
}
