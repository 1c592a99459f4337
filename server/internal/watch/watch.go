package watch

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/journal"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

const (
	maxEnded    = 30 // of the clients' runs, listed beside those that go on
	maxChanges  = 50 // with a run, that are read from the journal
	looksAtOnce = 4  // at one instance
	// resumeAge is how old a run may be for a restart to look at it though the window is closed.
	resumeAge = 24 * time.Hour
	// scanPause spares the journal a scan for each step of a long plan.
	scanPause = 100 * time.Millisecond
)

// Options set a Watcher up. None of the functions may block.
type Options struct {
	Journal  *journal.Journal
	Places   func() []Place
	Rules    func() *scrub.Rules
	OnChange func()
}

// Watcher is safe for concurrent use.
type Watcher struct {
	Options
	began     time.Time
	nudged    chan struct{}
	followers sync.WaitGroup

	mu        sync.Mutex
	runs      map[string]*entry // by Run.ID
	attention Attention
	wake      chan struct{}            // closes to end every pause
	turns     map[string]chan struct{} // by instance ID, so that one that is down holds up no other
	listing   map[string]bool          // the instances whose recent runs are being listed
}

// entry is a run, and where it is. A run is never looked for at another address.
type entry struct {
	Run
	address   string
	following bool
	endSeen   time.Time // zero unless it was seen to go on, and then to end
}

// latest is when it last gave news. By that a long run is not crowded out, as it ends, by those that began later.
func (e *entry) latest() time.Time { return cmp.Or(e.endSeen, e.Since) }

// New makes a Watcher, which does nothing until Serve.
func New(o Options) *Watcher {
	return &Watcher{
		Options: o, began: time.Now(), nudged: make(chan struct{}, 1), wake: make(chan struct{}),
		runs: map[string]*entry{}, turns: map[string]chan struct{}{}, listing: map[string]bool{},
	}
}

// Nudge says that the journal or the instances may have changed. It does not block.
func (w *Watcher) Nudge() {
	select {
	case w.nudged <- struct{}{}:
	default:
	}
}

// Attend says what the window shows.
func (w *Watcher) Attend(attention Attention) {
	w.mu.Lock()
	rises := attention > w.attention
	w.attention = attention
	w.mu.Unlock()
	if rises {
		w.wakeAll()
	}
	w.Nudge()
	w.OnChange()
}

func (w *Watcher) wakeAll() {
	w.mu.Lock()
	defer w.mu.Unlock()
	close(w.wake)
	w.wake = make(chan struct{})
}

// Serve follows runs until ctx ends. It has no timer while there is nothing to follow.
func (w *Watcher) Serve(ctx context.Context) {
	defer w.followers.Wait()
	for {
		w.scan(ctx)
		select {
		case <-ctx.Done():
			return
		case <-w.nudged:
			time.Sleep(scanPause)
		}
	}
}

// Runs lists those that go on and the latest others, newest first.
func (w *Watcher) Runs() []Run {
	w.mu.Lock()
	defer w.mu.Unlock()
	var runs []Run
	for _, e := range w.listedLocked() {
		runs = append(runs, e.Run)
	}
	return runs
}

func (w *Watcher) listedLocked() []*entry {
	var all []*entry
	for _, e := range w.runs {
		if e.Client != "" || w.attention == AtAll {
			all = append(all, e)
		}
	}
	slices.SortFunc(all, func(a, b *entry) int {
		return cmp.Or(b.latest().Compare(a.latest()), cmp.Compare(b.ID, a.ID))
	})
	ended := 0
	return slices.DeleteFunc(all, func(e *entry) bool {
		if e.Client == "" || e.State.Active() || e.State == "" && w.mayGoOn(e) {
			return false
		}
		ended++
		return ended > maxEnded
	})
}

func (w *Watcher) mayGoOn(e *entry) bool { return time.Since(e.Since) < resumeAge }

// scan takes in the journal's runs, and starts to follow those that want it.
func (w *Watcher) scan(ctx context.Context) {
	places := w.Places()
	changes := w.Journal.Recent(maxChanges, func(c journal.Change) bool {
		return slices.ContainsFunc(c.Steps, func(s journal.Step) bool { return s.Run != nil })
	})

	w.mu.Lock()
	known := map[string]bool{}
	changed := false
	for _, place := range places {
		for _, change := range changes {
			if change.Instance == place.ID && change.Address == place.Address {
				changed = w.takeInLocked(place, change, known) || changed
			}
		}
		if w.attention == AtAll && !w.listing[place.ID] {
			w.listing[place.ID] = true
			w.followers.Go(func() { w.listRecent(ctx, place.ID) })
		}
	}
	changed = w.tidyLocked(places, known) || changed
	for _, e := range w.listedLocked() {
		if !e.following && w.wantsLookLocked(e) {
			e.following = true
			w.followers.Go(func() { w.follow(ctx, e) })
		}
	}
	w.mu.Unlock()
	if changed {
		w.OnChange()
	}
}

// takeInLocked adds the runs of a change, notes them in known, and reports whether any was new.
func (w *Watcher) takeInLocked(place Place, change journal.Change, known map[string]bool) (added bool) {
	for i, step := range change.Steps {
		if step.Run == nil {
			continue
		}
		e := w.entryLocked(place, place.Source.Key(*step.Run, step.Touches))
		known[e.ID] = true
		if e.Client != "" {
			continue
		}
		added = true
		e.Client = change.Client
		e.Change = change.ID
		e.Name = cmp.Or(e.Name, step.Target)
		e.Link = cmp.Or(e.Link, step.Link)
		e.Since = change.Time.Add(time.Duration(i)) // the runs of a plan keep their order
		e.Followed = !change.Time.Before(w.began)
	}
	return added
}

func (w *Watcher) entryLocked(place Place, key string) *entry {
	id := place.ID + " " + key
	if old := w.runs[id]; old == nil || old.address != place.Address {
		w.runs[id] = &entry{address: place.Address, Run: Run{
			ID: id, InstanceID: place.ID, Instance: place.Name, Service: place.Service, Sighting: Sighting{Key: key},
		}}
	}
	return w.runs[id]
}

// tidyLocked follows a renamed instance, and forgets the runs that nothing names any more.
func (w *Watcher) tidyLocked(places []Place, known map[string]bool) (changed bool) {
	for _, e := range w.listedLocked() {
		known[e.ID] = known[e.ID] || e.Client == "" || e.State.Active() || !e.endSeen.IsZero()
	}
	for id, e := range w.runs {
		place, found := placeOf(places, e)
		wanted := known[id] || e.Client != "" && e.following
		switch {
		case !found || !wanted:
			delete(w.runs, id)
			changed = true
		case e.Instance != place.Name:
			e.Instance = place.Name
			changed = true
		}
	}
	return changed
}

func placeOf(places []Place, e *entry) (Place, bool) {
	i := slices.IndexFunc(places, func(p Place) bool { return p.ID == e.InstanceID && p.Address == e.address })
	if i < 0 {
		return Place{}, false
	}
	return places[i], true
}

func (w *Watcher) wantsLookLocked(e *entry) bool {
	switch {
	case w.runs[e.ID] != e:
		return false
	case e.Client == "":
		return e.State.Active() && w.attention == AtAll
	case e.State == "":
		return w.mayGoOn(e) || w.attention > Away
	}
	return e.State.Active()
}
