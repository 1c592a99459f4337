package guard

import (
	"context"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// sendIfWindowAllows sends the plan under a grant, or else once the person has allowed it.
func (r *run) sendIfWindowAllows(ctx context.Context, planned plan) (tool.Result, error) {
	proposed := r.preview(ctx, planned, max(openingTime-planned.took, leastPreviewTime))
	s := r.situation(proposed.step)
	s.granted = r.guard.granted(r.bind(proposed))
	if verdict := decide(s); verdict.route == send {
		r.show(proposed.request)
		r.decided(activity.Allowed, verdict.allowedBy)
		return r.carryOut(ctx, proposed.step, nil)
	}
	return r.sendOnceAllowed(ctx, proposed)
}

// sendOnceAllowed asks, and waits for Allow. The person may have looked for minutes,
// so the call is then planned anew, and they are asked again if its effect has changed.
func (r *run) sendOnceAllowed(ctx context.Context, proposed proposal) (tool.Result, error) {
	for changed := false; ; changed = true {
		shown, err := r.upToDate(ctx, proposed)
		if err != nil {
			return tool.Result{}, err
		}
		shown = offerDryRun(shown)
		allowed := r.bind(shown)
		decision, err := r.ask(ctx, shown, changed)
		if err != nil {
			return tool.Result{}, err
		}
		current, err := r.currentTool()
		if err != nil {
			return tool.Result{}, err
		}
		r.target.Tool = current // with any rule that the settings have gained since
		proposed, err = r.propose(ctx, allowed.lookups)
		if err != nil {
			return tool.Result{}, err
		}
		if proposed.effect() == allowed.effect {
			if decision.DryRun {
				return r.sendDryRun(ctx, proposed, decision.Secrets)
			}
			if decision.Grant && shown.request.CanGrant {
				r.grant(allowed)
			}
			return r.carryOut(ctx, proposed.step, decision.Secrets)
		}
		r.decided(activity.Pending, "")
	}
}

// upToDate makes a proposal anew if an earlier reply has stood in for one of its look-ups.
// That will do for a comparison, but a person must not take it for the present state.
func (r *run) upToDate(ctx context.Context, proposed proposal) (proposal, error) {
	if proposed.lookups.reused() {
		return r.propose(ctx, lookups{})
	}
	return proposed, nil
}
