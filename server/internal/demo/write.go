package demo

import (
	"net/http"
	"slices"
	"strings"
)

// create answers a POST to a list. fixed holds the fields that the URL gives.
// attach, if there is one, ties the new object to the URL's, or says why it cannot be.
func (a *aap) create(r request, k *kind, fixed object, attach func(*row) *reply) reply {
	if r.method != http.MethodPost || k == nil || k.Required == nil {
		return r.notAllowed()
	}
	fields, refusal := a.check(k, nil, merged(r.body, fixed))
	switch {
	case refusal != nil:
		return *refusal
	case k.name == "ad_hoc_commands":
		return reply{http.StatusCreated, a.view(a.queue(k.name, fields))}
	case strings.HasSuffix(k.name, "_assignments"):
		return a.assign(k, fields)
	}
	made := a.add(k, fields)
	owner := a.find("users", r.body["user"])
	if made.is("credentials") && owner != nil && owner.fields["is_superuser"] != true {
		a.enrol(owner, a.membership(made, "admins"))
	}
	a.tally()
	shown := a.view(made) // AWX replies with the object as it was before the link
	if attach != nil {
		refusal = attach(made)
	}
	if refusal != nil {
		a.discard(made)
		return *refusal
	}
	return reply{http.StatusCreated, shown}
}

// add stores a new object for the current user.
func (a *aap) add(k *kind, fields object) *row {
	made := a.insert(k.name, merged(fields, a.signature(k, "created_by", "modified_by")))
	a.record("create", a.logged(made), made)
	a.saved(made, k.Fields)
	return made
}

// signature names the current user in some fields. Nodes and users have no such fields.
func (a *aap) signature(k *kind, names ...string) object {
	fields := object{}
	if k.name != "workflow_job_template_nodes" && k.name != "users" {
		for _, name := range names {
			fields[name] = a.user
		}
	}
	return fields
}

func (a *aap) edit(r request, it *row) reply {
	editable := it.kind.Fields != nil && !it.isRun() && it.on == nil
	switch {
	case r.method != http.MethodPatch && r.method != http.MethodPut || !editable:
		return r.notAllowed()
	case r.method == http.MethodPut:
		r.body = merged(it.kind.Fields, r.body)
	}
	fields, refusal := a.check(it.kind, it, r.body)
	if refusal != nil {
		return *refusal
	}
	a.update(it, fields)
	a.tally()
	return ok(a.view(it))
}

// update stores an edit. One that changes nothing still moves modified.
func (a *aap) update(it *row, fields object) {
	before := it.fields
	it.fields = merged(before, fields, object{"modified": a.stamp()})
	changes := a.changes(it, before)
	if len(changes) > 0 {
		it.fields = merged(it.fields, a.signature(it.kind, "modified_by"))
		a.record("update", changes, it)
	}
	a.saved(it, before)
}

// saved does what AWX does by itself when an object is stored.
func (a *aap) saved(it *row, before object) {
	changed := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return it.fields[name] != before[name] })
	}
	switch {
	case it.prompts() && changed("webhook_service"):
		it.hook = ""
		if it.fields["webhook_service"] != "" {
			it.hook = newKey()
		}
	case it.is("projects") && it.syncs() && changed("scm_type", "scm_url", "scm_branch", "scm_refspec"):
		a.start(it, config{}, nil)
	case it.is("schedules"):
		reschedule(it, a.now)
	case it.is("workflow_job_template_nodes") && changed("unified_job_template"):
		approval := a.find("workflow_approval_templates", before["unified_job_template"])
		if approval != nil {
			a.discard(approval)
		}
	}
}

// replaceVariables answers variable_data/, where even a PATCH replaces them all, with JSON.
func (a *aap) replaceVariables(r request, it *row) reply {
	if r.method != http.MethodPatch && r.method != http.MethodPut {
		return r.notAllowed()
	}
	a.update(it, object{"variables": asJSON(merged(r.body))})
	return ok(merged(r.body))
}

// addApproval makes a node an approval, in place of what it ran.
func (a *aap) addApproval(r request, node *row) reply {
	k := a.kinds["workflow_approval_templates"]
	fields, refusal := a.tidy(k, r.body)
	if refusal != nil {
		return *refusal
	}
	if text(fields["name"]) == "" {
		return invalid("name", "This field is required.")
	}
	approval := a.add(k, fields)
	modified := node.fields["modified"]
	a.update(node, object{"unified_job_template": approval.id})
	node.fields["modified"] = modified
	return reply{http.StatusCreated, a.view(approval)}
}
