package guard

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// planTime bounds the first plan of a write, which may outlast its call.
const planTime = 5 * time.Minute

var (
	errWrites   = errors.New("the call is not a read")
	errSlowPlan = errors.New("checking this call took over five minutes; ask for less at a time")
	errDenied   = errors.New("the user denied this call. Do not try again unless they ask")
	errQuitting = errors.New("aap-mcp is quitting")
)

// run is one call on its way.
type run struct {
	guard        *Guard
	call         Call   // its Args lack confirmToken
	confirmToken string // empty if the call brought none
	target       Target
	isUndo       bool // what it sends comes from a snapshot, which no record may hold
	checkedArgs  map[string]any
	planned      bool             // a plan has succeeded, and so has named the secrets among the arguments
	shown        approval.Request // what the window asked
	shownLookups lookups          // those behind shown

	rules         *scrub.Rules
	secrets       secretSet // seen on the way
	unrecordable  secretSet // values that the window or the reply may show, but no record
	latestMask    atomic.Pointer[recordMask]
	record        activity.Record
	recordedWhole bool // a record of a write has the arguments and the latest preview

	change *change // nil unless the call has begun one; the run then belongs to that change's goroutine
	tally  tally
}

func newRun(g *Guard, call Call) *run {
	r := &run{guard: g, call: call}
	r.record = activity.Record{
		ID: rand.Text(), Time: time.Now(), Client: call.Caller, Outcome: activity.NotRun,
		Service: call.Service, Instance: call.Instance, InstanceName: call.InstanceName, Tool: call.Name,
	}
	if call.Risk != 0 {
		r.record.Risk = call.Risk.String()
	}
	r.confirmToken, _ = call.Args[tool.ConfirmToken].(string)
	r.call.Args = maps.Clone(call.Args)
	delete(r.call.Args, tool.ConfirmToken)
	if g.Rules != nil {
		r.rules = g.Rules()
	}
	r.secrets.add(call.Token)
	r.learnSecrets()
	return r
}

// catchingPanic makes a panic in work fail this call alone.
func (r *run) catchingPanic(
	ctx context.Context, work func(context.Context) (tool.Result, error),
) (_ tool.Result, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = r.fault(p)
		}
	}()
	return work(ctx)
}

// fault logs a panic that has just been recovered, and gives the error for the model.
func (r *run) fault(p any) error {
	cause := r.recordMask().text(fmt.Sprint(p))
	r.guard.Logger.Error("a call panicked", "tool", r.call.Name, "panic", cause, "stack", string(debug.Stack()))
	return errors.New("aap-mcp hit a fault of its own in this call; its log has the details")
}

// read admits the call, and answers it if it only reads. Otherwise it returns errWrites.
func (r *run) read(ctx context.Context) (tool.Result, error) {
	if err := r.admit(); err != nil {
		return tool.Result{}, err
	}
	if r.target.Tool.Risk > approval.Read {
		return tool.Result{}, errWrites
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.guard.life, cancel)()
	planned, err := r.plan(ctx, lookups{})
	if err != nil {
		return tool.Result{}, err
	}
	verdict := decide(r.situation(planned.step))
	switch {
	case verdict.route == refuse:
		return tool.Result{}, verdict.refusal
	case verdict.route != send || planned.step.Risk != approval.Read:
		return tool.Result{}, errWrites
	}
	outcome := r.send(ctx, planned.step, nil)
	return outcome.Result, outcome.Err
}

// write takes a change from its plan to its result. ctx ends when the change is stopped.
func (r *run) write(ctx context.Context) (tool.Result, error) {
	tooSlow := time.AfterFunc(planTime, func() { r.change.stop(byTimeout, errSlowPlan) })
	planned, err := r.plan(ctx, r.grantLookups())
	tooSlow.Stop()
	if err != nil {
		return tool.Result{}, err
	}
	if r.joinSameRequests(planned.step) {
		return tool.Result{}, errJoined
	}
	r.describe(r.maskedLine(planned.step.Prompt), "")

	verdict := decide(r.situation(planned.step))
	switch verdict.route {
	case send:
		if verdict.allowedBy != "" {
			r.decided(activity.Allowed, verdict.allowedBy)
		}
		return r.carryOut(ctx, planned.step, nil)
	case askWindow:
		return r.sendIfWindowAllows(ctx, planned)
	case askClient:
		return r.sendIfClientAllows(ctx, planned.step)
	default:
		return tool.Result{}, verdict.refusal
	}
}

// admit finds the call's target, and checks the arguments against its tool.
func (r *run) admit() (err error) {
	r.target, err = r.resolve()
	if label := r.target.Instance.Label; label != "" {
		r.record.InstanceName = label
	}
	if err != nil {
		return err
	}
	r.secrets.add(r.target.Token)
	r.record.Risk = r.target.Tool.Risk.String()
	r.checkedArgs, err = tool.CheckArgs(r.target.Tool.Schema, r.call.Args)
	return err
}

// resolve is Call.Resolve behind the pause and quit switches, which stop a call before it plans.
func (r *run) resolve() (Target, error) {
	target, err := r.call.Resolve()
	switch {
	case r.guard.quitting():
		return target, errQuitting
	case r.guard.isPaused(r.call.CallerID):
		return target, errPaused
	}
	return target, err
}

// situation leaves granted false, since only a preview can show that a grant applies.
func (r *run) situation(step *tool.Step) situation {
	return situation{
		risk: step.Risk, needsSecrets: len(step.Secrets) > 0, unaskedRule: step.Unasked,
		writes: r.target.Writes, askFrom: r.target.AskFrom, production: r.target.Instance.Production,
		paused: r.guard.isPaused(r.call.CallerID), window: r.guard.hasWindow(),
	}
}

// stillAllowed says why a write that was decided on earlier may no longer be sent.
// Review calls it from other goroutines.
func (r *run) stillAllowed() error {
	_, err := r.currentTool()
	return err
}

// currentTool is a write's tool under the present settings. It is refused if it would
// go elsewhere, since even its plan would take the earlier token to the new address.
func (r *run) currentTool() (*tool.Tool, error) {
	now, err := r.resolve()
	switch {
	case err != nil:
		return nil, err
	case !now.Writes:
		return nil, errWritesOff
	case now.destination() != r.target.destination() || now.AskFrom < r.target.AskFrom:
		return nil, errors.New("the settings changed during this call; call again")
	}
	return now.Tool, nil
}
