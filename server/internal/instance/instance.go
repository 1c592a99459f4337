// Package instance keeps one instance of a service ready: its client, its token,
// its tools and how its connection stands. Instances share nothing, so one that
// is down holds up no other, and no token or look-up passes between two.
package instance

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// Options set up an Instance.
type Options struct {
	Open   Open
	Logger *slog.Logger
	// Observe is told of every request, with the instance's label. status is 0 when no reply came.
	Observe func(label string, r rest.Request, status int, took time.Duration)
	// OnChange is told that a check or a load has replaced the State. No lock is held meanwhile.
	OnChange func()
}

// Instance is one instance of a service. Its methods are safe for concurrent use.
type Instance struct {
	options Options
	reload  Signal
	recheck Signal
	// recheckPending is set while a check is due or running, so that a burst of failures leads to one.
	recheckPending atomic.Bool

	mu         sync.Mutex // held to replace current, and for cancelLoad
	cancelLoad func()
	current    atomic.Pointer[State]
}

// New makes an Instance, which contacts nothing until Run.
func New(c Config, o Options) *Instance {
	in := &Instance{options: o, reload: NewSignal(), recheck: NewSignal(), cancelLoad: func() {}}
	in.current.Store(&State{})
	in.Configure(c)
	return in
}

// Run checks the connection and loads the tools whenever that is due, until ctx ends.
func (in *Instance) Run(ctx context.Context) {
	var workers sync.WaitGroup
	workers.Go(func() { in.keepLoaded(ctx) })
	workers.Go(func() { in.keepConnected(ctx) })
	workers.Wait()
	in.settled().Client.CloseIdle()
}

// State returns the instance as it stands.
func (in *Instance) State() *State { return in.current.Load() }

// Reload has the connection checked and the tools loaded again.
func (in *Instance) Reload() {
	in.reload.Raise()
	in.recheck.Raise()
}

// settled returns the state once any change under way is done. A worker that a
// change wakes must not see the state from before it.
func (in *Instance) settled() *State {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.State()
}

// replace stores a changed copy of the state.
func (in *Instance) replace(change func(*State)) {
	in.mu.Lock()
	defer in.mu.Unlock()
	next := *in.State()
	change(&next)
	if !next.loadAwaited && !next.TokenPending {
		next.BusySince = time.Time{}
	} else if next.BusySince.IsZero() {
		next.BusySince = time.Now()
	}
	in.current.Store(&next)
}

// update is replace for a change that the owner did not make itself, and so must be told of.
func (in *Instance) update(change func(*State)) {
	in.replace(change)
	in.options.OnChange()
}

// work runs job on each wake, and after a growing delay while job asks for that.
func work(ctx context.Context, wake Signal, delays backoff.BackOff, job func() (again bool)) {
	var retry <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-wake:
			delays.Reset()
		case <-retry:
		}
		retry = nil
		again := job()
		if again {
			retry = time.After(delays.NextBackOff())
		}
	}
}

// Signal wakes a worker. Several raises before it looks are one.
type Signal chan struct{}

// NewSignal makes a Signal that has not been raised.
func NewSignal() Signal { return make(Signal, 1) }

// Raise never blocks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
