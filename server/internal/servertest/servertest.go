// Package servertest runs a real server for tests, with a go-sdk client and a
// scripted window.
package servertest

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// Key is a client key that Start's server accepts. So is Key with any suffix,
// as another client.
const Key = server.KeyPrefix + "test"

// The protocol revisions of the two generations.
const (
	Legacy = "2025-11-25"
	Modern = "2026-07-28"
)

// Settings returns the defaults for an instance, with writes on. Any tools, by
// config name, make up the only toolset.
func Settings(baseURL string, tools ...string) config.Settings {
	settings := config.Defaults()
	settings.BaseURL, settings.AllowWrites = baseURL, true
	if len(tools) > 0 {
		set := config.Toolset{Name: "test"}
		for _, name := range tools {
			set.Tools = append(set.Tools, config.ToolName{Name: name})
		}
		settings.Toolsets = []config.Toolset{set}
	}
	return settings
}

// Server is a running server.
type Server struct {
	*server.Server
	URL       string // with no path
	AuditFile string
	t         testing.TB
	window    bool
	noSkills  string // an empty folder
}

// Start serves on loopback until the test ends. It supplies the audit log and the client keys.
func Start(t testing.TB, o server.Options) *Server {
	t.Helper()
	s := &Server{AuditFile: filepath.Join(t.TempDir(), "audit.jsonl"), t: t, noSkills: t.TempDir()}
	if o.Audit == nil {
		o.Audit = activity.Open(s.AuditFile)
		t.Cleanup(func() { _ = o.Audit.Close() })
	}
	if o.Client == nil {
		o.Client = func(key string) (string, string, bool) {
			id := strings.TrimPrefix(key, server.KeyPrefix)
			return id, "Client " + id, strings.HasPrefix(key, Key)
		}
	}
	s.window = o.Approver != nil
	o.Settings = s.apart(o.Settings)
	var err error
	s.Server, err = server.New(o)
	if err != nil {
		t.Fatal(err)
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = s.Serve(l) }()
	t.Cleanup(s.Close)
	s.URL = "http://" + l.Addr().String()
	return s
}

// Apply is the server's Apply, kept apart from the real home folder.
func (s *Server) Apply(settings config.Settings, tokens server.Tokens) error {
	return s.Server.Apply(s.apart(settings), tokens)
}

// ApplyAll is the server's ApplyAll, kept apart from the real home folder.
func (s *Server) ApplyAll(settings config.Settings, credentials server.Credentials) error {
	return s.Server.ApplyAll(s.apart(settings), credentials)
}

// apart keeps a server with a window from reading the developer's own skills.
func (s *Server) apart(settings config.Settings) config.Settings {
	if dir, _ := config.Dir(); s.window && settings.Skills.Path == "" && !strings.HasPrefix(dir, os.TempDir()) {
		settings.Skills.Path = s.noSkills
	}
	return settings
}

// Client is a connected MCP client.
type Client struct {
	*mcp.ClientSession
	t testing.TB
}

// Connect connects to a path such as /mcp, in the modern generation.
func (s *Server) Connect(path, bearer string) *Client {
	s.t.Helper()
	return Dial(s.t, s.URL+path, bearer, Modern, nil)
}

// Dial connects to any server, in the given revision.
func Dial(t testing.TB, url, bearer, revision string, options *mcp.ClientOptions) *Client {
	t.Helper()
	return dial(t, url, withBearer{bearer: bearer}, revision, options)
}

// Impatient connects a client whose calls wait only briefly for a change.
func (s *Server) Impatient(bearer, revision string) *Client {
	s.t.Helper()
	return DialImpatient(s.t, s.URL+"/mcp", bearer, revision)
}

// DialImpatient is Impatient for any server.
func DialImpatient(t testing.TB, url, bearer, revision string) *Client {
	t.Helper()
	return dial(t, url, withBearer{bearer: bearer, prefer: "wait=0.2"}, revision, nil)
}

func dial(t testing.TB, url string, headers withBearer, revision string, options *mcp.ClientOptions) *Client {
	t.Helper()
	transport := &http.Transport{}
	headers.RoundTripper = transport
	t.Cleanup(transport.CloseIdleConnections)
	return Attach(t, &mcp.StreamableClientTransport{
		Endpoint: url, MaxRetries: -1, HTTPClient: &http.Client{Transport: headers},
	}, revision, options)
}

// Attach connects over any transport, such as a command's stdio.
func Attach(t testing.TB, transport mcp.Transport, revision string, options *mcp.ClientOptions) *Client {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, options)
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		t.Fatalf("connect: %v", err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return &Client{session, t}
}

type withBearer struct {
	http.RoundTripper
	bearer, prefer string
}

func (b withBearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	if b.prefer != "" {
		r.Header.Set("Prefer", b.prefer)
	}
	if b.bearer != "" {
		r.Header.Set("Authorization", "Bearer "+b.bearer)
	}
	return b.RoundTripper.RoundTrip(r)
}

// Result is a tool's reply. A protocol error is one too, with its message as Text.
type Result struct {
	Text       string
	IsError    bool
	Structured json.RawMessage
}

// Call calls a tool with arguments given as JSON.
func (c *Client) Call(name, arguments string) Result {
	return c.CallContext(c.t.Context(), name, arguments)
}

// CallContext is Call for a caller that may leave.
func (c *Client) CallContext(ctx context.Context, name, arguments string) Result {
	reply, err := c.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return Result{Text: err.Error(), IsError: true}
	}
	if len(reply.Content) != 1 {
		c.t.Errorf("%s gave %d content blocks, want 1", name, len(reply.Content))
		return Result{IsError: true}
	}
	result := Result{Text: reply.Content[0].(*mcp.TextContent).Text, IsError: reply.IsError}
	if reply.StructuredContent != nil {
		result.Structured, _ = json.Marshal(reply.StructuredContent)
	}
	return result
}

// OK is the text of a call that must succeed.
func (c *Client) OK(name, arguments string) string {
	c.t.Helper()
	result := c.Call(name, arguments)
	if result.IsError {
		c.t.Fatalf("%s %s failed: %s", name, arguments, result.Text)
	}
	return result.Text
}

// Fails is the text of a call that must fail, with each of the given words in its error.
func (c *Client) Fails(name, arguments string, words ...string) string {
	c.t.Helper()
	result := c.Call(name, arguments)
	if !result.IsError {
		c.t.Fatalf("%s %s succeeded: %.300s", name, arguments, result.Text)
	}
	for _, word := range words {
		if !strings.Contains(result.Text, word) {
			c.t.Errorf("%s %s: the error lacks %q: %s", name, arguments, word, result.Text)
		}
	}
	return result.Text
}

// Listed returns tools/list by name.
func (c *Client) Listed() map[string]*mcp.Tool {
	c.t.Helper()
	list, err := c.ListTools(c.t.Context(), nil)
	if err != nil {
		c.t.Fatalf("tools/list: %v", err)
	}
	tools := map[string]*mcp.Tool{}
	for _, t := range list.Tools {
		if tools[t.Name] != nil {
			c.t.Errorf("%s is listed twice", t.Name)
		}
		tools[t.Name] = t
	}
	return tools
}

// Window is a scripted approval window. With no Answer it allows everything.
type Window struct {
	Answer func(context.Context, approval.Request) approval.Decision

	mu       sync.Mutex
	asked    []approval.Request
	revealed []approval.Secret
}

// Ask implements approval.Approver.
func (w *Window) Ask(ctx context.Context, r approval.Request) approval.Decision {
	w.mu.Lock()
	w.asked = append(w.asked, r)
	w.mu.Unlock()
	if w.Answer == nil {
		return approval.Decision{Allow: true}
	}
	return w.Answer(ctx, r)
}

// Reveal implements approval.Approver.
func (w *Window) Reveal(_ approval.Request, secrets []approval.Secret) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.revealed = append(w.revealed, secrets...)
}

// Take returns what was asked and revealed since the last Take.
func (w *Window) Take() ([]approval.Request, []approval.Secret) {
	w.mu.Lock()
	defer w.mu.Unlock()
	asked, revealed := w.asked, w.revealed
	w.asked, w.revealed = nil, nil
	return asked, revealed
}
