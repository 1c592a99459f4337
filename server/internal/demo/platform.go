package demo

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// platform answers the paths that are no list and no object.
func (a *aap) platform(r request) (reply, bool) {
	if slug, found := strings.CutPrefix(r.path, "settings/"); found {
		return a.settings(r, strings.TrimSuffix(slug, "/")), true
	}
	if id, found := strings.CutPrefix(r.path, "tokens/"); found && r.method != http.MethodGet {
		return a.writeToken(r, id), true
	}
	switch r.method + " " + r.path {
	case "GET ":
		links := object{"me": root + "me/"}
		for list := range a.kinds {
			links[list] = root + list + "/"
		}
		return ok(links), true
	case "GET me/":
		return a.list(r, []*row{a.find("users", a.user)}), true
	case "GET ping/":
		return ok(a.ping()), true
	case "GET config/":
		return ok(object{"version": version, "time_zone": "UTC", "license_info": object{
			"license_type": "open", "valid_key": true, "subscription_name": "Demo", "product_name": "AWX"}}), true
	case "POST config/":
		return reply{http.StatusBadRequest, object{"error": "The demo takes no subscription."}}, true
	case "GET analytics/":
		return ok(object{"reports": root + "analytics/reports/"}), true
	case "GET dashboard/":
		return ok(a.dashboard()), true
	case "GET metrics/":
		return a.metrics(r), true
	case "GET mesh_visualizer/":
		nodes := a.all("instances")
		return ok(object{
			"nodes": each(nodes, func(node *row) object {
				return pick(node.fields, "id", "hostname", "node_type", "node_state", "enabled")
			}),
			"links": each(nodes[1:], func(node *row) object {
				return object{"source": nodes[0].name(), "target": node.name(), "link_state": "established"}
			}),
		}), true
	case "POST schedules/preview/":
		return a.previewRule(text(r.body["rrule"])), true
	case "POST bulk/job_launch/":
		return a.launchMany(r), true
	case "POST bulk/host_create/":
		return a.createHosts(r), true
	case "POST bulk/host_delete/":
		return a.deleteHosts(r), true
	}
	return reply{}, false
}

func count(rows []*row, field string, value any) int {
	return len(where(rows, func(r *row) bool { return r.fields[field] == value }))
}

// tally brings up to date the fields that follow from other objects or from the time.
func (a *aap) tally() {
	for _, inventory := range a.all("inventories") {
		hosts, sources := a.children(inventory, "hosts"), a.children(inventory, "inventory_sources")
		failing := count(hosts, "has_active_failures", true)
		maps.Copy(inventory.fields, object{
			"total_hosts": len(hosts), "total_groups": len(a.children(inventory, "groups")),
			"hosts_with_active_failures": failing, "has_active_failures": failing > 0,
			"total_inventory_sources": len(sources), "has_inventory_sources": sources != nil,
			"inventory_sources_with_failures": count(sources, "last_job_failed", true),
		})
	}
	load := func(r *row, capacity, running int) {
		maps.Copy(r.fields, object{"capacity": capacity, "jobs_running": running, "consumed_capacity": 6 * running,
			"percent_capacity_remaining": 100 * max(0, capacity-6*running) / max(1, capacity)})
	}
	for _, node := range a.all("instances") {
		runs, _ := a.sublist(node, "jobs")
		load(node, number(node.fields["capacity"]), count(runs, "status", "running"))
		if node.fields["node_state"] == "ready" {
			node.fields["last_seen"], node.fields["last_health_check"] = a.stamp(), a.stamp()
		} else if node.fields["errors"] != "" && node.fields["last_seen"] == nil {
			node.fields["last_seen"] = a.stamp()
		}
	}
	for _, group := range a.all("instance_groups") {
		capacity, running := 0, 0
		for _, node := range group.links["instances"] {
			capacity += number(node.fields["capacity"])
			running += number(node.fields["jobs_running"])
		}
		load(group, capacity, running)
		group.fields["instances"] = len(group.links["instances"])
	}
	for _, schedule := range a.all("schedules") {
		if schedule.fields["dtstart"] == nil {
			reschedule(schedule, a.now)
		}
	}
}

func (a *aap) ping() object {
	return object{
		"ha": true, "version": version, "active_node": "control-1",
		"instances": each(a.all("instances"), func(node *row) object {
			shown := pick(node.fields, "node_type", "capacity", "version")
			return merged(shown, object{"node": node.name(), "heartbeat": node.fields["last_seen"]})
		}),
		"instance_groups": each(a.all("instance_groups"), func(group *row) object {
			names := each(group.links["instances"], (*row).name)
			return merged(pick(group.fields, "name", "capacity"), object{"instances": names})
		}),
	}
}

func (a *aap) dashboard() object {
	out := object{}
	for _, list := range []string{
		"inventories", "hosts", "groups", "projects", "users", "organizations", "teams", "credentials", "job_templates",
	} {
		out[list] = object{"url": root + list + "/", "total": len(a.all(list))}
	}
	out["hosts"].(object)["failed"] = count(a.all("hosts"), "has_active_failures", true)
	out["projects"].(object)["failed"] = count(a.all("projects"), "last_job_failed", true)
	out["inventories"].(object)["job_failed"] = count(a.all("inventories"), "has_active_failures", true)
	return out
}

func (a *aap) metrics(r request) reply {
	gauges := map[string]int{
		"awx_running_jobs_total": count(a.all("unified_jobs"), "status", "running"),
		"awx_pending_jobs_total": count(a.all("unified_jobs"), "status", "pending"),
		"awx_inventories_total":  len(a.all("inventories")),
		"awx_users_total":        len(a.all("users")),
	}
	samples, asText := object{}, ""
	for _, name := range slices.Sorted(maps.Keys(gauges)) {
		samples[name] = object{"type": "gauge", "samples": []object{{"labels": object{}, "value": gauges[name]}}}
		asText += fmt.Sprintf("# TYPE %s gauge\n%[1]s %d\n", name, gauges[name])
	}
	if strings.Contains(cmp.Or(r.query.Get("format"), r.accept), "json") {
		return ok(samples)
	}
	return ok(plain(asText))
}

func (a *aap) settings(r request, slug string) reply {
	category := a.world.Settings[slug]
	switch {
	case slug == "" && r.method == http.MethodGet:
		var results []object
		for _, slug := range slices.Sorted(maps.Keys(a.world.Settings)) {
			results = append(results, object{"url": root + "settings/" + slug + "/", "slug": slug, "name": slug})
		}
		return ok(object{"count": len(results), "next": nil, "previous": nil, "results": results})
	case (slug == "all" || slug == "changed") && r.method == http.MethodGet:
		return ok(merged(slices.Collect(maps.Values(a.world.Settings))...))
	case category == nil:
		return refuse(http.StatusNotFound, "Not found.")
	case r.method == http.MethodPatch:
		for name, value := range pick(r.body, slices.Collect(maps.Keys(category))...) {
			a.record("update", object{name: []any{category[name], value}})
			category[name] = value
		}
	case r.method != http.MethodGet:
		return r.notAllowed()
	}
	return ok(category)
}
