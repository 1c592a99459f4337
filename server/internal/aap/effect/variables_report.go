package effect

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/restore"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// editedVariables is the outcome of a VariableEdit on one stored text.
type editedVariables struct {
	text          string
	before, after map[string]any
	changed       []changedVariable
	unchanged     []string // set to what they were, or unset and not there
}

// changedVariable has its sides as a result may show them.
type changedVariable struct {
	path, pathAfter vars.Path
	old, new        side
	secret          bool
}

func compareVariables(before, after shownVariables, changes []vars.Change) editedVariables {
	out := editedVariables{text: after.text, before: before.raw, after: after.raw}
	for _, change := range changes {
		c := changedVariable{path: change.Path, pathAfter: restore.PathAfter(change.Path, before.raw, changes)}
		c.old = before.at(c.path)
		if !change.Unset {
			c.new = after.at(c.pathAfter)
		}
		if c.new.present && c.old.shown == scrub.Mask {
			c.new.shown = scrub.Mask // whether or not it is the same, and whatever it looks like
		}
		// A secret always counts as changed, or the reply would confirm a guess.
		c.secret = hasMask(c.old.shown) || hasMask(c.new.shown)
		if c.secret || c.old.present != c.new.present || !vars.Equal(c.old.raw, c.new.raw) {
			out.changed = append(out.changed, c)
		} else {
			out.unchanged = append(out.unchanged, c.path.String())
		}
	}
	return out
}

func hasMask(shown any) bool { return strings.Contains(encode(shown), scrub.Mask) }

// shownVariables are variables, with what a read of their data and of their text shows.
type shownVariables struct {
	text                string
	err                 error // why the text cannot be read
	raw, asData, asText map[string]any
}

func readVariables(rules *scrub.Rules, text string) (v shownVariables) {
	v.text = text
	v.raw, v.err = vars.Read(text)
	v.asData, _ = rules.View(v.raw).(map[string]any)
	v.asText, _ = vars.Read(rules.Text(text))
	return v
}

func (v shownVariables) at(path vars.Path) side {
	s := sideAt(v.raw, v.asData, path)
	if asText, _ := vars.At(v.asText, path); !hasMask(s.shown) && hasMask(asText) {
		s.shown = asText
	}
	return s
}

func sideAt(raw, shown map[string]any, path vars.Path) (s side) {
	s.raw, s.present = vars.At(raw, path)
	var visible bool
	s.shown, visible = vars.At(shown, path)
	if s.present && !visible { // what holds it is masked whole
		s.shown = scrub.Mask
	}
	return s
}

// newSecrets are the texts that the edit sets, and that a read will mask whole.
func (e editedVariables) newSecrets() (secrets []string) {
	for _, c := range e.changed {
		if text, isText := c.new.raw.(string); isText && c.new.shown == scrub.Mask {
			secrets = append(secrets, text)
		}
	}
	return secrets
}

// replacesSame reports whether two edits replace the same values in the same places.
func (e editedVariables) replacesSame(other editedVariables) bool {
	return slices.EqualFunc(e.changed, other.changed, func(a, b changedVariable) bool {
		return slices.Equal(a.path, b.path) && a.old.present == b.old.present && vars.Equal(a.old.raw, b.old.raw)
	})
}

func (e editedVariables) forWindow(v *view, field string) (changes []approval.Change) {
	before, _ := v.visible(e.before).(map[string]any)
	after, _ := v.visible(e.after).(map[string]any)
	for _, c := range e.changed {
		name := join(field, strings.Join(c.path, "."))
		old, next := sideAt(e.before, before, c.path), side{}
		if c.new.present {
			next = sideAt(e.after, after, c.pathAfter)
		}
		if c.secret {
			changes = append(changes, changeOf(name, old, next))
		} else {
			changes = append(changes, compare(name, old, next)...)
		}
	}
	return changes
}

// maxReported is the most characters of one value in the reply.
const maxReported = 500

func (e editedVariables) forModel(object gjson.Result) json.RawMessage {
	type change struct {
		Variable string          `json:"variable"`
		Old      json.RawMessage `json:"old,omitempty"`
		New      json.RawMessage `json:"new,omitempty"`
	}
	reply := struct {
		ID        int64    `json:"id"`
		Name      string   `json:"name"`
		Changed   []change `json:"changed"`
		Unchanged []string `json:"unchanged,omitempty"`
	}{ID: object.Get("id").Int(), Name: nameOf(object), Changed: []change{}, Unchanged: e.unchanged}

	reported := func(s side) json.RawMessage {
		if !s.present {
			return nil
		}
		if data := scrub.Marshal(s.shown); len(data) <= maxReported {
			return data
		}
		return scrub.Marshal(fit.Text(show(s.shown), maxReported))
	}
	for _, c := range e.changed {
		reply.Changed = append(reply.Changed, change{c.path.String(), reported(c.old), reported(c.new)})
	}
	return scrub.Marshal(reply)
}
