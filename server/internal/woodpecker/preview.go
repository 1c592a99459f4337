package woodpecker

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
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
	*call
	names   []string     // of the target, outermost first
	subject gjson.Result // the innermost object that was found
}

func (c *call) preview(ctx context.Context) approval.Preview {
	p := &preview{call: c, Preview: approval.Preview{Title: c.op.title, Instance: c.root, Warnings: c.warnings(), Sends: c.request.method + " " + c.request.target()}}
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
	return p.Preview
}

// identify turns the ids among the arguments into names.
func (p *preview) identify(ctx context.Context) {
	if p.has("org_id") {
		p.names = append(p.names, p.org.Get("name").Str)
	}
	if p.has("repo_id") {
		p.lookUp(ctx, "repository {repo_id}", "/repos/{repo_id}", "full_name")
	}
	switch {
	case p.has("number"):
		p.describePipeline(ctx)
	case p.has("cron_id"):
		p.lookUp(ctx, "cron job {cron_id}", "/repos/{repo_id}/cron/{cron_id}", "name")
		p.fact("Schedule", p.subject.Get("schedule").Str)
		p.fact("Branch", p.subject.Get("branch").Str)
	case p.has("agent_id"):
		agent, err := p.agent(ctx)
		p.found("agent {agent_id}", "name", agent, err)
	case p.has("login") && p.has("forge_id"):
		p.lookUp(ctx, "user {login}", userRoute, "login")
		p.fact("E-mail", p.subject.Get("email").Str)
	case p.has("forge_id"):
		p.lookUp(ctx, "forge {forge_id}", "/forges/{forge_id}", "url")
	case p.has("forge_remote_id"):
		repos, err := wantList(p.fetch(ctx, p.build("GET /user/repos?all=true")))
		p.found("forge repository {forge_remote_id}", "full_name", find(repos, "forge_remote_id", p.arg("forge_remote_id")), err)
	default:
		if p.arg("scope") == "global" {
			p.names = append(p.names, "every repository")
		}
		if name := cmp.Or(p.arg("name"), p.arg("address"), p.arg("login"), p.arg("url"), p.arg("branch")); name != "" {
			p.names = append(p.names, name)
		}
	}
	p.fact("New name", p.arg("to"))
	p.fact("Deploys to", p.arg("deploy_to"))
}

func (p *preview) lookUp(ctx context.Context, what, route, nameField string) {
	v, err := p.get(ctx, route)
	p.found(what, nameField, v, err)
}

func (p *preview) found(what, nameField string, v gjson.Result, err error) {
	p.subject = v
	p.names = append(p.names, cmp.Or(v.Get(nameField).Str, p.say(what)))
	if err != nil || !v.Exists() {
		p.Unknown = append(p.Unknown, p.say("Could not look up "+what+"."))
	}
}

func (p *preview) describePipeline(ctx context.Context) {
	p.lookUp(ctx, "pipeline {number}", pipelineRoute, "")
	v := p.subject
	if p.has("step_id") {
		p.names = append(p.names, "step "+cmp.Or(findStep(v, p.arg("step_id")).Get("name").Str, p.arg("step_id")))
	}
	if v.Get("from_fork").Bool() {
		source, _, _ := strings.Cut(v.Get("refspec").Str, ":")
		p.fact("From a fork", cmp.Or(source, "yes"))
	}
	p.fact("Author", v.Get("author").Str)
	p.fact("Commit", v.Get("commit").Str)
	p.fact("Message", firstLine(p.rules.ForAudit().Text(v.Get("message").Str)))
	p.fact("Branch", v.Get("branch").Str)
	p.fact("Event", v.Get("event").Str)
	p.fact("In the forge", v.Get("forge_url").Str)
	if p.op.builds {
		p.items("Changed files", v.Get("changed_files").Array(), "@this")
	}
}

// describeEdit shows the old and new values of what an edit alters.
func (p *preview) describeEdit(ctx context.Context, body object) {
	current := p.current
	if !current.Exists() {
		var err error
		if current, err = p.get(ctx, strings.TrimPrefix(p.request.route, "/api")); err != nil {
			p.Unknown = append(p.Unknown, "Could not read the current values.")
		}
	}
	var walk func(prefix string, fields object)
	walk = func(prefix string, fields object) {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if inner, ok := fields[key].(object); ok {
				walk(prefix+key+".", inner)
			} else {
				p.change(prefix+key, current.Get(prefix+gjson.Escape(key)), fields[key])
			}
		}
	}
	for _, field := range p.merged {
		delete(body, field)
	}
	walk("", body)
}

func (p *preview) change(field string, old gjson.Result, value any) {
	change := approval.Change{Field: field, Old: old.String(), New: gjson.ParseBytes(scrub.Marshal(value)).String()}
	if change.New == scrub.Mask || change.New == tool.Ask {
		change.Old = ""
	}
	if change.Old != change.New {
		p.Changes = append(p.Changes, change)
	}
}

// shownBody is the request's body with its secrets masked, and nothing else altered.
func (c *call) shownBody() object {
	body, _ := tool.ParseArgs(scrub.Marshal(c.request.body))
	if len(body) == 0 {
		return nil
	}
	// What is stored goes to the audit log with the preview, so show_names does not apply.
	rules := c.rules.ForAudit()
	stored, _ := tool.ParseArgs(rules.JSON([]byte(c.current.Raw)))
	for _, field := range c.merged {
		body[field] = stored[field]
	}
	maskByKey(rules, body)
	for _, a := range c.op.args {
		if a.secret && c.has(a.name) {
			body[a.name] = scrub.Mask
			if c.arg(a.name) == tool.Ask {
				body[a.name] = tool.Ask
			}
		}
	}
	return body
}

func maskByKey(rules *scrub.Rules, fields object) {
	for key, value := range fields {
		if inner, ok := value.(object); ok {
			maskByKey(rules, inner)
		} else if rules.SecretKey(key) {
			fields[key] = scrub.Mask
		}
	}
}

func (p *preview) fact(label, value string) {
	if value != "" {
		p.Facts = append(p.Facts, approval.Fact{Label: label, Value: value})
	}
}

func (p *preview) items(label string, entries []gjson.Result, field string) {
	fact := approval.Fact{Label: label, Value: fmt.Sprint(len(entries))}
	for _, entry := range entries {
		fact.Items = append(fact.Items, entry.Get(field).String())
	}
	slices.Sort(fact.Items)
	p.Facts = append(p.Facts, fact)
}

// listing shows one field of each entry that a route lists and that matches
// accepts. A nil matches accepts all.
func (p *preview) listing(ctx context.Context, label, route, field string, matches func(gjson.Result) bool) {
	entries, err := p.all(ctx, route)
	if matches != nil {
		entries = slices.DeleteFunc(entries, func(v gjson.Result) bool { return !matches(v) })
	}
	if err != nil {
		p.Unknown = append(p.Unknown, label+": the list could not be read in full.")
	}
	if err == nil || len(entries) > 0 {
		p.items(label, entries, field)
	}
}

func where(field, value string) func(gjson.Result) bool {
	return func(v gjson.Result) bool { return v.Get(field).String() == value }
}

func find(entries []gjson.Result, field, value string) gjson.Result {
	if i := slices.IndexFunc(entries, where(field, value)); i >= 0 {
		return entries[i]
	}
	return gjson.Result{}
}
