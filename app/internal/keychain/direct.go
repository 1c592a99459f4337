//go:build !linux

package keychain

import (
	"context"
	"errors"
	"io"
)

// ChildCommand is the hidden command that runs Serve.
const ChildCommand = "keychain-child"

// Remedy says what to do about ErrUnavailable, which here covers a locked keychain too.
const Remedy = "Check that the system's keychain is unlocked, and allow access if it asks."

// Serve fails: only Linux reaches the keychain through a child process.
func Serve(io.Reader, io.Writer) error {
	return errors.New("this command is not used on this system")
}

func dispatch(ctx context.Context, r request) (string, error) {
	var token string
	done := make(chan error, 1)
	go func() {
		var err error
		token, err = r.run()
		done <- err
	}()
	select {
	case err := <-done:
		return token, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
