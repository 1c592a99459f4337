package watch

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// The pause between two looks grows by half each time, up to a limit.
const (
	firstPause   = time.Second
	watchedPause = 5 * time.Second  // while the window shows the run
	longestPause = 30 * time.Second // while it does not
	troublePause = 5 * time.Minute  // while the instance does not answer
	listPause    = 15 * time.Second
	readTime     = 45 * time.Second
)

var errNoPlace = errors.New("the instance is gone, or has no token")

// follow looks at a run until it has ended, or nobody wants to know.
func (w *Watcher) follow(ctx context.Context, e *entry) {
	for pause := firstPause; ctx.Err() == nil; pause += pause / 2 {
		w.mu.Lock()
		wake := w.wake
		attention := w.attention
		wanted := w.wantsLookLocked(e)
		e.following = wanted
		w.mu.Unlock()
		if !wanted {
			return
		}

		state, err := w.look(ctx, e, attention > Away)
		switch {
		case err != nil && attention == Away:
			pause = min(pause, troublePause)
		case err != nil || state.Active() && attention == Away:
			pause = min(pause, longestPause)
		case state.Active():
			pause = min(pause, watchedPause)
		default:
			continue
		}
		sleep(ctx, wake, pause)
	}
}

func sleep(ctx context.Context, wake <-chan struct{}, pause time.Duration) {
	select {
	case <-ctx.Done():
	case <-wake:
	case <-time.After(pause):
	}
}

// look brings an entry up to date. The end of a run is told together with its finding.
func (w *Watcher) look(ctx context.Context, e *entry, detail bool) (State, error) {
	var seen Sighting
	var found Finding
	w.mu.Lock()
	before := e.Run
	w.mu.Unlock()
	err := w.read(ctx, e, func(ctx context.Context, place Place) (err error) {
		seen, err = place.Source.Look(ctx, place.Token, before.Key, detail)
		if err == nil && (seen.State == Failed || seen.State == Succeeded && before.Followed) {
			found, _ = place.Source.Explain(ctx, place.Token, before.Key) // the person can ask again
		}
		return err
	})
	if status := rest.Status(err); status == http.StatusNotFound || status == http.StatusForbidden {
		seen = Sighting{Key: before.Key, Name: before.Name, Number: before.Number, DryRun: before.DryRun, State: Gone}
		err = nil
	}

	w.mu.Lock()
	if err == nil {
		e.Sighting = seen
		e.Finding = found
		e.Followed = e.Followed || e.Client != "" && seen.State.Active()
		e.Trouble = ""
		if before.State.Active() && !seen.State.Active() {
			e.endSeen = time.Now()
		}
	} else {
		e.Trouble = err.Error()
	}
	changed := e.Run != before
	w.mu.Unlock()
	if changed {
		w.OnChange()
	}
	if err == nil && before.State.Active() && !seen.State.Active() {
		w.wakeAll() // runs that end together are then told together
	}
	return seen.State, err
}

// read gives work the instance of a run as it is now, and a context under which nothing can be written.
func (w *Watcher) read(ctx context.Context, e *entry, work func(context.Context, Place) error) error {
	w.mu.Lock()
	if w.turns[e.InstanceID] == nil {
		w.turns[e.InstanceID] = make(chan struct{}, looksAtOnce)
	}
	turn := w.turns[e.InstanceID]
	w.mu.Unlock()
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return ctx.Err()
	}

	place, found := placeOf(w.Places(), e)
	if !found {
		return errNoPlace
	}
	rules := w.Rules()
	ctx, cancel := context.WithTimeout(scrub.WithRules(rest.ReadOnly(ctx), rules), readTime)
	defer cancel()
	if err := work(ctx, place); err != nil {
		return &rest.Error{Status: rest.Status(err), Message: fit.Text(rules.Text(err.Error(), place.Token), 300)}
	}
	return nil
}

// Explain gives the diagnosis or the changes of a run, and keeps those of one that has ended.
func (w *Watcher) Explain(ctx context.Context, id string) (Finding, error) {
	w.mu.Lock()
	e := w.runs[id]
	var run Run
	if e != nil {
		run = e.Run
	}
	w.mu.Unlock()
	switch {
	case e == nil:
		return Finding{}, errors.New("that run is no longer listed")
	case run.Summary != "":
		return run.Finding, nil
	}

	var found Finding
	err := w.read(ctx, e, func(ctx context.Context, place Place) (err error) {
		found, err = place.Source.Explain(ctx, place.Token, run.Key)
		return err
	})
	if err == nil && run.State != "" && !run.State.Active() {
		w.mu.Lock()
		e.Finding = found
		w.mu.Unlock()
		w.OnChange()
	}
	return found, err
}

// listRecent lists the user's own runs on an instance, for as long as the window shows them.
func (w *Watcher) listRecent(ctx context.Context, instanceID string) {
	for ctx.Err() == nil {
		var at *entry
		for _, place := range w.Places() {
			if place.ID == instanceID {
				at = &entry{address: place.Address, Run: Run{InstanceID: instanceID}}
			}
		}
		w.mu.Lock()
		wake := w.wake
		wanted := w.attention == AtAll && at != nil
		w.listing[instanceID] = wanted
		w.mu.Unlock()
		if !wanted {
			return
		}
		// An instance that does not answer says so on its own card.
		_ = w.read(ctx, at, func(ctx context.Context, place Place) error {
			recent, err := place.Source.Recent(ctx, place.Token)
			w.takeInRecent(place, recent)
			return err
		})
		sleep(ctx, wake, listPause)
	}
}

func (w *Watcher) takeInRecent(place Place, recent []Sighting) {
	w.mu.Lock()
	for _, seen := range recent {
		if e := w.entryLocked(place, seen.Key); e.Client == "" && e.State == "" {
			e.Sighting = seen
			e.Since = seen.Started
		}
	}
	w.mu.Unlock()
	w.Nudge()
	w.OnChange()
}
