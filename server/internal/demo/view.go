package demo

import (
	"slices"
	"strings"
)

// view is an object as the API shows it.
func (a *aap) view(r *row) object {
	out, related, summary := merged(r.fields), object{}, object{}
	for field := range r.fields {
		if other := a.follow(r, field); other != nil {
			related[field] = other.url()
			summary[field] = briefAs(field, other)
		}
	}
	// AWX shows these in summary_fields alone.
	for _, field := range []string{
		"actor", "created_by", "modified_by", "approved_or_denied_by", "source_workflow_job", "schedule",
		"current_update", "last_update",
	} {
		delete(out, field)
	}
	for _, field := range r.kind.Hidden {
		delete(out, field)
	}
	if r.kind.Runs != "" {
		delete(out, "last_job")
		out["next_job_run"] = a.nextRun(r)
	}
	if r.syncs() {
		out["last_updated"] = r.fields["last_job_run"]
		out["last_update_failed"] = r.fields["last_job_failed"]
	}
	for name := range r.kind.Links {
		related[name] = r.url() + name + "/"
		if strings.HasSuffix(name, "_nodes") {
			out[name] = each(r.links[name], func(node *row) int { return node.id })
		}
	}
	for _, name := range r.kind.Lists {
		related[name] = r.url() + name + "/"
	}
	if r.kind.Links["labels"] != "" && r.fields["extra_data"] == nil {
		summary["labels"] = counted(r.links["labels"])
	}
	switch r.kind.name {
	case "job_templates", "jobs":
		summary["credentials"] = each(r.links["credentials"], brief)
		if r.fields["project"] == nil {
			out["playbook"] = "" // it is kept, and comes back with a project
		}
	case "hosts":
		summary["groups"] = counted(a.holders(r, "groups", "hosts"))
	case "job_host_summaries":
		if template := a.follow(a.follow(r, "job"), "job_template"); template != nil {
			summary["job"] = merged(orEmpty(summary["job"]), object{
				"job_template_id": template.id, "job_template_name": template.name(),
			})
		}
	case "schedules":
		inventory := a.follow(a.follow(r, "unified_job_template"), "inventory")
		if summary["inventory"] == nil && inventory != nil {
			summary["inventory"] = brief(inventory)
		}
	}
	if r.survey != nil {
		summary["survey"] = object{"title": r.survey["name"], "description": r.survey["description"]}
	}
	if user := a.follow(r, "created_by"); user != nil && r.isRun() {
		out["launched_by"] = object{"id": user.id, "name": user.name(), "type": "user", "url": user.url()}
	}
	if workflow := a.follow(r, "source_workflow_job"); workflow != nil && r.is("workflow_approvals") {
		summary["workflow_job"] = brief(workflow)
		if template := a.follow(workflow, "workflow_job_template"); template != nil {
			summary["workflow_job_template"] = brief(template)
		}
	}
	for _, other := range where(r.about, a.exists) {
		summary[other.kind.Type] = []object{brief(other)}
	}
	if len(r.kind.Fields) > 0 || r.isRun() {
		may := !a.readOnly
		summary["user_capabilities"] = object{
			"edit": may && !r.isRun(), "delete": may, "start": may && (r.isRun() || r.kind.Runs != ""),
		}
	}
	out["related"], out["summary_fields"] = related, merged(summary, a.roleSummary(r))
	return out
}

func counted(rows []*row) object { return object{"count": len(rows), "results": each(rows, brief)} }

// each maps rows to a list that is never null in JSON.
func each[T any](rows []*row, f func(*row) T) []T {
	out := make([]T, len(rows))
	for i, r := range rows {
		out[i] = f(r)
	}
	return out
}

// holders returns the rows of a list that have r attached under a name.
func (a *aap) holders(r *row, list, name string) []*row {
	return where(a.all(list), func(holder *row) bool { return slices.Contains(holder.links[name], r) })
}

// childKind gives the list that a sub-list's rows are from.
func childKind(parent *row, name string) string {
	switch {
	case name == "workflow_nodes" && parent.isRun():
		return "workflow_job_nodes"
	case name == "workflow_nodes":
		return "workflow_job_template_nodes"
	case name == "events":
		return "job_events"
	case name == "input_sources":
		return "credential_input_sources"
	}
	return name
}

// routed reports whether AWX has a URL for a sub-list. Filters can follow more of them.
func (a *aap) routed(r *row, name string) bool {
	return r.kind.Links[name] != "" || slices.Contains(r.kind.Lists, name) || a.kinds[childKind(r, name)] == nil
}

// sublist returns the rows of a list below an object.
func (a *aap) sublist(r *row, name string) (rows []*row, found bool) {
	if rows, found := a.accessRows(r, name); found {
		return rows, true
	}
	switch list := childKind(r, name); {
	case r.kind.Links[name] != "":
		return r.links[name], true
	case name == "activity_stream":
		// An inventory's history has that of its hosts and groups.
		concerns := func(other *row) bool {
			return other == r || (other.is("hosts") || other.is("groups")) && a.follow(other, "inventory") == r
		}
		return where(a.all(name), func(entry *row) bool {
			return slices.ContainsFunc(entry.about, concerns) || a.follow(entry, "actor") == r
		}), true
	case name == "all_hosts" && r.is("groups"):
		return where(a.all("hosts"), func(host *row) bool { return contains(r, host) }), true
	case name == "all_groups" && r.is("hosts"):
		return where(a.all("groups"), func(group *row) bool { return contains(group, r) }), true
	case name == "parents" && r.is("groups"):
		return a.holders(r, "groups", "children"), true
	case name == "root_groups" && r.is("inventories"):
		isRoot := func(group *row) bool { return a.holders(group, "groups", "children") == nil }
		return where(a.children(r, "groups"), isRoot), true
	case name == "scm_inventory_sources" && r.is("projects"):
		return a.pointing("inventory_sources", "source_project", r), true
	case name == "slice_workflow_jobs" && r.is("job_templates"):
		return a.children(r, "workflow_jobs"), true
	case name == "jobs" && r.is("schedules"):
		return a.children(r, "unified_jobs"), true
	case name == "credentials" && r.fields["source"] != nil:
		return without([]*row{a.follow(r, "credential")}, nil), true
	case name == "jobs" && r.is("instances"):
		ranHere := func(run *row) bool { return run.fields["execution_node"] == r.name() }
		return where(a.all("unified_jobs"), ranHere), true
	case a.kinds[list] == nil:
		return nil, false
	case a.kinds[list].Links[r.kind.name] != "":
		return a.holders(r, list, r.kind.name), true
	default:
		return a.children(r, list), true
	}
}

// contains reports whether a host or group is in a group, at any depth.
func contains(group, member *row) bool {
	return slices.Contains(group.links["hosts"], member) ||
		slices.ContainsFunc(group.links["children"], func(child *row) bool { return contains(child, member) })
}
