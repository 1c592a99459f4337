package guard

import (
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// Changes lists the changes that have not ended, oldest first.
func (g *Guard) Changes() (changes []tool.Change) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, c := range g.changes {
		if c.listed.State != tool.Ended {
			changes = append(changes, c.listed)
		}
	}
	return changes
}

// Unsent lists the latest changes that the person allowed and that then sent nothing, oldest
// first. The journal does not have them, and their calls may have gone, so the window must tell.
func (g *Guard) Unsent() []tool.Change {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.unsent)
}

// Stop denies a change that waits, or ends one that runs before its next write.
func (g *Guard) Stop(id string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, c := range g.changes {
		if c.id == id {
			c.stop(byStop, errStopped)
		}
	}
}

// BridgeEnded denies the changes that were called for through a bridge, unless they have been allowed.
func (g *Guard) BridgeEnded(key, bridge string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, c := range g.changes {
		if c.owner.key == key && slices.Contains(c.bridges, bridge) {
			c.abandonLocked(errBridgeEnded)
		}
	}
}
