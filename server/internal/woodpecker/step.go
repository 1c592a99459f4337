package woodpecker

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker/model"
)

// beforeTime bounds a read that only fills in Step.Before.
const beforeTime = 3 * time.Second

// identities read the id and name of each kind of object that has settings to
// create, update and delete. The keys are the ends of those tools' names.
var identities = map[string]func(gjson.Result) (id int64, name string){
	"repository":   identity[model.Repository],
	"organization": identity[model.Organization],
	"user":         identity[model.User],
	"cron":         identity[model.Cron],
	"secret":       identity[model.Secret],
	"registry":     identity[model.Registry],
	"agent":        identity[model.Agent],
	"forge":        identity[model.Forge],
}

func identity[T model.Named](body gjson.Result) (int64, string) { return loosely[T](body).Identity() }

// refTo names an object from Woodpecker's reply.
func refTo(kind string, body gjson.Result) tool.Ref {
	id, name := identities[kind](body)
	ref := tool.Ref{Kind: kind, Name: name}
	if id != 0 {
		ref.ID = strconv.FormatInt(id, 10)
	}
	return ref
}

// writeStep turns a planned write into the data that an approval is bound to.
func (c *call) writeStep(ctx context.Context, askFrom approval.Risk) *tool.Step {
	step := &tool.Step{
		Risk:    c.op.risk(),
		Request: c.request.json(),
		Expects: c.expects(),
		Prompt:  c.prompt(),
		Preview: c.preview,
		Send:    c.carryOut,
	}
	if c.op.builds {
		step.Await = c.succeeds
	}
	if len(c.dangers) > 0 {
		step.Risk = approval.Destructive
	}
	for _, a := range c.op.args {
		if a.secret && c.arg(a.name) == tool.Ask {
			// A secret's value is often a key file.
			step.Secrets = append(step.Secrets, approval.SecretField{Name: a.name, Multiline: a.name == "value"})
		}
	}
	// Only a window shows what this read gives, and only there does a late reply leave an approval standing.
	previewed := c.window && (step.Risk >= askFrom || len(step.Secrets) > 0)
	if previewed && c.op.replaces() {
		optional, cancel := context.WithTimeout(rest.Optional(ctx), beforeTime)
		defer cancel()
		_ = c.readCurrent(optional) // a check that rests on it has read it already, or has failed the plan
	}
	step.Touches = c.touches()
	step.Before = c.before()
	return step
}

func (r request) json() json.RawMessage {
	return scrub.Marshal(struct {
		Method string     `json:"method"`
		Path   string     `json:"path"`
		Query  url.Values `json:"query,omitempty"`
		Body   object     `json:"body,omitempty"`
	}{r.method, r.path, r.query, r.body})
}

// touches lists what the arguments name, outermost first.
func (c *call) touches() []tool.Ref {
	var refs []tool.Ref
	add := func(ref tool.Ref) {
		if ref.ID == "" && ref.Name == "" {
			return
		}
		if ref.Kind == c.op.kind() && c.current.Exists() {
			ref = refTo(ref.Kind, c.current)
		}
		refs = append(refs, ref)
	}
	add(tool.Ref{Kind: "forge", ID: c.arg("forge_id")})
	add(tool.Ref{Kind: "forge_repository", ID: c.arg("forge_remote_id")})
	add(tool.Ref{Kind: "organization", ID: c.arg("org_id"), Name: loosely[model.Organization](c.org).Name})
	add(tool.Ref{Kind: "repository", ID: c.arg("repo_id")})
	add(tool.Ref{Kind: "pipeline", ID: c.arg("number")})
	add(tool.Ref{Kind: "step", ID: c.arg("step_id")})
	add(tool.Ref{Kind: "cron", ID: c.arg("cron_id")})
	add(tool.Ref{Kind: "agent", ID: c.arg("agent_id")})
	add(tool.Ref{Kind: "user", Name: c.arg("login")})
	add(tool.Ref{Kind: "registry", Name: c.arg("address")})
	if c.op.kind() == "secret" {
		add(tool.Ref{Kind: "secret", Name: c.arg("name")})
	}
	return refs
}

// before is the stored values of an edit's fields, or all of a deleted object.
// It is nil where the object was not read.
func (c *call) before() json.RawMessage {
	if !c.op.replaces() || !c.current.Exists() {
		return nil
	}
	stored := asObject(c.current.Raw)
	if c.request.method == http.MethodPatch {
		return scrub.Marshal(replacedBy(c.givenFields(), stored))
	}
	maps.DeleteFunc(stored, func(field string, _ any) bool { return changesByItself(field) })
	return scrub.Marshal(stored)
}

// expects is the fields that a later read should show, or null for what should be gone.
func (c *call) expects() json.RawMessage {
	if c.request.method == http.MethodDelete {
		return json.RawMessage("null")
	}
	fields := c.givenFields()
	for _, a := range c.op.args {
		if a.secret { // Woodpecker never shows it again
			delete(fields, a.name)
		}
	}
	if len(fields) == 0 {
		return nil
	}
	return scrub.Marshal(fields)
}

// carryOut sends the request, and says how far it got and what it made.
func (c *call) carryOut(ctx context.Context, typed tool.Secrets) tool.Outcome {
	outcome := tool.OutcomeOf(c.run(ctx, typed))
	if c.accepted == nil {
		return outcome
	}
	if outcome.Err != nil && rest.Status(outcome.Err) == 0 {
		// Woodpecker took the write, and then sent something unexpected or could not be reached.
		outcome.Status = tool.Unknown
	}
	switch reply := *c.accepted; {
	case !reply.IsObject():
	case c.op.builds:
		number := loosely[model.Pipeline](reply).Number
		outcome.Run = &tool.Ref{Kind: "pipeline", ID: strconv.FormatInt(number, 10)}
		if !c.op.is("approve") {
			outcome.Made = []tool.Ref{*outcome.Run}
		}
	case c.op.is("create") || c.op.is("activate"):
		outcome.Made = []tool.Ref{refTo(c.op.kind(), reply)}
	}
	return outcome
}
