package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/app/internal/doctor"
	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/app/internal/tokens"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// Login reads a token from in, hidden if that is a terminal, and tests it. With a
// Username it reads a password instead, and has a token made. If the token works,
// it goes to the keychain and its address to the settings.
func Login(ctx context.Context, in io.Reader, out io.Writer, who Account) error {
	a, err := who.open(false)
	if err != nil {
		return err
	}
	ask := newPrompter(in, out)
	err = who.checkLogin(a.instance.Kind)
	if err == nil && a.instance.URL == "" {
		err = a.askAddress(ctx, ask)
	}
	if err != nil {
		return err
	}
	if a.inForce != "" && a.instance.URL != a.inForce {
		const elsewhere = "This is for %s. The app's address for %s is %s.\n"
		fmt.Fprintf(out, elsewhere, a.instance.URL, a.instance.Label, a.inForce)
	}

	var stored tokens.SignedIn
	if who.Username == "" {
		stored, err = a.paste(ctx, ask)
	} else {
		stored, err = a.signIn(ctx, ask, who)
	}
	if err != nil {
		return err
	}
	err = a.saveAddress()
	a.notify()
	a.reportToken(out, stored)
	if err != nil {
		return fmt.Errorf("the token is stored, but not its address: %w", err)
	}
	a.reportSettings(out)
	return nil
}

// checkLogin refuses wrong flags before anyone types a secret.
func (who Account) checkLogin(kind config.Kind) error {
	switch {
	case who.Scope != "" && who.Username == "":
		return errors.New("--scope goes with --username; a pasted token keeps the scope that it has")
	case who.Scope != "" && who.Scope != server.ScopeRead && who.Scope != server.ScopeWrite:
		return errors.New("--scope is either read or write")
	case strings.Contains(who.Username, ":"):
		return errors.New("--username takes the name alone; a password is only ever read from the prompt or a pipe")
	case who.Username != "" && !server.CanSignIn(kind):
		return fmt.Errorf("%s makes no token for a password; make one there, and leave --username out", kind.Title)
	}
	return nil
}

func (a *account) askAddress(ctx context.Context, ask prompter) error {
	if ask.terminal == nil {
		return a.noAddress()
	}
	typed, err := ask.line(ctx, a.instance.Label+" address")
	if err == nil {
		a.instance.URL, err = supervisor.CleanAddress(typed)
	}
	return err
}

func (a *account) paste(ctx context.Context, ask prompter) (stored tokens.SignedIn, err error) {
	text, err := ask.secret(ctx, "Token for "+a.place())
	if err != nil {
		return stored, fmt.Errorf("cannot read the token: %w", err)
	}
	stored.Token, err = supervisor.CleanToken(text)
	if err != nil {
		return stored, err
	}
	stored.Connection = server.Check(ctx, a.loaded.Settings, a.instance, stored.Token)
	if stored.Connection.State != server.Connected {
		return stored, a.notConnected(stored.Connection)
	}
	stored.Replaced, err = a.store.Save(ctx, a.loaded.Settings, a.instance, stored.Token)
	if err != nil {
		remedy := doctor.KeychainRemedy(a.instance, err)
		return stored, fmt.Errorf("the token works but was not stored: %w\n%s", err, remedy)
	}
	stored.Info = a.store.Info(ctx, a.loaded.Settings, a.instance, stored.Token)
	return stored, nil
}

func (a *account) signIn(ctx context.Context, ask prompter, who Account) (stored tokens.SignedIn, err error) {
	login := server.Login{User: who.Username, Scope: cmp.Or(who.Scope, server.ScopeRead)}
	if who.Scope == "" && a.instance.AllowWrites {
		login.Scope = server.ScopeWrite
	}
	if exposure := doctor.Exposure(a.instance, "password"); exposure != "" {
		fmt.Fprintf(ask.out, "Warning: %s.\n", exposure)
	}
	login.Password, err = ask.password(ctx, fmt.Sprintf("Password of %s at %s", login.User, a.place()))
	if err != nil {
		return stored, err
	}
	stored, err = a.store.SignIn(ctx, a.loaded.Settings, a.instance, login)
	switch {
	case err == nil:
		return stored, nil
	case stored.Connection.State != "":
		return stored, a.notConnected(stored.Connection)
	case errors.Is(err, keychain.ErrLocked), errors.Is(err, keychain.ErrUnavailable):
		return stored, fmt.Errorf("%w\n%s", err, doctor.KeychainRemedy(a.instance, err))
	}
	return stored, fmt.Errorf("nothing was stored: %s%s", doctor.Plain(err.Error()), doctor.Waiting(a.loaded))
}

func (a *account) notConnected(c server.Connection) error {
	remedy := doctor.Remedy(a.instance, c.State) + doctor.Waiting(a.loaded) // such as a proxy that would have helped
	return fmt.Errorf("nothing was stored: %s\n%s", doctor.Describe(c), remedy)
}

// saveAddress edits the file as a person would, so the edit waits for a yes wherever theirs would.
func (a *account) saveAddress() error {
	if written, err := config.Load(a.file, nil); err == nil {
		if _, found := written.FindInstance(a.instance.ID); !found {
			return nil // its removal waits for a yes, and an address alone would not bring its settings back
		}
	}
	err := config.Set(a.file, a.instance.URL, strings.Split(a.instance.Key(config.FieldURL), ".")...)
	if key := a.instance.Key(config.FieldEnabled); err == nil && key != "" {
		err = config.Set(a.file, true, strings.Split(key, ".")...)
	}
	return err
}

func (a *account) reportToken(out io.Writer, stored tokens.SignedIn) {
	stored.Connection.URL = a.place()
	fmt.Fprintf(out, "Logged in to %s. The token is in the keychain.\n", doctor.Describe(stored.Connection))
	if known := tokens.Describe(stored.Info, time.Now()); known != "" {
		fmt.Fprintf(out, "Token: %s.\n", known)
	}
	for _, concern := range doctor.Concerns(a.instance, stored.Info) {
		fmt.Fprintf(out, "Warning: %s. %s\n", concern.Finding, concern.Fix)
	}
	if stored.Replaced.Revoked {
		fmt.Fprintln(out, "The token that it replaces is revoked.")
	}
	if err := stored.Replaced.Err; err != nil {
		fmt.Fprintf(out, "Warning about the token that it replaces: %s\n", doctor.Plain(err.Error()))
	}
}

// reportSettings says what keeps the app from using the token yet.
func (a *account) reportSettings(out io.Writer) {
	if variable := a.loaded.Fixed[a.instance.Key(config.FieldURL)]; variable != "" && a.instance.URL != a.inForce {
		fmt.Fprintf(out, "%s names another address, and wins wherever it is set.\n", variable)
	}
	now, err := supervisor.ReadSettings(a.file, config.Environ())
	if err != nil || len(now.Held) == 0 {
		return
	}
	if now.Moving(a.instance.ID) {
		fmt.Fprintln(out, "The app does not use this token yet.")
	}
	if a.inForce != "" && a.instance.URL != a.inForce {
		const stays = "Any token for the old address stays stored. To remove it: aap-mcp logout --instance %s --url %s\n"
		fmt.Fprintf(out, stays, a.instance.Name, a.inForce)
	}
	fmt.Fprintln(out, strings.TrimSpace(doctor.Waiting(now)))
}
