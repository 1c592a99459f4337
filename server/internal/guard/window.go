package guard

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const (
	previewTime = 5 * time.Second
	replyTime   = 2 * time.Second  // kept back from the wait, to say that it goes on
	runTime     = 12 * time.Second // the least that must be left to preview an approved call again and run it
)

// byHangUp is what denies a question whose caller has left.
const byHangUp = "hang-up"

// askWindow returns a freshly planned action that the person allowed, with the
// secrets that they typed.
func (r *run) askWindow(ctx context.Context, action *tool.Step) (*tool.Step, map[string]string, error) {
	q := r.resume()
	for changed := false; ; changed = true {
		if q == nil {
			if !changed {
				r.show(r.describe(ctx, action))
			}
			if r.granted() {
				r.decided(activity.Allowed, "grant")
				return action, nil, nil
			}
			r.shown.Changed = changed
			var err error
			if q, err = r.open(ctx); err != nil {
				return nil, nil, err
			}
		} else {
			r.show(q.request)
			_ = r.recordWaiting() // the question is open already, and sending needs a record of its own
		}
		decision, err := r.await(ctx, q)
		if err != nil {
			return nil, nil, err
		}

		// The person may have looked for minutes. What they allowed must still be what happens.
		current, err := r.resolve()
		if err != nil {
			return nil, nil, err
		}
		r.target.Tool = current.Tool // with any rule that the settings have gained since
		if action, err = r.plan(ctx); err != nil {
			return nil, nil, err
		}
		now := r.describe(ctx, action)
		if effect(now) == effect(q.request) {
			if decision.Grant && now.CanGrant {
				r.grant()
			}
			return action, decision.Secrets, nil
		}
		r.show(now)
		r.decided(activity.Pending, "")
		q = nil
	}
}

func (r *run) describe(ctx context.Context, action *tool.Step) approval.Request {
	ctx, cancel := context.WithTimeout(looking(ctx, &r.unrecordable), previewTime)
	defer cancel()
	return approval.Request{
		ClientID: r.CallerID, Client: r.Caller, Tool: r.Name,
		Risk: action.Risk, Preview: action.Preview(ctx), Secrets: action.Secrets,
		CanGrant: action.Risk == approval.Write && len(action.Secrets) == 0,
	}
}

// effect is the same for two requests that a person would judge alike.
func effect(r approval.Request) digest { return digestOf(r.Risk, r.Preview, r.Secrets) }

// await spends q's Allow, or says why there is none to spend now.
func (r *run) await(ctx context.Context, q *question) (approval.Decision, error) {
	deadline, _ := ctx.Deadline()
	patience := time.NewTimer(time.Until(deadline) - replyTime)
	defer patience.Stop()
	r.Progress("Waiting for the user to answer in the aap-mcp window.")
	select {
	case <-q.answered:
	case <-ctx.Done():
	case <-patience.C:
	}

	if ctx.Err() != nil {
		by := byHangUp
		if r.life.Err() != nil {
			by = "quit"
		}
		r.withdraw(q, by, nil)
		r.decided(activity.Denied, by)
		return approval.Decision{}, errCallEnded
	}
	switch a, kept := r.collect(q, time.Until(deadline) >= runTime); {
	case a == nil:
		r.decided(activity.Pending, "")
		return approval.Decision{}, errors.New("the user has not answered yet, and the aap-mcp window stays open for up to five minutes. Tell them, then repeat this exact call to go on waiting")
	case kept:
		r.decided(activity.Allowed, a.by)
		return approval.Decision{}, errors.New("approved, call again: too little time was left to run it. Repeat this exact call within 60 seconds")
	case a.Allow:
		r.decided(activity.Allowed, a.by)
		return a.Decision, nil
	default:
		r.decided(activity.Denied, a.by)
		return approval.Decision{}, a.denial()
	}
}

func (a *answer) denial() error {
	switch {
	case a.reason != nil:
		return fmt.Errorf("the request was denied: %w", a.reason)
	case a.Note != "":
		return fmt.Errorf("the user denied this call, with the note %q", a.Note)
	}
	return errDenied
}
