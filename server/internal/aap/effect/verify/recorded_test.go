package verify_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/verify"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// Of all the edits and creations that real servers answered, only these lost something.
var lossy = map[string]bool{"schedule.restore.encrypted_answer": true, "token.expires_ignored": true}

func TestWhatRealServersTidyIsNoDifference(t *testing.T) {
	var files []string
	for _, folder := range []string{"awx/recordings", "awx/week", "aap/gateway"} {
		found, _ := filepath.Glob(filepath.Join(testenv.Shared(t, folder), "*.jsonl"))
		files = append(files, found...)
	}
	compared := 0
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			request := gjson.Get(line, "request")
			response := gjson.Get(line, "response")
			sent, _ := vars.Decode(request.Get("body").Raw).(map[string]any)
			found, _ := vars.Decode(response.Get("body").Raw).(map[string]any)
			path := request.Get("path").Str
			isOther := strings.Contains(path, "launch") || strings.Contains(path, "delete") || strings.HasPrefix(path, "/o/")
			if sent == nil || found == nil || response.Get("status").Int() >= 300 || isOther {
				continue
			}
			for field := range sent {
				if operation.ReadOnly(field) {
					delete(sent, field)
				}
			}
			name := gjson.Get(line, "name").Str
			object := verify.Object{Sent: sent, New: request.Get("method").Str == "POST"}
			if differences := object.Differences(nil, found); (differences != nil) != lossy[name] {
				t.Errorf("%s: %q", name, differences)
			}
			compared++
		}
	}
	if compared < 50 {
		t.Errorf("only %d writes were compared", compared)
	}
}
