// Package guard is the one road for every call: check the arguments, plan,
// decide, ask, record, send and scrub.
package guard

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/journal"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// CallTime is how long a call may take. Clients give up after about a minute.
const CallTime = 48 * time.Second

// Options set up a Guard.
type Options struct {
	Approver approval.Approver // nil asks through the client
	Audit    func(activity.Record) error
	Observe  func(activity.Record) // once for each finished call
	OnChange func()                // grants or pauses changed
	Journal  *journal.Journal      // nil keeps one in memory
	Logger   *slog.Logger
	Rules    func() *scrub.Rules // the masks in force; nil means the built-in ones
}

// Guard runs calls. It is safe for concurrent use.
type Guard struct {
	Options
	life    context.Context // ends with Close
	quit    context.CancelFunc
	running sync.WaitGroup
	tickets tickets

	mu              sync.Mutex
	questions       []*question
	grants          []*grant
	paused          map[string]bool // by caller ID, or everyone
	reviewScheduled bool
}

// New makes a Guard.
func New(o Options) *Guard {
	if o.Journal == nil {
		o.Journal = journal.New()
	}
	g := &Guard{Options: o, paused: map[string]bool{}}
	g.life, g.quit = context.WithCancel(context.Background())
	return g
}

// Close denies all that waits, ends all that runs, and returns once each is recorded.
func (g *Guard) Close() {
	g.mu.Lock()
	g.quit()
	g.mu.Unlock()
	g.Review()
	g.running.Wait()
}

// Do takes a call from its arguments to its reply. ctx ends when the caller leaves.
func (g *Guard) Do(ctx context.Context, call Call) Reply {
	ctx, cancel := context.WithTimeout(ctx, CallTime)
	defer cancel()
	defer context.AfterFunc(g.life, cancel)()
	g.mu.Lock()
	if !g.quitting() {
		g.running.Add(1)
		defer g.running.Done()
	}
	g.mu.Unlock()

	r := newRun(g, call)
	defer close(r.ended)
	return r.finish(r.do(scrub.WithRules(ctx, r.rules)))
}

func (g *Guard) quitting() bool { return g.life.Err() != nil }

func (g *Guard) hasWindow() bool { return g.Approver != nil }

// wallClock is the time for deadlines of minutes. Timers and the monotonic
// clock stand still while a laptop sleeps.
func wallClock() time.Time { return time.Now().Round(0) }
