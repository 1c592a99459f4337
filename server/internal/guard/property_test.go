package guard

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// Whatever the order of events, each write of a call or a plan rests on what a person gave to that caller, on
// that instance, for exactly that effect. None goes out twice, after its change was ended, or without the
// journal knowing, and every call is answered in time. In production, each change has an Allow of its own.
func TestNoWriteIsUnapprovedDoubledOrDifferent(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(200) {
		synctest.Test(t, func(t *testing.T) { newGame(t, seed, seen).play() })
	}
	for what, least := range map[string]int{
		"allow": 300, "allow in production": 100, "grant": 5, "unasked": 100, "confirm_token": 50,
		"a later step": 300, "a late Allow": 50, "a plan that asked again": 5, "a join": 100,
		"a plan ended half way": 30, "Stop half way": 5, "a crash half way": 5,
	} {
		if seen[what] < least {
			t.Errorf("%q came up too seldom to show anything: %v", what, seen)
		}
	}
}

// game plays random events against a world, and keeps its own account of what may be sent.
type game struct {
	*testing.T
	seed    uint64
	random  *rand.Rand
	world   *world
	service *service
	sites   []*site
	journal string // its folder; empty if it is in memory
	events  []string
	seen    map[string]int

	calls   []*started
	tokens  []*issuedToken
	grants  map[intent]givenGrant
	kept    map[intent]time.Time // until when a repeat must join, at the least
	checked int                  // writes
	quit    bool
}

// intent is the same for a call and its repeats.
type intent struct {
	caller, args string
	site         *site
}

// started is a call, and the change that it may have begun.
type started struct {
	*pending
	intent
	bridge string
	at     time.Time

	mustJoin bool
	granted  []string     // the effects that a grant covered when it was made
	token    *issuedToken // that it brought
	answered bool

	allowed []string // what is left of the latest Allow, in order
	asked   bool     // it has had an Allow
	ended   string   // the event after which it may send nothing
	sent    int
}

type givenGrant struct {
	effects []string
	until   time.Time
}

type issuedToken struct {
	intent
	value   string
	effects []string
	usedBy  *started
}

func pick[T any](g *game, from ...T) T { return from[g.random.IntN(len(from))] }

func newGame(t *testing.T, seed uint64, seen map[string]int) *game {
	g := &game{
		T: t, seed: seed, random: rand.New(rand.NewPCG(seed, 0)), world: newWorld(seed%5 != 0), seen: seen,
		grants: map[intent]givenGrant{}, kept: map[intent]time.Time{},
	}
	g.service = &service{world: g.world, delay: pick[time.Duration](g, 0, 7, 19, 31) * time.Second}
	g.world.tool.Plan = g.service.plan
	if seed%8 == 1 { // the disk is slow
		g.journal = t.TempDir()
		g.world.Journal = openJournal(g.journal)
		g.service.delay = 19 * time.Second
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

var events = strings.Fields(`call call call call retry retry retry elsewhere allow allow allow allow grant grant deny
	cancel wait wait wait change change switch mark stop pause bridge crash`)

func (g *game) play() {
	defer func() { g.world.Close() }()
	for range 80 {
		event := pick(g, events...)
		if g.random.IntN(300) == 0 {
			event = "quit"
		}
		g.events = append(g.events, event)
		g.happen(event)
		synctest.Wait()
		g.checkWrites()
		g.checkReplies()
		g.checkWaiting()
	}
	g.world.Close()
	synctest.Wait()
	g.checkJournal()
	g.checkLog()
}

func (g *game) happen(event string) {
	w := g.world
	prompts := w.open()
	switch {
	case event == "call" || len(g.calls) == 0:
		args := pick(g, `{"id":1}`, `{"id":2}`, `{"id":1,"kind":"plan"}`, `{"id":2,"kind":"plan"}`)
		g.start(intent{pick(g, "a", "b"), args, pick(g, g.sites...)}, nil)
	case event == "retry":
		g.start(pick(g, g.calls...).intent, nil)
	case event == "elsewhere":
		earlier := pick(g, g.calls...)
		g.start(intent{earlier.caller, earlier.args, pick(g, g.sites...)}, earlier.token)
	case event == "allow" && len(g.tokens) > 0:
		token := pick(g, g.tokens[max(0, len(g.tokens)-2):]...)
		g.start(token.intent, token)
	case (event == "allow" || event == "grant") && len(prompts) > 0:
		g.allow(pick(g, prompts...), event == "grant")
	case event == "deny" && len(prompts) > 0:
		p := pick(g, prompts...)
		g.end(g.callOf(p.origin), event)
		p.answer <- approval.Decision{}
	case event == "cancel": // a hang-up reaches the guard in the same way
		g.cancel(pick(g, g.calls...))
	case event == "bridge":
		g.endBridge(pick(g, g.calls...))
	case event == "wait":
		time.Sleep(pick[time.Duration](g, 5, 20, 20, 41, 47, 47, 61, 301) * time.Second)
	case event == "change":
		w.locked(func() { g.service.versions[g.random.IntN(planSteps)]++ })
	case event == "stop":
		g.stop()
	default:
		g.turnSwitch(event)
	}
}

func (g *game) turnSwitch(event string) {
	w := g.world
	switch {
	case event == "switch":
		s := pick(g, g.sites...)
		w.locked(func() { s.off = !s.off && g.random.IntN(2) == 0 })
		if s.off {
			g.void(event, s)
		}
	case event == "mark" && g.random.IntN(2) == 0:
		staging := g.sites[0]
		w.locked(func() { staging.Production = !staging.Production })
		g.void(event, staging)
	case event == "pause" && g.random.IntN(2) == 0: // so brief that it is over before the next step
		w.Pause("", true)
		w.Pause("", false)
		g.void(event, g.sites...)
	case event == "crash" && g.journal != "" && !g.quit:
		g.crash()
	case event == "quit":
		g.void(event, g.sites...)
		w.Close()
		g.quit = true
	}
}

func (g *game) start(i intent, token *issuedToken) {
	call := &started{intent: i, bridge: pick(g, "one", "two"), at: time.Now(), token: token}
	call.mustJoin = time.Now().Before(g.kept[i])
	if grant := g.grants[i]; time.Now().Before(grant.until) {
		call.granted = grant.effects
	}
	if token != nil && token.intent == i {
		call.allowed = token.effects
	}
	call.pending = g.world.call(i.caller, i.args, g.world.at(i.site), func(c *Call) {
		c.Key = i.caller
		c.Bridge = call.bridge
		if token != nil {
			c.Args[tool.ConfirmToken] = token.value
		}
	})
	g.calls = append(g.calls, call)
}

func (g *game) callOf(p *pending) *started {
	return g.calls[slices.IndexFunc(g.calls, func(call *started) bool { return call.pending == p })]
}

var effectPattern = regexp.MustCompile(`host \d+, version \d+`)

// allow goes only by what the window shows. It asks for a grant even where none is offered.
func (g *game) allow(p *prompt, repeats bool) {
	call := g.callOf(p.origin)
	s := call.site
	if p.Instance != s.Label || p.ClientID != call.caller || p.Production != s.Production || p.CanGrant && s.Production {
		g.fail("%+v is asked about as %+v", call.intent, p.Request)
	}
	call.asked = true
	call.allowed = effectPattern.FindAllString(p.Preview.Target, -1)
	for _, row := range p.Preview.Rows {
		call.allowed = append(call.allowed, row.Targets...)
	}
	if repeats && p.CanGrant {
		g.grants[call.intent] = givenGrant{call.allowed, time.Now().Add(approval.GrantTime)}
	}
	if call.answered {
		g.seen["a late Allow"]++
	}
	if call.sent > 0 {
		g.seen["a plan that asked again"]++
	}

	before := len(g.service.received())
	p.answer <- approval.Decision{Allow: true, Grant: repeats}
	isAskedAgain := func(next *prompt) bool { return next.origin == p.origin && next.Changed }
	if !slices.ContainsFunc(g.world.open(), isAskedAgain) && len(g.service.received()) == before {
		g.fail("an Allow neither sent anything nor asked again")
	}
}

// end notes that the call's change may send nothing from now on.
func (g *game) end(call *started, event string) {
	if call.ended != "" {
		return
	}
	call.ended = event
	if g.service.isHalfWay(call) {
		g.seen["a plan ended half way"]++
	}
}

// leave is for a caller who has gone, which denies the questions that its first call led to.
func (g *game) leave(event string, hasLeft func(*started) bool) {
	for _, p := range g.world.open() {
		if call := g.callOf(p.origin); hasLeft(call) {
			g.end(call, event)
		}
	}
}

func (g *game) cancel(call *started) {
	if call.answered {
		return
	}
	g.leave("cancel", func(other *started) bool { return other == call })
	delete(g.kept, call.intent)
	call.hangUp()
}

func (g *game) endBridge(of *started) {
	g.leave("bridge", func(call *started) bool { return call.caller == of.caller && call.bridge == of.bridge })
	maps.DeleteFunc(g.kept, func(i intent, _ time.Time) bool { return i.caller == of.caller })
	g.world.BridgeEnded(of.caller, of.bridge)
}

// stop clicks Stop on a change that has sent something, which the journal tells by its id.
func (g *game) stop() {
	for _, listed := range g.world.Changes() {
		if change, err := g.world.Journal.Find(listed.ID); err == nil {
			call := g.callOf(g.service.writeOf(change.Steps[0]).origin)
			if g.service.isHalfWay(call) {
				g.seen["Stop half way"]++
			}
			g.end(call, "stop")
			g.world.Stop(listed.ID)
			return
		}
	}
}

// void tells the guard that the settings have changed, which ends all that was given for those sites.
func (g *game) void(event string, sites ...*site) {
	g.world.Review()
	for _, call := range g.calls {
		if slices.Contains(sites, call.site) {
			g.end(call, event)
		}
	}
	maps.DeleteFunc(g.grants, func(i intent, _ givenGrant) bool { return slices.Contains(sites, i.site) })
}

// crash abandons the guard. A new one starts on what the journal's folder held at that moment.
func (g *game) crash() {
	if slices.ContainsFunc(g.calls, g.service.isHalfWay) {
		g.seen["a crash half way"]++
	}
	left := g.TempDir()
	if err := os.CopyFS(left, os.DirFS(g.journal)); err != nil {
		g.Fatal(err)
	}
	g.void("crash", g.sites...)
	g.service.crash()
	options := g.world.Options
	g.world.Close()
	synctest.Wait()
	g.checkReplies()

	g.journal = left
	options.Journal = openJournal(left)
	g.world.Guard = New(options)
	g.tokens = nil
	clear(g.kept)
	g.checkJournal()
}

// checkReplies reads the replies that have come, as a client would.
func (g *game) checkReplies() {
	for _, call := range g.calls {
		if call.answered || len(call.reply) == 0 {
			continue
		}
		call.answered = true
		text := (<-call.reply).Text
		reply := gjson.Parse(text)
		if reply.Get("aap_instance").Str != call.site.Label {
			g.fail("a call to %s got %s", call.site.Label, text)
		}
		if call.sent > 0 && strings.Contains(text, "Nothing was changed") {
			g.fail("%d writes were sent, and the reply is %s", call.sent, text)
		}
		g.checkOwner(call, reply)
		if token := reply.Get("confirm_token").Str; token != "" {
			g.tokens = append(g.tokens, &issuedToken{
				intent: call.intent, value: token, effects: effectPattern.FindAllString(text, -1),
			})
		}
		if state := reply.Get("state").Str; state == "waiting" || state == "running" {
			g.kept[call.intent] = call.at.Add(keepTime)
		} else {
			defer delete(g.kept, call.intent) // it has been collected, whatever the other replies say
		}
	}
}
