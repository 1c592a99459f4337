package aap

import (
	"context"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect"
	"github.com/aap-mcp/aap-mcp/server/internal/changes"
	"github.com/aap-mcp/aap-mcp/server/internal/journal"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// changeTools list the changes that were made, and take them back.
func changeTools(o Options) []*tool.Tool {
	if o.Journal == nil {
		return nil
	}
	instance := changes.Instance{
		Service: "controller", ID: o.InstanceID, Address: o.Instance.Base, Journal: o.Journal,
		User: func(ctx context.Context, token string) (string, error) {
			user, err := o.Instance.User(ctx, token)
			return user.Name, err
		},
		Reverse: func(
			ctx context.Context, call *tool.Call, change journal.Change, later []journal.Change,
		) (*tool.Step, error) {
			return effect.PlanUndo(ctx, o.Instance.As(call.Token), call, change, later)
		},
	}
	return []*tool.Tool{instance.ListTool(), instance.UndoTool()}
}
