package runs

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
)

// maxRescueChecks limits the requests that link a rescued error to a later failure.
const maxRescueChecks = 3

// explainPlay explains a run that Ansible itself carries out.
func (rd *reader) explainPlay(ctx context.Context, rep *Report, r *run) error {
	h := &history{}
	if r.Type != "inventory_update" && r.Type != "system_job" { // these have no tasks
		var err error
		h, err = rd.history(ctx, r)
		if err != nil {
			return err
		}
	}
	v := h.sortFailures(r.Status == "successful")
	rd.tally(ctx, rep, r, v)
	rep.IgnoredCount += h.unreadIgnored
	switch {
	case h.gap != nil:
		rep.Notes = append(rep.Notes,
			"Not every page of events could be read, so a reason may be missing: "+gist(h.gap.Error())+".")
	case r.arriving():
		rep.Notes = append(rep.Notes,
			"AAP is still storing this run's events, so this may be incomplete. Call again in a few seconds.")
	}
	rep.recap = h.recap
	if h.recap != nil {
		rep.HostCount = len(h.recap.Processed)
	} else if len(rep.Failures) > 0 {
		rep.Notes = append(rep.Notes, "There is no recap, so a failure listed here may have been rescued or tolerated.")
	}

	rep.failedHosts = slices.Sorted(maps.Keys(v.failedHosts))
	if r.Type == "job" && broke(r.Status) && !r.arriving() && h.gap == nil && !rd.causeOnly {
		rep.addRollout(rd.rollout(ctx, r, h, v))
	}

	timedOut := strings.Contains(strings.ToLower(r.Explanation), "due to timeout")
	switch {
	case r.Status == "running":
		rep.Activity, _ = rd.activity(ctx, r, true) // without it, the answer is only less exact
		rep.Cause = sentences("It has not failed: it is still running.", rep.describe())
		rep.Next = sentences(rep.advice(), "Call wait_for_job, or job_output for its latest lines.")
	case r.Status == "successful":
		rep.explainSuccess(r, h.outline)
	case len(rep.Failures) > 0 && r.Status == "failed" && !timedOut && (h.recap != nil || r.arriving() || h.gap != nil):
		rep.Cause = sentences(rep.rollout.describe(), rep.hostCause(r))
		rep.Next = rep.hostAdvice(r)
		if r.Explanation != "" {
			rep.Notes = append(rep.Notes, "AAP adds: "+r.short(r.Explanation, 300))
		}
	default:
		rep.explainStop(ctx, r, timedOut)
		rep.Cause = sentences(rep.Cause, rep.rollout.describe())
	}
	return nil
}

func (rep *Report) explainSuccess(r *run, course outline) {
	undone := course.undone()
	rep.hollow = undone != "" || len(rep.Failures) > 0
	switch {
	case len(rep.Failures) > 0:
		rep.Cause = "It succeeded as a whole, although " + rep.hostCause(r)
	case undone != "":
		rep.Cause = "AAP counts it as successful, but " + undone + "."
		rep.Next = "If that was not meant, compare the play's hosts line with the inventory's groups, " +
			"and check the run's limit and tags."
	case rep.IgnoredCount+rep.RescuedCount > 0:
		rep.Cause = fmt.Sprintf("It succeeded, with %s ignored and %d rescued.",
			headline.Count(rep.IgnoredCount, "error"), rep.RescuedCount)
	default:
		rep.Cause = "It succeeded."
	}
}

// undone says, as part of a sentence, what a playbook passed over without failing. It is empty if nothing.
func (o outline) undone() string {
	idle := o.recap != nil && len(o.recap.Processed) == 0 && len(o.batches)+len(o.unmatched) > 0
	switch {
	case len(o.unmatched) == 0 && idle:
		return "it did nothing: no task ran on any host"
	case len(o.unmatched) == 0:
		return ""
	}
	plays := fmt.Sprintf("the play %q", o.unmatched[0])
	if len(o.unmatched) > 1 {
		plays += " and " + headline.Count(len(o.unmatched)-1, "other")
	}
	if idle {
		return "it did nothing: no hosts matched " + plays
	}
	return "part of it did not run: no hosts matched " + plays
}

// tally puts the verdict into the report.
func (rd *reader) tally(ctx context.Context, rep *Report, r *run, v verdict) {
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
func tolerated(incidents []*incident) (entries []Failure, count int) {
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
	between := search{kinds: []string{taskOK}, after: first.counter, before: second.counter, size: 1}
	if r.Type == "job" { // an update has one host, and no such filter
		between.filters = url.Values{"host_name": {first.host}}
	}
	covered, err := rd.scan(ctx, r, between, func(*record) {})
	return err == nil && covered.total == 0
}

func (rep *Report) hostCause(r *run) string {
	if first := rep.Failures[0]; !r.hasHosts() {
		return fmt.Sprintf("Its task %q failed (%s).", first.Task, gist(first.Message))
	}
	cause := headline.Count(rep.FailedHostCount, "host") + " failed"
	if rep.HostCount > 1 && rep.StoppedHostCount == nil {
		cause = fmt.Sprintf("%d of %d hosts failed", rep.FailedHostCount, rep.HostCount)
	}
	if len(rep.Failures) > 1 {
		cause += fmt.Sprintf(", for %d reasons", len(rep.Failures))
	}
	var phrases []string
	for _, e := range fit.Items(rep.Failures, 2, fit.Head) {
		phrase := e.describe()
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

func (e Failure) describe() string {
	switch {
	case e.Unreachable && e.Delegate != "":
		return fmt.Sprintf("the delegate %s could not be reached, to run %q for %s (%s)",
			e.Delegate, e.Task, some(e.Hosts), gist(e.Message))
	case e.Unreachable:
		return fmt.Sprintf("%s could not be reached (%s)", some(e.Hosts), gist(e.Message))
	}
	return fmt.Sprintf("%q failed on %s (%s)", cmp.Or(e.Task, "a task"), some(e.Hosts), gist(e.Message))
}

func (rep *Report) hostAdvice(r *run) string {
	var messages []string
	for _, e := range rep.Failures {
		messages = append(messages, e.Message)
	}
	rep.remedy = remedies(messages...)
	var advice string
	lost := slices.IndexFunc(rep.Failures, func(e Failure) bool { return e.Unreachable && e.Delegate != "" })
	switch first := rep.Failures[0]; {
	case lost >= 0:
		advice = sentences(fmt.Sprintf("Look at the delegate %s, not at the hosts that delegated to it.",
			rep.Failures[lost].Delegate), rep.remedy)
	case rep.remedy != "":
		advice = rep.remedy
	case first.NoLog:
		advice = "Look at the task's source and the host's own logs, " +
			"or have the user run it without no_log where that is safe. Fix the cause."
	case first.Unreachable:
		advice = "Check that the hosts are up, and their address, port and machine credential."
	case r.Type == "project_update":
		advice = "Check the project's URL, branch, credential and requirements."
	default:
		advice = "Fix the cause."
	}
	again := "Then run it again."
	if r.Type == "job" {
		again = `Then relaunch with jobs_relaunch_create; hosts "failed" runs only the failed hosts.`
	}
	return sentences(advice, cmp.Or(rep.rollout.advice(), again), "job_output can search the log.")
}
