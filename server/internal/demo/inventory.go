package demo

import (
	"cmp"
	"net/url"
	"slices"
)

func byName(rows []*row) []*row {
	return slices.SortedFunc(slices.Values(rows), func(x, y *row) int { return cmp.Compare(x.name(), y.name()) })
}

func enabled(host *row) bool { return host.fields["enabled"] == true }

// script is an inventory as Ansible reads it. Empty parts are left out.
func (a *aap) script(inventory *row, query url.Values) object {
	hosts := byName(a.children(inventory, "hosts"))
	if query.Get("all") == "" {
		hosts = where(hosts, enabled)
	}
	entry := func(owner *row, members, children []*row) object {
		out := object{}
		members = where(members, func(host *row) bool { return enabled(host) || query.Get("all") != "" })
		if members != nil || owner == inventory {
			out["hosts"] = each(members, (*row).name)
		}
		if len(children) > 0 {
			out["children"] = each(children, (*row).name)
		}
		if vars := variables(owner.fields["variables"]); len(vars) > 0 {
			out["vars"] = vars
		}
		return out
	}
	groups := byName(a.children(inventory, "groups"))
	out := object{"all": entry(inventory, ungrouped(hosts, groups), groups)}
	for _, group := range groups {
		if shown := entry(group, group.links["hosts"], group.links["children"]); len(shown) > 0 {
			out[group.name()] = shown
		}
	}
	if query.Get("hostvars") != "" {
		vars := object{}
		for _, host := range hosts {
			vars[host.name()] = scriptVariables(host, query.Get("towervars") != "")
		}
		out["_meta"] = object{"hostvars": vars}
	}
	return out
}

func scriptVariables(host *row, withIdentity bool) object {
	vars := variables(host.fields["variables"])
	if withIdentity {
		for _, prefix := range []string{"remote_host_", "remote_tower_"} {
			vars[prefix+"enabled"] = text(host.fields["enabled"])
			vars[prefix+"id"] = host.id
		}
	}
	return vars
}

func ungrouped(hosts, groups []*row) []*row {
	grouped := map[*row]bool{}
	for _, group := range groups {
		for _, host := range group.links["hosts"] {
			grouped[host] = true
		}
	}
	return where(hosts, func(host *row) bool { return !grouped[host] })
}
