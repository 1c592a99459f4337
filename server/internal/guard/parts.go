package guard

import (
	"context"
	"errors"
	"fmt"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/journal"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

var errNotAsConfirmed = errors.New("it would now do something other than what was confirmed, " +
	"and this server has no window in which to ask again. Make a new call for the steps that are left")

// sequence sends the parts of a Step, one after another.
type sequence struct {
	run   *run
	parts tool.Parts // as they were last allowed
	typed tool.Secrets
	asked bool // somebody was shown them, so each must be as it was shown
}

// sendParts stops at the first part that is not done, or has an unexpected effect. It takes nothing back.
func (r *run) sendParts(ctx context.Context, whole *tool.Step, typed tool.Secrets) (tool.Result, error) {
	s := &sequence{run: r, parts: whole.Parts, typed: typed, asked: decide(r.situation(whole)).route != send}
	report := &report{parts: whole.Parts.List(), lost: whole.Lost}
	r.expect(len(report.parts), whole)
	for n, part := range report.parts {
		next, err := s.allowed(ctx, n)
		outcome := tool.Outcome{Status: tool.NotSent, Err: err}
		if err == nil {
			next.tool = part.Tool
			outcome = r.sendStep(ctx, next)
		}
		if outcome.Status == tool.NotSent && n == 0 {
			return tool.Result{}, fmt.Errorf("step %s: %w", part.Label(), outcome.Err)
		}
		s.parts.Sent(n, outcome)
		report.add(outcome)
		if report.stop == nil && part.Wait {
			r.progress("Waiting for the run of step " + part.Label() + ".")
			report.waited(causeOr(ctx, next.step.Await(rest.ReadOnly(ctx), outcome)))
		}
		if report.stop != nil {
			r.record.Error = fmt.Sprintf("%.*s", maxAuditedError, r.recordMask().text(report.why()))
			break
		}
	}
	return report.result(report.stop != nil && whole.Undoes == "" && r.canBeUndone()), nil
}

// canBeUndone reports whether an undo would take back anything of what has been sent.
func (r *run) canBeUndone() bool {
	sent := r.guard.Journal.Recent(1, func(change journal.Change) bool { return change.ID == r.change.id })
	return len(sent) > 0 && sent[0].Undo().Extent != approval.NotAtAll
}

// causeOr prefers the reason for a Stop to the error of the read that it cut short.
func causeOr(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// allowed plans a part at its turn. While that is not what was allowed, it asks about all that is left.
func (s *sequence) allowed(ctx context.Context, n int) (write, error) {
	for {
		next, isAllowed, err := s.atTurn(ctx, n)
		switch {
		case err != nil || isAllowed:
			return next, causeOr(ctx, err)
		case !s.run.guard.hasWindow():
			return write{}, errNotAsConfirmed
		}
		if err := s.askAgain(ctx, n); err != nil {
			return write{}, causeOr(ctx, err)
		}
	}
}

func (s *sequence) atTurn(ctx context.Context, n int) (next write, isAllowed bool, err error) {
	r := s.run
	planned, err := s.plan(ctx, r.shownLookups, func(ctx context.Context, call *tool.Call) (*tool.Step, error) {
		return s.parts.Plan(ctx, call, n)
	})
	if err != nil {
		return write{}, false, err
	}
	next = write{index: n, step: planned.step, typed: s.parts.Secrets(n, s.typed)}
	verdict := decide(r.situation(planned.step))
	switch {
	case verdict.route == refuse:
		return write{}, false, verdict.refusal
	case !s.asked:
		return next, verdict.route == send, nil
	}
	var preview *approval.Preview
	if r.guard.hasWindow() {
		next.shown = r.preview(ctx, planned, previewTime).request.Preview
		preview = &next.shown
	}
	return next, s.parts.Covers(n, planned.step, preview), nil
}

func (s *sequence) askAgain(ctx context.Context, n int) error {
	r := s.run
	planned, err := s.plan(ctx, lookups{}, func(ctx context.Context, call *tool.Call) (*tool.Step, error) {
		return s.parts.From(ctx, call, n)
	})
	if err != nil {
		return err
	}
	if verdict := decide(r.situation(planned.step)); verdict.route == refuse {
		return verdict.refusal
	}
	if planned.step.Risk == approval.Destructive {
		r.record.Risk = planned.step.Risk.String()
	}
	proposed := r.preview(ctx, planned, previewTime)
	proposed.request.CanGrant = false // the rest of a plan is no call that could be repeated
	decision, err := r.ask(ctx, proposed, true)
	if err != nil {
		return err
	}
	s.parts = planned.step.Parts
	s.typed = decision.Secrets
	s.asked = true
	return nil
}

// plan plans under the present settings, and not at all once the change has been stopped.
func (s *sequence) plan(ctx context.Context, earlier lookups, planner planner) (plan, error) {
	r := s.run
	if err := r.mayGoOn(ctx); err != nil {
		return plan{}, err
	}
	current, err := r.currentTool()
	if err != nil {
		return plan{}, err
	}
	r.target.Tool = current
	return r.planWith(ctx, earlier, planner)
}
