package guard

import (
	"slices"
	"time"

	"github.com/aap-mcp/aap-mcp/server/activity"
)

// claimTime is how long an answer that came after its call had returned waits for the identical call.
const claimTime = time.Minute

// rejoin takes up the question that an identical call left behind. It returns nil if there is none.
func (r *run) rejoin() *question {
	q := r.guard.claim(r.identity(), r)
	if q == nil {
		return nil
	}
	r.show(q.request)
	_ = r.recordWaiting() // the question is open already, and sending needs a record of its own
	return q
}

// claim hands r a question that no call waits on.
func (g *Guard) claim(identity digest, r *run) *question {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.dropLapsedLocked()
	for _, q := range g.questions {
		if q.binding.identity == identity && !q.awaited {
			r.unrecordable.add(q.run.unrecordable.list()...) // only the earlier call has made the preview
			q.run = r
			q.awaited = true
			return q
		}
	}
	return nil
}

// keepLocked holds an answered question for a while, for its call to come back.
func (g *Guard) keepLocked(q *question) {
	q.keptUntil = wallClock().Add(claimTime)
	time.AfterFunc(claimTime+time.Second, func() { // so that typed secrets do not linger
		g.mu.Lock()
		defer g.mu.Unlock()
		g.dropLapsedLocked()
	})
}

func (g *Guard) dropLapsedLocked() {
	g.questions = slices.DeleteFunc(g.questions, func(q *question) bool {
		return q.answer != nil && !q.awaited && wallClock().After(q.keptUntil)
	})
}

// recordLate adds to a call's records the answer that came after it had returned.
func (r *run) recordLate(a *answer) {
	<-r.ended // the last line of a call is the one that counts
	record := r.record
	record.Decision = activity.Denied
	if a.decision.Allow {
		record.Decision = activity.Allowed
	}
	record.DecidedBy = a.by
	record.Error = "the answer came after the call had returned"
	r.guard.audit(record)
}
