// Package bridge relays MCP between a client's stdio and the running app. It
// outlives the app's absences, because clients do not restart a server that exits.
package bridge

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/aap-mcp/aap-mcp/app/internal/keys"
)

// answerTimeout is past the 50 s within which a healthy app answers every call.
const answerTimeout = time.Minute

// Options say which client a bridge serves.
type Options struct {
	Dir     string // the settings folder
	Client  string // the id of its key
	Version string
	Logger  *slog.Logger
	// Start launches the app. Its channel receives the outcome if the app exits.
	Start func(dir string) (<-chan error, error)
	// Patience is how long requests wait for an app that is starting; 8 s if zero.
	Patience time.Duration
	// ChangeWait is how long a call waits for a change. Zero leaves that to the app.
	ChangeWait time.Duration
}

type bridge struct {
	Options
	keys     *keys.Store
	launcher *launcher
	session  *session
	id       string // tells this bridge's calls from those of another with the same key
	attend   sync.Once

	outMu sync.Mutex
	out   io.Writer

	mu       sync.Mutex
	requests map[string]*context.CancelFunc // under way, by id
	stale    chan struct{}                  // closed, and replaced, each time the bridge answers for the app
	stoodIn  bool
	watching bool
}

// Run relays until in ends or ctx does. Either closes every connection to
// the app, which withdraws any approval that waits for a call of this bridge.
func Run(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	b := &bridge{
		Options: options, keys: keys.Open(options.Dir), out: out, id: rand.Text(),
		launcher: newLauncher(options.Dir, options.Start, cmp.Or(options.Patience, 8*time.Second)),
		session:  &session{turn: make(chan struct{}, 1)},
		requests: map[string]*context.CancelFunc{}, stale: make(chan struct{}),
	}
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan error, 1)
	go func() { ended <- readLines(in, func(m message) { b.handle(ctx, m) }, b.write) }()
	var err error
	select {
	case err = <-ended:
	case <-ctx.Done():
	}
	cancel()
	farewell, stop := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer stop()
	b.endSession(farewell)
	return err
}

func (b *bridge) write(m message) {
	b.outMu.Lock()
	defer b.outMu.Unlock()
	// A client that no longer reads closes stdin too, and that ends Run.
	_, _ = b.out.Write(append(m[:len(m):len(m)], '\n'))
}

// handle must not block, or a slow call would hold up the notice that cancels it.
func (b *bridge) handle(ctx context.Context, m message) {
	switch method := m.method(); {
	case method == "ping" && m.isRequest():
		b.write(m.result(object{}))
	case m.isRequest():
		if method == "initialize" {
			b.session.begin(m)
		}
		if method == "tools/call" {
			b.attend.Do(func() { go b.stayPresent(ctx) })
		}
		b.track(ctx, m)
	case method == "notifications/cancelled":
		// Over HTTP, closing a request is what cancels it.
		b.mu.Lock()
		defer b.mu.Unlock()
		if cancel := b.requests[m.get("params.requestId").Raw]; cancel != nil {
			(*cancel)()
		}
	case method == "notifications/initialized":
		// The app had this with the handshake. From now on the client takes notifications.
		if !b.watching {
			b.watching = true
			go b.watchSession(ctx)
		}
	default:
		go func() {
			if err := b.exchange(ctx, m, b.write); err != nil && ctx.Err() == nil {
				b.Logger.Warn("a notification was not delivered", "error", err)
			}
		}()
	}
}

func (b *bridge) track(ctx context.Context, m message) {
	ctx, cancel := context.WithCancel(ctx)
	id := string(m.id())
	b.mu.Lock()
	defer b.mu.Unlock()
	b.requests[id] = &cancel
	go func() {
		b.request(ctx, m)
		cancel()
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.requests[id] == &cancel {
			delete(b.requests, id)
		}
	}()
}

// request gives m exactly one reply, unless it is cancelled.
func (b *bridge) request(ctx context.Context, m message) {
	if m.method() == "subscriptions/listen" {
		b.watchSubscription(ctx, m)
		return
	}
	relay := func(reply message) {
		b.rememberTools(m, reply)
		b.write(reply)
	}
	var err error
	for {
		attempt, cancel := context.WithTimeout(ctx, answerTimeout)
		err = b.exchange(attempt, m, relay)
		cancel()
		if errors.Is(err, errCut) && m.onlyLists() {
			err = errStopped
		}
		if !isUnsent(err) || !b.launcher.wait(ctx, m) {
			break
		}
	}
	switch {
	case err == nil:
		b.launcher.reached()
	case ctx.Err() != nil:
	case isUnsent(err):
		err = b.launcher.explain(err)
		b.Logger.Warn("answering for the app", "method", m.method(), "error", err)
		b.write(b.standIn(m, err))
		b.markStale()
	default:
		b.Logger.Warn("a request failed", "method", m.method(), "error", err)
		b.write(failed(m, err))
	}
}

// failed reports a tool's trouble as a result, because clients show a model only those.
func failed(m message, err error) message {
	if errors.Is(err, errNoMethod) {
		return m.failure(codeMethodNotFound, err.Error())
	}
	if m.method() == "tools/call" {
		return m.result(object{"isError": true, "content": []object{{"type": "text", "text": err.Error()}}})
	}
	return m.failure(codeInternal, err.Error())
}
