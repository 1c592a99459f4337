package supervisor_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor/supervisortest"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

func demoLogin(scope string) server.Login {
	return server.Login{User: server.DemoUser, Password: server.DemoPassword, Scope: scope}
}

// startSignedIn returns the address of the instance lab, and the token that was made there.
func startSignedIn(t *testing.T, scope string) (r *supervisortest.Rig, address, token string) {
	t.Helper()
	address = apptest.StartDemo(t)
	r = newRig(t, "instances: {lab: {url: '%s'}}", address)
	r.Start(nil)
	_, err := r.SignIn("lab", address, demoLogin(scope))
	check(t, err)
	return r, address, r.StoredFor("lab", address)
}

func isValid(t *testing.T, address, token string) bool {
	settings := config.Defaults()
	settings.BaseURL = address
	return server.CheckAAP(t.Context(), settings, token).State == server.Connected
}

func TestSigningInKeepsATokenAndNoPassword(t *testing.T) {
	r, address, token := startSignedIn(t, server.ScopeRead)
	wrong := demoLogin(server.ScopeRead)
	wrong.Password = "a-wrong-password"
	if _, err := r.SignIn("lab", address, wrong); err == nil || r.StoredFor("lab", address) != token {
		t.Errorf("a wrong password gave %v", err)
	}
	for range 2 {
		lab := r.Wait(areConnected("lab")).Instance("lab")
		if !lab.Token.Made || lab.Token.Scope != server.ScopeRead || lab.Token.Expires.IsZero() {
			t.Errorf("of the token is known %+v", lab.Token)
		}
		for _, secret := range []string{server.DemoPassword, wrong.Password, token} {
			wantNowhere(t, r, secret)
		}
		r.Start(nil)
	}
}

func TestATokenThatWeMadeIsRevokedWhenItsUseEnds(t *testing.T) {
	for name, end := range map[string]func(t *testing.T, r *supervisortest.Rig, address string) error{
		"forgotten": func(_ *testing.T, r *supervisortest.Rig, _ string) error { return r.Forget("lab") },
		"renamed and removed": func(t *testing.T, r *supervisortest.Rig, address string) error {
			check(t, r.RenameInstance("lab", "test"))
			if !isValid(t, address, r.StoredFor("test", address)) {
				t.Error("the rename revoked it")
			}
			return r.RemoveInstance("test")
		},
		"replaced by a pasted one": func(_ *testing.T, r *supervisortest.Rig, address string) error {
			_, err := r.Connect("lab", address, server.DemoToken)
			return err
		},
		"replaced at another address": func(t *testing.T, r *supervisortest.Rig, _ string) error {
			_, err := r.SignIn("lab", apptest.StartDemo(t), demoLogin(server.ScopeRead))
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, address, token := startSignedIn(t, server.ScopeWrite)
			if !isValid(t, address, token) {
				t.Fatal("the new token does not work")
			}
			check(t, end(t, r, address))
			if isValid(t, address, token) {
				t.Error("it is still valid")
			}
		})
	}
}

// AWX lets no token of the read scope revoke itself.
func TestATokenThatStaysValidIsReported(t *testing.T) {
	const word = "was not revoked"
	r, address, _ := startSignedIn(t, server.ScopeRead)
	entered, err := r.SignIn("lab", address, demoLogin(server.ScopeRead))
	if err != nil || !strings.Contains(strings.Join(entered.Notes, " "), word) {
		t.Errorf("replacing it gave %q, %v", entered.Notes, err)
	}
	wantError(t, r.Forget("lab"), word)
	if r.Snapshot().Instance("lab").HasToken || r.StoredFor("lab", address) != "" {
		t.Error("it was not forgotten")
	}
	_, err = r.SignIn("lab", address, demoLogin(server.ScopeRead))
	check(t, err)
	wantError(t, r.RemoveInstance("lab"), word)
}

func TestAPastedTokenIsDescribedAndNeverRevoked(t *testing.T) {
	address := apptest.StartDemo(t)
	r := newRig(t, "base_url: %s", address)
	r.Store(address, server.DemoToken)
	r.Start(nil)
	r.Wait(func(s snapshot) bool { return s.Instance(defaultID).Token.Scope == server.ScopeWrite })
	check(t, r.Forget(defaultID))
	if !isValid(t, address, server.DemoToken) || r.Snapshot().Instance(defaultID).Token.Scope != "" {
		t.Error("it was revoked, or is still described")
	}
}

// startAnswering starts an AAP that has one more route.
func startAnswering(t *testing.T, path, reply string) string {
	aap := apptest.NewAAP(t)
	others := aap.Config.Handler
	aap.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != path {
			others.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, reply)
	})
	aap.Start()
	return aap.URL
}

func TestAWarningComesTwoWeeksBeforeATokenEnds(t *testing.T) {
	for days, warns := range map[int]bool{13: true, 15: false} {
		ends := time.Now().AddDate(0, 0, days)
		made := fmt.Sprintf(`{"id":3,"token":%q,"scope":"read","expires":%q}`, apptest.Token, ends.Format(time.RFC3339))
		r := newRig(t, "")
		r.Start(nil)
		_, err := r.SignIn(defaultID, startAnswering(t, "/api/v2/tokens/", made), demoLogin(server.ScopeRead))
		check(t, err)
		s := r.Wait(areConnected(defaultID))
		warned := problem("AAP token ends soon", supervisor.EnterToken)(s) &&
			s.Problems[0].Warning && strings.Contains(s.Problems[0].Detail, ends.Format(time.DateOnly))
		if warned != warns {
			t.Errorf("%d days before: %+v", days, s.Problems)
		}
	}
}

func TestAServerWithoutTokensIsNamed(t *testing.T) {
	address := startAnswering(t, "/api/v2/", `{"me":"/api/v2/me/"}`)
	r := newRig(t, "base_url: %s", address)
	r.Store(address, "from-before-its-upgrade")
	r.Start(nil)
	r.Wait(problem("AAP takes no tokens", supervisor.EnterToken))
}

func TestAddingAnInstanceAgainRevokesTheTokenThatItLeft(t *testing.T) {
	r, address, token := startSignedIn(t, server.ScopeWrite)
	r.Close()
	r.Write("")
	r.Start(nil)
	check(t, r.AddInstance("lab", address))
	if r.StoredFor("lab", address) != "" || isValid(t, address, token) {
		t.Error("the token is still stored, or still valid")
	}
}
