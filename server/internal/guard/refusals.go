package guard

import (
	"crypto/rand"
	"fmt"
	"time"

	"github.com/aap-mcp/aap-mcp/server/activity"
)

// A caller gets this many records of refused calls in each period. The rest are
// counted in one record, so that a flood cannot push the history out of the log.
const (
	maxRefusals   = 60
	refusalPeriod = time.Minute
)

// refusals counts one caller's refused calls in the present period.
type refusals struct {
	count int
	last  activity.Record
}

// countRefusal reports whether a refused call gets a record of its own.
func (g *Guard) countRefusal(callerID string, record activity.Record) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.refusals) == 0 {
		time.AfterFunc(refusalPeriod, g.sumUpRefusals)
	}
	count := g.refusals[callerID].count + 1
	g.refusals[callerID] = refusals{count, record}
	return count <= maxRefusals
}

// sumUpRefusals ends the period.
func (g *Guard) sumUpRefusals() {
	g.mu.Lock()
	callers := g.refusals
	g.refusals = map[string]refusals{}
	g.mu.Unlock()
	for _, caller := range callers {
		if caller.count <= maxRefusals {
			continue
		}
		record := caller.last
		record.ID = rand.Text()
		record.Error = fmt.Sprintf("%d more calls of this client were refused within a minute, and only the last is recorded: %s",
			caller.count-maxRefusals, record.Error)
		g.audit(record)
	}
}
