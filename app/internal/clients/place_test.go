package clients

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The window, the tray and the command all register through this code.
func TestATranslocatedAppIsNotRegistered(t *testing.T) {
	m := newMachine(t, "darwin")
	m.program = m.put("T/AppTranslocation/1F0C/d/aap-mcp.app/Contents/MacOS/aap-mcp", "program")
	for _, c := range table {
		_, err := m.register(m.store, c)
		if path, _ := c.locate(m.system); err == nil || !strings.Contains(err.Error(), "Applications") || exists(path) || m.keyCount() > 0 {
			t.Errorf("%s: got %v, and %d keys", c.id, err, m.keyCount())
		}
	}
	// An earlier release wrote such entries.
	m.put(".cursor/mcp.json", `{"mcpServers":{"aap":{"command":"`+m.program+`","args":["stdio","--client","cursor"]}}}`)
	m.want("cursor", Stale, "Applications")
}

func TestNoEntryIsWrittenWhereOnlyAPackagedAppWouldSeeIt(t *testing.T) {
	m := newMachine(t, "windows")
	m.env["APPDATA"], m.env["LOCALAPPDATA"] = filepath.Join(m.home, "AppData/Roaming"), filepath.Join(m.home, "AppData/Local")
	private := filepath.Dir(m.put("AppData/Local/Packages/Claude_abc/LocalCache/Roaming/other", ""))
	check(t, os.Symlink(private, m.env["APPDATA"])) // as Windows redirects new files
	if _, err := m.register(m.store, m.client("vscode")); err == nil || !strings.Contains(err.Error(), "open it yourself") {
		t.Errorf("got %v", err)
	}
	m.do(system.register, "cursor", Registered)
	m.do(system.register, "claude-desktop", Registered)

	check(t, os.Remove(m.env["APPDATA"]))
	check(t, os.Mkdir(m.env["APPDATA"], 0o700))
	m.do(system.register, "vscode", Registered)
	if left, _ := filepath.Glob(filepath.Join(m.env["APPDATA"], "aap-mcp-*")); len(left) > 0 {
		t.Errorf("the check left %q", left)
	}
}
