package demo

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// hostSet is what one run can see of an inventory.
type hostSet struct {
	hosts  []*row
	groups map[string][]*row // each group's hosts at any depth, in Ansible's order
}

// visible returns the enabled hosts of a run's inventory that fall to its slice.
func (a *aap) visible(run *row) hostSet {
	inventory := a.follow(run, "inventory")
	if inventory == nil {
		return hostSet{}
	}
	set := hostSet{groups: map[string][]*row{}}
	slice, count := number(run.fields["job_slice_number"]), number(run.fields["job_slice_count"])
	for i, host := range byName(where(a.children(inventory, "hosts"), enabled)) {
		if slice == 0 || count < 2 || i%count == slice-1 {
			set.hosts = append(set.hosts, host)
		}
	}
	below := func(groups ...*row) (hosts []*row) {
		for i := 0; i < len(groups); i++ {
			hosts = union(hosts, groups[i].links["hosts"]...)
			groups = union(groups, groups[i].links["children"]...)
		}
		return where(hosts, func(host *row) bool { return slices.Contains(set.hosts, host) })
	}
	groups := byName(a.children(inventory, "groups"))
	for _, group := range groups {
		set.groups[group.name()] = below(group)
	}
	set.groups["ungrouped"] = ungrouped(set.hosts, groups)
	set.groups["all"] = union(set.groups["ungrouped"], below(groups...)...)
	return set
}

// targets returns the hosts that a run's limit matches. Whatever their order in the limit,
// plain terms add first, then those with & narrow, and then those with ! take away.
func (a *aap) targets(run *row) []*row {
	set := a.visible(run)
	var added []*row
	var narrowing []string
	hasPlainTerm := false
	for _, term := range splitLimit(text(run.fields["limit"])) {
		if term[0] == '&' || term[0] == '!' {
			narrowing = append(narrowing, term)
		} else {
			hasPlainTerm = true
			added = union(added, set.match(term)...)
		}
	}
	hosts := where(set.hosts, func(host *row) bool { return !hasPlainTerm || slices.Contains(added, host) })
	for _, term := range narrowing {
		matched := set.match(term[1:])
		hosts = where(hosts, func(host *row) bool { return slices.Contains(matched, host) == (term[0] == '&') })
	}
	return hosts
}

var (
	limitTerm  = regexp.MustCompile(`(?:[^\s:\[\]]|\[[^\]]*\])+`)
	addressish = regexp.MustCompile(`^[\w.-]+:\d+$|^[0-9a-fA-F:]*::[0-9a-fA-F:]*$`)
	subscript  = regexp.MustCompile(`^(.+)\[(?:(-?\d+)|(\d+)[:-](\d*))\]$`)
	localNames = []string{"localhost", "127.0.0.1", "::1"}
)

// splitLimit cuts a limit at its commas, or at colons and spaces if it has none and is no address.
func splitLimit(limit string) (terms []string) {
	if !strings.Contains(limit, ",") && !addressish.MatchString(limit) {
		return limitTerm.FindAllString(limit, -1)
	}
	for term := range strings.SplitSeq(limit, ",") {
		term = strings.TrimSpace(term)
		if term != "" {
			terms = append(terms, term)
		}
	}
	return terms
}

// match returns the hosts for one term: a name, a wildcard or a ~regex, with perhaps a subscript.
func (s hostSet) match(term string) []*row {
	parts := subscript.FindStringSubmatch(term)
	if parts == nil || term[0] == '~' {
		return s.matchNames(term)
	}
	hosts := s.matchNames(parts[1])
	from := number(parts[2] + parts[3])
	if from < 0 {
		from += len(hosts)
	}
	to := from
	switch {
	case parts[3] != "" && parts[4] == "":
		to = len(hosts)
	case number(parts[4]) > 0:
		to = number(parts[4])
	}
	if from < 0 || from >= len(hosts) || to < from {
		return nil
	}
	return hosts[from:min(to+1, len(hosts))]
}

func (s hostSet) matchNames(pattern string) (hosts []*row) {
	fits := func(name string) bool {
		found, _ := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
		if strings.HasPrefix(pattern, "~") {
			found, _ = regexp.MatchString("^(?:"+pattern[1:]+")", name)
		}
		return found
	}
	for _, name := range slices.Sorted(maps.Keys(s.groups)) {
		if fits(name) {
			hosts = union(hosts, s.groups[name]...)
		}
	}
	hosts = union(hosts, where(s.hosts, func(host *row) bool { return fits(host.name()) })...)
	if len(hosts) == 0 && slices.Contains(localNames, pattern) { // each of these names stands for the others
		local := where(s.hosts, func(host *row) bool { return slices.Contains(localNames, host.name()) })
		return local[:min(1, len(local))]
	}
	return hosts
}
