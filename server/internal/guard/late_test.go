package guard

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

func changeID(reply Reply) string { return gjson.Get(reply.Text, "change_id").Str }

// outlasts waits for a call to say that its change is in this state, and gives the change's id.
func (p *pending) outlasts(t *testing.T, state tool.ChangeState) string {
	t.Helper()
	start := time.Now()
	reply := p.expect(t, "repeat this exact call")
	if took := time.Since(start); took > 50*time.Second {
		t.Fatalf("the call took %s on the fake clock", took)
	}
	if gjson.Get(reply.Text, "state").Str != string(state) || changeID(reply) == "" ||
		strings.Contains(reply.Text, "Nothing was changed") {
		t.Fatalf("got %s, want a change that is %s", reply.Text, state)
	}
	return changeID(reply)
}

// collects checks that a call succeeds with the result of this change.
func (p *pending) collects(t *testing.T, id string) {
	t.Helper()
	if reply := p.expect(t, ""); changeID(reply) != id {
		t.Fatalf("got %s, want the result of %s", reply.Text, id)
	}
}

// allowedLate makes a call, and allows it after it has returned.
func (w *world) allowedLate(t *testing.T, args string, adjust ...func(*Call)) (id string) {
	t.Helper()
	id = w.call("a", args, adjust...).outlasts(t, tool.Waiting)
	w.open()[0].answer <- allow
	w.expect(t, 0, 1)
	return id
}

// collect calls a tool that does what list_changes does with an id.
func (w *world) collect(caller, id string, adjust ...func(*Call)) *pending {
	list := &tool.Tool{Name: "list", Risk: approval.Read, Schema: tool.Object(nil).JSON()}
	list.Plan = tool.Reading(func(ctx context.Context, call *tool.Call) (tool.Result, error) {
		if result, found := call.Changes.Collect(ctx, id); found {
			return result, nil
		}
		return tool.Result{}, fmt.Errorf("not among %d", len(call.Changes.Open()))
	})
	return w.call(caller, `{}`, append(adjust, func(call *Call) {
		call.Name = list.Name
		call.Resolve = func() (Target, error) { return Target{Tool: list}, nil }
	})...)
}

// sendSlowly has each request take that long to be answered.
func (w *world) sendSlowly(took time.Duration, adjust func(*tool.Step)) {
	w.planWith(func(_ context.Context, step *tool.Step) {
		send := step.Send
		step.Send = func(ctx context.Context, typed tool.Secrets) tool.Outcome {
			outcome := send(ctx, typed)
			select {
			case <-time.After(took):
				return outcome
			case <-ctx.Done():
				return tool.Outcome{Err: errors.New("cut short")}
			}
		}
		if adjust != nil {
			adjust(step)
		}
	})
}

func (w *world) unasked() func(*Call) { return w.at(&site{askFrom: approval.Destructive}) }

func withKey(key string) func(*Call) { return func(c *Call) { c.Key = key } }

func TestALateAllow(t *testing.T) {
	inWorld(t, "sends at once, and its result is collected once", true, func(t *testing.T, w *world) {
		id := w.allowedLate(t, one)
		w.call("a", `{"id":"1"}`).collects(t, id)
		w.expect(t, 0, 1)
		w.call("a", one)
		w.expect(t, 1, 1)
	})
	inWorld(t, "has its result kept for ten minutes", true, func(t *testing.T, w *world) {
		id := w.allowedLate(t, one)
		time.Sleep(10*time.Minute - time.Second)
		w.collect("a", "other").expect(t, "not among 1")
		time.Sleep(2 * time.Second)
		w.collect("a", id).expect(t, "not among 0")
		w.call("a", one)
		w.expect(t, 1, 1)
	})
	inWorld(t, "in the call's last second is sent", true, func(t *testing.T, w *world) {
		call := w.call("a", one)
		time.Sleep(45 * time.Second)
		w.open()[0].answer <- allow
		call.expect(t, "")
		w.expect(t, 0, 1)
	})
	inWorld(t, "reaches every call that waits", true, func(t *testing.T, w *world) {
		id := w.call("a", one).outlasts(t, tool.Waiting)
		repeat := w.call("a", one)
		byID := w.collect("a", id)
		w.expect(t, 1, 0)
		w.open()[0].answer <- allow
		repeat.collects(t, id)
		byID.collects(t, id)
		w.expect(t, 0, 1)
	})
	inWorld(t, "asks again about a target that has changed", true, func(t *testing.T, w *world) {
		id := w.call("a", one).outlasts(t, tool.Waiting)
		w.locked(func() { w.version++ })
		w.open()[0].answer <- allow
		w.expect(t, 1, 0)
		w.open()[0].answer <- allow
		w.expect(t, 0, 1)
		w.collect("a", id).collects(t, id)
	})
	inWorld(t, "that comes to nothing is listed for the window", true, func(t *testing.T, w *world) {
		w.allowedLate(t, `{"id":2}`)
		id := w.call("a", one).outlasts(t, tool.Waiting)
		w.planFails()
		w.open()[0].answer <- allow
		w.expect(t, 0, 1)
		unsent := w.Unsent()
		if len(unsent) != 1 || unsent[0].ID != id || !strings.Contains(unsent[0].Error, "no such") {
			t.Errorf("got %+v", unsent)
		}
	})
	inWorld(t, "survives a fault after its write", true, func(t *testing.T, w *world) {
		w.Observe = func(r activity.Record) {
			if r.Risk != "read" {
				panic("planned fault")
			}
		}
		w.collect("a", w.allowedLate(t, one)).expect(t, "fault of its own")
	})
	inWorld(t, "has five minutes", true, func(t *testing.T, w *world) {
		asked := time.Now()
		w.call("a", one).outlasts(t, tool.Waiting)
		if expires := w.open()[0].Expires; !expires.Equal(asked.Add(5 * time.Minute)) {
			t.Errorf("it expires after %s", expires.Sub(asked))
		}
		time.Sleep(4 * time.Minute)
		w.expect(t, 1, 0)
		time.Sleep(15 * time.Second)
		w.expect(t, 0, 0)
		w.call("a", one).expect(t, "nobody answered")
	})
}

func TestWhatDeniesAfterTheCall(t *testing.T) {
	through := func(bridge string) func(*Call) { return func(c *Call) { c.Bridge = bridge } }
	for name, c := range map[string]struct {
		end func(w *world, id string)
		by  string
	}{
		"a repeat that is canceled": {func(w *world, _ string) { w.call("a", one).hangUp() }, "hang-up"},
		"the end of its bridge":     {func(w *world, _ string) { w.BridgeEnded("", "first") }, "hang-up"},
		"Stop":                      {func(w *world, id string) { w.Stop(id) }, "stop"},
		"a pause":                   {func(w *world, _ string) { w.Pause("a", true) }, "switch-off"},
		"quit":                      {func(w *world, _ string) { w.Close() }, "quit"},
		"a key that is revoked without a word": {func(w *world, _ string) {
			w.locked(func() { w.off = true })
			time.Sleep(2 * time.Second)
			w.locked(func() { w.off = false })
		}, "switch-off"},
	} {
		inWorld(t, name, true, func(t *testing.T, w *world) {
			id := w.call("a", one, through("first")).outlasts(t, tool.Waiting)
			shown := w.open()[0]
			c.end(w, id)
			w.expect(t, 0, 0)
			shown.answer <- allow
			w.expect(t, 0, 0)
			if r := w.records[1]; r.Decision != "denied" || r.DecidedBy != c.by || r.Change != id {
				t.Errorf("recorded %+v", r)
			}
		})
	}
	inWorld(t, "not the end of another bridge", true, func(t *testing.T, w *world) {
		w.call("a", one, through("first")).outlasts(t, tool.Waiting)
		w.BridgeEnded("", "second")
		w.BridgeEnded("another key", "first")
		w.expect(t, 1, 0)
	})
	inWorld(t, "and a new bridge is asked anew", true, func(t *testing.T, w *world) {
		w.call("a", one, through("first")).outlasts(t, tool.Waiting)
		w.BridgeEnded("", "first")
		w.call("a", one, through("second"))
		w.expect(t, 1, 0)
	})
}

// planByName has "kind" be another spelling of the target, which plans the same request.
func (w *world) planByName() {
	w.planWith(func(_ context.Context, step *tool.Step) { step.Request = fmt.Appendf(nil, "%q", step.Prompt[:6]) })
}

func (w *world) planFails() {
	w.tool.Plan = func(context.Context, *tool.Call) (*tool.Step, error) { return nil, errors.New("no such host") }
}

func TestJoins(t *testing.T) {
	const byName = `{"id":1,"kind":"by name"}`
	inWorld(t, "a repeat that could no longer be planned", true, func(t *testing.T, w *world) {
		id := w.allowedLate(t, one)
		w.planFails()
		w.call("a", one).collects(t, id)
		if last := w.records[len(w.records)-1]; !last.Joined || last.Change != id || last.Outcome != "not_run" {
			t.Errorf("recorded %+v", last)
		}
	})
	inWorld(t, "a repeat with other remarks", true, func(t *testing.T, w *world) {
		w.tool.Remarks = []string{"kind"}
		id := w.allowedLate(t, one)
		w.planFails()
		w.call("a", byName).collects(t, id)
	})
	inWorld(t, "a repeat under a new token", true, func(t *testing.T, w *world) {
		s, _ := twoSites()
		id := w.allowedLate(t, one, w.at(s))
		w.locked(func() { s.token = "new-token" })
		w.call("a", one, w.at(s)).collects(t, id)
	})
	inWorld(t, "other arguments for the same request", true, func(t *testing.T, w *world) {
		w.planByName()
		id := w.allowedLate(t, one)
		w.call("a", `{"id":2}`)
		w.call("a", byName).collects(t, id)
		w.expect(t, 1, 1)
	})
	inWorld(t, "those arguments again, once the object is gone", true, func(t *testing.T, w *world) {
		w.planByName()
		id := w.call("a", one).outlasts(t, tool.Waiting)
		if joined := w.call("a", byName).outlasts(t, tool.Waiting); joined != id {
			t.Fatalf("%s is not %s", joined, id)
		}
		w.open()[0].answer <- allow
		w.expect(t, 0, 1)
		w.planFails()
		w.call("a", byName).collects(t, id)
	})
	inWorld(t, "a repeat that is planned while another call collects", true, func(t *testing.T, w *world) {
		w.planByName()
		id := w.allowedLate(t, one)
		plan := w.tool.Plan
		w.tool.Plan = func(ctx context.Context, call *tool.Call) (*tool.Step, error) {
			time.Sleep(time.Second)
			return plan(ctx, call)
		}
		repeat := w.call("a", byName)
		w.collect("a", id).collects(t, id)
		repeat.collects(t, id)
		w.expect(t, 0, 1)
	})
	inWorld(t, "a refusal names the change that may be behind it", true, func(t *testing.T, w *world) {
		id := w.allowedLate(t, one)
		w.planFails()
		w.call("a", byName).expect(t, id)
		if other := w.call("b", byName).expect(t, "no such host"); strings.Contains(other.Text, id) {
			t.Errorf("another caller got %s", other.Text)
		}
	})
	inWorld(t, "never another caller or key", true, func(t *testing.T, w *world) {
		w.planByName()
		id := w.allowedLate(t, one, withKey("old"))
		w.collect("b", id, withKey("old")).expect(t, "not among 0")
		w.collect("a", id, withKey("new")).expect(t, "not among 0")
		w.call("b", one, withKey("old"))
		w.call("a", one, withKey("new"))
		w.expect(t, 2, 1)
		w.collect("a", id, withKey("old")).collects(t, id)
	})
	inWorld(t, "not a change that ended within its call", false, func(t *testing.T, w *world) {
		first := w.call("a", one, w.unasked()).expect(t, "")
		second := w.call("a", one, w.unasked()).expect(t, "")
		w.expect(t, 0, 2)
		if changeID(first) == changeID(second) {
			t.Errorf("both are %s", first.Text)
		}
	})
	inWorld(t, "not one whose first call still waits", false, func(t *testing.T, w *world) {
		w.sendSlowly(time.Second, nil)
		w.call("a", one, w.unasked())
		w.call("a", one, w.unasked()).expect(t, "")
		w.expect(t, 0, 2)
	})
}

func TestALongChange(t *testing.T) {
	inWorld(t, "that nobody was asked about", false, func(t *testing.T, w *world) {
		w.sendSlowly(100*time.Second, nil)
		id := w.call("a", one, w.unasked()).outlasts(t, tool.Running)
		w.collect("a", id).outlasts(t, tool.Running)
		w.call("a", one, w.unasked()).collects(t, id)
		w.expect(t, 0, 1)
	})
	inWorld(t, "is joined with its spent confirm_token", false, func(t *testing.T, w *world) {
		w.sendSlowly(time.Minute, nil)
		confirmed := withToken(w.call("a", one).expect(t, "Nobody was asked"))
		id := w.call("a", confirmed).outlasts(t, tool.Running)
		w.call("a", confirmed).collects(t, id)
		w.expect(t, 0, 1)
	})
	inWorld(t, "goes on after a hang-up, and keeps its result", true, func(t *testing.T, w *world) {
		w.sendSlowly(10*time.Second, nil)
		call := w.call("a", one, func(c *Call) { c.Bridge = "first" })
		w.open()[0].answer <- allow
		w.expect(t, 0, 1)
		call.hangUp()
		w.BridgeEnded("", "first")
		id := call.outlasts(t, tool.Running)
		time.Sleep(time.Minute)
		w.call("a", one).collects(t, id)
		w.expect(t, 0, 1)
	})
	inWorld(t, "gets the reply to its request after Stop", false, func(t *testing.T, w *world) {
		w.sendSlowly(time.Minute, nil)
		id := w.call("a", one, w.unasked()).outlasts(t, tool.Running)
		w.Stop(id)
		w.collect("a", id).collects(t, id)
	})
	for took, words := range map[time.Duration]string{time.Second: "", time.Minute: "cut short"} {
		inWorld(t, "holds up a quit for two seconds at most", false, func(t *testing.T, w *world) {
			w.sendSlowly(took, nil)
			call := w.call("a", one, w.unasked())
			start := time.Now()
			w.Close()
			call.expect(t, words)
			if waited := time.Since(start); waited > 2*time.Second {
				t.Errorf("it waited %s", waited)
			}
		})
	}
}

func TestAnInterruptibleStep(t *testing.T) {
	interruptible := func(step *tool.Step) {
		step.Interruptible = true
		step.Interim = func() tool.Result {
			return tool.Result{Data: []byte(`{"out":"line 1 known-value"}`), Known: []string{"known-value"}}
		}
	}
	inWorld(t, "shows its output so far, and ends on Stop", false, func(t *testing.T, w *world) {
		w.sendSlowly(time.Hour, interruptible)
		reply := w.call("a", one, w.unasked()).expect(t, "")
		if soFar := gjson.Get(reply.Text, "so_far.out").Str; soFar != "line 1 $masked$" || !reply.GoesOn {
			t.Errorf("got %s", reply.Text)
		}
		w.collect("a", changeID(reply)).hangUp() // only the call that began it can cancel it
		time.Sleep(10 * time.Minute)
		if open := w.Changes(); len(open) != 1 || open[0].State != tool.Running {
			t.Fatalf("the changes are %+v", open)
		}
		w.Stop(changeID(reply))
		w.collect("a", changeID(reply)).expect(t, "cut short")
	})
	inWorld(t, "ends with a call that is canceled", false, func(t *testing.T, w *world) {
		w.sendSlowly(time.Hour, interruptible)
		call := w.call("a", one, w.unasked())
		call.hangUp()
		call.expect(t, "cut short")
		w.call("a", one, w.unasked())
		w.expect(t, 0, 2)
	})
}

func TestASlowPlan(t *testing.T) {
	planFor := func(w *world, took time.Duration) {
		w.planWith(func(ctx context.Context, _ *tool.Step) {
			select {
			case <-time.After(took):
			case <-ctx.Done():
			}
		})
	}
	inWorld(t, "is sent all the same", false, func(t *testing.T, w *world) {
		planFor(w, time.Minute)
		id := w.call("a", one, w.unasked()).outlasts(t, tool.Checking)
		w.call("a", one, w.unasked()).collects(t, id)
		w.expect(t, 0, 1)
	})
	inWorld(t, "puts its question to the call that repeats it", false, func(t *testing.T, w *world) {
		planFor(w, time.Minute)
		id := w.call("a", one, eliciting(nil)).outlasts(t, tool.Checking)
		w.collect("a", id).expect(t, "Repeat the call that began it")
		asked := <-w.call("a", one, eliciting(nil)).reply
		id = w.call("a", one, eliciting(&Answer{asked.Question.State, Yes})).outlasts(t, tool.Checking)
		w.collect("a", id).collects(t, id)
		w.expect(t, 0, 1)
	})
	inWorld(t, "ends with a hang-up", false, func(t *testing.T, w *world) {
		planFor(w, time.Minute)
		call := w.call("a", one, w.unasked())
		call.hangUp()
		call.expect(t, "the call ended before it could run. Nothing was changed")
		w.expect(t, 0, 0)
	})
	inWorld(t, "has five minutes", false, func(t *testing.T, w *world) {
		planFor(w, time.Hour)
		id := w.call("a", one, w.unasked()).outlasts(t, tool.Checking)
		time.Sleep(5 * time.Minute)
		synctest.Wait()
		w.collect("a", id).expect(t, "took over five minutes")
		w.expect(t, 0, 0)
	})
}
