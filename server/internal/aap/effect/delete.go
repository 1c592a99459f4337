package effect

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// A dependent is a list of what goes with an object, or is left without it.
type dependent struct {
	label  string
	path   string // below the controller's root; # is the object's id
	filter string // the field that points to the object, when path does not
}

var (
	schedulesOf = dependent{"Schedules deleted with it", "schedules/", "unified_job_template"}
	nodesOf     = dependent{"Workflows that lose a step", "workflow_job_template_nodes/", "unified_job_template"}
	inventoryOf = []dependent{
		{"Hosts deleted with it", "inventories/#/hosts/", ""},
		{"Groups deleted with it", "inventories/#/groups/", ""},
		{"Sources deleted with it", "inventory_sources/", "inventory"},
		{"Job templates that use it", "job_templates/", "inventory"},
		{"Workflows that use it", "workflow_job_templates/", "inventory"},
	}
)

var dependents = map[string][]dependent{
	"inventories":             inventoryOf,
	"constructed_inventories": inventoryOf,
	"groups":                  {{"Hosts in it", "groups/#/all_hosts/", ""}},
	"job_templates":           {schedulesOf, nodesOf},
	"inventory_sources":       {schedulesOf, nodesOf},
	"workflow_job_templates":  {{"Nodes deleted with it", "workflow_job_templates/#/workflow_nodes/", ""}, schedulesOf, nodesOf},
	"projects": {
		{"Job templates that use it", "job_templates/", "project"},
		{"Inventory sources that use it", "inventory_sources/", "source_project"},
		schedulesOf, nodesOf,
	},
	"credentials": {
		{"Job templates that use it", "job_templates/", "credentials"},
		{"Projects that use it", "projects/", "credential"},
	},
	"credential_types":       {{"Credentials of this type", "credentials/", "credential_type"}},
	"execution_environments": {{"Job templates that use it", "job_templates/", "execution_environment"}},
	"instance_groups":        {{"Job templates that use it", "job_templates/", "instance_groups"}},
	// By name, since the gateway's id for an organization is not the controller's.
	"organizations": {
		{"Inventories deleted with it", "inventories/", "organization__name"},
		{"Credentials deleted with it", "credentials/", "organization__name"},
		{"Teams deleted with it", "teams/", "organization__name"},
		{"Projects left without an organization", "projects/", "organization__name"},
		{"Job templates left without an organization", "job_templates/", "organization__name"},
	},
}

var deleteWarnings = map[string]string{
	"groups":        "Hosts and child groups that are in no other group are deleted with it.",
	"hosts":         "Its variables and facts are deleted with it.",
	"credentials":   "Its secrets cannot be read back, so they would have to be entered again.",
	"users":         "The user loses every role and token.",
	"teams":         "Its members lose every role that they have through it.",
	"tokens":        "Whatever uses this token stops working.",
	"jobs":          "Its output and events are deleted with it.",
	"organizations": "Its inventories, credentials and teams are deleted with it.",
}

func (v *view) deletion() {
	object, found := v.subject()
	v.place(object)
	switch {
	case !found:
	case v.op.sub == "":
		v.losses(v.op.kind, object)
	case v.op.sub == "survey_spec":
		spec, err := v.get(v.op.object + "survey_spec/")
		v.known(err, "The survey's questions")
		v.list("Questions deleted", "", texts(spec.Get("spec.#.variable")))
	case v.op.kind == "inventory_sources":
		v.dependent(dependent{"Deleted", "inventory_sources/#/" + v.op.sub + "/", ""}, object)
	}
}

// losses says what the deletion of an object takes with it.
func (v *view) losses(kind string, object gjson.Result) {
	shared := v.op.service == "gateway" && (kind == "organizations" || kind == "users" || kind == "teams" || kind == "tokens")
	if v.op.service != "controller" && !shared {
		return
	}
	if text := deleteWarnings[kind]; text != "" {
		v.warn(text)
	}
	v.named("In groups", "", texts(object.Get("summary_fields.groups.results.#.name")))
	if kind == "schedules" {
		v.fact("Runs", related(object, "unified_job_template"))
	}
	for _, d := range dependents[kind] {
		// A smart inventory only points to the hosts of others.
		if object.Get("kind").Str != "smart" || d.filter != "" {
			v.aside(func(v *view) { v.dependent(d, object) })
		}
	}
}

func (v *view) dependent(d dependent, object gjson.Result) {
	id := strconv.FormatInt(object.Get("id").Int(), 10)
	var query []string
	if strings.HasSuffix(d.filter, "__name") {
		query = []string{d.filter, nameOf(object)}
	} else if d.filter != "" {
		query = []string{d.filter, id}
	}
	rows, total, err := v.page(api.Controller+strings.Replace(d.path, "#", id, 1), query...)
	if rest.Status(err) == http.StatusBadRequest && d.filter == "credentials" {
		// Where the filter is refused, each row still names its credentials.
		rows, err = v.all(d.path)
		rows = slices.DeleteFunc(rows, func(row gjson.Result) bool {
			return !slices.Contains(texts(row.Get("summary_fields.credentials.#.id")), id)
		})
		total = len(rows)
	}
	if !v.known(err, d.label) {
		return
	}
	items := names(rows)
	if d == nodesOf {
		for i, row := range rows {
			items[i] = related(row, "workflow_job_template")
		}
	}
	count := strconv.Itoa(total)
	if total > len(rows) {
		count += fmt.Sprintf(", of which the first %d are named", len(rows))
	}
	v.named(d.label, count, items)
}
