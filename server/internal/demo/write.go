package demo

import (
	"cmp"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
)

const encrypted = "$encrypted$"

// check returns the fields of a body that a kind takes, or why it is refused.
// As in AWX, unknown fields are dropped in silence. old is nil for a new object.
func (a *aap) check(k *kind, old *row, body object) (object, *reply) {
	fields := pick(body, slices.Collect(maps.Keys(k.Fields))...)
	next := &row{kind: k, fields: merged(k.Fields, fields)}
	if old != nil {
		next.fields = merged(old.fields, fields)
	}
	if out := cmp.Or(a.checkFields(k, fields), a.checkWhole(next, old)); out != nil {
		return nil, out
	}
	a.encrypt(next, fields)
	return fields, nil
}

func (a *aap) checkFields(k *kind, fields object) *reply {
	for name, value := range fields {
		switch k.Fields[name].(type) {
		case string:
			if _, isText := value.(string); !isText {
				return new(invalid(name, "Not a valid string."))
			}
		case bool:
			if _, isBool := value.(bool); !isBool {
				return new(invalid(name, "Must be a valid boolean."))
			}
		}
		if into := references[name]; into != "" && value != nil && a.find(into, value) == nil {
			return new(invalid(name, "Invalid pk \"%v\" - object does not exist.", value))
		}
		if name == "variables" || strings.HasSuffix(name, "_vars") {
			if _, err := parseVariables(value); err != nil {
				return new(invalid(name, "Cannot parse as JSON or YAML."))
			}
		}
	}
	return nil
}

func (a *aap) checkWhole(next, old *row) *reply {
	k := next.kind
	for _, name := range k.Required {
		if text(next.fields[name]) == "" {
			return new(invalid(name, "This field is required."))
		}
	}
	scope := func(r *row) string { return text(r.fields[cmp.Or(k.Owner, "organization")]) }
	taken := func(r *row) bool { return r != old && r.name() == next.name() && scope(r) == scope(next) }
	switch {
	case next.name() != "" && slices.ContainsFunc(a.all(k.name), taken):
		return new(invalid("__all__", "%s with this Name already exists.", k.model()))
	case next.is("job_templates") && !slices.Contains(a.playbooks(), text(next.fields["playbook"])):
		return new(invalid("playbook", "Playbook not found for project."))
	case next.is("schedules") && occurrences(text(next.fields["rrule"]), a.now) == nil:
		return new(invalid("rrule", badRule))
	case next.is("workflow_job_template_nodes") && a.find("workflow_job_templates", next.fields["unified_job_template"]) != nil:
		return new(invalid("unified_job_template", "The demo does not nest workflows."))
	case next.is("ad_hoc_commands"):
		return a.checkModule(next.fields)
	}
	return nil
}

// encrypt discards the secrets in fields, since the demo never needs them.
func (a *aap) encrypt(next *row, fields object) {
	hide := func(in object, name string) {
		if value := text(in[name]); value != "" && value != "ASK" {
			in[name] = encrypted
		}
	}
	hide(fields, "password")
	if settings, found := fields["notification_configuration"].(object); found {
		hide(settings, "password")
		hide(settings, "token")
	}
	if kind := a.follow(next, "credential_type"); kind != nil {
		fields["kind"] = kind.fields["kind"]
		inputs, _ := fields["inputs"].(object)
		for _, input := range objects(orEmpty(kind.fields["inputs"])["fields"]) {
			if input["secret"] == true {
				hide(inputs, text(input["id"]))
			}
		}
	}
}

// create answers a POST to a list. parent holds the fields that the URL gives.
func (a *aap) create(r request, k *kind, parent object) reply {
	if r.method != http.MethodPost || k == nil || k.Required == nil {
		return r.notAllowed()
	}
	fields, refusal := a.check(k, nil, merged(r.body, parent))
	switch {
	case refusal != nil:
		return *refusal
	case k.name == "ad_hoc_commands":
		return reply{http.StatusCreated, a.view(a.queue(k.name, merged(fields, object{"name": fields["module_name"]})))}
	case strings.HasSuffix(k.name, "_assignments"):
		return a.assign(k, fields)
	}
	made := a.insert(k.name, merged(fields, object{"created_by": a.user, "modified_by": a.user}))
	a.record("create", merged(fields, object{"id": made.id}), made)
	a.tally()
	return reply{http.StatusCreated, a.view(made)}
}

func (a *aap) duplicate(r request, template *row) reply {
	r.body = merged(template.fields, object{"name": r.body["name"]})
	out := a.create(r, template.kind, nil)
	if made := a.find(template.kind.name, orEmpty(out.body)["id"]); made != nil {
		made.survey, made.links = template.survey, maps.Clone(template.links)
	}
	return out
}

func (a *aap) edit(r request, it *row) reply {
	if r.method != http.MethodPatch && r.method != http.MethodPut || it.kind.Fields == nil || it.isRun() || it.on != nil {
		return r.notAllowed()
	}
	if it.is("hosts") && r.body["inventory"] != nil && number(r.body["inventory"]) != number(it.fields["inventory"]) {
		return refuse(http.StatusForbidden, "Unable to change inventory on a host.")
	}
	fields, refusal := a.check(it.kind, it, r.body)
	if refusal != nil {
		return *refusal
	}
	if it.is("workflow_job_templates") {
		dropOtherPrompts(fields)
	}
	changes := object{}
	for name, value := range fields {
		if !reflect.DeepEqual(value, it.fields[name]) && text(value) != text(it.fields[name]) {
			changes[name] = []any{it.fields[name], value}
		}
	}
	it.fields = merged(it.fields, fields, object{"modified": a.stamp(), "modified_by": a.user})
	if len(changes) > 0 {
		a.record("update", changes, it)
	}
	a.tally()
	return ok(a.view(it))
}

// dropOtherPrompts does as AWX, which keeps these four fields of a workflow in
// one column: an edit that sets any of them erases those that it leaves out.
func dropOtherPrompts(fields object) {
	prompts := []string{"limit", "scm_branch", "job_tags", "skip_tags"}
	if !slices.ContainsFunc(prompts, func(name string) bool { return fields[name] != nil }) {
		return
	}
	for _, name := range prompts {
		if _, given := fields[name]; !given {
			fields[name] = nil
		}
	}
}

func (a *aap) destroy(r request, it *row) reply {
	using := where(a.all("unified_jobs"), func(run *row) bool { return run.active() && a.follow(run, it.kind.Type) == it })
	switch {
	case it.kind.Required == nil && !it.isRun() || it.is("instances"):
		return r.notAllowed()
	case it.active():
		return refuse(http.StatusForbidden, "Cannot delete running job resource.")
	case it.is("users") && it.id == a.user, it.fields["managed"] == true, it.is("credential_types") && a.children(it, "credentials") != nil:
		return refuse(http.StatusForbidden, "This %s is in use or built in, and cannot be deleted.", it.kind.Type)
	case using != nil:
		return reply{http.StatusConflict, object{"error": "Resource is being used by running jobs.",
			"active_jobs": each(using, func(run *row) object { return pick(run.fields, "id", "type") })}}
	case it.on != nil:
		a.revoke(it)
		return reply{status: http.StatusNoContent}
	}
	a.record("delete", pick(it.fields, "id", "name", "username", "description"), it)
	a.remove(it)
	if it.is("inventories") {
		return reply{status: http.StatusAccepted}
	}
	return reply{status: http.StatusNoContent}
}

// addTo answers a POST to a sub-list: it attaches, detaches or creates.
func (a *aap) addTo(r request, parent *row, name string) reply {
	k := a.kinds[childKind(parent, name)]
	if r.body["id"] == nil {
		if k == nil || parent.kind.Links[name] != "" {
			return r.notAllowed()
		}
		fields := object{a.parentField(parent, k): parent.id}
		if name == "ad_hoc_commands" && !parent.is("inventories") {
			fields = object{"inventory": parent.fields["inventory"], "limit": parent.name()}
		}
		return a.create(r, k, fields)
	}
	_, detach := r.body["disassociate"] // AWX acts on the key, whatever its value
	if out, found := a.changeAccess(parent, name, r.body["id"], detach); found {
		return out
	}
	other := a.find(cmp.Or(parent.kind.Links[name], name), r.body["id"])
	switch {
	case other == nil:
		return refuse(http.StatusBadRequest, "No object in %s has the id %v.", name, r.body["id"])
	case parent.is("inventories") && detach && a.follow(other, "inventory") == parent:
		return a.destroy(r, other)
	case other.kind.Links[parent.kind.name] != "" && parent.kind.Links[name] == "":
		return a.link(other, parent.kind.name, parent, detach)
	case parent.kind.Links[name] == "" || parent.isRun():
		return r.notAllowed()
	}
	return a.link(parent, name, other, detach)
}

func (a *aap) link(parent *row, name string, other *row, detach bool) reply {
	sameType := func(r *row) bool { return a.follow(r, "credential_type") == a.follow(other, "credential_type") }
	switch {
	case detach:
		parent.links[name] = without(parent.links[name], other)
	case name == "credentials" && slices.ContainsFunc(parent.links[name], sameType):
		return reply{http.StatusBadRequest, object{"error": "Cannot assign multiple " + a.follow(other, "credential_type").name() + " credentials."}}
	case reaches(other, parent):
		return reply{http.StatusBadRequest, object{"Error": "Cycle detected."}}
	default:
		parent.links[name] = append(without(parent.links[name], other), other)
	}
	a.recordLink(detach, name, parent, other)
	return reply{status: http.StatusNoContent}
}

func reaches(from, to *row) bool {
	for _, rows := range from.links {
		if slices.ContainsFunc(rows, func(next *row) bool { return reaches(next, to) }) {
			return true
		}
	}
	return from == to
}

// record adds an entry to the activity stream.
func (a *aap) record(operation string, changes object, about ...*row) *row {
	for _, name := range []string{"password", "inputs"} {
		if changes[name] != nil {
			changes[name] = "hidden"
		}
	}
	entry := a.insert("activity_stream", object{"timestamp": a.stamp(), "operation": operation, "changes": changes, "actor": a.user, "object1": "setting"})
	if entry.about = about; len(about) > 0 {
		entry.fields["object1"] = about[0].kind.Type
	}
	return entry
}

func (a *aap) recordLink(detach bool, association string, about ...*row) {
	operation := map[bool]string{false: "associate", true: "disassociate"}[detach]
	one, two := about[0], about[1]
	entry := a.record(operation, object{"action": operation, "object1": one.kind.Type, "object1_pk": one.id, "object2": two.kind.Type, "object2_pk": two.id}, about...)
	entry.fields["object2"], entry.fields["object_association"] = two.kind.Type, association
}
