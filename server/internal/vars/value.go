package vars

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/jsontree"
)

// The keys under which Ansible writes its two YAML tags in JSON.
const (
	vaultKey  = "__ansible_vault"
	unsafeKey = "__ansible_unsafe"
)

// asTagged recognizes the form that Read gives to a !vault or !unsafe string.
func asTagged(value any) (tag, text string, ok bool) {
	fields, _ := value.(map[string]any)
	if len(fields) != 1 {
		return "", "", false
	}
	if text, ok := fields[vaultKey].(string); ok {
		return "!vault", text, true
	}
	if text, ok := fields[unsafeKey].(string); ok {
		return "!unsafe", text, true
	}
	return "", "", false
}

func isUnsafe(value any) bool {
	tag, _, _ := asTagged(value)
	return tag == "!unsafe"
}

// asMapping gives the fields of a mapping that is not a tagged string.
func asMapping(value any) (map[string]any, bool) {
	if _, _, tagged := asTagged(value); tagged {
		return nil, false
	}
	fields, ok := value.(map[string]any)
	return fields, ok
}

func isCollection(value any) bool {
	_, isMapping := asMapping(value)
	_, isList := value.([]any)
	return isMapping || isList
}

// contains reports whether a value, or any value inside it, matches.
func contains(value any, matches func(any) bool) bool {
	return jsontree.Contains(value, func(inner any, _ int) bool { return matches(inner) })
}

// Equal reports whether two decoded values are the same to Ansible.
// So 1e3 equals 1000.0, and neither equals the integer 1000.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, Equal)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	case json.Number:
		b, ok := b.(json.Number)
		return ok && (a == b || equalNumbers(a, b))
	}
	return a == b
}

func isFloat(n json.Number) bool { return strings.ContainsAny(string(n), ".eE") }

func equalNumbers(a, b json.Number) bool {
	x, errA := a.Float64()
	y, errB := b.Float64()
	// The only integer with two spellings is 0, as -0.
	return errA == nil && errB == nil && x == y && isFloat(a) == isFloat(b) && (isFloat(a) || x == 0)
}
