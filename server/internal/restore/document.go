package restore

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// parse reads JSON or YAML as AAP does. It is nil for anything but an object or
// a list. Callers share the result, and must not change it.
func (e *editor) parse(text string) any {
	document, done := e.parsed[text]
	if !done {
		switch v, _ := vars.Parse(text); v.(type) {
		case map[string]any, []any:
			document = v
		}
		e.parsed[text] = document
	}
	return document
}

// open gives the data of a document that is stored as text. An edit in JSON of
// stored YAML comes from a read of the data, which shows other things than a read
// of the text: an escape such as \e, for one, is a character that gets dropped.
func (e *editor) open(old original, sentAsJSON bool) original {
	text, _ := old.stored.(string)
	document := e.parse(text)
	if document == nil {
		return old
	}
	shown, _ := old.shown.(string)
	old.stored, old.shown = document, e.parse(shown)
	if old.shown == nil || sentAsJSON && !json.Valid([]byte(text)) {
		old.shown = e.rules.View(document)
	}
	return old
}

// document restores JSON or YAML text. Its data decides what each mask stands
// for. Its lines bring back the stored quoting and comments.
func (e *editor) document(path vars.Path, sent string, data any, old original) (string, error) {
	want, err := e.value(path, data, e.open(old, json.Valid([]byte(sent))))
	if err != nil {
		return "", err
	}
	text, err := e.layOut(want, sent, old)
	if err != nil {
		return "", refusal(path, "is laid out so that the stored values cannot be put back into it")
	}
	stored, _ := old.stored.(string)
	if strings.Count(text, scrub.Mask) > strings.Count(stored, scrub.Mask) {
		return "", refusal(path, "has a mask in a comment that cannot be matched with the stored text")
	}
	return text, nil
}

// layOut writes want as sent is laid out, with as many of the stored bytes as it can.
func (e *editor) layOut(want any, sent string, old original) (string, error) {
	if text := e.restoreLines(sent, old, true); vars.Equal(e.parse(text), want) {
		return text, nil
	}
	// A changed line hides something, as it does when all of a document is one line.
	stored, _ := old.stored.(string)
	if text, err := rewrite(stored, want); err == nil && e.rules.Text(text) == e.rules.Text(sent) {
		return text, nil
	}
	// The layout has changed too, or lines that look alike have changed places.
	return rewrite(e.restoreLines(sent, old, false), want)
}

// rewrite makes text hold want, and leaves the rest of it as it is.
func rewrite(text string, want any) (string, error) {
	wanted, isObject := want.(map[string]any)
	if !isObject && json.Valid([]byte(text)) {
		return string(scrub.Marshal(want)), nil
	} else if !isObject {
		return "", errors.New("only a mapping can be edited in place")
	}
	present, err := vars.Read(text)
	if err != nil {
		return "", err
	}
	var changes []vars.Change
	for _, name := range slices.Sorted(maps.Keys(present)) {
		if _, stays := wanted[name]; !stays {
			changes = append(changes, vars.Change{Path: vars.Path{name}, Unset: true})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if value, found := present[name]; !found || !vars.Equal(value, wanted[name]) {
			changes = append(changes, vars.Change{Path: vars.Path{name}, Value: wanted[name]})
		}
	}
	return vars.Edit(text, changes)
}
