package effect_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

// A real AWX says which launches lost an option: exactly those are refused,
// among the ones that it started.
func TestLaunchChecksAgreeWithAWX(t *testing.T) {
	data, err := os.ReadFile(testenv.Shared(t, "awx/recordings/launch.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	a, seen := recorded(t, nil), map[bool]int{}
	for line := range strings.Lines(string(data)) {
		request, response := gjson.Get(line, "request"), gjson.Get(line, "response")
		if request.Get("method").Str != http.MethodPost || response.Get("status").Int() != http.StatusCreated {
			continue
		}
		call := strings.TrimSpace("POST " + strings.TrimPrefix(request.Get("path").Str, "/api/v2/") + " " + request.Get("body").Raw)
		lost := len(response.Get("body.ignored_fields").Map()) > 0
		if _, err := a.plan(t, call); (err != nil) != lost {
			t.Errorf("%s: AWX ignored %s, and planning gave %v", call, response.Get("body.ignored_fields"), err)
		}
		seen[lost]++
	}
	if seen[true] == 0 || seen[false] == 0 {
		t.Errorf("the recordings gave %v", seen)
	}
}
