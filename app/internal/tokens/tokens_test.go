package tokens_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/app/internal/tokens"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// rig is a store for one made-up AAP, with a keychain in memory.
type rig struct {
	*testing.T
	tokens.Store
	instance config.Instance
	stored   string
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t, instance: config.Defaults().AllInstances()[0]}
	r.instance.URL = apptest.StartDemo(t)
	r.Dir = t.TempDir()
	r.Keychain.Unlock = func(context.Context, keychain.Entry) (string, error) {
		if r.stored == "" {
			return "", keychain.ErrNone
		}
		return r.stored, nil
	}
	r.Keychain.Set = func(_ context.Context, _ keychain.Entry, token string) error {
		r.stored = token
		return nil
	}
	r.Keychain.Delete = func(ctx context.Context, entry keychain.Entry) error { return r.Keychain.Set(ctx, entry, "") }
	return r
}

func (r *rig) try(ctx context.Context, scope string) (tokens.SignedIn, error) {
	login := server.Login{User: server.DemoUser, Password: server.DemoPassword, Scope: scope}
	return r.SignIn(ctx, config.Defaults(), r.instance, login)
}

func (r *rig) signIn(scope string) tokens.SignedIn {
	r.Helper()
	made, err := r.try(r.Context(), scope)
	if err != nil || r.stored != made.Token || r.Made(made.Token).Scope != scope {
		r.Fatalf("got %+v, %v", made, err)
	}
	return made
}

func (r *rig) works(token string) bool {
	return server.Check(r.Context(), config.Defaults(), r.instance, token).State == server.Connected
}

// leftNothing holds while the demo's own token is the only one, since only then is that described.
func (r *rig) leftNothing() bool {
	return r.Info(r.Context(), config.Defaults(), r.instance, server.DemoToken).ID != 0
}

func (r *rig) notes() []string {
	files, _ := filepath.Glob(filepath.Join(r.Dir, "*", "*"))
	return files
}

func TestATokenThatWeMadeIsRevokedWhenItGoes(t *testing.T) {
	r := newRig(t)
	reader := r.signIn("read")
	writer := r.signIn("write")
	if !writer.Replaced.Revoked || r.works(reader.Token) {
		t.Errorf("its successor did not revoke the read token: %+v", writer.Replaced)
	}
	retired, err := r.Save(t.Context(), config.Defaults(), r.instance, writer.Token)
	if err != nil || retired.Revoked || !r.works(writer.Token) {
		t.Errorf("storing the same token again gave %+v, %v", retired, err)
	}
	retired, err = r.Save(t.Context(), config.Defaults(), r.instance, server.DemoToken)
	if err != nil || !retired.Revoked || r.works(writer.Token) {
		t.Errorf("pasting over it gave %+v, %v", retired, err)
	}
	r.signIn("write")
	retired, err = r.Forget(t.Context(), config.Defaults(), r.instance)
	if err != nil || !retired.Revoked || r.stored != "" || len(r.notes()) > 0 || !r.leftNothing() {
		t.Errorf("forgetting gave %+v, %v, and left %q", retired, err, r.notes())
	}
}

func TestAPastedTokenIsNeverRevoked(t *testing.T) {
	r := newRig(t)
	r.stored = server.DemoToken
	if made := r.signIn("write"); made.Replaced != (tokens.Retired{}) {
		t.Errorf("replacing it gave %+v", made.Replaced)
	}
	r.stored = server.DemoToken // while the note on the other token is still there
	retired, err := r.Forget(t.Context(), config.Defaults(), r.instance)
	if err != nil || retired != (tokens.Retired{}) || !r.works(server.DemoToken) {
		t.Errorf("forgetting it gave %+v, %v", retired, err)
	}
}

func TestATokenThatCannotRevokeItselfIsReported(t *testing.T) {
	r := newRig(t)
	made := r.signIn("read")
	retired, err := r.Forget(t.Context(), config.Defaults(), r.instance)
	want := fmt.Sprintf("Delete token %d by hand, at %s/#/users/1/tokens", made.Info.ID, r.instance.URL)
	if err != nil || r.stored != "" || retired.Revoked || !strings.Contains(fmt.Sprint(retired.Err), want) {
		t.Errorf("got %+v, %v", retired, err)
	}
}

func TestATokenThatStaysStoredAndValidIsStillOurs(t *testing.T) {
	r := newRig(t)
	made := r.signIn("read")
	r.Keychain.Delete = func(context.Context, keychain.Entry) error { return keychain.ErrUnavailable }
	_, err := r.Forget(t.Context(), config.Defaults(), r.instance)
	if !errors.Is(err, keychain.ErrUnavailable) || !r.Made(made.Token).Made {
		t.Errorf("got %v, and %+v", err, r.Made(made.Token))
	}
}

func TestATokenThatCannotBeStoredIsNotLeftBehind(t *testing.T) {
	r := newRig(t)
	ctx, giveUp := context.WithCancel(t.Context())
	r.Keychain.Set = func(context.Context, keychain.Entry, string) error {
		giveUp()
		return keychain.ErrUnavailable
	}
	_, err := r.try(ctx, "write")
	if !errors.Is(err, keychain.ErrUnavailable) || len(r.notes()) > 0 || !r.leftNothing() {
		t.Errorf("with a keychain that refuses it: %v, and notes %q", err, r.notes())
	}

	r.Keychain.Unlock = func(context.Context, keychain.Entry) (string, error) { return "", keychain.ErrLocked }
	_, err = r.try(t.Context(), "read")
	if !errors.Is(err, keychain.ErrLocked) || !r.leftNothing() {
		t.Errorf("with a locked keychain: %v", err)
	}
}

func TestAFailedSignInKeepsTheOldToken(t *testing.T) {
	r := newRig(t)
	old := r.signIn("write")
	r.Keychain.Set = func(context.Context, keychain.Entry, string) error { return keychain.ErrLocked }
	_, err := r.try(t.Context(), "write")
	if err == nil || !r.works(old.Token) || !r.Made(old.Token).Made {
		t.Errorf("got %v, and %+v for the old token", err, r.Made(old.Token))
	}
}

func TestANoteIsPrivateAndHoldsNoSecret(t *testing.T) {
	r := newRig(t)
	made := r.signIn("write")
	file := r.notes()[0]
	data, _ := os.ReadFile(file)
	if text := file + string(data); strings.Contains(text, made.Token) || strings.Contains(text, server.DemoPassword) {
		t.Errorf("a secret is in %s", text)
	}
	if info, _ := os.Stat(file); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("its mode is %v", info.Mode())
	}
}
