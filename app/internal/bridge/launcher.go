package bridge

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/aap-mcp/aap-mcp/app/internal/running"
)

// launcher starts the app, and decides how long requests wait for it.
type launcher struct {
	dir      string
	start    func(dir string) (<-chan error, error)
	patience time.Duration

	mu      sync.Mutex
	seen    bool      // a request has started or reached the app
	started bool      // since the present wait began
	until   time.Time // requests wait until then
	next    time.Time // the earliest next wait
	delay   backoff.ExponentialBackOff
	failure error
}

func newLauncher(dir string, start func(string) (<-chan error, error), patience time.Duration) *launcher {
	return &launcher{
		dir: dir, start: start, patience: patience,
		delay: backoff.ExponentialBackOff{InitialInterval: patience, MaxInterval: time.Minute, Multiplier: 2},
	}
}

// wait pauses and returns true while it is worth sending m again.
func (l *launcher) wait(ctx context.Context, m message) bool {
	l.mu.Lock()
	// Clients refresh their lists by themselves. That must not bring back an app that the user quit.
	if !l.seen || !m.onlyLists() {
		if time.Now().After(l.next) {
			l.seen, l.started, l.failure = true, false, nil
			l.until = time.Now().Add(l.patience)
			l.next = l.until.Add(l.delay.NextBackOff())
		}
		// An app that is alive but deaf may be starting, or on its way out.
		if !l.started && time.Now().Before(l.until) && !running.Alive(l.dir) {
			l.launch()
		}
	}
	worth := time.Now().Before(l.until)
	l.mu.Unlock()
	if !worth {
		return false
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(firstRetry):
		return true
	}
}

func (l *launcher) launch() {
	l.started = true
	exited, err := l.start(l.dir)
	if err != nil {
		l.until, l.failure = time.Time{}, err
		return
	}
	go func() {
		// A clean exit means that another bridge's app won, or that the user quit.
		if err := <-exited; err != nil {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.until, l.failure = time.Time{}, fmt.Errorf("it stopped with %w; run aap-mcp in a terminal to see why", err)
		}
	}()
}

func (l *launcher) reached() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.seen, l.failure = true, nil
	l.until, l.next = time.Time{}, time.Time{}
	l.delay.Reset()
}

// explain words a failure to reach the app for the model and its user.
func (l *launcher) explain(cause error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failure != nil {
		cause = fmt.Errorf("%w (%w)", cause, l.failure)
	}
	return fmt.Errorf("nothing was sent: %w. Open aap-mcp and try again; `aap-mcp doctor` finds what is wrong", cause)
}
