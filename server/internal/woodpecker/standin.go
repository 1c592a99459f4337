package woodpecker

import (
	"context"
	"fmt"
	"net/http"

	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker/model"
)

// findsStandIn prepares the delete of a secret or a registry login. A pipeline takes the repository's, else
// the organization's, else the global one, so a delete may only uncover another. The route is below a scope.
func findsStandIn(route, what, users string) func(context.Context, *call) error {
	return func(ctx context.Context, c *call) error {
		// Only the question's wording rests on these reads.
		optional, cancel := context.WithTimeout(rest.Optional(ctx), beforeTime)
		defer cancel()
		whose, err := c.widerScope(optional, route)
		var outcome string
		switch {
		case err != nil:
			outcome = "will use a wider scope's " + what + ", or fail if there is none. That could not be checked."
		case whose != "":
			outcome = "will use " + whose + " " + what + " instead."
			c.note("%s %s", users, outcome)
		case c.arg("scope") == "repository":
			outcome = "will fail."
		default:
			outcome = "will fail, unless a narrower scope has a " + what + "."
		}
		c.escalate(true, users+" "+outcome)
		return nil
	}
}

// widerScope says whose object at route comes next after that of the call's scope, or "" if there is none.
func (c *call) widerScope(ctx context.Context, route string) (whose string, err error) {
	type scope struct{ whose, prefix string }
	wider := []scope{{"the global", ""}}
	switch c.arg("scope") {
	case "global":
		return "", nil
	case "repository":
		repo, err := read[model.Repository](ctx, c, repositoryRoute)
		if err != nil {
			return "", err
		}
		if repo.OrgID != 0 {
			wider = []scope{{"the organization's", fmt.Sprint("/orgs/", repo.OrgID)}, wider[0]}
		}
	}
	for _, s := range wider {
		if _, err := c.get(ctx, s.prefix+route); rest.Status(err) != http.StatusNotFound {
			return s.whose, err
		}
	}
	return "", nil
}
