package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// isRelay reports whether t runs another tool, which its arguments name.
func isRelay(t *tool.Tool) bool { return t == callTool || t == callReadTool }

// relays reports whether the route has that relay, and the relay leads to e.
func (v View) relays(relay *tool.Tool, e *Entry) bool {
	return slices.Contains(v.direct(), v.entry(relay)) && slices.Contains(v.reachable, e)
}

// relaysWrites reports whether call_tool leads this caller to any write.
func (v View) relaysWrites() bool {
	return slices.ContainsFunc(v.reachable, func(e *Entry) bool { return e.Risk > approval.Read && v.shows(e) })
}

// unwrap finds the call inside a relay's arguments.
func (v View) unwrap(relay *tool.Tool, args map[string]any) (Found, error) {
	args, err := tool.CheckArgs(relay.Schema, args)
	if err != nil {
		return Found{}, err
	}
	name, _ := args["tool_name"].(string)
	toolset, _ := args["toolset_name"].(string)
	e, err := v.target(target{name, toolset})
	if err != nil {
		// The relay itself exists, so this is for the model to read, not a protocol error.
		return Found{}, errors.New(err.Error())
	}
	if isRelay(e.Tool) {
		return Found{}, fmt.Errorf("%s cannot run itself or its like; name the tool that you want", relay.Name)
	}
	inner, ok := args["arguments"].(map[string]any)
	if args["arguments"] == nil {
		inner = map[string]any{}
	} else if !ok {
		return Found{}, errors.New("arguments must be a JSON object")
	}
	delete(inner, tool.WaitForPrevious)
	if token := args[tool.ConfirmToken]; token != nil {
		inner[tool.ConfirmToken] = token
	}
	return Found{Entry: e, Args: inner, relay: relay}, nil
}

// onlyReading returns e for a call through call_read_tool. The risk can depend
// on the arguments, so the planned action is held to a read as well.
func onlyReading(e *Entry) (*Entry, error) {
	refusal := fmt.Errorf("call_read_tool only reads, and this call of %s is no read; run it through call_tool", e.Name)
	if e.Risk != approval.Read {
		return nil, refusal
	}
	return e.withPlan(func(ctx context.Context, call *tool.Call) (*tool.Step, error) {
		action, err := e.Plan(ctx, call)
		if err == nil && action.Risk > approval.Read {
			return nil, refusal
		}
		return action, err
	}), nil
}
