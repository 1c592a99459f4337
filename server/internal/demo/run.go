package demo

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"
)

const (
	waitTime = 500 * time.Millisecond
	runTime  = 3 * time.Second
)

var edges = []string{"success_nodes", "failure_nodes", "always_nodes"}

func (a *aap) queue(list string, fields object) *row {
	run := a.insert(list, merged(object{"created_by": a.user}, fields))
	if !run.is("workflow_approvals") {
		run.due = a.now.Add(waitTime)
	}
	if fields["launch_type"] != "workflow" {
		a.record("create", pick(run.fields, "id", "name", "job_type", "limit", "extra_vars", "module_name", "module_args"), run)
	}
	return run
}

// start queues a template's run. Variables in options add to the template's, and the rest replace.
func (a *aap) start(template *row, options object) *row {
	k := a.kinds[template.kind.Runs]
	shared := slices.DeleteFunc(slices.Collect(maps.Keys(k.State)), func(name string) bool { return name == "status" })
	fields := merged(pick(template.fields, shared...), pick(options, append(shared, "source_workflow_job", "created_by")...),
		object{template.kind.Type: template.id, "unified_job_template": template.id})
	if _, takes := fields["extra_vars"]; takes {
		vars, _ := json.Marshal(merged(variables(template.fields["extra_vars"]), variables(options["extra_vars"])))
		fields["extra_vars"] = string(vars)
	}
	run := a.queue(k.name, fields)
	run.given = pick(options, slices.Collect(maps.Keys(prompts))...)
	run.links = maps.Clone(template.links)
	if ids, given := options["credentials"].([]any); given {
		run.links["credentials"] = where(a.all("credentials"), func(r *row) bool {
			return slices.ContainsFunc(ids, func(id any) bool { return number(id) == r.id })
		})
	}
	copies := map[*row]*row{}
	for _, node := range a.children(template, "workflow_job_template_nodes") {
		copies[node] = a.insert("workflow_job_nodes", merged(node.fields, object{"id": nil, "workflow_job": run.id}))
	}
	for node, made := range copies {
		for _, edge := range edges {
			made.links[edge] = without(each(node.links[edge], func(next *row) *row { return copies[next] }), nil)
		}
	}
	return run
}

// advance plays, in order, all that has come due since the last request.
func (a *aap) advance(now time.Time) {
	for {
		due := where(a.all("unified_jobs"), func(run *row) bool { return !run.due.IsZero() && !run.due.After(now) })
		if due == nil {
			a.now = now
			return
		}
		run := slices.MinFunc(due, func(x, y *row) int { return x.due.Compare(y.due) })
		a.now, run.due = run.due, time.Time{}
		if run.fields["status"] == "running" {
			a.finish(run, a.execute(run))
			continue
		}
		run.fields["status"], run.fields["started"] = "running", a.stamp()
		if run.is("workflow_jobs") {
			a.step(run)
		} else {
			run.fields["execution_node"], run.due = "worker-1", a.now.Add(runTime)
		}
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
			project.fields["scm_revision"] = fmt.Sprintf("%.20x", sha256.Sum256(fmt.Append(nil, project.fields["scm_url"], project.fields["scm_branch"])))
		}
		run.fields["scm_revision"] = project.fields["scm_revision"]
	}
	if template := a.follow(run, "unified_job_template"); template != nil {
		maps.Copy(template.fields, object{"status": status, "last_job": run.id, "last_job_run": a.stamp(), "last_job_failed": failed})
	}
	if workflow := a.follow(run, "source_workflow_job"); workflow != nil && workflow.active() {
		a.step(workflow)
	}
}

func (a *aap) cancel(run *row) {
	run.fields["canceled_on"] = a.stamp()
	a.finish(run, "canceled")
	for _, node := range a.children(run, "workflow_job_nodes") {
		if job := a.follow(node, "job"); job != nil && job.active() {
			a.cancel(job)
		}
	}
}

func (a *aap) decide(approval *row, approve bool) reply {
	if !approval.active() {
		return reply{http.StatusBadRequest, object{"error": "This workflow step has already been approved or denied."}}
	}
	status := map[bool]string{true: "successful", false: "failed"}[approve]
	approval.fields["approved_or_denied_by"] = a.user
	a.record("update", object{"status": []any{"pending", status}}, approval)
	a.finish(approval, status)
	return reply{status: http.StatusNoContent}
}

// step starts the nodes of a workflow whose turn has come, and ends it when none runs.
func (a *aap) step(workflow *row) {
	nodes := a.children(workflow, "workflow_job_nodes")
	isRoot := func(node *row) bool {
		return len(where(nodes, func(other *row) bool { return reaches(other, node) })) == 1
	}
	ready, status := where(nodes, isRoot), "successful"
	for _, node := range nodes {
		if job := a.follow(node, "job"); job != nil && !job.active() {
			next := slices.Concat(node.links["always_nodes"], node.links[map[bool]string{true: "failure_nodes", false: "success_nodes"}[job.fields["failed"] == true]])
			ready = append(ready, next...)
			if job.fields["failed"] == true && len(next) == 0 {
				status = "failed"
			}
		}
	}
	for _, node := range ready {
		template := a.follow(node, "unified_job_template")
		if node.fields["job"] != nil || template == nil {
			continue
		}
		options := object{"launch_type": "workflow", "source_workflow_job": workflow.id, "created_by": workflow.fields["created_by"]}
		for _, from := range []*row{node, workflow} {
			for name, value := range pick(from.fields, "inventory", "limit", "job_type", "scm_branch", "job_tags", "skip_tags") {
				if value != nil && template.fields[askField(name)] == true {
					options[name] = value
				}
			}
		}
		own, shared := variables(node.fields["extra_data"]), variables(workflow.fields["extra_vars"])
		options["extra_vars"] = merged(accepted(template, own), shared)
		if template.is("workflow_job_templates") { // only a job gets its workflow's variables unasked
			options["extra_vars"] = accepted(template, merged(own, shared))
		}
		node.fields["job"] = a.start(template, options).id
	}
	if slices.ContainsFunc(nodes, func(node *row) bool { job := a.follow(node, "job"); return job != nil && job.active() }) {
		return
	}
	for _, node := range nodes {
		node.fields["do_not_run"] = node.fields["job"] == nil
	}
	if status == "failed" {
		workflow.fields["job_explanation"] = "A node failed and has no failure path."
	}
	a.finish(workflow, status)
}
