package endpoint

import (
	"context"
	"os"

	"github.com/aap-mcp/aap-mcp/server/internal/guard"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// newCall fills in who calls, and which instance. An empty service stands for one that is not known.
func (e *Endpoint) newCall(v *visit, service string) guard.Call {
	offer := e.Offer()
	reached := service
	if service == "" || service == catalogService {
		reached = "controller" // AAP stands in; a service that is served alone answers for any name
	}
	address, token := offer.Access(v.caller, reached)
	if address == "" {
		address, _ = os.Hostname()
	}
	return guard.Call{
		CallerID: v.caller.ID, Caller: v.caller.Name, Key: v.key,
		Service: service, Instance: address, Token: token,
	}
}

// catalogService has the tools that search for and relay to the others.
const catalogService = "aap"

// namingArguments say what a call was aimed at, whichever tool it meant, so its record keeps them.
var namingArguments = tool.Object(map[string]*tool.Schema{"id": {}, "tool_name": {}, "toolset_name": {}}).JSON()

// refuseCall takes a call that leads to no tool through the guard, so that it is recorded like any other.
func (e *Endpoint) refuseCall(ctx context.Context, v *visit, name string, args map[string]any, reason error) guard.Reply {
	c := e.newCall(v, "")
	c.Name, c.Unknown, c.Args, c.Schema = name, true, args, namingArguments
	c.Resolve = func() (guard.Target, error) { return guard.Target{}, reason }
	return e.Guard.Do(ctx, c)
}
