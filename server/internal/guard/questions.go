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
	maxQuestions = 20
	windowTime   = 5 * time.Minute
)

var errUnanswered = errors.New("nobody answered within five minutes")

// ask puts a proposal in the window, and blocks until it is allowed. Any denial is
// the error. changed says that an Allow came before it.
func (r *run) ask(ctx context.Context, proposed proposal, changed bool) (approval.Decision, error) {
	request := proposed.request
	request.Changed = changed
	request.Expires = wallClock().Add(windowTime)
	r.show(request)
	r.shownLookups = proposed.lookups
	if err := r.setWaiting(ctx); err != nil {
		return approval.Decision{}, err
	}
	r.progress("Waiting for the user to answer in the aap-mcp window.")

	decision, err := r.answerOf(ctx, request)
	decision.Allow = allows(decision, request)
	if err == nil && decision.Allow {
		err = r.setRunning(ctx)
	}
	if cause, isStop := errors.AsType[stopCause](err); isStop {
		r.decided(activity.Denied, cause.by)
		return approval.Decision{}, fmt.Errorf("the request was denied: %w", cause)
	}
	if decision.Allow {
		r.decided(activity.Allowed, byWindow)
		return decision, nil
	}
	r.decided(activity.Denied, byWindow)
	if decision.Note != "" {
		return approval.Decision{}, fmt.Errorf("the user denied this call, with the note %q", decision.Note)
	}
	return approval.Decision{}, errDenied
}

// setWaiting takes one of the places in the window, and records the question.
func (r *run) setWaiting(ctx context.Context) error {
	if err := r.mayGoOn(ctx); err != nil {
		return err
	}
	waiting := 0
	r.update(func() {
		for _, other := range r.guard.changes {
			if other.listed.State == tool.Waiting {
				waiting++
			}
		}
		if waiting < maxQuestions {
			r.change.listed.State = tool.Waiting
		}
	})
	if waiting >= maxQuestions {
		return fmt.Errorf("%d requests already wait for the user, which is the limit. Wait for their answers", waiting)
	}
	r.record.Change = r.change.id
	return r.recordWaiting()
}

// answerOf waits for the person. Its error is a stopCause, for a question that ended without them.
func (r *run) answerOf(ctx context.Context, request approval.Request) (approval.Decision, error) {
	timeout := stopCause{byTimeout, errUnanswered}
	ctx, cancel := context.WithTimeoutCause(ctx, windowTime, timeout)
	defer cancel()
	answered := make(chan approval.Decision, 1)
	go func() {
		defer func() {
			if p := recover(); p != nil {
				r.guard.Logger.Error("the approval window panicked", "panic", r.recordMask().text(fmt.Sprint(p)))
				r.change.stop(byFault, errors.New("the window failed"))
			}
		}()
		answered <- r.guard.Approver.Ask(ctx, request)
	}()

	var decision approval.Decision
	select {
	case decision = <-answered:
	case <-ctx.Done():
	}
	switch {
	case ctx.Err() != nil:
		return approval.Decision{}, context.Cause(ctx)
	case r.guard.quitting():
		return approval.Decision{}, stopCause{byQuit, errQuitting}
	case wallClock().After(request.Expires): // the computer has slept
		return approval.Decision{}, timeout
	}
	return decision, nil
}
