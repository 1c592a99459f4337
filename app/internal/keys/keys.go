// Package keys stores the keys with which MCP clients call the app.
package keys

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"github.com/aap-mcp/aap-mcp/server"
)

const (
	fileName      = "client-keys.json"
	formatVersion = 1
	// How long to wait for another process. Every call reads the file, so a reader gives up soon.
	writerWait = 20 * time.Second
	readerWait = 100 * time.Millisecond
	noteWait   = 20 * time.Millisecond
)

// Key lets one client in.
type Key struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Secret  string    `json:"secret"`
	Created time.Time `json:"created"`
	// FirstUsed is when the client first connected. It is zero until then.
	FirstUsed time.Time `json:"first_used,omitzero"`
}

type document struct {
	Version int   `json:"version"`
	Keys    []Key `json:"keys"`
}

// Store is an owner-only file of keys. It keeps nothing in memory, so what
// another process changes counts at once.
type Store struct{ file string }

// Open returns the store in dir. Neither needs to exist yet.
func Open(dir string) *Store { return &Store{filepath.Join(dir, fileName)} }

// File is where the keys are.
func (s *Store) File() string { return s.file }

// Ensure returns the key of a client, and makes one if it has none.
func (s *Store) Ensure(id, name string) (Key, error) {
	key := Key{ID: id, Name: name, Secret: server.KeyPrefix + rand.Text(), Created: time.Now().UTC().Truncate(time.Second)}
	err := s.update(writerWait, func(keys []Key) []Key {
		if i := slices.IndexFunc(keys, withID(id)); i >= 0 {
			key = keys[i]
			return keys
		}
		return append(keys, key)
	})
	if err != nil {
		return Key{}, err
	}
	return key, nil
}

// Create makes a key for a new HTTP client.
func (s *Store) Create(name string) (Key, error) {
	return s.Ensure("http-"+strings.ToLower(rand.Text()[:10]), name)
}

// Revoke removes a client's key, if it has one.
func (s *Store) Revoke(id string) error {
	return s.update(writerWait, func(keys []Key) []Key { return slices.DeleteFunc(keys, withID(id)) })
}

// Get returns a client's key. Its Secret is empty if the client has none.
func (s *Store) Get(id string) (Key, error) {
	keys, err := s.List()
	if i := slices.IndexFunc(keys, withID(id)); i >= 0 {
		return keys[i], nil
	}
	return Key{}, err
}

// Lookup finds the client that holds a secret. A file that cannot be read admits nobody.
func (s *Store) Lookup(secret string) (id, name string, ok bool) {
	key, ok := s.holder(secret)
	return key.ID, key.Name, ok
}

// Admit is Lookup for a client that calls, and notes when it first does.
func (s *Store) Admit(secret string) (id, name string, ok bool) {
	key, ok := s.holder(secret)
	if ok && key.FirstUsed.IsZero() {
		// If the note cannot be saved, the next call tries again.
		_ = s.update(noteWait, func(keys []Key) []Key {
			if i := slices.Index(keys, key); i >= 0 {
				keys[i].FirstUsed = time.Now().UTC().Truncate(time.Second)
			}
			return keys
		})
	}
	return key.ID, key.Name, ok
}

func (s *Store) holder(secret string) (Key, bool) {
	keys, _ := s.List()
	for _, key := range keys {
		if secret != "" && subtle.ConstantTimeCompare([]byte(key.Secret), []byte(secret)) == 1 {
			return key, true
		}
	}
	return Key{}, false
}

// List returns every key, oldest first.
func (s *Store) List() ([]Key, error) {
	if _, err := os.Stat(s.file); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	// The file is replaced in one step, so a reader needs no lock for its own sake.
	// It takes one if it can, because Windows cannot replace a file that is open.
	if lock, err := s.lock((*flock.Flock).TryRLockContext, readerWait); err == nil {
		defer lock.Close()
	}
	return s.read()
}

func withID(id string) func(Key) bool {
	return func(key Key) bool { return key.ID == id }
}

// tryLock is TryLockContext or TryRLockContext.
type tryLock func(*flock.Flock, context.Context, time.Duration) (bool, error)

func (s *Store) lock(try tryLock, wait time.Duration) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	lock := flock.New(s.file + ".lock")
	_, err := try(lock, ctx, 2*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another process holds the lock %s; end or resume it, and try again", lock.Path())
	}
	if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", s.file, err)
	}
	return lock, nil
}

func (s *Store) read() ([]Key, error) {
	data, err := os.ReadFile(s.file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the client keys: %w", err)
	}
	var doc document
	err = json.Unmarshal(data, &doc)
	switch {
	case doc.Version > formatVersion:
		return nil, fmt.Errorf("%s was written by a newer aap-mcp; upgrade this one", s.file)
	case err != nil || doc.Version != formatVersion:
		// The parser's message could quote a key.
		return nil, fmt.Errorf("%s is damaged; delete it and register your clients again", s.file)
	}
	return doc.Keys, nil
}

func (s *Store) update(wait time.Duration, change func([]Key) []Key) error {
	if err := os.MkdirAll(filepath.Dir(s.file), 0o700); err != nil {
		return fmt.Errorf("cannot save the client keys: %w", err)
	}
	lock, err := s.lock((*flock.Flock).TryLockContext, wait)
	if err != nil {
		return err
	}
	defer lock.Close()
	before, err := s.read()
	if err != nil {
		return err
	}
	after := change(slices.Clone(before))
	if slices.Equal(before, after) {
		return nil
	}
	data, _ := json.MarshalIndent(document{formatVersion, after}, "", "  ")
	// The new file takes the old one's mode. A first one is owner-only already.
	_ = os.Chmod(s.file, 0o600)
	if err := atomic.WriteFile(s.file, bytes.NewReader(append(data, '\n'))); err != nil {
		return fmt.Errorf("cannot save the client keys, which are unchanged: %w", err)
	}
	return nil
}
