package server

import (
	"cmp"
	"context"
	"runtime/debug"
	"slices"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap"
)

const (
	// Requests wait for a load that new settings need, so it is brief. What it
	// misses is fetched afterwards, with more patience.
	quickLoad = 8 * time.Second
	slowLoad  = 2 * time.Minute
)

// incomplete reports that a token, or AAP coming back, may give more tools.
func (st *state) incomplete() bool {
	return slices.ContainsFunc(st.loaded, func(l aap.Loaded) bool { return l.Retry })
}

// loadWith loads again with a caller's token. A server that holds none of its
// own has no other way to read documents that need one.
func (s *Server) loadWith(bearer string) {
	s.update(func(st *state) {
		if st.loading == nil && time.Since(st.loadedAt) > time.Minute {
			st.borrowed = bearer
			s.startLoading(st)
		}
	})
}

// startLoading makes requests wait for a new load. It is called within update.
func (s *Server) startLoading(st *state) {
	if st.loading == nil {
		st.loading = make(chan struct{})
	}
	st.loadID++
	s.cancelLoad() // new settings do not wait behind a slow load of the old ones
	s.reload.raise()
}

// keepLoaded compiles AAP's tools whenever it is asked to.
func (s *Server) keepLoaded() {
	for {
		select {
		case <-s.life.Done():
			return
		case <-s.reload:
		}
		s.load()
	}
}

func (s *Server) load() {
	s.mu.Lock()
	st, limit := s.current.Load(), slowLoad
	if st.loading != nil {
		limit = quickLoad
	}
	ctx, cancel := context.WithTimeout(s.life, limit)
	defer cancel()
	s.cancelLoad = cancel
	s.mu.Unlock()

	token := cmp.Or(st.tokens.AAP, s.options.DefaultBearer, st.borrowed)
	tools, loaded := aap.Load(ctx, aap.Options{
		Instance: st.instance, Services: st.settings.Services, PageSize: st.settings.PageSize,
		Token: token, CacheDir: s.options.CacheDir, Offline: st.settings.BaseURL == "",
	})
	timedOut := ctx.Err() != nil
	s.update(func(now *state) {
		if now.loadID != st.loadID {
			return
		}
		now.aapTools, now.loaded, now.loading = tools, loaded, nil
		if timedOut && st.loading != nil {
			s.reload.raise()
			return
		}
		now.borrowed = ""
		if token != "" {
			now.loadedAt = time.Now()
		}
	})
	for _, l := range loaded {
		switch {
		case slices.Contains(st.loaded, l):
		case l.Error != "":
			s.options.Logger.Warn("a service's description did not load", "service", l.Name, "error", l.Error, "tools", l.Tools)
		case l.Tools > 0:
			s.options.Logger.Info("loaded a service", "service", l.Name, "from", l.Source, "tools", l.Tools)
		}
	}
	debug.FreeOSMemory() // parsing a spec takes many times what its tools do
}
