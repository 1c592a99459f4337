package await_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/await"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

func TestOnlyARunThatDidItsWorkLetsAPlanGoOn(t *testing.T) {
	client, err := rest.New(rest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	session := api.New(testenv.StartReplay(t, "week").URL, client).As(testenv.Token)
	const launch = api.Controller + "job_templates/7/launch/"
	wait := await.For(session, operation.Parse("controller", "POST", launch, launch))
	for run, want := range map[tool.Ref]string{
		{Kind: "jobs", ID: "4"}:           "<nil>",
		{Kind: "jobs", ID: "7"}:           `job 7 ended as "failed"`,
		{Kind: "jobs", ID: "12"}:          "job 12 succeeded, but reached no host",
		{Kind: "workflow_jobs", ID: "84"}: "a step of workflow job 84 failed",
		{Kind: "jobs", ID: "99999"}:       "how its run ended is not known",
	} {
		if got := fmt.Sprint(wait(t.Context(), tool.Outcome{Run: &run})); !strings.HasPrefix(got, want) {
			t.Errorf("%v: %s, want %s", run, got, want)
		}
	}
}
