// Package effect works out what a write to AAP will do: its risk, the checks
// that keep it from doing more than was meant, and the preview for a person.
package effect

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// plan is one write, checked and ready to send.
type plan struct {
	request api.Request    // its Body still has $ask where a secret will go
	body    map[string]any // that Body, when it is an object
	window  bool
	rules   *scrub.Rules

	risk     approval.Risk
	warnings []string        // why the arguments raised the risk
	secret   string          // Class.Secret
	survey   map[string]bool // variables that are a survey's passwords
	known    []string        // secrets that the caller put in the body
	echoes   echoes
	asked    asked
}

func newPlan(ctx context.Context, op operation, r api.Request, window bool) *plan {
	class := op.class()
	p := &plan{
		request: r, body: map[string]any{}, window: window, rules: scrub.RulesOf(ctx),
		risk: max(class.Risk, approval.Write), secret: class.Secret, survey: map[string]bool{},
	}
	p.asked.rules = p.rules
	if body, isObject := r.Body.(map[string]any); isObject && body != nil {
		maps.Copy(p.body, body)
		p.request.Body = p.body
	}
	return p
}

// checker makes a plan, with only the reads that safety needs.
type checker struct {
	*plan
	*reader
}

// Plan checks a write and returns the Step that sends it. window says whether
// a person can see a preview and type secrets. finish shapes AAP's reply.
func Plan(ctx context.Context, s *api.Session, r api.Request, window bool, finish func(api.Request, *rest.Reply) (tool.Result, error)) (*tool.Step, error) {
	op := parse(r.Service, r.Method, cmp.Or(r.Route, r.Path), r.Path)
	r.SideEffect = op.method == http.MethodGet
	p := newPlan(ctx, op, r, window)
	c := checker{p, newReader(ctx, s, op)}
	if value, ok := p.body[p.secret].(string); ok && p.secret != "" && value != tool.Ask {
		tool.Hide(ctx, value)
		p.known = []string{value}
	}
	checks := []func() error{
		c.bounded, c.uncut, c.minting, c.disassociation, c.testedInputs, c.restoreStored, c.runs, c.strayMasks, c.asks,
	}
	for _, check := range checks {
		if err := check(); err != nil {
			return nil, err
		}
	}

	send := func(ctx context.Context, typed map[string]string) (tool.Result, error) {
		request := p.request
		body, known, err := p.asked.fill(request.Body, typed)
		if err != nil {
			return tool.Result{}, err
		}
		request.Body, known = body, append(known, p.known...)
		reply, err := s.Do(ctx, request)
		if err != nil {
			return tool.Result{}, p.echoes.withhold(err, known)
		}
		var result tool.Result
		if minting.has(op) {
			result, err = minted(op, p.request, reply, finish)
		} else {
			result, err = finish(p.request, reply)
		}
		result.Known = append(result.Known, known...)
		return result, p.echoes.withhold(err, known)
	}
	title, build := p.describe(op)
	return &tool.Step{
		Risk:    p.risk,
		Prompt:  p.prompt(op, title),
		Secrets: p.asked.fields,
		Preview: func(ctx context.Context) approval.Preview {
			v := &view{plan: p, reader: newReader(ctx, s, op)}
			preview := approval.Preview{Title: title, Instance: s.Base, Sends: v.sends()}
			for _, text := range p.warnings {
				v.warn(text)
			}
			build(v)
			v.writeTo(&preview)
			return preview
		},
		Send: func(ctx context.Context, typed tool.Secrets) tool.Outcome { return tool.OutcomeOf(send(ctx, typed)) },
	}, nil
}

// escalate makes the call destructive, for a reason in our own words.
func (p *plan) escalate(why string) {
	p.risk, p.warnings = approval.Destructive, appendNew(p.warnings, why)
}

// sent is the body, for reading.
func (p *plan) sent() gjson.Result { return gjson.Parse(encode(p.body)) }

func (p *plan) detaches() bool { return p.body["disassociate"] == true }

// disassociation lets only true through, since AWX acts on the key alone.
func (c checker) disassociation() error {
	if c.op.method != http.MethodPost {
		return nil
	}
	switch c.body["disassociate"] {
	case nil, false:
		delete(c.body, "disassociate")
		return nil
	case true:
		// With no id, AWX deletes the group whose children the path names.
		if !isID(c.sent().Get("id").String()) {
			return errors.New("disassociate needs the numeric id of the object to remove, in the body")
		}
		c.risk = approval.Destructive
		if owning.has(c.op) {
			c.warnings = append(c.warnings, fmt.Sprintf("The %s is deleted, not just removed from the %s.", noun(c.op.subject()), noun(c.op.kind)))
		}
		return nil
	}
	return errors.New("disassociate must be true to remove the link, or left out to add it; AAP would take any other value as true")
}

// prompt passes through the client, so it has only numbers and our own words.
func (p *plan) prompt(op operation, title string) string {
	var ids []string
	add := func(what, id string) {
		if isID(id) {
			ids = append(ids, what+" "+id)
		}
	}
	sent := p.sent()
	if what := noun(op.kind); strings.Contains(title, what) && !op.links() {
		add("id", op.id)
	} else {
		add(what, op.id)
	}
	if op.links() {
		add(noun(op.subject()), sent.Get("id").String())
	}
	for _, field := range []string{"inventory", "unified_job_template", "role_definition", "user", "team", "object_id"} {
		add(strings.ReplaceAll(field, "_", " "), sent.Get(field).String())
	}
	for _, id := range texts(sent.Get("hosts")) {
		add("host", id)
	}
	for _, id := range texts(sent.Get("jobs.#.unified_job_template")) {
		add("template", id)
	}
	if len(ids) > 20 {
		ids = append(ids[:20], fmt.Sprintf("and %d more", len(ids)-20))
	}
	if len(ids) > 0 {
		title += " (" + strings.Join(ids, ", ") + ")"
	}
	sentences := append([]string{title + "."}, p.warnings...)
	if removing.has(op) && strings.HasPrefix(title, "Delete") {
		sentences = append(sentences, "This cannot be undone.")
	}
	return strings.Join(sentences, " ")
}

// sends is the whole request. Variables that travel as text are shown opened.
func (v *view) sends() string {
	if v.request.Body == nil {
		return v.requestLine()
	}
	var body bytes.Buffer
	_ = json.Indent(&body, scrub.Marshal(v.visible(expand(v.request.Body))), "", "  ") // it was just encoded
	return v.requestLine() + "\n" + body.String()
}

func (v *view) requestLine() string {
	line := v.op.method + " " + v.request.Path
	if address, err := v.session.URL(v.ctx, v.request.Path); err == nil {
		_, below, _ := strings.Cut(address, "://")
		line = v.op.method + " " + below[max(strings.Index(below, "/"), 0):]
	}
	if len(v.request.Query) > 0 {
		line += "?" + v.request.Query.Encode()
	}
	return line
}
