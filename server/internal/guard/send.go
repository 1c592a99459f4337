package guard

import (
	"context"
	"errors"
	"time"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// sendTime is the least that a write needs. With less, its outcome would likely be unknown.
const sendTime = 3 * time.Second

// send is the only place where a step is sent.
func (r *run) send(ctx context.Context, step *tool.Step, typed tool.Secrets) (tool.Result, error) {
	for _, value := range typed {
		r.secrets.add(value)
	}
	if step.Risk != approval.Read {
		if err := r.beginWrite(ctx); err != nil {
			return tool.Result{}, err
		}
	}
	r.record.Outcome = activity.Failed // it stays so if Send panics
	outcome := step.Send(ctx, typed)
	result := outcome.Result
	r.secrets.add(result.Known...)
	for _, secret := range result.Minted {
		r.secrets.add(secret.Value)
	}
	outcome = r.check(ctx, outcome)
	if outcome.Status == tool.NotSent {
		r.record.Outcome = activity.NotRun
	}
	switch {
	case outcome.Err != nil:
		return tool.Result{}, outcome.Err
	case outcome.Status != tool.Done:
		r.record.Outcome = activity.Failed
		return tool.Result{}, rest.MaybeSent(&rest.Error{Message: "the tool did not say how the call ended"})
	}
	r.record.Outcome = activity.OK
	if len(result.Minted) > 0 && r.guard.hasWindow() {
		r.guard.Approver.Reveal(r.shown, result.Minted)
	}
	return outcome.Result, nil
}

// beginWrite records that a write is about to go out, or says why it must not.
func (r *run) beginWrite(ctx context.Context) error {
	if err := r.maySend(ctx); err != nil {
		return err
	}
	sending := r.record
	sending.Outcome = activity.Sending
	if err := r.guard.recordFirst(sending); err != nil {
		return err
	}
	return r.maySend(ctx) // the disk may have been slow
}

func (r *run) maySend(ctx context.Context) error {
	if ctx.Err() != nil {
		return errCallEnded
	}
	if timeLeft(ctx) < sendTime {
		return errors.New("too little of this call's time was left to send it; call again")
	}
	return r.stillAllowed()
}

func timeLeft(ctx context.Context) time.Duration {
	deadline, _ := ctx.Deadline() // Do has set one
	return time.Until(deadline)
}
