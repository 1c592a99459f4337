package soak

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/app/internal/bridge"
)

type bearer struct {
	http.RoundTripper
	key  string
	wait time.Duration // for a change; 0 leaves that to the server
}

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+b.key)
	if b.wait > 0 {
		r.Header.Set("Prefer", fmt.Sprint("wait=", b.wait.Seconds()))
	}
	return b.RoundTripper.RoundTrip(r)
}

// shortWait is how long an impatient client waits for a change, so that most of its changes outlast their calls.
const shortWait = 20 * time.Millisecond

func isImpatient(n int) bool { return n%3 == 0 }

// connect joins as client n: odd ones are modern, and the first four go through the bridge.
func (s *soak) connect(ctx context.Context, n int) (*mcp.ClientSession, error) {
	id := fmt.Sprint("client-", n)
	key, err := s.keys.Ensure(id, id)
	if err != nil {
		return nil, err
	}
	var wait time.Duration
	if isImpatient(n) {
		wait = shortWait
	}
	connections := &http.Transport{}
	context.AfterFunc(ctx, connections.CloseIdleConnections)
	var transport mcp.Transport = &mcp.StreamableClientTransport{
		Endpoint: s.url + "/mcp", HTTPClient: &http.Client{Transport: bearer{connections, key.Secret, wait}},
	}
	if n < 4 {
		stdin, toBridge := io.Pipe()
		fromBridge, stdout := io.Pipe()
		go func() {
			_ = bridge.Run(ctx, stdin, stdout, bridge.Options{
				Dir: s.dir, Client: id, Logger: slog.New(slog.DiscardHandler), Patience: time.Minute, ChangeWait: wait,
				Start: func(string) (<-chan error, error) { return nil, os.ErrExist },
			})
			_ = stdout.Close()
		}()
		transport = &mcp.IOTransport{Reader: fromBridge, Writer: toBridge}
	}
	options := &mcp.ClientSessionOptions{ProtocolVersion: []string{"2025-11-25", "2026-07-28"}[n%2]}
	return mcp.NewClient(&mcp.Implementation{Name: id}, nil).Connect(ctx, transport, options)
}

func (s *soak) work(n, count int) {
	ctx, cancel := context.WithCancel(s.t.Context())
	defer cancel()
	session, err := s.connect(ctx, n)
	if err != nil {
		s.t.Errorf("client %d: %v", n, err)
		return
	}
	defer session.Close()
	for range count {
		next := s.next()
		outcome, change := s.call(ctx, session, next, isImpatient(n))
		s.outcomes.add(outcome)
		if next.tool == "hosts_destroy" && change != "" && s.dice.roll(2) == 0 {
			outcome, _ = s.call(ctx, session, s.undo(change, next.id), isImpatient(n))
			s.outcomes.add(outcome)
		}
	}
}

var neverShown = regexp.MustCompile(`soak-secret|soak-token|fault of its own`)

// secondHost is added to an id to give the other host of its plan, on the same instance.
const secondHost = 1 << 30

// request is a call about the job or host with this id.
type request struct {
	id        int
	tool      string
	arguments map[string]any
	hosts     []int // that it writes to
}

func (s *soak) next() request {
	id := int(s.lastID.Add(1))
	switch s.dice.roll(24) {
	case 0:
		step := map[string]any{"tool": "hosts_destroy", "each": []map[string]int{{"id": id}, {"id": id + secondHost}}}
		arguments := map[string]any{"summary": "Delete two hosts", "steps": []any{step}}
		return request{id, "apply_changes", arguments, []int{id, id + secondHost}}
	case 1, 2:
		return request{id, "hosts_destroy", map[string]any{"id": id}, []int{id}}
	}
	return request{id, "jobs_retrieve", map[string]any{"id": id}, nil}
}

// undo brings back the host that a change has deleted.
func (s *soak) undo(change string, deleted int) request {
	id := deleted + restored
	s.restores.Store(change, id)
	return request{id, "undo_change", map[string]any{"id": change}, []int{id}}
}

var goesOn = regexp.MustCompile(`"state":"(checking|waiting|running)"`)

// call makes one call, and repeats it for as long as its change goes on. It gives the id of a change that was made.
func (s *soak) call(
	ctx context.Context, session *mcp.ClientSession, r request, impatient bool,
) (outcome, change string) {
	ctx, leave := context.WithTimeout(ctx, 50*time.Second)
	defer leave()
	id := r.id
	r.arguments["aap_instance"] = s.aapOf(id).name
	call := &mcp.CallToolParams{Name: r.tool, Arguments: r.arguments}
	if !impatient { // between two calls there would be nothing to cancel
		s.leaving.Store(id, leave)
		defer s.leaving.Delete(id)
	}
	for late := false; ; late = true {
		result, err := session.CallTool(ctx, call)
		if ctx.Err() == context.Canceled {
			return "abandoned", ""
		} else if err != nil {
			s.t.Errorf("%s %d got no answer: %v", call.Name, id, err)
			return "unanswered", ""
		}
		text := result.Content[0].(*mcp.TextContent).Text
		switch {
		case neverShown.MatchString(text):
			s.t.Errorf("%s %d: %s", call.Name, id, text)
			return "wrong", ""
		case goesOn.MatchString(text):
			continue
		case strings.Contains(text, "the user denied"):
			return "denied", ""
		case result.IsError:
			return "failed", ""
		case r.hosts != nil:
			return s.written(r, late), gjson.Get(text, "change_id").Str
		case gjson.Get(text, "id").Int() != int64(id) || gjson.Get(text, "name").Str != s.aapOf(id).name:
			s.t.Errorf("job %d of %s was answered with %s", id, s.aapOf(id).name, text)
		}
		return "read", ""
	}
}

func (s *soak) written(r request, late bool) (outcome string) {
	for _, id := range r.hosts {
		s.succeeded.add(id)
	}
	switch {
	case r.tool == "undo_change":
		return "undone"
	case r.tool == "apply_changes":
		return "planned"
	case late:
		return "written late"
	}
	return "written"
}
