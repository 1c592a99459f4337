package bridge

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"

	"github.com/aap-mcp/aap-mcp/server"
)

var legacyVersions = []string{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}

// emptyLists names the field that each list's result holds.
var emptyLists = map[string]string{
	"prompts/list":             "prompts",
	"resources/list":           "resources",
	"resources/templates/list": "resourceTemplates",
}

// standIn answers while the app is away, well enough that a client keeps the connection.
func (b *bridge) standIn(m message, cause error) message {
	capabilities := object{}
	for _, list := range lists {
		capabilities[list] = object{"listChanged": true}
	}
	info := object{"name": "aap", "version": b.Version}
	var result object
	switch method := m.method(); {
	case method == "initialize":
		version := legacyVersions[max(0, slices.Index(legacyVersions, m.get("params.protocolVersion").Str))]
		return m.result(object{
			"protocolVersion": version, "capabilities": capabilities, "serverInfo": info,
			"instructions": server.Introduction,
		})
	case method == "server/discover":
		result = object{
			"supportedVersions": append([]string{modernVersion}, legacyVersions...), "capabilities": capabilities,
			"instructions": server.Introduction,
		}
	case method == "tools/list":
		result = object{"tools": b.lastTools()}
	case emptyLists[method] != "":
		result = object{emptyLists[method]: []object{}}
	default:
		return failed(m, cause)
	}
	if m.version() != "" {
		result["ttlMs"], result["cacheScope"] = 0, "private"
		result["_meta"] = object{"io.modelcontextprotocol/serverInfo": info}
	}
	return m.result(result)
}

// toolsFile keeps the last list of tools. Some clients list only once, at their
// start, and would have no tools for good if the app was late.
func (b *bridge) toolsFile() string { return filepath.Join(b.Dir, "run", "tools-v1.json") }

func (b *bridge) rememberTools(request, reply message) {
	if request.method() != "tools/list" || request.get("params.cursor").Exists() {
		return
	}
	if tools := reply.get("result.tools"); tools.IsArray() && tools.Raw != string(b.lastTools()) {
		if err := atomic.WriteFile(b.toolsFile(), bytes.NewBufferString(tools.Raw)); err != nil {
			b.Logger.Warn("cannot keep the list of tools", "error", err)
		}
	}
}

func (b *bridge) lastTools() json.RawMessage {
	data, _ := os.ReadFile(b.toolsFile())
	if !json.Valid(data) || data[0] != '[' {
		return json.RawMessage("[]")
	}
	return data
}
