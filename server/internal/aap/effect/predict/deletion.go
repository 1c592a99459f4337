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

// Fate is what a deletion means for other objects.
type Fate int

// The fates.
const (
	Deleted  Fate = iota // they go with the object
	Uses                 // they point to it
	Orphaned             // they are left without their organization
	LoseStep             // they are workflows, in which a node runs it
	Members              // they are in the group
	OfType               // they are credentials of the type
	Emptied              // they are what the request deletes from the object, which stays
)

// Dependents are the objects of one kind that a deletion reaches.
type Dependents struct {
	What   string // such as "Hosts"
	Fate   Fate
	path   string // below the controller's root; # is the object's id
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
	}
)

var dependents = map[string][]Dependents{
	"inventories":             ofInventory,
	"constructed_inventories": ofInventory,
	"groups":                  {{"Hosts", Members, "groups/#/all_hosts/", ""}},
	"job_templates":           {itsSchedules, itsWorkflows},
	"inventory_sources":       {itsSchedules, itsWorkflows},
	"workflow_job_templates": {
		{"Nodes", Deleted, "workflow_job_templates/#/workflow_nodes/", ""},
		itsSchedules, itsWorkflows,
	},
	"projects": {
		{"Job templates", Uses, "job_templates/", "project"},
		{"Inventory sources", Uses, "inventory_sources/", "source_project"},
		itsSchedules, itsWorkflows,
	},
	"credentials": {
		{"Job templates", Uses, "job_templates/", "credentials"},
		{"Projects", Uses, "projects/", "credential"},
	},
	"credential_types":       {{"Credentials", OfType, "credentials/", "credential_type"}},
	"execution_environments": {{"Job templates", Uses, "job_templates/", "execution_environment"}},
	"instance_groups":        {{"Job templates", Uses, "job_templates/", "instance_groups"}},
	// By name, since the gateway's id for an organization is not the controller's.
	"organizations": {
		{"Inventories", Deleted, "inventories/", "organization__name"},
		{"Credentials", Deleted, "credentials/", "organization__name"},
		{"Teams", Deleted, "teams/", "organization__name"},
		{"Projects", Orphaned, "projects/", "organization__name"},
		{"Job templates", Orphaned, "job_templates/", "organization__name"},
	},
}

// Deletion lists what deleting an object of a collection reaches.
func Deletion(collection string, object model.Object) []Dependents {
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
	if rest.Status(err) == http.StatusBadRequest && d.filter == "credentials" {
		// Where the filter is refused, each row still names its credentials.
		rows, err = lookup.All[model.Object](r, d.path)
		rows = slices.DeleteFunc(rows, func(row model.Object) bool {
			return !slices.Contains(model.IDs(row.Summary.Credentials), object.ID)
		})
		total = len(rows)
	}
	for _, row := range rows {
		if d.Fate == LoseStep {
			first = append(first, row.Summary.Workflow)
		} else {
			first = append(first, model.Named{ID: row.ID, Name: row.Label()})
		}
	}
	return first, total, err
}
