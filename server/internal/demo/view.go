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
			related[field], summary[field] = other.url(), brief(other)
		}
	}
	// AWX shows these in summary_fields alone.
	for _, field := range []string{"actor", "created_by", "modified_by", "approved_or_denied_by", "source_workflow_job", "schedule"} {
		delete(out, field)
	}
	for name := range r.kind.Links {
		related[name] = r.url() + name + "/"
		if strings.HasSuffix(name, "_nodes") {
			out[name] = each(r.links[name], func(node *row) int { return node.id })
		}
	}
	if r.is("job_templates") || r.is("jobs") {
		summary["credentials"] = each(r.links["credentials"], brief)
		summary["labels"] = counted(r.links["labels"])
	}
	if r.is("hosts") {
		summary["groups"] = counted(a.holders(r, "groups", "hosts"))
	}
	if user := a.follow(r, "created_by"); user != nil && r.isRun() {
		out["launched_by"] = object{"id": user.id, "name": user.name(), "type": "user", "url": user.url()}
	}
	if workflow := a.follow(r, "source_workflow_job"); workflow != nil && r.is("workflow_approvals") {
		summary["workflow_job"] = brief(workflow)
	}
	for _, other := range r.about {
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

// brief is an object as summary_fields shows it.
func brief(r *row) object {
	out := pick(r.fields, "id", "name", "username", "description", "kind", "status", "failed", "elapsed", "finished", "total_hosts", "role_field")
	if r.isRun() {
		out["type"] = r.kind.Type
	}
	if r.kind.Runs != "" {
		out["unified_job_type"] = strings.TrimSuffix(r.kind.Runs, "s")
	}
	if r.is("inventories") {
		out["organization_id"] = r.fields["organization"]
	}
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

// sublist returns the rows of a list below an object.
func (a *aap) sublist(r *row, name string) (rows []*row, found bool) {
	if rows, found := a.accessRows(r, name); found {
		return rows, true
	}
	switch list := childKind(r, name); {
	case r.kind.Links[name] != "":
		return r.links[name], true
	case name == "activity_stream":
		return where(a.all(name), func(entry *row) bool { return slices.Contains(entry.about, r) || a.follow(entry, "actor") == r }), true
	case name == "all_hosts" && r.is("groups"):
		return where(a.all("hosts"), func(host *row) bool { return contains(r, host) }), true
	case name == "all_groups" && r.is("hosts"):
		return where(a.all("groups"), func(group *row) bool { return contains(group, r) }), true
	case name == "jobs" && r.is("instances"):
		return where(a.all("unified_jobs"), func(run *row) bool { return run.fields["execution_node"] == r.name() }), true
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

// script is an inventory as Ansible reads it, with its enabled hosts only.
func (a *aap) script(inventory *row) object {
	enabled := func(hosts []*row) []string {
		return each(where(hosts, func(host *row) bool { return host.fields["enabled"] == true }), (*row).name)
	}
	groups := a.children(inventory, "groups")
	ungrouped := where(a.children(inventory, "hosts"), func(host *row) bool { return a.holders(host, "groups", "hosts") == nil })
	out := object{"all": object{"hosts": enabled(ungrouped), "children": each(groups, (*row).name), "vars": variables(inventory.fields["variables"])}}
	for _, group := range groups {
		out[group.name()] = object{"hosts": enabled(group.links["hosts"]), "children": each(group.links["children"], (*row).name), "vars": variables(group.fields["variables"])}
	}
	return out
}
