package catalog

import (
	"context"
	"errors"
	"fmt"
	"maps"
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

// relaysWrites reports whether call_tool leads this caller to any write, or soon may.
func (v View) relaysWrites() bool {
	// Only of several instances can one be left out of a list, and clients keep the read-only mark.
	writesMayCome := func(i *Instance) bool { return i.Loading && i.AllowWrites }
	if len(v.choices) > 1 && slices.ContainsFunc(v.choices, writesMayCome) {
		return true
	}
	return slices.ContainsFunc(v.reachable, func(e *Entry) bool { return e.Risk > approval.Read && v.shows(e) })
}

// unwrap finds the call inside a relay's arguments.
func (v View) unwrap(relay *tool.Tool, args map[string]any) (Found, error) {
	outerInstance := args[InstanceArg]
	delete(args, InstanceArg)
	args, err := tool.CheckArgs(relay.Schema, args)
	if err != nil {
		return Found{}, err
	}
	given, ok := args["arguments"].(map[string]any)
	if !ok && args["arguments"] != nil {
		return Found{}, errors.New("arguments must be a JSON object")
	}
	inner := map[string]any{}
	maps.Copy(inner, given)
	delete(inner, tool.WaitForPrevious)
	if token := args[tool.ConfirmToken]; token != nil {
		inner[tool.ConfirmToken] = token
	}
	if !isBlank(outerInstance) {
		if !isBlank(inner[InstanceArg]) && v.aim(inner[InstanceArg]).id != v.aim(outerInstance).id {
			return Found{}, fmt.Errorf("%s is given twice, for two instances; give it once", InstanceArg)
		}
		inner[InstanceArg] = outerInstance
	}

	name, _ := args["tool_name"].(string)
	toolset, _ := args["toolset_name"].(string)
	found, err := v.found(inner, func(v View) (*Entry, error) { return v.target(target{name, toolset}) })
	if err != nil {
		// The relay itself exists, so this is for the model to read, not a protocol error.
		return found, errors.New(err.Error())
	}
	if isRelay(found.Tool) {
		return Found{}, fmt.Errorf("%s cannot run itself or its like; name the tool that you want", relay.Name)
	}
	found.relay = relay
	return found, nil
}

// onlyReading returns e for a call through call_read_tool. The risk can depend
// on the arguments, so the planned step is held to a read as well.
func onlyReading(e Version) (Version, error) {
	refusal := fmt.Errorf("call_read_tool only reads, and this call of %s is no read; run it through call_tool", e.Name)
	if e.Risk != approval.Read {
		return Version{}, refusal
	}
	return e.withPlan(func(ctx context.Context, call *tool.Call) (*tool.Step, error) {
		step, err := e.Plan(ctx, call)
		if err == nil && step.Risk > approval.Read {
			return nil, refusal
		}
		return step, err
	}), nil
}
