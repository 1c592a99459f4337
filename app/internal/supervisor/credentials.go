package supervisor

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/app/internal/tokens"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// This file keeps what the keychain said about each instance. Its methods expect s.mu to be held.

// Keychain holds one token for each entry, as package keychain does.
type Keychain = tokens.Keychain

// credential is what is known about one keychain entry.
type credential struct {
	token     string
	err       error
	pending   bool   // the keychain has not answered for the first time yet
	unsaved   bool   // the keychain refused the token, so it lives in memory alone
	forgotten string // a token that the person gave up, and that the keychain may still hold
	version   int    // tells changes and reads apart, so that a slow read cannot undo a later one

	info      server.TokenInfo
	described bool // info is as complete as it gets, or the instance is being asked
}

// keychainFailed reports whether the keychain could not even say that it has no token.
func keychainFailed(err error) bool { return err != nil && !errors.Is(err, keychain.ErrNone) }

// forServer tells a caller's model why there is no token, unless none was ever stored.
func (c credential) forServer() server.Credential {
	const advice = "Ask the user to open the aap-mcp window and unlock the keychain there, then call again"
	switch {
	case c.pending:
		return server.Credential{Err: server.ErrTokenPending}
	case c.token == "" && keychainFailed(c.err):
		return server.Credential{Err: fmt.Errorf("%w. %s", c.err, advice)}
	}
	return server.Credential{Token: c.token}
}

// ownsEntry is false for an instance with no address, and for a service that was
// given another's address, where it would find that one's token.
func ownsEntry(settings config.Settings, instance config.Instance) bool {
	for _, other := range settings.AllInstances() {
		if other.ID == instance.ID {
			break
		}
		if keychain.EntryOf(other) == keychain.EntryOf(instance) {
			return false
		}
	}
	return instance.URL != ""
}

// tokenHolders returns the instances whose tokens are needed.
func (s *Supervisor) tokenHolders() []config.Instance {
	return slices.DeleteFunc(s.file.settings.AllInstances(), func(instance config.Instance) bool {
		return s.inDemo() || !instance.InUse() || !ownsEntry(s.file.settings, instance)
	})
}

func (s *Supervisor) credentialOf(instance config.Instance) credential {
	if s.inDemo() || !ownsEntry(s.file.settings, instance) {
		return credential{err: keychain.ErrNone}
	}
	return s.credentials[keychain.EntryOf(instance)]
}

// gatherCredentials returns the tokens known so far, and starts to read those that are not.
func (s *Supervisor) gatherCredentials() server.Credentials {
	s.dropUnusedCredentials()
	gathered := server.Credentials{}
	for _, instance := range s.tokenHolders() {
		entry := keychain.EntryOf(instance)
		if _, known := s.credentials[entry]; !known {
			s.credentials[entry] = credential{pending: true}
			s.readToken(entry)
		}
		gathered[instance.ID] = s.credentials[entry].forServer()
	}
	return gathered
}

// dropUnusedCredentials keeps a token in memory no longer than its instance is at its address.
func (s *Supervisor) dropUnusedCredentials() {
	if s.inDemo() {
		return
	}
	used := map[keychain.Entry]bool{}
	for _, instance := range s.file.settings.AllInstances() {
		used[keychain.EntryOf(instance)] = true
	}
	maps.DeleteFunc(s.credentials, func(entry keychain.Entry, _ credential) bool { return !used[entry] })
}

func (s *Supervisor) keep(entry keychain.Entry, c credential) {
	s.lastVersion++
	c.version = s.lastVersion
	s.credentials[entry] = c
}

// unreadEntries returns those that the keychain failed to read.
func (s *Supervisor) unreadEntries() []keychain.Entry {
	var entries []keychain.Entry
	for _, instance := range s.tokenHolders() {
		if c := s.credentialOf(instance); keychainFailed(c.err) && !c.unsaved {
			entries = append(entries, keychain.EntryOf(instance))
		}
	}
	return entries
}

// keychainDown reports whether reading again may help, as when the keychain
// starts after the app. Only on Linux is a read sure not to prompt.
func (s *Supervisor) keychainDown() bool {
	return runtime.GOOS == "linux" && len(s.unreadEntries()) > 0
}

func (s *Supervisor) retryUnreadTokens() {
	for _, entry := range s.unreadEntries() {
		s.readToken(entry)
	}
}

func (s *Supervisor) rereadTokens() {
	if s.inDemo() {
		return
	}
	for entry := range s.credentials {
		s.readToken(entry)
	}
}

// readToken asks the keychain in the background, since a frozen one blocks.
func (s *Supervisor) readToken(entry keychain.Entry) {
	s.keep(entry, s.credentials[entry])
	version := s.lastVersion
	go func() {
		token, err := s.store.Keychain.Get(s.ctx, entry)
		_ = s.update(func() error {
			// Requests wait for the first answer, whichever read it comes from.
			if c := s.credentials[entry]; c.version == version || c.pending {
				s.takeAnswer(entry, token, err)
			}
			return nil
		})
	}()
}

func (s *Supervisor) takeAnswer(entry keychain.Entry, token string, err error) {
	old := s.credentials[entry]
	removed := errors.Is(err, keychain.ErrNone) && !old.unsaved
	switch {
	case old.token != "" && err != nil && !removed:
		return // a token in use outlasts a keychain that locks later
	case old.forgotten != "" && (token == old.forgotten || keychainFailed(err)):
		return
	}
	next := credential{token: token, err: err, version: old.version}
	if token == old.token {
		next.info = old.info
		next.described = old.described
	}
	s.credentials[entry] = next
	if old.pending || token != old.token || fmt.Sprint(err) != fmt.Sprint(old.err) {
		s.apply()
	}
	s.retryIfNeeded()
}
