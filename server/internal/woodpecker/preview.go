package woodpecker

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker/model"
)

func (c *call) warnings() []string {
	if c.op.warning == "" {
		return c.dangers
	}
	return append([]string{c.op.warning}, c.dangers...)
}

// prompt passes through the client, so it holds nothing that Woodpecker sent.
func (c *call) prompt() string {
	var given []string
	for _, a := range c.op.args {
		if a.quotable && c.has(a.name) {
			given = append(given, a.name+" "+c.arg(a.name))
		}
	}
	action := c.op.title + " in Woodpecker"
	if len(given) > 0 {
		action += " (" + strings.Join(given, ", ") + ")"
	}
	return strings.Join(append([]string{action + "."}, c.warnings()...), " ")
}

// preview gathers what the window shows. It leaves out states and times, which
// change by themselves and would have the person asked twice.
type preview struct {
	approval.Preview
	call  *call
	names []string   // of the target, outermost first
	user  model.User // the one that the call names, if any
}

func (c *call) preview(ctx context.Context) approval.Preview {
	p := &preview{call: c}
	p.Title = c.op.title
	p.Instance = c.root
	p.Warnings = c.warnings()
	p.Sends = c.request.method + " " + c.request.target()
	p.identify(ctx)
	p.Target = cmp.Or(strings.Join(p.names, ", "), "the whole server")
	if body := c.shownBody(); body != nil {
		p.Sends += "\n" + string(indented(scrub.Marshal(body)))
		if c.request.method == http.MethodPatch {
			p.describeEdit(ctx, body)
		}
	}
	if c.op.takes != nil {
		c.op.takes(ctx, p)
	}
	p.lead()
	return p.Preview
}

// identify turns the ids among the arguments into names.
func (p *preview) identify(ctx context.Context) {
	c := p.call
	if c.has("org_id") {
		p.names = append(p.names, loosely[model.Organization](c.org).Name)
	}
	var repo model.Repository
	if c.has("repo_id") {
		repo = lookUp[model.Repository](ctx, p, "repository {repo_id}", repositoryRoute)
	}
	switch {
	case c.has("number"):
		p.describePipeline(ctx)
	case c.has("cron_id"):
		p.describeCron(ctx, repo)
	case c.has("agent_id"):
		agent, err := decode[model.Agent](c.agent(ctx))
		p.addName("agent {agent_id}", agent.Name, err == nil)
	case c.has("login") && c.has("forge_id"):
		p.user = lookUp[model.User](ctx, p, "user {login}", userRoute)
		p.fact("E-mail", p.user.Email)
	case c.has("forge_id"):
		lookUp[model.Forge](ctx, p, "forge {forge_id}", forgeRoute)
	case c.has("forge_remote_id"):
		repos, err := decode[[]model.Repository](c.fetch(ctx, c.build("GET /user/repos?all=true")))
		repo, found := find(repos, func(r model.Repository) bool { return r.ForgeRemoteID == c.arg("forge_remote_id") })
		p.addName("forge repository {forge_remote_id}", repo.FullName, err == nil && found)
	default:
		if c.arg("scope") == "global" {
			p.names = append(p.names, "every repository")
		}
		if name := cmp.Or(c.arg("name"), c.arg("address"), c.arg("login"), c.arg("url"), c.arg("branch")); name != "" {
			p.names = append(p.names, name)
		}
	}
	p.fact("New name", c.arg("to"))
}

// lookUp reads an object, and adds its name to the target.
func lookUp[T model.Named](ctx context.Context, p *preview, what, route string) T {
	value, err := read[T](ctx, p.call, route)
	_, name := value.Identity()
	p.addName(what, name, err == nil)
	return value
}

// addName adds to the target an object's name, or else what the arguments call it.
func (p *preview) addName(what, name string, found bool) {
	what = p.call.say(what)
	p.names = append(p.names, cmp.Or(name, what))
	if !found {
		p.Unknown = append(p.Unknown, "Could not look up "+what+".")
	}
}

func (p *preview) describePipeline(ctx context.Context) {
	c := p.call
	pipeline, err := read[model.Pipeline](ctx, c, pipelineRoute)
	p.addName("pipeline {number}", "", err == nil)
	if c.has("step_id") {
		p.names = append(p.names, "step "+cmp.Or(pipeline.Step(c.id("step_id")).Name, c.arg("step_id")))
	}
	if pipeline.FromFork {
		source, _, _ := strings.Cut(pipeline.Refspec, ":")
		p.fact("From a fork", cmp.Or(source, "yes"))
	}
	p.fact("Author", pipeline.Author)
	p.fact("Commit", pipeline.Commit)
	p.fact("Message", firstLine(c.rules.ForAudit().Text(pipeline.Message)))
	p.fact("Branch", pipeline.Branch)
	if c.deploys(pipeline) {
		p.fact("Event", "deployment")
		p.fact("Deploys to", cmp.Or(c.arg("deploy_to"), pipeline.DeployTo, "no named environment"))
		p.fact("Deployment task", pipeline.DeployTask)
	} else {
		p.fact("Event", pipeline.Event)
	}
	p.fact("In the forge", pipeline.ForgeURL)
	if c.op.builds {
		p.variables(pipeline.Variables)
		p.items("Changed files", pipeline.ChangedFiles)
	}
}

func (p *preview) describeCron(ctx context.Context, repo model.Repository) {
	cron := lookUp[model.Cron](ctx, p, "cron job {cron_id}", cronRoute)
	p.fact("Schedule", cron.Schedule)
	if cron.ID != 0 {
		p.fact("Branch", cmp.Or(cron.Branch, repo.DefaultBranch))
	}
	if p.call.op.builds {
		p.variables(cron.Variables)
	}
}

// variables shows what a run inherits. The preview goes to the audit log, so show_names does not apply.
func (p *preview) variables(stored map[string]string) {
	masked := p.call.rules.ForAudit().JSON(scrub.Marshal(stored), p.call.secrets()...)
	var pairs []string
	for name, value := range asObject(string(masked)) {
		pairs = append(pairs, fmt.Sprint(name, "=", value))
	}
	if len(pairs) > 0 {
		p.items("Variables", pairs)
	}
}

func (p *preview) fact(label, value string) {
	if value != "" {
		p.Facts = append(p.Facts, approval.Fact{Label: label, Value: value})
	}
}

func (p *preview) items(label string, items []string) {
	sorted := slices.Sorted(slices.Values(items))
	p.Facts = append(p.Facts, approval.Fact{Label: label, Value: strconv.Itoa(len(items)), Items: sorted})
}

// listNames shows the name of each entry that a route lists and that matches
// accepts. A nil matches accepts all.
func listNames[T model.Named](ctx context.Context, p *preview, label, route string, matches func(T) bool) {
	entries, err := readAll[T](ctx, p.call, route)
	var names []string
	for _, entry := range entries {
		if matches == nil || matches(entry) {
			_, name := entry.Identity()
			names = append(names, name)
		}
	}
	if err != nil {
		p.Unknown = append(p.Unknown, label+": the list could not be read in full.")
	}
	if err == nil || len(names) > 0 {
		p.items(label, names)
	}
}

// listRepositoriesOf shows what is deleted with an organization or a personal account.
func (p *preview) listRepositoriesOf(ctx context.Context, orgID int64) {
	listNames(ctx, p, "Repositories deleted", "/repos", func(r model.Repository) bool { return r.OrgID == orgID })
}
