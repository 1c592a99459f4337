package spec

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const (
	maxDescription = 200 // characters, for an operation
	maxFieldText   = 160 // and for a field
	// Inlining can multiply a small document, so a schema stops at these, and
	// what lies beyond is a free-form object.
	maxDepth = 12
	maxNodes = 2000
)

// convert inlines a schema, in the subset that tool.Schema can hold.
func convert(ref *openapi3.SchemaRef) *tool.Schema {
	return new(converter).convert(ref)
}

type converter struct {
	above []*openapi3.Schema
	nodes int
}

func (c *converter) convert(ref *openapi3.SchemaRef) *tool.Schema {
	out := c.partial(ref)
	out.Type = cmp.Or(out.Type, "object")
	if out.Type == "array" && out.Items == nil {
		out.Items = &tool.Schema{Type: "object"}
	}
	if out.Type != "string" {
		out.Enum = nil
	}
	// Gemini refuses an empty choice, so those choices go into words.
	if slices.Contains(out.Enum, "") {
		out.Description = strings.TrimSpace(fmt.Sprintf("%s One of %q.", out.Description, out.Enum))
		out.Enum = nil
	}
	out.Required = slices.DeleteFunc(out.Required, func(name string) bool { return out.Properties[name] == nil })
	slices.Sort(out.Required)
	out.Required = slices.Compact(out.Required)
	out.Open = out.Open && len(out.Properties) > 0
	return out
}

// partial leaves unsaid what the source leaves unsaid, so that parts can be merged.
func (c *converter) partial(ref *openapi3.SchemaRef) *tool.Schema {
	c.nodes++
	if ref == nil || ref.Value == nil || slices.Contains(c.above, ref.Value) || len(c.above) > maxDepth || c.nodes > maxNodes {
		return &tool.Schema{}
	}
	s := ref.Value
	c.above = append(c.above, s)
	defer func() { c.above = c.above[:len(c.above)-1] }()

	out := &tool.Schema{
		Type:        typeOf(s),
		Description: shorten(withoutChoices(s.Description), maxFieldText),
		Required:    slices.Clone(s.Required),
		Open:        s.AdditionalProperties.Schema != nil || s.AdditionalProperties.Has != nil && *s.AdditionalProperties.Has,
	}
	limit(out, s)
	if s.Items != nil && !untyped(s.Items.Value) {
		out.Items = c.convert(s.Items)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if field := s.Properties[name]; field != nil && field.Value != nil && !field.Value.ReadOnly {
			set(out, name, c.convert(field))
		}
	}
	for _, part := range s.AllOf {
		other := c.partial(part)
		out.Required = append(out.Required, other.Required...)
		merge(out, other)
	}
	merge(out, c.either(slices.Concat(s.OneOf, s.AnyOf)))
	return out
}

// either is one schema that admits all of several.
func (c *converter) either(variants openapi3.SchemaRefs) *tool.Schema {
	out, anyValue := &tool.Schema{}, false
	for _, ref := range variants {
		variant := c.partial(ref)
		if variant.Type == "" { // the null in "a choice or null"
			continue
		}
		anyValue = anyValue || len(variant.Enum) == 0
		out.Type = commonType(out.Type, variant.Type)
		out.Enum = append(out.Enum, variant.Enum...)
		merge(out, &tool.Schema{Properties: variant.Properties, Items: variant.Items, Open: variant.Open})
		if out.Type != variant.Type {
			out.Properties, out.Items = nil, nil
		}
	}
	if anyValue {
		out.Enum = nil
	}
	return out
}

// commonType can carry a value of either type: text any scalar, and a
// free-form object anything.
func commonType(a, b tool.Type) tool.Type {
	both := []tool.Type{a, b}
	switch {
	case a == "" || a == b:
		return b
	case slices.Contains(both, "object") || slices.Contains(both, "array"):
		return "object"
	case slices.Contains(both, "integer") && slices.Contains(both, "number"):
		return "number"
	}
	return "string"
}

// merge fills what out leaves unsaid.
func merge(out, other *tool.Schema) {
	out.Type = cmp.Or(out.Type, other.Type)
	out.Description = cmp.Or(out.Description, other.Description)
	out.Items = cmp.Or(out.Items, other.Items)
	out.Minimum, out.Maximum = cmp.Or(out.Minimum, other.Minimum), cmp.Or(out.Maximum, other.Maximum)
	out.Open = out.Open || other.Open
	if out.Enum == nil {
		out.Enum = other.Enum
	}
	for name, field := range other.Properties {
		set(out, name, field)
	}
}

func set(object *tool.Schema, name string, field *tool.Schema) {
	if object.Properties == nil {
		object.Properties = map[string]*tool.Schema{}
	}
	object.Properties[name] = field
}

func typeOf(s *openapi3.Schema) (name tool.Type) {
	for _, declared := range s.Type.Slice() {
		if slices.Contains([]string{"string", "integer", "number", "boolean", "array", "object"}, declared) {
			name = commonType(name, tool.Type(declared))
		}
	}
	switch {
	case name != "":
		return name
	case len(s.Properties) > 0:
		return "object"
	case s.Items != nil:
		return "array"
	}
	for _, choice := range s.Enum {
		switch choice.(type) {
		case nil:
		case string:
			return "string"
		case bool:
			return "boolean"
		default:
			return "number"
		}
	}
	return ""
}

func untyped(s *openapi3.Schema) bool {
	return s == nil || typeOf(s) == "" && len(s.AllOf)+len(s.OneOf)+len(s.AnyOf) == 0
}

// limit copies the bounds that tell a model something. Those of a database
// column do not, and some APIs refuse them. No least length is kept, so that
// "$ask" fits any secret.
func limit(out *tool.Schema, s *openapi3.Schema) {
	least, most := s.Min, s.Max
	var numbers []float64
	for _, choice := range s.Enum {
		switch v := choice.(type) {
		case string:
			out.Enum = append(out.Enum, v)
		case float64:
			numbers = append(numbers, v)
		case int:
			numbers = append(numbers, float64(v))
		}
	}
	if len(numbers) > 0 {
		least, most = new(slices.Min(numbers)), new(slices.Max(numbers))
	}
	if least != nil && math.Abs(*least) < math.MaxInt32 {
		out.Minimum = new(int64(math.Floor(*least)))
	}
	if most != nil && math.Abs(*most) < math.MaxInt32 {
		out.Maximum = new(int64(math.Ceil(*most)))
	}
	if s.MaxLength != nil && *s.MaxLength < math.MaxInt32 {
		out.MaxLength = int(*s.MaxLength)
	}
	if s.MaxItems != nil && *s.MaxItems < math.MaxInt32 {
		out.MaxItems = int(*s.MaxItems)
	}
}

// uploads names the fields of a body that are files.
func uploads(ref *openapi3.SchemaRef) (names []string) {
	if ref == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(ref.Value.Properties)) {
		if field := ref.Value.Properties[name].Value; field.Format == "binary" && !field.ReadOnly {
			names = append(names, name)
		}
	}
	return names
}

// withoutChoices drops the generated list that repeats an enum.
func withoutChoices(text string) string {
	text, _, _ = strings.Cut(text, "* `")
	return text
}

// shorten makes one clean line of at most limit characters, ending with a
// sentence where it can.
func shorten(text string, limit int) string {
	text = strings.Join(strings.Fields(scrub.Clean(text)), " ")
	cut := fmt.Sprintf("%.*s", limit, text)
	if cut == text {
		return text
	}
	if end := strings.LastIndex(cut, ". "); end > 0 {
		return cut[:end+1]
	}
	if end := strings.LastIndex(cut, " "); end > 0 {
		cut = cut[:end]
	}
	return cut + "…"
}
