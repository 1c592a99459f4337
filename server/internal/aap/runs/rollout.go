package runs

import (
	"context"
	"maps"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/hosts"
)

// rollout is where a play that was cut short left its hosts.
type rollout struct {
	job  int64
	play string

	unsure    bool // nothing shows whether it was cut short, and the lists are empty
	failed    []string
	finished  []string
	stopped   []StoppedHost
	unreached []string // nil if they are not known
	limit     string   // picks the failed, stopped and unreached hosts; empty if none can be given
	notes     []string

	interrupted string // a task that a stopped host was in
}

// inquiry finds out what became of the last play of a job that did not succeed.
type inquiry struct {
	rd      *reader
	job     *run
	history *history
	failed  map[string]bool
	batches []batch // of the last play

	inventory *hosts.Inventory // nil if it was not read
}

// rollout is nil if every host of the last play either finished it or failed.
//
// Ansible does not always say that it gave up. It says nothing when all the hosts of a
// batch fail, nor, in newer versions, for any_errors_fatal or a failed run_once task.
func (rd *reader) rollout(ctx context.Context, r *run, h *history, v verdict) *rollout {
	if len(h.batches) == 0 {
		return nil
	}
	q := &inquiry{rd: rd, job: r, history: h, failed: v.failedHosts}
	last := h.batches[len(h.batches)-1]
	q.batches = slices.DeleteFunc(slices.Clone(h.batches), func(b batch) bool { return b.playID != last.playID })
	// An error of Ansible's own, such as a missing role, may leave a recap in which nothing failed.
	announced := h.gaveUp || h.recap == nil || len(v.failed) == 0
	if !announced && !q.endsWithFailure(ctx, v) {
		return nil
	}
	found, err := q.place(ctx, announced)
	if err != nil {
		found = &rollout{unsure: true, notes: []string{
			"The play may have been cut short, but where that left its hosts could not be read: " + gist(err.Error()) + ".",
		}}
	}
	if found != nil {
		found.job = r.ID
		found.play = r.short(last.name, 80)
	}
	return found
}

func (q *inquiry) lastBatch() batch { return q.batches[len(q.batches)-1] }

// endsWithFailure reports that a failure may have ended the playbook.
func (q *inquiry) endsWithFailure(ctx context.Context, v verdict) bool {
	var last int64
	for _, in := range v.failed {
		last = max(last, in.counter)
	}
	if last < q.lastBatch().counter {
		return false
	}
	// With several batches, hosts may have gone on only to an always section.
	if len(q.batches) > 1 || len(q.failed) == len(q.history.recap.Processed) {
		return true
	}
	wentOn := false
	lastTask := map[string]bool{}
	for _, in := range v.failed {
		lastTask[in.taskID] = lastTask[in.taskID] || in.counter == last
	}
	_, err := q.rd.scan(ctx, q.job, search{kinds: []string{hostStarted}, after: last, newestFirst: true, size: 50},
		func(e *record) { wentOn = wentOn || !q.failed[e.host()] && !lastTask[e.Data.TaskID] })
	return err != nil || !wentOn
}

// place sorts the play's hosts by how far they got.
func (q *inquiry) place(ctx context.Context, announced bool) (*rollout, error) {
	earlier, current, err := q.members(ctx)
	if err != nil || len(earlier)+len(current) == 0 {
		return nil, err
	}
	found := &rollout{failed: slices.Sorted(maps.Keys(q.failed)), finished: q.withoutFailed(earlier)}
	survivors := q.withoutFailed(current)
	unknown := ""
	found.unreached, unknown = q.unreached(ctx, union(earlier, current))

	position := unknownPosition
	var lastTask *record
	if len(survivors) > 0 {
		lastTask, err = q.furthestTask(ctx)
		if err != nil {
			return nil, err
		}
		position = q.position(ctx, lastTask)
	}
	if !announced && len(found.unreached) == 0 && position != beforeTheEnd {
		return q.uncertainRollout(survivors, position, unknown), nil
	}

	progress, err := q.progress(ctx, survivors)
	if err != nil {
		return nil, err
	}
	atLastTask := false
	for _, host := range survivors {
		got := progress[host]
		passed := lastTask != nil && got.lastResult.Counter > lastTask.Counter && got.lastResult.sameTask(lastTask)
		if passed && position == atTheEnd {
			found.finished = append(found.finished, host)
			continue
		}
		atLastTask = atLastTask || passed
		found.stopped = append(found.stopped, StoppedHost{Host: host, LastTask: q.job.short(got.lastDone.task(), 100)})
		if got.lastStart.Counter > got.lastResult.Counter {
			found.interrupted = q.job.short(got.lastStart.task(), 150)
		}
	}
	if len(found.stopped) == 0 && unknown == "" && len(found.unreached) == 0 {
		return q.uncertainRollout(nil, position, ""), nil
	}

	found.limit = q.resumeLimit(found)
	found.explain(unknown, atLastTask && position == unknownPosition)
	return found, nil
}

func (q *inquiry) withoutFailed(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(host string) bool { return q.failed[host] })
}

// uncertainRollout is for a play with no sign that it was cut short.
// It is nil if the failed hosts are surely all that is left to do.
func (q *inquiry) uncertainRollout(survivors []string, position position, unknownHosts string) *rollout {
	var note string
	switch {
	case len(survivors) > 0 && position == unknownPosition && q.history.modern:
		note = "No task ran after the one that failed. Either it was the last, or any_errors_fatal or run_once stopped " +
			"the other hosts too; this version of Ansible does not say which, so no resume_limit can be given."
	case len(survivors) > 0:
		return nil
	case unknownHosts != "":
		note = "Every host of the last batch failed, which ends a playbook. " +
			"Whether other hosts were still to come cannot be known: " + unknownHosts + "."
	case q.limitReachesOthers():
		note = "Every host of the last play failed, which ends a playbook. If it has later plays, they ran on no host."
	default:
		return nil
	}
	return &rollout{unsure: true, notes: []string{note}}
}

// limitReachesOthers reports hosts that a later play could have run on.
func (q *inquiry) limitReachesOthers() bool {
	if q.inventory == nil {
		return false
	}
	within, _ := q.inventory.Match(q.job.limitOrAll())
	return len(q.withoutFailed(within)) > 0
}
