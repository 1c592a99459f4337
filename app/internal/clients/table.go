package clients

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// client is an MCP client whose config we can edit.
type client struct {
	id, name  string
	format    format
	typed     bool   // its entries say "type": "stdio"
	inAppData bool   // on Windows its config is in AppData, and the client is no packaged app
	next      string // what the user does after a change
	// locate returns the config file, and a folder that exists where the client is installed.
	locate func(system) (file, folder string)
}

var table = []client{
	{
		id: "claude-desktop", name: "Claude Desktop", format: jsonFormat{key: "mcpServers"},
		next:   "Quit Claude Desktop completely, from its tray or menu bar icon too, and open it again.",
		locate: claudeDesktop,
	},
	{
		id: "claude-code", name: "Claude Code", format: jsonFormat{key: "mcpServers"}, typed: true,
		next: "Start a new Claude Code session.",
		locate: func(s system) (string, string) {
			dir := s.getenv("CLAUDE_CONFIG_DIR")
			return filepath.Join(cmp.Or(dir, s.home), ".claude.json"), cmp.Or(dir, filepath.Join(s.home, ".claude"))
		},
	},
	{
		id: "cursor", name: "Cursor", format: jsonFormat{key: "mcpServers", comments: true},
		next:   "Restart Cursor.",
		locate: func(s system) (string, string) { return within(s.home, ".cursor", "mcp.json") },
	},
	{
		id: "vscode", name: "VS Code", format: jsonFormat{key: "servers", comments: true}, typed: true, inAppData: true,
		next:   "Reload the VS Code window.",
		locate: func(s system) (string, string) { return within(s.appData(), "Code", "User", "mcp.json") },
	},
	{
		id: "codex", name: "Codex", format: tomlFormat{},
		next: "Start a new Codex session.",
		locate: func(s system) (string, string) {
			return within(cmp.Or(s.getenv("CODEX_HOME"), filepath.Join(s.home, ".codex")), "config.toml")
		},
	},
	{
		id: "gemini", name: "Gemini CLI", format: jsonFormat{key: "mcpServers", comments: true},
		next:   "Start a new Gemini CLI session.",
		locate: func(s system) (string, string) { return within(s.home, ".gemini", "settings.json") },
	},
}

// IDs returns the names by which commands know the clients.
func IDs() []string {
	var ids []string
	for _, c := range table {
		ids = append(ids, c.id)
	}
	return ids
}

func find(id string) (client, error) {
	i := slices.Index(IDs(), strings.ToLower(id))
	if i < 0 {
		return client{}, fmt.Errorf("there is no client %q; choose one of %s", id, strings.Join(IDs(), ", "))
	}
	return table[i], nil
}

// system is what paths and entries depend on.
type system struct {
	goos, home string
	program    string // our absolute path
	getenv     func(string) string
}

func thisSystem() (system, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return system{}, fmt.Errorf("cannot find the home folder: %w", err)
	}
	program, err := os.Executable()
	if err != nil {
		return system{}, fmt.Errorf("cannot find this program: %w", err)
	}
	return system{runtime.GOOS, home, program, os.Getenv}, nil
}

func (s system) appData() string {
	switch s.goos {
	case "windows":
		return cmp.Or(s.getenv("APPDATA"), filepath.Join(s.home, "AppData", "Roaming"))
	case "darwin":
		return filepath.Join(s.home, "Library", "Application Support")
	}
	return cmp.Or(s.getenv("XDG_CONFIG_HOME"), filepath.Join(s.home, ".config"))
}

func within(path ...string) (file, folder string) {
	file = filepath.Join(path...)
	return file, filepath.Dir(file)
}

// claudeDesktop prefers the file of an MSIX install, which hides the classic one.
// For the same reason it picks a packaged file that does not exist yet only when there is no classic one.
func claudeDesktop(s system) (file, folder string) {
	const name = "claude_desktop_config.json"
	classic, classicFolder := within(s.appData(), "Claude", name)
	file, folder = classic, classicFolder
	if s.goos != "windows" {
		return file, folder
	}
	packages := filepath.Join(cmp.Or(s.getenv("LOCALAPPDATA"), filepath.Join(s.home, "AppData", "Local")), "Packages")
	entries, _ := os.ReadDir(packages)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "Claude_") {
			continue
		}
		root := filepath.Join(packages, entry.Name())
		packaged := filepath.Join(root, "LocalCache", "Roaming", "Claude", name)
		if exists(packaged) {
			return packaged, root
		}
		if !exists(classic) {
			file, folder = packaged, root
		}
	}
	return file, folder
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
