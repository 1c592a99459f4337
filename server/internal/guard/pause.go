package guard

import (
	"maps"
	"slices"
)

// everyone is the caller ID that pauses all callers.
const everyone = ""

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
	if g.isPaused(callerID) {
		return errPaused
	}
	return nil
}

func (g *Guard) isPaused(callerID string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.paused[everyone] || g.paused[callerID]
}

// Paused reports whether everyone is paused, and who is paused by name.
func (g *Guard) Paused() (all bool, callerIDs []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	callerIDs = slices.Sorted(maps.Keys(g.paused))
	return g.paused[everyone], slices.DeleteFunc(callerIDs, func(id string) bool { return id == everyone })
}
