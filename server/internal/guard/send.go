package guard

import (
	"context"
	"errors"
	"time"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// stepTime bounds one write, with the reads that check it.
const stepTime = 2 * time.Minute

var (
	errSentAlready = errors.New("aap-mcp was about to send a step twice, which is a fault of its own")
	errNoSnapshot  = errors.New("the window said that this could be undone, but what an undo needs " +
		"could not be read just now; call again")
)

// write is one step of a change, at its turn.
type write struct {
	index int // in the change, from 0
	step  *tool.Step
	tool  string           // by config name
	shown approval.Preview // what the window showed of this step; zero if there was none
	typed tool.Secrets
}

// tally counts the writes of a change.
type tally struct {
	planned int
	undoes  string   // as tool.Step.Undoes
	needs   []string // as tool.Step.Needs
	next    int      // the lowest index that may still be sent
	tried   int      // those that are in the journal
	done    int
	faulty  bool // one failed, or had an unexpected effect
	begun   bool // the journal has the change
}

// carryOut sends what has been allowed, or needs nobody's leave.
func (r *run) carryOut(ctx context.Context, step *tool.Step, typed tool.Secrets) (tool.Result, error) {
	if err := r.setRunning(ctx); err != nil {
		return tool.Result{}, err
	}
	if step.Parts != nil {
		return r.sendParts(ctx, step, typed)
	}
	r.expect(1, step)
	outcome := r.sendStep(ctx, write{step: step, tool: r.target.Tool.ConfigName(), shown: r.shown.Preview, typed: typed})
	return outcome.Result, outcome.Err
}

// expect notes how many writes the change is to send, and the step that stands for them.
func (r *run) expect(writes int, whole *tool.Step) {
	r.tally.planned = writes
	r.tally.undoes = whole.Undoes
	r.tally.needs = whole.Needs
	r.record.Change = r.change.id
	r.update(func() { r.change.listed.Total = writes })
}

// sendStep records a write and sends it, unless the change has been stopped. Stop does not cut a request
// short, since nobody would then know its outcome. Err is set whenever the status is not Done.
func (r *run) sendStep(ctx context.Context, w write) tool.Outcome {
	if w.index < r.tally.next {
		return tool.Outcome{Status: tool.NotSent, Err: errSentAlready}
	}
	r.tally.next = w.index + 1
	for _, value := range w.typed {
		r.secrets.add(value)
	}
	entry, err := r.prepare(ctx, w)
	if err != nil {
		return tool.Outcome{Status: tool.NotSent, Err: err}
	}

	c := r.change
	outcome := tool.Outcome{Status: tool.NotSent, Err: r.mayGoOn(ctx)} // the disk may have been slow
	if outcome.Err == nil {
		r.update(func() {
			c.sent = true
			c.interim = r.interimOf(w.step)
			c.listed.Progress = ""
		})
		sending, cancel := r.sendingContext(ctx, w.step)
		defer cancel()
		outcome = r.send(sending, w.step, w.typed)
		r.tally.faulty = r.tally.faulty || outcome.Status != tool.Done || len(outcome.Unexpected) > 0
	}
	if outcome.Status == tool.Done {
		r.tally.done++
	}
	r.journalOutcome(entry, outcome)
	r.update(func() {
		c.interim = nil
		c.listed.Done = r.tally.done
	})
	return outcome
}

// mayGoOn says why the change must not take its next step.
func (r *run) mayGoOn(ctx context.Context) error {
	if err := r.stillAllowed(); err != nil {
		by := bySwitchOff
		if r.guard.quitting() {
			by = byQuit
		}
		r.change.stop(by, err)
	}
	return context.Cause(ctx)
}

func (r *run) sendingContext(ctx context.Context, step *tool.Step) (context.Context, context.CancelFunc) {
	if step.Interruptible {
		return context.WithCancel(ctx)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stepTime)
	release := context.AfterFunc(r.guard.requests, cancel)
	return ctx, func() {
		release()
		cancel()
	}
}

// interimOf masks and fits what a step has produced so far. The calls that wait call it.
func (r *run) interimOf(step *tool.Step) func() []byte {
	if step.Interim == nil {
		return nil
	}
	return func() []byte {
		result := step.Interim()
		if result.Data == nil {
			return nil
		}
		masked := r.rules.JSON(result.Data, append(r.secrets.list(), result.Known...)...)
		return fit.JSON(masked, tool.DefaultBudget/2)
	}
}

// send is the only place where a planned step is sent.
func (r *run) send(ctx context.Context, step *tool.Step, typed tool.Secrets) tool.Outcome {
	before := r.record.Outcome
	r.record.Outcome = activity.Failed // until the whole call has succeeded
	outcome := step.Send(ctx, typed)
	minted := outcome.Result.Minted
	r.secrets.add(outcome.Result.Known...)
	for _, secret := range minted {
		r.secrets.add(secret.Value)
	}
	if outcome.Status == tool.NotSent {
		r.record.Outcome = before
	}
	if outcome.Err == nil && outcome.Status != tool.Done {
		r.record.Outcome = activity.Failed
		outcome.Status = tool.Unknown
		outcome.Err = rest.MaybeSent(&rest.Error{Message: "the tool did not say how the call ended"})
	}
	outcome = r.check(ctx, outcome)
	if outcome.Err == nil && len(minted) > 0 && r.guard.hasWindow() {
		r.guard.Approver.Reveal(r.shown, minted)
	}
	return outcome
}
