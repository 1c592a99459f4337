package tool

import (
	"encoding/json"

	"github.com/aap-mcp/aap-mcp/server/internal/memo"
)

// Schema is the subset of JSON Schema that every model's API accepts, and all
// that CheckArgs understands.
type Schema struct {
	Type        Type               `json:"type"`
	Description string             `json:"description,omitempty"`
	Properties  map[string]*Schema `json:"properties,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Items       *Schema            `json:"items,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Minimum     *int64             `json:"minimum,omitempty"`
	Maximum     *int64             `json:"maximum,omitempty"`
	MinLength   int                `json:"minLength,omitempty"`
	MaxLength   int                `json:"maxLength,omitempty"`
	MinItems    int                `json:"minItems,omitempty"`
	MaxItems    int                `json:"maxItems,omitempty"`
	// Open admits names beyond Properties, which Plan must then judge. An
	// object below the root that declares no properties is open anyway.
	Open bool `json:"additionalProperties,omitempty"`
}

// Type is a schema's type, under its name in JSON Schema, or ID.
type Type string

// ID is the type of an argument that takes a number or text, such as an id or a
// name. Gemini CLI checks arguments itself, so both must be declared. A tool
// always receives it as a string.
const ID Type = "id"

const idTypes = `["integer","string"]`

// MarshalJSON implements json.Marshaler.
func (t Type) MarshalJSON() ([]byte, error) {
	if t == ID {
		return []byte(idTypes), nil
	}
	return json.Marshal(string(t))
}

// UnmarshalJSON implements json.Unmarshaler, for what MarshalJSON wrote.
func (t *Type) UnmarshalJSON(data []byte) error {
	if string(data) == idTypes {
		*t = ID
		return nil
	}
	return json.Unmarshal(data, (*string)(t))
}

// Object declares an object with the given properties.
func Object(properties map[string]*Schema, required ...string) *Schema {
	return &Schema{Type: "object", Properties: properties, Required: required}
}

// ParseSchema reads a schema as a Tool holds it. Calls share the result, so nobody may change it.
var ParseSchema = memo.JSON[Schema]()

// JSON returns the schema as a Tool holds it.
func (s *Schema) JSON() json.RawMessage {
	data, _ := json.Marshal(s) // strings, numbers and maps always encode
	return data
}
