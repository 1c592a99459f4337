package questions

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"
)

const (
	// maxHostPages holds the results of 4,000 hosts.
	maxHostPages = 20
	notInRun     = "not in the run"

	// A task is much slower if it takes this many times as long, and at least this much longer.
	slowerFactor = 2
	slowerBy     = 3 * time.Second
)

// outcomeChange is the hosts, or the steps of a workflow, whose outcome changed in one way.
type outcomeChange struct {
	Old   string   `json:"old"`
	New   string   `json:"new"`
	Count int      `json:"count"`
	Names []string `json:"names"`
}

func members(changes []outcomeChange) (n int) {
	for _, change := range changes {
		n += change.Count
	}
	return n
}

// outcomes are by host or by step.
type outcomes struct {
	byName   map[string]string
	complete bool
}

func (rd *reader) compareOutcomes(ctx context.Context, with, r *detailedRun) (hosts, steps []outcomeChange) {
	read := rd.hostOutcomes
	if r.Type == "workflow_job" {
		read = rd.stepOutcomes
	} else if r.Type != "job" {
		return nil, nil
	}
	var before, after outcomes
	together(func() { before = read(ctx, with) }, func() { after = read(ctx, r) })
	if r.Type == "job" {
		return changedOutcomes(before, after), nil
	}
	rd.note("To compare a step's hosts and tasks, call compare_runs with that step's run; diagnose_job names it.")
	return nil, changedOutcomes(before, after)
}

func (rd *reader) hostOutcomes(ctx context.Context, r *detailedRun) outcomes {
	query := filter("order_by", "host_name")
	results, total, err := list[hostResult](ctx, rd, r.path()+"job_host_summaries/", query, maxHostPages)
	if !rd.missed("The hosts of run "+digits(r.ID), err) && len(results) < total {
		rd.note("Only the first %d of the %d hosts of run %d are compared; jobs_job_host_summaries_list has the rest.",
			len(results), total, r.ID)
	}
	found := outcomes{byName: map[string]string{}, complete: err == nil && len(results) == total}
	if total == 0 && found.complete && r.Status != "successful" {
		rd.note("Run %d has no results by host, as it did not reach its recap; diagnose_job says how far it got.", r.ID)
		found.complete = false
	}
	for _, result := range results {
		found.byName[result.Host] = result.outcome()
	}
	return found
}

func (rd *reader) stepOutcomes(ctx context.Context, r *detailedRun) outcomes {
	steps, complete := rd.readSteps(ctx, r)
	found := outcomes{byName: map[string]string{}, complete: complete}
	namesakes := map[string]int{}
	for _, s := range steps {
		name := s.Name
		namesakes[name]++
		if namesakes[name] > 1 {
			name = fmt.Sprintf("%s (%d)", name, namesakes[name])
		}
		found.byName[name] = s.Status
	}
	return found
}

// of is empty where the outcome is not known.
func (o outcomes) of(name string) string {
	if o.complete {
		return cmp.Or(o.byName[name], notInRun)
	}
	return o.byName[name]
}

// changedOutcomes gives the changes for the worse first.
func changedOutcomes(before, after outcomes) (changes []outcomeChange) {
	all := maps.Clone(before.byName)
	maps.Copy(all, after.byName)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		old, changed := before.of(name), after.of(name)
		if old == changed || old == "" || changed == "" {
			continue
		}
		at := slices.IndexFunc(changes, func(c outcomeChange) bool { return c.Old == old && c.New == changed })
		if at < 0 {
			at = len(changes)
			changes = append(changes, outcomeChange{Old: old, New: changed})
		}
		changes[at].Count++
		changes[at].Names = append(changes[at].Names, name)
	}
	severity := func(c outcomeChange) int {
		return slices.Index([]string{notInRun, "unreachable", "error", "failed"}, c.New)
	}
	slices.SortStableFunc(changes, func(a, b outcomeChange) int {
		return cmp.Or(severity(b)-severity(a), b.Count-a.Count)
	})
	return changes
}

type slowerTask struct {
	Task string  `json:"task"`
	Old  float64 `json:"old_seconds"`
	New  float64 `json:"new_seconds"`
}

// slowerTasks gives the greatest loss of time first.
func (rd *reader) slowerTasks(ctx context.Context, with, r *detailedRun) (slower []slowerTask) {
	var before, after []*task
	together(func() { before, _ = rd.readTasks(ctx, with) }, func() { after, _ = rd.readTasks(ctx, r) })
	took := map[string]time.Duration{}
	for _, t := range before {
		took[t.key] = t.took
	}
	for _, t := range after {
		old, ran := took[t.key]
		if ran && t.took >= slowerFactor*old && t.took >= old+slowerBy {
			slower = append(slower, slowerTask{t.name, seconds(old), seconds(t.took)})
		}
	}
	slices.SortStableFunc(slower, func(a, b slowerTask) int { return cmp.Compare(b.New-b.Old, a.New-a.Old) })
	return slower
}
