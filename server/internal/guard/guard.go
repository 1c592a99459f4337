// Package guard is the one road for every call: check the arguments, plan,
// decide, ask, record, send and scrub.
package guard

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/journal"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const (
	// CallTime is how long a call may take. Clients give up after about a minute.
	CallTime = 48 * time.Second
	// quitTime is how long Close lets a request that is under way get its reply.
	quitTime = 2 * time.Second
)

// Options set up a Guard.
type Options struct {
	Approver approval.Approver // nil asks through the client
	Audit    func(activity.Record) error
	Observe  func(activity.Record) // once for each finished call
	OnChange func()                // grants, pauses or changes have moved
	Journal  *journal.Journal      // nil keeps one in memory
	Logger   *slog.Logger
	Rules    func() *scrub.Rules // the masks in force; nil means the built-in ones
}

// Guard runs calls. It is safe for concurrent use.
type Guard struct {
	Options
	life        context.Context // ends with Close
	quit        context.CancelFunc
	requests    context.Context // ends quitTime later
	cutRequests context.CancelFunc
	running     sync.WaitGroup
	tickets     tickets

	mu              sync.Mutex
	changes         []*change     // oldest first, until each is collected
	unsent          []tool.Change // oldest first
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
	g.requests, g.cutRequests = context.WithCancel(context.Background())
	return g
}

// Close denies all that waits, ends all that runs, and returns once each is recorded.
func (g *Guard) Close() {
	g.mu.Lock()
	g.quit()
	g.mu.Unlock()
	g.Review()
	cut := time.AfterFunc(quitTime, g.cutRequests)
	defer cut.Stop()
	g.running.Wait()
}

// Do takes a call from its arguments to its reply. ctx ends when the caller leaves.
// A write becomes a change, which may go on after Do has returned.
func (g *Guard) Do(ctx context.Context, call Call) Reply {
	ctx, cancel := context.WithTimeout(ctx, CallTime)
	defer cancel()
	g.mu.Lock()
	if !g.quitting() {
		g.running.Add(1)
		defer g.running.Done()
	}
	g.mu.Unlock()

	r := newRun(g, call)
	ctx = scrub.WithRules(ctx, r.rules)
	result, err := r.catchingPanic(ctx, r.read)
	if errors.Is(err, errWrites) {
		return r.beginOrJoin(ctx)
	}
	return r.finish(result, err)
}

func (g *Guard) quitting() bool { return g.life.Err() != nil }

func (g *Guard) hasWindow() bool { return g.Approver != nil }

// wallClock is the time for deadlines of minutes. Timers and the monotonic
// clock stand still while a laptop sleeps.
func wallClock() time.Time { return time.Now().Round(0) }
