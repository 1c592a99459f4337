package watch_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/journal"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/watch"
)

const (
	address = "https://aap.example.com"
	token   = "made-up-token-0123456789"
)

// rig is a Watcher on a service of the test's own. Its clock is synctest's.
type rig struct {
	*watch.Watcher
	t       *testing.T
	journal *journal.Journal

	mu     sync.Mutex
	states map[string]watch.State
	err    error
	reads  int
}

func (r *rig) Key(run tool.Ref, _ []tool.Ref) string { return run.ID }

func (r *rig) Look(_ context.Context, _, key string, _ bool) (watch.Sighting, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reads++
	return watch.Sighting{Key: key, State: r.states[key]}, r.err
}

func (r *rig) Explain(context.Context, string, string) (watch.Finding, error) {
	return watch.Finding{Summary: "the disk is full"}, nil
}

func (r *rig) Recent(ctx context.Context, _ string) ([]watch.Sighting, error) {
	seen, err := r.Look(ctx, "", "own", false)
	return []watch.Sighting{seen}, err
}

func inBubble(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		test(&rig{t: t, journal: journal.New(), states: map[string]watch.State{}})
	})
}

func (r *rig) start() {
	r.Watcher = watch.New(watch.Options{
		Journal: r.journal, OnChange: func() {}, Rules: func() *scrub.Rules { return scrub.NewRules(nil, nil) },
		Places: func() []watch.Place { return []watch.Place{{ID: "qa", Address: address, Token: token, Source: r}} },
	})
	go r.Serve(r.t.Context())
	r.t.Cleanup(func() { time.Sleep(time.Second) })
}

func (r *rig) launch(id, at string) {
	r.set(id, watch.Running, nil)
	change := journal.Change{ID: id, Time: time.Now(), Client: "Cursor", Instance: "qa", Address: at}
	step := journal.Step{Status: tool.Done, Run: &tool.Ref{ID: id}}
	if err := errors.Join(r.journal.Begin(change), r.journal.SetStep(id, 0, step),
		r.journal.End(id, journal.Done)); err != nil {
		r.t.Fatal(err)
	}
	if r.Watcher != nil {
		r.Nudge()
	}
}

func (r *rig) set(id string, state watch.State, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.states[id] = state
	r.err = err
}

// readsIn lets time pass, and counts the requests meanwhile.
func (r *rig) readsIn(d time.Duration) int {
	r.mu.Lock()
	r.reads = 0
	r.mu.Unlock()
	time.Sleep(d)
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.reads
}

func (r *rig) run(key string) watch.Run {
	r.t.Helper()
	runs := r.Runs()
	i := slices.IndexFunc(runs, func(run watch.Run) bool { return run.Key == key })
	if i < 0 {
		r.t.Fatalf("%s is not among %+v", key, runs)
	}
	return runs[i]
}

func TestPollingBacksOffAndEndsWithTheRun(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.start()
		r.launch("1", address)
		early, _, late := r.readsIn(10*time.Second), r.readsIn(5*time.Minute), r.readsIn(5*time.Minute)
		r.Attend(watch.Looking)
		watched := r.readsIn(time.Minute)
		if early < 4 || late > 11 || watched < 11 || watched > 14 {
			r.t.Errorf("%d reads in the first 10 s, %d in 5 later minutes, %d in a watched minute", early, late,
				watched)
		}

		r.Attend(watch.Away)
		r.set("1", watch.Failed, nil)
		time.Sleep(31 * time.Second)
		if got := r.run("1"); got.State != watch.Failed || !got.Followed || got.Summary != "the disk is full" {
			r.t.Errorf("the run is %+v", got)
		}
		if n := r.readsIn(24 * time.Hour); n != 0 {
			r.t.Errorf("%d reads while nothing runs", n)
		}
	})
}

func TestFollowingResumesAfterARestart(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.launch("old", address)
		time.Sleep(48 * time.Hour)
		r.launch("ended", address)
		r.launch("going", address)
		r.launch("moved", "https://other.example.com")
		r.set("old", watch.Succeeded, nil)
		r.set("ended", watch.Failed, nil)
		time.Sleep(time.Minute)

		r.start()
		time.Sleep(time.Minute)
		if len(r.Runs()) != 3 || !r.run("going").Followed || r.run("ended").Followed || r.run("old").State != "" {
			r.t.Errorf("the runs are %+v", r.Runs())
		}
		r.Attend(watch.Looking)
		time.Sleep(time.Second)
		if got := r.run("old"); got.State != watch.Succeeded || got.Followed {
			r.t.Errorf("once the window is open, the old run is %+v", got)
		}
	})
}

func TestAFailedLookIsToldWithoutTheTokenAndADeletedRunIsLeftAlone(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.start()
		r.launch("1", address)
		time.Sleep(time.Second)
		r.set("1", "", errors.New("no route for "+token))
		time.Sleep(time.Hour)
		got := r.run("1")
		if got.State != watch.Running || !strings.Contains(got.Trouble, "no route") ||
			strings.Contains(got.Trouble, token) {
			r.t.Errorf("the run is %+v", got)
		}
		if n := r.readsIn(time.Hour); n < 1 || n > 13 {
			r.t.Errorf("%d reads in an hour of trouble", n)
		}
		r.set("1", "", &rest.Error{Status: http.StatusNotFound})
		time.Sleep(6 * time.Minute)
		if got := r.run("1"); got.State != watch.Gone || r.readsIn(time.Hour) != 0 {
			r.t.Errorf("the run is %+v", got)
		}
	})
}

func TestTheUsersOwnRunsAreReadOnlyWhileTheyAreShown(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.set("own", watch.Running, nil)
		r.start()
		r.Attend(watch.AtAll)
		time.Sleep(time.Minute)
		if got := r.run("own"); got.State != watch.Running || got.Followed {
			r.t.Errorf("the run is %+v", got)
		}
		r.Attend(watch.Away)
		time.Sleep(time.Second)
		if n := r.readsIn(time.Hour); n != 0 || len(r.Runs()) != 0 {
			r.t.Errorf("%d reads with the window closed, and the runs are %+v", n, r.Runs())
		}
	})
}

func TestTheEndOfALongRunIsListedHoweverManyBeganAfterIt(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.start()
		r.launch("long", address)
		for n := range 60 {
			time.Sleep(10 * time.Second)
			r.launch(fmt.Sprint(n), address)
			r.set(fmt.Sprint(n), watch.Succeeded, nil)
		}
		time.Sleep(time.Minute)
		r.set("long", watch.Failed, nil)
		time.Sleep(time.Minute)
		r.Nudge()
		time.Sleep(time.Second)
		if got := r.run("long"); got.State != watch.Failed || !got.Followed || len(r.Runs()) != 30 {
			r.t.Errorf("among %d runs, it is %+v", len(r.Runs()), got)
		}

		r.set("own", watch.Succeeded, nil)
		r.Attend(watch.AtAll)
		time.Sleep(time.Second)
		if got := r.run("own"); len(r.Runs()) != 31 {
			r.t.Errorf("%s has taken the place of a client's run", got.Key)
		}
	})
}
