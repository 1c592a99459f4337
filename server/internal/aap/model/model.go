// Package model has AAP's objects as Go types, with the fields that a check or
// a preview reads. It makes no request.
package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// ErrUnexpected is the error for a reply that does not fit its type.
var ErrUnexpected = errors.New("AAP's reply is not what was expected")

// Decode reads a JSON object. If one field has another type than T gives it,
// nothing is returned, so that no caller acts on half a reply.
func Decode[T any](data []byte) (T, error) {
	var decoded, none T
	if !strings.HasPrefix(strings.TrimSpace(string(data)), "{") || !vars.Valid(string(data)) {
		return none, ErrUnexpected
	}
	err := json.Unmarshal(data, &decoded)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return none, fmt.Errorf("%w, in the field %.80q", ErrUnexpected, mismatch.Field)
	}
	if err != nil {
		return none, ErrUnexpected
	}
	return decoded, nil
}

// decodeExactly fills a struct from an object whose keys a user chose. AAP
// ignores a key such as "Limit", which encoding/json would take for "limit".
func decodeExactly(fields map[string]any, into any) error {
	exact := maps.Clone(fields)
	maps.DeleteFunc(exact, func(name string, _ any) bool {
		return strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_") != ""
	})
	data, err := json.Marshal(exact)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// ID is the id of an object, or empty for none. AAP writes one as a number, as
// text, or as an object that has it.
type ID string

// CompareIDs orders ids as numbers, which is the order in which AAP made their objects.
func CompareIDs(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }

// UnmarshalJSON implements json.Unmarshaler.
func (id *ID) UnmarshalJSON(data []byte) error {
	value := vars.Decode(string(data))
	if object, isObject := value.(map[string]any); isObject {
		value = object["id"]
	}
	switch value := value.(type) {
	case nil:
		*id = ""
	case string:
		*id = ID(value)
	case json.Number:
		*id = ID(value)
	default:
		return &json.UnmarshalTypeError{Value: "list or flag", Type: reflect.TypeFor[ID]()}
	}
	return nil
}

// Numeric reports an id that is safe to put in a path.
func (id ID) Numeric() bool {
	return id != "" && len(id) < 20 && strings.Trim(string(id), "0123456789") == ""
}

// Optional is text that may be null. Unlike null, empty text overrides a value
// that would be inherited.
type Optional struct {
	Text string
	Set  bool
}

// UnmarshalJSON implements json.Unmarshaler.
func (o *Optional) UnmarshalJSON(data []byte) error {
	*o = Optional{Set: string(data) != "null"}
	return json.Unmarshal(data, &o.Text)
}

// MarshalJSON implements json.Marshaler.
func (o Optional) MarshalJSON() ([]byte, error) {
	if !o.Set {
		return []byte("null"), nil
	}
	return json.Marshal(o.Text)
}
