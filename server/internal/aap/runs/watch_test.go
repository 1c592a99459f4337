package runs

import (
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/watch"
)

func TestARecordedJobIsFollowedAndExplained(t *testing.T) {
	replay := testenv.StartReplay(t, "awx")
	client, err := rest.New(rest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	source := Source{api.New(replay.URL, client)}
	key := source.Key(tool.Ref{Kind: "jobs", ID: "4"}, nil)
	seen, err := source.Look(t.Context(), testenv.Token, key, true)
	if err != nil || seen.State != watch.Failed || seen.Key != key || seen.Name != "Deploy shop" || !seen.Ended.After(seen.Started) ||
		!strings.Contains(seen.Hosts, "failed") || seen.CancelTool != "controller.jobs_cancel_create" {
		t.Errorf("got %+v (%v)", seen, err)
	}
	found, err := source.Explain(t.Context(), testenv.Token, key)
	if err != nil || found.Summary == "" || !strings.Contains(found.Text, " failed, on ") {
		t.Errorf("got %+v (%v)", found, err)
	}
}

func TestADryRunIsNotSaidToHaveChangedHosts(t *testing.T) {
	if got := hostCounts(map[string]int{"changed": 3, "ok": 1}, true); got != "4 hosts: 3 would change, 1 ok" {
		t.Errorf("got %q", got)
	}
}
