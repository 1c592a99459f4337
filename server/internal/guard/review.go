package guard

import (
	"slices"
	"time"
)

// reviewInterval is short because a command may revoke a key at any time, and does not tell the app.
const reviewInterval = time.Second

// Review ends the changes and grants that the present settings and keys no longer allow.
func (g *Guard) Review() {
	g.mu.Lock()
	g.dropLapsedLocked()
	checks := map[*change]func() error{}
	for _, c := range g.changes {
		if c.stillAllowed != nil {
			checks[c] = c.stillAllowed
		}
	}
	grants := slices.Clone(g.grants)
	g.mu.Unlock()
	by := bySwitchOff
	if g.quitting() {
		by = byQuit
	}
	for c, stillAllowed := range checks {
		if err := stillAllowed(); err != nil {
			c.stop(by, err)
		}
	}
	for _, grant := range grants {
		if grant.stillAllowed() != nil {
			g.Revoke(grant.listed.ID)
		}
	}
}

// scheduleReviewLocked repeats Review for as long as there is a change or a grant.
func (g *Guard) scheduleReviewLocked() {
	if g.reviewScheduled || len(g.changes)+len(g.grants) == 0 {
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
