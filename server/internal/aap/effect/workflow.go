package effect

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/hosts"
)

// A step is one thing that a workflow or a bulk launch runs.
type step struct {
	template
	options gjson.Result // the node's own
	when    []string
}

var edges = []struct{ field, words string }{
	{"success_nodes", "if %d succeeds"}, {"failure_nodes", "if %d fails"}, {"always_nodes", "after %d"},
}

// walk orders the nodes that can follow from the first ones.
func walk(nodes []gjson.Result, first []string, start string) []step {
	byID := map[string]gjson.Result{}
	for _, node := range nodes {
		byID[node.Get("id").Raw] = node
	}
	var steps []step
	place := map[string]int{}
	reach := func(id, when string) {
		if _, ok := place[id]; !ok {
			place[id] = len(steps)
			steps = append(steps, step{template: templateOf(byID[id]), options: byID[id]})
		}
		steps[place[id]].when = append(steps[place[id]].when, when)
	}
	for _, id := range first {
		reach(id, start)
	}
	for i := 0; i < len(steps); i++ {
		for _, edge := range edges {
			for _, id := range children(steps[i].options, edge.field) {
				reach(id, fmt.Sprintf(edge.words, i+1))
			}
		}
	}
	return steps
}

// children are sorted, since AAP gives them in no fixed order.
func children(node gjson.Result, fields ...string) (ids []string) {
	for _, field := range fields {
		ids = append(ids, texts(node.Get(field))...)
	}
	slices.SortFunc(ids, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	return ids
}

func roots(nodes []gjson.Result) (ids []string) {
	follows := map[string]bool{}
	for _, node := range nodes {
		for _, id := range children(node, "success_nodes", "failure_nodes", "always_nodes") {
			follows[id] = true
		}
	}
	for _, node := range nodes {
		if id := node.Get("id").Raw; !follows[id] {
			ids = append(ids, id)
		}
	}
	return ids
}

func (v *view) workflow() {
	workflow, _ := v.subject()
	v.fact("Organization", related(workflow, "organization"))
	source := v.op.object
	if id := workflow.Get("workflow_job_template").String(); isID(id) {
		source = "workflow_job_templates/" + id + "/" // a relaunch takes the template's present nodes
	}
	v.shared(settings{}.with(workflow).with(v.sent()))
	if nodes, err := v.all(source + "workflow_nodes/"); v.known(err, "The workflow's nodes") {
		v.listSteps("Nodes", walk(nodes, roots(nodes), "at the start"), workflow, v.sent())
	}
	if workflowRelaunch.has(v.op) {
		v.variables("Variables", workflow.Get("extra_vars"))
	} else {
		v.changedVariables(workflow.Get("extra_vars"))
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
	approval, ok := v.subject()
	if !ok {
		return
	}
	if approval.Get("status").Str != "pending" {
		v.warn("This step is no longer waiting for a decision.")
	}
	source := approval.Get("summary_fields.source_workflow_job")
	id := source.Get("id").Raw
	v.fact("Workflow", nameOf(source)+" (job "+id+")")
	v.fact("Description", approval.Get("description").Str)

	workflow, err := v.byID("workflow_jobs", id)
	var nodes []gjson.Result
	if err == nil {
		nodes, err = v.all("workflow_jobs/" + id + "/workflow_nodes/")
	}
	at := slices.IndexFunc(nodes, func(node gjson.Result) bool { return node.Get("job").Raw == approval.Get("id").Raw })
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
	next := walk(nodes, children(nodes[at], edge, "always_nodes"), "next")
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
		options, _ := decode(cmp.Or(before.Raw, "{}")).(map[string]any)
		for field, value := range v.body {
			options[field] = value
		}
		line, err := v.line(step{template: t, options: gjson.Parse(encode(options, ""))})
		v.known(err, "Where it runs")
		v.fact("Runs", line)
	})
}

// listSteps numbers the steps. over are the options of what holds them, which
// win over a step's own.
func (v *view) listSteps(label string, steps []step, over ...gjson.Result) {
	lines, errs := make([]string, len(steps)), make([]error, len(steps))
	sideBySide(len(steps), func(i int) {
		lines[i], errs[i] = v.line(steps[i], over...)
		if when := strings.Join(steps[i].when, ", "); when != "" {
			lines[i] = when + ": " + lines[i]
		}
		lines[i] = fmt.Sprintf("%d. %s", i+1, lines[i])
	})
	v.list(label, "", lines)
	v.known(cmp.Or(errs...), "Where some of the steps run")
	if slices.ContainsFunc(steps, func(s step) bool { return s.collection == "system_job_templates" }) {
		v.warn(cleanupWarning)
	}
}

var stepKinds = map[string]string{
	"workflow_job_templates": "workflow", "system_job_templates": "cleanup job", "projects": "project sync",
	"inventory_sources": "inventory sync", "workflow_approvals": "approval", "": "unknown kind",
}

// line describes a step: its name and, for a job, where it will run.
func (r *reader) line(s step, over ...gjson.Result) (string, error) {
	if s.name == "" {
		return "nothing (it has no template)", nil
	}
	if s.collection == "workflow_job_templates" {
		nodes, err := r.all(s.path() + "workflow_nodes/")
		return fmt.Sprintf("%s (workflow of %s)", s.name, strings.Join(names(nodes), ", ")), err
	}
	if s.collection != "job_templates" {
		return s.name + " (" + stepKinds[s.collection] + ")", nil
	}
	template, err := r.get(s.path())
	if err != nil {
		return s.name, err
	}
	run, notes := settings{}.with(template).with(s.options, template), ""
	for _, options := range over {
		run = run.with(options, template)
		if limit := options.Get("limit").String(); !hosts.Blank(limit) && limit != run["limit"] {
			notes = "; IGNORES THE LIMIT"
		}
	}
	for _, field := range []string{"scm_branch", "job_tags", "skip_tags"} {
		if run[field] != "" {
			notes += "; " + field + " " + run[field]
		}
	}
	inventory, _ := r.byID("inventories", run["inventory"])
	names, amount, err := r.match(run["inventory"], run["limit"])
	where := cmp.Or(nameOf(inventory), "inventory "+run["inventory"])
	if err == nil {
		where = fmt.Sprintf("%s hosts in %s%s", amount, where, sample(names))
	}
	return fmt.Sprintf("%s (%s), %s on %s%s", s.name, template.Get("playbook").Str, run.mode(), where, notes), err
}

// sample names a few hosts. The checksum makes a change among the rest show.
func sample(names []string) string {
	const few = 5
	if len(names) > few {
		sum := sha256.Sum256([]byte(strings.Join(names, "\x00")))
		return fmt.Sprintf(": %s and %d more (checksum %x)", strings.Join(names[:few], ", "), len(names)-few, sum[:4])
	}
	return strings.TrimSuffix(": "+strings.Join(names, ", "), ": ")
}
