// Package endpoint is the way in: one HTTP door for Host, Origin and caller,
// and MCP in both protocol generations.
package endpoint

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aap-mcp/aap-mcp/server/internal/catalog"
	"github.com/aap-mcp/aap-mcp/server/internal/guard"
	"github.com/aap-mcp/aap-mcp/server/internal/metrics"
)

// Options set up an Endpoint.
type Options struct {
	Name, Title, Version string
	Guard                *guard.Guard
	Metrics              *metrics.Metrics
	Logger               *slog.Logger
	// Offer returns what is on offer now.
	Offer func() *Offer
	// Admit names the caller behind a bearer, which may be empty; local says that
	// it is on this computer. An error is ErrUnauthorized, or means "cannot tell".
	Admit func(ctx context.Context, bearer string, local bool) (Caller, error)
	// Prove answers the challenge of a health request. It may be nil.
	Prove func(challenge string) string
	// Instructions tells a caller's model what this server is. It may be nil.
	Instructions func(Caller) string
	// Extend adds to the MCP server, behind the door. It may be nil.
	Extend func(*mcp.Server)
	// Skills says that prompts and resources may come and go.
	Skills bool
}

// Caller is who made a request.
type Caller struct {
	ID, Name    string
	Bearer      string       // the caller's own AAP token, which confines it to the default instance
	User        string       // Bearer's
	AlwaysAsked bool         // about a write, whatever the confirm setting says
	Limited     bool         // Bearer's user is known not to be a superuser
	Valid       func() error // checks again, after a wait; may be nil
}

// ErrUnauthorized marks a caller that is refused. Clients of ansible/aap-mcp-server match on its text.
var ErrUnauthorized = errors.New("Unauthorized")

// Endpoint serves MCP. It is an http.Handler.
type Endpoint struct {
	Options
	mcp *mcp.Server
	mux *http.ServeMux

	stateful, stateless, plainJSON http.Handler

	lastVisit atomic.Uint64
	mu        sync.Mutex
	visits    map[string]*visit
	sessions  map[string]*session
	ended     []string // the latest sessions that their clients deleted
}

// New makes an Endpoint.
func New(o Options) *Endpoint {
	e := &Endpoint{Options: o, visits: map[string]*visit{}, sessions: map[string]*session{}}
	e.mcp = mcp.NewServer(&mcp.Implementation{Name: o.Name, Title: o.Title, Version: o.Version}, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{
			Tools:     &mcp.ToolCapabilities{ListChanged: true},
			Prompts:   &mcp.PromptCapabilities{ListChanged: o.Skills},
			Resources: &mcp.ResourceCapabilities{ListChanged: o.Skills},
		},
	})
	e.ToolsChanged()
	if o.Instructions != nil {
		e.mcp.AddReceivingMiddleware(e.introduce) // first, so that Extend can add to the text
	}
	if o.Extend != nil {
		o.Extend(e.mcp)
	}
	e.mcp.AddReceivingMiddleware(e.receive)

	handler := func(o mcp.StreamableHTTPOptions) http.Handler {
		o.DisableLocalhostProtection = true // the door has done it, for every route
		o.PropagateRequestCancellation = true
		return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return e.mcp }, &o)
	}
	e.stateful = handler(mcp.StreamableHTTPOptions{})
	e.stateless = handler(mcp.StreamableHTTPOptions{Stateless: true})
	e.plainJSON = handler(mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})
	e.route()
	return e
}

// introduce puts the instructions into the greeting of either generation. They
// are not fixed at the start, since services can be switched on later.
func (e *Endpoint) introduce(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		v := e.visitOf(ctx, request)
		if err != nil || v == nil {
			return result, err
		}
		switch greeting := result.(type) {
		case *mcp.InitializeResult:
			greeting.Instructions = e.Instructions(v.caller) + e.adviceOnChanges(v)
		case *mcp.DiscoverResult:
			greeting.Instructions = e.Instructions(v.caller) + e.adviceOnChanges(v)
		}
		return result, nil
	}
}

// adviceOnChanges is a line of the instructions about those tools for changes that the caller has.
func (e *Endpoint) adviceOnChanges(v *visit) string {
	if !e.reaches(v, "list_changes") {
		return ""
	}
	advice := "\nA write that says it waits or runs goes on by itself: " +
		"call list_changes with its change_id for the result, and do not redo it another way."
	if e.reaches(v, "apply_changes") {
		advice += " Put several writes in one apply_changes, so that the user is asked once."
	}
	return advice
}

// RunStdio serves the process that started this one, until it closes stdin.
func (e *Endpoint) RunStdio(ctx context.Context) error {
	parent := &visit{ctx: ctx, caller: Caller{ID: "stdio", Name: "stdio client"}, route: catalog.All}
	ctx = context.WithValue(ctx, visitKey{}, parent)
	err := e.mcp.Run(ctx, &mcp.StdioTransport{})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // a signal is the normal way to stop
	}
	return err
}

// Close ends every session.
func (e *Endpoint) Close() {
	for session := range e.mcp.Sessions() {
		_ = session.Close()
	}
}
