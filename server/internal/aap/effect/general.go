package effect

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// references are the fields that hold another object's id.
var references = []struct{ field, label, collection string }{
	{"organization", "Organization", "organizations"},
	{"inventory", "Inventory", "inventories"},
	{"project", "Project", "projects"},
	{"source_project", "Project", "projects"},
	{"credential", "Credential", "credentials"},
	{"webhook_credential", "Webhook credential", "credentials"},
	{"credential_type", "Credential type", "credential_types"},
	{"execution_environment", "Execution environment", "execution_environments"},
	{"workflow_job_template", "Workflow", "workflow_job_templates"},
	{"user", "User", "users"},
	{"team", "Team", "teams"},
}

// general names what the request is about. The rest is in its body.
func (v *view) general() {
	if v.op.kind == "settings" {
		v.target(strings.Trim(v.op.object, "/"))
	} else {
		object, _ := v.subject()
		v.place(object)
	}
	if v.op.sub == "webhook_key" {
		v.warn("The present key stops working.")
	}
	v.details()
}

func (v *view) creation() {
	v.target(nameOf(v.sent()))
	if v.op.object != "" {
		v.aside(func(v *view) { v.fact("Organization", related(v.parent(), "organization")) })
	}
	if deferred.has(v.op) {
		v.stored(gjson.Result{})
	}
	v.details()
}

// parent names the object whose sub-list the request goes to.
func (v *view) parent() gjson.Result {
	parent, err := v.get(v.op.object)
	v.known(err, "The name of the "+noun(v.op.kind))
	v.fact(capital(noun(v.op.kind)), cmp.Or(nameOf(parent), "id "+v.op.id))
	return parent
}

// details puts names to the ids in a body.
func (v *view) details() {
	sent := v.sent()
	for _, r := range references {
		shown := r.field == "inventory" && deferred.has(v.op) // with what it runs
		if id := sent.Get(r.field).String(); isID(id) && !shown {
			v.lookUp(r.label, r.collection, id)
		}
	}
	hosts := texts(sent.Get("hosts.#.name"))
	v.named("Hosts", strconv.Itoa(len(hosts)), hosts)
	v.fact("Scope", sent.Get("scope").String())
	v.fact("Days of data kept", gjson.Get(encode(variablesOf(sent.Get("extra_vars"))), "days").String())
	v.privileges(gjson.Result{})
}

// link previews a POST of an id to a sub-list.
func (v *view) link() {
	member, id := v.op.subject(), v.sent().Get("id").String()
	collection := member
	switch noun(member) {
	case "group", "child group":
		collection = "groups"
	case "credential":
		collection = "credentials"
	case "input inventory":
		collection = "inventories"
	case "workflow node":
		collection = "workflow_job_template_nodes"
	case "notification template":
		collection = "notification_templates"
	}
	v.aside(func(v *view) { v.place(v.parent()) })
	object, err := v.byID(collection, id)
	v.target(cmp.Or(nameOf(object), noun(member)+" "+id))
	if v.known(err, "The name of the "+noun(member)) && v.detaches() && owning.has(v.op) {
		v.losses(collection, object)
	}
}

func (v *view) bulkDelete() {
	ids := texts(v.sent().Get("hosts"))
	v.target(count(len(ids), "host"))
	v.warn("Their variables and facts are deleted with them.")
	rows, err := v.all("hosts/", "id__in", strings.Join(ids, ","))
	v.known(err, "The hosts' names")
	found := map[string]string{}
	for _, row := range rows {
		found[row.Get("id").Raw] = nameOf(row) + " (" + related(row, "inventory") + ")"
	}
	for i, id := range ids {
		ids[i] = cmp.Or(found[id], "id "+id)
	}
	v.named("Hosts", strconv.Itoa(len(ids)), ids)
}

func count(n int, what string) string {
	if n != 1 {
		what += "s"
	}
	return strconv.Itoa(n) + " " + what
}
