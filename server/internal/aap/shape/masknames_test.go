package shape

import (
	"net/url"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

func TestFiltersFollowMaskNamesButNotShowNames(t *testing.T) {
	rules := scrub.NewRules([]string{"desc*"}, []string{"*"})
	for filter, refused := range map[string]bool{"description__startswith": true, "webhook_key": true, "name": false} {
		err := Check(rules, api.Request{Service: "controller", Query: url.Values{filter: {"a"}}})
		if (err != nil) != refused {
			t.Errorf("%s gave %v", filter, err)
		}
	}
}
