package guard

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
)

// Whatever the order of events, each write rests on what a person gave to that caller,
// on that instance, for exactly that effect, and every call is answered in time.
// In production, that is always an Allow of its own.
func TestNoWriteIsUnapprovedDoubledOrDifferent(t *testing.T) {
	basis := map[string]int{}
	for seed := range uint64(300) {
		synctest.Test(t, func(t *testing.T) { newGame(t, seed, basis).play() })
	}
	for kind, least := range map[string]int{"allow": 300, "allow in production": 100, "grant": 10, "confirm": 100} {
		if basis[kind] < least {
			t.Errorf("too few writes rested on %q to show anything: %v", kind, basis)
		}
	}
}

// game plays random events against a world, and keeps its own account of what may be sent.
type game struct {
	*testing.T
	seed   uint64
	random *rand.Rand
	world  *world
	sites  []*site
	events []string

	calls  []started
	allows map[sentWrite]int
	grants map[sentWrite]time.Time // when each ends, at the latest
	quit   bool
	writes int            // checked so far
	basis  map[string]int // how many writes rested on what
}

type started struct {
	*pending
	caller, args string
	site         *site
	at           time.Time
}

func pick[T any](g *game, from ...T) T { return from[g.random.IntN(len(from))] }

func newGame(t *testing.T, seed uint64, basis map[string]int) *game {
	g := &game{
		T: t, seed: seed, random: rand.New(rand.NewPCG(seed, 0)), world: newWorld(true),
		allows: map[sentWrite]int{}, grants: map[sentWrite]time.Time{}, basis: basis,
	}
	staging, production := twoSites()
	staging.askFrom = pick(g, approval.Write, approval.Write, approval.Write, approval.Destructive)
	production.askFrom = pick(g, approval.Write, approval.Destructive)
	production.address = pick(g, staging.address, "https://live.example.com")
	g.sites = []*site{staging, production}
	return g
}

func (g *game) fail(format string, args ...any) {
	g.Helper()
	g.Fatalf("seed %d: %s, after %v", g.seed, fmt.Sprintf(format, args...), g.events)
}

func (g *game) play() {
	defer g.world.Close()
	for range 70 {
		event := pick(g, "call", "call", "call", "retry", "retry", "retry elsewhere", "allow", "allow", "allow",
			"grant", "deny", "cancel", "wait", "wait", "change", "switch", "mark")
		if g.random.IntN(200) == 0 {
			event = "quit"
		}
		g.events = append(g.events, event)
		writable := g.happen(event)
		g.checkWrites(writable)
		g.checkWaiting()
	}
	g.checkReports()
}

// happen returns the site that the event may lead to a write on, or nil.
func (g *game) happen(event string) (writable *site) {
	w := g.world
	prompts := w.open()
	switch {
	case event == "call":
		return g.start(pick(g, "a", "b"), pick(g, `{"id":0}`, `{"id":1}`), pick(g, g.sites...))
	case event == "retry" && len(g.calls) > 0:
		earlier := pick(g, g.calls...)
		return g.start(earlier.caller, earlier.args, earlier.site)
	case event == "retry elsewhere" && len(g.calls) > 0:
		earlier := pick(g, g.calls...)
		return g.start(earlier.caller, earlier.args, pick(g, g.sites...))
	case (event == "allow" || event == "grant") && len(prompts) > 0:
		return g.allow(pick(g, prompts...), event == "grant")
	case event == "deny" && len(prompts) > 0:
		pick(g, prompts...).answer <- approval.Decision{}
	case event == "cancel" && len(g.calls) > 0: // a hang-up reaches the guard in the same way
		pick(g, g.calls...).hangUp()
	case event == "wait":
		time.Sleep(pick[time.Duration](g, 5, 20, 41, 47, 61, 301) * time.Second)
	case event == "change":
		w.locked(func() { w.version++ })
	case event == "switch":
		s := pick(g, g.sites...)
		w.locked(func() { s.off = !s.off && g.random.IntN(2) == 0 })
		if s.off {
			g.void(s)
		}
	case event == "mark" && g.random.IntN(2) == 0:
		staging := g.sites[0]
		w.locked(func() { staging.Production = !staging.Production })
		g.void(staging)
	case event == "quit":
		w.Close()
		g.quit = true
	}
	return nil
}

func (g *game) start(caller, args string, s *site) *site {
	call := g.world.call(caller, args, g.world.at(s))
	g.calls = append(g.calls, started{pending: call, caller: caller, args: args, site: s, at: time.Now()})
	return s
}

// allow goes only by what the window shows. It asks for a grant even where none is offered.
func (g *game) allow(p *prompt, repeats bool) *site {
	s := g.site(p.Instance)
	if p.Production != s.Production || p.CanGrant == s.Production {
		g.fail("%+v is asked about as %+v", s, p.Request)
	}
	allowed := sentWrite{caller: p.ClientID, instance: s.ID, effect: p.Preview.Target}
	g.allows[allowed]++
	if repeats && p.CanGrant {
		g.grants[allowed] = time.Now().Add(approval.GrantTime)
	}
	p.answer <- approval.Decision{Allow: true, Grant: repeats}
	return s
}

func (g *game) site(name string) *site {
	if name == g.sites[0].Label {
		return g.sites[0]
	}
	return g.sites[1]
}

// void tells the guard that the settings of s have changed, which ends all that was given for it.
func (g *game) void(s *site) {
	g.world.Review()
	maps.DeleteFunc(g.allows, func(w sentWrite, _ int) bool { return w.instance == s.ID })
	maps.DeleteFunc(g.grants, func(w sentWrite, _ time.Time) bool { return w.instance == s.ID })
}

func (g *game) checkWrites(s *site) {
	fresh := g.world.writes()[g.writes:]
	if len(fresh) == 0 {
		return
	}
	sent := fresh[0]
	if len(fresh) > 1 || s == nil || sent.instance != s.ID || s.off || g.quit {
		g.fail("%v was sent", fresh)
	}
	g.writes++
	switch {
	case !s.Production && s.askFrom == approval.Destructive:
		g.basis["confirm"]++
	case !s.Production && time.Now().Before(g.grants[sent]) && g.lastDecider() == byGrant:
		g.basis["grant"]++
	case g.allows[sent] == 0:
		g.fail("%+v had no Allow left", sent)
	case s.Production:
		g.allows[sent]--
		g.basis["allow in production"]++
	default:
		g.allows[sent]--
		g.basis["allow"]++
	}
}

func (g *game) lastDecider() (by string) {
	g.world.locked(func() { by = g.world.records[len(g.world.records)-1].DecidedBy })
	return by
}

func (g *game) checkWaiting() {
	for _, call := range g.calls {
		switch {
		case len(call.reply) > 0:
		case time.Since(call.at) > 50*time.Second:
			g.fail("a call has no answer after 50 s")
		case call.site.off || g.quit:
			g.fail("a call still waits while writes are off")
		}
	}
	for _, p := range g.world.open() {
		if g.site(p.Instance).off || g.quit {
			g.fail("a question still waits while writes are off")
		}
	}
}

// checkReports compares, for each instance, what was sent with the log and the replies.
func (g *game) checkReports() {
	sent := map[string]int{}
	recorded := map[string]int{}
	reported := map[string]bool{}
	for _, w := range g.world.writes() {
		sent[w.instance]++
	}
	for _, r := range g.world.records {
		if r.Outcome == activity.Sending {
			recorded[r.InstanceName]++
		}
	}
	for _, call := range g.calls {
		if len(call.reply) == 0 {
			continue
		}
		reply := <-call.reply
		if name := gjson.Get(reply.Text, "aap_instance").Str; name != call.site.Label {
			g.fail("a call to %s got %s", call.site.Label, reply.Text)
		}
		if !reply.IsError {
			reported[gjson.Get(reply.Text, "change_id").Str] = true
		}
	}
	if !maps.Equal(sent, recorded) || len(reported) > g.writes {
		g.fail("%v sent, %v recorded, %v reported to a caller", sent, recorded, reported)
	}
}
