package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

const (
	maxQuestions = 20
	windowTime   = 5 * time.Minute
)

// question is one request in the window. It outlives a call that runs out of
// time, and the identical call takes it up again.
type question struct {
	binding      binding
	request      approval.Request
	stillAllowed func() error
	close        context.CancelFunc // takes it out of the window
	answered     chan struct{}

	// Guarded by Guard.mu.
	run       *run // the latest to wait on it
	answer    *answer
	awaited   bool      // a call waits on it
	keptUntil time.Time // when a late answer lapses
}

type answer struct {
	decision approval.Decision
	by       string
	reason   error // of a denial that was not the person's
}

func (a *answer) denial() error {
	switch {
	case a.reason != nil:
		return fmt.Errorf("the request was denied: %w", a.reason)
	case a.decision.Note != "":
		return fmt.Errorf("the user denied this call, with the note %q", a.decision.Note)
	}
	return errDenied
}

// open lists a question, records it, and has the window show it.
func (r *run) open(proposed proposal) (*question, error) {
	g := r.guard
	ctx, cancel := context.WithTimeout(g.life, windowTime)
	q := &question{
		binding: r.bind(proposed), request: proposed.request, stillAllowed: r.stillAllowed,
		close: cancel, answered: make(chan struct{}), run: r, awaited: true,
	}
	if err := g.enlist(q); err != nil {
		cancel()
		return nil, err
	}
	// A switch that went off while the preview was made has missed this question.
	if err := q.stillAllowed(); err != nil {
		g.withdraw(q, bySwitchOff, err)
		return nil, err
	}
	if err := r.recordWaiting(); err != nil {
		g.withdraw(q, byFault, err)
		return nil, err
	}
	go func() {
		defer cancel()
		g.settle(q, r.askApprover(ctx, q.request))
	}()
	return q, nil
}

func (g *Guard) enlist(q *question) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	waiting := 0
	for _, other := range g.questions {
		if other.answer == nil {
			waiting++
		}
	}
	if waiting >= maxQuestions {
		return fmt.Errorf("%d requests already wait for the user, which is the limit. Wait for their answers", waiting)
	}
	g.questions = append(g.questions, q)
	g.scheduleReviewLocked()
	return nil
}

// askApprover blocks until the window answers or ctx ends.
func (r *run) askApprover(ctx context.Context, request approval.Request) (a *answer) {
	defer func() {
		if p := recover(); p != nil {
			r.guard.Logger.Error("the approval window panicked", "panic", r.recordMask().text(fmt.Sprint(p)))
			a = &answer{by: byFault, reason: errors.New("the window failed")}
		}
	}()
	decision := r.guard.Approver.Ask(ctx, request)
	switch {
	case r.guard.quitting():
		return &answer{by: byQuit, reason: errQuitting}
	case ctx.Err() != nil:
		return &answer{by: byTimeout, reason: errors.New("nobody answered within five minutes")}
	}
	return &answer{by: byWindow, decision: decision}
}

// settle gives q its answer. The first one wins.
func (g *Guard) settle(q *question, a *answer) {
	g.mu.Lock()
	if q.answer != nil {
		g.mu.Unlock()
		return
	}
	q.answer = a
	close(q.answered)
	late := !q.awaited
	if late {
		g.keepLocked(q)
	}
	asker := q.run
	g.mu.Unlock()
	if late {
		asker.recordLate(a)
	}
}

// collect ends a call's wait. It spends the answer, unless there is none yet,
// or it is an Allow that the call has no time to use: then q is kept.
func (g *Guard) collect(q *question, canRun bool) (a *answer, kept bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	q.awaited = false
	switch {
	case q.answer == nil:
		return nil, true
	case q.answer.decision.Allow && !canRun:
		g.keepLocked(q)
		return q.answer, true
	}
	g.removeLocked(q)
	return q.answer, false
}

// withdraw denies q for good, even after an Allow that has not been spent.
func (g *Guard) withdraw(q *question, by string, reason error) {
	a := &answer{by: by, reason: reason}
	g.mu.Lock()
	late := !q.awaited && slices.Contains(g.questions, q) && (q.answer == nil || q.answer.decision.Allow)
	asker := q.run
	if q.answer == nil {
		close(q.answered)
	}
	q.answer = a
	g.removeLocked(q)
	g.mu.Unlock()
	q.close()
	if late {
		asker.recordLate(a)
	}
}

func (g *Guard) removeLocked(q *question) {
	g.questions = slices.DeleteFunc(g.questions, func(other *question) bool { return other == q })
}
