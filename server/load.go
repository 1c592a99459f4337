package server

import (
	"cmp"
	"context"
	"runtime/debug"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/aap"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const (
	// Requests wait for a load that new settings need, so it is brief. What it
	// misses is fetched afterwards, with more patience.
	quickLoad = 8 * time.Second
	slowLoad  = 2 * time.Minute
)

// loads is AAP's tools, and how their loading stands.
type loads struct {
	tools    []*tool.Tool
	reports  []aap.Loaded
	services []config.Service // the settings that they were loaded under

	id         int           // counts the loads that were asked for; only the newest may finish
	awaited    chan struct{} // closed when the load that requests wait for is done; nil if there is none
	borrowed   string        // a caller's token, for the load that is due
	borrowedAt time.Time
}

// incomplete reports that a token, or AAP coming back, may give more tools.
func (l *loads) incomplete() bool {
	return slices.ContainsFunc(l.reports, func(r aap.Loaded) bool { return r.Retry })
}

func (s *Server) ownToken(st *state) string {
	return sendable(cmp.Or(st.tokens.AAP, s.options.DefaultBearer))
}

// borrow loads again with a caller's token, which was checked under st. A server
// that holds none of its own has no other way to read documents that need one.
func (s *Server) borrow(bearer string, st *state) {
	due := func(now *state) bool {
		return now.instance == st.instance && s.ownToken(now) == "" && time.Since(now.borrowedAt) > slowLoad+quickLoad &&
			(now.incomplete() || now.awaited != nil)
	}
	if !due(st) {
		return
	}
	s.update(func(now *state) {
		if !due(now) {
			return
		}
		if now.borrowedAt.IsZero() && now.awaited == nil {
			s.awaitLoad(now) // the first caller gets the whole list; later tries run behind
		}
		if now.borrowed, now.borrowedAt = bearer, time.Now(); now.awaited == nil {
			s.reload.raise()
		}
	})
}

// awaitLoad makes requests wait for a new load. It is called within update.
func (s *Server) awaitLoad(st *state) {
	if st.awaited == nil {
		st.awaited = make(chan struct{})
	}
	st.id++
	s.cancelLoad() // new settings do not wait behind a slow load of the old ones
	s.reload.raise()
}

// keepLoaded compiles AAP's tools on demand, and with back-off while some are missing.
func (s *Server) keepLoaded() {
	delays := &backoff.ExponentialBackOff{InitialInterval: 15 * time.Second, Multiplier: 2, MaxInterval: 15 * time.Minute}
	s.work(s.reload, delays, func() bool {
		s.load()
		st := s.current.Load()
		return st.incomplete() && s.ownToken(st) != ""
	})
}

func (s *Server) load() {
	s.mu.Lock()
	st, limit := s.current.Load(), slowLoad
	if st.awaited != nil {
		limit = quickLoad
	}
	ctx, cancel := context.WithTimeout(s.life, limit)
	defer cancel()
	s.cancelLoad = cancel
	s.mu.Unlock()

	tools, reports := aap.Load(ctx, aap.Options{
		Instance: st.instance, Services: st.settings.Services, PageSize: st.settings.PageSize,
		Token: cmp.Or(s.ownToken(st), st.borrowed), CacheDir: s.options.CacheDir, Offline: st.settings.BaseURL == "",
	})
	timedOut := ctx.Err() != nil
	s.update(func(now *state) {
		if now.id != st.id {
			return
		}
		s.logLoad(now.reports, reports)
		now.take(tools, reports, st.settings.Services)
		switch {
		case now.borrowed != st.borrowed && now.incomplete():
			s.reload.raise() // a token came meanwhile, and requests go on waiting for what it gives
		case timedOut && st.awaited != nil:
			now.awaited = nil
			s.reload.raise()
		default:
			now.awaited, now.borrowed = nil, ""
		}
	})
	// Parsing a spec takes many times what its tools do. The first requests go first.
	time.AfterFunc(500*time.Millisecond, debug.FreeOSMemory)
}

// take adopts a load, but keeps the tools of a service that only failed for now.
func (l *loads) take(tools []*tool.Tool, reports []aap.Loaded, services []config.Service) {
	for i, report := range reports {
		if !report.Retry || i >= len(l.reports) || l.services[i] != services[i] || l.reports[i].Tools <= report.Tools {
			continue
		}
		reports[i].Source, reports[i].Tools, reports[i].Absent = l.reports[i].Source, l.reports[i].Tools, false
		tools = slices.DeleteFunc(tools, func(t *tool.Tool) bool { return t.Service == report.Name })
		tools = append(tools, toolsOf(l.tools, report.Name)...)
	}
	l.tools, l.reports, l.services = tools, reports, services
}

func toolsOf(tools []*tool.Tool, service string) []*tool.Tool {
	return slices.DeleteFunc(slices.Clone(tools), func(t *tool.Tool) bool { return t.Service != service })
}

func (s *Server) logLoad(before, after []aap.Loaded) {
	for i, r := range after {
		switch {
		case i < len(before) && r.Error == before[i].Error && r.Source == before[i].Source && r.Tools == before[i].Tools:
		case r.Error != "":
			s.options.Logger.Warn("a service's description did not load", "service", r.Name, "error", r.Error)
		case r.Tools > 0:
			s.options.Logger.Info("loaded a service", "service", r.Name, "from", r.Source, "tools", r.Tools)
		}
	}
}
