package effect

import (
	"cmp"
	"context"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/check"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/preview"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/secret"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/undo"
	"github.com/aap-mcp/aap-mcp/server/internal/journal"
	"github.com/aap-mcp/aap-mcp/server/internal/plan"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// PlanUndo gives the Step that reverses a change. later has the undos that were made since, oldest first.
func PlanUndo(
	ctx context.Context, s *api.Session, call *tool.Call, change journal.Change, later []journal.Change,
) (*tool.Step, error) {
	controller := operation.Operation{Service: "controller", Root: api.Controller}
	reversal, err := undo.Reverse(lookup.New(ctx, s, controller), change, later)
	if err != nil {
		return nil, err
	}
	u := &undoing{session: s, restored: map[string]bool{}}
	for _, action := range reversal.Actions {
		u.restored[action.Makes()] = true
	}
	parts := make([]*undoPart, len(reversal.Actions))
	lookup.SideBySide(len(parts), func(i int) { parts[i] = u.assess(ctx, reversal.Actions[i]) })

	whole := plan.Plan{Title: "Undo a change", Summary: change.Summary, Stage: func() plan.Stage { return undoStage{} }}
	for _, part := range parts {
		u.destructive = u.destructive || part.risk == approval.Destructive
		whole.Parts = append(whole.Parts, plan.Part{Name: part.action.Makes(), Tool: toolOf(part.op), Plan: part.plan})
	}
	step, err := plan.Compose(ctx, call, whole)
	if err != nil {
		return nil, err
	}
	step.Lost = reversal.Lost
	if len(reversal.Lost) > 0 {
		step.Prompt += "\nSome of what the change replaced does not come back."
	}
	ofParts := step.Preview
	step.Preview = func(ctx context.Context) approval.Preview { return preview.OfUndo(ofParts(ctx), reversal) }
	return step, nil
}

// undoing is what the parts of one undo share.
type undoing struct {
	session     *api.Session
	restored    map[string]bool // by Action.Makes
	destructive bool
}

// undoPart is one request of an undo, with its risk.
type undoPart struct {
	*undoing
	action   *undo.Action
	op       operation.Operation
	risk     approval.Risk
	warnings []string
	checked  bool // its risk was worked out from what AAP has
}

func (u *undoing) write(ctx context.Context, request api.Request) *check.Write {
	return check.NewWrite(ctx, operation.Parse(request.Service, request.Method, request.Route, request.Path), request)
}

// assess gives a request the risk that it would have as any other write.
func (u *undoing) assess(ctx context.Context, action *undo.Action) *undoPart {
	part := &undoPart{undoing: u, action: action, checked: true}
	w := u.write(ctx, action.Request(func(name string) string {
		part.checked = part.checked && !u.restored[name]
		return ""
	}))
	changesRuns := action.Verb == undo.Edit && !u.restored[action.Subject()] || w.Op.Is(operation.NodeLink)
	switch {
	case part.checked:
		check.Restoring(lookup.New(ctx, u.session, w.Op), w)
	case changesRuns:
		w.Risk = approval.Destructive
		w.Warnings = []string{"Later runs will use what is brought back."}
	}
	part.op = w.Op
	part.risk = w.Risk
	part.warnings = w.Warnings
	return part
}

// plan is called beforehand and at the part's turn. Only then does it read, since only then is AAP as it expects.
func (p *undoPart) plan(ctx context.Context, call *tool.Call) (*tool.Step, error) {
	var unmade error
	request := p.action.Request(func(name string) string {
		if !p.restored[name] {
			return ""
		}
		made, err := plan.Made(ctx, name)
		if err != nil {
			unmade = err
		}
		return made.ID
	})
	if unmade != nil {
		return nil, unmade
	}
	w := p.write(ctx, request)
	reader := lookup.New(ctx, p.session, w.Op)
	if ctx.Value(atTurnKey{}) != nil {
		if err := p.checkAtTurn(reader, request); err != nil {
			return nil, err
		}
	}
	if p.action.Asks() {
		if err := w.Secrets.AskForHidden(reader, w.Request, call.Window); err != nil {
			return nil, err
		}
	}
	w.Risk = p.risk
	w.Warnings = p.warnings
	w.Echoes = secret.Echoes{Kept: scrub.RulesOf(ctx).Secrets(scrub.Marshal(request.Body))}
	keeper := undo.NewKeeper(w, call.Window, p.action)
	prompt := preview.UndoPrompt(w, p.action)
	if !call.Window {
		prompt += " " + undoWords[cmp.Or(p.action.Loses.Extent, approval.Fully)]
	}
	return &tool.Step{
		Risk: w.Risk, Request: requestOf(request), Secrets: w.Secrets.Fields(),
		Touches: p.touches(w.Op), Prompt: prompt,
		Preview: func(ctx context.Context) approval.Preview {
			return preview.OfUndoPart(reader.Continue(ctx), p.session, w, p.action)
		},
		Keep: func(ctx context.Context) tool.Snapshot { return keeper.Keep(reader.Continue(ctx)) },
		Send: func(ctx context.Context, typed tool.Secrets) tool.Outcome {
			after := aftercheck{
				session: p.session, op: w.Op, expected: expects(reader, w), stored: reader.Known(w.Op.Path), keeper: keeper,
			}
			outcome := send(ctx, w, typed, statusOnly, after)
			if len(outcome.Unexpected) > 0 { // which may quote the snapshot
				outcome.Unexpected = []string{"AAP did not store all that the undo sent. Read the object, and tell the user."}
			}
			return outcome
		},
	}, nil
}

// checkAtTurn refuses what would overwrite a later change. If the risk has risen, the guard then asks again.
func (p *undoPart) checkAtTurn(r *lookup.Reader, request api.Request) error {
	if err := p.action.Check(r); err != nil {
		return err
	}
	if p.checked && !p.destructive {
		w := p.write(r.Context(), request)
		check.Restoring(r, w)
		if w.Risk > p.risk {
			p.risk = w.Risk
			p.warnings = w.Warnings
		}
	}
	return nil
}

func (p *undoPart) touches(op operation.Operation) []tool.Ref {
	if op.Object == "" {
		return nil
	}
	ref := refOf(op.Service, op.Kind, op.ID, p.action.Target)
	if p.action.Verb == undo.Link || p.action.Verb == undo.Unlink {
		ref.Name = ""
	}
	return []tool.Ref{ref}
}

// statusOnly keeps the reply, which repeats the snapshot, out of every result.
func statusOnly(_ api.Request, reply *rest.Reply) (tool.Result, error) {
	return tool.Result{Data: []byte("{}"), Status: reply.Status}, nil
}

// toolOf names a request as AAP's description would, for the reply and the audit log.
func toolOf(op operation.Operation) string {
	verb := map[string]string{"POST": "create", "PATCH": "partial_update", "DELETE": "destroy"}[op.Method]
	return op.Service + "." + strings.NewReplacer("/#", "", "/", "_").Replace(op.Pattern) + "_" + verb
}

// undoStage plays nothing, since undo.Reverse has compared the whole with AAP. It
// only gives ids to what will be made, and tells a part when its turn has come.
type undoStage struct{ live bool }

type atTurnKey struct{}

func (s undoStage) Enter(ctx context.Context) context.Context {
	if !s.live {
		return ctx
	}
	return context.WithValue(ctx, atTurnKey{}, true)
}

func (undoStage) Check(context.Context, *tool.Step) error { return nil }

func (s undoStage) After(_ context.Context, _ *tool.Step, newID func() string) (plan.Stage, []tool.Ref, error) {
	return s, []tool.Ref{{ID: newID()}}, nil
}

func (undoStage) Live() plan.Stage { return undoStage{live: true} }
