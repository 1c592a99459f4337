package runs

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
)

// maxRescueChecks limits the requests that link a rescued error to a later failure.
const maxRescueChecks = 3

// explainPlay explains a run that Ansible itself carries out.
func (rd *reader) explainPlay(ctx context.Context, rep *report, r *run) error {
	h := &history{}
	if r.Type != "inventory_update" && r.Type != "system_job" { // these have no tasks
		var err error
		h, err = rd.history(ctx, r)
		if err != nil {
			return err
		}
	}
	v := h.judge(r.Status == "successful")
	rd.tally(ctx, rep, r, v)
	switch {
	case h.gap != nil:
		rep.Notes = append(rep.Notes,
			"Not every page of events could be read, so a reason may be missing: "+gist(h.gap.Error())+".")
	case r.arriving():
		rep.Notes = append(rep.Notes,
			"AAP is still storing this run's events, so this may be incomplete. Call again in a few seconds.")
	}
	if h.recap != nil {
		rep.HostCount = len(h.recap.Processed)
	} else if len(rep.Failures) > 0 {
		rep.Notes = append(rep.Notes, "There is no recap, so a failure listed here may have been rescued or tolerated.")
	}

	timedOut := strings.Contains(strings.ToLower(r.Explanation), "due to timeout")
	switch {
	case r.Status == "running":
		rep.Cause = "It has not failed: it is still running."
		rep.Next = "Call wait_for_job, or job_output for its latest lines."
	case r.Status == "successful" && len(rep.Failures) == 0:
		rep.Cause = "It succeeded."
		if rep.IgnoredCount+rep.RescuedCount > 0 {
			rep.Cause = fmt.Sprintf("It succeeded, with %s ignored and %d rescued.",
				plural(rep.IgnoredCount, "error"), rep.RescuedCount)
		}
	case r.Status == "successful":
		rep.Cause = "It succeeded as a whole, although " + rep.hostCause()
	case len(rep.Failures) > 0 && r.Status == "failed" && !timedOut && (h.recap != nil || r.arriving() || h.gap != nil):
		rep.Cause, rep.Next = rep.hostCause(), rep.hostAdvice(r)
		if r.Explanation != "" {
			rep.Notes = append(rep.Notes, "AAP adds: "+r.short(r.Explanation, 300))
		}
	default:
		rep.explainStop(ctx, r, timedOut)
	}
	return nil
}

// tally puts the verdict into the report.
func (rd *reader) tally(ctx context.Context, rep *report, r *run, v verdict) {
	rep.FailedHostCount = len(v.failedHosts)
	checks := 0
	for _, g := range groupByReason(v.failed) {
		e := g.entry()
		switch earlier := g.earlier; {
		case earlier == nil:
		case !earlier.rescued:
			e.After = earlier.describe()
		case checks < maxRescueChecks:
			checks++
			if rd.nothingBetween(ctx, r, earlier, g.incident) {
				e.After = earlier.describe() + "; this task is its rescue"
			} else if checks == 1 {
				rep.Notes = append(rep.Notes, "A host that failed had an error rescued earlier. "+
					"If the failed task is in that rescue section, the one led to the other.")
			}
		}
		rep.Failures = append(rep.Failures, e)
	}
	rep.Ignored, rep.IgnoredCount = tolerated(v.ignored)
	rep.Rescued, rep.RescuedCount = tolerated(v.rescued)
}

// tolerated counts as the recap does: once for a task on a host.
func tolerated(incidents []*incident) (entries []entry, count int) {
	for _, g := range groupByReason(incidents) {
		entries = append(entries, g.entry())
	}
	return entries, len(slices.CompactFunc(incidents, func(a, b *incident) bool { return a.event == b.event }))
}

func (in *incident) describe() string {
	return fmt.Sprintf("%q failed (%s)", in.task, gist(in.reason.message))
}

// nothingBetween reports that a host finished no task between two failures.
// Events do not say which section a task is in, but then the second is the rescue.
func (rd *reader) nothingBetween(ctx context.Context, r *run, first, second *incident) bool {
	query := url.Values{
		"event": {"runner_on_ok"}, "page_size": {"1"},
		"counter__gt": {strconv.FormatInt(first.counter, 10)}, "counter__lt": {strconv.FormatInt(second.counter, 10)},
	}
	if r.Type == "job" { // an update has one host, and no such filter
		query.Set("host_name", first.host)
	}
	var page api.Page[struct{}]
	return rd.Get(ctx, r.eventsPath(), query, &page) == nil && page.Count == 0
}

func (rep *report) hostCause() string {
	cause := plural(rep.FailedHostCount, "host") + " failed"
	if rep.HostCount > 1 {
		cause = fmt.Sprintf("%d of %d hosts failed", rep.FailedHostCount, rep.HostCount)
	}
	if len(rep.Failures) > 1 {
		cause += fmt.Sprintf(", for %d reasons", len(rep.Failures))
	}
	var phrases []string
	for _, e := range rep.Failures[:min(len(rep.Failures), 2)] {
		where := plural(e.HostCount, "host")
		if e.HostCount <= 2 {
			where = strings.Join(e.Hosts, " and ")
		}
		phrase := fmt.Sprintf("%q failed on %s (%s)", cmp.Or(e.Task, "a task"), where, gist(e.Message))
		if e.Unreachable {
			phrase = fmt.Sprintf("%s could not be reached (%s)", where, gist(e.Message))
		}
		if e.After != "" && len(rep.Failures) == 1 {
			phrase += " after " + strings.TrimSuffix(e.After, "; this task is its rescue")
		}
		phrases = append(phrases, phrase)
	}
	if len(rep.Failures) > len(phrases) {
		phrases = append(phrases, "the rest are under failures")
	}
	return cause + ": " + strings.Join(phrases, "; ") + "."
}

func (rep *report) hostAdvice(r *run) string {
	advice := "Fix the cause"
	switch first := rep.Failures[0]; {
	case first.NoLog:
		advice = "Look at the task's source and the host's own logs, " +
			"or have the user run it without no_log where that is safe. Fix the cause"
	case first.Unreachable:
		advice = "Check that the hosts are up, and their address, port and machine credential"
	case r.Type == "project_update":
		advice = "Check the project's URL, branch, credential and requirements"
	}
	if r.Type == "job" {
		return advice + `, then relaunch with jobs_relaunch_create; hosts "failed" runs only the failed hosts. ` +
			`job_output can search the log.`
	}
	return advice + ", then run it again. job_output can search the log."
}
