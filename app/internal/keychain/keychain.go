// Package keychain keeps one token for each instance and address in the system's keychain.
package keychain

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/zalando/go-keyring"
)

// The states that a person can tell apart and fix.
var (
	ErrNone        = errors.New("no token is stored")
	ErrLocked      = errors.New("the keychain is locked")
	ErrUnavailable = errors.New("the keychain is not available")
)

const (
	// service and Entry.account name an entry. Changing either loses every stored token.
	service = "aap-mcp"
	// MaxToken is the longest token, in bytes, that every system's keychain holds.
	MaxToken = 2560

	quietTimeout  = 20 * time.Second
	promptTimeout = 2 * time.Minute
)

type operation string

const (
	opGet    operation = "get"
	opUnlock operation = "unlock"
	opSet    operation = "set"
	opDelete operation = "delete"
)

type request struct {
	Op      operation
	Account string
	Token   string
}

// Get returns the token of an entry. On Linux it never prompts: a locked keychain is ErrLocked.
func Get(ctx context.Context, entry Entry) (string, error) {
	return do(ctx, opGet, entry, "")
}

// Unlock is Get, but may raise the system's prompt.
func Unlock(ctx context.Context, entry Entry) (string, error) {
	return do(ctx, opUnlock, entry, "")
}

// Set stores the token of an entry. It may raise the system's prompt.
func Set(ctx context.Context, entry Entry, token string) error {
	if token == "" || len(token) > MaxToken {
		return fmt.Errorf("a token has 1 to %d characters, and this one has %d", MaxToken, len(token))
	}
	_, err := do(ctx, opSet, entry, token)
	return err
}

// Delete removes the token of an entry, or returns ErrNone. It may raise the system's prompt.
func Delete(ctx context.Context, entry Entry) error {
	_, err := do(ctx, opDelete, entry, "")
	return err
}

func do(ctx context.Context, op operation, entry Entry, token string) (string, error) {
	name, err := entry.account()
	if err != nil {
		return "", err
	}
	timeout := promptTimeout
	if op == opGet {
		timeout = quietTimeout
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	token, err = dispatch(limited, request{op, name, token})
	switch {
	case err == nil:
		return token, nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case limited.Err() != nil:
		return "", fmt.Errorf("%w: it did not answer within %s", ErrUnavailable, timeout)
	}
	return "", err
}

// run makes the call in this process. It cannot be interrupted.
func (r request) run() (token string, err error) {
	switch r.Op {
	case opSet:
		err = keyring.Set(service, r.Account, r.Token)
	case opDelete:
		err = keyring.Delete(service, r.Account)
	default:
		token, err = keyring.Get(service, r.Account)
	}
	switch {
	case err == nil:
		return token, nil
	case errors.Is(err, keyring.ErrNotFound):
		return "", ErrNone
	}
	return "", fmt.Errorf("%w: %w", ErrUnavailable, err)
}
