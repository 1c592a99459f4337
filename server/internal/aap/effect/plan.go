// Package effect works out what a write to AAP will do: its risk, the checks
// that keep it from doing more than was meant, and the preview for a person.
package effect

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// plan is one write, checked and ready to send.
type plan struct {
	request api.Request
	body    map[string]any // the request's body, when that is an object
	risk    approval.Risk
}

// Plan checks a write and returns the Action that sends it. window says whether
// a person can see a preview and type secrets. finish shapes AAP's reply.
func Plan(ctx context.Context, s *api.Session, r api.Request, window bool, finish func(api.Request, *rest.Reply) (tool.Result, error)) (*tool.Action, error) {
	op := parse(r.Service, r.Method, cmp.Or(r.Route, r.Path), r.Path)
	p := &plan{request: r, risk: max(op.class().Risk, approval.Write)}
	p.request.SideEffect = op.method == http.MethodGet
	if body, ok := r.Body.(map[string]any); ok {
		p.body = maps.Clone(body)
		p.request.Body = p.body
	}
	if _, ok := p.body["disassociate"]; ok {
		p.risk = approval.Destructive
	}
	title := "Change something in AAP"
	if op.method == http.MethodDelete {
		title = "Delete " + a(op.kind)
	} else if op.sub == "launch" {
		title = "Launch " + a(op.kind)
	}
	prompt := title
	if isID(op.id) {
		prompt += fmt.Sprintf(" (id %s)", op.id)
	}
	return &tool.Action{
		Risk:   p.risk,
		Prompt: prompt + ".",
		Preview: func(ctx context.Context) approval.Preview {
			v := &view{plan: p, reader: &reader{ctx: ctx, session: s, op: op}}
			if op.method == http.MethodDelete {
				v.deletion()
			} else {
				object, _ := v.subject()
				v.place(object)
			}
			address, _ := s.URL(ctx, r.Path)
			preview := approval.Preview{Title: title, Instance: s.Base, Sends: op.method + " " + strings.TrimPrefix(address, s.Base)}
			if r.Body != nil {
				body, _ := json.MarshalIndent(p.request.Body, "", "  ")
				preview.Sends += "\n" + scrub.Text(string(body))
			}
			v.writeTo(&preview)
			return preview
		},
		Run: func(ctx context.Context, _ map[string]string) (tool.Result, error) {
			reply, err := s.Do(ctx, p.request)
			if err != nil {
				return tool.Result{}, err
			}
			return finish(p.request, reply)
		},
	}, nil
}
