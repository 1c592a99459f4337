package supervisortest

import (
	"context"
	"sync"

	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
)

// KeychainCall is one use of the keychain by the Supervisor.
type KeychainCall struct {
	Op string // "get", "set" or "delete"
	keychain.Entry
}

// Store puts a token in the keychain, or with "" removes it.
func (r *Rig) Store(url, token string) { r.StoreFor("", url, token) }

// StoreFor is Store for an added instance, whose name is given in lower case and with _ for -.
func (r *Rig) StoreFor(name, url, token string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tokens[keychain.Entry{Instance: name, Address: url}] = token
}

// Stored returns what the keychain has for url.
func (r *Rig) Stored(url string) string { return r.StoredFor("", url) }

// StoredFor is Stored for an added instance.
func (r *Rig) StoredFor(name, url string) string {
	return locked(r, func() string { return r.tokens[keychain.Entry{Instance: name, Address: url}] })
}

// KeychainCalls counts the Supervisor's calls of the keychain.
func (r *Rig) KeychainCalls() int { return locked(r, func() int { return r.calls }) }

// Break makes every keychain call fail with err, or with nil work again.
func (r *Rig) Break(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.broken = err
}

// Intercept runs before ahead of each keychain call, which it may hold up or fail. Nil ends that.
func (r *Rig) Intercept(before func(KeychainCall) error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.intercept = before
}

// Freeze makes reads of the keychain block until thaw is called.
func (r *Rig) Freeze() (thaw func()) {
	r.frozen.Lock()
	thaw = sync.OnceFunc(r.frozen.Unlock)
	r.t.Cleanup(thaw)
	return thaw
}

// admit counts a call, and returns the error that the test wants for it.
func (r *Rig) admit(op string, entry keychain.Entry) error {
	r.mu.Lock()
	r.calls++
	err := r.broken
	before := r.intercept
	r.mu.Unlock()
	if err == nil && before != nil {
		return before(KeychainCall{op, entry})
	}
	return err
}

func (r *Rig) get(_ context.Context, entry keychain.Entry) (string, error) {
	r.frozen.RLock()
	defer r.frozen.RUnlock()
	if err := r.admit("get", entry); err != nil {
		return "", err
	}
	token := r.StoredFor(entry.Instance, entry.Address)
	if token == "" {
		return "", keychain.ErrNone
	}
	return token, nil
}

func (r *Rig) set(_ context.Context, entry keychain.Entry, token string) error {
	if err := r.admit("set", entry); err != nil {
		return err
	}
	r.StoreFor(entry.Instance, entry.Address, token)
	return nil
}

func (r *Rig) delete(_ context.Context, entry keychain.Entry) error {
	if err := r.admit("delete", entry); err != nil {
		return err
	}
	if r.StoredFor(entry.Instance, entry.Address) == "" {
		return keychain.ErrNone
	}
	r.StoreFor(entry.Instance, entry.Address, "")
	return nil
}
