package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/hosts"
)

// manyPages bounds one search among the events of every host.
const manyPages = 60

// members gives the hosts that began the play in its earlier batches, and in its last.
func (q *inquiry) members(ctx context.Context) (earlier, current []string, err error) {
	if recap := q.history.recap; recap != nil && len(q.history.batches) == 1 {
		return nil, slices.Sorted(maps.Keys(recap.Processed)), nil
	}
	inLast := map[string]bool{}
	width := map[string]int{} // how many hosts began each task, by its name
	var widest string
	visit := func(e *record) {
		inLast[e.host()] = inLast[e.host()] || e.Counter > q.lastBatch().counter
		width[e.Task]++
		if width[e.Task] > width[widest] {
			widest = e.Task
		}
	}
	starts := search{kinds: []string{hostStarted}, after: q.batches[0].counter, pages: fewPages}
	covered, err := q.rd.scan(ctx, q.job, starts, visit)
	if err == nil && covered.unseen() > 0 {
		// Of a long play, one task that every host begins is enough.
		starts.filters = url.Values{"task": {widest}}
		starts.pages = manyPages
		covered, err = q.rd.scan(ctx, q.job, starts, visit)
	}
	if err == nil && covered.unseen() > 0 {
		err = errors.New("it has too many hosts")
	}
	for _, host := range slices.Sorted(maps.Keys(inLast)) {
		if inLast[host] {
			current = append(current, host)
		} else {
			earlier = append(earlier, host)
		}
	}
	return earlier, current, err
}

// hostProgress is how far a host got.
type hostProgress struct {
	lastResult int64 // a counter
	lastDone   string
	doneAt     int64
}

// progress reads the last batch backwards, until it has seen each host complete a task.
func (q *inquiry) progress(ctx context.Context, names []string) (map[string]hostProgress, error) {
	found := map[string]hostProgress{}
	if len(names) == 0 {
		return found, nil
	}
	_, err := q.rd.scan(ctx, q.job, search{
		kinds: []string{taskOK, taskSkipped, taskFailed}, after: q.lastBatch().counter, newestFirst: true, pages: manyPages,
		enough: func(int) bool {
			return !slices.ContainsFunc(names, func(host string) bool { return found[host].doneAt == 0 })
		},
	}, func(e *record) {
		if e.Kind == taskOK && slices.Contains([]string{"include_role", "include_tasks"}, moduleOf(e)) {
			return // Ansible reports an include as ok before it has loaded it
		}
		host := found[e.host()]
		host.lastResult = max(host.lastResult, e.Counter)
		if (e.Kind == taskOK || e.Data.IgnoreErrors) && e.Counter > host.doneAt {
			host.doneAt = e.Counter
			host.lastDone = e.task()
		}
		found[e.host()] = host
	})
	return found, err
}

func (r *run) limitOrAll() string {
	if hosts.Blank(r.Limit) {
		return "all"
	}
	return r.Limit
}

// unreached gives the play's hosts that never began it, or else why that cannot be known.
// AAP records nothing of such hosts, so they are worked out from the inventory.
func (q *inquiry) unreached(ctx context.Context, began []string) (names []string, unknown string) {
	r := q.job
	if err := q.readInventory(ctx); err != nil {
		return nil, "the inventory could not be read (" + gist(err.Error()) + ")"
	}
	pattern := q.lastBatch().pattern
	ofPlay, playExact := q.inventory.Match(pattern)
	within, limitExact := q.inventory.Match(r.limitOrAll())
	names = without(ofPlay, without(ofPlay, within))
	names = q.withoutFailed(without(names, began))
	switch strangers := without(began, ofPlay); {
	case len(strangers) > 0, strings.Contains(pattern, "{{"):
		return nil, "the play's hosts are not those of the inventory as it is now"
	case len(names) == 0:
		return []string{}, ""
	case !playExact || !limitExact:
		return nil, "the hosts that the play's pattern and the limit pick depend on the run"
	}

	var added api.Page[struct{ Name string }]
	query := url.Values{"created__gt": {r.Started}, "page_size": {strconv.Itoa(pageSize)}}
	err := q.rd.Get(ctx, fmt.Sprintf("inventories/%d/hosts/", r.Inventory), query, &added)
	if err == nil && added.Count > len(added.Results) {
		return nil, "many hosts were added to the inventory since"
	}
	for _, host := range added.Results {
		names = slices.DeleteFunc(names, func(name string) bool { return name == host.Name })
	}
	return names, ""
}

func (q *inquiry) readInventory(ctx context.Context) error {
	r := q.job
	if r.Inventory == 0 {
		return errors.New("it was deleted")
	}
	query := url.Values{}
	if r.Slices > 1 {
		query.Set("subset", fmt.Sprintf("slice%dof%d", r.Slice, r.Slices))
	}
	var groups map[string]hosts.Group
	if err := q.rd.Get(ctx, fmt.Sprintf("inventories/%d/script/", r.Inventory), query, &groups); err != nil {
		return err
	}
	delete(groups, "_meta")
	inventory := hosts.New(groups)
	if r.Slices > 1 && inventory.Size() > 1 && inventory.Size() == r.Summary.Inventory.TotalHosts {
		return errors.New("AAP does not say which hosts are in this slice")
	}
	q.inventory = inventory
	return nil
}

// without gives the names that are not among others.
func without(names, others []string) []string {
	drop := map[string]bool{}
	for _, name := range others {
		drop[name] = true
	}
	return slices.DeleteFunc(append([]string{}, names...), func(name string) bool { return drop[name] })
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
	if task == nil || task.Counter < q.lastBatch().counter {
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
	same := func(e *record) bool { return e.source() == task.source() && e.task() == task.task() }
	at := slices.IndexFunc(tasks, same)
	switch {
	case err != nil, at < 0:
		return unknownPosition
	case slices.ContainsFunc(tasks[:at], func(e *record) bool { return !e.Data.IsHandler }):
		return beforeTheEnd
	case slices.ContainsFunc(tasks[at+1:], same): // as in a file that a loop includes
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
