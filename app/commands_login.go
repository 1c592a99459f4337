package app

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/aap-mcp/aap-mcp/app/internal/doctor"
	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// Account says whose token Login and Logout are about.
type Account struct {
	Woodpecker bool   // else AAP
	URL        string // empty: the address in the settings
}

// account is an Account with its settings read.
type account struct {
	file    string
	loaded  supervisor.Reading
	service supervisor.Service
	url     string
}

func (a Account) open() (account, error) {
	dir, err := config.Dir()
	if err != nil {
		return account{}, err
	}
	opened := account{file: filepath.Join(dir, config.FileName), service: supervisor.AAP}
	if a.Woodpecker {
		opened.service = supervisor.Woodpecker
	}
	if opened.loaded, err = supervisor.ReadSettings(opened.file, config.Environ()); err != nil {
		return account{}, err
	}
	opened.url = opened.service.URL(opened.loaded.Settings)
	if a.URL != "" {
		opened.url, err = supervisor.CleanAddress(a.URL)
	} else if opened.loaded.Moving(map[bool]string{false: config.DefaultInstance, true: "woodpecker"}[a.Woodpecker]) {
		err = fmt.Errorf("another %s address in the settings waits for a yes in the app's window; say which one you mean with --url", opened.service)
	}
	return opened, err
}

func (a account) noAddress() error {
	return fmt.Errorf("no %s address is set; give it with --url", a.service)
}

// notify makes a running app read its tokens again, which it does whenever the settings file changes.
func (a account) notify() {
	if errors.Is(os.Chtimes(a.file, time.Time{}, time.Now()), fs.ErrNotExist) { // the address came from a variable
		if file, err := os.OpenFile(a.file, os.O_RDONLY|os.O_CREATE, 0o600); err == nil {
			_ = file.Close()
		}
	}
}

const waitsForAYes = "This waits for a yes in the app's window: "

// Login reads a token from in, hidden if that is a terminal, and tests it. If it
// works, it goes to the keychain and its address to the settings.
func Login(ctx context.Context, in io.Reader, out io.Writer, who Account) error {
	a, err := who.open()
	if err != nil {
		return err
	}
	terminal, _ := in.(*os.File)
	if terminal != nil && !term.IsTerminal(int(terminal.Fd())) {
		terminal = nil
	}
	if a.url == "" {
		if terminal == nil {
			return a.noAddress()
		}
		fmt.Fprintf(out, "%s address: ", a.service)
		typed, err := interruptible(ctx, func() (string, error) { return bufio.NewReader(in).ReadString('\n') })
		if err != nil {
			return err
		}
		if a.url, err = supervisor.CleanAddress(typed); err != nil {
			return err
		}
	}
	token, err := a.readToken(ctx, in, terminal, out)
	if err != nil {
		return err
	}

	connection := a.service.Check(ctx, a.loaded.Settings, a.url, token)
	if connection.State != server.Connected {
		remedy := doctor.Remedy(a.service, connection.State)
		for _, change := range a.loaded.Held { // such as the proxy or the CA file that would have helped
			remedy += "\n" + waitsForAYes + change
		}
		return fmt.Errorf("nothing was stored: %s\n%s", doctor.Describe(connection), remedy)
	}
	if err := keychain.Set(ctx, keychain.Entry{Address: a.url}, token); err != nil {
		return fmt.Errorf("the token works but was not stored: %w\n%s", err, doctor.KeychainRemedy(a.service, err))
	}
	err = config.Set(a.file, a.url, strings.Split(a.service.Key(), ".")...)
	if err == nil && who.Woodpecker {
		err = config.Set(a.file, true, "woodpecker", "enabled")
	}
	a.notify()
	if err != nil {
		return fmt.Errorf("the token is stored, but not its address: %w", err)
	}
	fmt.Fprintf(out, "Logged in to %s. The token is in the keychain.\n", doctor.Describe(connection))
	if variable := a.loaded.Fixed[a.service.Key()]; variable != "" && a.url != a.service.URL(a.loaded.Settings) {
		fmt.Fprintf(out, "%s names another address, and wins wherever it is set.\n", variable)
	}
	if now, err := supervisor.ReadSettings(a.file, config.Environ()); err == nil {
		for _, change := range now.Held {
			fmt.Fprintln(out, waitsForAYes+change)
		}
	}
	return nil
}

func (a account) readToken(ctx context.Context, in io.Reader, terminal *os.File, out io.Writer) (string, error) {
	read := func() (string, error) {
		text := transform.NewReader(in, unicode.BOMOverride(transform.Nop))
		data, err := io.ReadAll(io.LimitReader(text, 2*keychain.MaxToken))
		return string(data), err
	}
	if terminal != nil {
		fd := int(terminal.Fd())
		state, err := term.GetState(fd)
		if err != nil {
			return "", err
		}
		defer term.Restore(fd, state) //nolint:errcheck // Ctrl-C must not leave the echo off
		fmt.Fprintf(out, "Token for %s (hidden): ", a.url)
		defer fmt.Fprintln(out)
		read = func() (string, error) {
			data, err := term.ReadPassword(fd)
			return string(data), err
		}
	}
	text, err := interruptible(ctx, read)
	if err != nil {
		return "", fmt.Errorf("cannot read the token: %w", err)
	}
	return supervisor.CleanToken(text)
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

// Logout removes a token from the keychain. It stays valid on its server.
func Logout(ctx context.Context, out io.Writer, who Account) error {
	a, err := who.open()
	if err != nil {
		return err
	}
	if a.url == "" {
		return a.noAddress()
	}
	switch err := keychain.Delete(ctx, keychain.Entry{Address: a.url}); {
	case errors.Is(err, keychain.ErrNone):
		fmt.Fprintf(out, "No token is stored for %s.\n", a.url)
	case err != nil:
		return fmt.Errorf("the token was not removed: %w\n%s", err, doctor.KeychainRemedy(a.service, err))
	default:
		fmt.Fprintf(out, "Removed the token for %s. It stays valid until you revoke it in %s.\n", a.url, a.service)
	}
	a.notify()
	return nil
}
