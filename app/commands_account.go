package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/aap-mcp/aap-mcp/app/internal/doctor"
	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/app/internal/tokens"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// Account says whose token Login and Logout are about.
type Account struct {
	Woodpecker bool   // short for the Instance woodpecker
	URL        string // empty: the address in the settings
	Instance   string // its name; empty: the default one
	Username   string // if set, Login reads this user's password and has a token made
	Scope      string // of that token: read or write; empty: write if the instance's writes are on
}

// account is an Account with its settings read.
type account struct {
	file     string
	loaded   supervisor.Reading
	store    tokens.Store
	instance config.Instance // with the address that the command is about
	inForce  string          // the instance's address as the app uses it
}

func (who Account) instanceName() (string, error) {
	switch {
	case !who.Woodpecker:
		return cmp.Or(who.Instance, config.DefaultInstance), nil
	case who.Instance != "":
		return "", errors.New("give --instance or --woodpecker, not both")
	}
	return "woodpecker", nil
}

// open finds the instance. With orRemoved and an address, one that the settings no longer have will do.
func (who Account) open(orRemoved bool) (*account, error) {
	name, err := who.instanceName()
	if err != nil {
		return nil, err
	}
	dir, err := config.Dir()
	if err != nil {
		return nil, err
	}
	a := &account{file: filepath.Join(dir, config.FileName), store: tokens.Open(dir)}
	a.loaded, err = supervisor.ReadSettings(a.file, config.Environ())
	if err != nil {
		return nil, err
	}
	a.instance, err = doctor.FindInstance(a.loaded, name)
	if err != nil && orRemoved && who.URL != "" {
		a.instance = config.Instance{ID: name, Label: name, Kind: a.loaded.AllInstances()[0].Kind}
	} else if err != nil {
		return nil, err
	}
	a.inForce = a.instance.URL
	switch {
	case a.instance.Kind.Local:
		err = fmt.Errorf("%s runs on this computer, and has no token", a.instance.Label)
	case who.URL != "":
		a.instance.URL, err = supervisor.CleanAddress(who.URL)
	case a.loaded.Moving(a.instance.ID):
		const waits = "another %s address in the settings waits for a yes in the app's window; " +
			"say which one you mean with --url"
		err = fmt.Errorf(waits, a.instance.Label)
	}
	return a, err
}

func (a *account) noAddress() error {
	return fmt.Errorf("no %s address is set; give it with --url", a.instance.Label)
}

// place is the address, with the instance's name if another instance could have that address too.
func (a *account) place() string {
	if a.instance.Kind.Several && len(a.loaded.Instances) > 0 {
		return a.instance.URL + " (" + a.instance.Label + ")"
	}
	return a.instance.URL
}

// notify makes a running app read its tokens again, which it does whenever the settings file changes.
func (a *account) notify() {
	err := os.Chtimes(a.file, time.Time{}, time.Now())
	if !errors.Is(err, fs.ErrNotExist) {
		return
	}
	file, err := os.OpenFile(a.file, os.O_RDONLY|os.O_CREATE, 0o600) // the address came from a variable
	if err == nil {
		_ = file.Close()
	}
}

// Logout removes a token from the keychain, and revokes it if Login made it. It
// returns an error if such a token is still valid afterwards.
func Logout(ctx context.Context, out io.Writer, who Account) error {
	a, err := who.open(true)
	if err != nil {
		return err
	}
	if a.instance.URL == "" {
		return a.noAddress()
	}
	retired, err := a.store.Forget(ctx, a.loaded.Settings, a.instance)
	removed := "Removed the token for " + a.place()
	switch {
	case errors.Is(err, keychain.ErrNone):
		fmt.Fprintf(out, "No token is stored for %s.\n", a.place())
	case err != nil && retired.Revoked:
		return fmt.Errorf("the token is revoked, but is still in the keychain: %w", err)
	case err != nil:
		return fmt.Errorf("the token was not removed: %w\n%s", err, doctor.KeychainRemedy(a.instance, err))
	case retired.Revoked:
		fmt.Fprintln(out, removed+", and revoked it.")
	case retired.Err != nil:
		fmt.Fprintln(out, removed+".")
	default:
		fmt.Fprintf(out, "%s. It stays valid until you revoke it in %s.\n", removed, a.instance.Kind.Title)
	}
	a.notify()
	return retired.Err
}
