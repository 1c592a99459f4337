package runs

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/runlog"
	"github.com/aap-mcp/aap-mcp/server/internal/poll"
)

const (
	// maxFollowed limits the further runs that one call examines.
	maxFollowed = 20
	// settleLooks is how often a finished run is read again for its last events.
	settleLooks = 3
)

// diagnose explains a run.
func (rd *reader) diagnose(ctx context.Context, r *run) (*Report, error) {
	rep := &Report{
		Untrusted: runlog.Untrusted, ID: r.ID, Type: r.Type, Name: r.short(r.Name, 150), Status: r.Status,
		Link: runlog.Link(ctx, rd.Instance, r.Type, r.ID),
	}
	dependency, blocked := strings.CutPrefix(r.Explanation, "Previous Task Failed:")
	switch {
	case r.Type == "workflow_approval":
		rep.explainApproval(r)
	case blocked && broke(r.Status):
		rd.explainDependency(ctx, rep, r, gjson.Parse(dependency))
	case model.IsActive(r.Status) && r.Status != "running":
		rd.explainQueue(ctx, rep, r)
	case r.Type == "workflow_job":
		return rep, rd.explainWorkflow(ctx, rep, r)
	default:
		return rep, rd.explainPlay(ctx, rep, r)
	}
	return rep, nil
}

// settle gives a finished run a moment to store its last events.
func (rd *reader) settle(ctx context.Context, r *run) (*run, error) {
	looks := 0
	arriving := func() bool { return r.arriving() && looks < settleLooks }
	pause := func(int) time.Duration { return rd.poll }
	err := poll.While(ctx, arriving, pause, func() error {
		looks++
		latest, err := rd.get(ctx, r.Type, r.ID)
		if err == nil {
			r = latest
		}
		return err
	})
	if arriving() {
		err = cmp.Or(err, ctx.Err())
	}
	return r, err
}

func (rep *Report) explainApproval(r *run) {
	by := ""
	if name := r.Summary.DecidedBy.Username; name != "" {
		by = " by " + r.short(name, 100)
	}
	rep.Cause = fmt.Sprintf("The approval %q ", rep.Name)
	switch {
	case model.IsActive(r.Status):
		rep.Cause += "waits for a decision."
		rep.Next = fmt.Sprintf("Ask the user whether approval %d is to be approved or denied.", r.ID)
	case r.Status == "successful":
		rep.Cause += "was approved" + by + "."
	case r.TimedOut:
		rep.Cause += "timed out before anyone decided."
		rep.Next = "Relaunch the workflow when an approver is at hand."
	case r.Status == "canceled":
		rep.Cause += "was canceled."
	default:
		rep.Cause += "was denied" + by + "."
		rep.Next = "Ask the approver why before launching the workflow again."
	}
}

func (rd *reader) explainDependency(ctx context.Context, rep *Report, r *run, dependency gjson.Result) {
	before := Related{
		ID: dependency.Get("job_id").Int(), Type: r.short(dependency.Get("job_type").Str, 40),
		Name: r.short(dependency.Get("job_name").Str, 150), Status: "failed",
	}
	rep.Cause = fmt.Sprintf("It never started, because %s %d (%q) failed before it, so none of its hosts was touched. %s",
		strings.ReplaceAll(before.Type, "_", " "), before.ID, before.Name, rd.follow(ctx, rep, before))
	rep.Next = sentences(rep.remedy, fmt.Sprintf("Fix what made run %d fail, then launch this one again. "+
		"job_output with that id has its log.", before.ID))
}

// follow adds another run's findings to a report, and returns its cause.
func (rd *reader) follow(ctx context.Context, rep *Report, to Related) string {
	rep.Related = append(rep.Related, to)
	rd.followed++
	if rd.followed > maxFollowed {
		return fmt.Sprintf("Call diagnose_job with id %d to go on.", to.ID)
	}
	var inner *Report
	r, err := rd.get(ctx, to.Type, to.ID)
	if err == nil {
		inner, err = rd.diagnose(ctx, r)
	}
	if err != nil {
		return "That run could not be read: " + gist(err.Error()) + "."
	}
	for _, e := range inner.Failures {
		e.Run = cmp.Or(e.Run, inner.ID)
		if !r.hasHosts() && r.Type != "workflow_job" {
			e.Hosts = nil
			e.HostCount = 0
		}
		rep.addFailure(e)
	}
	rep.joinRollout(inner)
	rep.remedy = cmp.Or(rep.remedy, inner.remedy)
	rep.IgnoredCount += inner.IgnoredCount
	rep.RescuedCount += inner.RescuedCount
	rep.Rescued = append(rep.Rescued, inner.Rescued...)
	rep.Related = append(rep.Related, inner.Related...)
	rep.Output = cmp.Or(rep.Output, inner.Output)
	rep.InterruptedTask = cmp.Or(rep.InterruptedTask, inner.InterruptedTask)
	rep.Next = cmp.Or(rep.Next, inner.Next)
	if len(rep.Notes) == 0 {
		rep.Notes = inner.Notes
	}
	return inner.Cause
}
