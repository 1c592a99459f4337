package predict

import (
	"net/http"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// Fate is what a deletion, or a copy, means for other objects.
type Fate int

// The fates.
const (
	Deleted    Fate = iota // they go with the object
	Uses                   // they point to it
	Orphaned               // they are left without their organization
	LoseStep               // they are workflows, in which a node runs it
	Members                // they are in the group
	OfType                 // they are credentials of the type
	Emptied                // they are what the request deletes from the object, which stays
	LoseInput              // they are credentials that look up a secret through it
	Unverified             // they are projects whose signatures it checks
	NotCopied              // they are what a copy of the object lacks
)

// Dependents are the objects of one kind that a deletion reaches.
type Dependents struct {
	What   string // such as "Hosts"
	Fate   Fate
	path   string // below the controller's root, unless it is EDA's; # is the object's id
	filter string // the field that points to the object, when path does not
}

var (
	itsSchedules = Dependents{"Schedules", Deleted, "schedules/", "unified_job_template"}
	itsWorkflows = Dependents{"Workflows", LoseStep, "workflow_job_template_nodes/", "unified_job_template"}
	ofInventory  = []Dependents{
		{"Hosts", Deleted, "inventories/#/hosts/", ""},
		{"Groups", Deleted, "inventories/#/groups/", ""},
		{"Sources", Deleted, "inventory_sources/", "inventory"},
		{"Job templates", Uses, "job_templates/", "inventory"},
		{"Workflows", Uses, "workflow_job_templates/", "inventory"},
		{"Schedules", Uses, "schedules/", "inventory"},
		{"Workflow steps", Uses, "workflow_job_template_nodes/", "inventory"},
	}
)

var dependents = map[string][]Dependents{
	"inventories":                 ofInventory,
	"constructed_inventories":     ofInventory,
	"groups":                      {{"Hosts", Members, "groups/#/all_hosts/", ""}},
	"job_templates":               {itsSchedules, itsWorkflows},
	"inventory_sources":           {itsSchedules, itsWorkflows},
	"workflow_approval_templates": {itsWorkflows},
	"workflow_job_templates": {
		{"Nodes", Deleted, "workflow_job_templates/#/workflow_nodes/", ""},
		itsSchedules, itsWorkflows,
	},
	"projects": {
		{"Job templates", Uses, "job_templates/", "project"},
		{"Inventory sources", Deleted, "inventory_sources/", "source_project"},
		itsSchedules, itsWorkflows,
	},
	"credentials": {
		{"Job templates", Uses, "job_templates/", "credentials"},
		{"Schedules", Uses, "schedules/", "credentials"},
		{"Workflow steps", Uses, "workflow_job_template_nodes/", "credentials"},
		{"Inventory sources", Uses, "inventory_sources/", "credentials"},
		{"Projects", Uses, "projects/", "credential"},
		{"Projects", Unverified, "projects/", "signature_validation_credential"},
		{"Execution environments", Uses, "execution_environments/", "credential"},
		{"Container groups", Uses, "instance_groups/", "credential"},
		{"Credentials", LoseInput, "credential_input_sources/", "source_credential"},
		{"Input sources", Deleted, "credential_input_sources/", "target_credential"},
	},
	"credential_types":       {{"Credentials", OfType, "credentials/", "credential_type"}},
	"execution_environments": {{"Job templates", Uses, "job_templates/", "execution_environment"}},
	"instance_groups":        {{"Job templates", Uses, "job_templates/", "instance_groups"}},
	// By name, since the gateway's id for an organization is not the controller's.
	"organizations": {
		{"Inventories", Deleted, "inventories/", "organization__name"},
		{"Credentials", Deleted, "credentials/", "organization__name"},
		{"Teams", Deleted, "teams/", "organization__name"},
		{"Notification templates", Deleted, "notification_templates/", "organization__name"},
		{"Labels", Deleted, "labels/", "organization__name"},
		{"Execution environments", Deleted, "execution_environments/", "organization__name"},
		{"Workflows", Orphaned, "workflow_job_templates/", "organization__name"},
		{"Projects", Orphaned, "projects/", "organization__name"},
		{"Job templates", Orphaned, "job_templates/", "organization__name"},
	},
}

// Copy lists what a copy of an object of a collection lacks, apart from roles.
func Copy(collection string) []Dependents {
	notifications := func(when, event string) Dependents {
		path := collection + "/#/notification_templates_" + event + "/"
		return Dependents{"Notifications " + when, NotCopied, path, ""}
	}
	ofTemplate := []Dependents{
		{"Schedules", NotCopied, "schedules/", "unified_job_template"},
		notifications("on start", "started"),
		notifications("on success", "success"),
		notifications("on failure", "error"),
	}
	return map[string][]Dependents{
		model.JobTemplates:      ofTemplate,
		model.Projects:          ofTemplate,
		model.WorkflowTemplates: append(ofTemplate, notifications("of approvals", "approvals")),
		"inventories":           {{"Sources", NotCopied, "inventory_sources/", "inventory"}},
	}[collection]
}

// grantedModels are the content types of what a role can be on, by collection.
var grantedModels = map[string]string{
	"inventories": "inventory", "constructed_inventories": "inventory", "credentials": "credential",
	model.Projects: "project", model.JobTemplates: "jobtemplate", model.WorkflowTemplates: "workflowjobtemplate",
}

// Grants reads the role assignments on an object, which are deleted with it. A
// controller from before role assignments has no such list, and gives none.
func Grants(r *lookup.Reader, collection string, id model.ID) ([]model.Object, error) {
	if grantedModels[collection] == "" {
		return nil, nil
	}
	paths := []string{"role_team_assignments/", "role_user_assignments/"}
	query := []string{"object_id", string(id), "content_type__model", grantedModels[collection]}
	rows, err := lookup.Gather(paths, func(path string) ([]model.Object, error) {
		return lookup.All[model.Object](r, path, query...)
	})
	if rest.Status(err) == http.StatusNotFound {
		return nil, nil
	}
	return slices.Concat(rows...), err
}

// Deletion lists what deleting an object of a service's collection reaches.
func Deletion(service, collection string, object model.Object) []Dependents {
	if service == "eda" {
		return edaDependents[collection]
	}
	if service == "gateway" && collection == "organizations" {
		return slices.Concat(dependents[collection], inEDA)
	}
	return slices.DeleteFunc(slices.Clone(dependents[collection]), func(d Dependents) bool {
		return object.Kind == "smart" && d.filter == "" // such an inventory only points to the hosts of others
	})
}

// SourceDeletion is what deleting the hosts or the groups of an inventory source reaches.
func SourceDeletion(subList string) Dependents {
	return Dependents{Fate: Emptied, path: "inventory_sources/#/" + subList + "/"}
}

// Find reads the first page of the dependents of an object, and how many there are.
func (d Dependents) Find(r *lookup.Reader, object model.Object) (first []model.Named, total int, err error) {
	if strings.HasPrefix(d.path, api.EDA) {
		first, err = d.findInEDA(r, object)
		return first, len(first), err
	}
	var query []string
	if strings.HasSuffix(d.filter, "__name") {
		query = []string{d.filter, object.Label()}
	} else if d.filter != "" {
		query = []string{d.filter, string(object.ID)}
	}
	if !object.ID.Numeric() {
		return nil, 0, model.ErrUnexpected
	}
	path := api.Controller + strings.Replace(d.path, "#", string(object.ID), 1)
	rows, total, err := lookup.Page[model.Object](r, path, query...)
	if rest.Status(err) == http.StatusBadRequest && d.filter == "credentials" && d.path == "job_templates/" {
		// Where the filter is refused, each row still names its credentials.
		rows, err = lookup.All[model.Object](r, d.path)
		rows = slices.DeleteFunc(rows, func(row model.Object) bool {
			return !slices.Contains(model.IDs(row.Summary.Credentials), object.ID)
		})
		total = len(rows)
	}
	for _, row := range rows {
		first = append(first, d.name(row))
	}
	return first, total, err
}

// name calls a row that has no name of its own by what it belongs to.
func (d Dependents) name(row model.Object) model.Named {
	switch {
	case d.Fate == LoseStep:
		return row.Summary.Workflow
	case d.Fate == LoseInput:
		return row.Summary.TargetCredential
	case d.filter == "target_credential":
		return model.Named{ID: row.ID, Name: "from " + row.Summary.SourceCredential.Label()}
	case d.path == itsWorkflows.path:
		return model.Named{ID: row.ID, Name: row.Label() + " in " + row.Summary.Workflow.Label()}
	}
	return model.Named{ID: row.ID, Name: row.Label()}
}
