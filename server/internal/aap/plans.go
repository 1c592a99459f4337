package aap

import (
	"context"
	"fmt"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/rehearsal"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/spec"
	"github.com/aap-mcp/aap-mcp/server/internal/plan"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

func applyChanges(b *backend) *tool.Tool {
	return plan.NewTool(b.service, func(call *tool.Call) func() plan.Stage {
		return rehearsal.On(b.instance.As(call.Token))
	})
}

// madeID gives the id of what a named step of the plan makes, for an argument that takes one of a collection.
func (c *builder) madeID(ctx context.Context, arg, collection, name string) (string, error) {
	made, err := plan.Made(ctx, name)
	if err != nil {
		return "", fmt.Errorf("%s: %w", arg, err)
	}
	collection = strings.ReplaceAll(collection, "-", "_")
	service, kind := splitKind(made)
	if service != c.service || !rehearsal.Holds(collection, kind) {
		return "", fmt.Errorf("%s takes the id of one of the %s's %s, but the step %q makes %s of the %s",
			arg, c.service, collection, name, operation.WithArticle(kind), service)
	}
	return made.ID, nil
}

// splitKind takes the kind of a Ref apart, which starts with its service unless that is the controller.
func splitKind(ref tool.Ref) (service, collection string) {
	service, collection, hasService := strings.Cut(ref.Kind, ".")
	if !hasService {
		return "controller", ref.Kind
	}
	return service, collection
}

// resolveRoleObject is for the object of a role assignment, whose kind depends on the role.
func (c *builder) resolveRoleObject(ctx context.Context, body any) error {
	if !plan.InPlan(ctx) {
		return nil
	}
	fields, _ := body.(map[string]any)
	sent := model.ReadBody(fields)
	name, isMade := strings.CutPrefix(sent.ObjectID.Text(), plan.IDPrefix)
	if !isMade || !sent.RoleDefinition.ID().Numeric() {
		return nil
	}
	made, err := plan.Made(ctx, name)
	if err != nil {
		return fmt.Errorf("object_id: %w", err)
	}
	path := spec.Related(c.service, "role_definition") + sent.RoleDefinition.Text() + "/"
	reply, err := c.session.Do(ctx, api.Request{Service: c.service, Path: path})
	if err != nil {
		return fmt.Errorf("cannot read what kind of object the role is for: %w", err)
	}
	role, err := model.Decode[model.RoleDefinition](reply.Body)
	if err != nil {
		return err
	}
	// A content type such as awx.jobtemplate is for job_templates. A shared one has another id in each service.
	owner, kind, _ := strings.Cut(role.ContentType, ".")
	service, collection := splitKind(made)
	services := map[string]string{"awx": "controller", "eda": "eda", "shared": c.service}
	if services[owner] != service || kind != strings.ReplaceAll(rehearsal.TypeOf(collection), "_", "") {
		return fmt.Errorf("object_id: the role is for objects of the type %.80q, but the step %q makes %s",
			role.ContentType, name, operation.WithArticle(collection))
	}
	fields["object_id"] = made.ID
	return nil
}
