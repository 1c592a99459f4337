package woodpecker_test

import (
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/watch"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker"
)

func sourceAt(t *testing.T, url string) woodpecker.Source {
	client, err := rest.New(rest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return woodpecker.Source{Service: woodpecker.New(url, client)}
}

func TestARecordedPipelineIsFollowedAndExplained(t *testing.T) {
	source := sourceAt(t, testenv.StartReplay(t, "woodpecker").URL)
	key := source.Key(tool.Ref{Kind: "pipeline", ID: "2"}, []tool.Ref{{Kind: "repository", ID: "1"}})
	seen, err := source.Look(t.Context(), testenv.Token, key, true)
	if err != nil || seen.State != watch.Failed || seen.Key != key || !strings.HasPrefix(seen.Name, "acme/widget") ||
		!strings.HasSuffix(seen.Link, "/repos/1/pipeline/2") || seen.CancelArguments != run(2) {
		t.Errorf("got %+v (%v)", seen, err)
	}
	found, err := source.Explain(t.Context(), testenv.Token, key)
	if err != nil || !strings.HasPrefix(found.Summary, "The pipeline failed.") || !strings.Contains(found.Text, "FAIL TestCheckout") {
		t.Errorf("got %+v (%v)", found, err)
	}
}

func TestTheFeedGivesTheUsersRecentPipelines(t *testing.T) {
	s := newStage(t)
	s.play("account:feed")
	recent, err := sourceAt(t, s.URL).Recent(t.Context(), testenv.Token)
	if err != nil || len(recent) == 0 || recent[0].Key != "3/1" || recent[0].State != watch.Succeeded {
		t.Errorf("got %+v (%v)", recent, err)
	}
}
