// Package supervisortest runs a real Supervisor in a scratch home folder, with a keychain in memory.
package supervisortest

import (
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
	frozen      sync.RWMutex // held while the keychain does not answer
	publishErr  error
	intercept   func(KeychainCall) error
	calls, port int
}

// New writes the settings file, and starts nothing yet.
func New(t *testing.T, settings string) *Rig {
	home := t.TempDir()
	for _, name := range []string{
		"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR",
	} {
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
		Logger:   slog.New(slog.NewTextHandler(logWriter{r}, nil)),
		Keychain: supervisor.Keychain{Get: r.get, Unlock: r.get, Set: r.set, Delete: r.delete},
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
		s := r.Snapshot()
		if wanted(s) {
			return s
		}
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting: problems %+v, held %+v, instances %+v", s.Problems, s.Held, s.Instances)
		}
	}
}

func locked[T any](r *Rig, f func() T) T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return f()
}

// BreakBeacon makes telling bridges the port fail with err, or with nil work again.
func (r *Rig) BreakBeacon(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.publishErr = err
}

// Logged returns the app's log.
func (r *Rig) Logged() string { return locked(r, func() string { return string(r.log) }) }

// Port returns what bridges were last told.
func (r *Rig) Port() int { return locked(r, func() int { return r.port }) }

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
	if b.r.publishErr == nil {
		b.r.port = port
	}
	return b.r.publishErr
}
