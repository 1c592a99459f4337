package clients

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/aap-mcp/aap-mcp/app/internal/keys"
)

// machine is a made-up computer in a temporary folder.
type machine struct {
	system
	*testing.T
	env   map[string]string
	store *keys.Store
}

func newMachine(t *testing.T, goos string) *machine {
	m := &machine{T: t, env: map[string]string{}, store: keys.Open(t.TempDir())}
	m.system = system{goos: goos, home: t.TempDir(), getenv: func(name string) string { return m.env[name] }}
	m.program = m.put("My Apps é/aap-mcp", "program")
	return m
}

func (m *machine) put(name, text string) string {
	path := filepath.Join(m.home, name)
	check(m.T, os.MkdirAll(filepath.Dir(path), 0o700))
	check(m.T, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (m *machine) get(name string) string {
	data, _ := os.ReadFile(filepath.Join(m.home, name))
	return string(data)
}

func (m *machine) client(id string) client {
	c, err := find(id)
	check(m.T, err)
	return c
}

// do runs register or unregister, and expects a state.
func (m *machine) do(action func(system, *keys.Store, client) (string, error), id string, state State) Status {
	m.Helper()
	_, err := action(m.system, m.store, m.client(id))
	check(m.T, err)
	return m.want(id, state, "")
}

func (m *machine) want(id string, state State, detail string) Status {
	m.Helper()
	status := m.status(m.store, m.client(id))
	if status.State != state || !strings.Contains(status.Detail, detail) {
		m.Fatalf("got %+v, want %s with %q", status, state, detail)
	}
	return status
}

func (m *machine) keyCount() int {
	list, err := m.store.List()
	check(m.T, err)
	return len(list)
}

const desktopFile = ".config/Claude/claude_desktop_config.json"

func TestEveryClientOnEverySystem(t *testing.T) {
	for goos, appData := range map[string]string{"linux": ".config", "darwin": "Library/Application Support", "windows": "AppData/Roaming"} {
		m := newMachine(t, goos)
		for id, want := range map[string]struct{ file, begins string }{
			"claude-desktop": {appData + "/Claude/claude_desktop_config.json", `{"mcpServers":{"aap":{"command":`},
			"claude-code":    {".claude.json", `{"mcpServers":{"aap":{"type":"stdio","command":`},
			"cursor":         {".cursor/mcp.json", `{"mcpServers":{"aap":{"command":`},
			"vscode":         {appData + "/Code/User/mcp.json", `{"servers":{"aap":{"type":"stdio","command":`},
			"codex":          {".codex/config.toml", `[mcp_servers.aap]command=`},
			"gemini":         {".gemini/settings.json", `{"mcpServers":{"aap":{"command":`},
		} {
			m.want(id, NotInstalled, "")
			same(t, m.do(system.register, id, Registered).Path, filepath.Join(m.home, want.file))
			once := m.get(want.file)
			key, _ := m.store.Get(id)
			if !strings.HasPrefix(strings.Join(strings.Fields(once), ""), want.begins) || strings.Contains(once, key.Secret) || strings.Contains(once, "url") {
				t.Errorf("%s on %s got %s", id, goos, once)
			}
			file, _ := load(filepath.Join(m.home, want.file), m.client(id).format)
			same(t, file.entry["command"], any(m.program))
			same(t, file.entry["args"], any([]any{"stdio", "--client", id}))

			m.do(system.register, id, Registered)
			again, _ := m.store.Get(id)
			same(t, again, key)
			same(t, m.get(want.file), once)
			same(t, m.get(want.file+backupSuffix), "")

			m.do(system.unregister, id, Found)
			m.do(system.unregister, id, Found)
			same(t, m.keyCount(), 0)
		}
	}
}

func TestVariablesMoveConfigs(t *testing.T) {
	m := newMachine(t, "linux")
	for _, name := range []string{"XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"} {
		m.env[name] = filepath.Join(m.home, name)
	}
	for id, file := range map[string]string{"vscode": "XDG_CONFIG_HOME/Code/User/mcp.json", "claude-code": "CLAUDE_CONFIG_DIR/.claude.json", "codex": "CODEX_HOME/config.toml"} {
		status := m.do(system.register, id, Registered)
		same(t, status.Path, filepath.Join(m.home, file))
		config, _ := load(status.Path, m.client(id).format)
		same(t, config.entry["env"], any(map[string]any{"XDG_CONFIG_HOME": m.env["XDG_CONFIG_HOME"]}))
	}

	// The bridge must not go on looking in a folder that is no longer the app's.
	delete(m.env, "XDG_CONFIG_HOME")
	m.want("codex", Stale, "was changed")
	config, _ := load(m.do(system.register, "codex", Registered).Path, tomlFormat{})
	same(t, config.entry["env"], any(map[string]any{"XDG_CONFIG_HOME": filepath.Join(m.home, ".config")}))
}

func TestUnregisteringRestoresTheOriginal(t *testing.T) {
	const original = `{"mcpServers":{"other":{"command":"x"}},"preferences":{"a":1}}`
	m := newMachine(t, "linux")
	m.put(desktopFile, original)
	m.do(system.register, "claude-desktop", Registered)
	same(t, m.get(desktopFile), `{"mcpServers":{"other":{"command":"x"},"aap":{"command":"`+m.program+`","args":["stdio","--client","claude-desktop"]}},"preferences":{"a":1}}`)
	same(t, m.get(desktopFile+backupSuffix), original)
	m.do(system.unregister, "claude-desktop", Found)
	same(t, m.get(desktopFile), original)
}

func TestMSIX(t *testing.T) {
	const (
		classic  = "AppData/Roaming/Claude/claude_desktop_config.json"
		packaged = "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json"
		unused   = "AppData/Local/Packages/Claude_abc/Settings/settings.dat"
	)
	// The first file of each case is the one that must change.
	for _, files := range [][]string{{classic}, {packaged}, {packaged, classic}, {classic, unused}} {
		m := newMachine(t, "windows")
		for _, file := range files {
			m.put(file, "{}")
		}
		same(t, m.do(system.register, "claude-desktop", Registered).Path, filepath.Join(m.home, files[0]))
		for _, other := range files[1:] {
			same(t, m.get(other), "{}")
		}
	}
	m := newMachine(t, "windows")
	m.put(unused, "")
	same(t, m.want("claude-desktop", Found, "").Path, filepath.Join(m.home, packaged))
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const other = `{"mcpServers":{"é":{"command":"x"}}}`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(other)
	for _, text := range []string{"", " \r\n", `{"mcpServers":null}`, "\uFEFF", "\uFEFF" + other, utf16} {
		m := newMachine(t, "linux")
		m.put(desktopFile, text)
		m.want("claude-desktop", Found, "")
		m.do(system.register, "claude-desktop", Registered)
		got := m.get(desktopFile)
		if got[0] != '{' || len(text) > len(other) && !strings.Contains(got, `"é":{"command":"x"}`) {
			t.Errorf("%q became %q", text, got)
		}

		m.put(desktopFile, "\uFEFF"+got)
		m.want("claude-desktop", Stale, "byte-order mark")
		m.do(system.register, "claude-desktop", Registered)
		same(t, m.get(desktopFile), got)
	}
}

func TestBrokenFilesAreLeftAlone(t *testing.T) {
	for _, test := range []struct{ id, file, text, reason string }{
		{"claude-desktop", desktopFile, `{"mcpServers":`, "line 1"},
		{"claude-desktop", desktopFile, "{\n\"a\": 1\n\"b\": 2}", "line 3"},
		{"claude-desktop", desktopFile, "{\n// note\n}", "line 2: this client reads neither comments"},
		{"claude-desktop", desktopFile, "\n[]", "line 2: the file must hold an object"},
		{"cursor", ".cursor/mcp.json", "{\n\n\"mcpServers\": []}", "line 3: mcpServers must be an object"},
		{"codex", ".codex/config.toml", "a = 1\nb = \n", "line 2"},
		{"codex", ".codex/config.toml", "[a]\n\n[a]\n", "line 3"},
		{"codex", ".codex/config.toml", "mcp_servers = { b = { url = 'u' } }\n", "give each server a [mcp_servers.NAME] table"},
	} {
		m := newMachine(t, "linux")
		path := m.put(test.file, test.text)
		if _, err := m.register(m.store, m.client(test.id)); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), test.reason) {
			t.Errorf("%q: got %v, want %q", test.text, err, test.reason)
		}
		same(t, m.get(test.file), test.text)
	}
}

func TestUnregisteringABrokenFileStillRevokes(t *testing.T) {
	m := newMachine(t, "linux")
	m.do(system.register, "claude-desktop", Registered)
	m.put(desktopFile, "{")
	m.want("claude-desktop", Broken, "line 1")
	if _, err := m.unregister(m.store, m.client("claude-desktop")); err == nil {
		t.Error("no error")
	}
	same(t, m.keyCount(), 0)
}

func TestAnOversizedFileIsRefused(t *testing.T) {
	m := newMachine(t, "linux")
	check(t, os.Truncate(m.put(desktopFile, ""), maxFileSize+1))
	m.want("claude-desktop", Broken, "at most 64 MiB")
}

func TestLinkAndModeAreKept(t *testing.T) {
	for _, dangling := range []bool{false, true} {
		m := newMachine(t, "linux")
		target, link := m.put("dotfiles/claude.json", "{}"), filepath.Join(m.home, ".claude.json")
		check(t, os.Chmod(target, 0o640))
		check(t, os.Symlink("dotfiles/claude.json", link))
		mode := os.FileMode(0o640)
		if dangling {
			check(t, os.Remove(target))
			mode = 0o600
		}
		m.do(system.register, "claude-code", Registered)
		_, err := os.Readlink(link)
		check(t, err)
		info, err := os.Stat(target)
		check(t, err)
		same(t, info.Mode(), mode)
	}
}

func TestStaleEntriesAreRepaired(t *testing.T) {
	m := newMachine(t, "linux")
	m.do(system.register, "cursor", Registered)
	m.put(".cursor/mcp.json", strings.Replace(m.get(".cursor/mcp.json"), `"args"`, `"timeout": 9007199254740993, "url": "u", "args"`, 1))
	m.want("cursor", Stale, "was changed")
	m.do(system.register, "cursor", Registered)

	old := m.program
	m.program = m.put("moved/aap-mcp", "program")
	m.want("cursor", Stale, "another copy")
	check(t, os.Remove(old))
	m.want("cursor", Stale, "not the path of a program")
	m.do(system.register, "cursor", Registered)

	check(t, m.store.Revoke("cursor"))
	m.want("cursor", Stale, "revoked")
	m.do(system.register, "cursor", Registered)
	if got := m.get(".cursor/mcp.json"); !strings.Contains(got, `"timeout": 9007199254740993`) || strings.Contains(got, "url") {
		t.Errorf("the repairs left %s", got)
	}
}

func TestAnotherServerNamedAAP(t *testing.T) {
	const theirs = `{"mcpServers":{"aap":{"url":"http://localhost:3000/mcp","headers":{"Authorization":"Bearer T"}}}}`
	m := newMachine(t, "linux")
	m.put(".cursor/mcp.json", theirs)
	m.want("cursor", Found, "another entry")
	m.do(system.unregister, "cursor", Found)
	same(t, m.get(".cursor/mcp.json"), theirs)
	m.do(system.register, "cursor", Registered)
	same(t, strings.Contains(m.get(".cursor/mcp.json"), "Bearer"), false)
	m.do(system.unregister, "cursor", Found)
	m.do(system.register, "cursor", Registered)
	same(t, m.get(".cursor/mcp.json"+replacedSuffix), theirs)
}

func TestAWriteByTheClientMeanwhileSurvives(t *testing.T) {
	m := newMachine(t, "linux")
	path := m.put(".claude.json", `{"n":1}`)
	check(t, edit(path, jsonc, func(entry) (entry, error) {
		m.put(".claude.json", `{"n":2}`)
		return sample, nil
	}))
	same(t, m.get(".claude.json"), expand.Replace(`{"n":2,"servers":{"aap":{@}}}`))
}
