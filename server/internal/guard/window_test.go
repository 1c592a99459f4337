package guard

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const one = `{"id":1}`

var allow = approval.Decision{Allow: true}

func inWorld(t *testing.T, name string, window bool, test func(*testing.T, *world)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(window)
			defer w.Close()
			test(t, w)
		})
	})
}

func TestAnswers(t *testing.T) {
	inWorld(t, "allow is recorded before it is sent", true, func(t *testing.T, w *world) {
		call := w.call("a", one)
		w.expect(t, 1, 0)
		w.open()[0].answer <- allow
		call.expect(t, "")
		w.expect(t, 0, 1)
		first, last := w.records[1], w.records[2]
		if first.Outcome != activity.Sending || last.Outcome != activity.OK || first.ID != last.ID ||
			first.DecidedBy != "window" || first.Preview.Target != "host 1, version 0" {
			t.Fatalf("records: %+v", w.records)
		}
	})
	inWorld(t, "deny carries its note", true, func(t *testing.T, w *world) {
		call := w.call("a", one)
		w.open()[0].answer <- approval.Decision{Note: "use staging"}
		call.expect(t, `use staging\". Nothing was changed.`)
		w.expect(t, 0, 0)
	})
	inWorld(t, "a changed target asks again", true, func(t *testing.T, w *world) {
		call := w.call("a", one)
		w.locked(func() { w.version++ })
		w.open()[0].answer <- allow
		w.expect(t, 1, 0)
		if again := w.open()[0]; !again.Changed || again.Preview.Target != "host 1, version 1" {
			t.Fatalf("asked %+v", again.Request)
		}
		w.open()[0].answer <- allow
		call.expect(t, "")
		w.expect(t, 0, 1)
	})
	inWorld(t, "an unrecordable write is refused", true, func(t *testing.T, w *world) {
		call := w.call("a", one)
		w.locked(func() { w.diskFull = true })
		w.open()[0].answer <- allow
		call.expect(t, "audit log cannot be written")
		w.expect(t, 0, 0)
	})
	inWorld(t, "a switch that goes off while the record is written", true, func(t *testing.T, w *world) {
		call := w.call("a", one)
		w.locked(func() { w.offWhileRecording = true })
		w.open()[0].answer <- allow
		call.expect(t, "writes are off")
		w.expect(t, 0, 0)
	})
	inWorld(t, "a record is bounded and hides nothing by overwriting", true, func(t *testing.T, w *world) {
		r := &run{guard: w.Guard, call: Call{Args: map[string]any{"body": []any{"touch x #\rls"}}}}
		r.planned = true
		r.show(approval.Request{Preview: approval.Preview{
			Sends: strings.Repeat("x ", 1<<20), Facts: []approval.Fact{{Items: strings.Fields(strings.Repeat("web01 ", 1<<17))}},
		}})
		if line, _ := json.Marshal(r.record); len(line) > 3*maxAudited || !strings.Contains(string(line), "touch x #␍ls") {
			t.Fatalf("%d bytes: %.300s", len(line), line)
		}
	})
	inWorld(t, "a panic fails one call", true, func(t *testing.T, w *world) {
		w.call("a", `{"id":1,"kind":"panic"}`).expect(t, "fault of its own")
	})
	inWorld(t, "a confirm_token does not stand in for the window", true, func(t *testing.T, w *world) {
		w.call("a", `{"id":1,"confirm_token":"00"}`, func(c *Call) { c.CanElicit, c.Answer = true, &Answer{Choice: Yes} })
		w.expect(t, 1, 0)
	})
	inWorld(t, "at most twenty wait", true, func(t *testing.T, w *world) {
		for id := range 20 {
			w.call("a", fmt.Sprintf(`{"id":%d}`, id))
		}
		w.call("b", one).expect(t, "20 requests already wait")
		w.expect(t, 20, 0)
	})
}

func TestWhatDenies(t *testing.T) {
	for by, end := range map[string]func(*world, *pending){
		"hang-up":    func(_ *world, call *pending) { call.hangUp() },
		"switch-off": func(w *world, _ *pending) { w.setOff(true) },
		"quit":       func(w *world, _ *pending) { w.Close() },
	} {
		inWorld(t, by, true, func(t *testing.T, w *world) {
			call := w.call("a", one)
			shown := w.open()[0]
			end(w, call)
			call.expect(t, "Nothing was changed")
			shown.answer <- allow
			w.expect(t, 0, 0)
			if r := w.records[1]; r.Decision != activity.Denied || r.DecidedBy != by {
				t.Fatalf("recorded %+v", r)
			}
		})
	}
	inWorld(t, "pausing one client", true, func(t *testing.T, w *world) {
		flood := w.call("a", one)
		w.call("b", one)
		w.Pause("a", true)
		flood.expect(t, "paused")
		w.call("a", one).expect(t, "paused")
		w.expect(t, 1, 0)
	})
}

func TestGrants(t *testing.T) {
	granted := func(t *testing.T, w *world, args string) {
		call := w.call("a", args)
		w.open()[0].answer <- approval.Decision{Allow: true, Grant: true}
		call.expect(t, "")
	}
	inWorld(t, "one client and identical arguments", true, func(t *testing.T, w *world) {
		granted(t, w, one)
		w.call("a", one).expect(t, "")
		w.call("b", one)
		w.call("a", `{"id":2}`)
		w.expect(t, 2, 2)
	})
	for name, end := range map[string]func(*world){
		"time":           func(*world) { time.Sleep(15*time.Minute + time.Second) },
		"revoking":       func(w *world) { w.Revoke(w.Grants()[0].ID) },
		"writes off":     func(w *world) { w.setOff(true); w.setOff(false) },
		"another effect": func(w *world) { w.locked(func() { w.version++ }) },
	} {
		inWorld(t, "ended by "+name, true, func(t *testing.T, w *world) {
			granted(t, w, one)
			end(w)
			w.call("a", one)
			w.expect(t, 1, 1)
		})
	}
	for _, args := range []string{`{"id":1,"kind":"delete"}`, `{"id":1,"password":"$ask"}`} {
		inWorld(t, "never for "+args, true, func(t *testing.T, w *world) {
			granted(t, w, args)
			w.call("a", args)
			w.expect(t, 1, 1)
		})
	}
}

func TestSecretsStayInTheWindow(t *testing.T) {
	hidden := func(t *testing.T, w *world, reply Reply, secret string) {
		log, _ := json.Marshal(w.records)
		if strings.Contains(reply.Text+string(log), secret) {
			t.Fatalf("%s is in %s or %s", secret, reply.Text, log)
		}
	}
	inWorld(t, "typed", true, func(t *testing.T, w *world) {
		call := w.call("a", `{"id":1,"password":"$ask"}`)
		w.open()[0].answer <- approval.Decision{Allow: true, Secrets: map[string]string{"password": "typed-value"}}
		hidden(t, w, call.expect(t, ""), "typed-value")
		if got := w.writes()[0].secret; got != "typed-value" {
			t.Fatalf("sent %q", got)
		}
	})
	inWorld(t, "minted", true, func(t *testing.T, w *world) {
		call := w.call("a", `{"id":1,"kind":"mint"}`)
		w.open()[0].answer <- allow
		hidden(t, w, call.expect(t, ""), "minted-value")
		if len(w.revealed) != 1 {
			t.Fatalf("revealed %v", w.revealed)
		}
	})
	inWorld(t, "given in a call that fails", true, func(t *testing.T, w *world) {
		call := w.call("a", `{"password":"given-value","kind":"given-too"}`, func(c *Call) { c.Hidden = []string{"kind"} })
		hidden(t, w, call.expect(t, "missing argument"), "given-")
	})
	inWorld(t, "no window", false, func(t *testing.T, w *world) {
		w.call("a", `{"id":1,"password":"$ask"}`).expect(t, "needs the window")
	})
}

func TestAStepWithNoPreview(t *testing.T) {
	inWorld(t, "shows its prompt and masked arguments", true, func(t *testing.T, w *world) {
		w.tool.Plan = func(ctx context.Context, call *tool.Call) (*tool.Step, error) {
			step, err := w.plan(ctx, call)
			step.Preview = nil
			return step, err
		}
		call := w.call("a", `{"id":1,"password":"plain words"}`)
		w.expect(t, 1, 0)
		shown := w.open()[0].Preview
		if shown.Title != "host 1, version 0" || !strings.Contains(shown.Sends, `"id":1`) ||
			strings.Contains(shown.Sends, "plain words") {
			t.Errorf("shown: %+v", shown)
		}
		w.open()[0].answer <- approval.Decision{Allow: true}
		call.expect(t, "")
	})
}
