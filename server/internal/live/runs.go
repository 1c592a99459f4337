package main

import (
	"context"
	"fmt"
	"slices"
)

// A record is a run of any kind, as AWX has it.
type record struct {
	named
	Type      string
	Status    string
	JobType   string `json:"job_type"`
	Inventory any
	Limit     any
	JobTags   any    `json:"job_tags"`
	SkipTags  any    `json:"skip_tags"`
	ExtraVars string `json:"extra_vars"`
	Template  int    `json:"unified_job_template"`
	Sliced    bool   `json:"is_sliced_job"`
	Stored    bool   `json:"event_processing_finished"`
	Started   string
	Summary   struct {
		Credentials []named
	} `json:"summary_fields"`

	hosts []string  // those that it reached
	steps []*record // those that have started
	ended bool      // and is read whole
}

func (r *record) path() string { return fmt.Sprintf("%ss/%d/", r.Type, r.ID) }

func (r *record) active() bool {
	return !slices.Contains([]string{"successful", "failed", "error", "canceled"}, r.Status)
}

// refresh reads what is new of a run and of its steps.
func (w *world) refresh(ctx context.Context, r *record) error {
	if r.ended {
		return nil
	}
	err := w.awx.get(ctx, r.path(), r)
	switch {
	case err != nil:
	case r.Type == "workflow_job":
		err = w.refreshSteps(ctx, r)
		r.ended = !r.active() && !slices.ContainsFunc(r.steps, func(step *record) bool { return !step.ended })
	case r.active():
	case r.Type != "job" && r.Type != "ad_hoc_command":
		r.ended = true
	case r.Stored || r.Status == "error" || r.Status == "canceled" || r.couldNotStart():
		r.ended = true
		r.hosts, err = w.hostsOf(ctx, r)
	}
	return err
}

func (w *world) refreshSteps(ctx context.Context, r *record) error {
	type node struct {
		Summary struct{ Job record } `json:"summary_fields"`
	}
	all, err := list[node](ctx, w.awx, r.path()+"workflow_nodes", "")
	for _, n := range all {
		job := n.Summary.Job
		if job.ID == 0 || err != nil {
			continue
		}
		at := slices.IndexFunc(r.steps, func(step *record) bool { return step.ID == job.ID })
		if at < 0 {
			at = len(r.steps)
			r.steps = append(r.steps, &job)
		}
		if job.Type != "job" || !job.active() {
			err = w.refresh(ctx, r.steps[at])
		}
	}
	return err
}

// hostsOf reads the hosts that Ansible reported on.
func (w *world) hostsOf(ctx context.Context, r *record) ([]string, error) {
	type report struct {
		Host string `json:"host_name"`
	}
	sublist := "job_host_summaries"
	if r.Type == "ad_hoc_command" {
		sublist = "events"
	}
	reports, err := list[report](ctx, w.awx, r.path()+sublist, "")
	var names []string
	for _, one := range reports {
		if one.Host != "" && !slices.Contains(names, one.Host) {
			names = append(names, one.Host)
		}
	}
	return names, err
}

// walk visits a run and all the runs inside it, each with those around it, outermost first.
func (r *record) walk(around []*record, visit func(run *record, around []*record)) {
	visit(r, around)
	for _, step := range r.steps {
		step.walk(append(slices.Clone(around), r), visit)
	}
}

// jobs are the run itself, or its slices.
func (r *record) jobs() []*record {
	if r.Type == "workflow_job" {
		return r.steps
	}
	return []*record{r}
}

func (r *record) isWorkflow() bool { return r.Type == "workflow_job" && !r.Sliced }

func (r *record) options() fields {
	return fields{
		"inventory": r.Inventory, "job_type": r.JobType, "limit": r.Limit, "job_tags": r.JobTags, "skip_tags": r.SkipTags,
	}
}

// couldNotStart reports a step that AWX failed at once, such as one with no answer to a required question.
func (r *record) couldNotStart() bool { return r.Status == "failed" && r.Started == "" }
