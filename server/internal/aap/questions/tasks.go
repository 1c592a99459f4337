package questions

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
)

const (
	taskStart = "playbook_on_task_start"
	// maxStartPages holds 4,000 starts of a task.
	maxStartPages = 20
	maxNodePages  = 5
)

// event is the part of a run's event that tells of time.
type event struct {
	Kind    string    `json:"event"`
	Counter int64     `json:"counter"`
	Created time.Time `json:"created"`
	Data    struct {
		Host     string  `json:"host"`
		Task     string  `json:"task"`
		TaskID   string  `json:"task_uuid"`
		Role     string  `json:"role"`
		Play     string  `json:"play"`
		Duration float64 `json:"duration"` // of a result
	} `json:"event_data"`
}

// task is one task of a run, or one step of a workflow, with the time that it took.
type task struct {
	name    string
	key     string // tells it from others, and is the same in another run
	id      string
	took    time.Duration
	batches [][2]int64 // the counters between which its results lie; with serial there are several
}

func (r run) eventsPath() string { return r.path() + model.EventList(r.Type) }

func (r run) hasTasks() bool { return r.hasHosts() || r.Type == "project_update" }

// readTasks times each task from its start to the next one's, which takes no request for each host.
// It gives them in the order of the run, and when the first began.
func (rd *reader) readTasks(ctx context.Context, r *detailedRun) (tasks []*task, began time.Time) {
	if !r.hasTasks() {
		return nil, began
	}
	query := filter("event__in", taskStart+",playbook_on_play_start,playbook_on_stats", "order_by", "counter")
	starts, total, err := list[event](ctx, rd, r.eventsPath(), query, maxStartPages)
	end := cmp.Or(r.Finished, rd.now)
	rd.missed("The tasks of run "+digits(r.ID), err)
	if len(starts) < total {
		rd.note("Only the first %d of the tasks that run %d started are timed.", len(starts), r.ID)
		end = time.Time{}
	}

	byID := map[string]*task{}
	namesakes := map[string]int64{}
	for i, start := range starts {
		if start.Kind != taskStart {
			continue
		}
		next := event{Counter: 1<<31 - 1, Created: cmp.Or(end, start.Created)}
		if i+1 < len(starts) {
			next = starts[i+1]
		}
		t := byID[start.Data.TaskID]
		if t == nil {
			name := start.Data.Task
			if start.Data.Role != "" {
				name = start.Data.Role + " : " + name
			}
			key := start.Data.Play + "\x00" + name + "\x00"
			namesakes[key]++
			t = &task{name: fit.Phrase(r.scrubber.Text(name), nameWidth), key: key + digits(namesakes[key])}
			t.id = start.Data.TaskID
			byID[t.id] = t
			tasks = append(tasks, t)
		}
		t.took += max(next.Created.Sub(start.Created), 0)
		t.batches = append(t.batches, [2]int64{start.Counter, next.Counter})
		began = cmp.Or(began, start.Created)
	}
	return tasks, began
}

func slowestFirst(tasks []*task) []*task {
	return slices.SortedStableFunc(slices.Values(tasks), func(a, b *task) int { return cmp.Compare(b.took, a.took) })
}

// step is the run that a workflow's node started.
type step struct {
	Run     int64   `json:"run"`
	Name    string  `json:"name"`
	Status  string  `json:"status"`
	Seconds float64 `json:"seconds"`
}

// readSteps gives the steps of a workflow that have started. complete is false if some are missing.
func (rd *reader) readSteps(ctx context.Context, r *detailedRun) (steps []step, complete bool) {
	type node struct {
		Summary struct {
			Job run `json:"job"`
		} `json:"summary_fields"`
	}
	nodes, total, err := list[node](ctx, rd, r.path()+"workflow_nodes/", filter("order_by", "id"), maxNodePages)
	if !rd.missed("The steps of run "+digits(r.ID), err) && len(nodes) < total {
		rd.note("Only %d of the %d steps of run %d were read.", len(nodes), total, r.ID)
	}
	for _, n := range nodes {
		if job := n.Summary.Job; job.ID != 0 {
			steps = append(steps, step{job.ID, rd.name(job.Name), job.Status, seconds(duration(job.Elapsed))})
		}
	}
	return steps, err == nil && len(nodes) == total
}
