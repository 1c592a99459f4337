package aap_test

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

// deliberate are the words of refusals that are meant, though AWX agreed to the request.
// The server here stores nothing, so it has no secret for $encrypted$ to keep.
var deliberate = regexp.MustCompile(`masked value|does not limit|at most 200|at least 1|status cannot be|prompt|cannot check|page(_size)? must be a number|` +
	`no stored value|unknown argument \\"(requestBody.no_such_field|requestBody.colour|content_encoding)`)

// Whatever a real AWX took must get past the checks on arguments.
func TestRecordedRequestsAreAccepted(t *testing.T) {
	names := map[string]string{}
	for name, operation := range operationsOf(t, "controller.json") {
		names[operation] = name
	}
	files, _ := filepath.Glob(testenv.Shared(t, "awx/recordings") + "/*.jsonl")
	id := regexp.MustCompile(`/(\d+)/`)
	for _, source := range []string{"built-in", "published"} {
		client := connect(t, record(t).URL, sources[source](t)[:1])
		listed, tried := client.Listed(), 0
		for _, file := range files {
			data, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			gjson.ForEachLine(string(data), func(line gjson.Result) bool {
				address, _ := url.Parse(line.Get("request.path").Str)
				name := names[strings.ToLower(line.Get("request.method").Str)+" "+id.ReplaceAllString(address.Path, "/#/")]
				body := line.Get("request.body")
				if listed[name] == nil || line.Get("response.status").Int() >= 300 || address.RawQuery == "" && !body.IsObject() {
					return true
				}
				args := map[string]any{}
				for key, values := range address.Query() {
					args[key] = values[0]
				}
				if match := id.FindStringSubmatch(address.Path); match != nil {
					args["id"] = match[1]
				}
				if body.IsObject() {
					args["requestBody"] = json.RawMessage(body.Raw)
				}
				text, _ := json.Marshal(args)
				tried++
				if result := client.Call(name, string(text)); result.IsError && !deliberate.MatchString(result.Text) {
					t.Errorf("%s: %s: %s: %.200s", source, line.Get("name"), name, result.Text)
				}
				return true
			})
		}
		if tried < 100 {
			t.Errorf("%s: only %d requests were tried", source, tried)
		}
	}
}
