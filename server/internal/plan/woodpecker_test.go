package plan_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

func TestAPlanForWoodpeckerStaysThere(t *testing.T) {
	var started atomic.Int32
	woodpecker := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch line := request.Method + " " + request.URL.Path; line {
		case "POST /api/repos/1/pipelines":
			fmt.Fprintf(w, `{"number":%d,"status":"pending"}`, started.Add(1))
		case "GET /api/repos/1/pipelines/1":
			_, _ = io.WriteString(w, `{"number":1,"status":"success"}`)
		case "GET /api/repos/1/pipelines/2":
			_, _ = io.WriteString(w, `{"number":2,"status":"failure"}`)
		default:
			_, _ = io.WriteString(w, `{"id":1,"login":"someone","full_name":"shop/site"}`)
		}
	}))
	t.Cleanup(woodpecker.Close)
	r := start(t, func(o *server.Options) {
		o.Settings.Woodpecker = config.Woodpecker{Enabled: true, URL: woodpecker.URL, AllowWrites: true}
		o.Tokens.Woodpecker = "FAKE-woodpecker"
	})
	const trigger = `{"tool":"trigger_pipeline","arguments":{"repo_id":1},"wait":true,
		"each":[{"branch":"a"},{"branch":"b"},{"branch":"c"}]}`

	r.Fails("apply_changes", planOf(trigger, disableThree), "Step 2.1 to 2.3", "stays on one instance")
	r.Fails("apply_changes", planOf(disableThree, trigger), "Step 2.1 to 2.3", "stays on one instance")
	r.take()
	r.Fails("apply_changes", planOf(trigger), "pipeline 2 has the status", `"runs":[1,2]`)
	asked := r.expectQuestions(1)[0]
	if !strings.HasPrefix(asked.Preview.Instance, woodpecker.URL) || started.Load() != 2 {
		t.Errorf("%d pipelines were started, after a question for %s", started.Load(), asked.Preview.Instance)
	}
	if requests := r.take(); len(requests) > 0 {
		t.Errorf("AAP received %q", requests)
	}
	audit, _ := os.ReadFile(r.AuditFile)
	has(t, string(audit), `"service":"woodpecker"`)
}
