//go:build unix

package server_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

const shellSecret = "a-made-up-shell-secret"

// shellProcess is the real `aap-mcp shell`, with a scratch folder as its home and working folder.
type shellProcess struct {
	*exec.Cmd
	t     *testing.T
	url   string // over HTTP
	stdin io.Closer
}

func newShell(t *testing.T, program, dotEnv string, env ...string) *shellProcess {
	cmd := exec.Command(program, "shell")
	cmd.Dir = t.TempDir()
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + cmd.Dir}, env...)
	if err := os.WriteFile(filepath.Join(cmd.Dir, ".env"), []byte(dotEnv), 0o600); err != nil {
		t.Fatal(err)
	}
	return &shellProcess{Cmd: cmd, t: t}
}

// connect starts the process, on HTTP if its variables say so.
func (p *shellProcess) connect(revision string, options *mcp.ClientOptions) *servertest.Client {
	stdin, _ := p.StdinPipe()
	stdout, _ := p.StdoutPipe()
	stderr, _ := p.StderrPipe()
	if err := p.Start(); err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { _, _ = p.Process.Signal(syscall.SIGTERM), p.Wait() })
	if p.stdin = stdin; !strings.Contains(strings.Join(p.Env, " "), "USE_STREAMABLE_HTTP=true") {
		return servertest.Attach(p.t, &mcp.IOTransport{Reader: stdout, Writer: stdin}, revision, options)
	}
	for lines := bufio.NewScanner(stderr); p.url == "" && lines.Scan(); {
		p.url = regexp.MustCompile(`http://127\.0\.0\.1:\d+/mcp`).FindString(lines.Text())
	}
	return servertest.Dial(p.t, p.url, shellSecret, revision, options)
}

func (p *shellProcess) has(name string) bool {
	_, err := os.Stat(filepath.Join(p.Dir, name))
	return err == nil
}

func (p *shellProcess) auditFile() string {
	if p.has("Library") {
		return filepath.Join(p.Dir, "Library/Application Support/aap-mcp/logs/audit-shell.jsonl")
	}
	return filepath.Join(p.Dir, ".config/aap-mcp/logs/audit-shell.jsonl")
}

func shellArgs(command, confirmToken string) string {
	args := map[string]string{"shell_path": "/bin/sh", "command": command}
	if confirmToken != "" {
		args["confirm_token"] = confirmToken
	}
	data, _ := json.Marshal(args)
	return string(data)
}

func shellToken(t *testing.T, c *servertest.Client, command string) string {
	t.Helper()
	var reply struct {
		Token string `json:"confirm_token"`
	}
	if text := c.Fails("execute_command", shellArgs(command, "")); json.Unmarshal([]byte(text), &reply) != nil || reply.Token == "" {
		t.Fatalf("no confirm_token in %s", text)
	}
	return reply.Token
}

func TestShellCommand(t *testing.T) {
	program := os.Getenv("AAP_MCP_TEST_HEADLESS")
	if program == "" {
		program = filepath.Join(t.TempDir(), "aap-mcp")
		build := exec.Command("go", "build", "-o", program, "../cmd/aap-mcp")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		if out, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	const dotEnv = "\ufeffSOME_TOKEN=" + shellSecret + "\r\nHTTP_PORT=0\r\nELICITATION=false\r\nFROM_FILE=leak\r\nBANNED_COMMANDS=\"touch\\s+banned\\nnothing\"\r\n"
	for _, overHTTP := range []bool{false, true} {
		for _, revision := range []string{servertest.Legacy, servertest.Modern} {
			for name, test := range map[string]func(*testing.T, *shellProcess, string){
				"token": shellByToken, "dialog": shellByDialog, "cancel": shellEnds("cancel"), "quit": shellEnds("quit"),
			} {
				t.Run(fmt.Sprintf("%s/%s/http=%v", name, revision, overHTTP), func(t *testing.T) {
					test(t, newShell(t, program, dotEnv, fmt.Sprint("USE_STREAMABLE_HTTP=", overHTTP)), revision)
				})
			}
		}
	}

	t.Run("start-up", func(t *testing.T) {
		for file, want := range map[string]string{
			"":                                "give SOME_TOKEN",
			"SOME_TOKEN=a\nBANNED_COMMANDS=(": "BANNED_COMMANDS: a ban is not a regular expression",
			"USE_STREAMABLE_HTTP=true\nREQUIRE_TOKEN=false": "ignored in .env: REQUIRE_TOKEN",
			"SOME_TOKEN='a": ".env line 1",
		} {
			if out, err := newShell(t, program, file, "HTTP_PORT=0").CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
				t.Errorf("%q: %v, %s", file, err, out)
			}
		}
	})

	t.Run("door", func(t *testing.T) {
		p := newShell(t, program, dotEnv, "USE_STREAMABLE_HTTP=true")
		p.connect(servertest.Modern, nil)
		for _, c := range []struct {
			bearer, origin string
			want           int
		}{{shellSecret, "", 200}, {"", "", 401}, {"wrong", "", 401}, {shellSecret, "https://example.invalid", 403}} {
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, p.url, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
			request.Header.Set("Content-Type", "application/json")
			if c.bearer != "" {
				request.Header.Set("Authorization", "Bearer "+c.bearer)
			}
			if c.origin != "" {
				request.Header.Set("Origin", c.origin)
			}
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			if _ = response.Body.Close(); response.StatusCode != c.want {
				t.Errorf("%+v: got %d", c, response.StatusCode)
			}
		}
	})
}

func shellByToken(t *testing.T, p *shellProcess, revision string) {
	c := p.connect(revision, nil)
	if tools := c.Listed(); len(tools) != 2 || !tools["list_shells"].Annotations.ReadOnlyHint || !*tools["execute_command"].Annotations.DestructiveHint {
		t.Errorf("listed: %v", tools)
	}
	if got := c.OK("list_shells", `{}`); !strings.HasPrefix(got, `{"value":["/bin/sh"`) {
		t.Errorf("list_shells: %s", got)
	}

	const command = `touch ran; echo "[$SOME_TOKEN$FROM_FILE$HTTP_PORT]" ` + shellSecret
	token := shellToken(t, c, command)
	c.Fails("execute_command", shellArgs("touch ran", token), "confirm_token")
	if p.has("ran") {
		t.Error("it ran unconfirmed")
	}
	if got := c.OK("execute_command", shellArgs(command, token)); got != `{"value":"[] $masked$\n"}` || !p.has("ran") {
		t.Errorf("got %s", got)
	}
	c.Fails("execute_command", shellArgs(command, token), "used")

	const failing = "echo out; echo why >&2; exit 3"
	c.Fails("execute_command", shellArgs(failing, shellToken(t, c, failing)), `{"error":"`, "exit code 3", "why", "out")
	const long = "seq 500000"
	if got := c.OK("execute_command", shellArgs(long, shellToken(t, c, long))); len(got) > 40_000 || !strings.HasPrefix(got, `{"value":"1\n2\n`) || !strings.HasSuffix(got, `\n500000\n"}`) {
		t.Errorf("%d characters: %.40s", len(got), got)
	}
	for args, want := range map[string]string{
		shellArgs("TOUCH  banned", ""):                                     "banned",
		shellArgs("echo 'a", ""):                                           "does not parse",
		shellArgs(": "+strings.Repeat("a", 64_000), ""):                    "64 kB",
		`{"shell_path":"/bin/true","command":"true"}`:                      "not an allowed shell",
		`{"command":"true"}`:                                               "shell_path",
		`{"shell_path":"/bin/sh","command":"true","timeout_seconds":1801}`: "at most 1800",
	} {
		if got := c.Fails("execute_command", args, `{"error":"`, want); strings.Contains(got, `"confirm_token":`) {
			t.Errorf("a refused call was put to the user: %s", got)
		}
	}

	ran, err := activity.Read(p.auditFile(), activity.Filter{Text: "touch ran", Outcome: activity.OK}, 0)
	if err != nil || len(ran) != 1 || ran[0].Decision != activity.Allowed {
		t.Errorf("audit: %+v, %v", ran, err)
	}
	stored, _ := os.ReadFile(p.auditFile())
	if _, err := activity.Verify(p.auditFile()); err != nil || strings.Contains(string(stored), shellSecret) || !strings.Contains(string(stored), "TOUCH  banned") {
		t.Errorf("audit: %v in %.2000s", err, stored)
	}
}

// shellByDialog also shows that ELICITATION=false in .env has no effect.
func shellByDialog(t *testing.T, p *shellProcess, revision string) {
	c := p.connect(revision, &mcp.ClientOptions{ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		if strings.Contains(r.Params.Message, `"touch yes\n: \u202e"`) {
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": true}}, nil
		}
		return &mcp.ElicitResult{Action: "decline"}, nil
	}})
	c.Fails("execute_command", shellArgs("touch no", ""), "denied")
	if got := c.OK("execute_command", shellArgs("touch yes\n: \u202e", "")); got != `{"value":""}` || !p.has("yes") || p.has("no") {
		t.Errorf("got %s", got)
	}
}

// shellEnds checks that a command's child, which holds a named pipe, ends with its call or its server.
func shellEnds(how string) func(*testing.T, *shellProcess, string) {
	return func(t *testing.T, p *shellProcess, revision string) {
		c := p.connect(revision, nil)
		if err := syscall.Mkfifo(filepath.Join(p.Dir, "alive"), 0o600); err != nil {
			t.Fatal(err)
		}
		const command = `(sleep 30; echo survived) >alive & wait`
		args := shellArgs(command, shellToken(t, c, command))
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		go c.CallContext(ctx, "execute_command", args)
		pipe, err := os.Open(filepath.Join(p.Dir, "alive"))
		if err != nil {
			t.Fatal(err)
		}
		defer pipe.Close()
		switch {
		case how == "cancel":
			cancel()
		case p.url == "":
			_ = p.stdin.Close()
		default:
			_ = p.Process.Signal(syscall.SIGHUP)
		}
		if said, _ := io.ReadAll(pipe); len(said) > 0 {
			t.Errorf("the child %s", said)
		}
	}
}
