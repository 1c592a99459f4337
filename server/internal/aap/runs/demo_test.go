package runs_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

func TestToolsOnTheDemo(t *testing.T) {
	c := servertest.Start(t, server.Options{Settings: servertest.Settings(""), Demo: true}).Connect("/mcp", servertest.Key)
	failed := gjson.Get(c.OK("jobs_list", `{"status":"failed"}`), "results.#.id").Array()
	if len(failed) == 0 {
		t.Fatal("the demo has no failed job")
	}
	for _, id := range failed {
		args := fmt.Sprintf(`{"id":%s}`, id)
		diagnosis := c.OK("diagnose_job", args)
		if waited := c.OK("wait_for_job", args); waited != diagnosis || strings.Contains(diagnosis, `"notes"`) {
			t.Errorf("diagnosis %s\nafter waiting %s", diagnosis, waited)
		}
		if output := c.OK("job_output", args); gjson.Get(diagnosis, "failed_host_count").Int() > 0 && !strings.Contains(output, "TASK [") {
			t.Error(output)
		}
	}
}

func TestWaitSendsProgress(t *testing.T) {
	s := servertest.Start(t, server.Options{Settings: servertest.Settings(testenv.StartReplay(t, "awx").URL)})
	ctx, cancel := context.WithCancelCause(t.Context())
	c := servertest.Dial(t, s.URL+"/mcp", testenv.Token, servertest.Modern, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
			cancel(fmt.Errorf("notice: %s", r.Params.Message))
		},
	})
	params := &mcp.CallToolParams{Name: "wait_for_job", Arguments: map[string]int{"id": 33}}
	params.SetProgressToken("wait")
	_, _ = c.CallTool(ctx, params) // ended by the first notice
	if cause := fmt.Sprint(context.Cause(ctx)); cause != "notice: job 33 is pending" {
		t.Error(cause)
	}
	cancel(nil)
}
