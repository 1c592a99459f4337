package guard

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/distinct"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// The result of a change that outlasted its call is kept for keepTime, unless there are more than maxKept.
const (
	keepTime = 10 * time.Minute
	maxKept  = 1000
)

var errJoined = errors.New("the call joined an earlier change")

// beginOrJoin waits for the change that this call repeats, or else for a new one. A repeat is known
// before it is planned, since its plan may differ or fail just because the change has been carried out.
func (r *run) beginOrJoin(ctx context.Context) Reply {
	g := r.guard
	w := newWaiter(ctx, r.call)
	mark := r.callMark()

	g.mu.Lock()
	if g.quitting() {
		g.mu.Unlock()
		return r.finish(tool.Result{}, errQuitting)
	}
	c := withMark(g.joinableLocked(r.call.owner()), mark)
	if c == nil {
		w.began = r.beginLocked(ctx, mark)
		w.began.addWaiterLocked(w)
		g.mu.Unlock()
		return g.await(w.began, w)
	}
	c.addWaiterLocked(w)
	g.mu.Unlock()

	reply := g.await(c, w)
	r.record.Bytes = len(reply.Text)
	r.recordJoin(c)
	return reply
}

// joinSameRequests merges the change into one that has outlasted its call and
// sends the same requests, such as one that named by its id what this one names by name.
func (r *run) joinSameRequests(step *tool.Step) bool {
	g := r.guard
	c := r.change
	mark := r.mark([]byte(step.Request))

	g.mu.Lock()
	c.interruptible = step.Interruptible
	var other *change
	if step.Request != nil {
		// One that another call has collected while this one was planned still counts.
		other = withMark(slices.Concat(g.joinableLocked(c.owner), c.earlier), mark)
		c.marks = append(c.marks, mark)
	}
	if other == nil || c.abandoned {
		g.mu.Unlock()
		return false
	}
	c.mergedInto = other
	other.ids = append(other.ids, c.id)
	other.marks = append(other.marks, c.marks[0])
	other.bridges = append(other.bridges, c.bridges...)
	g.removeLocked(c)
	g.changes = distinct.Append(g.changes, other)
	g.mu.Unlock()

	r.recordJoin(other)
	return true
}

// mark stands for something that is sent to the call's instance. Unlike an approval it outlives
// a new token or name, since a write that went out under the old one must not go out again.
func (r *run) mark(what ...any) digest {
	return digestOf(r.target.Instance.ID, r.target.Address, what)
}

func (r *run) callMark() digest {
	args := maps.Clone(r.checkedArgs)
	for _, name := range r.target.Tool.Remarks {
		delete(args, name)
	}
	return r.mark(r.target.Tool.ConfigName(), args)
}

func withMark(changes []*change, mark digest) *change {
	for _, c := range changes {
		if slices.Contains(c.marks, mark) && c.joinableLocked() {
			return c
		}
	}
	return nil
}

// joinableLocked is false while the change's first call still waits: two calls side by side are two changes.
func (c *change) joinableLocked() bool {
	if c.abandoned && !c.sent {
		return false
	}
	return c.outlasted || slices.ContainsFunc(c.waiters, (*waiter).hasLeft)
}

func (g *Guard) joinableLocked(o owner) (changes []*change) {
	g.dropLapsedLocked()
	for _, c := range g.changes {
		if c.owner == o && c.joinableLocked() {
			changes = append(changes, c)
		}
	}
	return changes
}

func (g *Guard) dropLapsedLocked() {
	now := wallClock()
	surplus := len(g.changes) - maxKept
	g.changes = slices.DeleteFunc(g.changes, func(c *change) bool {
		if c.listed.State != tool.Ended {
			return false
		}
		surplus--
		return surplus >= 0 || now.After(c.keptUntil) || g.quitting()
	})
}

// recordJoin records a call that sent nothing itself. The change's own records have the arguments.
func (r *run) recordJoin(c *change) {
	r.record.Change = c.id
	r.record.Joined = true
	r.record.Arguments = nil
	r.record.Error = "it repeated an earlier call, and only waited for that change"
	r.record.Duration = time.Since(r.record.Time)
	r.guard.audit(r.record)
	r.observe()
}

// earlierChangeHint ends the error of a call that may be a repeat, but could not be joined: it is
// worded otherwise and its object is gone, say, or writes are off by now.
func (r *run) earlierChangeHint() string {
	if r.record.Decision != "" || r.tally.tried > 0 {
		return ""
	}
	g := r.guard
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, c := range slices.Backward(g.joinableLocked(r.call.owner())) {
		if c != r.change && c.sent && c.listed.Tool == r.call.Name {
			const hint = " But an earlier call of this tool began the change %s, which may have been carried out, " +
				"and whose result has not been collected."
			return fmt.Sprintf(hint, c.id)
		}
	}
	return ""
}

// ownChanges is tool.Changes for a call.
type ownChanges struct{ run *run }

func (o ownChanges) Open() (changes []tool.Change) {
	g := o.run.guard
	g.mu.Lock()
	defer g.mu.Unlock()
	g.dropLapsedLocked()
	for _, c := range g.changes {
		if c.owner == o.run.call.owner() {
			changes = append(changes, c.listed)
		}
	}
	return changes
}

func (o ownChanges) Collect(ctx context.Context, id string) (tool.Result, bool) {
	g := o.run.guard
	w := newWaiter(ctx, o.run.call)
	w.byID = true
	w.canList = true

	g.mu.Lock()
	g.dropLapsedLocked()
	at := slices.IndexFunc(g.changes, func(c *change) bool {
		return c.owner == o.run.call.owner() && slices.Contains(c.ids, id)
	})
	if at < 0 {
		g.mu.Unlock()
		return tool.Result{}, false
	}
	c := g.changes[at]
	c.addWaiterLocked(w)
	g.mu.Unlock()

	reply := g.await(c, w)
	return tool.Result{Text: reply.Text, IsError: reply.IsError, Final: true}, true
}
