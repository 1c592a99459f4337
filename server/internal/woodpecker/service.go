// Package woodpecker supplies the tools of Woodpecker CI. Each is declared once,
// as an op, and one planner turns any op into a request, a preview and a result.
package woodpecker

import (
	"context"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker/model"
)

// Name is the service's name in config names, metrics and the audit log.
const Name = "woodpecker"

var groups = []struct {
	name, about string
	ops         []op
}{
	{"pipelines", "Woodpecker CI pipelines, logs and cron jobs", slices.Concat(pipelineOps, diagnoseOps, logOps, cronOps)},
	{"repositories", "Woodpecker CI repositories and their settings", repositoryOps},
	{"secrets", "Woodpecker CI secrets and registry credentials", slices.Concat(secretOps, registryOps)},
	{"accounts", "Woodpecker CI organizations and users", slices.Concat(organizationOps, userOps)},
	{"admin", "Woodpecker CI agents, forges, queue and log level", slices.Concat(agentOps, forgeOps, serverOps)},
}

// essential is the preset of that name in WOODPECKER_ALLOW_TOOLS.
var essential = []string{
	"list_repositories", "get_repository", "list_pipelines", "get_pipeline",
	"get_step_logs", "trigger_pipeline", "restart_pipeline", "cancel_pipeline",
}

// Service is one Woodpecker server.
type Service struct {
	root   string
	client *rest.Client
}

// New makes a Service. With an empty url its tools answer with set-up advice.
func New(url string, c *rest.Client) *Service {
	// Woodpecker's API page spells every address with /api, so people paste that.
	root := strings.TrimSuffix(strings.TrimRight(url, "/"), "/api")
	return &Service{root: strings.TrimRight(root, "/"), client: c}
}

// Tools returns every tool of the service.
func (s *Service) Tools() []*tool.Tool {
	var tools []*tool.Tool
	for _, group := range groups {
		for i := range group.ops {
			tools = append(tools, s.declare(&group.ops[i]))
		}
	}
	return tools
}

// Sets returns the built-in toolsets. Each tool is in exactly one.
func Sets() []tool.Set {
	sets := []tool.Set{
		{Name: Name, Description: "Everyday Woodpecker CI: find, diagnose and rerun pipelines", Mode: config.Listed},
	}
	for _, group := range groups {
		set := tool.Set{Name: Name + "_" + group.name, Description: group.about, Mode: config.OnDemand}
		for _, o := range group.ops {
			home := &set
			if slices.Contains(essential, o.name) || o.name == "diagnose_pipeline" || o.name == "wait_for_pipeline" {
				home = &sets[0]
			}
			home.Tools = append(home.Tools, Name+"."+o.name)
		}
		sets = append(sets, set)
	}
	return sets
}

// User checks a token, on a route that needs one: public repositories answer
// even to a bad token. The version, such as "3.18.0", is empty if it is not told.
func (s *Service) User(ctx context.Context, token string) (name, version string, err error) {
	c := &call{Service: s, token: token}
	user, err := read[model.User](ctx, c, "/user")
	if err != nil {
		return "", "", err
	}
	about, _ := c.fetch(ctx, versionRequest) // a proxy may pass only /api on
	return user.Login, loosely[model.Version](about).Version, nil
}
