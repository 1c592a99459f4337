package effect

import (
	"context"
	"net/http"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/verify"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/undo"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// aftercheck compares what AAP has after a write with what the Step expected.
type aftercheck struct {
	session  *api.Session
	op       operation.Operation
	expected expectation
	stored   []byte // the edited object as it was, if that was read
	keeper   *undo.Keeper
}

// run notes in outcome what differs. It goes by the write's own reply, if that has a body.
func (a aftercheck) run(ctx context.Context, reply *rest.Reply, outcome *tool.Outcome) {
	if a.expected.Run != nil && outcome.Run != nil {
		a.checkRun(reply, outcome)
	}
	if a.expected.Fields != nil {
		outcome.Unexpected = a.checkObject(ctx, reply)
	}
}

func (a aftercheck) checkRun(reply *rest.Reply, outcome *tool.Outcome) {
	record, err := model.Decode[verify.Record](reply.Body)
	if err != nil {
		outcome.Unexpected = []string{"The run could not be checked: " + err.Error() + "."}
		return
	}
	differences, wider := a.expected.Run.Differences(record)
	outcome.Unexpected = differences
	if wider && !record.Finished() && model.ID(outcome.Run.ID).Numeric() {
		outcome.Cancel = cancelStep(a.session, *outcome.Run)
	}
}

func (a aftercheck) checkObject(ctx context.Context, reply *rest.Reply) []string {
	found, isObject := vars.Decode(string(reply.Body)).(map[string]any)
	if !isObject && a.op.Is(operation.SurveyEdit) {
		// A read that fails shows no difference, and the write itself was accepted.
		found, _ = lookup.New(ctx, a.session, a.op).Fields(a.op.Path)
	}
	if found == nil {
		return nil
	}
	if a.op.Sub == "variable_data" {
		return verify.Document(a.expected.Fields, found)
	}
	object := verify.Object{Sent: a.expected.Fields, New: !a.op.Replaces()}
	if a.op.Edits() {
		object.Stored, _ = vars.Decode(string(a.stored)).(map[string]any)
		object.Keeps = a.op.Service == "controller" && a.op.Method == http.MethodPatch && a.op.Kind != "settings"
	}
	return object.Differences(scrub.RulesOf(ctx), found)
}

// cancelStep cancels a run of the controller.
func cancelStep(s *api.Session, run tool.Ref) *tool.Step {
	request := api.Request{
		Service: "controller", Operation: run.Kind + "_cancel_create", Method: http.MethodPost,
		Route: api.Controller + run.Kind + "/{id}/cancel/",
		Path:  api.Controller + run.Kind + "/" + run.ID + "/cancel/",
	}
	return &tool.Step{
		Risk: approval.Write, Request: requestOf(request), Touches: []tool.Ref{run},
		Send: func(ctx context.Context, _ tool.Secrets) tool.Outcome {
			reply, err := s.Do(ctx, request)
			if err != nil {
				return tool.OutcomeOf(tool.Result{}, err)
			}
			return tool.OutcomeOf(tool.Result{Status: reply.Status}, nil)
		},
	}
}
