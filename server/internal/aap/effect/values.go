package effect

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"
)

// encrypted is what AAP shows for a secret, and takes to mean "keep it".
const encrypted = "$encrypted$"

// holdsVariables reports a field whose value may be JSON or YAML in a string.
func holdsVariables(field string) bool {
	return slices.Contains([]string{"variables", "extra_vars", "extra_var", "extra_data", "source_vars"}, field)
}

// decode reads JSON without rounding its numbers. It gives nil for anything else.
func decode(text string) (v any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if !gjson.Valid(text) || decoder.Decode(&v) != nil {
		return nil
	}
	return v
}

// encode writes a decoded value, with < and & left readable.
func encode(v any, indent string) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(v) // every value here came from JSON or went through plain
	return strings.TrimSuffix(out.String(), "\n")
}

func same(a, b any) bool { return encode(a, "") == encode(b, "") }

// variables reads an object, or JSON or YAML text, as AAP does.
func variables(v any) (map[string]any, error) {
	if text, ok := v.(string); ok {
		if v = decode(text); v == nil {
			if err := yaml.Unmarshal([]byte(text), &v); err != nil {
				return nil, fmt.Errorf("it is neither JSON nor YAML (%w)", err)
			}
			v = plain(v)
		}
	}
	fields, ok := v.(map[string]any)
	if !ok && v != nil {
		return nil, errors.New("it must map names to values")
	}
	return fields, nil
}

// plain gives decoded YAML the types of decoded JSON.
func plain(v any) any {
	switch v := v.(type) {
	case map[any]any:
		fields := map[string]any{}
		for key, value := range v {
			fields[fmt.Sprint(key)] = value
		}
		return plain(fields)
	case map[string]any, []any:
		return rewrite("", v, func(_ string, leaf any) any { return plain(leaf) })
	case nil, bool, string:
		return v
	case time.Time:
		return strings.TrimSuffix(v.Format(time.RFC3339Nano), "T00:00:00Z")
	}
	if number, ok := decode(fmt.Sprint(v)).(json.Number); ok {
		return number
	}
	return fmt.Sprint(v)
}

// rewrite copies v, with f's answer in place of each leaf. f is told the leaf's key.
func rewrite(key string, v any, f func(key string, leaf any) any) any {
	switch v := v.(type) {
	case map[string]any:
		out := make(map[string]any, len(v))
		for _, name := range slices.Sorted(maps.Keys(v)) {
			out[name] = rewrite(name, v[name], f)
		}
		return out
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = rewrite("", item, f)
		}
		return out
	}
	return f(key, v)
}

// expand opens the variables that v holds as text.
func expand(v any) any {
	return rewrite("", v, func(key string, leaf any) any {
		if _, ok := leaf.(string); ok && holdsVariables(key) {
			if fields, err := variables(leaf); err == nil && len(fields) > 0 {
				return fields
			}
		}
		return leaf
	})
}

// show writes a value for a person: text as it is, the rest as JSON.
func show(v any) string {
	if text, ok := v.(string); ok && text != "" {
		return text
	}
	return encode(v, "")
}

func keys(fields map[string]any) []string { return slices.Sorted(maps.Keys(fields)) }

func join(path, name string) string { return strings.TrimPrefix(path+"."+name, ".") }

func texts(list gjson.Result) []string {
	var out []string
	for _, item := range list.Array() {
		out = append(out, item.String())
	}
	return out
}
