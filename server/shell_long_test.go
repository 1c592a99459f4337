//go:build unix

package server_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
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

func TestAllThatACommandPrintsIsKept(t *testing.T) {
	s := newShellInTray(t)
	failed := s.run(`i=0; while [ $i -lt 101 ]; do i=$((i+1)); printf 'finding %s: %0200d\n' $i 0; done; exit 2`)
	if !failed.IsError || strings.Count(failed.Text, "finding ") != 101 {
		t.Errorf("a failure kept %d findings", strings.Count(failed.Text, "finding "))
	}
	for command, want := range map[string]string{
		`echo '{}'; echo 'cannot parse it' >&2`:            `{"value":"{}\n","stderr":"cannot parse it\n"}`,
		`printf -- '-a: 1\n+a: 1\r\n+b\033[41m\r\033[m\n'`: `{"value":"-a: 1\n+a: 1␍\n+b␍\n"}`,
		`printf 'a\r\nb\r\n'`:                              `{"value":"a\nb\n"}`,
	} {
		if got := s.run(command).Text; got != want {
			t.Errorf("%s gave %s", command, got)
		}
	}
}
