package supervisor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/app/internal/tokens"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// plainHTTPTime is short, since the person has already waited for HTTPS to fail.
const plainHTTPTime = 5 * time.Second

// Entered is the outcome of entering an address with a token or a password.
type Entered struct {
	server.Connection
	Notes []string // what else changed, or was left undone, in whole sentences
}

// newToken is a token that was tested, and stored if it works.
type newToken struct {
	credential credential
	connection server.Connection
	replaced   tokens.Retired
}

// Connect tests an address and a token. If they work it saves the address, and
// the token in the keychain. Otherwise the Connection says why not.
func (s *Supervisor) Connect(id, address, token string) (Entered, error) {
	return s.enter(id, address, func(settings config.Settings, target config.Instance) (newToken, error) {
		token, err := CleanToken(token)
		if err != nil {
			return newToken{}, err
		}
		got := newToken{connection: server.Check(s.ctx, settings, target, token)}
		if got.connection.State == server.Connected {
			got.credential, got.replaced = s.save(settings, target, token)
		}
		return got, nil
	})
}

// SignIn is Connect with a token that it makes. The password is kept nowhere.
func (s *Supervisor) SignIn(id, address string, login server.Login) (Entered, error) {
	return s.enter(id, address, func(settings config.Settings, target config.Instance) (newToken, error) {
		made, err := s.store.SignIn(s.ctx, settings, target, login)
		return newToken{credential{token: made.Token}, made.Connection, made.Replaced}, err
	})
}

// save returns a token that the keychain refuses too, to be used until the app quits.
func (s *Supervisor) save(
	settings config.Settings, instance config.Instance, token string,
) (credential, tokens.Retired) {
	replaced, err := s.store.Save(s.ctx, settings, instance, token)
	return credential{token: token, err: err, unsaved: err != nil}, replaced
}

// enter puts an address in force, with the token that obtain gets for it.
func (s *Supervisor) enter(
	id, address string, obtain func(config.Settings, config.Instance) (newToken, error),
) (entered Entered, err error) {
	var target config.Instance
	check := func(t *task) (err error) {
		if err := needsKeychain(t); err != nil {
			return err
		}
		target, err = s.atAddress(t.instance, address)
		return err
	}
	err = s.runTask(id, "", check, func(t *task) error {
		got, err := obtain(t.settings, target)
		if got.connection.State == server.Unreachable && !strings.Contains(address, "://") {
			if err := s.checkNotPlainHTTP(t.settings, target); err != nil {
				return err
			}
		}
		entered.Connection = got.connection
		if err != nil || got.connection.State != server.Connected {
			return err
		}
		moves := keychain.EntryOf(target) != keychain.EntryOf(t.instance)
		err = s.commit(t, func() (err error) {
			if moves {
				entered.Notes, err = s.move(t.instance.ID, target.URL)
			}
			if err == nil {
				s.keep(keychain.EntryOf(target), got.credential)
			}
			return err
		})
		switch {
		case err != nil && moves: // no instance would ever use the token, or let the person forget it
			return errors.Join(err, got.replaced.Err, s.discardToken(t.settings, target))
		case moves:
			entered.note(s.discardToken(t.settings, t.instance))
		}
		entered.note(got.replaced.Err)
		return err
	})
	return entered, err
}

// checkNotPlainHTTP finds out whether an AAP that was taken to serve HTTPS answers over plain HTTP.
// It sends no token, and leaves that choice to the person.
func (s *Supervisor) checkNotPlainHTTP(settings config.Settings, target config.Instance) error {
	if !server.CanSignIn(target.Kind) { // the check of any other service sends nothing without a token
		return nil
	}
	ctx, cancel := context.WithTimeout(s.ctx, plainHTTPTime)
	defer cancel()
	target.URL = strings.Replace(target.URL, "https://", "http://", 1)
	if server.Check(ctx, settings, target, "").State != server.NoToken {
		return nil
	}
	return fmt.Errorf("it answers only over plain HTTP, which sends the token unencrypted. "+
		"If you accept that, enter %s", target.URL)
}

func (e *Entered) note(leftUndone error) {
	if leftUndone != nil {
		e.Notes = append(e.Notes, "About the earlier token: "+leftUndone.Error())
	}
}

// TokenPage returns the web page where a person makes a token, at an address that need not be saved yet.
func (s *Supervisor) TokenPage(id, address string) (string, error) {
	snap := s.Snapshot()
	if snap.Demo {
		return "", errors.New("the demo needs no token")
	}
	instance, _ := snap.Settings.FindInstance(id)
	var err error
	instance.URL, err = CleanAddress(address)
	if err != nil {
		return "", err
	}
	return server.TokenPage(s.ctx, snap.Settings, instance), nil
}

// Unlock lets the system ask for the keychain's password, then reads an
// instance's token, or saves one that could not be saved before.
func (s *Supervisor) Unlock(id string) error {
	return s.runTask(id, "", needsKeychain, func(t *task) error {
		entry := keychain.EntryOf(t.instance)
		token, err := s.store.Keychain.Unlock(s.ctx, entry)
		if keychainFailed(err) {
			return err
		}
		read := credential{token: token, err: err}
		var replaced tokens.Retired
		if t.credential.unsaved {
			read, replaced = s.save(t.settings, t.instance, t.credential.token)
		}
		return errors.Join(replaced.Err, s.commit(t, func() error {
			s.keep(entry, read)
			s.retryUnreadTokens() // the other instances were behind the same lock
			return nil
		}))
	})
}

// Forget stops using an instance's token, removes it from the keychain, and revokes it if we made it.
func (s *Supervisor) Forget(id string) error {
	return s.runTask(id, "", needsKeychain, func(t *task) error {
		if !ownsEntry(t.settings, t.instance) {
			return nil
		}
		drop := func(forgotten string) error {
			return s.commit(t, func() error {
				s.keep(keychain.EntryOf(t.instance), credential{err: keychain.ErrNone, forgotten: forgotten})
				return nil
			})
		}
		// Its use ends at once, though the keychain or the server may take a while.
		if err := drop(t.credential.token); err != nil {
			return err
		}
		if err := s.discardToken(t.settings, t.instance); err != nil {
			return fmt.Errorf("aap-mcp no longer uses it, but %w", err)
		}
		return drop("")
	})
}

// discardToken removes an instance's token from the keychain, and revokes it if we made it.
func (s *Supervisor) discardToken(settings config.Settings, instance config.Instance) error {
	if !ownsEntry(settings, instance) {
		return nil
	}
	retired, err := s.store.Forget(s.ctx, settings, instance)
	if keychainFailed(err) {
		return errors.Join(fmt.Errorf("the token may still be in the keychain: %w", err), retired.Err)
	}
	return retired.Err
}
