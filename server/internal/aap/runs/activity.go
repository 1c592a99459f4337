package runs

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
)

// longSilence is when a quiet run is worth a look.
const longSilence = 10 * time.Minute

// Activity is what a running run is doing.
type Activity struct {
	Task         string   `json:"running_task,omitempty"`
	RunningHosts []string `json:"running_on,omitempty"`    // they began the task, and have no result yet
	QuietSeconds *int64   `json:"quiet_seconds,omitempty"` // since its last event
}

// activity reads a run's last events. Finding the hosts takes a request for every hundred that the task has begun.
func (rd *reader) activity(ctx context.Context, r *run, withHosts bool) (Activity, error) {
	if r.Type == "workflow_job" {
		return rd.workflowActivity(ctx, r, withHosts)
	}
	var now Activity
	last, err := rd.newest(ctx, r)
	if err != nil {
		return now, err
	}
	if since, err := cmp.Or(last, &record{Created: r.Started}).time(); err == nil {
		now.QuietSeconds = new(max(int64(r.readAt.Sub(since).Seconds()), 0))
	}
	if last == nil || r.Type != "job" && r.Type != "project_update" {
		return now, nil
	}
	start, err := rd.newest(ctx, r, taskStarted)
	if start == nil {
		return now, err
	}
	now.Task = r.short(start.task(), 150)
	if withHosts && r.hasHosts() {
		busy, known := rd.underWay(ctx, r, start.Counter)
		if known && len(busy) == 0 { // under the free strategy, a slow host is at an earlier task
			busy, _ = rd.underWay(ctx, r, max(start.Counter-fewPages*pageSize, 0))
		}
		if len(busy) > 0 {
			now.Task = r.short(busy[0].task(), 150)
		}
		for _, e := range busy {
			if e.task() == busy[0].task() {
				now.RunningHosts = append(now.RunningHosts, e.host())
			}
		}
		slices.Sort(now.RunningHosts)
	}
	return now, nil
}

// underWay gives the starts of tasks after a counter that have no result yet, the oldest first.
func (rd *reader) underWay(ctx context.Context, r *run, after int64) (starts []*record, known bool) {
	const pages = 40
	began := map[string]*record{}
	newest := map[string]int64{}
	covered, err := rd.scan(ctx, r, search{
		kinds: []string{hostStarted, taskOK, taskSkipped, taskFailed, unreachable}, after: after,
		pages: pages, enough: func(total int) bool { return total > pages*pageSize },
	}, func(e *record) {
		if e.Counter < newest[e.host()] {
			return
		}
		newest[e.host()] = e.Counter
		delete(began, e.host())
		if e.Kind == hostStarted {
			began[e.host()] = e
		}
	})
	if err != nil || covered.unseen() > 0 {
		return nil, false
	}
	return slices.SortedFunc(maps.Values(began), func(a, b *record) int { return cmp.Compare(a.Counter, b.Counter) }), true
}

// workflowActivity is that of the first node that runs.
func (rd *reader) workflowActivity(ctx context.Context, r *run, withHosts bool) (Activity, error) {
	nodes, err := rd.nodes(ctx, r)
	at := slices.IndexFunc(nodes, func(n node) bool { return n.Summary.Job.Status == "running" && !n.waitsForPerson() })
	rd.followed++
	if at < 0 || rd.followed > maxFollowed {
		return Activity{}, err
	}
	running := nodes[at].step(r)
	inner, err := rd.get(ctx, running.Type, running.ID)
	if err != nil {
		return Activity{}, err
	}
	now, err := rd.activity(ctx, inner, withHosts)
	now.Task = strings.TrimSuffix(running.Node+": "+now.Task, ": ")
	return now, err
}

func (a Activity) quiet() time.Duration {
	if a.QuietSeconds == nil {
		return 0
	}
	return time.Duration(*a.QuietSeconds) * time.Second
}

func (a Activity) describe() string {
	var task, silence string
	switch {
	case len(a.RunningHosts) > 0:
		task = fmt.Sprintf("The task %q runs on %s.", a.Task, some(a.RunningHosts))
	case a.Task != "":
		task = fmt.Sprintf("It is at the task %q.", a.Task)
	}
	if a.QuietSeconds != nil {
		silence = "It has been silent for " + inWords(a.quiet()) + "."
	}
	return sentences(task, silence)
}

func (a Activity) advice() string {
	if a.quiet() < longSilence {
		return ""
	}
	return "After " + inWords(a.quiet()) + " of silence it may hang, on a prompt, a lock or a dead connection. " +
		"Have the user look at the task's hosts before anyone cancels it."
}

func inWords(d time.Duration) string {
	switch {
	case d >= 2*time.Hour:
		return headline.Count(int(d.Round(time.Hour).Hours()), "hour")
	case d >= 2*time.Minute:
		return headline.Count(int(d.Minutes()), "minute")
	}
	return headline.Count(int(d.Seconds()), "second")
}

// blocker finds the run in "waiting for projectupdate-12 to finish".
var blocker = regexp.MustCompile(`waiting for [a-z_]+-(\d+) to finish`)

// explainQueue explains a run that has not started, and the run that it waits for.
func (rd *reader) explainQueue(ctx context.Context, rep *Report, r *run) {
	why := cmp.Or(r.short(r.Explanation, 400),
		"AAP gives no reason yet; it may wait for capacity, an update, or another run of its template")
	rep.Cause = "It has not failed: it is waiting to start. " + strings.TrimSuffix(why, ".") + "."
	rep.remedy = remedies(r.Explanation)
	rep.Next = "Call wait_for_job. " +
		cmp.Or(rep.remedy, "If it stays queued, check the capacity of its instance group and the runs ahead of it.")

	found := blocker.FindStringSubmatch(r.Explanation)
	rd.followed++
	if found == nil || rd.followed > maxFollowed {
		return
	}
	id, _ := strconv.ParseInt(found[1], 10, 64) // no run has an id that is too large
	ahead, err := rd.find(ctx, id)
	if err != nil {
		rep.Notes = append(rep.Notes, fmt.Sprintf("Run %d could not be read: %s.", id, gist(err.Error())))
		return
	}
	inner, err := rd.diagnose(ctx, ahead)
	if err != nil {
		return
	}
	rep.Related = append([]Related{{ID: id, Type: inner.Type, Name: inner.Name, Status: inner.Status}}, inner.Related...)
	state := strings.ReplaceAll(inner.Cause, "It has not failed: it", "It")
	rep.Cause += fmt.Sprintf(" As for run %d (%q): %s", id, inner.Name, fit.Phrase(state, 500))
	if model.IsActive(inner.Status) {
		rep.remedy = cmp.Or(inner.remedy, inner.advice())
		rep.Next = fmt.Sprintf("It starts when run %d ends. For that run: %s", id, fit.Phrase(inner.Next, 500))
	}
}
