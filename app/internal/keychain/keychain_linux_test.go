package keychain

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/zalando/go-keyring"

	"github.com/aap-mcp/aap-mcp/app/internal/keychain/keychaintest"
	"github.com/aap-mcp/aap-mcp/server/config"
)

const address = "https://aap.example.com"

var entry = Entry{Address: address}

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == ChildCommand {
		if Serve(os.Stdin, os.Stdout) != nil {
			os.Exit(1)
		}
		syscall.Exit(0) // os.Exit(0) waits a second under the race detector
	}
	m.Run()
}

func want(t *testing.T, what string, err, state error) {
	t.Helper()
	if !errors.Is(err, state) {
		t.Fatalf("%s: got %v, want %v", what, err, state)
	}
}

func wantToken(t *testing.T, address, token string, state error) {
	t.Helper()
	got, err := Get(t.Context(), Entry{Address: address})
	want(t, "Get "+address, err, state)
	if got != token {
		t.Fatalf("Get %s = %q, want %q", address, got, token)
	}
}

func TestUnlocked(t *testing.T) {
	keychaintest.NewSession(t).StartKeyring(true)
	wantToken(t, address, "", ErrNone)
	want(t, "Set", Set(t.Context(), entry, "first"), nil)
	want(t, "Set again", Set(t.Context(), entry, "sécond \"token\""), nil)
	wantToken(t, address+"/", "sécond \"token\"", nil)
	for _, other := range []string{"", "http://aap.example.com", address + ":8443", address + "/other", address + ".test"} {
		wantToken(t, other, "", ErrNone)
	}
	if err := Set(t.Context(), entry, strings.Repeat("x", MaxToken+1)); err == nil {
		t.Error("a token past the limit was stored")
	}

	// Another program that runs the hidden command is told nothing.
	program, _ := os.Executable()
	stranger := exec.Command("sh", "-c", `"$0" "$1"; exit $?`, program, ChildCommand)
	stranger.Stdin = strings.NewReader(`{"Op":"get","Account":"` + address + `"}`)
	if out, err := stranger.Output(); err == nil || len(out) > 0 {
		t.Errorf("a shell got %q, %v", out, err)
	}

	want(t, "Delete", Delete(t.Context(), entry), nil)
	wantToken(t, address, "", ErrNone)
	want(t, "Delete again", Delete(t.Context(), entry), ErrNone)
}

func TestStoredEntryNames(t *testing.T) {
	keychaintest.NewSession(t).StartKeyring(true)
	data, err := os.ReadFile("testdata/entries.json")
	want(t, "read", err, nil)
	var entries []struct{ Instance, Address, Service, Username string }
	want(t, "parse", json.Unmarshal(data, &entries), nil)
	for _, entry := range entries {
		want(t, "store", keyring.Set(entry.Service, entry.Username, "for "+entry.Username), nil)
		got, err := Get(t.Context(), Entry{Instance: entry.Instance, Address: entry.Address})
		if err != nil || got != "for "+entry.Username {
			t.Errorf("%+v holds %q, %v", entry, got, err)
		}
	}
}

func TestEachInstanceHasItsOwnEntry(t *testing.T) {
	keychaintest.NewSession(t).StartKeyring(true)
	entryOf := func(id string) Entry {
		instance := config.Instance{ID: id, Kind: config.Kind{Several: true}}
		instance.URL = address
		return EntryOf(instance)
	}
	want(t, "store", keyring.Set("aap-mcp", address, "reader"), nil)
	want(t, "store", keyring.Set("aap-mcp", "prod_admin at "+address, "admin"), nil)
	for id, token := range map[string]string{
		"default": "reader", "prod_admin": "admin", "Prod-Admin": "admin", "prod": "",
	} {
		got, _ := Get(t.Context(), entryOf(id))
		if got != token {
			t.Errorf("%s has the token %q, want %q", id, got, token)
		}
	}
}

func TestLocked(t *testing.T) {
	session := keychaintest.NewSession(t)
	session.StartKeyring(true)
	want(t, "Set", Set(t.Context(), entry, "token"), nil)
	session.Lock()
	wantToken(t, address, "", ErrLocked)
	// The bus has no prompter, which acts as a dismissed prompt.
	_, err := Unlock(t.Context(), entry)
	want(t, "Unlock", err, ErrLocked)
	want(t, "Set", Set(t.Context(), entry, "other"), ErrLocked)
	want(t, "Delete", Delete(t.Context(), entry), ErrLocked)
}

func TestNoKeyringYet(t *testing.T) {
	keychaintest.NewSession(t).StartKeyring(false)
	wantToken(t, address, "", ErrNone)
	want(t, "Set", Set(t.Context(), entry, "token"), ErrUnavailable)
}

func TestNoService(t *testing.T) {
	session := keychaintest.NewSession(t)
	wantToken(t, address, "", ErrUnavailable)
	want(t, "Set", Set(t.Context(), entry, "token"), ErrUnavailable)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+filepath.Join(session.Home, "no-bus"))
	wantToken(t, address, "", ErrUnavailable)
}

func TestFrozenServiceCanBeAbandoned(t *testing.T) {
	daemon := keychaintest.NewSession(t).StartKeyring(true)
	want(t, "freeze", daemon.Signal(syscall.SIGSTOP), nil)
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	_, err := Get(ctx, entry)
	want(t, "Get", err, context.DeadlineExceeded)
}
