// Package notes is the whole of a small service, for the test that one needs no other code.
package notes

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/instance"
	"github.com/aap-mcp/aap-mcp/server/internal/kind"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/service"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// Declare does what one more value in the list of server/services.go would.
func Declare() {
	service.Declare(service.Service{
		Kind: kind.Kind{Name: "notes", Title: "Notes", Summary: "Clients can pin notes."},
		Open: openNotes,
	})
}

func openNotes(setup instance.Setup) (instance.Backend, error) {
	send := func(ctx context.Context, method, path, token string) ([]byte, error) {
		reply, err := setup.Client.Do(ctx, rest.Request{Method: method, URL: setup.URL + path, Token: token})
		if err != nil {
			return nil, err
		}
		if !reply.OK() {
			return nil, &rest.Error{Status: reply.Status, Message: "Notes refused"}
		}
		return reply.Body, nil
	}
	check := func(ctx context.Context, token string) (instance.Account, error) {
		user, err := send(ctx, http.MethodGet, "/user", token)
		return instance.Account{User: string(user), Version: "Notes 1"}, err
	}
	plan := func(_ context.Context, call *tool.Call) (*tool.Step, error) {
		return &tool.Step{
			Request: json.RawMessage(`"POST /pin"`),
			Preview: func(context.Context) approval.Preview {
				return approval.Preview{Title: "Pin a note", Instance: setup.URL}
			},
			Send: func(ctx context.Context, _ tool.Secrets) tool.Outcome {
				body, err := send(ctx, http.MethodPost, "/pin", call.Token)
				return tool.OutcomeOf(tool.Result{Text: string(body)}, err)
			},
		}, nil
	}
	pin := &tool.Tool{
		Service: "notes", Name: "pin_note", Description: "Pins a note.",
		Schema: json.RawMessage(`{"type":"object"}`), Risk: approval.Write, Plan: plan,
	}
	return instance.Backend{Check: check, Tools: []*tool.Tool{pin}}, nil
}
