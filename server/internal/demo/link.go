package demo

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

// addTo answers a POST to a sub-list: it attaches, detaches or creates.
func (a *aap) addTo(r request, parent *row, name string) reply {
	_, detach := r.body["disassociate"] // AWX acts on the key, whatever its value
	list := cmp.Or(parent.kind.Links[name], strings.Replace(childKind(parent, name), "admins", "users", 1))
	k := a.kinds[list]
	isLink := parent.kind.Links[name] != "" || k != nil && k.Links[parent.kind.name] != ""
	isAccess := a.membership(parent, name) != nil || name == "roles"
	owns := slices.Contains(detachDeletes[parent.kind.name], name)
	id := cmp.Or(r.body["id"], a.idByName(parent, name, r.body))
	switch {
	case k == nil || parent.isRun() || parent.is("workflow_job_nodes"):
		return r.notAllowed()
	case !a.routed(parent, name):
		return noRoute
	case !isLink && !isAccess && !owns: // such a list only creates, and ignores an id
		return a.create(r, k, a.fixedBy(parent, k), nil)
	case id == nil && (detach || list == "instance_groups" || name == "roles" || parent.is("roles")):
		return *problem("msg", `"id" field is missing.`)
	case id == nil && owns:
		return a.create(r, k, a.fixedBy(parent, k), nil)
	case id == nil:
		return a.create(r, k, a.fixedBy(parent, k), func(made *row) *reply { return a.join(parent, name, made, false) })
	case id != any(number(id)):
		return *problem("msg", `"id" field must be an integer.`)
	}
	other := a.find(list, id)
	switch {
	case other == nil:
		return refuse(http.StatusBadRequest, "%s matching query does not exist.", k.model())
	case owns && detach && other.is("groups"):
		a.removeGroup(other, a.discard)
	case owns && detach:
		a.discard(other)
	case owns:
		other.fields[k.Owner] = parent.id
	default:
		return *cmp.Or(a.join(parent, name, other, detach), &noContent)
	}
	return noContent
}

// detachDeletes lists the sub-lists from which a detached object is deleted.
var detachDeletes = map[string][]string{
	"inventories":   {"hosts", "groups"},
	"organizations": {"teams", "notification_templates"},
}

// idByName finds the label or host that a body names, which AWX attaches in place of a new one.
func (a *aap) idByName(parent *row, name string, body object) any {
	var found *row
	organization := a.find("organizations", body["organization"])
	noVariables := slices.Contains([]string{"", "{}", "---"}, text(body["variables"]))
	switch {
	case name == "labels" && organization != nil:
		found = a.named(organization, name, text(body["name"]))
	case name == "hosts" && parent.is("groups") && noVariables:
		found = a.named(a.follow(parent, "inventory"), name, text(body["name"]))
	}
	if found == nil {
		return nil
	}
	return found.id
}

// fixedBy gives the fields that an object takes from the one below which it is created.
func (a *aap) fixedBy(parent *row, k *kind) object {
	switch {
	case k.name == "ad_hoc_commands" && !parent.is("inventories"):
		return object{"inventory": parent.fields["inventory"], "limit": parent.name()}
	case k.Owner != "" && k.Owner != "organization" && k.Owner == parent.kind.Owner:
		return pick(parent.fields, k.Owner)
	}
	return object{a.parentField(parent, k): parent.id}
}

func union(rows []*row, more ...*row) []*row {
	rows = slices.Clone(rows)
	for _, r := range more {
		if !slices.Contains(rows, r) {
			rows = append(rows, r)
		}
	}
	return rows
}

// join attaches or detaches, whichever end keeps the link.
func (a *aap) join(parent *row, name string, other *row, detach bool) *reply {
	switch {
	case name == "roles":
		return a.changeAccess(parent, other, detach)
	case a.membership(parent, name) != nil:
		return a.changeAccess(other, a.membership(parent, name), detach)
	case parent.kind.Links[name] == "":
		return a.join(other, parent.kind.name, parent, detach)
	case detach:
		parent.links[name] = without(parent.links[name], other)
		a.recordLink(true, name, parent, other)
		if other.is("labels") {
			a.dropIfUnused(other)
		}
		return nil
	}
	refusal := a.checkLink(parent, name, other)
	if refusal == nil && !slices.Contains(parent.links[name], other) {
		parent.links[name] = union(parent.links[name], other)
		a.recordLink(false, name, parent, other)
	}
	return refusal
}

func (a *aap) checkLink(parent *row, name string, other *row) *reply {
	otherEdge := func(edge string) bool { return edge != name && slices.Contains(parent.links[edge], other) }
	switch {
	case name == "credentials":
		return a.checkCredentialLink(parent, other)
	case parent.is("groups") && parent.fields["inventory"] != other.fields["inventory"]:
		return new(refuse(http.StatusBadRequest, "Cannot associate two items from different inventories."))
	case parent.is("groups") && reaches(other, parent):
		return problem("error", "Cyclical Group association.")
	case !slices.Contains(edges, name):
	case parent.fields["workflow_job_template"] != other.fields["workflow_job_template"]:
		return new(refuse(http.StatusForbidden, "The nodes are in different workflows."))
	case reaches(other, parent):
		return problem("Error", "Cycle detected.")
	case slices.ContainsFunc(edges, otherEdge):
		return problem("Error", "Relationship not allowed.")
	}
	return nil
}

func (a *aap) checkCredentialLink(parent, credential *row) *reply {
	sameSlot := func(r *row) bool { return slot(r) == slot(credential) }
	taken := slices.ContainsFunc(parent.links["credentials"], sameSlot)
	template := a.follow(parent, "unified_job_template")
	switch {
	case parent.is("job_templates") && taken:
		typeName := a.follow(credential, "credential_type").name()
		return problem("error", "Cannot assign multiple %s credentials.", typeName)
	case parent.is("job_templates") && !a.fitsJobs(credential):
		return problem("error", "A job cannot use this kind of credential.")
	case parent.is("job_templates"):
	case template == nil || template.fields["ask_credential_on_launch"] != true:
		return problem("msg", "The template does not prompt for credentials.")
	case len(passwords([]*row{credential})) > 0:
		return problem("msg", "A credential that asks for a password cannot be saved for later runs.")
	case taken || slices.Contains(template.links["credentials"], credential):
		return problem("msg", "This credential, or one of its type, is already given.")
	}
	return nil
}

// reaches reports whether links lead from one row to another.
func reaches(from, to *row) bool {
	seen := map[*row]bool{}
	for queue := []*row{from}; len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]] = true
			for _, rows := range queue[0].links {
				queue = append(queue, rows...)
			}
		}
	}
	return seen[to]
}
