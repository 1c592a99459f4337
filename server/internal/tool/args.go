package tool

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/aap-mcp/aap-mcp/server/internal/jsontree"
)

// ParseArgs reads a call's arguments without rounding big integers.
func ParseArgs(raw []byte) (map[string]any, error) {
	if len(raw) == 0 {
		return map[string]any{}, nil
	}
	v, _ := parseJSON(raw)
	if text, ok := v.(string); ok {
		v, _ = parseJSON([]byte(text))
	} else if string(raw) == "null" {
		return map[string]any{}, nil
	}
	args, ok := v.(map[string]any)
	if !ok {
		return nil, errors.New("arguments must be a JSON object")
	}
	if tooDeep(args) {
		return nil, errTooDeep
	}
	return args, nil
}

// maxDepth keeps a small call from growing huge once it is indented for a preview.
const maxDepth = 64

var errTooDeep = fmt.Errorf("the arguments are nested over the limit of %d levels", maxDepth)

func tooDeep(v any) bool {
	return jsontree.Contains(v, func(value any, depth int) bool { return depth >= maxDepth && !jsontree.IsLeaf(value) })
}

func parseJSON(data []byte) (v any, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if !json.Valid(data) || decoder.Decode(&v) != nil {
		return nil, false
	}
	return v, true
}

// CheckArgs holds args against a tool's schema and gives each value its
// declared type. Nulls stay, and no default is added.
func CheckArgs(schema json.RawMessage, args map[string]any) (map[string]any, error) {
	s, err := ParseSchema(schema)
	if err != nil {
		return nil, fmt.Errorf("the tool's schema is broken: %w", err)
	}
	return s.checkFields("", args)
}

// Check returns v with the schema's type. path names v in an error.
func (s *Schema) Check(path string, v any) (any, error) {
	if v == nil {
		return nil, nil
	}
	// Clients often send a typed value as JSON inside a string.
	if text, ok := v.(string); ok && s.Type != "string" && s.Type != ID {
		if parsed, ok := parseJSON([]byte(text)); ok && s.means(parsed) {
			if tooDeep(parsed) {
				return nil, errTooDeep
			}
			v = parsed
		}
	}
	switch s.Type {
	case "string", ID:
		return s.checkString(path, v)
	case "integer", "number":
		return s.checkNumber(path, v)
	case "array":
		return s.checkItems(path, v)
	case "boolean":
		if _, ok := v.(bool); !ok {
			return nil, fmt.Errorf("%s must be true or false", path)
		}
	case "object":
		if len(s.Properties) == 0 {
			return v, nil // free-form: variables may also be YAML text
		}
		fields, ok := v.(map[string]any)
		if !ok {
			return nil, fmt.Errorf("%s must be an object, or a JSON object in a string", path)
		}
		return s.checkFields(path+".", fields)
	}
	return v, nil
}

// means reports whether a string that holds this JSON stands for it. A free-form
// object can carry any value, so there the text "8080" is no number.
func (s *Schema) means(parsed any) bool {
	switch parsed.(type) {
	case nil:
		return false
	case map[string]any, []any:
		return true
	}
	return s.Type != "object"
}

func (s *Schema) checkFields(prefix string, fields map[string]any) (map[string]any, error) {
	out := make(map[string]any, len(fields))
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		out[name] = fields[name]
		property, declared := s.Properties[name]
		if !declared {
			if s.Open {
				continue
			}
			return nil, fmt.Errorf("unknown argument %.80q. %s", prefix+name, s.Accepted())
		}
		checked, err := property.Check(prefix+name, fields[name])
		if err != nil {
			return nil, err
		}
		out[name] = checked
	}
	for _, name := range s.Required {
		if out[name] == nil {
			return nil, fmt.Errorf("missing argument %q. %s", prefix+name, s.Accepted())
		}
	}
	return out, nil
}

// Accepted is a sentence that names an object's properties.
func (s *Schema) Accepted() string {
	names := slices.Sorted(maps.Keys(s.Properties))
	if len(names) == 0 {
		return "It takes no arguments."
	}
	for i, name := range names {
		if slices.Contains(s.Required, name) {
			names[i] += " (required)"
		}
	}
	return "Accepted: " + strings.Join(names, ", ") + "."
}

// checkString also takes a number, a boolean or an object, as its JSON text. A
// list is refused: as text, a list of tags to skip would silently match none.
func (s *Schema) checkString(path string, v any) (any, error) {
	if _, isList := v.([]any); isList {
		return nil, s.errList(path)
	}
	text, ok := v.(string)
	if !ok {
		data, err := json.Marshal(v)
		if err != nil {
			return nil, err
		}
		text = string(data)
	}
	if len(s.Enum) > 0 && !slices.Contains(s.Enum, text) {
		return nil, fmt.Errorf("%s must be one of %q", path, s.Enum)
	}
	return text, checkSize(path, "characters", utf8.RuneCountInString(text), s.MinLength, s.MaxLength)
}

// takesCommas matches the arguments that take several values in one string.
var takesCommas = regexp.MustCompile(`(^|\.)(limit|job_tags|skip_tags|status|order_by|\w+__in)$`)

// errList advises commas only where they work. Elsewhere "1,2" would be taken for a name.
func (s *Schema) errList(path string) error {
	switch {
	case takesCommas.MatchString(path) && len(s.Enum) == 0:
		return fmt.Errorf("%s must be one string, not a list; join its values with commas, as \"a,b\"", path)
	case s.Type == ID:
		return fmt.Errorf("%s takes one id or name, not a list. Make one call for each; "+
			"or, on one of AAP's list tools, give the ids as %[1]s__in", path)
	}
	return fmt.Errorf("%s must be one string, not a list. Make one call for each value", path)
}

func (s *Schema) checkNumber(path string, v any) (any, error) {
	number, ok := v.(json.Number)
	if !ok {
		return nil, fmt.Errorf("%s must be a number", path)
	}
	if s.Type == "integer" {
		number = json.Number(strings.TrimSuffix(string(number), ".0"))
		if strings.ContainsAny(string(number), ".eE") {
			return nil, fmt.Errorf("%s must be a whole number", path)
		}
	}
	value, _ := strconv.ParseFloat(string(number), 64) // out of range gives an infinity, which the bounds catch
	if s.Minimum != nil && value < float64(*s.Minimum) {
		return nil, fmt.Errorf("%s must be at least %d", path, *s.Minimum)
	}
	if s.Maximum != nil && value > float64(*s.Maximum) {
		return nil, fmt.Errorf("%s must be at most %d", path, *s.Maximum)
	}
	return number, nil
}

// checkItems takes a lone value as a list of one.
func (s *Schema) checkItems(path string, v any) (any, error) {
	items, ok := v.([]any)
	if !ok {
		items = []any{v}
	}
	if err := checkSize(path, "items", len(items), s.MinItems, s.MaxItems); err != nil {
		return nil, err
	}
	out := make([]any, len(items))
	for i, item := range items {
		checked, err := s.Items.Check(fmt.Sprintf("%s[%d]", path, i), item)
		if err != nil {
			return nil, err
		}
		out[i] = checked
	}
	return out, nil
}

func checkSize(path, unit string, n, least, most int) error {
	if n < least {
		return fmt.Errorf("%s has %d %s; it needs at least %d", path, n, unit, least)
	}
	if most > 0 && n > most {
		return fmt.Errorf("%s has %d %s; the limit is %d", path, n, unit, most)
	}
	return nil
}

// ConfirmToken is the argument with which a caller confirms, where nobody can be asked.
const ConfirmToken = "confirm_token"

// WaitForPrevious is an argument that Gemini CLI adds to every tool for its own
// scheduling, and then forwards. No tool receives it.
const WaitForPrevious = "wait_for_previous"
