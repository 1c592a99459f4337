package catalog

import (
	"encoding/json"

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

// MaxRisk is the most that a call of the tool can have.
func (e *Entry) MaxRisk() approval.Risk {
	if e.Escalates {
		return approval.Destructive
	}
	return e.Risk
}

func (v View) define(e *Entry, name string, whole bool) Definition {
	d := Definition{Name: name, Description: e.Description, InputSchema: e.Schema, OutputSchema: e.OutputSchema}
	if !whole && e.ListSchema != nil {
		d.InputSchema = e.ListSchema
	}
	const property = "properties." + tool.ConfirmToken
	if v.tokenFrom != 0 && e.MaxRisk() >= v.tokenFrom && !gjson.GetBytes(d.InputSchema, property).Exists() {
		// The path is fixed and the schema is an object, so this cannot fail.
		d.InputSchema, _ = sjson.SetRawBytes(d.InputSchema, property, []byte(`{"type":"string"}`))
	}

	read := e.Risk == approval.Read
	d.Annotations = Annotations{ReadOnly: read, Idempotent: read}
	switch {
	case e.Tool == callTool:
		writes := v.relaysWrites()
		d.Annotations = Annotations{ReadOnly: !writes, Idempotent: !writes, Destructive: &writes}
	case e.Hints != nil:
		d.Annotations = Annotations{read, e.Hints.Idempotent, &e.Hints.Destructive, &e.Hints.OpenWorld}
	case !read:
		d.Annotations.Destructive = new(e.MaxRisk() == approval.Destructive)
	}
	return d
}
