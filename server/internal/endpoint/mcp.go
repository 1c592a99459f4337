package endpoint

import (
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/catalog"
	"github.com/aap-mcp/aap-mcp/server/internal/guard"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// relay is the only tool that the SDK knows. Lists differ by route and caller,
// so every call is renamed to this one, and the catalogue finds the real tool.
var relay = &mcp.Tool{Name: "relay", InputSchema: json.RawMessage(`{"type":"object"}`)}

var (
	errGone     = errors.New("the caller has gone")
	errChanged  = errors.New("what this call does changed while the user was asked. Nothing was changed; call again")
	errNoAnswer = errors.New("the question to the user got no answer in time, or the client could not show it. " +
		"Nothing was changed. " + guard.NoDialogAdvice)
)

// codeRefused is the JSON-RPC code of a request that this server will not serve.
const codeRefused = -32000

// servedWhilePaused keep a client connected: many take a failed list for a dead
// server, and never ask again. The guard refuses tools/call itself, and records it.
var servedWhilePaused = []string{
	"initialize", "server/discover", "ping", "logging/setLevel", "subscriptions/listen",
	"tools/list", "prompts/list", "resources/list", "resources/templates/list", "tools/call",
}

// ToolsChanged tells clients to list the tools again.
func (e *Endpoint) ToolsChanged() { e.mcp.AddTool(relay, e.callTool) }

// receive stands before every MCP method.
func (e *Endpoint) receive(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
		defer func() {
			if p := recover(); p != nil {
				e.Logger.Error("a request panicked", "method", method, "stack", string(debug.Stack()))
				const fault = "aap-mcp hit a fault of its own; its log has the details"
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: fault}
			}
		}()
		v := e.visitOf(ctx, request)
		if strings.HasPrefix(method, "notifications/") {
			return next(ctx, method, request)
		}
		if v == nil {
			return nil, errGone
		}
		if err := e.Guard.CheckPause(v.caller.ID); err != nil && !slices.Contains(servedWhilePaused, method) {
			return nil, &jsonrpc.Error{Code: codeRefused, Message: err.Error()}
		}
		switch request := request.(type) {
		case *mcp.ListToolsRequest:
			return listTools(v.view(e.offerTo(v))), nil
		case *mcp.CallToolRequest:
			return e.relayCall(ctx, v, request, next)
		case *mcp.ServerRequest[*mcp.InitializeParams]:
			// Otherwise the SDK answers with the legacy revision but goes on in the modern one.
			request.Params.ProtocolVersion = min(request.Params.ProtocolVersion, lastLegacy)
			e.adopt(request.Session, v.caller.ID)
		}
		return next(ctx, method, request)
	}
}

func listTools(view catalog.View) *mcp.ListToolsResult {
	result := &mcp.ListToolsResult{Tools: []*mcp.Tool{}, Cacheable: mcp.Cacheable{CacheScope: "private"}}
	for _, d := range view.List() {
		t := &mcp.Tool{Name: d.Name, Description: d.Description, InputSchema: d.InputSchema}
		t.Annotations = &mcp.ToolAnnotations{
			ReadOnlyHint: d.Annotations.ReadOnly, IdempotentHint: d.Annotations.Idempotent,
			DestructiveHint: d.Annotations.Destructive, OpenWorldHint: d.Annotations.OpenWorld,
		}
		if d.OutputSchema != nil {
			t.OutputSchema = d.OutputSchema
		}
		result.Tools = append(result.Tools, t)
	}
	return result
}

// relayed is a call on its way through the SDK to callTool.
type relayed struct {
	visit *visit
	name  string
	asked *guard.Question // the SDK has put it to a legacy client, and will call again
}

type relayedKey struct{}

func (e *Endpoint) relayCall(
	ctx context.Context, v *visit, request *mcp.CallToolRequest, next mcp.MethodHandler,
) (mcp.Result, error) {
	deadline := v.deadline
	if deadline.IsZero() {
		deadline = time.Now().Add(guard.CallTime)
	}
	call := &relayed{visit: v, name: request.Params.Name}
	ctx, cancel := context.WithDeadline(context.WithValue(ctx, relayedKey{}, call), deadline)
	defer cancel()
	defer context.AfterFunc(v.ctx, cancel)()

	growStack()
	request.Params.Name = relay.Name
	result, err := next(ctx, "tools/call", request)
	if err != nil && call.asked != nil {
		return toResult(call.asked.Failure(errNoAnswer)), nil
	}
	return result, err
}

// growStack makes room for a call in one step. Each call has a new goroutine, whose
// stack Go would otherwise copy several times on the way down, each time with more in it.
//
//go:noinline
func growStack() {
	var room [12 << 10]byte
	runtime.KeepAlive(&room)
}

func (e *Endpoint) callTool(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	call, _ := ctx.Value(relayedKey{}).(*relayed)
	v := call.visit
	args, err := tool.ParseArgs(request.Params.Arguments)
	if err != nil {
		return toResult(e.refuseCall(ctx, v, call.name, nil, err)), nil
	}
	found, err := e.find(ctx, v, call.name, args)
	if err != nil {
		reply := e.refuseCall(ctx, v, call.name, args, err)
		if errors.Is(err, catalog.ErrUnknown) {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
		}
		return toResult(reply), nil
	}

	c := e.callOf(v, found)
	c.Progress = progress(ctx, request)
	c.CanList = found.Risk != approval.Read && e.reaches(v, "list_changes")
	c.Answer = answerOf(request.Params)
	c.NoElicit = "elicitation is switched off by ELICITATION=false"
	if e.Offer().Settings.Elicitation {
		c.CanElicit = canElicit(request)
		c.NoElicit = "this client cannot show a dialog"
	}
	reply := e.Guard.Do(ctx, c)
	if reply.Question != nil && call.asked != nil {
		reply = call.asked.Failure(errChanged)
	}
	call.asked = reply.Question
	return toResult(reply), nil
}

func progress(ctx context.Context, request *mcp.CallToolRequest) func(string) {
	token := request.Params.GetProgressToken()
	var step atomic.Int64
	return func(message string) {
		if token != nil {
			// A notice that is lost costs nothing.
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token, Progress: float64(step.Add(1)), Message: message,
			})
		}
	}
}

const confirm = "confirm"

var confirmSchema = tool.Object(map[string]*tool.Schema{
	confirm: {Type: "boolean", Description: "Go ahead"},
}, confirm).JSON()

func canElicit(request *mcp.CallToolRequest) bool {
	c := request.ClientCapabilities()
	return c != nil && c.Elicitation != nil && (c.Elicitation.Form != nil || c.Elicitation.URL == nil)
}

// answerOf takes the client's word. The guard checks that the question was asked.
func answerOf(params *mcp.CallToolParamsRaw) *guard.Answer {
	response, _ := params.InputResponses[confirm].(*mcp.ElicitResult)
	if response == nil {
		return nil
	}
	answer := &guard.Answer{State: params.RequestState, Choice: guard.Cancelled}
	ticked, answered := response.Content[confirm].(bool)
	switch {
	case response.Action == "decline":
		answer.Choice = guard.Declined
	case response.Action == "accept" && ticked:
		answer.Choice = guard.Yes
	case response.Action == "accept" && answered:
		answer.Choice = guard.No
	}
	return answer
}

func toResult(reply guard.Reply) *mcp.CallToolResult {
	if q := reply.Question; q != nil {
		return &mcp.CallToolResult{
			RequestState: q.State,
			InputRequests: mcp.InputRequestMap{
				confirm: &mcp.ElicitParams{Mode: "form", Message: q.Message, RequestedSchema: confirmSchema},
			},
		}
	}
	result := &mcp.CallToolResult{IsError: reply.IsError, Content: []mcp.Content{&mcp.TextContent{Text: reply.Text}}}
	if reply.Structured != nil {
		result.StructuredContent = reply.Structured
	}
	return result
}
