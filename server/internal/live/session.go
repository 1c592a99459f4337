package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// session is an embedded server, its window and a client.
type session struct {
	window *window
	client *mcp.ClientSession
	close  func()
}

// window records each question, and allows it.
type window struct {
	falsify func(*approval.Preview)

	mu    sync.Mutex
	asked []approval.Request
}

// incomplete is the note of a denial. A preview that a slow server cut short claims too little to be judged.
const incomplete = "the preview is incomplete"

var cutShort = regexp.MustCompile(`[^"]*(answer in time|could not be read, so there is no snapshot)`)

func (w *window) Ask(_ context.Context, r approval.Request) approval.Decision {
	// An undo is judged by the dumps alone.
	if gap := cutShort.FindString(encode(r.Preview)); gap != "" && r.Tool != undoTool {
		return approval.Decision{Note: incomplete + ": " + gap}
	}
	if w.falsify != nil {
		w.falsify(&r.Preview)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.asked = append(w.asked, r)
	secrets := map[string]string{}
	for _, field := range r.Secrets {
		secrets[field.Name] = madeUpSecret
	}
	return approval.Decision{Allow: true, Secrets: secrets}
}

func (w *window) Reveal(approval.Request, []approval.Secret) {}

func (w *window) take() []approval.Request {
	w.mu.Lock()
	defer w.mu.Unlock()
	asked := w.asked
	w.asked = nil
	return asked
}

type withKey struct{ key string }

func (k withKey) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+k.key)
	return http.DefaultTransport.RoundTrip(r)
}

func connect(ctx context.Context, o options) (*session, error) {
	folder, err := os.MkdirTemp("", "aap-mcp-live")
	if err != nil {
		return nil, err
	}
	settings := config.Defaults()
	settings.BaseURL = o.url
	settings.AllowWrites = true
	settings.Skills.Path = folder
	settings.ToolsetModes = map[string]config.Mode{"everything": config.OnDemand}
	s := &session{window: &window{falsify: o.falsify}}
	audit := activity.Open(filepath.Join(folder, "audit.jsonl"))
	key := server.KeyPrefix + rand.Text() // other users of this computer can reach the port
	embedded, err := server.New(server.Options{
		Settings: settings, Tokens: server.Tokens{AAP: o.token}, Approver: s.window, Audit: audit,
		Client: func(given string) (string, string, bool) { return "live", "Live test", given == key },
	})
	if err != nil {
		return nil, errors.Join(err, audit.Close(), os.RemoveAll(folder))
	}
	s.close = func() {
		if s.client != nil {
			_ = s.client.Close()
		}
		embedded.Close()
		_ = audit.Close()
		_ = os.RemoveAll(folder)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		go func() { _ = embedded.Serve(listener) }() // a failure shows in the next call
		transport := &mcp.StreamableClientTransport{
			Endpoint: "http://" + listener.Addr().String() + "/mcp", HTTPClient: &http.Client{Transport: withKey{key}},
		}
		s.client, err = mcp.NewClient(&mcp.Implementation{Name: "live", Version: "1"}, nil).Connect(ctx, transport, nil)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// answer is what came of a call.
type answer struct {
	text   string
	failed bool
	asked  []approval.Request
}

// question is the last one, on which the write went out.
func (a answer) question() approval.Request {
	if len(a.asked) == 0 {
		return approval.Request{}
	}
	return a.asked[len(a.asked)-1]
}

// call sees a call to its end, and repeats one whose preview was incomplete.
func (s *session) call(ctx context.Context, tool string, arguments fields) (answer, error) {
	const attempts = 3
	for attempt := 1; ; attempt++ {
		a, err := s.callOnce(ctx, tool, arguments)
		for err == nil && a.openChange() != "" {
			a, err = s.callOnce(ctx, "list_changes", fields{"id": a.openChange()})
		}
		a.asked = s.window.take()
		if err != nil || !a.failed || !strings.Contains(a.text, incomplete) || attempt == attempts {
			return a, err
		}
	}
}

func (s *session) callOnce(ctx context.Context, tool string, arguments fields) (answer, error) {
	result, err := s.client.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return answer{}, err
	}
	a := answer{failed: result.IsError}
	for _, content := range result.Content {
		if text, isText := content.(*mcp.TextContent); isText {
			a.text += text.Text
		}
	}
	return a, nil
}

// openChange is the id of a change that has outlasted its call, or empty.
func (a answer) openChange() string {
	var reply struct {
		ID    string `json:"change_id"`
		State string
	}
	if json.Unmarshal([]byte(a.text), &reply) != nil || !slices.Contains(openStates, reply.State) {
		return ""
	}
	return reply.ID
}

var openStates = []string{"checking", "waiting", "running"}
