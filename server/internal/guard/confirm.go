package guard

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const (
	tokenTime  = 5 * time.Minute
	elicitTime = 15 * time.Minute
)

// Question is for the client to put to its user.
type Question struct {
	Message string
	State   string // comes back in the Answer

	instance string // the name for a reply to carry, if any
}

// Failure is the reply to a call that ends without an answer to q.
func (q *Question) Failure(err error) Reply {
	return failure{Instance: q.instance, Error: scrub.Text(err.Error())}.reply()
}

func (q *Question) Error() string { return "the user was asked through the client" }

// Answer is what the client says its user replied.
type Answer struct {
	State  string
	Choice Choice
}

// Choice is how a Question ended.
type Choice int

// Only Yes and No are sure to be a person's. A client that cannot show a
// question declines or cancels it by itself, just as it does when a person does.
const (
	Cancelled Choice = iota
	Declined
	No
	Yes
)

// NoDialogAdvice ends the refusal of a call whose question the user may not have seen.
const NoDialogAdvice = "Do not try again unless the user asks. " +
	"If they saw no dialog, tell them that this client may be unable to show one, " +
	"and that they can use it interactively, or restart this server with ELICITATION=false"

// refusal gives what to record as the decider of a choice other than Yes, and what to tell the model.
func (c Choice) refusal() (by string, err error) {
	switch c {
	case No:
		return byElicitation, errDenied
	case Declined:
		const declined = "the client declined to confirm this call, for the user or by itself, so it is denied. "
		return byClientDecline, errors.New(declined + NoDialogAdvice)
	}
	const closed = "the client closed the question with no answer, so this call is denied. "
	return byClientCancel, errors.New(closed + NoDialogAdvice)
}

// needsToken is the reply to the first call of the two-call route.
type needsToken struct{ message, token string }

func (n *needsToken) Error() string { return n.message }

var errBadToken = errors.New("that confirm_token is wrong, used, expired, or was issued for other arguments. " +
	"Call again without it to get a new one")

// sendIfClientAllows sends the step only if the call brings a ticket that was issued for it.
func (r *run) sendIfClientAllows(ctx context.Context, step *tool.Step) (tool.Result, error) {
	want := ticket{identity: r.identity(), effect: promptEffect(step), elicited: r.call.CanElicit}
	prompt := fmt.Sprintf("Run %s (%s)%s? %s", r.call.Name, step.Risk, r.target.Instance.inQuestion(), step.Prompt)
	confirm := r.confirmByToken
	if r.call.CanElicit {
		confirm = r.confirmByElicitation
	}
	if err := confirm(want, strings.TrimSpace(prompt)); err != nil {
		return tool.Result{}, err
	}
	return r.carryOut(ctx, step, nil)
}

// confirmByElicitation returns nil for a yes to this very step, and otherwise a refusal or a *Question.
func (r *run) confirmByElicitation(want ticket, prompt string) error {
	if answer := r.call.Answer; answer != nil {
		issued, valid := r.guard.tickets.spend(answer.State, want)
		if valid {
			// A question and its answer are one call to the model, so they are one in the log.
			r.record.ID = issued.recordID
		}
		switch {
		case valid && answer.Choice != Yes:
			by, err := answer.Choice.refusal()
			r.decided(activity.Denied, by)
			return err
		case valid && issued.effect == want.effect:
			r.decided(activity.Allowed, byElicitation)
			return nil
		}
	}
	r.decided(activity.Pending, byElicitation)
	want.recordID = r.record.ID
	state := r.guard.tickets.issue(want, elicitTime)
	return &Question{Message: prompt, State: state, instance: r.target.Instance.inReply()}
}

// confirmByToken returns nil for the token of this very step, and otherwise a refusal or a *needsToken.
func (r *run) confirmByToken(want ticket, prompt string) error {
	if r.confirmToken != "" {
		issued, valid := r.guard.tickets.spend(r.confirmToken, want)
		if !valid {
			r.decided(activity.Denied, byConfirmToken)
			return errBadToken
		}
		if issued.effect == want.effect {
			r.decided(activity.Allowed, byConfirmToken)
			return nil
		}
		prompt = "What this call does has changed since the token was issued. " + prompt
	}
	r.decided(activity.Pending, byConfirmToken)
	const advice = "Put this to the user. If they agree, repeat the call with the same arguments " +
		"and this confirm_token, which works once, for five minutes"
	return &needsToken{
		token:   r.guard.tickets.issue(want, tokenTime),
		message: fmt.Sprintf("%s Nobody was asked, because %s. %s", prompt, r.call.NoElicit, advice),
	}
}
