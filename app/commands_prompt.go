package app

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
)

// maxSecret is how much of a pipe is read.
const maxSecret = 2 * keychain.MaxToken

// prompter asks a person at a terminal, or reads what a pipe gives.
type prompter struct {
	in       io.Reader
	out      io.Writer
	terminal *os.File // in, if it is one
}

func newPrompter(in io.Reader, out io.Writer) prompter {
	p := prompter{in: in, out: out}
	if file, ok := in.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		p.terminal = file
	}
	return p
}

func (p prompter) line(ctx context.Context, question string) (string, error) {
	fmt.Fprintf(p.out, "%s: ", question)
	return interruptible(ctx, func() (string, error) { return bufio.NewReader(p.in).ReadString('\n') })
}

// secret reads a hidden line from a terminal, or all of a pipe.
func (p prompter) secret(ctx context.Context, question string) (string, error) {
	if p.terminal == nil {
		return interruptible(ctx, func() (string, error) {
			text := transform.NewReader(p.in, unicode.BOMOverride(transform.Nop))
			data, err := io.ReadAll(io.LimitReader(text, maxSecret))
			return string(data), err
		})
	}
	fd := int(p.terminal.Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	defer term.Restore(fd, state) //nolint:errcheck // Ctrl-C must not leave the echo off
	fmt.Fprintf(p.out, "%s (hidden): ", question)
	defer fmt.Fprintln(p.out)
	return interruptible(ctx, func() (string, error) {
		data, err := term.ReadPassword(fd)
		return string(data), err
	})
}

// password keeps spaces. It refuses what is plainly more than a password, since
// each wrong try counts toward locking the account.
func (p prompter) password(ctx context.Context, question string) (string, error) {
	text, err := p.secret(ctx, question)
	if err != nil {
		return "", fmt.Errorf("cannot read the password: %w", err)
	}
	password := strings.TrimRight(text, "\r\n")
	switch {
	case password == "":
		return "", errors.New("no password was given; it is read from the prompt or a pipe")
	case len(text) >= maxSecret || strings.ContainsAny(password, "\r\n"):
		return "", errors.New("give the password alone, on one line")
	}
	return password, nil
}

func interruptible(ctx context.Context, read func() (string, error)) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
