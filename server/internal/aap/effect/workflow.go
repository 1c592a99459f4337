package effect

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/approval"

	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

func (v *view) workflow() {
	workflow, _ := v.subject()
	v.fact("Organization", related(workflow, "organization"))
	source := v.op.object
	if id := workflow.Get("workflow_job_template").String(); isID(id) {
		source = "workflow_job_templates/" + id + "/" // a relaunch takes the template's present nodes
	}
	v.shared(settings{}.with(workflow).with(v.sent()))
	if nodes, err := v.all(source + "workflow_nodes/"); v.known(err, "The workflow's nodes") {
		v.listSteps("Nodes", walk(nodes, roots(nodes), "at the start", ""), workflow, v.sent())
	}
	if workflowRelaunch.has(v.op) {
		v.variables("Variables", workflow.Get("extra_vars"))
	} else {
		v.changedVariables(workflow.Get("extra_vars"), workflow.Get("survey_enabled").Bool())
	}
}

// shared shows the options that a workflow hands to its steps.
func (v *view) shared(run settings) {
	if run["inventory"] != "" {
		v.inventory(run["inventory"])
	}
	v.fact("Limit", run["limit"])
	v.fact("Branch", run["scm_branch"])
	v.fact("Only tags", run["job_tags"])
	v.fact("Skipped tags", run["skip_tags"])
}

func (v *view) bulkLaunch() {
	sent := v.sent()
	jobs := sent.Get("jobs").Array()
	steps := make([]step, len(jobs))
	sideBySide(len(jobs), func(i int) {
		id := jobs[i].Get("unified_job_template").String()
		t, _ := v.template(id) // planning has just read it
		t.name = cmp.Or(t.name, "id "+id)
		steps[i] = step{template: t, options: jobs[i]}
	})
	v.target(count(len(jobs), "job"))
	v.shared(settings{}.with(sent))
	v.listSteps("Jobs", steps, sent)
	v.variables("Variables for all", sent.Get("extra_vars"))
}

// decision says what runs once an approval is given or denied.
func (v *view) decision() {
	asked, ok := v.subject()
	if !ok {
		return
	}
	if asked.Get("status").Str != "pending" {
		v.warn("This step is no longer waiting for a decision.")
	}
	source := asked.Get("summary_fields.source_workflow_job")
	id := source.Get("id").Raw
	v.fact("Workflow", nameOf(source)+" (job "+id+")")
	v.fact("Description", asked.Get("description").Str)

	workflow, err := v.byID("workflow_jobs", id)
	var nodes []gjson.Result
	if err == nil {
		nodes, err = v.all("workflow_jobs/" + id + "/workflow_nodes/")
	}
	at := slices.IndexFunc(nodes, func(node gjson.Result) bool { return node.Get("job").Raw == asked.Get("id").Raw })
	if err == nil && at < 0 {
		err = errUnexpected
	}
	if !v.known(err, "What runs next") {
		return
	}
	v.fact("Started by", workflow.Get("launched_by.name").Str)
	edge := "failure_nodes"
	if approve.has(v.op) {
		edge = "success_nodes"
	}
	next := walk(nodes, children(nodes[at], edge, "always_nodes"), "next", "")
	if len(next) == 0 {
		v.fact("Runs next", "nothing: this path ends here")
	}
	v.listSteps("Runs next", next, workflow)
	v.variables("Variables", workflow.Get("extra_vars"))
}

// stored previews what a schedule or a node will run. before is the object that
// the request edits, if any.
func (v *view) stored(before gjson.Result) {
	sent := v.sent()
	v.fact("When", cmp.Or(sent.Get("rrule").Str, before.Get("rrule").Str))
	v.aside(func(v *view) {
		t, err := v.storedTemplate(sent)
		if !v.known(err, "What it runs") || t.id == "" {
			return
		}
		if t.name == "" {
			t.name = v.nameByID(t.collection, t.id)
		}
		// A null in an edit takes the stored option away.
		options, _ := vars.Decode(cmp.Or(before.Raw, "{}")).(map[string]any)
		maps.Copy(options, v.body)
		runs := step{template: t, options: gjson.Parse(encode(options))}
		lines, err := v.stepLines("", runs, true)
		v.known(err, "Where or with what it runs")
		v.add(func(p *approval.Preview) {
			p.Facts = append(p.Facts, approval.Fact{Label: "Runs", Value: lines[0], Items: lines[1:]})
		})
	})
}
