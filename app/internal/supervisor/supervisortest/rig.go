// Package supervisortest runs a real Supervisor in a scratch home folder, with a keychain in memory.
package supervisortest

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/natefinch/atomic"

	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// Rig is a Supervisor and what surrounds it. Set Demo and Approver before Start.
type Rig struct {
	*supervisor.Supervisor
	Dir      string
	Demo     bool
	Approver approval.Approver
	t        *testing.T

	mu          sync.Mutex
	tokens      map[keychain.Entry]string
	log         []byte
	broken      error
	muzzled     error
	frozen      sync.RWMutex // held while the keychain does not answer
	calls, port int
}

// New writes the settings file, and starts nothing yet.
func New(t *testing.T, settings string) *Rig {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR"} {
		t.Setenv(name, home)
	}
	r := &Rig{Dir: t.TempDir(), t: t, tokens: map[keychain.Entry]string{}}
	r.Write(settings)
	return r
}

// Start starts the Supervisor, or starts it again. Unless env is given, the system chooses the port.
func (r *Rig) Start(env config.Env) {
	r.t.Helper()
	if r.Supervisor != nil {
		r.Close()
	}
	if env == nil {
		env = config.Env{}
	}
	if env["MCP_PORT"] == "" {
		env["MCP_PORT"] = "0"
	}
	var err error
	r.Supervisor, err = supervisor.Start(supervisor.Options{
		Dir: r.Dir, Env: env, Demo: r.Demo, Approver: r.Approver, Beacon: beacon{r},
		Logger: slog.New(slog.NewTextHandler(logWriter{r}, nil)),
		Keychain: supervisor.Keychain{Get: r.get, Unlock: r.get, Set: r.set,
			Delete: func(ctx context.Context, entry keychain.Entry) error { return r.set(ctx, entry, "") }},
	})
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(r.Close)
}

// Write replaces the settings file, as an editor does.
func (r *Rig) Write(settings string) {
	r.t.Helper()
	if err := atomic.WriteFile(filepath.Join(r.Dir, config.FileName), strings.NewReader(settings+"\n")); err != nil {
		r.t.Fatal(err)
	}
}

// Read returns the settings file.
func (r *Rig) Read() string {
	content, _ := os.ReadFile(filepath.Join(r.Dir, config.FileName))
	return string(content)
}

// Wait returns the first Snapshot that is wanted.
func (r *Rig) Wait(wanted func(supervisor.Snapshot) bool) supervisor.Snapshot {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		if s := r.Snapshot(); wanted(s) {
			return s
		} else if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting: AAP %+v, problems %+v, held %+v", s.AAP, s.Problems, s.Held)
		}
	}
}

func locked[T any](r *Rig, f func() T) T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return f()
}

// Store puts a token in the keychain, or with "" removes it.
func (r *Rig) Store(url, token string) { r.StoreFor("", url, token) }

// StoreFor is Store for an added instance, whose name is given in lower case and with _ for -.
func (r *Rig) StoreFor(name, url, token string) {
	entry := keychain.Entry{Instance: name, Address: url}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tokens[entry] = token
}

// Break makes every keychain call fail with err, or with nil work again.
func (r *Rig) Break(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.broken = err
}

// Freeze makes reads of the keychain block until thaw is called.
func (r *Rig) Freeze() (thaw func()) {
	r.frozen.Lock()
	thaw = sync.OnceFunc(r.frozen.Unlock)
	r.t.Cleanup(thaw)
	return thaw
}

// Muzzle makes telling bridges the port fail with err, or with nil work again.
func (r *Rig) Muzzle(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.muzzled = err
}

// Stored returns what the keychain has for url.
func (r *Rig) Stored(url string) string { return r.StoredFor("", url) }

// StoredFor is Stored for an added instance.
func (r *Rig) StoredFor(name, url string) string {
	return locked(r, func() string { return r.tokens[keychain.Entry{Instance: name, Address: url}] })
}

// KeychainCalls counts the Supervisor's calls of the keychain.
func (r *Rig) KeychainCalls() int { return locked(r, func() int { return r.calls }) }

// Logged returns the app's log.
func (r *Rig) Logged() string { return locked(r, func() string { return string(r.log) }) }

// Port returns what bridges were last told.
func (r *Rig) Port() int { return locked(r, func() int { return r.port }) }

func (r *Rig) get(_ context.Context, entry keychain.Entry) (string, error) {
	r.frozen.RLock()
	defer r.frozen.RUnlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls++
	switch {
	case r.broken != nil:
		return "", r.broken
	case r.tokens[entry] == "":
		return "", keychain.ErrNone
	}
	return r.tokens[entry], nil
}

func (r *Rig) set(_ context.Context, entry keychain.Entry, token string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls++
	if r.broken == nil {
		r.tokens[entry] = token
	}
	return r.broken
}

type logWriter struct{ r *Rig }

func (w logWriter) Write(line []byte) (int, error) {
	w.r.mu.Lock()
	defer w.r.mu.Unlock()
	w.r.log = append(w.r.log, line...)
	return len(line), nil
}

type beacon struct{ r *Rig }

func (beacon) Prove(string) string { return "" }

func (b beacon) Publish(port int) error {
	b.r.mu.Lock()
	defer b.r.mu.Unlock()
	if b.r.muzzled == nil {
		b.r.port = port
	}
	return b.r.muzzled
}
