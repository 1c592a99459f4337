// Package supervisor keeps the tray app's server running with the right
// settings and tokens, and sums its state up in a Snapshot. It draws nothing.
package supervisor

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/aap-mcp/aap-mcp/app/internal/autostart"
	"github.com/aap-mcp/aap-mcp/app/internal/clients"
	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/app/internal/keys"
	"github.com/aap-mcp/aap-mcp/app/internal/tokens"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// Options set a Supervisor up.
type Options struct {
	Dir      string // for settings, client keys and logs
	CacheDir string // for compiled tools; may be empty
	Env      config.Env
	Demo     bool
	Crash    string // the report that the last run left, if it crashed
	Approver approval.Approver
	Keychain Keychain
	Beacon   Beacon
	Logger   *slog.Logger
}

// Beacon tells bridges where the server is, and proves that it is ours.
type Beacon interface {
	Publish(port int) error
	Prove(challenge string) string
}

// Supervisor owns the server. Its methods may be called from any goroutine.
type Supervisor struct {
	opts    Options
	keys    *keys.Store
	store   tokens.Store
	ctx     context.Context
	stop    context.CancelFunc
	changed chan struct{}

	mu           sync.Mutex
	demoDir      string // holds the demo's settings and audit log; empty outside the demo
	file         settingsFile
	credentials  map[keychain.Entry]credential // so that no token can reach another instance or address
	lastVersion  int                           // of a credential
	tasks        []*task
	hours        map[string]hour // by instance ID
	hourLength   time.Duration   // shorter in tests
	toolsChanged time.Time
	crash        string
	atLogin      bool
	clients      []clients.Status
	httpClients  []HTTPClient
	firstUsed    map[string]time.Time // by client ID
	attention    server.Attention
	process      process
}

// Start reads the settings and starts the server. What goes wrong with either
// shows as a Problem, since the person needs the window to fix it.
func Start(opts Options) (*Supervisor, error) {
	if err := os.MkdirAll(opts.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the settings folder: %w", err)
	}
	s := &Supervisor{
		opts: opts, keys: keys.Open(opts.Dir), changed: make(chan struct{}, 1),
		store: tokens.Store{Dir: opts.Dir, Keychain: opts.Keychain}, credentials: map[keychain.Entry]credential{},
		hours: map[string]hour{}, hourLength: time.Hour, crash: opts.Crash,
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	if err := s.SetDemo(opts.Demo); err != nil {
		s.stop()
		return nil, err
	}
	context.AfterFunc(s.ctx, s.watch(s.keys.File(), s.keysChanged))
	s.Refresh()
	go s.watchTokenEnds()
	return s, nil
}

// Changed signals that Snapshot may differ from the last one. It suits one receiver.
func (s *Supervisor) Changed() <-chan struct{} { return s.changed }

func (s *Supervisor) notify() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// update runs change under the lock, unless the Supervisor has closed.
func (s *Supervisor) update(change func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.ctx.Err(); err != nil {
		return err
	}
	defer s.notify()
	return change()
}

// Close stops the server, which denies all that waits.
func (s *Supervisor) Close() {
	_ = s.update(func() error {
		s.stop()
		s.end()
		return nil
	})
}

func (s *Supervisor) files() Files {
	dir := s.opts.Dir
	if s.inDemo() {
		dir = s.demoDir
	}
	return Files{
		Settings: filepath.Join(dir, config.FileName),
		Audit:    filepath.Join(dir, "logs", "audit.jsonl"),
		Logs:     filepath.Join(s.opts.Dir, "logs"),
		Skills:   filepath.Join(dir, "skills"),
	}
}

// Refresh looks again at what other programs change without telling: the
// clients' files, the client keys and the login item.
func (s *Supervisor) Refresh() {
	_ = s.update(func() error {
		s.listClients()
		s.atLogin = autostart.Enabled()
		return nil
	})
}

// withServer calls use if the server runs.
func (s *Supervisor) withServer(use func(*server.Server)) error {
	return s.update(func() error {
		if s.process.server == nil {
			return fmt.Errorf("the server is not running: %w", cmp.Or(s.process.serverErr, s.file.err))
		}
		use(s.process.server)
		return nil
	})
}

// Pause refuses the calls of one client, or with "" of all, until it is undone.
func (s *Supervisor) Pause(clientID string, paused bool) error {
	return s.withServer(func(srv *server.Server) { srv.Pause(clientID, paused) })
}

// RevokeGrant ends a grant early.
func (s *Supervisor) RevokeGrant(id string) error {
	return s.withServer(func(srv *server.Server) { srv.Revoke(id) })
}

// Reload checks connections, specs and skills again now.
func (s *Supervisor) Reload() error {
	return s.withServer((*server.Server).Reload)
}

// ForgetCrash takes the last crash off the list of problems.
func (s *Supervisor) ForgetCrash() error {
	return s.update(func() error {
		s.crash = ""
		return nil
	})
}

// SetAtLogin adds or removes the login item.
func (s *Supervisor) SetAtLogin(on bool) error {
	defer s.Refresh()
	return autostart.Set(on)
}
