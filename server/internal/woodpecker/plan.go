package woodpecker

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker/model"
)

// call is one use of an op, from its plan to its result.
type call struct {
	*Service
	op       *op
	args     object
	token    string
	window   bool
	progress func(string)
	rules    *scrub.Rules

	request request
	org     gjson.Result // the organization that org_id was checked to be
	current gjson.Result // the object that the call edits or deletes, once it has been read
	merged  []string     // the body's fields that only repeat it
	dangers []string     // why this call asks, when others of its op do not

	accepted *gjson.Result // the reply to the first write that Woodpecker took
	logWaits int           // pauses made for logs that are still arriving
	notes    []string
	result   tool.Result
}

// scopes are the levels at which secrets and registries are kept.
var scopes = map[string]struct{ id, prefix, label string }{
	"repository":   {"repo_id", "/repos/{repo_id}", "repository {repo_id}"},
	"organization": {"org_id", "/orgs/{org_id}", "organization {org_id}"},
	"global":       {"", "", "the whole server"},
}

func (s *Service) plan(ctx context.Context, o *op, in *tool.Call) (*tool.Step, error) {
	args, err := checkArgs(o.args, in.Args)
	if err != nil {
		return nil, err
	}
	c := &call{
		Service: s, op: o, args: args,
		token: in.Token, window: in.Window, progress: in.Progress, rules: scrub.RulesOf(ctx),
	}
	if err := c.checkScope(); err != nil {
		return nil, err
	}
	if err := c.buildRequest(); err != nil {
		return nil, err
	}
	if err := c.checkOrganization(ctx); err != nil {
		return nil, err
	}
	if o.prepare != nil {
		if err := o.prepare(ctx, c); err != nil {
			return nil, err
		}
	}
	if err := c.restoreCleaned(ctx); err != nil {
		return nil, err
	}
	if o.risk() == approval.Read {
		return &tool.Step{Risk: approval.Read, Send: c.carryOut}, nil
	}
	return c.writeStep(ctx, in.AskFrom), nil
}

// checkScope leaves only the id that the scope needs.
func (c *call) checkScope() error {
	if !strings.Contains(c.op.route, "{scope}") {
		return nil
	}
	needed := scopes[c.arg("scope")].id
	for _, id := range []string{"repo_id", "org_id"} {
		switch {
		case id == needed && !c.has(id):
			return fmt.Errorf("scope %q needs %s", c.arg("scope"), id)
		case needed == "" && c.has(id) && c.op.risk() != approval.Read:
			return fmt.Errorf(`scope "global" acts on every repository and takes no %s; `+
				"leave it out, or choose another scope", id)
		case id != needed:
			delete(c.args, id)
		}
	}
	return nil
}

func (c *call) buildRequest() error {
	route := c.op.route
	if c.arg("scope") == "instance" {
		route = c.op.instance
		delete(c.args, "repo_id")
	}
	c.request = c.build(route)
	c.request.hints = c.op.hints
	if c.request.method != http.MethodPost && c.request.method != http.MethodPatch {
		return nil
	}
	var editable []string
	changes := 0
	for _, a := range c.op.args {
		if a.name == "scope" || a.name == "repo_id" || a.name == "org_id" ||
			strings.Contains(route, "{"+a.name+"}") || c.request.query.Has(a.name) {
			continue
		}
		if c.has(a.name) {
			c.set(a.name, c.args[a.name])
		}
		if !a.required {
			editable = append(editable, a.name)
			if c.has(a.name) {
				changes++
			}
		}
	}
	if c.op.is("update") && changes == 0 {
		return fmt.Errorf("there is nothing to change; give at least one of %s", strings.Join(editable, ", "))
	}
	return nil
}

// checkOrganization guards every call that has an org_id. Woodpecker takes an
// unknown id for organization 0, which owns all global and repository secrets:
// a create under it is global, and deleting it erases them.
func (c *call) checkOrganization(ctx context.Context) error {
	if !c.has("org_id") {
		return nil
	}
	reply, err := c.get(ctx, "/orgs/{org_id}")
	org, err := decode[model.Organization](reply, err)
	switch {
	case rest.Status(err) == http.StatusForbidden && c.op.name == "get_organization_permissions":
		return nil // an outsider may not read the organization, and this tool is how to learn that
	case err != nil:
		return err
	case strconv.FormatInt(org.ID, 10) != c.arg("org_id"):
		message := "organization {org_id} does not exist, so the call was not sent and nothing was changed. " +
			"Find the id with lookup_organization"
		return &rest.Error{Status: http.StatusNotFound, Message: c.say(message)}
	}
	c.org = reply
	return nil
}

func (c *call) run(ctx context.Context, typed tool.Secrets) (tool.Result, error) {
	for _, a := range c.op.args {
		if !a.secret || !c.has(a.name) {
			continue
		}
		value := c.arg(a.name)
		if value == tool.Ask {
			value = typed[a.name]
		}
		if value == "" {
			return tool.Result{}, rest.NotSent(fmt.Errorf("no %s was typed, so nothing was sent", a.name))
		}
		c.set(a.name, value)
		c.result.Known = append(c.result.Known, value)
	}
	run := c.op.run
	if run == nil {
		run = sendAndPresent
	}
	data, err := run(ctx, c)
	if err != nil {
		return tool.Result{}, err
	}
	return c.finish(data), nil
}

// send sends the planned request.
func (c *call) send(ctx context.Context) (gjson.Result, error) {
	body, status, err := c.do(ctx, c.request)
	c.result.Status = status
	if err == nil && c.request.method != http.MethodGet && c.accepted == nil {
		c.accepted = &body
	}
	return body, err
}

func (c *call) has(name string) bool { return c.args[name] != nil }

// arg returns a single-valued argument as text, or "" when it is absent.
func (c *call) arg(name string) string {
	if !c.has(name) {
		return ""
	}
	return fmt.Sprint(c.args[name])
}

// id returns an integer argument, or 0 when it is absent.
func (c *call) id(name string) int64 {
	id, _ := strconv.ParseInt(c.arg(name), 10, 64)
	return id
}

// say fills a sentence's {argument} places. {scope} is the scope in words.
func (c *call) say(sentence string) string {
	sentence = strings.ReplaceAll(sentence, "{scope}", scopes[c.arg("scope")].label)
	return placeholder.ReplaceAllStringFunc(sentence, func(name string) string {
		return c.arg(strings.Trim(name, "{}"))
	})
}

func (c *call) set(field string, value any) {
	if c.request.body == nil {
		c.request.body = object{}
	}
	c.request.body[field] = value
}

// escalate makes this call ask, for the given reason, if when holds.
func (c *call) escalate(when bool, danger string) {
	if when {
		c.dangers = append(c.dangers, danger)
	}
}

func (c *call) secrets() []string { return append(slices.Clip(c.result.Known), c.token) }

// explain adds what a look-up has found out to a failed request's error.
func explain(err error, finding string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %w", finding, err)
}
