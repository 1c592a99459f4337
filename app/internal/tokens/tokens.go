// Package tokens makes, stores, replaces and revokes the token of an instance,
// in one way for the window and the commands.
package tokens

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// Keychain holds one token for each entry, as package keychain does.
type Keychain struct {
	Get, Unlock func(ctx context.Context, entry keychain.Entry) (string, error)
	Set         func(ctx context.Context, entry keychain.Entry, token string) error
	Delete      func(ctx context.Context, entry keychain.Entry) error
}

// Store is the keychain, and the notes on the tokens that we made. Its methods
// wait for the network and for the keychain's prompt. Each takes the instance
// with the address that the token is for, and settings only for their time limit.
type Store struct {
	Dir      string // the settings folder
	Keychain Keychain
}

// Open returns the store of a settings folder, with the system's keychain.
func Open(dir string) Store {
	return Store{dir, Keychain{Get: keychain.Get, Unlock: keychain.Unlock, Set: keychain.Set, Delete: keychain.Delete}}
}

// Retired says what became of a token that is no longer stored. It is zero unless we made that token.
type Retired struct {
	Revoked bool
	Err     error // why it is still valid, and where to delete it
}

// SignedIn is a new token that works and is stored.
type SignedIn struct {
	Token      string
	Info       server.TokenInfo
	Connection server.Connection
	Replaced   Retired
}

// SignIn makes a token, tests it and stores it in place of the instance's old
// one. After an error the old one is still stored, and a new one is revoked.
// If the instance cannot be reached, the Connection beside the error says so.
func (s Store) SignIn(
	ctx context.Context, settings config.Settings, instance config.Instance, login server.Login,
) (SignedIn, error) {
	// Not every token can revoke itself, so none is made until there is a place for it.
	old, err := s.Keychain.Unlock(ctx, keychain.EntryOf(instance))
	if err == nil || errors.Is(err, keychain.ErrNone) {
		err = os.MkdirAll(filepath.Join(s.Dir, notesFolder), 0o700)
	}
	if err != nil {
		return SignedIn{}, fmt.Errorf("no token was made, since it could not be stored: %w", err)
	}

	var made SignedIn
	made.Connection = server.Check(ctx, settings, instance, "")
	if c := made.Connection; c.State == server.Untrusted || c.State == server.Unreachable {
		return made, errors.New(c.Detail)
	}
	made.Token, made.Info, err = server.SignIn(ctx, settings, instance, login)
	if err != nil {
		return SignedIn{}, err
	}
	made.Connection = server.Check(ctx, settings, instance, made.Token)
	err = s.keep(ctx, instance, made)
	if err != nil {
		s.dropNote(made.Token)
		return SignedIn{}, withdraw(ctx, settings, instance, made, err)
	}
	made.Replaced = s.retire(ctx, settings, instance, old, made.Token)
	return made, nil
}

// keep writes the note first, so that a stored token of ours always has one.
func (s Store) keep(ctx context.Context, instance config.Instance, made SignedIn) error {
	if c := made.Connection; c.State != server.Connected {
		return fmt.Errorf("the new token does not work: %s: %s", c.State, c.Detail)
	}
	err := s.writeNote(made.Token, made.Info)
	if err == nil {
		err = s.Keychain.Set(ctx, keychain.EntryOf(instance), made.Token)
	}
	if err != nil {
		return fmt.Errorf("the new token could not be stored: %w", err)
	}
	return nil
}

// withdraw revokes a token that could not be kept, even if the person gave up meanwhile.
func withdraw(ctx context.Context, settings config.Settings, instance config.Instance, made SignedIn, why error) error {
	if made.Connection.State == server.Rejected { // its own word counts for nothing there
		page := server.TokenPage(ctx, settings, instance)
		return fmt.Errorf("%w. Delete token %d by hand, at %s", why, made.Info.ID, page)
	}
	err := server.RevokeToken(context.WithoutCancel(ctx), settings, instance, made.Token, made.Info)
	if err != nil {
		return fmt.Errorf("%w. It was not revoked: %w", why, err)
	}
	return fmt.Errorf("%w. It was revoked again", why)
}

// Save stores a token that the caller has tested, in place of the instance's old one.
// Its error is the keychain's.
func (s Store) Save(
	ctx context.Context, settings config.Settings, instance config.Instance, token string,
) (Retired, error) {
	old, err := s.current(ctx, instance)
	if err == nil {
		err = s.Keychain.Set(ctx, keychain.EntryOf(instance), token)
	}
	if err != nil || old == token {
		return Retired{}, err
	}
	return s.retire(ctx, settings, instance, old, token), nil
}

// Forget removes an instance's token, and revokes it if we made it. Its error is
// the keychain's: ErrNone if there was no token.
func (s Store) Forget(ctx context.Context, settings config.Settings, instance config.Instance) (Retired, error) {
	old, err := s.current(ctx, instance)
	if err != nil {
		return Retired{}, err
	}
	err = s.Keychain.Delete(ctx, keychain.EntryOf(instance))
	return s.retire(ctx, settings, instance, old, ""), err
}

// current reads the stored token, if it may be one that we made. Otherwise the read might prompt for nothing.
func (s Store) current(ctx context.Context, instance config.Instance) (string, error) {
	if !s.madeAny() {
		return "", nil
	}
	token, err := s.Keychain.Unlock(ctx, keychain.EntryOf(instance))
	if errors.Is(err, keychain.ErrNone) {
		return "", nil
	}
	return token, err
}

// retire revokes old if we made it. Where it may not revoke itself, its successor tries.
func (s Store) retire(
	ctx context.Context, settings config.Settings, instance config.Instance, old, successor string,
) Retired {
	info := s.Made(old)
	if !info.Made {
		return Retired{}
	}
	err := server.RevokeToken(ctx, settings, instance, old, info)
	// The refusal proves that old is still known there, so its id is no other token's.
	if errors.Is(err, server.ErrMayNotRevoke) && successor != "" &&
		server.RevokeToken(ctx, settings, instance, successor, info) == nil {
		err = nil
	}
	if err != nil {
		return Retired{Err: fmt.Errorf("the token that aap-mcp made was not revoked: %w", err)}
	}
	s.dropNote(old) // only now, since the keychain may have refused to let go of the token
	return Retired{Revoked: true}
}
