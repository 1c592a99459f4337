package guard

import (
	"slices"
	"time"
)

// reviewInterval is short because a command may revoke a key at any time, and does not tell the app.
const reviewInterval = time.Second

// Review denies the questions, and ends the grants, that the present settings and keys no longer allow.
func (g *Guard) Review() {
	g.mu.Lock()
	questions := slices.Clone(g.questions)
	grants := slices.Clone(g.grants)
	g.mu.Unlock()
	by := bySwitchOff
	if g.quitting() {
		by = byQuit
	}
	for _, q := range questions {
		if err := q.stillAllowed(); err != nil {
			g.withdraw(q, by, err)
		}
	}
	for _, grant := range grants {
		if grant.stillAllowed() != nil {
			g.Revoke(grant.listed.ID)
		}
	}
}

// scheduleReviewLocked repeats Review for as long as there is a question or a grant.
func (g *Guard) scheduleReviewLocked() {
	if g.reviewScheduled || len(g.questions)+len(g.grants) == 0 {
		return
	}
	g.reviewScheduled = true
	time.AfterFunc(reviewInterval, func() {
		g.Review()
		g.mu.Lock()
		defer g.mu.Unlock()
		g.reviewScheduled = false
		g.scheduleReviewLocked()
	})
}
