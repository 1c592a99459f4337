package endpoint

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/catalog"
	"github.com/aap-mcp/aap-mcp/server/internal/guard"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// newCall fills in who calls, and which instance. An empty service stands for one that is not known.
func (e *Endpoint) newCall(v *visit, service, instanceID string) guard.Call {
	offer := e.offerTo(v)
	call := guard.Call{CallerID: v.caller.ID, Caller: v.caller.Name, Key: v.key, OwnToken: v.caller.Bearer != "",
		Bridge: v.bridge, Service: service}
	call.Patience = v.patience
	instance := offer.instance(instanceID)
	call.InstanceName = instance.Label
	if instanceID == "" {
		instance = offer.Instances[0] // with no other, the call can only have been about this one
	}
	call.Token = instance.tokenFor(v.caller)
	switch {
	case instanceID == "" && instance.Named:
	case instance.URL != "":
		call.Instance = instance.URL
	default:
		call.Instance, _ = os.Hostname()
	}
	return call
}

// callOf is the guard's call for a tool that has been found.
func (e *Endpoint) callOf(v *visit, found catalog.Found) guard.Call {
	c := e.newCall(v, found.Service, found.InstanceID)
	c.Name = found.WireName()
	c.Args = found.Args
	c.Risk = found.Risk
	c.Schema = found.Schema
	c.Hidden = found.Hidden
	c.Resolve = func() (guard.Target, error) { return e.resolve(v, found) }
	return c
}

// Call makes a call from inside the program, on the same road as a client's. It waits until the change has ended.
func (e *Endpoint) Call(ctx context.Context, caller Caller, instanceID, name string, args map[string]any) guard.Reply {
	v := &visit{ctx: ctx, caller: caller, route: catalog.All}
	if e.offerTo(v).instance(instanceID).Named {
		args[catalog.InstanceArg] = instanceID
	}
	found, err := e.find(ctx, v, name, args)
	if err == nil && found.InstanceID != instanceID {
		err = fmt.Errorf("the instance %.80q is gone, or has no such tool", instanceID)
	}
	if err != nil {
		return e.refuseCall(ctx, v, name, args, err)
	}
	c := e.callOf(v, found)
	c.Progress = func(string) {}
	for {
		if reply := e.Guard.Do(ctx, c); !reply.GoesOn || ctx.Err() != nil {
			return reply
		}
	}
}

// find looks a call's tool up, once the instance that the call is for has its tools and its token.
func (e *Endpoint) find(ctx context.Context, v *visit, name string, args map[string]any) (catalog.Found, error) {
	for {
		offer := e.offerTo(v)
		found, err := v.view(offer).Find(name, args)
		var until time.Time
		if found.InstanceID == "" && err == nil && found.Service == catalogService {
			until = offer.ListAt // it looks at the tools of every instance
		} else if offer.instance(found.InstanceID).Busy {
			until = time.Now().Add(guard.CallTime)
		}
		replaced := offer.awaitNext(ctx, until)
		if !replaced {
			return found, err
		}
	}
}

// reaches reports whether the caller could call a tool now.
func (e *Endpoint) reaches(v *visit, name string) bool {
	view := v.view(e.offerTo(v))
	found, err := view.Find(name, nil)
	if err == nil {
		_, err = view.Permit(found)
	}
	return err == nil
}

// resolve says how a call may run under the settings of this moment.
func (e *Endpoint) resolve(v *visit, found catalog.Found) (guard.Target, error) {
	if v.caller.Valid != nil {
		if err := v.caller.Valid(); err != nil {
			return guard.Target{}, err
		}
	}
	offer := e.offerTo(v)
	version, err := v.view(offer).Permit(found)
	if err != nil {
		return guard.Target{Instance: offer.instance(found.InstanceID).forGuard()}, err
	}
	instance := offer.instance(version.Instance.ID)
	target := guard.Target{
		Tool: version.Tool, Writes: instance.AllowWrites, AskFrom: cmp.Or(instance.AskFrom, approval.Write),
		Address: instance.URL, Token: instance.tokenFor(v.caller), User: instance.userFor(v.caller),
		Instance: offer.instance(found.InstanceID).forGuard(), // a search has none of its own, but may name one
	}
	if v.caller.AlwaysAsked {
		target.AskFrom = approval.Write
	}
	// The tool's own advice, to enter a token, would not help with a locked keychain.
	if target.Token == "" && instance.TokenErr != nil {
		const missing = "nothing was sent, since the %s token cannot be read: %w"
		return target, fmt.Errorf(missing, instance.Label, instance.TokenErr)
	}
	return target, nil
}

func (i Instance) forGuard() guard.Instance {
	return guard.Instance{ID: i.ID, Label: i.Label, Production: i.Production, Named: i.Named}
}

// catalogService has the tools that search for and relay to the others.
const catalogService = "aap"

// namingArguments say what a call was aimed at, whichever tool it meant, so its record keeps them.
var namingArguments = tool.Object(map[string]*tool.Schema{
	"id": {}, "tool_name": {}, "toolset_name": {}, catalog.InstanceArg: {},
}).JSON()

// refuseCall takes a call that leads to no tool through the guard, so that it is recorded like any other.
func (e *Endpoint) refuseCall(
	ctx context.Context, v *visit, name string, args map[string]any, reason error,
) guard.Reply {
	c := e.newCall(v, "", "")
	c.Name = name
	c.Unknown = true
	c.Args = args
	c.Schema = namingArguments
	c.Resolve = func() (guard.Target, error) { return guard.Target{}, reason }
	return e.Guard.Do(ctx, c)
}
