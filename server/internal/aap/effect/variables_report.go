package effect

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/secret"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/diff"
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
	old, new        diff.Side
	isSecret        bool
}

func compareVariables(before, after shownVariables, changes []vars.Change) editedVariables {
	out := editedVariables{text: after.text, before: before.raw, after: after.raw}
	for _, change := range changes {
		c := changedVariable{path: change.Path, pathAfter: restore.PathAfter(change.Path, before.raw, changes)}
		c.old = before.at(c.path)
		if !change.Unset {
			c.new = after.at(c.pathAfter)
		}
		if c.new.Present && c.old.Shown == scrub.Mask {
			c.new.Shown = scrub.Mask // whether or not it is the same, and whatever it looks like
		}
		// A secret always counts as changed, or the reply would confirm a guess.
		c.isSecret = secret.HasMask(c.old.Shown) || secret.HasMask(c.new.Shown)
		if c.isSecret || c.old.Present != c.new.Present || !vars.Equal(c.old.Raw, c.new.Raw) {
			out.changed = append(out.changed, c)
		} else {
			out.unchanged = append(out.unchanged, c.path.String())
		}
	}
	return out
}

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

func (v shownVariables) at(path vars.Path) diff.Side {
	s := sideAt(v.raw, v.asData, path)
	if asText, _ := vars.At(v.asText, path); !secret.HasMask(s.Shown) && secret.HasMask(asText) {
		s.Shown = asText
	}
	return s
}

func sideAt(raw, shown map[string]any, path vars.Path) (s diff.Side) {
	s.Raw, s.Present = vars.At(raw, path)
	var visible bool
	s.Shown, visible = vars.At(shown, path)
	if s.Present && !visible { // what holds it is masked whole
		s.Shown = scrub.Mask
	}
	return s
}

// newSecrets are the texts that the edit sets, and that a read will mask whole.
func (e editedVariables) newSecrets() (secrets []string) {
	for _, c := range e.changed {
		if text, isText := c.new.Raw.(string); isText && c.new.Shown == scrub.Mask {
			secrets = append(secrets, text)
		}
	}
	return secrets
}

// replaced is Step.Before: the values that the edit changes, by dotted name. A new variable has none.
func (e editedVariables) replaced() json.RawMessage {
	values := map[string]any{}
	for _, c := range e.changed {
		if c.old.Present {
			values[c.path.String()] = c.old.Raw
		}
	}
	return scrub.Marshal(values)
}

// replacesSame reports whether two edits replace the same values in the same places.
func (e editedVariables) replacesSame(other editedVariables) bool {
	return slices.EqualFunc(e.changed, other.changed, func(a, b changedVariable) bool {
		return slices.Equal(a.path, b.path) && a.old.Present == b.old.Present && vars.Equal(a.old.Raw, b.old.Raw)
	})
}

func (e editedVariables) forWindow(ctx context.Context, secrets *secret.Set, field string) (changes []approval.Change) {
	before, _ := secrets.Visible(ctx, e.before).(map[string]any)
	after, _ := secrets.Visible(ctx, e.after).(map[string]any)
	for _, c := range e.changed {
		name := secret.Dotted(slices.Concat(vars.Path{field}, c.path))
		old := sideAt(e.before, before, c.path)
		var next diff.Side
		if c.new.Present {
			next = sideAt(e.after, after, c.pathAfter)
		}
		if c.isSecret {
			changes = append(changes, diff.Whole(name, old, next))
		} else {
			changes = append(changes, diff.Changes(name, old, next)...)
		}
	}
	return changes
}

// maxReported is the most characters of one value in the reply.
const maxReported = 500

func (e editedVariables) forModel(object model.Object) json.RawMessage {
	type change struct {
		Variable string          `json:"variable"`
		Old      json.RawMessage `json:"old,omitempty"`
		New      json.RawMessage `json:"new,omitempty"`
	}
	id, _ := strconv.ParseInt(string(object.ID), 10, 64)
	reply := struct {
		ID        int64    `json:"id"`
		Name      string   `json:"name"`
		Changed   []change `json:"changed"`
		Unchanged []string `json:"unchanged,omitempty"`
	}{ID: id, Name: object.Label(), Changed: []change{}, Unchanged: e.unchanged}

	reported := func(s diff.Side) json.RawMessage {
		if !s.Present {
			return nil
		}
		if data := scrub.Marshal(s.Shown); len(data) <= maxReported {
			return data
		}
		return scrub.Marshal(fit.Text(diff.Show(s.Shown), maxReported))
	}
	for _, c := range e.changed {
		reply.Changed = append(reply.Changed, change{c.path.String(), reported(c.old), reported(c.new)})
	}
	return scrub.Marshal(reply)
}
