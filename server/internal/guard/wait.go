package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// replyTime is kept back from a call's wait, to say that the change goes on.
const replyTime = 2 * time.Second

var errNeedsConfirmation = errors.New("this change needs the user's confirmation, and has sent nothing. " +
	"Repeat the call that began it")

// waiter is a call that waits for a change.
type waiter struct {
	ctx      context.Context
	until    time.Time
	progress func(string)
	bridge   string
	canList  bool
	began    *change // nil for a call that has joined
	byID     bool    // it came through list_changes
}

func newWaiter(ctx context.Context, call Call) *waiter {
	deadline, _ := ctx.Deadline() // Do has set one
	patience := min(time.Until(deadline)-replyTime, cmp.Or(call.Patience, CallTime))
	return &waiter{
		ctx: ctx, until: time.Now().Add(patience), progress: call.Progress, bridge: call.Bridge, canList: call.CanList,
	}
}

// hasLeft tells a cancel or a hang-up from the end of the call's time.
func (w *waiter) hasLeft() bool { return errors.Is(w.ctx.Err(), context.Canceled) }

func (c *change) addWaiterLocked(w *waiter) {
	c.waiters = append(c.waiters, w)
	if w.bridge != "" && !slices.Contains(c.bridges, w.bridge) {
		c.bridges = append(c.bridges, w.bridge)
	}
}

// await collects the reply of a change that w has been added to, or says that it goes on.
func (g *Guard) await(c *change, w *waiter) Reply {
	patience := time.NewTimer(time.Until(w.until))
	defer patience.Stop()
	select {
	case <-c.ended:
	case <-patience.C:
	case <-w.ctx.Done():
	}
	interrupted := false
	if w.hasLeft() {
		var stopped bool
		stopped, interrupted = g.hangUp(c, w)
		if stopped {
			select { // so that the call ends after its last record
			case <-c.ended:
			case <-time.After(replyTime):
			}
		}
	}

	g.mu.Lock()
	c.waiters = slices.DeleteFunc(c.waiters, func(other *waiter) bool { return other == w })
	if other := c.mergedInto; other != nil {
		other.addWaiterLocked(w)
		g.mu.Unlock()
		return g.await(other, w)
	}
	listed := c.listed
	interim := c.interim
	reply := c.reply
	cannotAsk := reply.Question != nil && w.byID
	// A caller that has left gets no reply, and must find the result when it tries again.
	lost := w.hasLeft() && c.sent && !interrupted
	if listed.State == tool.Ended && !lost && !cannotAsk {
		g.removeLocked(c)
	} else {
		c.outlasted = true
	}
	g.mu.Unlock()

	switch {
	case cannotAsk:
		return reply.Question.Failure(errNeedsConfirmation)
	case listed.State == tool.Ended && w.began != c && !w.byID:
		return asJoined(reply)
	case listed.State == tool.Ended:
		return reply
	}
	advice := goesOn(listed, w.canList)
	if interim != nil {
		soFar := underWay{Instance: c.instance, Running: true, ChangeID: c.id, Next: advice, SoFar: interim()}
		return Reply{Text: string(scrub.Marshal(soFar)), GoesOn: true}
	}
	reply = failure{
		Instance: c.instance, Error: advice, ChangeID: c.id, State: listed.State, Running: listed.State == tool.Running,
	}.reply()
	reply.GoesOn = true
	return reply
}

// asJoined tells a model that meant to send a write again that this is not what happened.
func asJoined(reply Reply) Reply {
	const note = "This is the result of an earlier call like this one. Nothing was sent again."
	fits := len(reply.Text)+len(`,"joined":""`+note) <= tool.DefaultBudget
	if !fits || !gjson.Valid(reply.Text) || !gjson.Get(reply.Text, "change_id").Exists() {
		return reply
	}
	// A plain name can be set in any object.
	reply.Text, _ = sjson.Set(reply.Text, "joined", note)
	if reply.Structured != nil {
		reply.Structured, _ = sjson.SetBytes(reply.Structured, "joined", note)
	}
	return reply
}

// hangUp acts on a call that has been canceled. That denies a change that is not
// allowed yet. Of one that is, it ends only an interruptible step that this call began.
func (g *Guard) hangUp(c *change, w *waiter) (stopped, interrupted bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if c.interruptible && w.began == c && c.listed.State == tool.Running {
		c.stop(byHangUp, errCallEnded)
		return true, true
	}
	c.abandonLocked(errCallEnded)
	return c.abandoned, false
}

// goesOn tells the model about a change that has outlasted the call.
func goesOn(c tool.Change, canList bool) string {
	var text strings.Builder
	switch c.State {
	case tool.Checking:
		text.WriteString("this change is still being checked, and has sent nothing yet. It goes on by itself.")
	case tool.Waiting:
		text.WriteString("this change waits: the user has not answered yet. Tell them that the aap-mcp window " +
			"stays open for up to five minutes. Allow sends it at once.")
	default:
		text.WriteString("this change is still running, and goes on by itself.")
	}
	if c.Total > 1 {
		fmt.Fprintf(&text, " %d of its %d writes are done.", c.Done, c.Total)
	}
	if c.Progress != "" && c.State != tool.Waiting {
		fmt.Fprintf(&text, " Now: %s.", strings.TrimSuffix(c.Progress, "."))
	}
	text.WriteString(" To wait for its result, ")
	if canList {
		text.WriteString("call list_changes with change_id as id, or ")
	}
	text.WriteString("repeat this exact call, which sends nothing twice")
	return text.String()
}
