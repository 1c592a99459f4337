package preview

import (
	"fmt"
	"sync"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
)

const unknownHosts = "hosts that are not known"

// hostCount words how many hosts a run reaches.
func hostCount(reached, of int, exact bool) string {
	switch {
	case !exact:
		return "up to " + headline.Count(reached, "host")
	case reached == 0:
		return "no host"
	case reached == of && reached > 1:
		return fmt.Sprintf("all %d hosts", reached)
	}
	return headline.Count(reached, "host")
}

// stepTally adds up the steps of a workflow, which are looked up side by side.
type stepTally struct {
	mu          sync.Mutex
	count       int
	dry, other  int // steps that are known to be dry runs, and those that may change something
	inventories map[model.ID]string
	reached     map[model.ID]map[string]bool
	inexact     bool
	unknown     bool // some step's hosts are not known
	ciphertext  bool // some step gets a password still encrypted
}

func (t *stepTally) add(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
}

// unknownIf notes that something may run of which the mode and the hosts are not known.
func (t *stepTally) unknownIf(condition bool) { t.add(func() { t.unknown = t.unknown || condition }) }

func (t *stepTally) addInventory(id model.ID, name string) {
	t.add(func() {
		if t.inventories == nil {
			t.inventories = map[model.ID]string{}
		}
		t.inventories[id] = name
	})
}

func (t *stepTally) addHosts(inventory model.ID, reach predict.Reach) {
	t.add(func() {
		if t.reached == nil {
			t.reached = map[model.ID]map[string]bool{}
		}
		if t.reached[inventory] == nil {
			t.reached[inventory] = map[string]bool{}
		}
		t.inexact = t.inexact || !reach.Exact
		seen := t.reached[inventory]
		for _, host := range reach.Hosts {
			if len(seen) >= reach.Of {
				break
			}
			seen[host] = true
		}
	})
}

func (t *stepTally) mode() approval.Mode {
	if t.dry > 0 && t.other == 0 && !t.unknown {
		return approval.DryRun
	}
	return approval.RealRun
}

func (t *stepTally) hostWords() string {
	total := 0
	for _, hosts := range t.reached {
		total += len(hosts)
	}
	switch {
	case t.unknown && (total == 0 || t.inexact):
		return unknownHosts
	case t.unknown:
		return "at least " + headline.Count(total, "host")
	case len(t.inventories) > 1:
		return fmt.Sprintf("%s in %d inventories", hostCount(total, -1, !t.inexact), len(t.inventories))
	}
	return hostCount(total, -1, !t.inexact)
}

// soleInventory is empty unless every step is known to go to the same one.
func (t *stepTally) soleInventory() string {
	for _, name := range t.inventories {
		if len(t.inventories) == 1 && !t.unknown {
			return name
		}
	}
	return ""
}
