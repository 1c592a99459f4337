// Package commands_test runs the desktop commands of the real program, in a home folder and on a bus of their own.
package commands_test

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
	"github.com/aap-mcp/aap-mcp/app/internal/keychain/keychaintest"
	"github.com/aap-mcp/aap-mcp/server/activity"
)

var built = os.Getenv("AAP_MCP_TEST_HEADLESS")

func TestMain(m *testing.M) {
	if built != "" {
		m.Run()
		return
	}
	dir, err := os.MkdirTemp("", "aap-mcp")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	built = filepath.Join(dir, "My Apps é", "aap-mcp")
	build := exec.Command("go", "build", "-buildvcs=false", "-o", built, "../../../cmd/aap-mcp")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, out)
	}
	m.Run()
}

type user struct {
	*testing.T
	*keychaintest.Session
	program, dir, stdin string
	env                 []string // further variables
}

func newUser(t *testing.T) *user {
	u := &user{T: t, Session: keychaintest.NewSession(t), program: built}
	u.dir = filepath.Join(u.Home, ".config", "aap-mcp")
	u.put("aap-mcp.yaml", "# mine\nport: 0\n")
	return u
}

func (u *user) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) put(name, text string) {
	path := filepath.Join(u.dir, name)
	u.check(os.MkdirAll(filepath.Dir(path), 0o700))
	u.check(os.WriteFile(path, []byte(text), 0o600))
}

func (u *user) get(name string) string {
	data, _ := os.ReadFile(filepath.Join(u.dir, name))
	return string(data)
}

func (u *user) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.Context(), program, args...)
	cmd.Dir, cmd.Env = u.Home, []string{"HOME=" + u.Home, "DBUS_SESSION_BUS_ADDRESS=" + os.Getenv("DBUS_SESSION_BUS_ADDRESS")}
	cmd.Env = append(cmd.Env, u.env...)
	return cmd
}

// run expects an exit status, and a match for each pattern in the output.
func (u *user) run(args string, status int, patterns ...string) {
	u.Helper()
	cmd := u.command(u.program, strings.Fields(args)...)
	cmd.Stdin = strings.NewReader(u.stdin)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status || strings.Contains(string(out), apptest.Token) {
		u.Fatalf("%s: %v, want %d and no token in\n%s", args, cmd.ProcessState, status, out)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).Match(out) {
			u.Fatalf("%s: no %q in\n%s", args, pattern, out)
		}
	}
}

func (u *user) logIn() *apptest.AAP {
	u.StartKeyring(true)
	aap := apptest.StartAAP(u.T)
	u.stdin = "\uFEFF" + apptest.Token + "\r\n"
	u.run("login --url "+aap.URL+"/api/v2/", 0, "Logged in to "+aap.URL+" as admin, .*24.6.1")
	return aap
}

func (u *user) startApp(aap *apptest.AAP) {
	app, err := apptest.Start(u.dir, aap.URL)
	u.check(err)
	u.Cleanup(app.Stop)
}

func TestTheCommandThatWasWrittenWorks(t *testing.T) {
	u := newUser(t)
	u.run("register claude-desktop", 0, "Claude Desktop is registered in "+u.Home, "Quit Claude Desktop")
	var config struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
		}
	}
	u.check(json.Unmarshal([]byte(u.get("../Claude/claude_desktop_config.json")), &config))
	entry := config.MCPServers["aap"]
	if entry.Command != built || fmt.Sprintf("%q", entry.Args) != `["stdio" "--client" "claude-desktop"]` {
		t.Fatalf("the entry is %+v", entry)
	}

	aap := apptest.StartAAP(t)
	u.startApp(aap)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "t"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: u.command(entry.Command, entry.Args...)}, nil)
	u.check(err)
	call := func(want string) {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "jobs_retrieve", Arguments: map[string]int{"id": 4}})
		u.check(err)
		if text := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, want) {
			t.Errorf("got %s, want %s", text, want)
		}
	}
	call("Deploy shop")
	u.run("unregister claude-desktop", 0, "has no key now")
	call("no valid key")
	u.check(session.Close())
}

func TestLoginAndLogout(t *testing.T) {
	u := newUser(t)
	u.run("login", 1, "no AAP address is set; give it with --url")
	u.run("login "+apptest.Token, 1, "takes no arguments")
	aap := u.logIn()
	settings := u.get("aap-mcp.yaml")
	if !strings.Contains(settings, "# mine") || !strings.Contains(settings, aap.URL+"\n") {
		t.Errorf("the settings are\n%s", settings)
	}
	for stdin, reason := range map[string]string{
		"":                         "no token was given",
		"two\nlines":               "give the token alone",
		strings.Repeat("x", 1<<20): "longer than",
		"wrong":                    "nothing was stored: .*token rejected",
	} {
		u.stdin = stdin
		u.run("login", 1, reason)
	}
	u.run("doctor", 0, `^ok +AAP .* as admin`)

	// A running app watches the file's time.
	file := filepath.Join(u.dir, "aap-mcp.yaml")
	u.check(os.Chtimes(file, time.Time{}, time.Unix(1, 0)))
	u.run("logout", 0, "Removed the token for "+aap.URL)
	if info, _ := os.Stat(file); info.ModTime().Unix() == 1 {
		t.Error("logout did not tell the app")
	}
	u.check(os.Remove(file))
	u.run("logout --url "+aap.URL, 0, "No token is stored")
	if _, err := os.Stat(file); err != nil {
		t.Error("with no settings file, logout did not tell the app")
	}
	u.put("aap-mcp.yaml", settings)
	u.run("doctor", 1, `^FAIL +Keychain .*no token is stored\n +Fix: Run: aap-mcp login$`)

	u.stdin = apptest.Token
	u.run("login --woodpecker --url "+aap.URL, 0, "as builder")
	u.run("doctor", 0, `^ok +Woodpecker .* as builder`)
	u.check(filepath.WalkDir(u.Home, func(path string, entry fs.DirEntry, err error) error {
		if entry.Type().IsRegular() {
			if data, _ := os.ReadFile(path); strings.Contains(string(data), apptest.Token) {
				t.Errorf("the token is in %s", path)
			}
		}
		return err
	}))
	u.Lock()
	u.run("login", 1, "the token works but was not stored: the keychain is locked")
	u.run("logout --woodpecker", 1, "the token was not removed: the keychain is locked")
	u.run("doctor", 1, `^FAIL +Keychain .*locked\n +Fix: Unlock`)
}

func TestLoginAcceptsNoOtherAddress(t *testing.T) {
	u := newUser(t)
	old := apptest.StartAAP(t)
	u.put("accepted.yaml", "base_url: "+old.URL)
	aap := u.logIn()
	u.run("login --url "+aap.URL, 0, "waits for a yes in the app's window: The address of AAP changes")
	u.run("login", 1, "say which one you mean with --url")
	if n := old.Count("GET /api/v2/me/"); n != 0 {
		t.Errorf("the old address was shown the new token %d times", n)
	}
}

func TestDoctorFindsEachFault(t *testing.T) {
	u := newUser(t)
	u.run("doctor", 1, `^FAIL +AAP +no address is set\n +Fix: .*login --url`, `^warn +Server +the app is not running`)
	aap := u.logIn()
	good := u.get("aap-mcp.yaml")
	u.run("register codex", 0)
	u.run("register cursor", 0)
	audit := activity.Open(filepath.Join(u.dir, "logs", "audit-shell.jsonl"))
	for _, id := range []string{"first", "second", "third"} {
		u.check(audit.Append(activity.Record{ID: id}))
	}
	u.check(audit.Close())

	u.put("aap-mcp.yaml", strings.Replace(good, "port: 0", fmt.Sprint("port: ", aap.Listener.Addr().(*net.TCPAddr).Port), 1))
	u.run("doctor", 1, `^FAIL +Server .*could not have port`)
	u.put("aap-mcp.yaml", good+"allow_write_operations: true\n")
	u.startApp(aap)
	u.run("doctor", 0, `^warn +Settings +Not in force yet`, `^ok +Keychain`, `^ok +Specs +controller: \d+ tools`, `^ok +Server`,
		`^ok +Codex +registered`, `^- +Gemini CLI +not installed`, `^ok +Audit log .*audit-shell.jsonl.* 3 records`)

	u.put("aap-mcp.yaml", good+"services:\n  - name: controller\n    local_path: missing.json\n")
	u.put("logs/audit-shell.jsonl", strings.Replace(u.get("logs/audit-shell.jsonl"), "second", "edited", 1))
	u.put("../../.cursor/mcp.json", "{}")
	u.put("../../.gemini/settings.json", "{\n,")
	u.program = filepath.Join(u.Home, "moved")
	u.check(exec.Command("cp", built, u.program).Run())
	aap.Close()
	u.run("doctor", 1, `^FAIL +AAP .*unreachable.*\n +Fix: `, `^FAIL +Specs +controller: .*missing.json`, `^FAIL +Audit log .*audit-shell.jsonl`,
		`^FAIL +Cursor .*entry is gone`, `^FAIL +Gemini CLI .*line 2`, `^FAIL +Codex .*another copy.*\n +Fix: Run: aap-mcp register codex`)

	u.put("aap-mcp.yaml", "# mine\nport: many\n")
	u.run("doctor", 1, `^FAIL +Settings .*aap-mcp.yaml.*2.*port`)
}

func TestAnUntrustedCertificate(t *testing.T) {
	u := newUser(t)
	u.StartKeyring(true)
	aap := apptest.NewAAP(t)
	aap.Config.ErrorLog = log.New(io.Discard, "", 0)
	aap.StartTLS()
	u.stdin = apptest.Token
	u.run("login --url "+aap.URL, 1, "certificate not trusted")
	u.run("login --username a --url "+aap.URL, 1, "certificate not trusted", "^Choose the PEM file")

	// An edit of the file counts only once the window has had its yes.
	u.put("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: aap.Certificate().Raw})))
	u.put("aap-mcp.yaml", "port: 0\nca_file: ca.pem\n")
	u.run("login --url "+aap.URL, 1, "certificate not trusted")
	u.put("accepted.yaml", "ca_file: ca.pem\n")
	u.run("login --url "+aap.URL, 0)
	u.run("doctor", 0, `^ok +TLS .* is trusted`)
	u.put("accepted.yaml", "")
	u.run("doctor", 1, `^FAIL +TLS .*not trusted.*\n +Fix: `)
	u.accept("base_url: " + aap.URL + "\nca_file: missing.pem\n")
	u.run("doctor", 1, `^FAIL +TLS .*missing.pem`)
}

func TestHelpAndCompletion(t *testing.T) {
	u := newUser(t)
	const names = "claude-desktop, claude-code, cursor, vscode, codex, gemini"
	u.run("register --help", 0, names)
	u.run("register", 1, names)
	u.run("unregister emacs", 1, `no client "emacs"`, names)
	u.run("stdio", 1, "--client is missing")
	u.run("__complete register claude", 0, `\Aclaude-desktop\nclaude-code\n:4`)
	u.run("__complete stdio --client c", 0, `^codex$`)
	u.run("completion bash", 0, "bash completion")
	u.run("keychain-child", 1, "only aap-mcp itself")
}
