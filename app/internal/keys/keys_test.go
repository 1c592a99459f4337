package keys

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestLifeOfAKey(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	store, app := Open(dir), Open(dir)
	key, err := store.Ensure("cursor", "Cursor")
	check(t, err)
	if again, _ := app.Ensure("cursor", "Cursor"); again != key || !strings.HasPrefix(key.Secret, "aapmcp_") {
		t.Errorf("got %+v, then %+v", key, again)
	}
	if id, name, ok := app.Lookup(key.Secret); !ok || id != "cursor" || name != "Cursor" {
		t.Errorf("Lookup = %q, %q, %t", id, name, ok)
	}
	for _, wrong := range []string{"", "aapmcp_", key.Secret + "x", strings.ToLower(key.Secret)} {
		if _, _, ok := app.Lookup(wrong); ok {
			t.Errorf("%q was admitted", wrong)
		}
	}

	check(t, os.Chmod(store.file, 0o644))
	check(t, store.Revoke("cursor"))
	if _, _, ok := app.Lookup(key.Secret); ok {
		t.Error("a revoked key was admitted")
	}
	if info, _ := os.Stat(store.file); info.Mode() != 0o600 {
		t.Errorf("the file has mode %v", info.Mode())
	}
	if fresh, _ := store.Ensure("cursor", "Cursor"); fresh.Secret == key.Secret {
		t.Error("a revoked secret came back")
	}
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for range 16 {
		writers.Go(func() {
			if _, err := Open(dir).Create("HTTP client"); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if list, err := Open(dir).List(); len(list) != 16 {
		t.Errorf("%d keys, %v", len(list), err)
	}
}

func TestStoredFormat(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata")))
	store := Open(dir)
	if id, name, _ := store.Lookup("aapmcp_EXAMPLEEXAMPLEEXAMPLEEXAM2"); id != "claude-desktop" || name != "Claude Desktop" {
		t.Errorf("Lookup = %q, %q", id, name)
	}
	key, err := store.Create("passing")
	check(t, err)
	check(t, store.Revoke(key.ID))
	want, _ := os.ReadFile("testdata/client-keys.json")
	if got, _ := os.ReadFile(store.file); string(got) != string(want) {
		t.Errorf("the file is now written as\n%s", got)
	}
}

func TestAFileThatCannotBeReadIsKept(t *testing.T) {
	for text, reason := range map[string]string{
		`{"version":1,"keys":[{"secret":"aapmcp_A"`:    "damaged",
		`{"version":2,"keys":[{"secret":"aapmcp_A"}]}`: "newer",
	} {
		store := Open(t.TempDir())
		check(t, os.WriteFile(store.file, []byte(text), 0o600))
		if _, err := store.Create("x"); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
		if _, _, ok := store.Lookup("aapmcp_A"); ok {
			t.Error("its key was admitted")
		}
		if got, _ := os.ReadFile(store.file); string(got) != text {
			t.Errorf("it became %s", got)
		}
	}
}
