package server_test

import (
	"bufio"
	"io"
	"log/slog"
	"regexp"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// firstLine is all of the instructions that Codex shows before a tool is found.
func firstLine(client *servertest.Client) string {
	line, _, _ := strings.Cut(client.InitializeResult().Instructions, "\n")
	return line
}

func TestInstructionsStartWithWhatTheServerIs(t *testing.T) {
	for name, change := range map[string]func(*server.Options){
		"serve":             nil,
		"serve with skills": func(o *server.Options) { o.Settings.Skills.Path = "../skills" },
		"the tray":          func(o *server.Options) { o.Approver = &servertest.Window{} },
		"the tray, with skills kept out": func(o *server.Options) {
			o.Approver = &servertest.Window{}
			o.Settings.Skills.Instructions = false
		},
	} {
		s := startDemo(t, change)
		for _, generation := range generations {
			line := firstLine(servertest.Dial(t, s.URL+"/mcp", server.DemoToken, generation, nil))
			sentence, _, _ := strings.Cut(line, ". ")
			if !strings.Contains(sentence, "Ansible") || !strings.Contains(sentence, "AWX") || len(line) > 200 {
				t.Errorf("%s, %s: %q", name, generation, line)
			}
		}
	}
}

func TestInstructionsNameTheOtherServicesThatACallerHas(t *testing.T) {
	s := startDemo(t, func(o *server.Options) { o.Approver = &servertest.Window{} })
	check := func(bearer string, want bool) {
		t.Helper()
		line := firstLine(s.Connect("/mcp", bearer))
		if strings.Contains(line, "Woodpecker") != want || strings.Contains(line, "shell") != want {
			t.Errorf("%s is told %q", bearer, line)
		}
	}
	check(servertest.Key, false)

	settings := servertest.Settings("")
	settings.Woodpecker.Enabled = true
	settings.Shell.Enabled = true
	if err := s.Apply(settings, server.Tokens{}); err != nil {
		t.Fatal(err)
	}
	check(servertest.Key, true)
	check(server.DemoToken, false)
}

func TestTheShellAloneSaysWhatItIs(t *testing.T) {
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, t.TempDir())
	}
	const secret = "a-made-up-shell-secret"
	env := config.Env{"USE_STREAMABLE_HTTP": "true", "HTTP_PORT": "0", "SOME_TOKEN": secret}
	log, logWriter := io.Pipe()
	go func() {
		logWriter.CloseWithError(server.ServeShell(t.Context(), env, nil, slog.New(slog.NewTextHandler(logWriter, nil))))
	}()
	t.Cleanup(func() { _, _ = io.Copy(io.Discard, log) }) // waits for the server's end

	var url string
	for lines := bufio.NewScanner(log); url == ""; {
		if !lines.Scan() {
			t.Fatalf("the server did not start: %v", lines.Err())
		}
		url = regexp.MustCompile(`http://\S+/mcp`).FindString(lines.Text())
	}
	line := firstLine(servertest.Dial(t, url, secret, servertest.Legacy, nil))
	if !strings.Contains(line, "shell commands") || strings.Contains(line, "Ansible") {
		t.Errorf("got %q", line)
	}
}
