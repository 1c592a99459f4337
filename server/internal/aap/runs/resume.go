package runs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
)

const (
	// plainLimit is the longest limit that is left as a list of names, which is the easiest to check.
	plainLimit = 500
	// longestLimit leaves room for the rest of a diagnosis.
	longestLimit = 1400
)

// remaining are the hosts that still need the play.
func (ro *rollout) remaining() []string {
	names := slices.Concat(ro.failed, ro.unreached)
	for _, host := range ro.stopped {
		names = append(names, host.Host)
	}
	return union(names)
}

// resumeLimit writes a limit that picks exactly the hosts that remain, or gives "".
func (q *inquiry) resumeLimit(ro *rollout) string {
	if ro.unreached == nil {
		// Those that finished can still be taken away, unless other plays had other hosts.
		if len(q.batches) < len(q.history.batches) || q.job.Slices > 1 {
			return ""
		}
		return fitting(excluding(q.job.limitOrAll(), ro.finished), ro.finished)
	}
	remaining := ro.remaining()
	list := fitting(strings.Join(remaining, ","), remaining)
	// A pattern is checked against the inventory, of which a slice has only a part.
	if list != "" && len(list) <= plainLimit || q.job.Slices > 1 {
		return list
	}
	all, _ := q.inventory.Match("all")
	candidates := []string{list, strings.Join(abridged(remaining, all), ",")}
	for _, base := range []string{q.job.limitOrAll(), q.lastBatch().pattern} {
		picked, _ := q.inventory.Match(base)
		surplus := without(picked, remaining)
		candidates = append(candidates, excluding(base, surplus), excluding(base, abridged(surplus, picked)))
	}
	slices.SortStableFunc(candidates, func(a, b string) int { return len(a) - len(b) })
	for _, limit := range candidates {
		if limit == "" || len(limit) > longestLimit {
			continue
		}
		if picked, exact := q.inventory.Match(limit); exact && slices.Equal(picked, remaining) {
			return limit
		}
	}
	return ""
}

// fitting is the limit, or "" if it is too long or Ansible would not take one of its names for a name.
func fitting(limit string, names []string) string {
	if len(limit) > longestLimit || strings.ContainsAny(strings.Join(names, ""), ",:*?[]!&~@ ") {
		return ""
	}
	return limit
}

// excluding adds exclusions to a pattern, whose terms are parted either by commas or by colons.
func excluding(pattern string, terms []string) string {
	separator := ",!"
	if strings.Contains(pattern, ":") && !strings.Contains(pattern, ",") {
		separator = ":!"
	}
	return strings.Join(append([]string{pattern}, terms...), separator)
}

// abridged writes sorted names as wildcards, such as web01*, where these pick no other of all.
func abridged(names, all []string) (terms []string) {
	others := without(all, names)
	covered := ""
	for i, name := range names {
		if covered != "" && strings.HasPrefix(name, covered) {
			continue
		}
		// The others that share the most of this name are its neighbours in order.
		at, _ := slices.BinarySearch(others, name)
		shared := 0
		for _, other := range others[max(at-1, 0):min(at+1, len(others))] {
			shared = max(shared, commonPrefix(name, other))
		}
		if shared < len(name) && i+1 < len(names) && commonPrefix(name, names[i+1]) > shared {
			covered = name[:shared+1]
			name = covered + "*"
		}
		terms = append(terms, name)
	}
	return terms
}

func commonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// explain adds the notes on what is not known. maybeDone is for stopped hosts that may have done the last task.
func (ro *rollout) explain(unknownHosts string, maybeDone bool) {
	switch {
	case unknownHosts != "":
		ro.notes = append(ro.notes, "Which hosts were never reached cannot be known: "+unknownHosts+".")
	case ro.limit == "":
		ro.notes = append(ro.notes, fmt.Sprintf("No resume_limit can be given: the %d hosts that remain "+
			"do not fit into a limit that this answer can hold.", len(ro.remaining())))
	}
	if maybeDone {
		ro.notes = append(ro.notes, "AAP does not record which tasks were still to come. "+
			"If the play ended in its very last task, the stopped hosts that completed it have in fact finished.")
	}
	later := "Later plays of the playbook, if it has any, did not run, and their hosts are not counted."
	if len(ro.stopped) > 0 {
		later += " Handlers that were due on stopped hosts may not have run, and a second run may not notify them again."
	}
	ro.notes = append(ro.notes, later)
}

// describe is a sentence for the cause, or empty.
func (ro *rollout) describe() string {
	if ro == nil || ro.unsure {
		return ""
	}
	var parts []string
	if len(ro.stopped) > 0 {
		var names []string
		after := ro.stopped[0].LastTask
		for _, host := range ro.stopped {
			names = append(names, host.Host)
			if host.LastTask != after {
				after = ""
			}
		}
		part := some(names) + " stopped part way"
		if after != "" {
			part += fmt.Sprintf(" (after %q)", after)
		}
		parts = append(parts, part)
	}
	if ro.unreached == nil {
		parts = append(parts, "others may never have been reached")
	} else if len(ro.unreached) > 0 {
		parts = append(parts, "it never reached "+some(ro.unreached))
	}
	parts = append(parts, headline.Count(len(ro.finished), "host")+" finished")
	return fmt.Sprintf("The play %q was cut short: %s.", ro.play, strings.Join(parts, "; "))
}

// advice says how to run it again, or is empty if the failed hosts are all that is left.
func (ro *rollout) advice() string {
	switch {
	case ro == nil:
		return ""
	case ro.unsure:
		return "Then relaunch it whole with jobs_relaunch_create, if that is safe to repeat. " +
			"The failed hosts alone may not be enough: see notes."
	case ro.limit == "":
		return "Then relaunch it whole with jobs_relaunch_create, if that is safe to repeat. " +
			"The failed hosts alone would leave the others as they are."
	}
	return fmt.Sprintf("Then call jobs_relaunch_create with id %d and resume_limit as its limit, "+
		"which covers the failed, stopped and unreached hosts. If the template does not prompt for a limit, "+
		"relaunch it whole. Any later plays have still to run on the other hosts too.", ro.job)
}

// addRollout fills the report's fields.
func (rep *Report) addRollout(ro *rollout) {
	rep.rollout = ro
	if ro == nil {
		return
	}
	rep.Notes = append(rep.Notes, without(ro.notes, rep.Notes)...)
	if ro.unsure {
		return
	}
	// The rarest places first, so that a list that is cut still shows them.
	alike := map[string]int{}
	for _, host := range ro.stopped {
		alike[host.LastTask]++
	}
	rep.StoppedHosts = append([]StoppedHost{}, ro.stopped...)
	slices.SortStableFunc(rep.StoppedHosts, func(a, b StoppedHost) int { return alike[a.LastTask] - alike[b.LastTask] })
	rep.StoppedHostCount = new(len(ro.stopped))
	rep.UnreachedHosts = ro.unreached
	rep.UnreachedHostCount = nil
	if ro.unreached != nil {
		rep.UnreachedHostCount = new(len(ro.unreached))
	}
	rep.ResumeLimit = ro.limit
}

// joinRollout takes in what one of a workflow's runs left. No one limit resumes two of them.
func (rep *Report) joinRollout(inner *Report) {
	ours, theirs := rep.rollout, inner.rollout
	switch {
	case theirs == nil || theirs.unsure && ours != nil:
	case ours == nil || ours.unsure:
		rep.addRollout(theirs)
	default:
		both := &rollout{
			job: ours.job, failed: union(ours.failed, theirs.failed),
			stopped: slices.Concat(ours.stopped, theirs.stopped), notes: theirs.notes,
		}
		if ours.unreached != nil && theirs.unreached != nil {
			both.unreached = append([]string{}, union(ours.unreached, theirs.unreached)...)
		}
		rep.addRollout(both)
	}
}

// resumeWorkflow says how to go on where a workflow's runs were cut short. examined is true if all of them were.
func (rep *Report) resumeWorkflow(r *run, examined bool) {
	ro := rep.rollout
	if ro == nil || ro.unsure || model.IsActive(r.Status) {
		return
	}
	if r.Sliced { // the slices are one job, so the failed hosts of each belong in the limit
		ro.failed = rep.failedHosts
		rep.ResumeLimit = ""
		if examined && ro.unreached != nil {
			rep.ResumeLimit = fitting(strings.Join(ro.remaining(), ","), ro.remaining())
		}
	}
	var advice string
	switch {
	case rep.ResumeLimit == "":
		advice = "No one limit is known to resume it. diagnose_job on each run that was cut short may give one."
	case r.Sliced:
		advice = "To leave out the hosts that finished, launch its template with resume_limit as the limit."
	default:
		advice = fmt.Sprintf("resume_limit is for run %d alone.", ro.job)
	}
	rep.Next = sentences(cmp.Or(rep.Next, "Fix the cause."), advice)
}
