package model

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/jsontree"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// Value is JSON whose type a user chose, such as variables or a survey's default.
type Value struct {
	Raw     any  // decoded, with numbers as json.Number
	Present bool // also for null
}

// ValueOf wraps decoded JSON.
func ValueOf(raw any) Value { return Value{Raw: raw, Present: true} }

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(data []byte) error {
	*v = ValueOf(vars.Decode(string(data)))
	return nil
}

// Text gives text as it is, null as empty, and anything else as JSON. As in
// AAP, 1.0 is 1.
func (v Value) Text() string {
	switch raw := v.Raw.(type) {
	case nil:
		return ""
	case string:
		return raw
	case json.Number:
		number, err := raw.Float64()
		if err == nil && strings.ContainsAny(raw.String(), ".eE") {
			return strconv.FormatFloat(number, 'f', -1, 64)
		}
	}
	return string(scrub.Marshal(v.Raw))
}

// IsNull reports a null, as opposed to a field that is absent.
func (v Value) IsNull() bool { return v.Present && v.Raw == nil }

// ID reads the value as an id, which need not be a valid one.
func (v Value) ID() ID { return ID(v.Text()) }

// MayBeTrue is for a flag in a request, where AAP also takes words such as "yes".
func (v Value) MayBeTrue() bool { return v.Raw != nil && v.Raw != false }

// IsTrue reads a flag as AAP does, which also takes words and numbers.
func (v Value) IsTrue() bool {
	return slices.Contains([]string{"true", "t", "yes", "y", "on", "1"}, strings.ToLower(v.Text()))
}

// Items gives the items of a list. Any other value but null is a list of one.
func (v Value) Items() []Value {
	list, isList := v.Raw.([]any)
	if !isList && v.Raw != nil {
		return []Value{v}
	}
	items := make([]Value, len(list))
	for i, item := range list {
		items[i] = ValueOf(item)
	}
	return items
}

// IDs reads each of Items as an id.
func (v Value) IDs() []ID {
	var ids []ID
	for _, item := range v.Items() {
		ids = append(ids, item.ID())
	}
	return ids
}

// Variables reads an object, or JSON or YAML text. What is neither has none.
func (v Value) Variables() map[string]any {
	variables, _ := vars.Read(v.Raw)
	return variables
}

// OpenVariables copies decoded JSON, with the variables that it holds as text made objects.
func OpenVariables(tree any) any {
	return jsontree.Rewrite(tree, func(key string, leaf any) any {
		if _, isText := leaf.(string); !isText || !vars.InField(key) {
			return leaf
		}
		variables, err := vars.Read(leaf)
		if err != nil || len(variables) == 0 {
			return leaf
		}
		return variables
	})
}
