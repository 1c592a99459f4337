// Package diff lists what an edit changes, for a person to read.
//
// It compares the real values and reports the masked ones, so that a changed
// secret shows as changed and never shows its value.
package diff

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// Side is decoded JSON before or after an edit: as it is, and as it may be shown.
// The zero Side is an absent value.
type Side struct {
	Raw, Shown any
	Present    bool
}

// Changes lists the fields that differ, in order, by their dotted names below path.
func Changes(path string, before, after Side) []approval.Change {
	if before.Present == after.Present && bytes.Equal(scrub.Marshal(before.Raw), scrub.Marshal(after.Raw)) {
		return nil
	}
	oldFields, oldOpens := before.fields()
	newFields, newOpens := after.fields()
	all := maps.Clone(oldFields)
	maps.Copy(all, newFields)

	// Below a field, what comes or goes whole is one change.
	comesOrGoes := before.Present != after.Present && strings.Contains(path, ".")
	if !oldOpens || !newOpens || len(all) == 0 || comesOrGoes {
		return []approval.Change{Whole(path, before, after)}
	}
	var changes []approval.Change
	for _, name := range slices.Sorted(maps.Keys(all)) {
		inner := strings.TrimPrefix(path+"."+name, ".")
		changes = append(changes, Changes(inner, oldFields[name], newFields[name])...)
	}
	return changes
}

// Whole reports two values as one change, without comparing them.
func Whole(path string, before, after Side) approval.Change {
	change := approval.Change{Field: path, Old: before.text(), New: after.text()}
	if !before.Present || !after.Present {
		return change
	}
	if strings.Contains(change.New, scrub.Mask) {
		change.New += " (a new value)"
	} else if change.Old == change.New { // such as 5 and "5"
		change.Old = string(scrub.Marshal(before.Shown))
		change.New = string(scrub.Marshal(after.Shown))
	}
	return change
}

// Show writes a value for a person: text as it is, the rest as JSON.
func Show(value any) string {
	if text, isText := value.(string); isText && text != "" {
		return text
	}
	return string(scrub.Marshal(value))
}

// ShownField gives one field of a scrubbed object, or a mask if the object was masked whole.
func ShownField(shown any, name string) any {
	fields, _ := shown.(map[string]any)
	if value, found := fields[name]; found {
		return value
	}
	if value, found := fields[scrub.Clean(name)]; found {
		return value
	}
	return scrub.Mask
}

func (s Side) text() string {
	if !s.Present {
		return ""
	}
	return Show(s.Shown)
}

// fields gives the parts that are compared one by one: an object's fields, or a
// survey's questions by their variables. Null and empty variables open, and have none.
func (s Side) fields() (fields map[string]Side, opens bool) {
	fields = map[string]Side{}
	switch raw := s.Raw.(type) {
	case map[string]any:
		for name, value := range raw {
			fields[name] = Side{Raw: value, Shown: ShownField(s.Shown, name), Present: true}
		}
		return fields, true
	case []any:
		shown, _ := s.Shown.([]any)
		for i, item := range raw {
			question, _ := item.(map[string]any)
			if name, named := question["variable"].(string); named && i < len(shown) {
				fields[name] = Side{Raw: item, Shown: shown[i], Present: true}
			}
		}
		return fields, len(fields) == len(raw)
	case string:
		return fields, strings.Trim(raw, "-{} \r\n") == ""
	}
	return fields, s.Raw == nil
}
