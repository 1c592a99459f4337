package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

var errNoDryRun = errors.New("it can no longer be run as one")

// offerDryRun lets the person answer a whole call with a dry run, if its step has one and none was made.
func offerDryRun(p proposal) proposal {
	p.request.CanDryRun = p.step.DryRun != nil && p.request.Preview.DryRun == nil
	return p
}

// allows reads a decision. One for a dry run that was not offered denies, or the real step would be sent.
func allows(decision approval.Decision, request approval.Request) bool {
	return decision.Allow && (!decision.DryRun || request.CanDryRun)
}

// sendDryRun sends a step's dry run in its place.
func (r *run) sendDryRun(ctx context.Context, asked proposal, typed tool.Secrets) (tool.Result, error) {
	const notSent = "the user chose a dry run in place of this call, which itself was not sent. The dry run failed: %w"
	if asked.step.DryRun == nil {
		return tool.Result{}, fmt.Errorf(notSent, errNoDryRun)
	}
	made := lookups{ofPlan: rest.NewLookups(asked.lookups.ofPlan), ofPreview: rest.NewLookups(asked.lookups.ofPreview)}
	step, err := asked.step.DryRun(readOnly(ctx, made.ofPlan, &r.secrets))
	if err != nil {
		return tool.Result{}, fmt.Errorf(notSent, err)
	}
	step.Instance = asked.step.Instance
	step.Risk = asked.step.Risk
	// The records are to hold what is sent, and not what was asked for.
	r.show(r.preview(ctx, plan{step: step, lookups: made}, previewTime).request)
	result, err := r.carryOut(ctx, step, typed)
	if err != nil {
		return result, fmt.Errorf(notSent, err)
	}
	return result, nil
}

// withoutFindings keeps of each matching dry run only which one it is. The rest may be read only in part, for lack of time.
func withoutFindings(p approval.Preview) approval.Preview {
	if p.DryRun != nil {
		p.DryRun = &approval.DryRunReport{ID: p.DryRun.ID}
	}
	p.Rows = slices.Clone(p.Rows)
	for i, row := range p.Rows {
		p.Rows[i].Preview = withoutFindings(row.Preview)
	}
	return p
}
