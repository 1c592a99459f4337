package instance

import (
	"cmp"
	"context"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const (
	// Calls wait for a load that new settings need, so it is brief. What it
	// misses is fetched afterwards, with more patience.
	quickLoad = 8 * time.Second
	slowLoad  = 2 * time.Minute
)

// loads is the tools that Backend.Load gave, and how their loading stands.
type loads struct {
	loaded      []*tool.Tool
	parts       []Part
	loadedUnder []config.Service

	loadID      int    // counts the loads that were asked for; only the newest may finish
	loadAwaited bool   // calls wait for the load that is due
	borrowed    string // a caller's token, for the load that is due
	borrowedAt  time.Time
}

// Tools returns the tools that the instance has now.
func (st *State) Tools() []*tool.Tool {
	if st.Backend.Load == nil {
		return st.Backend.Tools
	}
	var tools []*tool.Tool
	for _, service := range st.Settings.Services {
		if service.Enabled {
			tools = append(tools, toolsOf(st.loaded, service.Name)...)
		}
	}
	return tools
}

// Parts reports on each part of an instance that loads its tools, also before the first load.
func (st *State) Parts() []Part {
	if st.Backend.Load == nil {
		return nil
	}
	var parts []Part
	for _, service := range st.Settings.Services {
		part := Part{Name: service.Name}
		i := slices.IndexFunc(st.parts, func(p Part) bool { return p.Name == service.Name })
		if i >= 0 && service.Enabled {
			part = st.parts[i]
		}
		part.Enabled = service.Enabled
		parts = append(parts, part)
	}
	return parts
}

// incomplete reports that a token, or the instance coming back, may give more tools.
func (l *loads) incomplete() bool {
	return slices.ContainsFunc(l.parts, func(p Part) bool { return p.Retry })
}

// Loading reports that more tools may still come.
func (st *State) Loading() bool { return st.InUse() && (st.loadAwaited || st.incomplete()) }

// Borrow loads again with a caller's token, which was checked under st. An
// instance with none of its own has no other way to read documents that need one.
func (in *Instance) Borrow(token string, st *State) {
	due := func(now *State) bool {
		return now.Client == st.Client && now.ownToken() == "" && time.Since(now.borrowedAt) > slowLoad+quickLoad &&
			(now.incomplete() || now.loadAwaited)
	}
	if !due(st) {
		return
	}
	in.update(func(now *State) {
		if !due(now) {
			return
		}
		if now.borrowedAt.IsZero() && !now.loadAwaited {
			in.awaitLoad(now) // the first caller gets the whole list; later tries run behind
		}
		now.borrowed = token
		now.borrowedAt = time.Now()
		if !now.loadAwaited {
			in.reload.Raise()
		}
	})
}

// awaitLoad makes calls wait for a new load. in.mu is held.
func (in *Instance) awaitLoad(st *State) {
	st.loadAwaited = true
	st.loadID++
	in.cancelLoad() // new settings do not wait behind a slow load of the old ones
	in.reload.Raise()
}

// keepLoaded loads the tools on demand, and with back-off while some are missing.
func (in *Instance) keepLoaded(ctx context.Context) {
	delays := &backoff.ExponentialBackOff{InitialInterval: 15 * time.Second, Multiplier: 2, MaxInterval: 15 * time.Minute}
	work(ctx, in.reload, delays, func() bool {
		if in.settled().Backend.Load == nil {
			return false
		}
		in.load(ctx)
		st := in.State()
		return st.incomplete() && st.ownToken() != ""
	})
}

func (in *Instance) load(ctx context.Context) {
	in.mu.Lock()
	st := in.State()
	limit := slowLoad
	if st.loadAwaited {
		limit = quickLoad
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	in.cancelLoad = cancel
	in.mu.Unlock()

	tools, parts := st.Backend.Load(ctx, st.Settings, cmp.Or(st.ownToken(), st.borrowed))
	timedOut := ctx.Err() != nil
	in.update(func(now *State) {
		if now.loadID != st.loadID {
			return
		}
		in.logLoad(now, parts)
		now.take(tools, parts, st.Settings.Services)
		switch {
		case now.borrowed != st.borrowed && now.incomplete():
			in.reload.Raise() // a token came meanwhile, and calls go on waiting for what it gives
		case timedOut && st.loadAwaited:
			now.loadAwaited = false
			in.reload.Raise()
		default:
			now.loadAwaited = false
			now.borrowed = ""
		}
	})
	// Parsing a spec takes many times the memory that its tools do. The first requests go first.
	time.AfterFunc(500*time.Millisecond, func() {
		runtime.GC() // pooled buffers outlive one collection
		debug.FreeOSMemory()
	})
}

// take adopts a load, but keeps the tools of a part that only failed for now.
func (l *loads) take(tools []*tool.Tool, parts []Part, services []config.Service) {
	for i, part := range parts {
		if !part.Retry || i >= len(l.parts) || l.loadedUnder[i] != services[i] || l.parts[i].Tools <= part.Tools {
			continue
		}
		parts[i].Source = l.parts[i].Source
		parts[i].Tools = l.parts[i].Tools
		parts[i].Absent = false
		tools = slices.DeleteFunc(tools, func(t *tool.Tool) bool { return t.Service == part.Name })
		tools = append(tools, toolsOf(l.loaded, part.Name)...)
	}
	l.loaded = tools
	l.parts = parts
	l.loadedUnder = services
}

func toolsOf(tools []*tool.Tool, service string) []*tool.Tool {
	return slices.DeleteFunc(slices.Clone(tools), func(t *tool.Tool) bool { return t.Service != service })
}

// logLoad logs the parts that fared otherwise than they had in st.
func (in *Instance) logLoad(st *State, parts []Part) {
	for i, part := range parts {
		var before Part
		if i < len(st.parts) {
			before = st.parts[i]
		}
		logger := in.options.Logger.With("service", part.Name, "instance", st.Name)
		switch {
		case part.Error == before.Error && part.Source == before.Source && part.Tools == before.Tools:
		case part.Error != "":
			logger.Warn("a service's description did not load", "error", part.Error)
		case part.Tools > 0:
			logger.Info("loaded a service", "from", part.Source, "tools", part.Tools)
		}
	}
}
