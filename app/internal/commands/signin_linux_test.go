package commands_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/zalando/go-keyring"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
	"github.com/aap-mcp/aap-mcp/server"
)

const asDemoUser = " --username " + server.DemoUser

// accept writes settings that have had their yes.
func (u *user) accept(settings string) {
	u.put("aap-mcp.yaml", "port: 0\n"+settings)
	u.put("accepted.yaml", settings)
}

func TestSignInAndOut(t *testing.T) {
	u := newUser(t)
	u.StartKeyring(true)
	demo := apptest.StartDemo(t)
	for args, reason := range map[string]string{
		"--scope write":                 "goes with --username",
		"--username a --scope admin":    "either read or write",
		"--username=":                   "--username is empty",
		"--instance=":                   "--instance is empty",
		"--username a:b":                "takes the name alone",
		"--username a b":                "takes no arguments",
		"--username a --password b":     "unknown flag",
		"--username a --woodpecker":     "Woodpecker makes no token for a password",
		"--instance shell":              "has no token",
		"--instance shell --woodpecker": "not both",
	} {
		u.run("login --url "+demo+" "+args, 1, reason)
	}
	for stdin, reason := range map[string]string{
		"":                               "no password was given",
		server.DemoPassword + "\nnote\n": "alone, on one line",
		server.DemoPassword + " ":        "nothing was stored: .*AUTH_BASIC_ENABLED.*" + demo + "/#/users",
	} {
		u.stdin = stdin
		u.run("login --url "+demo+asDemoUser, 1, reason)
	}

	u.stdin = server.DemoPassword + "\r\n"
	u.run("login --url "+demo+asDemoUser, 0, "Logged in to "+demo+" as demo-admin", `^Token: read scope, ends on 3\d+-`)
	u.accept("base_url: " + demo + "\nallow_write_operations: true\n")
	u.run("doctor", 0, `^ok +Token +AAP: read scope`, `^warn +Token .*can only read\n +Fix: .*--scope write`)
	u.run("login"+asDemoUser, 0, "^Token: write scope", "^The token that it replaces is revoked")
	u.check(filepath.WalkDir(u.Home, func(path string, entry fs.DirEntry, err error) error {
		if entry.Type().IsRegular() {
			data, _ := os.ReadFile(path)
			if regexp.MustCompile(server.DemoPassword + "|demo-secret-").Match(data) {
				t.Errorf("the password or the token is in %s", path)
			}
		}
		return err
	}))
	u.run("logout", 0, "and revoked it")

	// The pasted token is described only because no other is left.
	u.stdin = server.DemoToken
	u.run("login", 0, "^Token: write scope")
	u.run("logout", 0, "stays valid")

	u.stdin = server.DemoPassword
	u.run("login --scope read"+asDemoUser, 0, "^Warning: writes are on")
	u.run("logout", 1, "^Removed the token", `not revoked: .*Delete token \d+ by hand, at `+demo+"/#/users/1/tokens")
	u.Lock()
	u.run("login"+asDemoUser, 1, "no token was made.*locked\nUnlock")
}

func TestEachInstanceHasItsOwnToken(t *testing.T) {
	u := newUser(t)
	u.StartKeyring(true)
	production := apptest.StartAAP(t)
	staging := apptest.StartDemo(t)
	settings := fmt.Sprintf("base_url: %s\ninstance_name: production\ninstances:\n  staging:\n    url: %s\n"+
		"  admin:\n    url: %[2]s\n", production.URL, staging)
	u.accept(settings)
	for _, command := range []string{"login", "logout", "doctor"} {
		u.run(command+" --instance qa", 1, `no instance "qa"; the known ones are production, .*staging.*, woodpecker`)
	}

	u.stdin = server.DemoPassword
	u.run("login --instance Staging"+asDemoUser, 0, `Logged in to `+staging+` \(staging\) as demo-admin`)
	u.run("doctor --instance staging", 0, `^ok +staging `, `^ok +Specs +controller of staging`)
	if n := production.Count("GET /api/"); n != 0 {
		t.Errorf("production got %d requests that were not about it", n)
	}
	u.run("doctor", 1, `^ok +staging `, `^FAIL +Keychain .*\(admin\).*\n +Fix: Run: aap-mcp login --instance admin$`,
		`^FAIL +Keychain +`+production.URL)

	u.run("login --instance admin --scope write"+asDemoUser, 0)
	u.stdin = apptest.Token
	u.run("login --instance production", 0, `\(production\) as admin`)
	u.run("doctor", 0, `^ok +production `, `^ok +Token +staging: read scope`, `^ok +Token +admin: write scope`,
		`^- +Token +production: the server does not say`)
	u.run("logout --instance admin", 0, "and revoked it")
	u.run("doctor --instance staging", 0)
	u.run("doctor --instance default", 0, `^ok +production `)
	if got := u.get("aap-mcp.yaml"); got != "port: 0\n"+settings {
		t.Errorf("the settings became\n%s", got)
	}
}

func TestNoSecretGoesUnnoticedToAnAddressThatWaits(t *testing.T) {
	u := newUser(t)
	u.StartKeyring(true)
	old := apptest.StartAAP(t)
	edited := apptest.StartAAP(t)
	u.accept("instances:\n  staging:\n    url: " + old.URL + "\n")
	u.put("aap-mcp.yaml", fmt.Sprintf("instances:\n  staging:\n    url: %s\n  added:\n    url: %[1]s\n", edited.URL))
	u.stdin = apptest.Token
	u.run("login --instance staging --username a", 1, "say which one you mean with --url")
	u.run("login --instance added --username a", 1, `no instance "added"`, "^This waits for a yes.*added")
	if n := old.Count("GET /api/") + edited.Count("GET /api/"); n != 0 {
		t.Errorf("%d requests were sent", n)
	}
	u.run("login --instance staging --url "+edited.URL, 0,
		`\AThis is for `+edited.URL+`. The app's address for staging is `+old.URL,
		"^The app does not use this token yet")
}

// startRoutes serves JSON by path, and answers anything else with 401.
func startRoutes(t *testing.T, routes map[string]string) string {
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if routes[r.URL.Path] == "" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, routes[r.URL.Path])
	}))
	t.Cleanup(remote.Close)
	return remote.URL
}

func TestAWarningTwoWeeksBeforeTheEnd(t *testing.T) {
	u := newUser(t)
	u.StartKeyring(true)
	ends := time.Now().AddDate(0, 0, 13)
	made := fmt.Sprintf(`{"id":3,"token":"made-0123456789","scope":"read","expires":%q}`, ends.Format(time.RFC3339))
	address := startRoutes(t, map[string]string{
		"/api/":           `{"current_version":"/api/v2/"}`,
		"/api/v2/me/":     `{"results":[{"id":1,"username":"admin"}]}`,
		"/api/v2/tokens/": made,
	})
	u.stdin = "secret"
	u.run("login --username admin --url "+address, 0, "ends on "+ends.Format(time.DateOnly), "^Warning: .*two weeks")
	u.run("doctor", 0, `^warn +Token .*two weeks.*\n +Fix: .*login --username`)
}

func TestTheCommandsNameAServerWithoutTokens(t *testing.T) {
	u := newUser(t)
	u.StartKeyring(true)
	address := startRoutes(t, map[string]string{
		"/api/":    `{"current_version":"/api/v2/"}`,
		"/api/v2/": `{"me":"/api/v2/me/"}`,
	})
	u.accept("base_url: " + address + "\n")
	u.stdin = apptest.Token
	u.run("login", 1, "takes no tokens.*no tokens at all", "^No other token would help")
	u.run("login --username admin", 1, "no tokens at all")
	u.check(keyring.Set("aap-mcp", address, apptest.Token)) // from before the server's upgrade
	u.run("doctor", 1, `^FAIL +AAP .*no tokens at all.*\n +Fix: No other token would help`)
}

func TestATokenThatIsLeftBehindCanBeRevoked(t *testing.T) {
	u := newUser(t)
	u.StartKeyring(true)
	first := apptest.StartDemo(t)
	second := apptest.StartDemo(t)
	u.accept("instances: {lab: {url: '" + first + "'}}\n")
	u.stdin = server.DemoPassword
	u.run("login --instance lab --scope write"+asDemoUser, 0)
	u.run("login --instance lab --scope write --url "+second+asDemoUser, 0, "logout --instance lab --url "+first)
	u.accept("")
	u.run("logout --instance lab --url "+first, 0, "and revoked it")
	u.run("logout --instance lab", 1, `no instance "lab"`)
}

func TestLoginLeavesARenameThatWaitsAlone(t *testing.T) {
	u := newUser(t)
	u.StartKeyring(true)
	demo := apptest.StartDemo(t)
	u.accept("instances: {lab: {url: '" + demo + "'}}\n")
	renamed := "instances: {test: {url: '" + demo + "'}}\n"
	u.put("aap-mcp.yaml", renamed)
	u.stdin = server.DemoToken
	u.run("login --instance lab --url "+demo, 0)
	if got := u.get("aap-mcp.yaml"); got != renamed {
		t.Errorf("the file now says %s", got)
	}
}
