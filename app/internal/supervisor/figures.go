package supervisor

import (
	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// Summary returns the live figures of tool calls.
func (s *Supervisor) Summary() activity.Summary {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.process.stats.Summary()
}

// SummaryOf returns the live figures of the calls to one instance.
func (s *Supervisor) SummaryOf(id string) activity.Summary {
	s.mu.Lock()
	defer s.mu.Unlock()
	instance, _ := s.file.settings.FindInstance(id)
	return s.process.stats.SummaryOf(instance.Label)
}

// carryFigures keeps each instance's figures with it, since they are kept by its
// label. They end with the instance or its address. It expects s.mu to be held.
func (s *Supervisor) carryFigures(before config.Settings) {
	relabelled := map[string]string{}
	for _, old := range before.AllInstances() {
		now, _ := s.file.settings.FindInstance(old.ID)
		if now.ID != old.ID || now.URL != old.URL {
			s.process.stats.Drop(old.Label)
		} else {
			relabelled[old.Label] = now.Label
		}
	}
	for from, to := range relabelled { // after the drops, which may have freed a label
		s.process.stats.Rename(from, to)
	}
}
