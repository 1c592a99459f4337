package guard

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/journal"
	plans "github.com/aap-mcp/aap-mcp/server/internal/plan"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const planSteps = 3

// service is what the game writes to. Its fields are changed under the world's lock.
type service struct {
	world    *world
	delay    time.Duration  // of each reply
	versions [planSteps]int // a write to a host does something else once its version has changed
	writes   []*received
}

// received is a write as the service saw it.
type received struct {
	origin   *pending
	host     int
	effect   string // what it did then, whatever was planned
	answered bool
	lost     bool // the program ended before the answer
}

// plan plans one write, or with the kind "plan" several.
func (s *service) plan(ctx context.Context, call *tool.Call) (*tool.Step, error) {
	id, _ := strconv.Atoi(fmt.Sprint(call.Args["id"]))
	if call.Args["kind"] != "plan" {
		return s.step(id * planSteps), nil
	}
	whole := plans.Plan{Title: "Run a plan"}
	for n := range planSteps {
		whole.Parts = append(whole.Parts, plans.Part{
			Tool: "test.change",
			Plan: func(context.Context, *tool.Call) (*tool.Step, error) { return s.step(id*planSteps + n), nil },
		})
	}
	return plans.Compose(ctx, call, whole)
}

func (s *service) effectOn(host int) (effect string) {
	s.world.locked(func() { effect = fmt.Sprintf("host %d, version %d", host, s.versions[host%planSteps]) })
	return effect
}

func (s *service) step(host int) *tool.Step {
	planned := s.effectOn(host)
	write := &received{host: host}
	return &tool.Step{
		Risk: approval.Write, Prompt: planned, Request: scrub.Marshal(map[string]int{"host": host}),
		Preview: func(context.Context) approval.Preview { return approval.Preview{Title: "Edit", Target: planned} },
		// The snapshot lets the checks find the write behind a step of the journal.
		Keep: func(context.Context) tool.Snapshot {
			return tool.Snapshot{Before: scrub.Marshal(fmt.Sprintf("%p", write))}
		},
		Send: func(ctx context.Context, _ tool.Secrets) tool.Outcome {
			write.origin = originOf(ctx)
			write.effect = s.effectOn(host)
			s.world.locked(func() { s.writes = append(s.writes, write) })
			select {
			case <-time.After(s.delay):
				s.world.locked(func() { write.answered = true })
				return tool.OutcomeOf(tool.JSON(map[string]int{"host": host}))
			case <-ctx.Done():
				return tool.Outcome{}
			}
		},
	}
}

func (s *service) received() (writes []*received) {
	s.world.locked(func() { writes = slices.Clone(s.writes) })
	return writes
}

func (s *service) writeOf(step journal.Step) *received {
	for _, write := range s.received() {
		if gjson.ParseBytes(step.Before).Str == fmt.Sprintf("%p", write) {
			return write
		}
	}
	return nil
}

// isHalfWay reports a plan that has a request under way, and more to send.
func (s *service) isHalfWay(call *started) (halfWay bool) {
	s.world.locked(func() {
		halfWay = slices.ContainsFunc(s.writes, func(w *received) bool {
			return w.origin == call.pending && !w.answered && !w.lost
		})
	})
	return halfWay && strings.Contains(call.args, "plan") && call.sent < planSteps
}

func (s *service) crash() {
	s.world.locked(func() {
		for _, write := range s.writes {
			write.lost = write.lost || !write.answered
		}
	})
}

func (g *game) checkWrites() {
	for _, write := range g.service.received()[g.checked:] {
		g.checked++
		call := g.callOf(write.origin)
		switch {
		case call.ended != "" || call.site.off || g.quit:
			g.fail("%q was sent after %q", write.effect, call.ended)
		case call.mustJoin:
			g.fail("%q was sent again by a repeat", write.effect)
		case write.host%planSteps != call.sent:
			g.fail("%q was sent as write %d of its change", write.effect, call.sent)
		case call.sent > 0:
			g.seen["a later step"]++
		}
		g.seen[g.basisOf(call, write.effect)]++
		call.sent++
	}
}

// basisOf spends what a write rests on, and names it.
func (g *game) basisOf(call *started, effect string) string {
	s := call.site
	switch {
	case !s.Production && s.askFrom == approval.Destructive:
		return "unasked"
	case !call.asked && !s.Production && slices.Contains(call.granted, effect):
		return "grant"
	case len(call.allowed) == 0 || call.allowed[0] != effect:
		g.fail("%q was sent, where %q was allowed", effect, call.allowed)
	}
	call.allowed = call.allowed[1:]
	switch token := call.token; {
	case token != nil && token.usedBy != nil && token.usedBy != call:
		g.fail("a confirm_token worked twice")
	case token != nil:
		token.usedBy = call
		return "confirm_token"
	case s.Production:
		return "allow in production"
	}
	return "allow"
}

// checkOwner checks that a reply is that of a change which the same call began, and that a success is true.
func (g *game) checkOwner(call *started, reply gjson.Result) {
	change, err := g.world.Journal.Find(reply.Get("change_id").Str)
	if !reply.Get("error").Exists() && (err != nil || change.State != journal.Done) {
		g.fail("the reply is %s, and the journal has %+v", reply.Raw, change)
	}
	if err != nil {
		return
	}
	origin := g.callOf(g.service.writeOf(change.Steps[0]).origin)
	if origin.intent != call.intent {
		g.fail("%+v got the change of %+v", call.intent, origin.intent)
	}
	if origin != call {
		g.seen["a join"]++
	}
}

func (g *game) checkWaiting() {
	for _, call := range g.calls {
		if !call.answered && (time.Since(call.at) > 50*time.Second || g.quit) {
			g.fail("a call has no answer after %s", time.Since(call.at))
		}
	}
	for _, p := range g.world.open() {
		call := g.callOf(p.origin)
		if call.ended != "" || call.mustJoin || call.site.off || g.quit || time.Now().After(p.Expires) {
			g.fail("a question is open for %+v", call)
		}
	}
}

// checkJournal checks, while nothing runs, that the journal has just the writes that were sent.
func (g *game) checkJournal() {
	journaled := 0
	for _, recent := range g.world.Journal.Recent(1000, nil) {
		change, err := g.world.Journal.Find(recent.ID)
		if err != nil || change.Damaged || change.State == journal.Running {
			g.fail("the journal has %+v: %v", change, err)
		}
		done := 0
		for _, step := range change.Steps {
			journaled++
			write := g.service.writeOf(step)
			if write == nil {
				g.fail("the journal has %+v, which was never sent", step)
			}
			want := tool.Unknown
			if write.answered && !write.lost {
				want = tool.Done
				done++
			}
			if step.Status != want || write.lost && change.State != journal.Interrupted {
				g.fail("the journal has %+v for %+v", change, write)
			}
		}
		if (change.State == journal.Done) != (done == change.Planned) {
			g.fail("%d writes are done, and the journal has %+v", done, change)
		}
	}
	if sent := len(g.service.received()); journaled != sent {
		g.fail("%d writes were sent, and the journal has %d", sent, journaled)
	}
}

// checkLog compares, for each instance, what was sent with the audit log.
func (g *game) checkLog() {
	sent := map[string]int{}
	recorded := map[string]int{}
	for _, write := range g.service.received() {
		sent[g.callOf(write.origin).site.Label]++
	}
	for _, r := range g.world.records {
		if r.Outcome == activity.Sending {
			recorded[r.InstanceName]++
		}
	}
	if !maps.Equal(sent, recorded) {
		g.fail("%v sent, %v recorded", sent, recorded)
	}
}
