package guard

import (
	"crypto/rand"
	"slices"
	"time"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

type grant struct {
	listed       approval.Grant
	binding      binding
	stillAllowed func() error
}

// grant lets the call that the person has just allowed be repeated.
func (r *run) grant(allowed binding) {
	g := r.guard
	listed := approval.Grant{
		ID: rand.Text(), Client: r.call.Caller, Tool: r.call.Name, Instance: r.target.Instance.Label,
		Title: r.record.Preview.Title, Target: r.record.Preview.Target, Expires: time.Now().Add(approval.GrantTime),
	}
	g.mu.Lock()
	g.grants = append(g.grants, &grant{listed: listed, binding: allowed, stillAllowed: r.stillAllowed})
	g.scheduleReviewLocked()
	g.mu.Unlock()
	time.AfterFunc(approval.GrantTime, func() { g.Revoke(listed.ID) })
	if r.stillAllowed() != nil { // a switch went off just before it was listed
		g.Revoke(listed.ID)
	}
	g.OnChange()
}

// granted reports whether a grant covers this call, with the effect that the person saw.
func (g *Guard) granted(wanted binding) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.ContainsFunc(g.grants, func(grant *grant) bool {
		return grant.binding.identity == wanted.identity && grant.binding.effect == wanted.effect &&
			wallClock().Before(grant.listed.Expires)
	})
}

// grantLookups returns the look-ups behind the newest grant for this call, if there is one.
func (r *run) grantLookups() lookups {
	r.guard.mu.Lock()
	grants := slices.Clone(r.guard.grants)
	r.guard.mu.Unlock()
	if len(grants) == 0 {
		return lookups{} // as for most calls, which then need no digest
	}
	identity := r.identity()
	for _, grant := range slices.Backward(grants) {
		if grant.binding.identity == identity {
			return grant.binding.lookups
		}
	}
	return lookups{}
}

// Grants lists the grants in force.
func (g *Guard) Grants() (grants []approval.Grant) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, grant := range g.grants {
		grants = append(grants, grant.listed)
	}
	return grants
}

// Revoke ends a grant.
func (g *Guard) Revoke(id string) {
	g.mu.Lock()
	g.grants = slices.DeleteFunc(g.grants, func(grant *grant) bool { return grant.listed.ID == id })
	g.mu.Unlock()
	g.OnChange()
}
