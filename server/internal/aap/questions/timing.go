package questions

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const (
	resultEvents = "runner_on_ok,runner_on_failed,runner_on_unreachable"
	// maxResultPages holds 6,000 results. Of a larger run, only those of the slowest tasks are read.
	maxResultPages = 30
	sampledBatches = 3
	slowestShown   = 10
)

// timing is the answer of job_timing. Its times are in seconds.
type timing struct {
	lead
	ID      int64      `json:"id"`
	Status  string     `json:"status"`
	Waited  float64    `json:"waited_seconds"`
	Ran     float64    `json:"ran_seconds"`
	Startup float64    `json:"seconds_before_first_task,omitempty"`
	Tasks   []slowTask `json:"slowest_tasks,omitempty"`
	Hosts   []slowHost `json:"slowest_hosts,omitempty"`
	Steps   []step     `json:"slowest_steps,omitempty"`
	Notes   notes      `json:"notes,omitempty"`
}

type slowTask struct {
	Task        string  `json:"task"`
	Seconds     float64 `json:"seconds"`
	Hosts       int     `json:"hosts,omitempty"`
	SlowestHost string  `json:"slowest_host,omitempty"`
	HostSeconds float64 `json:"slowest_host_seconds,omitempty"`
}

type slowHost struct {
	Host    string  `json:"host"`
	Seconds float64 `json:"seconds"`
}

func jobTiming(ctx context.Context, rd *reader, call *tool.Call) (answer, error) {
	var args struct{ ID string }
	if err := call.Decode(&args); err != nil {
		return nil, err
	}
	r, err := rd.findRun(ctx, "id", args.ID)
	if err != nil {
		return nil, err
	}
	waited := cmp.Or(r.Started, r.Finished, rd.now).Sub(r.Created)
	full := timing{ID: r.ID, Status: r.Status, Waited: seconds(max(waited, 0))}
	if !r.Started.IsZero() {
		full.Ran = seconds(max(cmp.Or(r.Finished, rd.now).Sub(r.Started), 0))
	}
	switch {
	case r.Started.IsZero():
		rd.note("diagnose_job says what holds it up, or why it never started.")
	case r.Type == "workflow_job":
		full.Steps, _ = rd.readSteps(ctx, r)
		slices.SortStableFunc(full.Steps, func(a, b step) int { return cmp.Compare(b.Seconds, a.Seconds) })
		rd.note("For a step's tasks and hosts, call job_timing with its run. A step counts once it has ended.")
	case r.hasTasks():
		rd.timePlay(ctx, r, &full)
	default:
		rd.note("This kind of run has no tasks to time; job_output has its log.")
	}
	if !r.Started.IsZero() && r.Finished.IsZero() {
		rd.note("It is still running, so these are its times so far.")
	}
	full.lead = rd.hedged(full.sentences(r, rd.name(r.Name)))
	full.Notes = rd.notes
	return full.cut, nil
}

func (rd *reader) timePlay(ctx context.Context, r *detailedRun, into *timing) {
	var tasks []*task
	var began time.Time
	var total int
	var err error
	together(
		func() { tasks, began = rd.readTasks(ctx, r) },
		func() {
			_, total, err = list[event](ctx, rd, r.eventsPath(), filter("event__in", resultEvents, "page_size", "1"), 1)
		},
	)
	if !began.IsZero() {
		into.Startup = seconds(max(began.Sub(r.Started), 0))
	}
	var results []event
	complete := false
	if !rd.missed("The hosts' results", err) {
		results, complete = rd.readResults(ctx, r, slowestFirst(tasks), total)
	}

	byTask := map[string][]event{}
	byHost := map[string]float64{}
	for _, result := range results {
		byTask[result.Data.TaskID] = append(byTask[result.Data.TaskID], result)
		byHost[result.Data.Host] += result.Data.Duration
	}
	if complete && !r.Finished.IsZero() && overlap(tasks, byTask) {
		for _, t := range tasks {
			t.took = covered(byTask[t.id])
		}
		rd.note("Its hosts did not wait for each other, so the times of its tasks overlap.")
	}
	for _, t := range slowestFirst(tasks) {
		row := slowTask{Task: t.name, Seconds: seconds(t.took)}
		if own := byTask[t.id]; len(own) > 0 {
			worst := slices.MaxFunc(own, func(a, b event) int { return cmp.Compare(a.Data.Duration, b.Data.Duration) })
			row.SlowestHost = rd.name(worst.Data.Host)
			row.HostSeconds = seconds(duration(worst.Data.Duration))
		}
		if complete {
			row.Hosts = len(byTask[t.id])
		}
		into.Tasks = append(into.Tasks, row)
	}
	for host, took := range byHost {
		into.Hosts = append(into.Hosts, slowHost{host, seconds(duration(took))})
	}
	slices.SortFunc(into.Hosts, func(a, b slowHost) int {
		return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.Host, b.Host))
	})
}

// readResults reads all of a run's results, or if there are too many, those of its slowest tasks.
func (rd *reader) readResults(ctx context.Context, r *detailedRun, slowest []*task, total int) ([]event, bool) {
	if total <= maxResultPages*pageSize {
		query := filter("event__in", resultEvents, "order_by", "counter")
		results, _, err := list[event](ctx, rd, r.eventsPath(), query, maxResultPages)
		return results, !rd.missed("Some of the hosts' results", err)
	}
	var batches [][2]int64
	for _, t := range slowest {
		batches = append(batches, t.batches...)
	}
	batches = fit.Items(batches, sampledBatches, fit.Head)
	found, err := lookup.Gather(batches, func(batch [2]int64) ([]event, error) {
		// A task's last results are those of the hosts that kept the others waiting.
		events, _, err := list[event](ctx, rd, r.eventsPath(), filter("event__in", resultEvents,
			"counter__gt", digits(batch[0]), "counter__lt", digits(batch[1]), "order_by", "-counter",
		), maxResultPages/sampledBatches)
		return events, err
	})
	rd.missed("Some of the hosts' results", err)
	results := slices.Concat(found...)
	rd.note("The hosts' times are from %d of the run's %d results, those of its slowest tasks. "+
		"jobs_job_events_list has the others, by task or host_name.", len(results), total)
	return results, false
}

// overlap reports a result that came after a later task had begun, as with the free strategy.
func overlap(tasks []*task, byTask map[string][]event) bool {
	return slices.ContainsFunc(tasks, func(t *task) bool {
		end := t.batches[len(t.batches)-1][1]
		return slices.ContainsFunc(byTask[t.id], func(result event) bool { return result.Counter > end })
	})
}

// covered is the time during which at least one host was at work on some results.
func covered(results []event) (total time.Duration) {
	start := func(e event) time.Time { return e.Created.Add(-duration(e.Data.Duration)) }
	slices.SortFunc(results, func(a, b event) int { return start(a).Compare(start(b)) })
	var reached time.Time
	for _, result := range results {
		if result.Created.After(reached) {
			total += min(result.Created.Sub(reached), duration(result.Data.Duration))
			reached = result.Created
		}
	}
	return total
}

func (t timing) sentences(r *detailedRun, name string) lead {
	if r.Started.IsZero() {
		return leadWith(fmt.Sprintf("Run %d (%q) is %s and has not started, after %s.",
			t.ID, name, t.Status, spoken(duration(t.Waited))))
	}
	var slowest []string
	if len(t.Tasks) > 0 {
		slowest = append(slowest, fmt.Sprintf("task was %q (%s)", t.Tasks[0].Task, spoken(duration(t.Tasks[0].Seconds))))
	}
	if len(t.Hosts) > 1 {
		slowest = append(slowest, fmt.Sprintf("host %s (%s)", t.Hosts[0].Host, spoken(duration(t.Hosts[0].Seconds))))
	}
	if len(t.Steps) > 0 {
		slowest = append(slowest, fmt.Sprintf("step was %q (%s)", t.Steps[0].Name, spoken(duration(t.Steps[0].Seconds))))
	}
	ran := fmt.Sprintf("Run %d (%q) waited %s to start and ran for %s.",
		t.ID, name, spoken(duration(t.Waited)), spoken(duration(t.Ran)))
	if len(slowest) == 0 {
		return leadWith(ran)
	}
	return leadWith(ran, "The slowest "+strings.Join(slowest, ", and the slowest ")+".")
}

func (t timing) cut(size int) any {
	n := min(size, slowestShown)
	t.Tasks = first(t.Tasks, n, &t.Notes, "%d faster tasks are left out; jobs_job_events_list has every result.")
	t.Hosts = first(t.Hosts, n, &t.Notes, "%d faster hosts are left out.")
	t.Steps = first(t.Steps, n, &t.Notes, "%d faster steps are left out; workflow_jobs_workflow_nodes_list has them.")
	return t
}
