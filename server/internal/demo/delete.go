package demo

import (
	"maps"
	"net/http"
	"slices"
)

func (a *aap) destroy(r request, it *row) reply {
	inUse := it.is("credential_types") && a.children(it, "credentials") != nil
	switch {
	case it.kind.Required == nil && !it.isRun() && it.kind.Runs == "", it.is("instances"), it.is("labels"):
		return r.notAllowed()
	case it.active():
		return refuse(http.StatusForbidden, "Cannot delete running job resource.")
	case it.is("users") && it.id == a.user, it.fields["managed"] == true, inUse:
		return refuse(http.StatusForbidden, "This %s is in use or built in, and cannot be deleted.", it.kind.Type)
	case a.runsUsing(it) != nil:
		runs := each(a.runsUsing(it), func(run *row) object { return pick(run.fields, "id", "type") })
		body := object{"error": "Resource is being used by running jobs.", "active_jobs": runs}
		return reply{http.StatusConflict, body}
	case it.on != nil:
		a.remove(it)
	case it.is("groups"):
		a.record("delete", a.logged(it), it)
		a.removeGroup(it, a.removeBranch)
	default:
		a.discard(it)
	}
	if it.is("inventories") {
		return reply{status: http.StatusAccepted}
	}
	return noContent
}

// runsUsing returns the unfinished runs that keep an object from being deleted.
func (a *aap) runsUsing(it *row) []*row {
	return where(a.all("unified_jobs"), func(run *row) bool {
		switch {
		case !run.active():
			return false
		case it.is("hosts"), it.is("inventories"):
			inventory := it
			if it.is("hosts") {
				inventory = a.follow(it, "inventory")
			}
			return !run.is("workflow_jobs") && pointsTo(run, "inventory", inventory)
		case it.is("organizations"), it.kind.Runs != "":
			return pointsTo(run, it.kind.Type, it)
		}
		return false
	})
}

// discard deletes an object, and says so in the activity stream.
func (a *aap) discard(it *row) {
	a.record("delete", a.logged(it), it)
	a.remove(it)
}

// removeGroup deletes a group in some way, and hands the members that are left to its parents.
func (a *aap) removeGroup(group *row, remove func(*row)) {
	parents := a.holders(group, "groups", "children")
	remove(group)
	for _, parent := range parents {
		for name, members := range group.links {
			parent.links[name] = union(parent.links[name], where(members, a.exists)...)
		}
	}
}

// removeBranch deletes a group with the hosts and groups below it that no other group holds.
// They leave nothing in the activity stream.
func (a *aap) removeBranch(group *row) {
	a.remove(group)
	for _, host := range group.links["hosts"] {
		if a.holders(host, "groups", "hosts") == nil {
			a.remove(host)
		}
	}
	for _, child := range group.links["children"] {
		if a.holders(child, "groups", "children") == nil {
			a.removeBranch(child)
		}
	}
}

// remove deletes an object with what it owns, and empties all that points to it.
func (a *aap) remove(gone *row) {
	if !a.exists(gone) {
		return
	}
	for _, name := range []string{gone.kind.name, gone.kind.Family} {
		a.rows[name] = without(a.rows[name], gone)
	}
	a.removeDependents(gone)
	var fields []string
	for field, list := range references {
		if gone.in(list) {
			fields = append(fields, field)
		}
	}
	for _, list := range slices.Sorted(maps.Keys(a.kinds)) {
		if list == "job_events" && gone.is("hosts") { // events keep a dead host's id
			continue
		}
		for _, r := range a.all(list) {
			a.release(r, gone, fields)
		}
	}
}

// removeDependents deletes or ends what goes with an object without being owned by it.
func (a *aap) removeDependents(gone *row) {
	switch {
	case gone.is("workflow_job_template_nodes"):
		approval := a.find("workflow_approval_templates", gone.fields["unified_job_template"])
		if approval != nil {
			a.discard(approval)
		}
	case gone.is("workflow_approval_templates"):
		for _, waiting := range where(a.children(gone, "workflow_approvals"), (*row).active) {
			a.decide(waiting, false)
		}
	case gone.kind.Family != "":
		for _, label := range gone.links["labels"] {
			a.dropIfUnused(label)
		}
	}
}

// release cuts a row's ties to a deleted object, and deletes the row if it needs them.
func (a *aap) release(r, gone *row, fields []string) {
	for name, others := range r.links {
		if slices.Contains(others, gone) {
			r.links[name] = without(others, gone)
		}
	}
	fields = slices.DeleteFunc(slices.Clone(fields), func(field string) bool { return !pointsTo(r, field, gone) })
	owned := slices.ContainsFunc(fields, func(field string) bool {
		return field == r.kind.Owner || slices.Contains(r.kind.Needs, field)
	})
	switch {
	case owned && r.kind.Required != nil && r.on == nil && !gone.is("inventories") && a.exists(r):
		a.discard(r)
	case owned || r.on == gone:
		a.remove(r)
	default:
		for _, field := range fields {
			r.fields[field] = nil
		}
	}
}

// usersOf returns all that has an object attached.
func (a *aap) usersOf(it *row) (users []*row) {
	for list, k := range a.kinds {
		if k.Links[it.kind.name] != "" {
			users = append(users, a.holders(it, list, it.kind.name)...)
		}
	}
	return users
}

// dropIfUnused deletes a label that has lost its last use.
func (a *aap) dropIfUnused(label *row) {
	if a.exists(label) && a.usersOf(label) == nil {
		a.discard(label)
	}
}
