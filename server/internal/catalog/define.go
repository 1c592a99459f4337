package catalog

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// Definition is a tool as a client is told of it.
type Definition struct {
	Name         string          `json:"name"`
	Description  string          `json:"description"`
	InputSchema  json.RawMessage `json:"inputSchema"`
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
	Annotations  Annotations     `json:"annotations"`
}

// Annotations are MCP's hints. A nil one is left out, to save context.
type Annotations struct {
	ReadOnly    bool  `json:"readOnlyHint"`
	Idempotent  bool  `json:"idempotentHint"`
	Destructive *bool `json:"destructiveHint,omitempty"`
	OpenWorld   *bool `json:"openWorldHint,omitempty"`
}

// maxRisk is the most that a call of the tool can have.
func maxRisk(t *tool.Tool) approval.Risk {
	if t.Escalates {
		return approval.Destructive
	}
	return t.Risk
}

// define describes e as the first instance in the view has it.
func (v View) define(e *Entry, name string, whole bool) Definition {
	versions := v.versions(e)
	t := versions[0].Tool
	d := Definition{Name: name, Description: t.Description, InputSchema: t.Schema, OutputSchema: t.OutputSchema}
	if !whole && t.ListSchema != nil {
		d.InputSchema = t.ListSchema
	}
	if slices.ContainsFunc(versions, Version.mayNeedToken) {
		d.InputSchema = withProperty(d.InputSchema, tool.ConfirmToken, &tool.Schema{Type: "string"})
	}
	d.InputSchema = v.withInstanceArg(d.InputSchema, e)
	d.Annotations = v.annotate(t)
	return d
}

// withProperty returns a copy of schema with one more property, unless it has one of that name.
func withProperty(schema json.RawMessage, name string, property *tool.Schema) json.RawMessage {
	path := "properties." + name
	if gjson.GetBytes(schema, path).Exists() {
		return schema
	}
	// The name is a plain word and the schema is an object, so this cannot fail.
	schema, _ = sjson.SetRawBytes(schema, path, property.JSON())
	return schema
}

func (v View) annotate(t *tool.Tool) Annotations {
	read := t.Risk == approval.Read
	switch {
	case t == callTool:
		writes := v.relaysWrites()
		return Annotations{ReadOnly: !writes, Idempotent: !writes, Destructive: &writes}
	case t.Hints != nil:
		return Annotations{read, t.Hints.Idempotent, &t.Hints.Destructive, &t.Hints.OpenWorld}
	case !read:
		return Annotations{Destructive: new(maxRisk(t) == approval.Destructive)}
	}
	return Annotations{ReadOnly: true, Idempotent: true}
}
