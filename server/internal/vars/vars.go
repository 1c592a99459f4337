// Package vars reads Ansible variables, and any other JSON or YAML from
// outside, as AAP would and at a bounded cost. It also edits variables in
// place: Edit plans the changes on the data, finds the bytes of each entry from
// the parsed nodes, replaces only those, and reads the result back.
package vars

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// MaxDepth is how many lists and objects may lie one inside another.
const MaxDepth = 64

// ErrTooComplex is the error for text that would cost far more than its size.
var ErrTooComplex = fmt.Errorf("it nests more than %d levels deep, or its names or YAML aliases expand too far",
	MaxDepth)

// InField reports a field that holds variables, which may be JSON or YAML in a string.
func InField(name string) bool {
	return slices.Contains([]string{"variables", "extra_vars", "extra_var", "extra_data", "source_vars"}, name)
}

// Valid reports JSON within MaxDepth.
func Valid(text string) bool { return shallow(text) && json.Valid([]byte(text)) }

// Decode reads Valid JSON without rounding its numbers. It gives nil for anything else.
func Decode(text string) (v any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if !Valid(text) || decoder.Decode(&v) != nil {
		return nil
	}
	return v
}

// shallow counts the brackets outside JSON's strings.
func shallow(text string) bool {
	depth, quoted := 0, false
	for i := 0; i < len(text) && depth <= MaxDepth; i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		}
	}
	return depth <= MaxDepth
}

// Check gives ErrTooComplex for text that no JSON or YAML library should be
// handed. Text that is neither passes.
func Check(text string) error {
	if json.Valid([]byte(text)) {
		if shallow(text) {
			return nil
		}
		return ErrTooComplex
	}
	root, err := parseYAML(text)
	if errors.Is(err, ErrTooComplex) || err == nil && comparisons(root) > int64(roomFor(text)) {
		return ErrTooComplex
	}
	return nil
}

// Read takes variables as an object, or as JSON or YAML text. Of a YAML value that
// JSON has no form for, or that is likely a slip, it gives the nearest reading.
func Read(v any) (map[string]any, error) { return new(yamlReader).variables(v) }

// Exact is Read for variables that will be sent as JSON. It refuses what would
// change its meaning on the way.
func Exact(v any) (map[string]any, error) {
	var r yamlReader
	fields, err := r.variables(v)
	return fields, cmp.Or(err, r.inexact)
}

// Parse reads any JSON or YAML text, as Read does.
func Parse(text string) (any, error) { return new(yamlReader).parse(text) }

func (r *yamlReader) parse(text string) (v any, err error) {
	if text == `""` { // which AAP takes for no variables
		return nil, nil
	}
	v = Decode(text)
	if v != nil {
		return v, nil
	}
	node, err := parseYAML(text)
	if err == nil {
		v, err = r.value(node)
	}
	if err != nil && !errors.Is(err, ErrTooComplex) {
		err = fmt.Errorf("it is neither JSON nor YAML: %w", err)
	}
	return v, err
}

func (r *yamlReader) variables(v any) (_ map[string]any, err error) {
	if text, ok := v.(string); ok {
		v, err = r.parse(text)
		if err != nil {
			return nil, err
		}
	}
	if v == nil {
		return map[string]any{}, nil
	}
	fields, ok := v.(map[string]any)
	if !ok {
		return nil, errors.New(`it must map names to values, such as {"release": "1.2"}`)
	}
	return fields, nil
}
