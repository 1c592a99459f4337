package server

import (
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/catalog"
	"github.com/aap-mcp/aap-mcp/server/internal/endpoint"
	"github.com/aap-mcp/aap-mcp/server/internal/instance"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// state is everything that a request may look at. It is replaced, never changed.
type state struct {
	settings  config.Settings
	masks     *scrub.Rules     // from mask_names and show_names
	instances []servedInstance // in the order of config.Settings.AllInstances
	warnings  []string
	offer     *endpoint.Offer
	listing   listing
	setBytes  func() []int // what each toolset takes when it is listed, worked out once
}

// servedInstance is an instance as it was when a state was made.
type servedInstance struct {
	*instance.State
	live *instance.Instance
}

// listing is what clients must hear of when it changes.
type listing struct {
	withKey, withBearer []catalog.Definition // at /mcp
	limited             []string             // the instances whose user is no superuser, which other routes may show
}

func (st *state) defaultInstance() servedInstance { return st.instances[0] }

// refresh takes in what an instance or the skills have changed by themselves.
func (s *Server) refresh() { s.update(func() {}) }

// update makes a change under s.mu, replaces the state, and brings approvals,
// clients and the window in line with it.
func (s *Server) update(change func()) {
	s.mu.Lock()
	change()
	next := s.gather()
	old := s.current.Swap(next)
	s.measure(next)
	s.mu.Unlock()

	close(old.offer.Replaced)
	s.guard.Review()
	if !reflect.DeepEqual(next.listing, old.listing) {
		s.endpoint.ToolsChanged()
	}
	for _, warning := range next.warnings {
		if !slices.Contains(old.warnings, warning) {
			s.options.Logger.Warn("settings: " + warning)
		}
	}
	s.options.OnChange()
}

// gather makes the state of this moment. s.mu is held.
func (s *Server) gather() *state {
	st := &state{settings: s.settings, masks: s.masks}
	for _, i := range s.settings.AllInstances() {
		if running, ok := s.running[i.ID]; ok {
			st.add(servedInstance{running.State(), running.Instance})
		} else if i.Added() {
			const ignored = "the instance %s is ignored: only the client keys of the tray app reach added instances"
			st.warnings = append(st.warnings, fmt.Sprintf(ignored, i.Name))
		}
	}

	st.offer = s.offerOf(st.instances)
	forBearers := slices.DeleteFunc(slices.Clone(st.instances), servedInstance.Added)
	if len(forBearers) < len(st.instances) {
		st.offer.ForBearers = s.offerOf(forBearers)
		st.offer.ForBearers.Replaced = st.offer.Replaced
	}
	st.warnings = slices.Concat(st.offer.Catalog.Warnings, st.warnings)
	st.setBytes = sync.OnceValue(st.measureSets)
	st.listing.withKey = catalog.View{Catalog: st.offer.Catalog, Route: catalog.All}.List()
	if st.offer.ForBearers != nil {
		st.listing.withBearer = catalog.View{Catalog: st.offer.ForBearers.Catalog, Route: catalog.All, AAPOnly: true}.List()
	}
	return st
}

func (st *state) add(i servedInstance) {
	st.instances = append(st.instances, i)
	if i.OpenErr != nil {
		st.warnings = append(st.warnings, fmt.Sprintf("the %s stays off: %v", i.Name, i.OpenErr))
	}
	if i.Connection.Limited {
		st.listing.limited = append(st.listing.limited, i.ID)
	}
}

// measure sets the gauges. s.mu is held, so that an older state never overwrites a newer one.
func (s *Server) measure(st *state) {
	s.metrics.ActiveTools.Set(float64(len(st.listing.withKey)))
	up := map[string]bool{}
	for _, i := range st.instances {
		if i.InUse() && i.Connection.Condition != instance.Connecting {
			up[i.Label] = i.OpenErr == nil && !i.Connection.Down()
		}
	}
	s.metrics.SetAnswering(up)
}
