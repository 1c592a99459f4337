package effect

import (
	"cmp"
	"errors"

	"github.com/tidwall/gjson"
)

const (
	cleanupWarning = "This runs a cleanup job, which deletes old records for good."
	cleanupUnknown = "What this runs could not be read, so it may be a cleanup job, which deletes old records."
	maxNesting     = 5
)

// A template is anything that a schedule, a workflow node or a bulk launch runs.
type template struct{ collection, id, name string }

// templateKinds has both spellings: a template's own type, and that of its runs.
var templateKinds = map[string]string{
	"job": "job_templates", "job_template": "job_templates",
	"workflow_job": "workflow_job_templates", "workflow_job_template": "workflow_job_templates",
	"system_job": "system_job_templates", "system_job_template": "system_job_templates",
	"project_update": "projects", "project": "projects",
	"inventory_update": "inventory_sources", "inventory_source": "inventory_sources",
	"workflow_approval": "workflow_approvals", "workflow_approval_template": "workflow_approvals",
}

func (t template) path() string { return t.collection + "/" + t.id + "/" }

func (t template) prompts() bool {
	return t.collection == "job_templates" || t.collection == "workflow_job_templates"
}

// template finds out what kind of template an id is.
func (r *reader) template(id string) (template, error) {
	if !isID(id) {
		return template{}, errNoID
	}
	rows, _, err := r.page("unified_job_templates/", "id", id)
	for _, row := range rows {
		if row.Get("id").Raw == id {
			return template{templateKinds[row.Get("type").Str], id, nameOf(row)}, nil
		}
	}
	return template{}, cmp.Or(err, errors.New("this user sees no template with that id"))
}

// templateOf is what a stored schedule or node runs.
func templateOf(object gjson.Result) template {
	summary := object.Get("summary_fields.unified_job_template")
	return template{templateKinds[summary.Get("unified_job_type").Str], summary.Get("id").Raw, nameOf(summary)}
}

// storedTemplate is what a schedule or node will run once a request is through.
// The zero template is none.
func (r *reader) storedTemplate(sent gjson.Result) (template, error) {
	id := sent.Get("unified_job_template").String()
	switch {
	case r.op.sub == "schedules" && r.op.object != "":
		return template{collection: r.op.kind, id: r.op.id}, nil
	case id != "":
		return r.template(id)
	case r.op.edits():
		object, err := r.get(r.op.object)
		return templateOf(object), err
	case sent.Get("id").Exists(): // an existing node, put on another path
		node, err := r.byID("workflow_job_template_nodes", sent.Get("id").String())
		return templateOf(node), err
	}
	return template{}, nil
}

// storedLaunch checks a schedule or a workflow node. AAP itself refuses the
// options that their template does not prompt for.
func (c checker) storedLaunch() error {
	sent := c.sent()
	t, err := c.storedTemplate(sent)
	if err != nil {
		c.escalate(cleanupUnknown)
		return nil //nolint:nilerr // the call is asked about as destructive, not refused
	}
	if t.id == "" {
		return c.refusePromptsOfEmptyNode()
	}
	c.inspection(sent).template(t, 0)
	if !t.prompts() {
		return nil
	}
	for _, field := range keys(c.body) {
		if text, ok := c.body[field].(string); ok && erases(field, text) {
			// A workflow hands an empty value on to its steps.
			if offer, err := c.offer(t.path()); err != nil || t.collection == "workflow_job_templates" || offer.Get("defaults."+field).Str != "" {
				c.escalate(erasures[field])
			}
		}
	}
	if given := variablesOf(sent.Get("extra_data")); len(given) > 0 {
		// Only to learn which answers are passwords: with none known, $ask is
		// judged by the variable's name.
		if offer, _ := c.offer(t.path()); offer.Get("survey_enabled").Bool() {
			_, _ = c.questions(t.path(), given)
		}
	}
	return nil
}

// An inspection looks through a workflow and those inside it for a cleanup job,
// and for a step that would ignore an option that narrows the run.
type inspection struct {
	checker
	narrowing []string
	seen      map[string]bool
}

func (c checker) inspection(options gjson.Result) inspection {
	in := inspection{checker: c, seen: map[string]bool{}}
	for _, field := range []string{"limit", "inventory", "job_tags", "skip_tags"} {
		if options.Get(field).String() != "" {
			in.narrowing = append(in.narrowing, field)
		}
	}
	return in
}

func (in inspection) template(t template, depth int) {
	switch t.collection {
	case "system_job_templates":
		in.escalate(cleanupWarning)
	case "workflow_job_templates":
		in.nodes(t.path(), depth+1)
	case "":
		in.escalate(cleanupUnknown)
	}
}

// nodes takes the path of a workflow template or a workflow job.
func (in inspection) nodes(workflow string, depth int) {
	if in.seen[workflow] {
		return
	}
	in.seen[workflow] = true
	nodes, err := in.all(workflow + "workflow_nodes/")
	if err != nil || depth > maxNesting {
		in.escalate(cleanupUnknown)
		return
	}
	steps := make([]gjson.Result, len(nodes))
	sideBySide(len(nodes), func(i int) {
		if t := templateOf(nodes[i]); len(in.narrowing) > 0 && t.prompts() {
			steps[i], _ = in.get(t.path()) // one that cannot be read counts as not prompting
		}
	})
	for i, node := range nodes {
		t := templateOf(node)
		for _, field := range in.narrowing {
			if t.prompts() && !steps[i].Get(promptFlag(field)).Bool() {
				in.escalate("Not every step is known to prompt for " + field + ". Those that do not will ignore it and use their own.")
			}
		}
		if node.Get("unified_job_template").Type != gjson.Null {
			in.template(t, depth)
		}
	}
}
