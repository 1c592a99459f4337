package model

import "slices"

// Runnable is anything that a schedule, a workflow node or a bulk launch runs.
// The zero Runnable is none.
type Runnable struct {
	Collection string // empty for a kind that is not known here
	ID         ID
	Name       string
}

// The collections of what can be run.
const (
	JobTemplates      = "job_templates"
	WorkflowTemplates = "workflow_job_templates"
	CleanupTemplates  = "system_job_templates"
	Projects          = "projects"
	InventorySources  = "inventory_sources"
	Approvals         = "workflow_approvals"
)

// runnableCollections has both spellings: a template's own type, and that of its runs.
var runnableCollections = map[string]string{
	"job": JobTemplates, "job_template": JobTemplates,
	"workflow_job": WorkflowTemplates, "workflow_job_template": WorkflowTemplates,
	"system_job": CleanupTemplates, "system_job_template": CleanupTemplates,
	"project_update": Projects, "project": Projects,
	"inventory_update": InventorySources, "inventory_source": InventorySources,
	"workflow_approval": Approvals, "workflow_approval_template": Approvals,
}

// Runnable reads a row of unified_job_templates/.
func (o Object) Runnable() Runnable {
	return Runnable{Collection: runnableCollections[o.Type], ID: o.ID, Name: o.Label()}
}

// Path is below the controller's root.
func (r Runnable) Path() string { return r.Collection + "/" + string(r.ID) + "/" }

// TakesOptions reports a job template or a workflow template.
func (r Runnable) TakesOptions() bool {
	return r.Collection == JobTemplates || r.Collection == WorkflowTemplates
}

// StoredLaunch is what a schedule and a workflow node share: a launch kept for later.
type StoredLaunch struct {
	Object
	Options
	Template  Value `json:"unified_job_template"` // an id, or null once that template is deleted
	ExtraData Value `json:"extra_data"`
}

// Runs is what it launches.
func (s StoredLaunch) Runs() Runnable {
	template := s.Summary.Template
	return Runnable{Collection: runnableCollections[template.RunType], ID: template.ID, Name: template.Label()}
}

// CredentialsPath is where its own credentials are listed, or empty if that is not known.
func (s StoredLaunch) CredentialsPath() string {
	known := s.Type == "schedule" || s.Type == "workflow_job_template_node" || s.Type == "workflow_job_node"
	if !known || !s.ID.Numeric() {
		return ""
	}
	return s.Type + "s/" + string(s.ID) + "/credentials/"
}

// Schedule launches a template at set times.
type Schedule struct {
	StoredLaunch
	Rule    string `json:"rrule"`
	Enabled Value  `json:"enabled"`
}

// Node is one step of a workflow template or of a workflow job.
type Node struct {
	StoredLaunch
	Job       ID   `json:"job"` // in a workflow job, once the step has started
	OnSuccess []ID `json:"success_nodes"`
	OnFailure []ID `json:"failure_nodes"`
	Always    []ID `json:"always_nodes"`
	Converges bool `json:"all_parents_must_converge"`
}

// Edges are the lists in which a workflow's node names the nodes that follow it.
var Edges = []string{"success_nodes", "failure_nodes", "always_nodes"}

// IsEdge reports whether a list is one of the [Edges].
func IsEdge(list string) bool { return slices.Contains(Edges, list) }
