package commands_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/zalando/go-keyring"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
	"github.com/aap-mcp/aap-mcp/app/internal/keys"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor/supervisortest"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// release holds the settings folder and the keychain items that version 0.1.0 wrote: after
// two logins, a registration, five switches, an HTTP client's key and three calls. Never edit it.
const release = "testdata/0.1.0"

func released(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(release, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestDoctorOpensWhatTheFirstReleaseWrote(t *testing.T) {
	u := newUser(t)
	u.StartKeyring(true)
	u.check(os.RemoveAll(u.dir))
	u.check(os.CopyFS(u.dir, os.DirFS(release+"/settings")))
	var items []struct{ Service, Username, Secret string }
	u.check(json.Unmarshal([]byte(released(t, "keychain.json")), &items))
	for _, item := range items {
		u.check(keyring.Set(item.Service, item.Username, item.Secret))
	}

	u.env = []string{"MCP_PORT=0", "HTTP_PROXY=" + apptest.StartAAP(t).URL} // which answers for every host
	u.run("doctor", 0, `\Aok +Settings .*\nok +Keychain`, `^ok +AAP +http://aap.invalid as admin`,
		`^ok +Woodpecker +http://ci.invalid as builder`, `^ok +Shell`, `^ok +Audit log .* 4 records`)
	u.run("logout", 0, "Removed the token for http://aap.invalid. It stays valid")
}

func TestTheAppGoesOnFromWhatTheFirstReleaseWrote(t *testing.T) {
	t.Setenv("HTTP_PROXY", apptest.StartAAP(t).URL)
	t.Setenv("NO_PROXY", "none.invalid")
	app := supervisortest.New(t, "")
	app.Dir = t.TempDir()
	app.Approver = supervisortest.Denier{}
	if err := os.CopyFS(app.Dir, os.DirFS(release+"/settings")); err != nil {
		t.Fatal(err)
	}
	app.Store("http://aap.invalid", apptest.Token)
	app.Store("http://ci.invalid", apptest.Token)
	app.Start(nil)
	now := app.Wait(func(s supervisor.Snapshot) bool {
		return s.AAP.State == server.Connected && s.Woodpecker.State == server.Connected
	})
	if len(now.Held.Changes) > 0 || len(now.Problems) > 0 || now.Settings.Confirm != config.ConfirmDestructive {
		t.Errorf("held %q, problems %+v, confirm %q", now.Held.Changes, now.Problems, now.Settings.Confirm)
	}
	if s := now.Settings; !s.AllowWrites || !s.Woodpecker.AllowWrites || !s.Shell.Enabled {
		t.Errorf("a yes was lost: %+v", s)
	}
	for _, name := range []string{config.FileName, "accepted.yaml", "client-keys.json"} {
		if data, _ := os.ReadFile(filepath.Join(app.Dir, name)); string(data) != released(t, "settings/"+name) {
			t.Errorf("%s became\n%s", name, data)
		}
	}

	var old struct{ Keys []keys.Key }
	if json.Unmarshal([]byte(released(t, "settings/client-keys.json")), &old) != nil || len(old.Keys) != 2 {
		t.Fatalf("the keys are %+v", old)
	}
	for _, key := range old.Keys {
		if id, name, _ := keys.Open(app.Dir).Lookup(key.Secret); id != key.ID || name != key.Name {
			t.Errorf("the key of %s admits %q", key.Name, name)
		}
	}

	if reply := app.Call("jobs_retrieve", `{"id":4}`); !strings.Contains(reply, "Deploy shop") {
		t.Errorf("a call gave %s", reply)
	}
	app.Close()
	log := filepath.Join(app.Dir, "logs", "audit.jsonl")
	data, _ := os.ReadFile(log)
	records, err := activity.Verify(log)
	if err != nil || records != 5 || !strings.HasPrefix(string(data), released(t, "settings/logs/audit.jsonl")) {
		t.Errorf("%d records, %v, in\n%s", records, err, data)
	}
	if calls, err := activity.Read(log, activity.Filter{}, 10); err != nil || len(calls) != 4 {
		t.Errorf("the log lists %+v, %v", calls, err)
	}
}

// A client keeps its bridge running while the app is upgraded.
func TestTheFirstReleasesBridgeWorksWithThisApp(t *testing.T) {
	u := newUser(t)
	u.program = os.Getenv("AAP_MCP_TEST_RELEASE")
	if u.program == "" {
		t.Skip("it needs a build of release 0.1.0, which packaging/prove-install.sh makes")
	}
	u.run("version", 0, `0\.1\.0`)
	u.run("register claude-desktop", 0)
	aap := apptest.StartAAP(t)
	first, err := apptest.Start(u.dir, aap.URL)
	u.check(err)
	defer first.Stop()
	bridge := &mcp.CommandTransport{Command: u.command(u.program, "stdio", "--client", "claude-desktop")}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "t"}, nil).Connect(t.Context(), bridge, nil)
	u.check(err)
	defer session.Close()

	first.Stop()
	app, err := apptest.Start(u.dir, aap.URL)
	u.check(err)
	defer app.Stop()
	go func() { (<-app.Questions).Allow() }()
	for tool, id := range map[string]int{"jobs_retrieve": 4, "hosts_destroy": 1} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: map[string]int{"id": id}})
		u.check(err)
		if result.IsError {
			t.Errorf("%s: %s", tool, result.Content[0].(*mcp.TextContent).Text)
		}
	}
	if n := aap.Count("DELETE /api/v2/hosts/1/"); n != 1 {
		t.Errorf("AAP received %d deletes", n)
	}
}
