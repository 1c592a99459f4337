package undo

import (
	"cmp"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// takeStructure captures the links that an object's own lists do not show, or show only at great cost.
func (c *capture) takeStructure(o *object, row fields) error {
	switch {
	case o.Kind == hosts:
		return c.takeGroupsOf(o, row)
	case o.Kind == nodes:
		return c.takeEdges(o, row)
	case o.Kind == inventories && row["kind"] != "smart":
		return c.takeMemberships(o)
	}
	return nil
}

func (c *capture) takeGroupsOf(host *object, row fields) error {
	holders, err := c.groupsOf(row)
	for _, group := range holders {
		c.addLink(hosts, Ref{groups, text(group["id"])}, nameOf(group), host.Ref, host.Name)
	}
	return err
}

// groupsOf lists the groups that hold a host directly. Its row names the first few.
func (s source) groupsOf(host fields) ([]fields, error) {
	known := summary(host, groups)
	first, _ := known["results"].([]any)
	if text(known["count"]) != text(len(first)) {
		return s.rows(Ref{hosts, text(host["id"])}.path() + "groups/")
	}
	rows := make([]fields, len(first))
	for i, group := range first {
		rows[i], _ = group.(fields)
	}
	return rows, nil
}

// nodesBeside reads all the nodes of a node's workflow, since an edge is listed only on its parent.
func (s source) nodesBeside(node fields) ([]fields, error) {
	return lookup.Once(s.reader, "nodes of "+text(node["workflow_job_template"]), func() ([]fields, error) {
		return s.rows(listPath(nodes), "workflow_job_template", text(node["workflow_job_template"]))
	})
}

// edgesOf lists the edges among the nodes of a workflow.
func edgesOf(rows []fields) (found []*link) {
	names := map[string]string{}
	for _, row := range rows {
		names[text(row["id"])] = nameOf(row)
	}
	for _, row := range rows {
		for _, list := range model.Edges {
			children, _ := row[list].([]any)
			for _, child := range children {
				key := linkKey{Ref{nodes, text(row["id"])}, list, Ref{nodes, text(child)}}
				found = append(found, &link{linkKey: key, OwnerName: nameOf(row), MemberName: names[text(child)]})
			}
		}
	}
	return found
}

func (c *capture) takeEdges(node *object, row fields) error {
	rows, err := c.nodesBeside(row)
	for _, edge := range edgesOf(rows) {
		if edge.Owner == node.Ref || edge.Member == node.Ref {
			c.addLink(edge.List, edge.Owner, edge.OwnerName, edge.Member, edge.MemberName)
		}
	}
	return err
}

// takeMemberships reads in one request which hosts and groups of an inventory are in which groups.
func (c *capture) takeMemberships(inventory *object) error {
	refs := map[string]map[string]Ref{}
	for _, kind := range []string{groups, hosts} {
		rows, err := c.related(inventory, relation{kind, "inventory"})
		if err != nil {
			return err
		}
		refs[kind] = map[string]Ref{}
		for _, row := range rows {
			refs[kind][nameOf(row)] = Ref{kind, text(row["id"])}
		}
	}
	type members struct{ Hosts, Children []string }
	script, err := lookup.Get[map[string]members](c.reader, inventory.path()+"script/", "all", "1")
	for name, group := range refs[groups] {
		for list, names := range map[string][]string{hosts: script[name].Hosts, "children": script[name].Children} {
			for _, member := range names {
				if ref, known := refs[references[list]][member]; known {
					c.addLink(list, group, name, ref, member)
				}
			}
		}
	}
	return err
}

// takeGroupTree captures a group with the child groups and the hosts that are in no other, which go with it.
func (c *capture) takeGroupTree(root fields) error {
	for level := []fields{root}; len(level) > 0; {
		err := each(level, func(_ int, group fields) error { return c.take(groups, group, false) })
		if err != nil {
			return err
		}
		level, err = c.orphans("children", func(child fields) ([]fields, error) {
			return c.source.rows(listPath(groups), "children", text(child["id"]))
		})
		if err != nil {
			return err
		}
	}
	orphans, err := c.orphans(hosts, c.groupsOf)
	return cmp.Or(err, each(orphans, func(_ int, host fields) error { return c.take(hosts, host, true) }))
}

// orphans lists the members of the captured groups that no other group holds.
func (c *capture) orphans(list string, holdersOf func(fields) ([]fields, error)) ([]fields, error) {
	var candidates []fields
	seen := map[Ref]bool{}
	for group := range c.objects {
		rows, err := c.source.rows(group.path() + list + "/") // read already
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			member := memberRef(list, row)
			if !seen[member] && c.objects[member] == nil {
				candidates = append(candidates, row)
			}
			seen[member] = true
		}
	}
	stays := func(group fields) bool { return c.objects[Ref{groups, text(group["id"])}] == nil }
	err := each(candidates, func(i int, member fields) error {
		holders, err := holdersOf(member)
		if slices.ContainsFunc(holders, stays) {
			candidates[i] = nil
		}
		return err
	})
	return slices.DeleteFunc(candidates, func(row fields) bool { return row == nil }), err
}

// adoptions are the links that AAP adds when it deletes a group: its members that stay move up to its parents.
func (c *capture) adoptions(found *record) ([]*link, error) {
	goes := func(ref Ref) bool { return c.rows[ref] != nil }
	var added []*link
	seen := map[linkKey]bool{}
	for _, up := range found.Links {
		if up.List != "children" || goes(up.Owner) || !goes(up.Member) {
			continue
		}
		for _, down := range found.Links {
			key := linkKey{up.Owner, down.List, down.Member}
			if down.Owner == up.Member && !goes(down.Member) && !seen[key] {
				seen[key] = true
				added = append(added, &link{
					linkKey: key, OwnerName: up.OwnerName, MemberName: down.MemberName, After: true,
				})
			}
		}
	}
	present, err := c.linked(added)
	return slices.DeleteFunc(added, func(l *link) bool { return present[l.linkKey] != nil }), err
}

// linked reads the member's row for each of the links that AAP has.
func (s source) linked(links []*link) (map[linkKey]fields, error) {
	var lists []linkKey
	wanted := map[linkKey][]string{}
	for _, l := range links {
		list := linkKey{Owner: l.Owner, List: l.List}
		if wanted[list] == nil {
			lists = append(lists, list)
		}
		wanted[list] = append(wanted[list], l.Member.ID)
	}
	members := make([]map[string]fields, len(lists))
	err := each(lists, func(i int, list linkKey) (err error) {
		members[i], err = s.members(list.Owner, list.List, wanted[list])
		return err
	})
	present := map[linkKey]fields{}
	for _, l := range links {
		list := slices.Index(lists, linkKey{Owner: l.Owner, List: l.List})
		present[l.linkKey] = members[list][l.Member.ID]
	}
	return present, err
}
