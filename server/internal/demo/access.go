package demo

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

// AWX keeps access twice: as assignments of role definitions, which decide, and as the older lists of each
// role's users and teams. A write to an older list reaches the assignments, but not the other way round.

func roleField(name string) string {
	word := map[string]string{"Ad Hoc": "adhoc", "Approve": "approval"}[name]
	return cmp.Or(word, strings.ToLower(strings.ReplaceAll(name, " ", "_"))) + "_role"
}

// definitionWords gives a role's name in its definition, where the two differ.
var definitionWords = map[string]string{
	"Read": "Read Compat", "Ad Hoc": "Adhoc", "Auditor": "Audit",
	"Job Template Admin": "JobTemplate Admin", "Workflow Admin": "WorkflowJobTemplate Admin",
	"Notification Admin": "NotificationTemplate Admin", "Execution Environment Admin": "ExecutionEnvironment Admin",
}

func definitionName(k *kind, role string) string {
	if k.name == "organizations" && (role == "Execute" || role == "Approve") {
		return "Organization " + strings.Replace(role, "Approve", "Approval", 1) + " Compat"
	}
	return k.model() + " " + cmp.Or(definitionWords[role], role)
}

func contentType(k *kind) string {
	if k.name == "organizations" || k.name == "teams" {
		return "shared." + k.Type
	}
	return "awx." + strings.ToLower(k.model())
}

func (a *aap) defineRoles(k *kind) {
	for _, name := range k.Roles {
		verbs := map[string][]string{"Admin": {"change", "delete", "view"}, "Read": {"view"}}[name]
		if verbs == nil {
			verbs = []string{strings.TrimSuffix(roleField(name), "_role"), "view"}
		}
		var permissions []string
		for _, verb := range verbs {
			permissions = append(permissions, strings.Replace(contentType(k), ".", "."+verb+"_", 1))
		}
		a.insert("role_definitions", object{
			"name": definitionName(k, name), "description": name + " access to one " + k.Type,
			"content_type": contentType(k), "permissions": permissions,
			"managed": !strings.HasSuffix(definitionName(k, name), " Compat"),
		})
	}
}

func (a *aap) addRoles(r *row) {
	for _, name := range r.kind.Roles {
		description := name + " access to the " + r.kind.Type
		a.insert("roles", object{"name": name, "description": description, "role_field": roleField(name)}).on = r
	}
}

func (a *aap) rolesOn(r *row) []*row {
	return where(a.all("roles"), func(role *row) bool { return role.on == r })
}

func assignmentsFor(holder *row) string { return "role_" + holder.kind.Type + "_assignments" }

// rolesOf returns the roles given directly to a user or team.
func (a *aap) rolesOf(holder *row) []*row {
	return each(a.children(holder, assignmentsFor(holder)), func(assignment *row) *row { return assignment.on })
}

// membership returns the role that a sub-list of users stands for, or nil.
func (a *aap) membership(r *row, list string) *row {
	if r.is("roles") && (list == "users" || list == "teams") {
		return r
	}
	name := map[string]string{"users": "Member", "admins": "Admin"}[list]
	for _, role := range a.rolesOn(r) {
		if role.name() == name {
			return role
		}
	}
	return nil
}

func (a *aap) accessRows(r *row, name string) ([]*row, bool) {
	holds := func(holder, role *row) bool { return slices.Contains(role.links[holder.kind.name], holder) }
	switch role := a.membership(r, name); {
	case role != nil:
		return role.links[strings.Replace(name, "admins", "users", 1)], true
	case name == "roles" && (r.is("users") || r.is("teams")):
		return a.holders(r, "roles", r.kind.name), true
	case r.is("users") && (name == "teams" || name == "organizations"):
		return where(a.all(name), func(group *row) bool { return holds(r, a.membership(group, "users")) }), true
	case name == "object_roles" && r.kind.Roles != nil:
		return a.rolesOn(r), true
	case name == "access_list" && r.kind.Roles != nil:
		return where(a.all("users"), func(user *row) bool {
			direct, indirect := a.access(user, r)
			return len(direct)+len(indirect) > 0
		}), true
	}
	return nil, false
}

// access says how a user reaches an object: by its own roles, or from above.
func (a *aap) access(user, r *row) (direct, indirect []object) {
	direct, indirect = []object{}, []object{}
	entry := func(role object, name string) object {
		gives := []string{roleField(name), "read_role"}
		if strings.Contains(name, "Admin") {
			gives = each(a.rolesOn(r), func(role *row) string { return roleField(role.name()) })
		} else if strings.Contains(name, "Auditor") {
			gives = gives[1:]
		}
		return object{"role": role, "descendant_roles": slices.Compact(gives)}
	}
	systemRoles := [][2]string{{"is_superuser", "System Administrator"}, {"is_system_auditor", "System Auditor"}}
	for _, system := range systemRoles {
		if user.fields[system[0]] == true {
			indirect = append(indirect, entry(object{"id": nil, "name": system[1]}, system[1]))
		}
	}
	teams := where(a.all("teams"), func(team *row) bool {
		return a.assignment(user, a.membership(team, "users")) != nil
	})
	for _, holder := range append([]*row{user}, teams...) {
		for _, role := range a.rolesOf(holder) {
			shown := merged(pick(role.fields, "id", "name", "description"), a.roleSummary(role))
			if holder != user {
				shown["team_id"], shown["team_name"] = holder.id, holder.name()
			}
			if role.on == r {
				direct = append(direct, entry(shown, role.name()))
			} else if role.on == a.follow(r, "organization") && covers(role, r.kind) {
				indirect = append(indirect, entry(shown, role.name()))
			}
		}
	}
	return direct, indirect
}

// covers reports whether a role on an organization reaches its objects of a kind.
func covers(role *row, k *kind) bool {
	switch role.name() {
	case "Auditor":
		return true
	case "Member", "Read":
		return false
	}
	isKindsAdmin := definitionName(role.on.kind, role.name()) == "Organization "+k.model()+" Admin"
	return isKindsAdmin || slices.Contains(k.Roles, role.name())
}

func (a *aap) accessView(user, r *row) object {
	direct, indirect := a.access(user, r)
	return merged(a.view(user), object{"summary_fields": object{"direct_access": direct, "indirect_access": indirect}})
}

// roleSummary is what summary_fields says about access.
func (a *aap) roleSummary(r *row) object {
	switch {
	case r.is("roles"):
		return object{"resource_name": r.on.name(), "resource_type": r.on.kind.Type, "resource_id": r.on.id}
	case r.on != nil:
		return object{"content_object": pick(r.on.on.fields, "id", "name", "description")}
	case r.kind.Roles != nil:
		roles := object{}
		for _, role := range a.rolesOn(r) {
			roles[roleField(role.name())] = pick(role.fields, "id", "name", "description")
		}
		return object{"object_roles": roles}
	}
	return nil
}

func (a *aap) assign(k *kind, fields object) reply {
	definition := a.find("role_definitions", fields["role_definition"])
	holder := a.find(references[k.Owner], fields[k.Owner])
	for _, role := range a.all("roles") {
		if role.on.id != number(fields["object_id"]) || definitionName(role.on.kind, role.name()) != definition.name() {
			continue
		}
		refusal := a.checkGrant(holder, role, "admins")
		switch {
		case a.began == "": // the seeded grants are older than these limits, and show in both APIs
			a.enrol(holder, role)
		case refusal != nil:
			return *refusal
		}
		return reply{http.StatusCreated, a.view(a.grant(holder, role))}
	}
	return invalid("object_id", "No object of this role's kind has the id %v.", fields["object_id"])
}

func (a *aap) assignment(holder, role *row) *row {
	for _, assignment := range a.children(holder, assignmentsFor(holder)) {
		if assignment.on == role {
			return assignment
		}
	}
	return nil
}

func (a *aap) grant(holder, role *row) *row {
	if held := a.assignment(holder, role); held != nil {
		return held
	}
	name := definitionName(role.on.kind, role.name())
	definition := where(a.all("role_definitions"), func(r *row) bool { return r.name() == name })[0]
	made := a.insert(assignmentsFor(holder), object{holder.kind.Type: holder.id, "role_definition": definition.id,
		"object_id": text(role.on.id), "content_type": contentType(role.on.kind), "created_by": a.user})
	made.on = role
	return made
}

// enrol puts a user or team on a role's older list, and assigns the role unless it was on it.
func (a *aap) enrol(holder, role *row) {
	list := holder.kind.name
	if !slices.Contains(role.links[list], holder) {
		role.links[list] = union(role.links[list], holder)
		a.recordLink(false, "role", holder, role.on, role)
		a.grant(holder, role)
	}
}

// checkGrant says why a role cannot be given. For a credential, a user must be among its organization's
// admins, or on one more of its lists: users for the older API, and no other for an assignment.
func (a *aap) checkGrant(holder, role *row, list string) *reply {
	organization := a.follow(role.on, "organization")
	switch {
	case holder.is("teams") && role.on.is("organizations") && (role.name() == "Member" || role.name() == "Admin"):
		return problem("msg", "A team cannot be a member or an admin of an organization.")
	case !role.on.is("credentials"):
		return nil
	case holder.is("teams") && organization != a.follow(holder, "organization"):
		return problem("msg", "The team and the credential must be in the same organization.")
	case holder.is("users") && organization != nil && !a.belongs(holder, organization, list):
		return problem("msg", "The user is not in the credential's organization.")
	}
	return nil
}

func (a *aap) belongs(user, organization *row, list string) bool {
	return user.fields["is_superuser"] == true ||
		a.assignment(user, a.membership(organization, list)) != nil ||
		a.assignment(user, a.membership(organization, "admins")) != nil
}

// changeAccess grants or revokes a role through the older role API.
func (a *aap) changeAccess(holder, role *row, detach bool) *reply {
	if !detach {
		refusal := a.checkGrant(holder, role, "users")
		if refusal == nil {
			a.enrol(holder, role)
		}
		return refusal
	}
	role.links[holder.kind.name] = without(role.links[holder.kind.name], holder)
	a.recordLink(true, "role", holder, role.on, role)
	if held := a.assignment(holder, role); held != nil {
		a.remove(held)
	}
	return nil
}
