// Package restore undoes, in an edit, what a read did to the stored values.
//
// A read masks secrets, drops control characters and cuts long results. So an
// edit is compared with what a read shows. Where the two agree, the stored value
// is kept. Where they differ, the edit is taken as it was sent. Where it is not
// certain what a mask stands for, the edit is refused.
package restore

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// Fields returns what to store when sent replaces stored whole. Both are decoded
// JSON, whose strings may hold JSON or YAML. Neither is changed.
func Fields(rules *scrub.Rules, sent, stored map[string]any) (map[string]any, error) {
	shown := rules.View(stored)
	if err := checkNotCut(sent, shown); err != nil {
		return nil, err
	}
	e := newEditor(rules)
	result, err := e.object(nil, sent, original{stored: stored, shown: shown})
	if err != nil {
		return nil, err
	}
	if err := e.check(stored, result); err != nil {
		return nil, err
	}
	return result, nil
}

// editor walks one edit, and notes what the checks at its end need.
type editor struct {
	rules  *scrub.Rules
	parsed map[string]any // by text, since a big document is slow to parse

	kept         []keptSecret
	destinations []vars.Path          // the hosts and addresses that the edit changes
	written      map[string]vars.Path // the texts that the edit brings, and where
	cleanedAway  []string             // how replaced texts looked, if a read dropped characters from them
}

// keptSecret is where a secret is stored, and where the edit leaves it.
type keptSecret struct{ from, to vars.Path }

func newEditor(rules *scrub.Rules) *editor {
	return &editor{rules: rules, parsed: map[string]any{}, written: map[string]vars.Path{}}
}

// original is a stored value and what a read shows of it. The zero value is
// nothing stored.
type original struct {
	path          vars.Path // by the names that a read shows
	stored, shown any

	name      string // its real key, in an object
	ambiguous bool   // another key of that object looks the same
}

// fields gives an object's members by the names that a read shows.
func (e *editor) fields(o original) map[string]original {
	stored, _ := o.stored.(map[string]any)
	shown, _ := o.shown.(map[string]any)
	fields := make(map[string]original, len(stored))
	for name, value := range stored {
		shownName := name
		if _, visible := shown[name]; !visible {
			shownName = e.rules.Text(name)
		}
		_, taken := fields[shownName]
		fields[shownName] = original{
			path: o.path.With(shownName), stored: value, shown: shown[shownName],
			name: name, ambiguous: taken,
		}
	}
	return fields
}

func (o original) items() []original {
	stored, _ := o.stored.([]any)
	shown, _ := o.shown.([]any)
	items := make([]original, len(stored))
	for i, value := range stored {
		items[i] = original{path: o.path.With(strconv.Itoa(i)), stored: value}
		if len(shown) == len(stored) {
			items[i].shown = shown[i]
		}
	}
	return items
}

// value returns what to store at path, where sent takes the place of old.
func (e *editor) value(path vars.Path, sent any, old original) (any, error) {
	switch sent := sent.(type) {
	case string:
		return e.text(path, sent, old)
	case map[string]any:
		return e.object(path, sent, e.open(old, true))
	case []any:
		return e.list(path, sent, e.open(old, true))
	case json.Number: // an IP address can be written as one
		e.replaceText(path, sent.String(), old)
		return sent, nil
	}
	e.drop(path, old)
	return sent, nil
}

func (e *editor) object(path vars.Path, sent map[string]any, old original) (map[string]any, error) {
	if _, isObject := old.stored.(map[string]any); !isObject {
		e.drop(path, old)
	}
	fields := e.fields(old)
	result := make(map[string]any, len(sent))
	for _, name := range slices.Sorted(maps.Keys(sent)) {
		field, isStored := fields[name]
		switch {
		case field.ambiguous:
			return nil, refusal(path, "has two names that look the same once masks and invisible characters are left out")
		case !isStored && strings.Contains(name, scrub.Mask):
			return nil, refusal(path, "has a mask in a name")
		}
		value, err := e.value(path.With(name), sent[name], field)
		if err != nil {
			return nil, err
		}
		result[cmp.Or(field.name, name)] = value
		delete(fields, name)
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		e.drop(path.With(name), fields[name])
	}
	return result, nil
}

// drop notes that the edit removes old, or replaces it with something new.
func (e *editor) drop(path vars.Path, old original) {
	for name, field := range e.fields(old) {
		e.drop(path.With(name), field)
	}
	for i, item := range old.items() {
		e.drop(path.With(strconv.Itoa(i)), item)
	}
	if _, isText := old.stored.(string); isText {
		e.replaceText(path, "", old)
	}
}

// dropItem is drop for an item of a list. Its destinations go with its own secrets,
// and its place is now another item's.
func (e *editor) dropItem(old original) {
	destinations := e.destinations
	e.drop(old.path, old)
	e.destinations = destinations
}

// ErrRefused ends the refusal of an edit that could be made with the real values.
var ErrRefused = errors.New("leave that part as it was read, or send its real value")

func refusal(path vars.Path, why string) error {
	place := cmp.Or(path.String(), "this object")
	return rest.NotSent(fmt.Errorf("the edit of %.100s %s. Nothing was changed; %w", place, why, ErrRefused))
}
