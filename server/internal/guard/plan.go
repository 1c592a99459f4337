package guard

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/jsontree"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const (
	previewTime = 5 * time.Second
	// The window waits openingTime for a plan and its preview together, but a slow plan leaves the preview
	// leastPreviewTime. After Allow a preview has longer, so that it can read again all that was shown.
	openingTime      = 4500 * time.Millisecond
	leastPreviewTime = 3 * time.Second
)

// plan is a step, with the optional look-ups that were made for it.
type plan struct {
	step    *tool.Step
	lookups lookups
	took    time.Duration
}

// lookups are the optional reads of a plan and of its preview. They are kept apart because the
// two may wait for different times: a reply that only the preview got must not change the next plan.
type lookups struct{ ofPlan, ofPreview *rest.Lookups }

func (l lookups) reused() bool { return l.ofPlan.Reused() || l.ofPreview.Reused() }

// proposal is a plan as the window would show it.
type proposal struct {
	plan
	request approval.Request
}

// plan has the tool plan the call. An optional look-up that times out, or did so
// before, gets its answer from earlier, which may be empty.
func (r *run) plan(ctx context.Context, earlier lookups) (plan, error) {
	planned, err := r.planWith(ctx, earlier, r.target.Tool.Plan)
	if err != nil {
		return plan{}, err
	}
	r.planned = true
	r.record.Risk = planned.step.Risk.String()
	r.recordArguments()
	return planned, nil
}

type planner func(context.Context, *tool.Call) (*tool.Step, error)

// planWith is for the call itself, and for its parts.
func (r *run) planWith(ctx context.Context, earlier lookups, planner planner) (plan, error) {
	// A copy, so that nothing one plan does to its arguments reaches the next.
	args, _ := jsontree.Clone(r.checkedArgs).(map[string]any)
	made := lookups{ofPlan: rest.NewLookups(earlier.ofPlan), ofPreview: rest.NewLookups(earlier.ofPreview)}
	start := time.Now()
	step, err := planner(readOnly(ctx, made.ofPlan, &r.secrets), &tool.Call{
		Args: args, Token: r.target.Token, Window: r.guard.hasWindow(), Progress: r.progress, Changes: ownChanges{r},
		Caller:  tool.Caller{ID: r.call.CallerID, OwnToken: r.call.OwnToken},
		AskFrom: lowestAsked(r.target.AskFrom, r.target.Instance.Production), Named: r.target.Instance.Named,
		Steps: r.target.Tool.Steps,
	})
	if r.change != nil && ctx.Err() != nil {
		err = context.Cause(ctx) // why it was stopped says more than a read that was cut short
	}
	if err != nil {
		return plan{}, err
	}
	r.isUndo = r.isUndo || step.Undoes != ""
	step.Instance = r.target.Instance.ID
	step.Risk = max(step.Risk, r.target.Tool.Risk)
	if step.Risk < approval.Read {
		step.Risk = approval.Destructive // nobody said what it is
	}
	return plan{step: step, lookups: made, took: time.Since(start)}, nil
}

// preview makes the window's request for a plan.
func (r *run) preview(ctx context.Context, planned plan, patience time.Duration) proposal {
	ctx = rest.Optional(readOnly(ctx, planned.lookups.ofPreview, &r.unrecordable))
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	step := planned.step
	request := approval.Request{
		ClientID: r.call.CallerID, Client: r.call.Caller, Tool: r.call.Name,
		Instance: r.target.Instance.Label, Production: r.target.Instance.Production,
		Risk: step.Risk, Preview: r.previewOf(ctx, step), Secrets: step.Secrets,
		CanGrant: decide(r.situation(step)).canGrant,
	}
	if step.Undoes == "" && masksSomething(request.Preview) {
		request.Unmask = unmasking(r.call.Args)
	}
	return proposal{plan: planned, request: request}
}

func masksSomething(p approval.Preview) bool {
	return strings.Contains(p.Sends, scrub.Mask) ||
		slices.ContainsFunc(p.Changes, func(c approval.Change) bool { return strings.Contains(c.New, scrub.Mask) })
}

// unmasking gives only what the client sent, and so never a secret that is stored.
func unmasking(args map[string]any) func() string {
	given := scrub.Marshal(args)
	return func() string {
		var text bytes.Buffer
		_ = json.Indent(&text, given, "", "  ") // it was just encoded
		return text.String()
	}
}

// previewOf is the step's own preview, or a plain one if it has none.
func (r *run) previewOf(ctx context.Context, step *tool.Step) approval.Preview {
	var preview approval.Preview
	if step.Preview != nil {
		preview = step.Preview(ctx)
	} else {
		preview = r.plainPreview(step)
	}
	if step.Keep == nil && step.Parts == nil && preview.Undo.Extent == "" {
		preview.Undo.Extent = approval.NotAtAll
	}
	return preview
}

func (r *run) plainPreview(step *tool.Step) approval.Preview {
	sends := step.Request
	if sends == nil {
		sends = scrub.Marshal(r.checkedArgs)
	}
	return approval.Preview{
		Title:    cmp.Or(step.Prompt, "Run "+r.call.Name),
		Instance: r.target.Address,
		Sends:    string(r.rules.JSON(sends, r.secrets.list()...)),
	}
}

// propose plans and previews the call anew.
func (r *run) propose(ctx context.Context, earlier lookups) (proposal, error) {
	planned, err := r.plan(ctx, earlier)
	if err != nil {
		return proposal{}, err
	}
	return r.preview(ctx, planned, previewTime), nil
}

// readOnly is the context of a plan or a preview: it cannot write, and tool.Hide adds to hidden.
func readOnly(ctx context.Context, made *rest.Lookups, hidden *secretSet) context.Context {
	ctx = rest.WithLookups(rest.ReadOnly(ctx), made)
	return tool.WithHide(ctx, func(secret string) { hidden.add(secret) })
}
