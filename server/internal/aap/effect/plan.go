// Package effect turns a write to AAP into a Step. The work is done by the
// packages below it:
//
//	operation  recognises the request
//	risk       classifies it, before its arguments are known
//	lookup     reads AAP's objects, as the types of package model
//	predict    works out what AAP will do
//	recur      works out when a schedule runs
//	check      refuses the request, mends it, or raises its risk
//	secret     has a person type secrets, and keeps them from the model
//	verify     compares what AAP has afterwards with what was expected
//	preview    puts it all into words
package effect

import (
	"cmp"
	"context"
	"net/http"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/await"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/check"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/preview"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/risk"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/undo"
	"github.com/aap-mcp/aap-mcp/server/internal/parallel"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// Classify says what is known of an operation from its route alone.
func Classify(service, method, route string) risk.Class {
	return risk.Of(operation.Parse(service, method, route, route))
}

// Shaper makes a result of AAP's reply to a request.
type Shaper func(api.Request, *rest.Reply) (tool.Result, error)

// Plan checks a write and returns the Step that sends it.
func Plan(ctx context.Context, s *api.Session, r api.Request, call *tool.Call, shape Shaper) (*tool.Step, error) {
	return planWrite(ctx, s, r, call, shape, nil)
}

// planWrite is Plan. first is the job that a launch repeats with edits, or nil.
func planWrite(
	ctx context.Context, s *api.Session, r api.Request, call *tool.Call, shape Shaper, first *model.Job,
) (*tool.Step, error) {
	op := operation.Parse(r.Service, r.Method, cmp.Or(r.Route, r.Path), r.Path)
	r.SideEffect = op.Method == http.MethodGet
	write := check.NewWrite(ctx, op, r)
	write.First = first
	reader := lookup.New(ctx, s, op)
	if err := check.All(reader, write, call.Window); err != nil {
		return nil, err
	}

	// A call that nobody will look at makes no request just to know what it replaces.
	previewed := call.Window && (write.Risk >= call.AskFrom || len(write.Secrets.Fields()) > 0)
	if replaced := replacedPath(write); previewed && replaced != "" {
		reader.ReadForPreview(replaced)
	}
	var doomed error
	if previewed {
		reader.ForPreview(func(r *lookup.Reader) { doomed = check.Doomed(r, write) })
	}
	if doomed != nil {
		return nil, doomed
	}
	expected := expects(reader, write)
	keeper := undo.NewKeeper(write, call.Window, nil)
	prompt := preview.Prompt(write)
	if !call.Window && write.Risk >= call.AskFrom {
		prompt += " " + undoWords[keeper.Extent(reader).Extent]
	}
	return &tool.Step{
		Risk:      write.Risk,
		Request:   requestOf(write.Request),
		Touches:   touches(reader, write, expected.Run),
		Before:    before(reader, write),
		Expects:   expected.encode(),
		Prompt:    prompt,
		Secrets:   write.Secrets.Fields(),
		Await:     await.For(s, op),
		Unsettles: op.Is(operation.InventorySync),
		Preview: func(ctx context.Context) approval.Preview {
			shared := reader.Continue(ctx)
			var extent approval.Undo
			wait := parallel.Begin(func() { extent = keeper.Extent(shared) })
			shown := preview.Of(shared, s, write)
			wait()
			shown.Undo = extent
			return shown
		},
		Keep: func(ctx context.Context) tool.Snapshot { return keeper.Keep(reader.Continue(ctx)) },
		DryRun: dryRunOf(reader, write, func(ctx context.Context, body map[string]any) (*tool.Step, error) {
			other := r
			other.Body = body
			return planWrite(ctx, s, other, call, shape, first)
		}),
		Send: func(ctx context.Context, typed tool.Secrets) tool.Outcome {
			after := aftercheck{session: s, op: op, expected: expected, stored: reader.Known(op.Path), keeper: keeper}
			return send(ctx, write, typed, shape, after)
		},
	}, nil
}

// undoWords end a prompt, which can hold no name.
var undoWords = map[approval.Extent]string{
	approval.Fully:    "This can be undone.",
	approval.Partly:   "This can be undone only in part.",
	approval.NotAtAll: "This cannot be undone.",
}

func send(ctx context.Context, w *check.Write, typed tool.Secrets, shape Shaper, after aftercheck) tool.Outcome {
	body, known, err := w.Secrets.Fill(w.Request.Body, typed)
	if err != nil {
		return tool.OutcomeOf(tool.Result{}, err)
	}
	request := w.Request
	request.Body = body
	reply, err := after.session.Do(ctx, request)
	if err != nil {
		return tool.OutcomeOf(tool.Result{}, w.Echoes.Withhold(err, known))
	}

	// The write is done, even if its reply cannot be shaped.
	outcome := tool.Outcome{Status: tool.Done}
	outcome.Made, outcome.Run = made(w.Op, reply)
	after.run(ctx, reply, &outcome)
	outcome.After = after.keeper.After(lookup.New(ctx, after.session, w.Op), reply)
	shapeReply := func(reply *rest.Reply) (tool.Result, error) { return shape(w.Request, reply) }
	if w.Op.Is(operation.Minting) {
		outcome.Result, err = w.Secrets.Minted(reply, shapeReply)
	} else {
		outcome.Result, err = shapeReply(reply)
	}
	outcome.Result.Known = append(outcome.Result.Known, known...)
	outcome.Err = w.Echoes.Withhold(err, known)
	return outcome
}
