package guard

import (
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

type grant struct {
	approval.Grant
	identity, effect digest
	allowed          func() error
}

func (r *run) grant() {
	g := &grant{
		Grant: approval.Grant{
			ID: rand.Text(), Client: r.Caller, Tool: r.Name, Expires: time.Now().Add(approval.GrantTime),
			Title: r.record.Preview.Title, Target: r.record.Preview.Target,
		},
		identity: r.identity(), effect: effect(r.shown), allowed: r.stillAllowed,
	}
	r.mu.Lock()
	r.grants = append(r.grants, g)
	r.keepReviewing()
	r.mu.Unlock()
	time.AfterFunc(approval.GrantTime, func() { r.Revoke(g.ID) })
	if g.allowed() != nil { // a switch went off just before it was listed
		r.Revoke(g.ID)
	}
	r.OnChange()
}

// granted reports whether a grant covers this call, with the effect that the person saw.
func (r *run) granted() bool {
	identity, shown := r.identity(), effect(r.shown)
	// The wall clock, because timers stand still while a laptop sleeps.
	now := time.Now().Round(0)
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.grants, func(g *grant) bool {
		return g.identity == identity && g.effect == shown && now.Before(g.Expires)
	})
}

// Grants lists the grants in force.
func (g *Guard) Grants() (grants []approval.Grant) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, grant := range g.grants {
		grants = append(grants, grant.Grant)
	}
	return grants
}

// Revoke ends a grant.
func (g *Guard) Revoke(id string) {
	g.mu.Lock()
	g.grants = slices.DeleteFunc(g.grants, func(grant *grant) bool { return grant.ID == id })
	g.mu.Unlock()
	g.OnChange()
}

// Pause refuses one caller's calls, or with an empty id everyone's.
func (g *Guard) Pause(callerID string, paused bool) {
	g.mu.Lock()
	if paused {
		g.paused[callerID] = true
	} else {
		delete(g.paused, callerID)
	}
	g.mu.Unlock()
	g.Review()
	g.OnChange()
}

// CheckPause returns the refusal for a caller who is paused, alone or with everyone.
func (g *Guard) CheckPause(callerID string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.paused[""] || g.paused[callerID] {
		return errors.New("the user has paused aap-mcp for this client. Only they can resume it")
	}
	return nil
}

// Paused reports whether everyone is paused, and who is paused by name.
func (g *Guard) Paused() (everyone bool, callerIDs []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.paused[""], slices.DeleteFunc(slices.Sorted(maps.Keys(g.paused)), func(id string) bool { return id == "" })
}
