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
		doubtful := strings.Contains(diagnosis, `"notes"`) && !strings.Contains(diagnosis, `"resume_limit"`)
		if waited := c.OK("wait_for_job", args); waited != diagnosis || doubtful {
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

func TestTheDemoHasADryRunAndARolloutCutShort(t *testing.T) {
	window := &servertest.Window{}
	c := servertest.Start(t, server.Options{Settings: servertest.Settings(""), Demo: true, Approver: window}).Connect("/mcp", servertest.Key)
	has := func(text string, wanted ...string) {
		t.Helper()
		for _, want := range wanted {
			if !strings.Contains(text, want) || strings.Contains(text, "demo-secret") {
				t.Errorf("no %s, or a secret, in %s", want, text)
			}
		}
	}
	dry := gjson.Get(c.OK("jobs_list", `{"job_type":"check"}`), "results.0.id").Raw
	has(c.OK("job_changes", `{"id":`+dry+`}`), `"hosts":["web01","web02","web04"]`, `+release = 2.5.0`, `+port = 80\n`,
		`+api_token = $masked$`, `"handlers":[{"task":"Reload nginx"`, `"task":"Start the shop"`)
	c.OK("jobs_relaunch_create", `{"id":`+dry+`,"job_type":"run"}`)
	asked, _ := window.Take()
	has(fmt.Sprintf("%+v", asked[0].Preview.DryRun), "ID:"+dry, "+release = 2.5.0")

	cut := gjson.Get(c.OK("jobs_list", `{"name":"Upgrade web servers"}`), "results.0.id").Raw
	has(c.OK("diagnose_job", `{"id":`+cut+`}`), `"stopped_hosts":[{"host":"web02"`, `"unreached_hosts":["web04"]`,
		`"resume_limit":"web02,web03,web04"`)
	has(c.OK("jobs_relaunch_create", `{"id":`+cut+`,"limit":"web02,web03,web04"}`), `"limit":"web02,web03,web04"`)
}
