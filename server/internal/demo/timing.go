package demo

import (
	"cmp"
	"strings"
	"time"
)

// duration is how long a run takes once it has started.
func (a *aap) duration(run *row) time.Duration {
	total := runTime
	for _, t := range a.world.Playbooks[text(run.fields["playbook"])].Tasks {
		total += a.world.SlowTasks[t.Name]
	}
	return total
}

// spreadEvents gives a run's events, which were all made at its end, the times that a real run's have.
func (a *aap) spreadEvents(run *row) {
	events := a.children(run, "job_events")
	starts := where(events, func(e *row) bool { return e.fields["event"] == "playbook_on_task_start" })
	share := runTime / time.Duration(len(starts)+1) // one is for starting up
	began, _ := time.Parse(time.RFC3339, text(run.fields["started"]))
	began = began.Add(share)
	at := began
	var took time.Duration
	for _, e := range events {
		switch kind := text(e.fields["event"]); {
		case kind == "playbook_on_task_start":
			began = began.Add(took)
			at = began
			took = cmp.Or(a.world.SlowTasks[text(e.fields["task"])], share)
		case strings.HasPrefix(kind, "runner_on_") && kind != "runner_on_start":
			// Each host ends half as far from the task's end as the one before.
			at = at.Add(began.Add(took).Sub(at) / 2)
			e.fields["event_data"] = merged(orEmpty(e.fields["event_data"]), object{"duration": at.Sub(began).Seconds()})
		case strings.HasPrefix(kind, "playbook_on_play") || kind == "playbook_on_stats":
			at = began.Add(took)
		}
		e.fields["created"] = at.UTC().Format(stampLayout)
	}
}
