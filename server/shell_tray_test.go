//go:build unix

package server_test

import (
	"context"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/demo"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

func TestShellInTheTray(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("COPY", demo.Token)
	aap := httptest.NewServer(demo.Handler())
	defer aap.Close()
	settings, tokens := config.Defaults(), server.Tokens{AAP: demo.Token} // AAP's writes stay off
	settings.BaseURL = aap.URL
	window := &servertest.Window{Answer: func(_ context.Context, r approval.Request) approval.Decision {
		return approval.Decision{Allow: !strings.Contains(r.Preview.Sends, "denied")}
	}}
	s := servertest.Start(t, server.Options{Settings: settings, Tokens: tokens, Approver: window})
	c := s.Connect("/mcp", servertest.Key)
	c.Fails("execute_command", shellArgs("touch off", ""))

	settings.Shell = config.Shell{Enabled: true, UnaskedCommands: []string{"touch spared"}, UnaskedFolders: []string{home}, BannedCommands: []string{"touch banned"}}
	if err := s.Apply(settings, tokens); err != nil {
		t.Fatal(err)
	}
	bearer := s.Connect("/mcp", demo.Token)
	bearer.Fails("execute_command", shellArgs("touch spared bearer", ""))
	bearer.Fails("call_tool", `{"toolset_name":"shell","tool_name":"execute_command","arguments":`+shellArgs("touch spared bearer", "")+`}`)
	c.Fails("execute_command", shellArgs("touch banned", ""), "banned")
	c.OK("execute_command", shellArgs("touch spared", ""))
	if asked, _ := window.Take(); len(asked) > 0 || bearer.Listed()["list_shells"] != nil {
		t.Errorf("the window was asked %+v, or a bearer sees the shell", asked)
	}

	c.Fails("execute_command", shellArgs("touch denied", ""), "denied")
	const hiding = "touch allowed; echo \"[$COPY]\" #\rtrue"
	if got := c.OK("execute_command", shellArgs(hiding, "")); got != `{"value":"[]\n"}` {
		t.Errorf("got %s", got)
	}
	if asked, _ := window.Take(); len(asked) != 2 || asked[1].Preview.Sends != hiding || asked[1].CanGrant {
		t.Errorf("the window was asked %+v", asked)
	}
	for name, want := range map[string]bool{"off": false, "bearer": false, "banned": false, "denied": false, "spared": true, "allowed": true} {
		if _, err := os.Stat(filepath.Join(home, name)); (err == nil) != want {
			t.Errorf("%s: ran is %v", name, err == nil)
		}
	}
	for _, text := range []string{"touch $COPY", "unasked_commands"} {
		if records, err := activity.Read(s.AuditFile, activity.Filter{Text: text, Outcome: activity.OK}, 0); len(records) != 1 || !strings.Contains(string(records[0].Arguments), "touch") {
			t.Errorf("audit records with %q: %+v, %v", text, records, err)
		}
	}
}
