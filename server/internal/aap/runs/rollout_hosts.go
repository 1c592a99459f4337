package runs

import (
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

// hostProgress is how far a host got. What it has not done yet is an empty record.
type hostProgress struct{ lastStart, lastResult, lastDone record }

// progress reads the last batch backwards, until it has seen each host complete a task.
func (q *inquiry) progress(ctx context.Context, names []string) (map[string]hostProgress, error) {
	found := map[string]hostProgress{}
	if len(names) == 0 {
		return found, nil
	}
	_, err := q.rd.scan(ctx, q.job, search{
		kinds: []string{hostStarted, taskOK, taskSkipped, taskFailed},
		after: q.lastBatch().counter, newestFirst: true, pages: manyPages,
		enough: func(int) bool {
			return !slices.ContainsFunc(names, func(host string) bool { return found[host].lastDone.Counter == 0 })
		},
	}, func(e *record) {
		keepNewer := func(kept *record) {
			if e.Counter > kept.Counter {
				*kept = *e
				kept.Stdout, kept.Data.Result = "", nil
			}
		}
		host := found[e.host()]
		switch {
		case e.Kind == hostStarted:
			keepNewer(&host.lastStart)
		case e.Kind == taskOK && slices.Contains([]string{"include_role", "include_tasks"}, moduleOf(e)):
			// Ansible reports an include as ok before it has loaded it.
		case e.Kind == taskOK || e.Data.IgnoreErrors:
			keepNewer(&host.lastDone)
			keepNewer(&host.lastResult)
		default:
			keepNewer(&host.lastResult)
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
