// Package server is the MCP server of aap-mcp, with no desktop in it.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/demo"
	"github.com/aap-mcp/aap-mcp/server/internal/endpoint"
	"github.com/aap-mcp/aap-mcp/server/internal/guard"
	"github.com/aap-mcp/aap-mcp/server/internal/metrics"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/skills"
)

// Version is the version of aap-mcp.
const Version = "0.1.0"

// KeyPrefix starts every client key. A bearer with it is never sent upstream.
const KeyPrefix = "aapmcp_"

// DemoToken is the token that the demo instance accepts.
const DemoToken = demo.Token

// Tokens are the stored tokens. Only callers with a client key get their use.
type Tokens struct {
	AAP        string
	Woodpecker string
}

// Options set up a Server. Only Settings is required.
type Options struct {
	Settings config.Settings
	Tokens   Tokens
	// DefaultBearer is the AAP token of a caller that presents none to a loopback listener.
	DefaultBearer string
	// Approver is the window. With none, people are asked through their
	// clients, and only AAP is served.
	Approver approval.Approver
	// Client looks a client key up, on every request.
	Client func(key string) (id, name string, ok bool)
	// Prove answers /api/v1/health?challenge=, in the header Aap-Mcp-Proof.
	Prove func(challenge string) string
	// Demo starts a made-up AAP and uses it, whatever Settings and Tokens say.
	Demo bool
	// Audit records calls. With none, writes are refused.
	Audit *activity.Log
	Stats *activity.Stats
	// CacheDir keeps compiled tools between starts. Empty means no cache.
	CacheDir string
	Logger   *slog.Logger
	// OnChange is told that Status may have changed. It must not block.
	OnChange func()
}

// Server is the MCP server. Its methods are safe for concurrent use.
type Server struct {
	options  Options
	audit    *recorder
	guard    *guard.Guard
	endpoint *endpoint.Endpoint
	metrics  *metrics.Metrics
	skills   *skills.Library
	demoURL  string

	life    context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup
	reload  signal
	recheck signal
	doubt   atomic.Bool // a check is due because a request failed

	mu         sync.Mutex // held to replace current, and for cancelLoad
	cancelLoad func()
	current    atomic.Pointer[state]
}

// New starts a Server. It does not wait for the network.
func New(o Options) (*Server, error) {
	if o.Logger == nil {
		o.Logger = slog.New(slog.DiscardHandler)
	}
	if o.OnChange == nil {
		o.OnChange = func() {}
	}
	s := &Server{options: o, metrics: metrics.New(), reload: make(signal, 1), recheck: make(signal, 1), cancelLoad: func() {}}
	s.life, s.stop = context.WithCancel(context.Background())
	s.current.Store(&state{})
	s.audit = newRecorder(o)
	s.guard = newGuard(o, s.audit, s.metrics)
	s.guard.Rules = func() *scrub.Rules { return s.current.Load().masks }
	title := "aap-mcp"
	if o.Demo {
		title += " (demo)"
		if err := s.startDemo(); err != nil {
			return nil, err
		}
	}
	s.skills = skills.New(o.Logger, func() { s.update(func(*state) {}) })
	s.endpoint = endpoint.New(endpoint.Options{
		Name: "aap", Title: title, Version: Version,
		Guard: s.guard, Metrics: s.metrics, Logger: o.Logger, Prove: o.Prove, Admit: s.admit,
		Instructions: s.instructions,
		Extend:       s.skills.Install, Skills: o.Approver != nil || o.Settings.Skills.Path != "",
		Offer: func() *endpoint.Offer { return s.current.Load().offer },
	})
	if err := s.Apply(o.Settings, o.Tokens); err != nil {
		s.Close()
		return nil, err
	}
	s.workers.Go(func() { s.audit.watch(s.life) })
	s.workers.Go(s.keepLoaded)
	s.workers.Go(s.keepConnected)
	if o.Settings.OAuth.Enabled {
		s.workers.Go(s.discoverIssuer)
	}
	return s, nil
}

func newGuard(o Options, audit *recorder, m *metrics.Metrics) *guard.Guard {
	return guard.New(guard.Options{
		Approver: o.Approver, Logger: o.Logger, OnChange: o.OnChange,
		Audit: audit.append,
		Observe: func(r activity.Record) {
			m.Call(r)
			if o.Stats != nil {
				o.Stats.Add(r)
			}
		},
	})
}

func (s *Server) startDemo() error {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	instance := &http.Server{Handler: demo.Handler()}
	context.AfterFunc(s.life, func() { _ = instance.Close() })
	s.workers.Go(func() { _ = instance.Serve(l) })
	s.demoURL = "http://" + l.Addr().String()
	return nil
}

// Serve serves l until it or the Server is closed, and then returns nil. It may
// be called again, with another listener.
func (s *Server) Serve(l net.Listener) error { return served(s.endpoint.Serve(s.life, l)) }

func served(err error) error {
	if errors.Is(err, net.ErrClosed) || errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// Reload checks the connections, the audit log and the keys of waiting calls, and reads the specs and skills, again.
func (s *Server) Reload() {
	s.skills.Reload()
	s.update(func(st *state) { _ = s.adopt(st, st.settings, st.tokens) }) // a bad CA file shows as an untrusted certificate
	s.reload.raise()
	s.recheck.raise()
	s.audit.recheck.raise()
}

// Pause refuses one client's calls, or with an empty id everyone's.
func (s *Server) Pause(clientID string, paused bool) { s.guard.Pause(clientID, paused) }

// Revoke ends a grant.
func (s *Server) Revoke(grantID string) { s.guard.Revoke(grantID) }

// Close denies all that waits, and stops.
func (s *Server) Close() {
	s.guard.Close()
	s.stop()
	s.skills.Close()
	s.endpoint.Close()
	s.workers.Wait()
}

// work runs job on each wake, and after a growing delay while job asks for that.
func (s *Server) work(wake signal, delays backoff.BackOff, job func() (again bool)) {
	var retry <-chan time.Time
	for {
		select {
		case <-s.life.Done():
			return
		case <-wake:
			delays.Reset()
		case <-retry:
		}
		if retry = nil; job() {
			retry = time.After(delays.NextBackOff())
		}
	}
}

// signal wakes a worker. Several raises before it looks are one.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
