package aap

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/spec"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// variableKinds are the objects that have variables.
var variableKinds = []struct{ kind, collection string }{
	{"host", "hosts"},
	{"group", "groups"},
	{"inventory", "inventories"},
	{"job_template", "job_templates"},
	{"workflow_job_template", "workflow_job_templates"},
}

// maxVariableChanges bounds set and unset together.
const maxVariableChanges = 500

// variableEditor is the tool edit_variables.
type variableEditor struct {
	backend *backend
	edits   map[string]api.Request // the PATCH of each kind
	turn    chan struct{}
}

// editVariables stands for the edit tool of each kind among the controller's operations.
func editVariables(b *backend, operations []spec.Operation) *tool.Tool {
	editor := &variableEditor{backend: b, edits: map[string]api.Request{}, turn: make(chan struct{}, 1)}
	var kinds []string
	for _, k := range variableKinds {
		edit := api.Request{
			Service: b.service, Method: http.MethodPatch,
			Operation: k.collection + "_partial_update", Route: api.Controller + k.collection + "/{id}/",
		}
		// A document may give the operation another name.
		isEdit := func(op spec.Operation) bool { return op.Method == edit.Method && op.Route == edit.Route }
		if i := slices.IndexFunc(operations, isEdit); i >= 0 {
			edit.Operation = operations[i].Name
		}
		editor.edits[k.kind] = edit
		kinds = append(kinds, k.kind)
	}
	return &tool.Tool{
		Service: b.service, Name: "edit_variables", Risk: approval.Write, Hints: overwrites,
		Description: "Set or unset Ansible variables of one object. The rest stays, with its comments and secrets, " +
			"at any size.",
		Keywords: "change update add remove delete value var vars extra_vars host_vars group_vars yaml",
		Schema: tool.Object(map[string]*tool.Schema{
			"kind": {Type: "string", Enum: kinds},
			"id":   {Type: tool.ID, Description: "Id or name"},
			"set": {
				Type:        "object",
				Description: `Values by name or path, such as db.port or users.0.shell; "$ask" has the user type a secret`,
			},
			"unset": {Type: "array", Items: &tool.Schema{Type: "string"}},
		}, "kind", "id").JSON(),
		Needs: editor.needs,
		Plan:  editor.plan,
	}
}

func (e *variableEditor) needs(args map[string]any) []string {
	kind, _ := args["kind"].(string)
	edit, known := e.edits[kind]
	if !known {
		return nil // the schema refuses it
	}
	return []string{edit.Service + "." + edit.Operation}
}

func (e *variableEditor) plan(ctx context.Context, call *tool.Call) (*tool.Step, error) {
	var args struct {
		Kind, ID string
		Unset    []string
	}
	if err := call.Decode(&args); err != nil {
		return nil, err
	}
	set, err := vars.Exact(call.Args["set"]) // Decode would round big numbers
	switch count := len(set) + len(args.Unset); {
	case err != nil:
		return nil, fmt.Errorf("set cannot be read: %w", err)
	case count == 0:
		return nil, errors.New("give the variables to change in set, or their names in unset")
	case count > maxVariableChanges:
		return nil, fmt.Errorf("one call can change at most %d variables; make several", maxVariableChanges)
	}

	request := e.edits[args.Kind]
	session := e.backend.instance.As(call.Token)
	names := &builder{backend: e.backend, session: session}
	id, err := names.resolve(ctx, "id", strings.TrimSuffix(request.Route, "{id}/"), args.ID)
	if err != nil {
		return nil, err
	}
	request.Path = strings.Replace(request.Route, "{id}", id, 1)
	edit := effect.VariableEdit{Request: request, Set: set, Unset: args.Unset, Turn: e.turn}
	return effect.PlanVariables(ctx, session, edit, call.Window)
}
