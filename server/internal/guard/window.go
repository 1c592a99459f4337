package guard

import (
	"context"
	"errors"
	"time"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const (
	// replyTime is kept back from the wait, to say that it goes on.
	replyTime = 2 * time.Second
	// runTime is the least that must be left after Allow. The plan and the preview
	// may each wait out a look-up before the step is sent.
	runTime = 2*previewTime + sendTime + time.Second
)

var (
	errStillWaiting = errors.New("the user has not answered yet, and the aap-mcp window stays open for up to " +
		"five minutes. Tell them, then repeat this exact call to go on waiting")
	errAllowedLate = errors.New("approved, call again: too little time was left to run it. " +
		"Repeat this exact call within 60 seconds")
)

// sendIfWindowAllows sends the plan under a grant, or else once the person has allowed it.
func (r *run) sendIfWindowAllows(ctx context.Context, planned plan) (tool.Result, error) {
	if q := r.rejoin(); q != nil {
		return r.sendOnceAllowed(ctx, q)
	}
	proposed := r.preview(ctx, planned, max(openingTime-planned.took, leastPreviewTime))
	s := r.situation(proposed.step)
	s.granted = r.guard.granted(r.bind(proposed))
	if verdict := decide(s); verdict.route == send {
		r.show(proposed.request)
		r.decided(activity.Allowed, verdict.allowedBy)
		return r.send(ctx, proposed.step, nil)
	}
	q, err := r.ask(ctx, proposed, false)
	if err != nil {
		return tool.Result{}, err
	}
	return r.sendOnceAllowed(ctx, q)
}

// sendOnceAllowed waits for q's Allow. The person may have looked for minutes,
// so the call is then planned anew, and they are asked again if its effect has changed.
func (r *run) sendOnceAllowed(ctx context.Context, q *question) (tool.Result, error) {
	for {
		decision, err := r.await(ctx, q)
		if err != nil {
			return tool.Result{}, err
		}
		current, err := r.currentTool()
		if err != nil {
			return tool.Result{}, err
		}
		r.target.Tool = current // with any rule that the settings have gained since
		proposed, err := r.propose(ctx, q.binding.lookups)
		if err != nil {
			return tool.Result{}, err
		}
		if proposed.effect() == q.binding.effect {
			if decision.Grant && q.request.CanGrant {
				r.grant(q.binding)
			}
			return r.send(ctx, proposed.step, decision.Secrets)
		}
		r.decided(activity.Pending, "")
		q, err = r.ask(ctx, proposed, true)
		if err != nil {
			return tool.Result{}, err
		}
	}
}

// ask puts a proposal in the window. changed says that an Allow came before it.
func (r *run) ask(ctx context.Context, proposed proposal, changed bool) (_ *question, err error) {
	// An earlier reply may stand in for a comparison, but a person must not take it for the present state.
	if proposed.lookups.reused() {
		proposed, err = r.propose(ctx, lookups{})
		if err != nil {
			return nil, err
		}
	}
	proposed.request.Changed = changed
	r.show(proposed.request)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return r.open(proposed)
}

// await spends q's Allow, or says why there is none to spend now.
func (r *run) await(ctx context.Context, q *question) (approval.Decision, error) {
	patience := time.NewTimer(timeLeft(ctx) - replyTime)
	defer patience.Stop()
	r.call.Progress("Waiting for the user to answer in the aap-mcp window.")
	select {
	case <-q.answered:
	case <-ctx.Done():
	case <-patience.C:
	}

	if ctx.Err() != nil {
		by := byHangUp
		if r.guard.quitting() {
			by = byQuit
		}
		r.guard.withdraw(q, by, nil)
		r.decided(activity.Denied, by)
		return approval.Decision{}, errCallEnded
	}
	a, kept := r.guard.collect(q, timeLeft(ctx) >= runTime)
	switch {
	case a == nil:
		r.decided(activity.Pending, "")
		return approval.Decision{}, errStillWaiting
	case kept:
		r.decided(activity.Allowed, a.by)
		return approval.Decision{}, errAllowedLate
	case a.decision.Allow:
		r.decided(activity.Allowed, a.by)
		return a.decision, nil
	}
	r.decided(activity.Denied, a.by)
	return approval.Decision{}, a.denial()
}
