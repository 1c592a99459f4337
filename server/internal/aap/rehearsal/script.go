package rehearsal

import (
	"context"
	"maps"
	"net/url"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/hosts"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// script is the answer to the read of an inventory as Ansible gets it. It has the hosts and groups, but no variables.
func (s *stage) script(ctx context.Context, r ref, request api.Request) (map[string]hosts.Group, error) {
	var own []event
	elsewhere := false
	for _, e := range s.events {
		isMember := e.object.service == r.service && (e.object.collection == "hosts" || e.object.collection == "groups")
		switch {
		case e.object == r && (e.verb == synced || e.fields["host_filter"] != nil), isMember && e.inventory == "":
			return nil, errUnknown
		case isMember && e.inventory == r.id:
			own = append(own, e)
		case isMember, e.verb == synced:
			elsewhere = true
		}
	}
	if elsewhere || s.origin(r) != nil {
		// A smart or a constructed inventory draws on others.
		if inventory, _ := s.fields(ctx, r); textOf(inventory["kind"]) != "" {
			return nil, errUnknown
		}
	}
	if len(own) == 0 && s.origin(r) == nil {
		return nil, errUnaltered
	}
	if request.Query.Has("hostvars") {
		return nil, errUnknown
	}
	in, err := s.readInventory(ctx, r)
	if err != nil {
		return nil, err
	}
	for _, e := range own {
		if e.object.collection == "hosts" {
			in.playHost(e)
		} else {
			in.playGroup(e)
		}
	}
	return in.script(request.Query.Has("all")), nil
}

// inventory has hosts and groups by name.
type inventory struct {
	enabled map[string]bool // has every host
	groups  map[string]*group
}

type group struct{ hosts, children map[string]bool }

func newGroup() *group { return &group{hosts: map[string]bool{}, children: map[string]bool{}} }

// readInventory needs two scripts, since the one with all hosts does not say which are enabled.
func (s *stage) readInventory(ctx context.Context, r ref) (inventory, error) {
	in := inventory{enabled: map[string]bool{}, groups: map[string]*group{}}
	if s.origin(r) != nil {
		return in, nil
	}
	for _, query := range []url.Values{{"all": {"1"}}, nil} {
		request := r.request("script")
		request.Query = query
		reply, err := s.reads.get(ctx, request)
		if err != nil {
			return in, err
		}
		listed, err := model.Decode[map[string]hosts.Group](reply.Body)
		if err != nil {
			return in, err
		}
		delete(listed, "_meta")
		for name, members := range listed {
			for _, host := range members.Hosts {
				in.enabled[host] = query == nil
				in.group(name).hosts[host] = true
			}
			for _, child := range members.Children {
				in.group(child)
				in.group(name).children[child] = true
			}
		}
	}
	delete(in.groups, "all")
	return in, nil
}

// group gives the one of that name, which it adds if need be.
func (in inventory) group(name string) *group {
	if in.groups[name] == nil {
		in.groups[name] = newGroup()
	}
	return in.groups[name]
}

func (in inventory) playHost(e event) {
	if e.verb == gone {
		in.removeHost(e.name)
		return
	}
	if enabled, isSet := e.fields["enabled"]; isSet {
		in.enabled[e.name] = model.ValueOf(enabled).IsTrue()
	}
	if name := textOf(e.fields["name"]); name != "" && name != e.name {
		rename(in.enabled, e.name, name)
		for _, g := range in.groups {
			rename(g.hosts, e.name, name)
		}
	}
}

func (in inventory) playGroup(e event) {
	g := in.group(e.name)
	members := g.hosts
	if e.list == "children" {
		members = g.children
	}
	switch name := textOf(e.fields["name"]); {
	case e.verb == linked:
		members[e.memberName] = true
	case e.verb == unlinked:
		delete(members, e.memberName)
	case e.verb == gone:
		in.removeGroup(e.name, e.cascades)
	case name != "" && name != e.name:
		rename(in.groups, e.name, name)
		for _, parent := range in.groups {
			rename(parent.children, e.name, name)
		}
	}
}

func rename[T any](byName map[string]T, from, to string) {
	if value, has := byName[from]; has {
		delete(byName, from)
		byName[to] = value
	}
}

func (in inventory) removeHost(name string) {
	delete(in.enabled, name)
	for _, g := range in.groups {
		delete(g.hosts, name)
	}
}

// removeGroup with cascade also removes the hosts and the child groups that are then in no group.
func (in inventory) removeGroup(name string, cascade bool) {
	removed := in.group(name)
	delete(in.groups, name)
	for _, parent := range in.groups {
		delete(parent.children, name)
	}
	if !cascade {
		return
	}
	others := slices.Collect(maps.Values(in.groups))
	for host := range removed.hosts {
		if !slices.ContainsFunc(others, func(g *group) bool { return g.hosts[host] }) {
			delete(in.enabled, host)
		}
	}
	for child := range removed.children {
		if !slices.ContainsFunc(others, func(g *group) bool { return g.children[child] }) {
			in.removeGroup(child, true)
		}
	}
}

func (in inventory) script(disabledToo bool) map[string]hosts.Group {
	listed := func(names map[string]bool) []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(names)), func(host string) bool {
			enabled, exists := in.enabled[host]
			return !exists || !enabled && !disabledToo
		})
	}
	script := map[string]hosts.Group{}
	ungrouped := maps.Clone(in.enabled)
	for name, g := range in.groups {
		script[name] = hosts.Group{Hosts: listed(g.hosts), Children: slices.Sorted(maps.Keys(g.children))}
		for host := range g.hosts {
			delete(ungrouped, host)
		}
	}
	script["all"] = hosts.Group{Hosts: listed(ungrouped), Children: slices.Sorted(maps.Keys(in.groups))}
	return script
}
