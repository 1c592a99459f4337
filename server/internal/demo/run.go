package demo

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	waitTime = 500 * time.Millisecond
	runTime  = 3 * time.Second
)

func (a *aap) queue(list string, fields object) *row {
	run := a.insert(list, merged(object{"created_by": a.user}, fields))
	run.due = a.now.Add(waitTime)
	if run.is("workflow_approvals") {
		run.due = time.Time{}
		if seconds := number(run.fields["timeout"]); seconds > 0 {
			run.due = a.now.Add(time.Duration(seconds) * time.Second)
		}
	}
	if fields["launch_type"] != "workflow" {
		shown := pick(run.fields, "id", "name", "job_type", "limit", "extra_vars", "module_name", "module_args")
		a.record("create", shown, run)
	}
	return run
}

// inherited picks the fields that a kind of run takes over from its template, or from a run that it repeats.
func inherited(k *kind, from object) object {
	fields := pick(from, slices.Collect(maps.Keys(k.State))...)
	for _, name := range []string{
		"status", "failed", "started", "finished", "canceled_on", "elapsed", "job_explanation", "schedule",
		"execution_node", "host_status_counts", "event_processing_finished", "job_slice_count",
	} {
		delete(fields, name)
	}
	return fields
}

// sliceCount gives the number of jobs into which a launch is cut. Disabled hosts count too.
func (a *aap) sliceCount(template *row, given config) int {
	fields := merged(template.fields)
	for name, value := range pick(given.fields, "inventory", "job_slice_count") {
		if template.fields[askField(name)] == true {
			fields[name] = value
		}
	}
	count := number(fields["job_slice_count"])
	inventory := a.find("inventories", fields["inventory"])
	if inventory == nil {
		return count
	}
	return min(count, len(a.children(inventory, "hosts")))
}

// start queues a template's run with options that were checked before. fixed holds fields that the run gets
// as they are; a job_slice_number among them keeps it in one piece.
func (a *aap) start(template *row, given config, fixed object) *row {
	k := a.kinds[template.kind.Runs]
	count := a.sliceCount(template, given)
	sliced := count > 1 && fixed["job_slice_number"] == nil
	if sliced {
		k = a.kinds["workflow_jobs"]
		fixed = merged(fixed, object{"is_sliced_job": true})
	}
	fields := inherited(k, merged(template.fields, given.fields))
	maps.Copy(fields, merged(fixed, object{template.kind.Type: template.id, "unified_job_template": template.id}))
	vars := runVariables(template, given.vars)
	if template.prompts() {
		fields["extra_vars"] = asJSON(vars)
	}
	run := a.queue(k.name, fields)
	run.vars = vars
	run.given = config{given.fields, concealAnswers(template, given.vars), maps.Clone(given.links)}
	run.links["labels"] = union(template.links["labels"], given.links["labels"]...)
	switch {
	case sliced:
		for n := range count {
			node := a.insert("workflow_job_nodes", object{"workflow_job": run.id, "unified_job_template": template.id})
			node.slice = n + 1
		}
	case run.is("jobs"):
		run.links["credentials"] = runCredentials(template, given)
		run.fields["passwords_needed_to_start"] = passwords(run.links["credentials"])
	case run.is("workflow_jobs"):
		a.addNodes(run, a.children(template, "workflow_job_template_nodes"))
	}
	if template.syncs() {
		template.fields["status"] = "pending"
		template.fields["current_update"] = run.id
	}
	return run
}

// repeat queues a copy of a run that has no template.
func (a *aap) repeat(old *row) *row {
	fields := merged(inherited(old.kind, old.fields), pick(old.fields, "job_slice_count"))
	fields["launch_type"] = "relaunch"
	run := a.queue(old.kind.name, fields)
	run.vars = old.vars
	run.links = maps.Clone(old.links)
	a.addNodes(run, a.children(old, "workflow_job_nodes"))
	return run
}

// advance plays, in order, all that has come due since the last request.
func (a *aap) advance(now time.Time) {
	isDue := func(r *row) bool { return !r.due.IsZero() && !r.due.After(now) }
	for {
		due := append(where(a.all("unified_jobs"), isDue), where(a.all("schedules"), isDue)...)
		if due == nil {
			a.now = now
			return
		}
		next := slices.MinFunc(due, byDue)
		a.now = next.due
		next.due = time.Time{}
		if next.is("schedules") {
			a.fire(next, now)
		} else {
			a.moveOn(next)
		}
	}
}

// missingRepository is the word in a project's address that makes its sync fail.
const missingRepository = "missing"

func (a *aap) moveOn(run *row) {
	switch {
	case run.is("workflow_approvals"):
		run.fields["timed_out"] = true
		a.finish(run, "failed")
	case run.fields["job_explanation"] != "": // it cannot start
		a.finish(run, "failed")
	case run.fields["status"] == "pending":
		run.fields["status"] = "running"
		run.fields["started"] = a.stamp()
		if run.is("workflow_jobs") {
			a.step(run)
			return
		}
		run.fields["execution_node"] = "worker-1"
		run.due = a.now.Add(a.duration(run))
	case strings.Contains(text(run.fields["scm_url"]), missingRepository):
		a.emit(run, "verbose", coloured(31, "ERROR! The repository was not found."), object{}, nil)
		a.finish(run, "failed")
	default:
		status := a.execute(run)
		a.spreadEvents(run)
		a.finish(run, status)
	}
}

func (a *aap) finish(run *row, status string) {
	run.due = time.Time{}
	failed := status != "successful"
	maps.Copy(run.fields, object{"status": status, "failed": failed, "finished": a.stamp(), "modified": a.stamp()})
	if began, err := time.Parse(time.RFC3339, text(run.fields["started"])); err == nil {
		run.fields["elapsed"] = a.now.Sub(began).Round(time.Millisecond).Seconds()
	}
	if run.fields["event_processing_finished"] != nil {
		run.fields["event_processing_finished"] = true
	}
	if run.is("workflow_approvals") {
		run.fields["can_approve_or_deny"] = false
	}
	if project := a.follow(run, "project"); project != nil {
		if run.is("project_updates") && !failed {
			source := fmt.Append(nil, project.fields["scm_url"], project.fields["scm_branch"])
			project.fields["scm_revision"] = fmt.Sprintf("%.20x", sha256.Sum256(source))
		}
		run.fields["scm_revision"] = project.fields["scm_revision"]
	}
	if template := a.follow(run, "unified_job_template"); template != nil {
		maps.Copy(template.fields, object{
			"status": status, "last_job": run.id, "last_job_run": a.stamp(), "last_job_failed": failed,
		})
		if template.syncs() {
			template.fields["last_update"] = run.id
		}
		if template.fields["current_update"] == run.id {
			delete(template.fields, "current_update")
		}
	}
	if workflow := a.follow(run, "source_workflow_job"); workflow != nil && workflow.active() {
		a.step(workflow)
	}
}

func (a *aap) cancel(run *row) {
	run.fields["canceled_on"] = a.stamp()
	a.finish(run, "canceled")
	for _, node := range a.children(run, "workflow_job_nodes") {
		job := a.follow(node, "job")
		node.fields["do_not_run"] = job == nil
		if job != nil && job.active() {
			a.cancel(job)
		}
	}
}

// obstacle says why a run that nobody launched by hand cannot start, if it cannot.
func (a *aap) obstacle(run *row) string {
	workflow := a.follow(run, "source_workflow_job")
	gotPasswords := workflow != nil && workflow.fields["is_sliced_job"] == true &&
		workflow.fields["launch_type"] == "manual"
	switch {
	case run.is("jobs") && (run.fields["inventory"] == nil || run.fields["project"] == nil):
		return "The job could not start, because it has no inventory or no project."
	case len(passwords(run.links["credentials"])) > 0 && !gotPasswords:
		return "The job could not start, because a credential asks for a password."
	}
	template := cmp.Or(run.fields["workflow_job_template"], any(0))
	for ; workflow != nil; workflow = a.follow(workflow, "source_workflow_job") {
		if workflow.fields["workflow_job_template"] == template {
			return "The workflow could not start, because it would run inside itself."
		}
	}
	return ""
}
