package guard

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/internal/journal"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const maxUnsent = 20

var (
	errCallEnded   = errors.New("the call ended before it could run")
	errBridgeEnded = errors.New("the client was closed before the user had allowed this")
	errStopped     = errors.New("the user stopped this change in the aap-mcp window. Do not try again unless they ask")
)

// change is a write on its way. It has a goroutine of its own, and calls only wait for it.
type change struct {
	id       string
	owner    owner
	instance string // the name for a reply to carry, if any
	cancel   context.CancelCauseFunc
	ended    chan struct{} // closes once reply or mergedInto is set

	// Guarded by Guard.mu.
	listed       tool.Change
	stillAllowed func() error // nil once it has ended
	interim      func() []byte
	waiters      []*waiter
	bridges      []string // of the calls that have waited for it

	ids           []string  // its own, and those of the changes that were merged into it
	marks         []digest  // of the calls and the requests that join it
	earlier       []*change // its owner's that could be joined when it began
	outlasted     bool      // a call has returned without its result
	abandoned     bool      // its caller left while it was not allowed
	sent          bool      // a request may have gone out
	interruptible bool      // as tool.Step.Interruptible

	reply      Reply
	mergedInto *change
	keptUntil  time.Time
}

// owner is who may join a change and collect its result.
type owner struct{ callerID, key string }

func (c Call) owner() owner { return owner{callerID: c.CallerID, key: c.Key} }

// stopCause is why a change's context has ended.
type stopCause struct {
	by string // for the record
	error
}

// stop denies the change's question, or ends it before its next write. The first reason counts.
func (c *change) stop(by string, reason error) { c.cancel(stopCause{by, reason}) }

// beginLocked lists a new change for the call, and starts it.
func (r *run) beginLocked(callCtx context.Context, mark digest) *change {
	g := r.guard
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(callCtx))
	id := journal.NewID()
	c := &change{
		id: id, owner: r.call.owner(), instance: r.target.Instance.inReply(),
		cancel: cancel, ended: make(chan struct{}), stillAllowed: r.stillAllowed,
		ids: []string{id}, marks: []digest{mark}, earlier: g.joinableLocked(r.call.owner()),
		listed: tool.Change{
			ID: id, ClientID: r.call.CallerID, Client: r.call.Caller, Tool: r.call.Name,
			Instance: r.target.Instance.Label, Started: r.record.Time, State: tool.Checking,
		},
	}
	r.change = c
	g.changes = append(g.changes, c)
	g.scheduleReviewLocked()
	g.running.Go(func() {
		defer cancel(nil)
		g.OnChange()
		r.end(r.runChange(ctx))
	})
	return c
}

// runChange does the change's work, and closes its entries in the journal and the log.
func (r *run) runChange(ctx context.Context) (reply Reply) {
	defer func() { // no handler stands above this goroutine, so a panic would end the program
		if p := recover(); p != nil {
			reply = failure{Error: r.fault(p).Error(), ChangeID: r.changeInReply()}.reply()
		}
	}()
	result, err := r.catchingPanic(ctx, r.write)
	if errors.Is(err, errJoined) {
		return Reply{}
	}
	stopped := ctx.Err() != nil || r.record.Decision == activity.Denied
	r.endJournal(err == nil && !result.IsError, stopped)
	return r.finish(result, err)
}

// end hands the reply to the calls that wait, or keeps it for one that comes later.
func (r *run) end(reply Reply) {
	g := r.guard
	c := r.change
	r.update(func() {
		c.reply = reply
		c.listed.State = tool.Ended
		c.keptUntil = wallClock().Add(keepTime)
		// These would keep the call's secrets in memory.
		c.stillAllowed = nil
		c.interim = nil
		c.earlier = nil
		if r.record.Decision == activity.Pending && !c.sent {
			c.marks = c.marks[:1] // a question through the client is for these very arguments
		}
		if c.abandoned && !c.sent {
			g.removeLocked(c)
		}
		if r.record.DecidedBy == byWindow && r.record.Decision != activity.Denied && !c.sent {
			c.listed.Error = r.record.Error
			g.unsent = append(g.unsent[max(0, len(g.unsent)+1-maxUnsent):], c.listed)
		}
		close(c.ended)
	})
}

// update alters the change under the guard's lock, and announces it.
func (r *run) update(alter func()) {
	r.guard.mu.Lock()
	alter()
	r.guard.mu.Unlock()
	r.guard.OnChange()
}

// setRunning marks the change as allowed, so that its caller's leaving no longer ends it.
// It returns why the change may not go on, if so.
func (r *run) setRunning(ctx context.Context) error {
	c := r.change
	r.update(func() {
		// A caller that has just left may not have got round to saying so.
		if slices.ContainsFunc(c.waiters, (*waiter).hasLeft) {
			c.abandonLocked(errCallEnded)
		}
		c.listed.State = tool.Running
	})
	return context.Cause(ctx)
}

// abandonLocked denies the change unless it has been allowed.
func (c *change) abandonLocked(reason error) {
	if c.listed.State == tool.Checking || c.listed.State == tool.Waiting {
		c.abandoned = true
		c.stop(byHangUp, reason)
	}
}

// describe names the change in the list. Both texts are masked.
func (r *run) describe(title, target string) {
	if c := r.change; c != nil {
		r.update(func() {
			c.listed.Title = title
			c.listed.Target = target
		})
	}
}

// progress tells the calls that wait, and the window, what a change or a long read is doing.
func (r *run) progress(message string) {
	c := r.change
	if c == nil {
		r.call.Progress(message)
		return
	}
	message = r.maskedLine(message)
	var waiters []*waiter
	r.update(func() {
		c.listed.Progress = message
		waiters = slices.Clone(c.waiters)
	})
	for _, w := range waiters {
		w.progress(message)
	}
}

func (g *Guard) removeLocked(c *change) {
	g.changes = slices.DeleteFunc(g.changes, func(other *change) bool { return other == c })
}
