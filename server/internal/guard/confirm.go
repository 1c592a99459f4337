package guard

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const (
	maxTickets = 100
	tokenTime  = 5 * time.Minute
	elicitTime = 15 * time.Minute
)

// Question is for the client to put to its user.
type Question struct {
	Message string
	State   string // comes back in the Answer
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
		return "elicitation", errDenied
	case Declined:
		const declined = "the client declined to confirm this call, for the user or by itself, so it is denied. "
		return "client-decline", errors.New(declined + NoDialogAdvice)
	}
	const closed = "the client closed the question with no answer, so this call is denied. "
	return "client-cancel", errors.New(closed + NoDialogAdvice)
}

// needsToken is the reply to the first call of the two-call route.
type needsToken struct{ message, token string }

func (n *needsToken) Error() string { return n.message }

// ticket is a one-time id for one call: a confirm_token, or a Question's state.
type ticket struct {
	id               string
	identity, effect digest
	elicited         bool
	expires          time.Time
	recordID         string // of the call that was asked about
}

// askClient returns nil only for a call that brings a ticket issued for it.
func (r *run) askClient(action *tool.Step, confirmToken string) error {
	want := ticket{identity: r.identity(), effect: digestOf(action.Risk, action.Prompt), elicited: r.CanElicit, recordID: r.record.ID}
	prompt := strings.TrimSpace(fmt.Sprintf("Run %s (%s)? %s", r.Name, action.Risk, action.Prompt))

	if r.CanElicit {
		if r.Answer != nil {
			issued, ok := r.spend(r.Answer.State, want)
			if ok {
				// A question and its answer are one call to the model, so they are one in the log.
				r.record.ID, want.recordID = issued.recordID, issued.recordID
			}
			switch {
			case ok && r.Answer.Choice != Yes:
				by, err := r.Answer.Choice.refusal()
				r.decided(activity.Denied, by)
				return err
			case ok && issued.effect == want.effect:
				r.decided(activity.Allowed, "elicitation")
				return nil
			}
		}
		r.decided(activity.Pending, "elicitation")
		return &Question{Message: prompt, State: r.issue(want, elicitTime)}
	}

	if confirmToken != "" {
		issued, ok := r.spend(confirmToken, want)
		if !ok {
			r.decided(activity.Denied, tool.ConfirmToken)
			return errors.New("that confirm_token is wrong, used, expired, or was issued for other arguments. Call again without it to get a new one")
		}
		if issued.effect == want.effect {
			r.decided(activity.Allowed, tool.ConfirmToken)
			return nil
		}
		prompt = "What this call does has changed since the token was issued. " + prompt
	}
	r.decided(activity.Pending, tool.ConfirmToken)
	return &needsToken{
		token: r.issue(want, tokenTime),
		message: fmt.Sprintf("%s Nobody was asked, because %s. Put this to the user. If they agree, repeat the call with the same arguments and this confirm_token, which works once, for five minutes",
			prompt, r.NoElicit),
	}
}

// issue replaces any earlier ticket for the same call.
func (g *Guard) issue(t ticket, life time.Duration) string {
	var id [16]byte
	_, _ = rand.Read(id[:]) // never fails
	t.id, t.expires = hex.EncodeToString(id[:]), time.Now().Add(life).Round(0)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.tickets = slices.DeleteFunc(g.tickets, func(old ticket) bool { return old.identity == t.identity })
	g.tickets = append(g.tickets[max(0, len(g.tickets)+1-maxTickets):], t)
	return t.id
}

// spend uses a ticket up. A wrong guess leaves the right one pending.
func (g *Guard) spend(id string, want ticket) (ticket, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for i, t := range g.tickets {
		if t.identity == want.identity && t.elicited == want.elicited && subtle.ConstantTimeCompare([]byte(t.id), []byte(id)) == 1 {
			g.tickets = slices.Delete(g.tickets, i, i+1)
			return t, time.Now().Before(t.expires)
		}
	}
	return ticket{}, false
}
