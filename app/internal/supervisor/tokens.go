package supervisor

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// Keychain holds one token per service URL, as package keychain does.
type Keychain struct {
	Get, Unlock func(ctx context.Context, entry keychain.Entry) (string, error)
	Set         func(ctx context.Context, entry keychain.Entry, token string) error
	Delete      func(ctx context.Context, entry keychain.Entry) error
}

// Service is a server that has an address and a token.
type Service string

// The values of Service.
const (
	AAP        Service = "AAP"
	Woodpecker Service = "Woodpecker"
)

// URL returns the service's address in settings.
func (v Service) URL(settings config.Settings) string {
	if v == Woodpecker {
		return settings.Woodpecker.URL
	}
	return settings.BaseURL
}

// Key returns the config key of the service's address.
func (v Service) Key() string {
	if v == Woodpecker {
		return KeyWoodpeckerURL
	}
	return KeyBaseURL
}

// Check tests a token at an address, with the TLS settings and timeout of settings.
func (v Service) Check(ctx context.Context, settings config.Settings, address, token string) server.Connection {
	if v == Woodpecker {
		settings.Woodpecker.URL = address
		return server.CheckWoodpecker(ctx, settings, token)
	}
	settings.BaseURL = address
	return server.CheckAAP(ctx, settings, token)
}

// credential is what the keychain last said about one URL.
type credential struct {
	token   string
	err     error
	pending bool // the keychain has not answered for the first time yet
	unsaved bool // the keychain refused it, so it lives in memory alone
	turn    int  // counts changes and reads, so that a slow read cannot undo a later one
}

var errDemo = errors.New("the demo leaves the keychain alone; leave the demo first")

// urls returns the addresses whose tokens are needed.
func (s *Supervisor) urls() []string {
	var urls []string
	settings := s.file.settings
	if s.demoDir == "" && settings.BaseURL != "" {
		urls = append(urls, settings.BaseURL)
	}
	if s.demoDir == "" && settings.Woodpecker.Enabled && settings.Woodpecker.URL != "" {
		urls = append(urls, settings.Woodpecker.URL)
	}
	return urls
}

// tokensFor returns the tokens known so far, and starts to read those that are not.
func (s *Supervisor) tokensFor(settings config.Settings) server.Tokens {
	if s.demoDir != "" {
		return server.Tokens{}
	}
	for _, url := range s.urls() {
		if _, known := s.tokens[url]; !known {
			s.tokens[url] = credential{pending: true}
			s.readToken(url)
		}
	}
	return server.Tokens{AAP: s.tokens[settings.BaseURL].token, Woodpecker: s.tokens[settings.Woodpecker.URL].token}
}

// whyMissing tells a caller's model why there is no token. It is nil if there
// is one, or if none was ever stored.
func (c credential) whyMissing() error {
	switch {
	case c.pending:
		return server.ErrTokenPending
	case c.token != "" || c.err == nil || errors.Is(c.err, keychain.ErrNone):
		return nil
	}
	return fmt.Errorf("%w. Ask the user to open the aap-mcp window and unlock the keychain there, then call again", c.err)
}

// tokenErrors says why tokensFor left a token out.
func (s *Supervisor) tokenErrors(settings config.Settings) server.TokenErrors {
	if s.demoDir != "" {
		return server.TokenErrors{}
	}
	return server.TokenErrors{
		AAP:        s.tokens[settings.BaseURL].whyMissing(),
		Woodpecker: s.tokens[settings.Woodpecker.URL].whyMissing(),
	}
}

// keychainDown reports whether reading again may help, as when the keychain
// starts after the app. Only on Linux is a read sure not to prompt.
func (s *Supervisor) keychainDown() bool {
	if runtime.GOOS != "linux" {
		return false
	}
	for _, url := range s.urls() {
		if c := s.tokens[url]; c.err != nil && !c.unsaved && !errors.Is(c.err, keychain.ErrNone) {
			return true
		}
	}
	return false
}

func (s *Supervisor) rereadTokens() {
	if s.demoDir != "" {
		return
	}
	for url := range s.tokens {
		s.readToken(url)
	}
}

// readToken asks the keychain in the background, since a frozen one blocks.
func (s *Supervisor) readToken(url string) {
	turn := s.keep(url, s.tokens[url])
	go func() {
		token, err := s.opts.Keychain.Get(s.ctx, keychain.Entry{Address: url})
		_ = s.update(func() error {
			now := s.tokens[url]
			removed := errors.Is(err, keychain.ErrNone) && !now.unsaved
			outdated := now.turn != turn && !now.pending // requests wait for the first answer, whichever it is
			// A token in use outlasts a keychain that locks later.
			if outdated || err != nil && now.token != "" && !removed {
				return nil
			}
			s.tokens[url] = credential{token: token, err: err, turn: now.turn}
			if now.pending || token != now.token || fmt.Sprint(err) != fmt.Sprint(now.err) {
				s.apply()
			}
			s.retryIfNeeded()
			return nil
		})
	}()
}

func (s *Supervisor) keep(url string, c credential) (turn int) {
	c.turn = s.tokens[url].turn + 1
	s.tokens[url] = c
	return c.turn
}

// Connect tests an address and a token. If they work it saves the address, and
// the token in the keychain. Otherwise the Connection says why not.
func (s *Supervisor) Connect(service Service, address, token string) (server.Connection, error) {
	snap := s.Snapshot()
	if snap.Demo {
		return server.Connection{}, errDemo
	}
	address, err := CleanAddress(address)
	if err != nil {
		return server.Connection{}, err
	}
	if token, err = CleanToken(token); err != nil {
		return server.Connection{}, err
	}
	connection := service.Check(s.ctx, snap.Settings, address, token)
	if connection.State != server.Connected {
		return connection, nil
	}
	if address != service.URL(snap.Settings) {
		if err := s.Set(service.Key(), address); err != nil {
			return connection, err
		}
	}
	return connection, s.store(address, token)
}

// store puts a token in force. If the keychain refuses it, that is a Problem.
func (s *Supervisor) store(url, token string) error {
	err := s.opts.Keychain.Set(s.ctx, keychain.Entry{Address: url}, token)
	return s.change(func() error {
		s.keep(url, credential{token: token, err: err, unsaved: err != nil})
		return nil
	})
}

// Unlock lets the system ask for the keychain's password, then reads the token,
// or saves one that could not be saved before.
func (s *Supervisor) Unlock(service Service) error {
	s.mu.Lock()
	url, demo := service.URL(s.file.settings), s.demoDir != ""
	old := s.tokens[url]
	s.mu.Unlock()
	if demo {
		return errDemo
	}
	token, err := s.opts.Keychain.Unlock(s.ctx, keychain.Entry{Address: url})
	switch {
	case err != nil && !errors.Is(err, keychain.ErrNone):
		return err
	case old.unsaved:
		return s.store(url, old.token)
	}
	return s.change(func() error {
		s.keep(url, credential{token: token, err: err})
		return nil
	})
}

// Forget stops using a service's token, and removes it from the keychain.
func (s *Supervisor) Forget(service Service) error {
	snap := s.Snapshot()
	if snap.Demo {
		return errDemo
	}
	url := service.URL(snap.Settings)
	err := s.opts.Keychain.Delete(s.ctx, keychain.Entry{Address: url})
	_ = s.change(func() error {
		s.keep(url, credential{err: keychain.ErrNone})
		return nil
	})
	if err != nil && !errors.Is(err, keychain.ErrNone) {
		return fmt.Errorf("the token is no longer in use, but may still be in the keychain: %w", err)
	}
	return nil
}
