package clients

import (
	"maps"
	"path/filepath"
	"reflect"
	"slices"
)

const entryName = "aap"

// entry is one server in a client's config. Clients define fields of their own, so it is open.
type entry map[string]any

// format reads and writes our entry in the text of a config.
type format interface {
	// read returns nil when there is no entry. Its errors give the line.
	read(text []byte) (entry, error)
	// write sets the entry, or removes it when e is nil, in a text that read accepted.
	write(text []byte, e entry) ([]byte, error)
	// lenient reports whether the client reads more than the bare standard.
	lenient() bool
}

// ours tells our entry from another server that someone named aap.
func (e entry) ours() bool {
	args, _ := e["args"].([]any)
	return len(args) >= 2 && args[0] == "stdio" && args[1] == "--client"
}

func (e entry) equal(other entry) bool { return reflect.DeepEqual(e, other) }

// fields returns the names in the order in which people write them.
func (e entry) fields() []string {
	first := []string{"args", "command", "type"}
	return slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(e))), func(a, b string) int {
		return slices.Index(first, b) - slices.Index(first, a)
	})
}

// entry returns what the config should hold. It keeps what the user added to an old entry of ours, such as a timeout.
func (s system) entry(c client, old entry) entry {
	e := entry{}
	if old.ours() {
		e = maps.Clone(old)
	}
	for _, name := range []string{"url", "httpUrl", "headers", "http_headers"} {
		delete(e, name)
	}
	e["command"] = s.program
	e["args"] = []any{"stdio", "--client", c.id}
	if c.typed || e["type"] != nil {
		e["type"] = "stdio"
	}
	// Clients pass on few variables, and the bridge needs this one to find the settings folder.
	const folder = "XDG_CONFIG_HOME"
	kept, _ := e["env"].(map[string]any)
	if s.goos == "linux" && (kept[folder] != nil || filepath.Clean(s.appData()) != filepath.Join(s.home, ".config")) {
		env := map[string]any{}
		maps.Copy(env, kept)
		env[folder] = s.appData()
		e["env"] = env
	}
	return e
}
