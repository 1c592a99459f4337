package runs

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
)

// furthestTask is the first start of the last task that any host began, or nil.
// That is the newest start, but under the free strategy a slow host starts a task again.
func (q *inquiry) furthestTask(ctx context.Context) (furthest *record, err error) {
	first := map[string]*record{}
	repeats := false
	starts := search{kinds: []string{taskStarted}, after: q.lastBatch().counter, newestFirst: true, pages: manyPages}
	starts.enough = func(int) bool { return !repeats }
	_, err = q.rd.scan(ctx, q.job, starts, func(e *record) {
		id := e.Data.TaskID
		if e.Data.IsHandler { // it may run several times in any play
			id = strconv.FormatInt(e.Counter, 10)
		}
		repeats = repeats || first[id] != nil
		if first[id] == nil || e.Counter < first[id].Counter {
			first[id] = e
		}
	})
	for _, e := range first {
		if furthest == nil || e.Counter > furthest.Counter {
			furthest = e
		}
	}
	return furthest, err
}

// position is where in its play a task stands.
type position int

const (
	unknownPosition position = iota
	beforeTheEnd
	atTheEnd
)

// position looks the task up in a pass of the play that got to its end, since AAP records no list of tasks.
// That is the batch before, or else the last good run of the same revision.
func (q *inquiry) position(ctx context.Context, task *record) position {
	if task == nil {
		return beforeTheEnd
	}
	whole := q.job
	pass := search{kinds: []string{playStarted, taskStarted}, newestFirst: true}
	if len(q.batches) > 1 {
		pass.before = q.lastBatch().counter
	} else {
		whole = q.lastGoodRun(ctx)
		pass.filters = url.Values{"play": {q.lastBatch().name}}
	}
	if whole == nil {
		return unknownPosition
	}
	var tasks []*record // from the last to the first
	complete := false
	_, err := q.rd.scan(ctx, whole, pass, func(e *record) {
		complete = complete || e.Kind == playStarted
		if !complete {
			tasks = append(tasks, e)
		}
	})
	at := slices.IndexFunc(tasks, task.sameTask)
	includedAgain := func(e *record) bool { return e.sameTask(task) && e.Data.TaskID != tasks[at].Data.TaskID }
	switch {
	case err != nil, at < 0:
		return unknownPosition
	case slices.ContainsFunc(tasks[:at], func(e *record) bool { return !e.Data.IsHandler }):
		return beforeTheEnd
	case slices.ContainsFunc(tasks[at+1:], includedAgain): // as by a loop
		return unknownPosition
	case at > 0 && q.history.gaveUp: // handlers were still to come
		return beforeTheEnd
	case at > 0:
		return unknownPosition
	}
	return atTheEnd
}

// lastGoodRun is the newest successful job that went through the same tasks, or nil.
func (q *inquiry) lastGoodRun(ctx context.Context) *run {
	r := q.job
	if r.Template == 0 || r.Revision == "" {
		return nil
	}
	var page api.Page[*run]
	err := q.rd.Get(ctx, "jobs/", url.Values{
		"job_template": {strconv.FormatInt(r.Template, 10)}, "status": {"successful"}, "scm_revision": {r.Revision},
		"order_by": {"-id"}, "page_size": {"5"},
	}, &page)
	at := slices.IndexFunc(page.Results, func(good *run) bool {
		return good.Playbook == r.Playbook && good.Tags == r.Tags && good.SkipTags == r.SkipTags
	})
	if err != nil || at < 0 {
		return nil
	}
	return &run{ID: page.Results[at].ID, Type: cmp.Or(page.Results[at].Type, "job")}
}
