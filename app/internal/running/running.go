// Package running lets one app run for each user, and lets other processes find,
// recognise, start and raise it. They meet in an owner-only folder.
package running

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

// ErrRunning means that another process is the app.
var ErrRunning = errors.New("aap-mcp is already running")

const (
	lockFile   = "app.lock"
	recordFile = "app.json"
	raiseFile  = "raise" // empty; the app removes it and shows its window

	formatVersion = 1
	pollInterval  = 250 * time.Millisecond
)

func path(dir, name string) string { return filepath.Join(dir, "run", name) }

// record is what the app tells other processes.
type record struct {
	Version int      `json:"version"`
	PID     int      `json:"pid"`
	Port    int      `json:"port"`    // 0 while it does not listen
	Secret  string   `json:"secret"`  // new for each port; it never leaves the folder
	Desktop []string `json:"desktop"` // the variables that lead to the user's display
}

func readRecord(dir string) record {
	var r record
	data, _ := os.ReadFile(path(dir, recordFile))
	if json.Unmarshal(data, &r) != nil || r.Version != formatVersion {
		return record{}
	}
	return r
}

// proof covers the port, so a stranger on another port gains nothing by passing a challenge on.
func (r record) proof(challenge string) string {
	if r.Port == 0 {
		return ""
	}
	mac := hmac.New(sha256.New, []byte(r.Secret))
	fmt.Fprintf(mac, "%d\n%s", r.Port, challenge)
	return hex.EncodeToString(mac.Sum(nil))
}

// App is this process's claim to be the app.
type App struct {
	dir  string
	lock *flock.Flock
	stop context.CancelFunc

	mu     sync.Mutex
	record record
}

// Claim makes this process the app, or returns ErrRunning. onRaise runs, on
// another goroutine, when a second launch asks for the window.
func Claim(dir string, onRaise func()) (*App, error) {
	if err := os.MkdirAll(path(dir, ""), 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the settings folder: %w", err)
	}
	// Alive holds the lock for an instant, so one try is not enough.
	wait, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	lock := flock.New(path(dir, lockFile))
	if _, err := lock.TryLockContext(wait, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrRunning
	} else if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	ctx, stop := context.WithCancel(context.Background())
	a := &App{dir: dir, lock: lock, stop: stop}
	_ = os.Remove(path(dir, raiseFile))
	// This clears what a crash left. If it fails, so does the Publish that matters.
	_ = a.Publish(0)
	go a.watch(ctx, onRaise)
	return a, nil
}

func (a *App) watch(ctx context.Context, onRaise func()) {
	ticks := time.Tick(pollInterval)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if os.Remove(path(a.dir, raiseFile)) == nil && onRaise != nil {
			onRaise()
		}
	}
}

// Publish tells bridges the port. Call it after listening and before serving,
// and with 0 before giving a port up.
func (a *App) Publish(port int) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.record = record{formatVersion, os.Getpid(), port, rand.Text(), pick(os.Environ(), desktopVariables)}
	data, _ := json.Marshal(a.record)
	file := path(a.dir, recordFile)
	if atomic.WriteFile(file, bytes.NewReader(data)) == nil {
		return nil
	}
	if err := overwrite(file, data); err != nil {
		_ = os.Remove(file) // its old secret would make this app look like a stranger
		return fmt.Errorf("cannot tell clients the port: %w", err)
	}
	return nil
}

// overwrite reuses the space that a file has, which works on most full disks.
// A bridge that reads it half written finds no port, and looks again.
func overwrite(file string, data []byte) error {
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return cmp.Or(err, f.Truncate(int64(len(data))), f.Close())
}

// Prove answers a challenge as only this app, on its published port, can.
func (a *App) Prove(challenge string) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.record.proof(challenge)
}

// Close gives the claim up.
func (a *App) Close() {
	a.stop()
	if a.lock.Locked() {
		_ = a.Publish(0)
		_ = a.lock.Close()
	}
}

// Alive reports whether some process is the app.
func Alive(dir string) bool {
	lock := flock.New(path(dir, lockFile))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// Raise asks the running app to show its window.
func Raise(dir string) error { return os.WriteFile(path(dir, raiseFile), nil, 0o600) }
