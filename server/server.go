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

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/demo"
	"github.com/aap-mcp/aap-mcp/server/internal/endpoint"
	"github.com/aap-mcp/aap-mcp/server/internal/guard"
	"github.com/aap-mcp/aap-mcp/server/internal/instance"
	"github.com/aap-mcp/aap-mcp/server/internal/journal"
	"github.com/aap-mcp/aap-mcp/server/internal/metrics"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/skills"
	"github.com/aap-mcp/aap-mcp/server/internal/watch"
)

// Version is the version of aap-mcp.
const Version = "0.2.0"

// KeyPrefix starts every client key. A bearer with it is never sent upstream.
const KeyPrefix = instance.KeyPrefix

// DemoToken is the token that the demo instance accepts.
const DemoToken = demo.Token

// Options set up a Server. Only Settings is required.
type Options struct {
	Settings config.Settings
	Tokens   Tokens
	// DefaultBearer is the AAP token of a caller that presents none to a loopback listener.
	DefaultBearer string
	// Approver is the window. With none, people are asked through their
	// clients, and only AAP is served.
	Approver approval.Approver
	// Client looks a client key up, on every request. Only client keys reach the
	// instances in Settings.Instances, so without it those are not served.
	Client func(key string) (id, name string, ok bool)
	// Prove answers /api/v1/health?challenge=, in the header Aap-Mcp-Proof.
	Prove func(challenge string) string
	// Demo starts a made-up AAP and uses it alone, whatever Settings and Tokens say.
	Demo bool
	// Audit records calls. With none, writes are refused.
	Audit *activity.Log
	Stats *activity.Stats
	// CacheDir keeps compiled tools between starts. Empty means no cache.
	CacheDir string
	Logger   *slog.Logger
	// OnChange is told that Status may have changed. It must not block.
	OnChange func()
	// DemoEach is Demo with a made-up AAP of its own for each AAP instance in Settings.
	DemoEach bool
	// JournalDir keeps what each change replaced, encrypted under the secret that JournalKey gives.
	// With create, that makes one if there is none yet. Without both, the journal is in memory.
	JournalDir string
	JournalKey func(create bool) (secret string, err error)
	// FollowRuns keeps Runs up to date, by reading each run that a call starts until it ends.
	FollowRuns bool
}

// Server is the MCP server. Its methods are safe for concurrent use.
type Server struct {
	options  Options
	audit    *recorder
	journal  *journal.Journal
	guard    *guard.Guard
	watcher  *watch.Watcher
	endpoint *endpoint.Endpoint
	metrics  *metrics.Metrics
	skills   *skills.Library

	life    context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup

	mu       sync.Mutex // held for the fields below, though current may be read without it
	given    config.Settings
	settings config.Settings // as given, but with the addresses of any demos
	masks    *scrub.Rules
	tokens   tokenStore
	running  map[string]runningInstance // by instance ID
	demos    map[string]runningDemo     // by instance ID
	issuer   string
	current  atomic.Pointer[state]
}

// New starts a Server. It does not wait for the network.
func New(o Options) (*Server, error) {
	if _, err := withoutNameClashes(o.Settings); err != nil {
		return nil, err
	}
	s := newServer(o)
	err := s.Apply(o.Settings, o.Tokens)
	home := s.current.Load().defaultInstance()
	if home.ClientErr != nil || s.isDemo() && home.URL == "" {
		s.Close()
		return nil, err
	}
	if err != nil { // it is an added instance's, which must not keep the others from starting
		s.options.Logger.Warn("settings: " + err.Error())
	}
	s.workers.Go(func() { s.audit.watch(s.life) })
	s.loadJournal()
	if o.FollowRuns {
		s.workers.Go(func() { s.watcher.Serve(s.life) })
	}
	if o.Settings.OAuth.Enabled {
		s.workers.Go(s.discoverIssuer)
	}
	return s, nil
}

// newServer makes a Server that has no settings yet.
func newServer(o Options) *Server {
	if o.Logger == nil {
		o.Logger = slog.New(slog.DiscardHandler)
	}
	if o.OnChange == nil {
		o.OnChange = func() {}
	}
	s := &Server{
		options: o, metrics: metrics.New(), audit: newRecorder(o), journal: newJournal(o),
		tokens: tokenStore{}, running: map[string]runningInstance{}, demos: map[string]runningDemo{},
	}
	s.life, s.stop = context.WithCancel(context.Background())
	s.current.Store(&state{offer: &endpoint.Offer{Replaced: make(chan struct{})}})
	s.watcher = s.newWatcher(o.OnChange)
	s.options.OnChange = func() {
		s.watcher.Nudge()
		o.OnChange()
	}
	s.guard = newGuard(s.options, s.audit, s.journal, s.metrics)
	s.guard.Rules = func() *scrub.Rules { return s.current.Load().masks }
	title := "aap-mcp"
	if s.isDemo() {
		title += " (demo)"
	}
	s.skills = skills.New(o.Logger, s.refresh)
	s.endpoint = endpoint.New(endpoint.Options{
		Name: "aap", Title: title, Version: Version,
		Guard: s.guard, Metrics: s.metrics, Logger: o.Logger, Prove: o.Prove, Admit: s.admit,
		Instructions: s.instructions,
		Extend:       s.skills.Install, Skills: s.hasWindow() || o.Settings.Skills.Path != "",
		Offer: func() *endpoint.Offer { return s.current.Load().offer },
	})
	return s
}

func (s *Server) hasWindow() bool { return s.options.Approver != nil }

func newJournal(o Options) *journal.Journal {
	if o.JournalDir == "" || o.JournalKey == nil {
		return journal.New()
	}
	return journal.Open(o.JournalDir, o.JournalKey)
}

// loadJournal does not wait, since the keychain may.
func (s *Server) loadJournal() {
	go func() {
		if s.journal.Load() {
			s.options.OnChange()
		}
	}()
}

func newGuard(o Options, audit *recorder, j *journal.Journal, m *metrics.Metrics) *guard.Guard {
	return guard.New(guard.Options{
		Approver: o.Approver, Logger: o.Logger, OnChange: o.OnChange,
		Audit: audit.append, Journal: j,
		Observe: func(r activity.Record) {
			m.Call(r)
			if o.Stats != nil {
				o.Stats.Add(r)
			}
		},
	})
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

// Reload checks the connections, the audit log and the keys of waiting calls,
// and reads the specs and skills, again.
func (s *Server) Reload() {
	s.skills.Reload()
	s.update(func() {
		_ = s.configure() // a bad CA file shows as an untrusted certificate
		for _, running := range s.running {
			running.Reload()
		}
	})
	s.audit.recheck.Raise()
	s.loadJournal()
}

// Pause refuses one client's calls, or with an empty id everyone's.
func (s *Server) Pause(clientID string, paused bool) { s.guard.Pause(clientID, paused) }

// Revoke ends a grant.
func (s *Server) Revoke(grantID string) { s.guard.Revoke(grantID) }

// Close denies all that waits, and stops.
func (s *Server) Close() {
	s.guard.Close()
	s.mu.Lock() // so that no instance starts after the wait has begun
	s.stop()
	s.mu.Unlock()
	s.skills.Close()
	s.endpoint.Close()
	s.workers.Wait()
}
