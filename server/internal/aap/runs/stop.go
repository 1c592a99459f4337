package runs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/headline"
)

// explainStop explains a run that no host's failure accounts for.
func (rep *Report) explainStop(ctx context.Context, r *run, timedOut bool) {
	end, err := readEnding(ctx, r.log)
	if err != nil {
		rep.Notes = append(rep.Notes, "Its output could not be read: "+gist(err.Error())+".")
	}
	// Under the free strategy, the log's last task need not be one that was under way.
	if ro := rep.rollout; ro != nil && !strings.HasSuffix(end.task, ro.interrupted) {
		end.task = ro.interrupted
	}
	during := " before any task ran"
	if end.task != "" {
		during = fmt.Sprintf(" during the task %q", end.task)
	} else if err != nil || r.arriving() || r.Type != "job" && r.Type != "project_update" {
		during = ""
	}
	advice := "Fix the cause."
	again := "Then launch it again. job_output has the whole log."
	platform := r.Explanation != "" || r.Traceback != ""
	switch {
	case r.Status == "canceled":
		rep.Cause = sentences("It was canceled"+during+".", r.short(r.Explanation, 300))
		rep.InterruptedTask = end.task
		advice = "Find out why it was canceled before relaunching: hosts may be partly changed."
		again = ""
	case timedOut:
		rep.Cause = "It was stopped by its timeout" + during + "."
		if r.Timeout > 0 {
			timeout := headline.Count(r.Timeout, "second")
			rep.Cause = fmt.Sprintf("It was stopped by its timeout of %s%s.", timeout, during)
		}
		rep.InterruptedTask = end.task
		advice = "Find out why that took so long, or raise the template's timeout. Hosts may be partly changed."
		again = ""
	case len(end.complaint) > 0:
		rep.Output = strings.Join(slices.Concat(end.warnings, end.complaint), "\n")
		rep.Cause = sentences(fmt.Sprintf("Ansible stopped%s: %s.", during, gist(end.headline())), end.underlying())
		if strings.Contains(rep.Output, "no hosts to target") && r.Limit != "" {
			rep.Cause += fmt.Sprintf(" The limit was %q.", r.short(r.Limit, 150))
		}
		rep.remedy = remedies(rep.Output)
	case platform:
		explanation := r.short(r.Explanation, 1000)
		traceback := strings.TrimSpace(r.secrets.Text(r.Traceback))
		why := gist(cmp.Or(explanation, lastLines(traceback, 1)))
		rep.Cause = "AAP could not complete it: " + why + "."
		if end.task != "" {
			rep.Cause = fmt.Sprintf("It broke off%s, so hosts may be partly changed. AAP says: %s.", during, why)
			rep.InterruptedTask = end.task
		}
		rep.Output = cmp.Or(lastLines(traceback, 8), end.last())
		// The first is the likeliest root: a failed image pull also breaks the worker's stream.
		rep.remedy = remedies(explanation + "\n" + traceback + "\n" + end.last())
		advice = "This points at the platform: check the execution environment, the credentials and the instance."
	case len(rep.Failures) > 0:
		rep.Cause = rep.hostCause(r)
		rep.Next = rep.hostAdvice(r)
		return
	case r.arriving():
		rep.Cause = "It failed, but the events that say why are not stored yet."
		rep.Next = "Call diagnose_job again in a few seconds."
		return
	default:
		rep.Output = end.last()
		rep.Cause = "It failed with no failed task and no error that names a cause."
		if len(end.trouble) > 0 {
			rep.Cause = fmt.Sprintf("It failed%s, with no failed task. Its log says: %s.", during, gist(rep.Output))
		}
		rep.InterruptedTask = end.task
		rep.remedy = remedies(rep.Output)
		advice = "Read the end of its log with job_output."
		again = ""
	}
	rep.Next = sentences(cmp.Or(rep.remedy, advice), cmp.Or(rep.rollout.advice(), again))
}
