// Package hosts works out which hosts of an inventory an Ansible pattern picks.
package hosts

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// Group is one group of an inventory script. The group "all" lists the hosts
// that are in no other.
type Group struct {
	Hosts    []string `json:"hosts"`
	Children []string `json:"children"`
}

// Inventory is the hosts that can run, and their groups. It is safe for concurrent use.
type Inventory struct {
	// MaySearch, if set, is asked once before a term is tried on every host. A term that it refuses may mean any.
	MaySearch func(term string) bool

	names    []string       // sorted. The place after the last is that of the localhost that Ansible supplies.
	places   map[string]int // in names
	groups   map[string]group
	all      set
	searches sync.Map // term -> func() (set, bool)
}

type group struct {
	hosts    []int
	children []string
}

// New makes an Inventory of a script's groups.
func New(groups map[string]Group) *Inventory {
	in := &Inventory{places: map[string]int{}, groups: map[string]group{}}
	for _, listed := range groups {
		for _, host := range listed.Hosts {
			in.places[host] = 0
		}
		for _, child := range listed.Children {
			in.groups[child] = group{} // an empty group is named only here
		}
	}
	in.names = slices.Sorted(maps.Keys(in.places))
	for place, host := range in.names {
		in.places[host] = place
	}
	grouped := in.none()
	for name, listed := range groups {
		members := make([]int, len(listed.Hosts))
		for i, host := range listed.Hosts {
			members[i] = in.places[host]
			if name != "all" && name != "ungrouped" {
				grouped.add(members[i])
			}
		}
		in.groups[name] = group{hosts: members, children: listed.Children}
	}

	var ungrouped group
	in.all = in.none()
	for place, host := range in.names {
		in.all.add(place)
		if grouped.has(place) {
			continue
		}
		if _, clash := in.groups[host]; clash {
			ungrouped.children = append(ungrouped.children, host) // Ansible takes the name for the group
		} else {
			ungrouped.hosts = append(ungrouped.hosts, place)
		}
	}
	in.groups["ungrouped"] = ungrouped
	in.groups["all"] = group{}
	return in
}

func (in *Inventory) none() set { return make(set, len(in.names)/64+1) }

// Size is the number of hosts.
func (in *Inventory) Size() int { return len(in.names) }

// maxSearches bounds the terms of one pattern that are tried on every host.
const maxSearches = 100

// Match returns the sorted hosts that a pattern picks. When exact is false,
// Ansible will pick some of them, and no others.
func (in *Inventory) Match(pattern string) (names []string, exact bool) {
	parts := terms(pattern)
	if strings.Contains(pattern, "::") && !strings.Contains(pattern, ",") && !slices.Equal(parts, []string{pattern}) {
		return slices.Clone(in.names), false // Ansible may take it for an IPv6 address
	}
	if !slices.ContainsFunc(parts, func(t string) bool { return t[0] != '!' && t[0] != '&' }) {
		parts = append(parts, "all")
	}
	// Wherever they stand, exclusions and intersections apply last.
	slices.SortStableFunc(parts, func(a, b string) int {
		return strings.IndexByte("&!", a[0]) - strings.IndexByte("&!", b[0])
	})

	picked := in.none()
	searches := 0
	supplied := "localhost"
	exact = true
	for _, term := range parts {
		if place, isHost := in.places[term]; isHost {
			picked.add(place)
			continue
		}
		if slices.Contains(localNames, term) {
			supplied = term
		}
		sign, word := term[0], term
		if sign == '!' || sign == '&' {
			word = term[1:]
		}
		if !literal(word) || vague(word) || sign == '&' {
			searches++
		}
		if searches > maxSearches {
			return slices.Clone(in.names), false
		}
		found, sure := in.find(word)
		exact = exact && sure
		if sure || sign != '!' {
			picked.apply(sign, found)
		}
	}
	names = in.namesOf(picked, supplied)
	// The localhost that Ansible supplies is in no group, so only a play that names it reaches it.
	exact = exact && !picked.has(len(in.names))
	return names, exact || len(names) == 0
}

func (in *Inventory) namesOf(picked set, supplied string) []string {
	names := slices.Grow([]string(nil), picked.size())
	for place, name := range in.names {
		if picked.has(place) {
			names = append(names, name)
		}
	}
	if picked.has(len(in.names)) {
		at, _ := slices.BinarySearch(names, supplied)
		names = slices.Insert(names, at, supplied)
	}
	return names
}

// find returns the hosts of one term or, when not sure, all that it might mean. The caller must not change them.
func (in *Inventory) find(word string) (found set, sure bool) {
	if vague(word) {
		return in.all, false
	}
	if m := subscript.FindStringSubmatch(word); m != nil && word[0] != '~' && !subscript.MatchString(m[1]) {
		found, _ = in.find(m[1]) // which of them depends on their order at run time
		return found, false
	}
	if !literal(word) {
		once, _ := in.searches.LoadOrStore(word, sync.OnceValues(func() (set, bool) { return in.search(word) }))
		return once.(func() (set, bool))()
	}
	found = in.none()
	in.collect(word, found, map[string]bool{})
	_, isGroup := in.groups[word]
	if place, isHost := in.places[word]; isHost && (!isGroup || strings.Contains(word, ".")) {
		found.add(place)
	}
	if slices.Contains(localNames, word) && found.size() == 0 {
		return in.local(word)
	}
	return found, true
}

var localNames = []string{"localhost", "127.0.0.1", "::1"}

// local is what Ansible takes one of localNames for: the host of that name, or
// else the first that it read with another of them, or else one of its own making.
func (in *Inventory) local(word string) (found set, sure bool) {
	found = in.none()
	if place, isHost := in.places[word]; isHost {
		found.add(place)
		return found, true
	}
	for _, name := range localNames {
		if place, isHost := in.places[name]; isHost {
			found.add(place)
		}
	}
	if found.size() == 0 {
		found.add(len(in.names))
	}
	return found, found.size() == 1
}

func (in *Inventory) search(word string) (found set, sure bool) {
	matches := compile(word)
	if matches == nil || in.MaySearch != nil && !in.MaySearch(word) {
		return in.all, false
	}
	found = in.none()
	seen := map[string]bool{}
	for name := range in.groups {
		if matches(name) {
			in.collect(name, found, seen)
		}
	}
	for place, host := range in.names {
		if !found.has(place) && matches(host) {
			found.add(place)
		}
	}
	return found, true
}

func (in *Inventory) collect(name string, into set, seen map[string]bool) {
	if seen[name] {
		return
	}
	seen[name] = true
	if name == "all" {
		into.apply(0, in.all)
	}
	for _, place := range in.groups[name].hosts {
		into.add(place)
	}
	for _, child := range in.groups[name].children {
		in.collect(child, into, seen)
	}
}
