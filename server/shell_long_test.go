//go:build unix

package server_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// shellInTray serves the shell to a client that gives up after a moment.
type shellInTray struct {
	*servertest.Server
	settings config.Settings
	window   *servertest.Window
	client   *servertest.Client
	dir      string
}

func newShellInTray(t *testing.T) *shellInTray {
	s := &shellInTray{settings: config.Defaults(), window: &servertest.Window{}, dir: t.TempDir()}
	s.settings.Shell.Enabled = true
	s.Server = servertest.Start(t, server.Options{Settings: s.settings, Approver: s.window})
	s.client = s.Impatient(servertest.Key, servertest.Modern)
	return s
}

// callUntil repeats a command's call until done accepts the reply, or the command has ended.
func (s *shellInTray) callUntil(command string, done func(text string) bool) servertest.Result {
	arguments, _ := json.Marshal(map[string]any{
		"shell_path": "/bin/sh", "command": command, "cwd": s.dir, "timeout_seconds": 120,
	})
	for {
		result := s.client.Call("execute_command", string(arguments))
		goesOn := gjson.Get(result.Text, "running").Bool() || gjson.Get(result.Text, "state").Exists()
		if !goesOn || done(result.Text) {
			return result
		}
	}
}

func (s *shellInTray) run(command string) servertest.Result {
	return s.callUntil(command, func(string) bool { return false })
}

const waitsForFile = `echo started >>runs; echo warned >&2
printf 'first\n-----BEGIN RSA PRIVATE KEY-----\nMIIEmadeup\npassw'; until [ -e go ]; do sleep 0.05; done`

func hasFirstLine(text string) bool { return strings.Contains(text, "first") }

func TestACommandOutlastsItsCall(t *testing.T) {
	s := newShellInTray(t)
	early := s.callUntil(waitsForFile, hasFirstLine)
	reply := gjson.Parse(early.Text)
	if early.IsError || !reply.Get("running").Bool() || reply.Get("value").Exists() ||
		reply.Get("so_far").Raw != `{"stdout":"first\n","stderr":"warned\n"}` {
		t.Errorf("while it ran: %s", early.Text)
	}
	if changes := s.Changes(); len(changes) != 1 || changes[0].State != server.ChangeRunning {
		t.Errorf("the window has %+v", changes)
	}

	if err := os.WriteFile(filepath.Join(s.dir, "go"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	last := s.run(waitsForFile)
	runs, _ := os.ReadFile(filepath.Join(s.dir, "runs"))
	if !hasFirstLine(gjson.Get(last.Text, "value").Str) || strings.Contains(last.Text, "madeup") ||
		string(runs) != "started\n" {
		t.Errorf("after the runs %q: %s", runs, last.Text)
	}
	asked, _ := s.window.Take()
	isLimit := func(fact approval.Fact) bool { return fact.Value == "2 minutes" }
	if len(asked) != 1 || !slices.ContainsFunc(asked[0].Preview.Facts, isLimit) {
		t.Errorf("the window showed %+v", asked)
	}
}

func TestWhatEndsALongCommand(t *testing.T) {
	for name, end := range map[string]func(*shellInTray){
		"Stop":  func(s *shellInTray) { s.StopChange(s.Changes()[0].ID) },
		"pause": func(s *shellInTray) { s.Pause("", true) },
		"quit":  func(s *shellInTray) { s.Close() },
		"off": func(s *shellInTray) {
			s.settings.Shell.Enabled = false
			_ = s.Apply(s.settings, server.Tokens{})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShellInTray(t)
			s.callUntil(waitsForFile, hasFirstLine)
			end(s)
			eventually(t, "the command is stopped", func() bool {
				steps := s.Changes()[0].Steps
				return strings.Contains(steps[0].Error, "canceled and stopped")
			})
		})
	}
}

// Half a secret is not known for one.
func TestACommandThatIsCutOffShowsNothingUnfinished(t *testing.T) {
	s := newShellInTray(t)
	for _, unfinished := range []string{
		`postgres://ann:madeup`,
		`[1] -----BEGIN RSA PRIVATE KEY-----\n[2] MIIEmadeup\n`,
		`Private-Lines: 14\nAAABmadeup\n`,
	} {
		got := s.run(`printf 'first\n` + unfinished + `'; kill -9 $$`).Text
		if !strings.Contains(got, "was ended") || !hasFirstLine(got) || strings.Contains(got, "madeup") {
			t.Errorf("%s gave %s", unfinished, got)
		}
	}
	const waits = `printf 'first\npostgres://ann:madeup'; sleep 60`
	s.callUntil(waits, hasFirstLine)
	s.StopChange(s.Changes()[0].ID)
	if got := s.run(waits).Text; !strings.Contains(got, "unfinished") || strings.Contains(got, "madeup") {
		t.Errorf("Stop gave %s", got)
	}
	if got := s.run(`printf 'its last words'; exit 1`).Text; !strings.Contains(got, "its last words") {
		t.Errorf("a command that ended by itself gave %s", got)
	}
}

func TestAllThatACommandPrintsIsKept(t *testing.T) {
	s := newShellInTray(t)
	failed := s.run(`i=0; while [ $i -lt 101 ]; do i=$((i+1)); printf 'finding %s: %0200d\n' $i 0; done; exit 2`)
	if !failed.IsError || strings.Count(failed.Text, "finding ") != 101 {
		t.Errorf("a failure kept %d findings", strings.Count(failed.Text, "finding "))
	}
	// The room is counted in characters, as that of a success is.
	if kept := strings.Count(s.run(`yes 検査検査検査 | head -n 4000; exit 2`).Text, "検査検査検査"); kept != 4000 {
		t.Errorf("a failure kept %d lines of 4000", kept)
	}
	for command, want := range map[string]string{
		`printf 'token: |\n  madeup-1\n  madeup-2\nb\nb\r\n'`: `{"value":"token: |\n  $masked$\nb\nb␍\n"}`,
		`echo '{}'; echo 'cannot parse it' >&2`:               `{"value":"{}\n","stderr":"cannot parse it\n"}`,
		`printf -- '-a: 1\n+a: 1\r\n+b\033[41m\r\033[m\n'`:    `{"value":"-a: 1\n+a: 1␍\n+b␍\n"}`,
		`printf 'a\r\nb\r\n'`:                                 `{"value":"a\nb\n"}`,
	} {
		if got := s.run(command).Text; got != want {
			t.Errorf("%s gave %s", command, got)
		}
	}
}

func TestATimeoutSaysHowToGetMoreTime(t *testing.T) {
	const args = `{"shell_path":"/bin/sh","command":"sleep 60","cwd":"/","timeout_seconds":1}`
	newShellInTray(t).Connect("/mcp", servertest.Key).Fails("execute_command", args, "after 1s", "up to 1800")
}

func TestFourLongCommandsHoldEveryPlace(t *testing.T) {
	s := newShellInTray(t)
	waits := func(n int) string { return fmt.Sprintf("echo first; until [ -e go%d ]; do sleep 0.1; done", n) }
	for n := range 4 {
		s.callUntil(waits(n), hasFirstLine)
	}
	const fifth = "[ -e go0 ] && echo after"
	s.callUntil(fifth, func(text string) bool { return gjson.Get(text, "running").Bool() })
	if err := os.WriteFile(filepath.Join(s.dir, "go0"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if got := s.run(fifth).Text; got != `{"value":"after\n"}` {
		t.Errorf("the fifth command gave %s", got)
	}
}

// shellAlone serves what `aap-mcp shell` does, in this process, and gives its address.
func shellAlone(t *testing.T) string {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	env := config.Env{"USE_STREAMABLE_HTTP": "true", "HTTP_PORT": "0", "SOME_TOKEN": shellSecret}
	var log logBuffer
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := server.ServeShell(t.Context(), env, nil, slog.New(slog.NewTextHandler(&log, nil))); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(serving.Wait)
	eventually(t, "it listens", func() bool { return log.has("/mcp") })
	log.mu.Lock()
	defer log.mu.Unlock()
	return regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(log.text.String())
}

func TestALongCommandIsConfirmedOnceWithNoWindow(t *testing.T) {
	client := servertest.DialImpatient(t, shellAlone(t)+"/mcp", shellSecret, servertest.Modern)
	dir := t.TempDir()
	command := fmt.Sprintf("cd %q; %s", dir, waitsForFile)
	var token string
	for token == "" { // even the question may outlast so short a call
		token = gjson.Get(client.Fails("execute_command", shellArgs(command, "")), "confirm_token").Str
	}
	confirmed := shellArgs(command, token)
	eventually(t, "it runs", func() bool { return hasFirstLine(client.Call("execute_command", confirmed).Text) })
	for _, args := range []string{confirmed, shellArgs(command, "")} {
		if text := client.OK("execute_command", args); !gjson.Get(text, "running").Bool() || strings.Contains(text, "list_changes") {
			t.Errorf("%s gave %s", args, text)
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "go"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	eventually(t, "it ends", func() bool { return gjson.Get(client.OK("execute_command", confirmed), "value").Exists() })
	if runs, _ := os.ReadFile(filepath.Join(dir, "runs")); string(runs) != "started\n" || len(client.Listed()) != 2 {
		t.Errorf("it has the runs %q, and lists %d tools", runs, len(client.Listed()))
	}
}
