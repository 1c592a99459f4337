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
	{"success_nodes", "if %s%d succeeds"}, {"failure_nodes", "if %s%d fails"}, {"always_nodes", "after %s%d"},
}

// walk orders the nodes that can follow from the first ones. prefix is the
// number of the step that holds them, if any.
func walk(nodes []gjson.Result, first []string, start, prefix string) []step {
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
				reach(id, fmt.Sprintf(edge.words, prefix, i+1))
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

// listSteps numbers the steps. over are the options of what holds them, which
// win over a step's own.
func (v *view) listSteps(label string, steps []step, over ...gjson.Result) {
	lines, err := v.numbered("", steps, true, over...)
	v.list(label, "", lines)
	v.known(err, "Where or with what some of the steps run")
	if slices.ContainsFunc(steps, func(s step) bool { return s.collection == "system_job_templates" }) {
		v.warn(cleanupWarning)
	}
}

func (v *view) numbered(prefix string, steps []step, open bool, over ...gjson.Result) ([]string, error) {
	lines, errs := make([][]string, len(steps)), make([]error, len(steps))
	sideBySide(len(steps), func(i int) {
		number := fmt.Sprintf("%s%d.", prefix, i+1)
		lines[i], errs[i] = v.stepLines(number, steps[i], open, over...)
		if when := strings.Join(steps[i].when, ", "); when != "" {
			lines[i][0] = when + ": " + lines[i][0]
		}
		lines[i][0] = number + " " + lines[i][0]
	})
	return slices.Concat(lines...), cmp.Or(errs...)
}

var stepKinds = map[string]string{
	"workflow_job_templates": "workflow", "system_job_templates": "cleanup job", "projects": "project sync",
	"inventory_sources": "inventory sync", "workflow_approvals": "approval", "": "unknown kind",
}

// stepLines describes a step: its name and, for a job, where it will run. The
// steps of a workflow follow it if open is set, and otherwise are only named.
func (v *view) stepLines(number string, s step, open bool, over ...gjson.Result) ([]string, error) {
	if s.name == "" {
		return []string{"nothing (it has no template)"}, nil
	}
	own := note("variables", v.pairs(s.options.Get("extra_data"))...)
	if !s.prompts() {
		return []string{s.name + " (" + stepKinds[s.collection] + ")" + own}, nil
	}
	template, err := v.get(s.path())
	if err != nil {
		return []string{s.name + own}, err
	}
	run, notes := settings{}.with(template).with(s.options, template), ""
	for _, options := range over {
		run = run.with(options, template)
		if limit := options.Get("limit").String(); !hosts.Blank(limit) && limit != run["limit"] {
			notes = "; IGNORES THE LIMIT"
		}
	}
	for _, field := range []string{"scm_branch", "job_tags", "skip_tags"} {
		notes += note(field, run[field])
	}

	if s.collection == "workflow_job_templates" {
		nodes, err := v.all(s.path() + "workflow_nodes/")
		lines := []string{fmt.Sprintf("%s (workflow of %s)%s", s.name, strings.Join(names(nodes), ", "), notes+own)}
		if err != nil || !open {
			return lines, err
		}
		inner, err := v.numbered(number, walk(nodes, roots(nodes), "at its start", number), false, gjson.Parse(encode(run)))
		return append(lines, inner...), err
	}

	inventory, _ := v.byID("inventories", run["inventory"])
	names, amount, err := v.match(run["inventory"], run["limit"])
	where := cmp.Or(nameOf(inventory), "inventory "+run["inventory"])
	if err == nil {
		where = fmt.Sprintf("%s hosts in %s%s", amount, where, sample(names))
	}
	notes += note("credentials", slices.Sorted(slices.Values(texts(template.Get("summary_fields.credentials.#.name"))))...)
	if template.Get("ask_credential_on_launch").Bool() {
		credentials, failure := v.credentialsOf(s.options)
		notes, err = notes+note("its own credentials", credentials...), cmp.Or(err, failure)
	}
	return []string{fmt.Sprintf("%s (%s), %s on %s%s", s.name, template.Get("playbook").Str, run.mode(), where, notes+own)}, err
}

func note(label string, values ...string) string {
	if text := strings.Join(values, ", "); text != "" {
		return "; " + label + " " + text
	}
	return ""
}

// credentialsOf names the credentials of a node, a schedule or a bulk launch's job.
func (r *reader) credentialsOf(options gjson.Result) (found []string, err error) {
	kind, id := options.Get("type").Str, options.Get("id").Raw
	if isID(id) && slices.Contains([]string{"workflow_job_template_node", "workflow_job_node", "schedule"}, kind) {
		rows, err := r.all(kind + "s/" + id + "/credentials/")
		return names(rows), err
	}
	for _, id := range texts(options.Get("credentials")) {
		credential, failure := r.byID("credentials", id)
		found, err = append(found, cmp.Or(nameOf(credential), "id "+id)), cmp.Or(err, failure)
	}
	return found, err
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
