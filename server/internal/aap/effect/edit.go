package effect

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/hosts"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// readOnly are the fields that AAP keeps up by itself, and ignores in a body.
var readOnly = pattern(`^(id|type|url|related|summary_fields|created.*|modified.*|status|managed|last_.*|next_.*|total_.*|has_.*|.*_with_.*failures|.*_modified|scm_revision|dtstart|dtend|pending_deletion)$`)

// ownPath is where the value that a write replaces can be read.
func (o operation) ownPath(path string) string { return strings.TrimPrefix(path, o.root) }

func (v *view) edit() {
	if v.op.kind == "settings" {
		v.target(v.op.id)
	} else {
		v.aside(func(v *view) {
			object, _ := v.subject()
			v.place(object)
		})
	}
	object, err := v.get(v.op.ownPath(v.request.Path))
	if !v.known(err, "The present values, and so what is replaced or dropped") {
		v.changes(v.diff(nil, v.body))
		v.privileges(object)
		return
	}

	v.keepStoredFromRecords(object)
	stored, _ := vars.Decode(object.Raw).(map[string]any)
	before, after := map[string]any{}, v.op.withMerged(v.body, stored)
	var omitted []string
	switch {
	case v.op.sub == "variable_data":
		before, after = map[string]any{"variables": stored}, map[string]any{"variables": v.body}
	case surveyEdit.has(v.op):
		before = stored
	default:
		maps.DeleteFunc(after, func(field string, _ any) bool { return v.op.service == "controller" && readOnly().MatchString(field) })
		for _, field := range keys(stored) {
			if _, sent := after[field]; sent {
				before[field] = stored[field]
			} else if !readOnly().MatchString(field) && !slices.Contains([]string{"null", "false", "0", `""`, "{}", "[]"}, encode(stored[field])) {
				omitted = append(omitted, field)
			}
		}
	}

	changes := v.diff(before, after)
	dropped := 0
	for _, change := range changes {
		if change.New == "" {
			dropped++
		}
	}
	v.aside(func(v *view) {
		named := slices.Clone(changes)
		sideBySide(len(named), func(i int) { named[i] = v.withNames(named[i], object) })
		v.changes(named)
	})
	if dropped > 0 {
		v.warn(fmt.Sprintf("AAP replaces the whole value, so this drops %s that the request leaves out.", count(dropped, "item")))
	}
	if v.op.method == http.MethodPut && len(omitted) > 0 {
		v.warn("A PUT may set the fields that it leaves out back to their defaults.")
		v.list("Left out", "", omitted)
	} else if len(changes) == 0 {
		v.fact("Changes", "none: the request repeats the present values")
	}
	if limit, sent := after["limit"]; sent && !hosts.Blank(object.Get("limit").Str) && (limit == nil || hosts.Blank(fmt.Sprint(limit))) {
		v.warn("The limit is removed, so later runs may reach more hosts.")
	}
	if deferred.has(v.op) {
		v.stored(object)
	}
	v.privileges(object)
}

// withNames turns a change of ids into one of names.
func (r *reader) withNames(change approval.Change, object gjson.Result) approval.Change {
	for _, ref := range references {
		if ref.field != change.Field {
			continue
		}
		if name := related(object, ref.field); name != "" {
			change.Old = name + " (id " + change.Old + ")"
		}
		if isID(change.New) {
			next, _ := r.byID(ref.collection, change.New)
			change.New = cmp.Or(nameOf(next), "name unknown") + " (id " + change.New + ")"
		}
	}
	return change
}

// A side is one value of a comparison: as it is, and as it may be shown.
type side struct {
	raw, shown any
	present    bool
}

// diff compares the real values and reports the masked ones, so that a changed
// secret shows as changed.
func (v *view) diff(before, after map[string]any) []approval.Change {
	of := func(fields map[string]any) side {
		raw := expand(fields)
		return side{raw, v.visible(raw), true}
	}
	return compare("", of(before), of(after))
}

func compare(path string, before, after side) []approval.Change {
	if before.present == after.present && same(before.raw, after.raw) {
		return nil
	}
	old, oldOpens := before.fields()
	next, nextOpens := after.fields()
	// Below a field, what comes or goes whole is one change.
	whole := before.present != after.present && strings.Contains(path, ".")
	if oldOpens && nextOpens && len(old)+len(next) > 0 && !whole {
		var changes []approval.Change
		all := maps.Clone(old)
		maps.Copy(all, next)
		for _, name := range slices.Sorted(maps.Keys(all)) {
			changes = append(changes, compare(join(path, name), old[name], next[name])...)
		}
		return changes
	}
	return []approval.Change{changeOf(path, before, after)}
}

func changeOf(path string, before, after side) approval.Change {
	change := approval.Change{Field: path, Old: before.text(), New: after.text()}
	switch {
	case !before.present || !after.present:
	case strings.Contains(change.New, scrub.Mask):
		change.New += " (a new value)"
	case change.Old == change.New: // such as 5 and "5"
		change.Old, change.New = encode(before.shown), encode(after.shown)
	}
	return change
}

func (s side) text() string {
	if !s.present {
		return ""
	}
	return show(s.shown)
}

// fields opens an object, a survey's questions by their variables, or nothing.
func (s side) fields() (fields map[string]side, opens bool) {
	fields = map[string]side{}
	switch raw := s.raw.(type) {
	case map[string]any:
		for name, value := range raw {
			fields[name] = side{value, child(s.shown, name), true}
		}
		return fields, true
	case []any:
		shown, _ := s.shown.([]any)
		for i, item := range raw {
			question, _ := item.(map[string]any)
			if name, ok := question["variable"].(string); ok && i < len(shown) {
				fields[name] = side{item, shown[i], true}
			}
		}
		return fields, len(fields) == len(raw)
	case string:
		return fields, strings.Trim(raw, "-{} \r\n") == "" // no variables
	}
	return fields, s.raw == nil
}
