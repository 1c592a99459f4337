package questions

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

const priorityVariable = "ansible_group_priority"

// script is an inventory as Ansible gets it from AAP: its groups by name, with "all".
type script map[string]struct {
	Hosts     []string    `json:"hosts"`
	Children  []string    `json:"children"`
	Variables model.Value `json:"vars"`
}

// layer is the variables that one object gives a host.
type layer struct {
	kind, name string
	values     map[string]any
	direct     bool // of a group: the host is in it itself, and not only through another
}

func (l layer) source() string { return l.kind + " " + l.name }

// layers gives the inventory and a host's groups in the order in which Ansible applies
// their variables: parents before children, then by priority, then by name.
func (s script) layers(inventory, host string) []layer {
	parents := map[string][]string{}
	var direct []string
	for name, group := range s {
		if name == "all" || name == "_meta" {
			continue
		}
		for _, child := range group.Children {
			parents[child] = append(parents[child], name)
		}
		if name != "ungrouped" && slices.Contains(group.Hosts, host) {
			direct = append(direct, name)
		}
	}
	// Ansible fills this group itself, whatever AAP has in it.
	if _, exists := s["ungrouped"]; exists && len(direct) == 0 {
		direct = []string{"ungrouped"}
	}

	// A group's depth is its longest way from the top. This visits just the host's groups.
	depths := map[string]int{}
	var depth func(name string) int
	depth = func(name string) int {
		if _, visited := depths[name]; !visited {
			depths[name] = 1 // also ends a cycle
			for _, parent := range parents[name] {
				depths[name] = max(depths[name], depth(parent)+1)
			}
		}
		return depths[name]
	}
	for _, name := range direct {
		depth(name)
	}

	priorities := map[string]int{}
	take := func(kind, name, group string) layer {
		values := maps.Clone(s[group].Variables.Variables())
		priorities[group] = priority(values[priorityVariable])
		delete(values, priorityVariable) // a setting of the group, which no host gets
		return layer{kind: kind, name: name, values: values, direct: slices.Contains(direct, group)}
	}
	var groups []layer
	for name := range depths {
		groups = append(groups, take("group", name, name))
	}
	slices.SortFunc(groups, func(a, b layer) int {
		return cmp.Or(depths[a.name]-depths[b.name], cmp.Compare(priorities[a.name], priorities[b.name]),
			cmp.Compare(a.name, b.name))
	})
	return append([]layer{take("inventory", inventory, "all")}, groups...)
}

// priority reads a value as Python's int does. The default is 1.
func priority(value any) int {
	if value == false {
		return 0
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(model.ValueOf(value).Text()), 64)
	if err != nil {
		return 1
	}
	return int(number)
}
