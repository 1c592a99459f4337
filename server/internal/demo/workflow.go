package demo

import (
	"maps"
	"slices"
)

var edges = []string{"success_nodes", "failure_nodes", "always_nodes"}

// addNodes gives a workflow's run its own copies of nodes, so that later edits do not reach it.
func (a *aap) addNodes(workflow *row, nodes []*row) {
	names := slices.Collect(maps.Keys(a.kinds["workflow_job_template_nodes"].Fields))
	cloneAll(nodes, func(node *row) *row {
		fields := merged(pick(node.fields, names...), object{"workflow_job": workflow.id, "workflow_job_template": nil})
		return a.insert("workflow_job_nodes", fields)
	})
}

func (a *aap) decide(approval *row, approve bool) reply {
	if !approval.active() {
		return *problem("error", "This workflow step has already been approved or denied.")
	}
	status := "failed"
	if approve {
		status = "successful"
	}
	approval.fields["approved_or_denied_by"] = a.user
	a.record("update", object{"status": []any{"pending", status}}, approval)
	a.finish(approval, status)
	return noContent
}

// progress is how far a node has come.
type progress int

const (
	unfinished progress = iota
	skipped
	succeeded
	failed
)

// leadsTo reports whether a node that ended in some way hands on to another.
func leadsTo(parent *row, ending progress, child *row) bool {
	edge := map[progress]string{succeeded: "success_nodes", failed: "failure_nodes"}[ending]
	return edge != "" && slices.Contains(slices.Concat(parent.links[edge], parent.links["always_nodes"]), child)
}

// step starts the nodes of a workflow whose turn has come, and ends it when none is left.
func (a *aap) step(workflow *row) {
	nodes := a.children(workflow, "workflow_job_nodes")
	w := walk{a, workflow, map[*row][]*row{}, map[*row]progress{}}
	for _, node := range nodes {
		for _, edge := range edges {
			for _, child := range node.links[edge] {
				w.parents[child] = append(w.parents[child], node)
			}
		}
	}
	if slices.Contains(each(nodes, w.visit), unfinished) {
		return
	}
	status := "successful"
	for _, node := range nodes {
		if w.seen[node] == failed && len(node.links["failure_nodes"])+len(node.links["always_nodes"]) == 0 {
			status = "failed"
			workflow.fields["job_explanation"] = "A node failed and has no failure path."
		}
	}
	a.finish(workflow, status)
}

// walk is one pass over the nodes of a running workflow.
type walk struct {
	aap      *aap
	workflow *row
	parents  map[*row][]*row
	seen     map[*row]progress
}

func (w walk) visit(node *row) progress {
	state, known := w.seen[node]
	if !known {
		state = w.moveOn(node)
		w.seen[node] = state
	}
	return state
}

// moveOn starts or skips a node once all its parents have ended. A node with nothing to run fails.
func (w walk) moveOn(node *row) progress {
	job := w.aap.follow(node, "job")
	parents := w.parents[node]
	switch {
	case job == nil:
	case job.active():
		return unfinished
	case job.fields["failed"] == true:
		return failed
	default:
		return succeeded
	}
	if slices.Contains(each(parents, w.visit), unfinished) {
		return unfinished
	}
	leading := len(where(parents, func(parent *row) bool { return leadsTo(parent, w.seen[parent], node) }))
	if leading < len(parents) && (leading == 0 || node.fields["all_parents_must_converge"] == true) {
		node.fields["do_not_run"] = true
		return skipped
	}
	if node.fields["unified_job_template"] == nil {
		return failed
	}
	node.fields["job"] = w.aap.startNode(w.workflow, node).id
	return unfinished
}

// startNode runs a node's template. The workflow's options win over the node's, and both count only where the
// template prompts. The workflow's variables alone reach a job unasked, but not a workflow inside it.
func (a *aap) startNode(workflow, node *row) *row {
	template := a.follow(node, "unified_job_template")
	offered := savedConfig(node)
	shared := config{fields: singleOptions(workflow.fields), vars: workflow.vars}
	fixed := object{
		"launch_type": "workflow", "source_workflow_job": workflow.id, "created_by": workflow.fields["created_by"],
	}
	if node.slice > 0 {
		shared = a.current(workflow.given)
		offered.links = shared.links
		fixed["job_slice_number"] = node.slice
		fixed["job_slice_count"] = len(a.children(workflow, "workflow_job_nodes"))
		fixed["allow_simultaneous"] = true
	}
	maps.Copy(offered.fields, shared.fields)
	if template.is("workflow_job_templates") {
		maps.Copy(offered.vars, shared.vars)
	}
	taken := a.sortOptions(template, offered).taken
	if template.is("job_templates") {
		maps.Copy(taken.vars, shared.vars)
	}
	run := a.start(template, taken, fixed)
	run.fields["job_explanation"] = a.obstacle(run)
	return run
}
