package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
)

const (
	maxQuestions = 20
	windowTime   = 5 * time.Minute
	claimTime    = time.Minute // how long a late answer waits for its call
	// A command may revoke a key at any time, and does not tell the app.
	reviewInterval = time.Second
)

// question is one request in the window. It outlives a call that runs out of
// time, and the identical call takes it up again.
type question struct {
	identity digest
	request  approval.Request
	allowed  func() error
	close    context.CancelFunc // takes it out of the window
	answered chan struct{}

	// Guarded by Guard.mu.
	call     *run // the latest to wait on it
	answer   *answer
	attended bool      // a call waits on it
	until    time.Time // when a kept answer lapses
}

type answer struct {
	approval.Decision
	by     string
	reason error // of a denial that was not the person's
}

// open puts the call's request in the window.
func (r *run) open(call context.Context) (*question, error) {
	if err := call.Err(); err != nil {
		return nil, err
	}
	g := r.Guard
	ctx, cancel := context.WithTimeout(g.life, windowTime)
	q := &question{
		identity: r.identity(), request: r.shown, call: r, allowed: r.stillAllowed,
		close: cancel, answered: make(chan struct{}), attended: true,
	}
	g.mu.Lock()
	waiting := 0
	for _, other := range g.questions {
		if other.answer == nil {
			waiting++
		}
	}
	if waiting < maxQuestions {
		g.questions = append(g.questions, q)
		g.keepReviewing()
	}
	g.mu.Unlock()
	if waiting >= maxQuestions {
		cancel()
		return nil, fmt.Errorf("%d requests already wait for the user, which is the limit. Wait for their answers", maxQuestions)
	}
	// A switch that went off while the preview was made has missed this question.
	if err := q.allowed(); err != nil {
		g.withdraw(q, "switch-off", err)
		return nil, err
	}
	if err := r.recordWaiting(); err != nil {
		g.withdraw(q, "fault", err)
		return nil, err
	}

	go func() {
		defer cancel()
		a := &answer{by: "window"}
		defer func() {
			if p := recover(); p != nil {
				g.Logger.Error("the approval window panicked", "panic", r.recordMask().text(fmt.Sprint(p)))
				a = &answer{by: "fault", reason: errors.New("the window failed")}
			}
			g.settle(q, a)
		}()
		a.Decision = g.Approver.Ask(ctx, q.request)
		if g.life.Err() != nil {
			a = &answer{by: "quit", reason: errors.New("aap-mcp is quitting")}
		} else if ctx.Err() != nil {
			a = &answer{by: "timeout", reason: errors.New("nobody answered within five minutes")}
		}
	}()
	return q, nil
}

// settle gives q its answer. The first one wins.
func (g *Guard) settle(q *question, a *answer) {
	g.mu.Lock()
	first := q.answer == nil
	late, call := first && !q.attended, q.call
	if first {
		q.answer = a
		close(q.answered)
	}
	if late {
		g.keep(q)
	}
	g.mu.Unlock()
	if late {
		call.recordLate(a)
	}
}

// recordLate adds to a call's records the answer that came after it had returned.
func (r *run) recordLate(a *answer) {
	<-r.ended // the last line of a call is the one that counts
	record := r.record
	record.Decision, record.DecidedBy = activity.Allowed, a.by
	record.Error = "the answer came after the call had returned"
	if !a.Allow {
		record.Decision = activity.Denied
	}
	r.audit(record)
}

// keep holds an answered question for a while, for its call to come back. g.mu is held.
func (g *Guard) keep(q *question) {
	// The wall clock, because timers stand still while a laptop sleeps.
	q.until = time.Now().Add(claimTime).Round(0)
	time.AfterFunc(claimTime+time.Second, func() { // so that typed secrets do not linger
		g.mu.Lock()
		defer g.mu.Unlock()
		g.dropLapsed()
	})
}

func (g *Guard) dropLapsed() {
	g.questions = slices.DeleteFunc(g.questions, func(q *question) bool {
		return q.answer != nil && !q.attended && time.Now().After(q.until)
	})
}

func (g *Guard) remove(q *question) {
	g.questions = slices.DeleteFunc(g.questions, func(other *question) bool { return other == q })
}

// resume hands a call the question that its twin left behind, or nil.
func (r *run) resume() *question {
	g, identity := r.Guard, r.identity()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.dropLapsed()
	for _, q := range g.questions {
		if q.identity == identity && !q.attended {
			r.unrecordable.add(q.call.unrecordable.list()...) // only the twin has made the preview
			q.attended, q.call = true, r
			return q
		}
	}
	return nil
}

// collect ends a call's wait. It spends the answer, unless there is none yet,
// or it is an Allow that the call has no time to use: then q is kept.
func (g *Guard) collect(q *question, canRun bool) (a *answer, kept bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	q.attended = false
	switch {
	case q.answer == nil:
		return nil, true
	case q.answer.Allow && !canRun:
		g.keep(q)
		return q.answer, true
	}
	g.remove(q)
	return q.answer, false
}

// withdraw denies q for good, even after an Allow that has not been spent.
func (g *Guard) withdraw(q *question, by string, reason error) {
	a := &answer{by: by, reason: reason}
	g.mu.Lock()
	late := !q.attended && slices.Contains(g.questions, q) && (q.answer == nil || q.answer.Allow)
	call := q.call
	if q.answer == nil {
		close(q.answered)
	}
	q.answer = a
	g.remove(q)
	g.mu.Unlock()
	q.close()
	if late {
		call.recordLate(a)
	}
}

// keepReviewing repeats Review for as long as there is a question or a grant. g.mu is held.
func (g *Guard) keepReviewing() {
	if g.reviewDue || len(g.questions)+len(g.grants) == 0 {
		return
	}
	g.reviewDue = true
	time.AfterFunc(reviewInterval, func() {
		g.Review()
		g.mu.Lock()
		defer g.mu.Unlock()
		g.reviewDue = false
		g.keepReviewing()
	})
}

// Review denies the questions, and ends the grants, that the present settings and keys no longer allow.
func (g *Guard) Review() {
	g.mu.Lock()
	questions, grants := slices.Clone(g.questions), slices.Clone(g.grants)
	g.mu.Unlock()
	by := "switch-off"
	if g.life.Err() != nil {
		by = "quit"
	}
	for _, q := range questions {
		if err := q.allowed(); err != nil {
			g.withdraw(q, by, err)
		}
	}
	for _, grant := range grants {
		if grant.allowed() != nil {
			g.Revoke(grant.ID)
		}
	}
}
