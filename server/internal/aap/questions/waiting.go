package questions

import (
	"cmp"
	"context"
	"fmt"
	"time"
)

const (
	// patience is how long any run may wait or run before it can be called stuck.
	patience = 10 * time.Minute
	// longRun is too long for a template that has no good run in the period to go by.
	longRun = time.Hour
)

type stuckRun struct {
	ID     int64  `json:"id"`
	Name   string `json:"name"`
	Status string `json:"status"`
	Reason string `json:"reason"`
}

// activeRuns are those of the period that have not ended, oldest first.
func (rd *reader) activeRuns(ctx context.Context, s scope) []run {
	query := s.filter("status__in", "new,pending,waiting,running", "created__lte", exact(s.until), "order_by", "id")
	rows, total, err := list[run](ctx, rd, "unified_jobs/", query, 1)
	rd.missed("The runs that have not ended", err)
	if len(rows) < total {
		rd.note("Only the oldest %d of %d runs that have not ended are counted; unified_jobs_list has them all.",
			len(rows), total)
	}
	return where(rows, func(r run) bool { return r.Type != "workflow_approval" })
}

func (rd *reader) stuckRuns(active, ended []run) (stuck []stuckRun) {
	longest := map[string]time.Duration{}
	for _, r := range ended {
		if r.Status == "successful" {
			longest[r.series()] = max(longest[r.series()], duration(r.Elapsed))
		}
	}
	for _, r := range active {
		if reason := rd.whyStuck(r, longest[r.series()]); reason != "" {
			stuck = append(stuck, stuckRun{ID: r.ID, Name: rd.name(r.Name), Status: r.Status, Reason: reason})
		}
	}
	return stuck
}

// whyStuck is empty for a run that is not. usual is its template's longest good run, or 0.
func (rd *reader) whyStuck(r run, usual time.Duration) string {
	age := rd.now.Sub(cmp.Or(r.Started, r.Created))
	switch {
	case age < patience:
	case r.Status != "running":
		return fmt.Sprintf("It has waited %s to start. %s", spoken(age),
			cmp.Or(rd.short(r.Explanation, 200), "AAP gives no reason."))
	case r.Type == "workflow_job": // what holds it up is a step or an approval, and is listed itself
	case usual > 0 && age > 3*usual:
		return fmt.Sprintf("It has run for %s; its longest good run in the period took %s.", spoken(age), spoken(usual))
	case usual == 0 && age > longRun:
		return fmt.Sprintf("It has run for %s, and has no good run in the period to compare with.", spoken(age))
	}
	return ""
}

type waitingApproval struct {
	ID          int64  `json:"id"`
	Name        string `json:"name"`
	Workflow    string `json:"workflow,omitempty"`
	WorkflowJob int64  `json:"workflow_job,omitempty"`
	Since       string `json:"since"`
	Expires     string `json:"expires,omitempty"`
}

func (rd *reader) waitingApprovals(ctx context.Context, s scope) (waiting []waitingApproval) {
	type approval struct {
		named
		Created time.Time `json:"created"`
		Expires time.Time `json:"approval_expiration"`
		Summary struct {
			Workflow named `json:"source_workflow_job"`
			Template named `json:"workflow_job_template"`
		} `json:"summary_fields"`
	}
	rows, total, err := list[approval](ctx, rd, "workflow_approvals/", filter("status", "pending", "order_by", "id"), 1)
	rd.missed("The approvals", err)
	if len(rows) < total {
		rd.note("Only the oldest %d of %d waiting approvals are counted.", len(rows), total)
	}
	for _, a := range rows {
		if s.template == "" || s.template == digits(a.Summary.Template.ID) {
			waiting = append(waiting, waitingApproval{
				ID: a.ID, Name: rd.name(a.Name), Since: stamp(a.Created), Expires: stamp(a.Expires),
				Workflow: rd.name(a.Summary.Workflow.Name), WorkflowJob: a.Summary.Workflow.ID,
			})
		}
	}
	return waiting
}
