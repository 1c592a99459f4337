package commands_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestAProgramThatMacOSWillRemoveIsNotRegistered(t *testing.T) {
	u := newUser(t)
	u.program = filepath.Join(u.Home, "var/folders/x/T/AppTranslocation/1F0C/d/aap-mcp.app/Contents/MacOS/aap-mcp")
	u.check(os.MkdirAll(filepath.Dir(u.program), 0o700))
	u.check(u.command("cp", built, u.program).Run())
	u.run("register claude-desktop", 1, "Applications")
	if written := u.get("../Claude/claude_desktop_config.json") + u.get("client-keys.json"); written != "" {
		t.Errorf("a refusal wrote %s", written)
	}
	u.run("unregister claude-desktop", 0)
}

func TestAHeadlessProgramSaysThatItHasNoTray(t *testing.T) {
	u := newUser(t)
	u.run("register cursor", 0, "Cursor is registered", "no tray app")
	bridge := &mcp.CommandTransport{Command: u.command(u.program, "stdio", "--client", "cursor")}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "t"}, nil).Connect(t.Context(), bridge, nil)
	u.check(err)
	defer session.Close()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "jobs_list"})
	reply, _ := json.Marshal(result)
	if got := fmt.Sprint(string(reply), err); !strings.Contains(got, "no tray app") {
		t.Errorf("a call gave %s", got)
	}
}
