package effect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// encrypted is what AAP shows for a secret, and takes to mean "keep it".
const encrypted = scrub.Encrypted

// encode writes a decoded value.
func encode(v any) string { return string(scrub.Marshal(v)) }

func same(a, b any) bool { return encode(a) == encode(b) }

// variablesOf reads variables that AAP gave as an object or as text.
func variablesOf(field gjson.Result) map[string]any {
	fields, _ := vars.Read(vars.Decode(field.Raw))
	return fields
}

// bounded refuses a body that would take far more than its size to check and to
// show, before anything else reads it.
func (c checker) bounded() error {
	room := 1<<20 + 8*len(encode(c.request.Body))
	var weigh func(key string, v any, depth, path int) error
	weigh = func(key string, v any, depth, path int) (err error) {
		// A preview has a line for each value, with its indent or its dotted path.
		path += len(key) + 2
		if room -= path; room < 0 || depth > vars.MaxDepth {
			return vars.ErrTooComplex
		}
		switch v := v.(type) {
		case map[string]any:
			for name, value := range v {
				err = cmp.Or(err, weigh(name, value, depth+1, path))
			}
		case []any:
			for _, item := range v {
				err = cmp.Or(err, weigh("", item, depth+1, path))
			}
		case string:
			room -= len(v)
			// Any text with a mask is opened, to put the stored value back.
			if vars.InField(key) || strings.Contains(v, scrub.Mask) || strings.Contains(v, encrypted) {
				if fields, err := vars.Read(v); err == nil {
					return weigh("", fields, depth, path)
				}
				return vars.Check(v)
			}
		}
		return err
	}
	if err := weigh("", c.request.Body, 0, 0); err != nil {
		return fmt.Errorf("the request is refused, since %w", err)
	}
	return nil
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
		if _, ok := leaf.(string); ok && vars.InField(key) {
			if fields, err := vars.Read(leaf); err == nil && len(fields) > 0 {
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
	return encode(v)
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
