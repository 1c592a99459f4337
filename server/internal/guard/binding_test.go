package guard

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// drift makes one part of a step or its preview depend on a value that changes.
type drift func(step *tool.Step, preview *approval.Preview, value string)

func (w *world) drifting(d drift) (change func()) {
	var version atomic.Int64
	w.planWith(func(_ context.Context, step *tool.Step) {
		var preview approval.Preview
		step.Request = json.RawMessage(`{}`)
		d(step, &preview, fmt.Sprint("~", version.Load()))
		step.Preview = func(context.Context) approval.Preview { return preview }
	})
	return func() { version.Add(1) }
}

// The values are not valid JSON, which must not make two of them match.
var stepDrifts = map[string]drift{
	"request": func(s *tool.Step, _ *approval.Preview, v string) { s.Request = []byte(v) },
	"before":  func(s *tool.Step, _ *approval.Preview, v string) { s.Before = []byte(v) },
	"expects": func(s *tool.Step, _ *approval.Preview, v string) { s.Expects = []byte(v) },
	"touches": func(s *tool.Step, _ *approval.Preview, v string) { s.Touches = []tool.Ref{{Name: v}} },
	"risk": func(s *tool.Step, _ *approval.Preview, v string) {
		if v != "~0" {
			s.Risk = approval.Destructive
		}
	},
}

var windowDrifts = map[string]drift{
	"secrets": func(s *tool.Step, _ *approval.Preview, v string) { s.Secrets = []approval.SecretField{{Name: v}} },
	"target":  func(_ *tool.Step, p *approval.Preview, v string) { p.Target = v },
	"warning": func(_ *tool.Step, p *approval.Preview, v string) { p.Warnings = []string{v} },
	"unknown": func(_ *tool.Step, p *approval.Preview, v string) { p.Unknown = []string{v} },
	"hosts":   func(_ *tool.Step, p *approval.Preview, v string) { p.Facts = []approval.Fact{{Items: []string{v}}} },
	"change":  func(_ *tool.Step, p *approval.Preview, v string) { p.Changes = []approval.Change{{Old: v}} },
	"a request that only the preview holds": func(s *tool.Step, p *approval.Preview, v string) {
		s.Request = nil
		p.Sends = v
	},
}

func TestAChangedFactAsksAgain(t *testing.T) {
	for _, drifts := range []map[string]drift{stepDrifts, windowDrifts} {
		for name, d := range drifts {
			inWorld(t, name+" in the window", true, func(t *testing.T, w *world) {
				change := w.drifting(d)
				call := w.call("a", one)
				change()
				w.open()[0].answer <- allowRepeats
				w.expect(t, 1, 0)
				w.open()[0].answer <- allowRepeats
				call.expect(t, "")
			})
			inWorld(t, name+" under a grant", true, func(t *testing.T, w *world) {
				change := w.drifting(d)
				call := w.call("a", one)
				w.open()[0].answer <- allowRepeats
				call.expect(t, "")
				change()
				w.call("a", one)
				w.expect(t, 1, 1)
			})
		}
	}
	for name, d := range stepDrifts {
		inWorld(t, name+" with a confirm_token", false, func(t *testing.T, w *world) {
			change := w.drifting(d)
			issued := w.call("a", one).expect(t, "Nobody was asked")
			change()
			w.call("a", withToken(issued)).expect(t, "has changed")
		})
	}
}

func TestOtherWordingDoesNotAskAgain(t *testing.T) {
	inWorld(t, "and the step's data is kept nowhere", true, func(t *testing.T, w *world) {
		change := w.drifting(func(s *tool.Step, p *approval.Preview, v string) {
			s.Request = []byte(`{"note":"stored-value"}`)
			s.Before = s.Request
			s.Expects = s.Request
			s.Prompt = v
			p.Title = v
			p.Sends = v
		})
		call := w.call("a", one)
		shown := fmt.Sprint(w.open()[0].Request)
		change()
		w.open()[0].answer <- allowRepeats
		reply := call.expect(t, "")
		if all := shown + reply.Text + w.kept(); strings.Contains(all, "stored-value") {
			t.Errorf("the data is in %s", all)
		}
	})
}

type approverFunc func(approval.Request) approval.Decision

func (f approverFunc) Ask(_ context.Context, r approval.Request) approval.Decision { return f(r) }

func (approverFunc) Reveal(approval.Request, []approval.Secret) {}

// lookupWorld previews a write with the hosts that a real server names, so it runs on the real clock.
type lookupWorld struct {
	*world
	status atomic.Int64 // of the server's replies
	shown  []string     // the hosts in each question

	impatient bool // the plan makes the same look-up, and always gives up on it
}

func newLookupWorld(t *testing.T, whileAsked func(*lookupWorld)) *lookupWorld {
	w := &lookupWorld{world: newWorld(true)}
	t.Cleanup(w.Close)
	w.status.Store(http.StatusOK)
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) {
		reply.Header().Set("Retry-After", "0")
		reply.WriteHeader(int(w.status.Load()))
		fmt.Fprint(reply, "web01")
	}))
	t.Cleanup(server.Close)
	client, _ := rest.New(rest.Options{})
	w.planWith(func(ctx context.Context, step *tool.Step) {
		step.Request = []byte(step.Prompt)
		if w.impatient {
			expired, cancel := context.WithTimeout(rest.Optional(ctx), 0)
			defer cancel()
			if reply, err := client.Do(expired, rest.Request{URL: server.URL}); err == nil {
				step.Before = reply.Body
			}
		}
		step.Preview = func(ctx context.Context) approval.Preview {
			reply, err := client.Do(ctx, rest.Request{URL: server.URL})
			if err != nil || !reply.OK() {
				return approval.Preview{Target: "unknown"}
			}
			return approval.Preview{Target: string(reply.Body)}
		}
	})
	w.Approver = approverFunc(func(r approval.Request) approval.Decision {
		w.shown = append(w.shown, r.Preview.Target)
		if len(w.shown) == 1 {
			whileAsked(w)
		}
		return approval.Decision{Allow: len(w.shown) < 5, Grant: true} // a guard that never stops asking fails
	})
	return w
}

func (w *lookupWorld) write(t *testing.T, wantShown string) {
	t.Helper()
	call := Call{CallerID: "a", Args: map[string]any{"id": json.Number("1")}, Progress: func(string) {}}
	w.at(&site{askFrom: approval.Write})(&call)
	reply := w.Do(t.Context(), call)
	if shown := strings.Join(w.shown, " "); reply.IsError || shown != wantShown {
		t.Fatalf("the window showed %q, want %q; the reply is %s", shown, wantShown, reply.Text)
	}
}

func TestALookUpThatTimesOut(t *testing.T) {
	timeOut := func(w *lookupWorld) { w.status.Store(http.StatusGatewayTimeout) }
	t.Run("is no change, after Allow or under its grant", func(t *testing.T) {
		w := newLookupWorld(t, timeOut)
		w.write(t, "web01")
		w.write(t, "web01")
	})
	t.Run("in the plan alone, each time, is no change", func(t *testing.T) {
		w := newLookupWorld(t, func(*lookupWorld) {})
		w.impatient = true
		w.write(t, "web01")
	})
	t.Run("is shown as unknown when something else asks again", func(t *testing.T) {
		newLookupWorld(t, func(w *lookupWorld) {
			timeOut(w)
			w.locked(func() { w.version++ })
		}).write(t, "web01 unknown")
	})
	t.Run("and was shown as unknown is no change when it would answer now", func(t *testing.T) {
		w := newLookupWorld(t, func(w *lookupWorld) { w.status.Store(http.StatusOK) })
		timeOut(w)
		w.write(t, "unknown")
	})
	t.Run("is made anew when something else asks again", func(t *testing.T) {
		w := newLookupWorld(t, func(w *lookupWorld) {
			w.status.Store(http.StatusOK)
			w.locked(func() { w.version++ })
		})
		timeOut(w)
		w.write(t, "unknown web01")
	})
	t.Run("is not one that failed otherwise, and answers now", func(t *testing.T) {
		w := newLookupWorld(t, func(w *lookupWorld) { w.status.Store(http.StatusOK) })
		w.status.Store(http.StatusForbidden)
		w.write(t, "unknown web01")
	})
	t.Run("is not one that finds its object gone", func(t *testing.T) {
		newLookupWorld(t, func(w *lookupWorld) { w.status.Store(http.StatusNotFound) }).write(t, "web01 unknown")
	})
}
