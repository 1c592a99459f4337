// Package hosts works out which hosts of an inventory an Ansible pattern picks.
package hosts

import (
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

// Group is one group of an inventory script. The group "all" lists the hosts
// that are in no other.
type Group struct {
	Hosts    []string `json:"hosts"`
	Children []string `json:"children"`
}

// Inventory is the hosts that can run, and their groups.
type Inventory struct {
	hosts  set
	groups map[string]Group
}

type set = map[string]bool

// New makes an Inventory of a script's groups.
func New(groups map[string]Group) *Inventory {
	in := &Inventory{hosts: set{}, groups: map[string]Group{}}
	grouped := set{}
	for name, group := range groups {
		in.groups[name] = group
		for _, child := range group.Children {
			in.groups[child] = groups[child] // an empty group is named only here
		}
		for _, host := range group.Hosts {
			in.hosts[host] = true
			grouped[host] = grouped[host] || name != "all" && name != "ungrouped"
		}
	}
	var ungrouped Group
	for host, inGroup := range grouped {
		if _, clash := in.groups[host]; clash && !inGroup {
			ungrouped.Children = append(ungrouped.Children, host) // Ansible takes the name for the group
		} else if !inGroup {
			ungrouped.Hosts = append(ungrouped.Hosts, host)
		}
	}
	in.groups["ungrouped"] = ungrouped
	in.groups["all"] = Group{Hosts: slices.Collect(maps.Keys(in.hosts))}
	return in
}

// Size is the number of hosts.
func (in *Inventory) Size() int { return len(in.hosts) }

// maxSearches bounds the terms of one pattern that are tried on every host.
const maxSearches = 100

// Match returns the sorted hosts that a pattern picks. When exact is false,
// Ansible will pick some of them, and no others.
func (in *Inventory) Match(pattern string) (names []string, exact bool) {
	parts := terms(pattern)
	if strings.Contains(pattern, "::") && !strings.Contains(pattern, ",") && !slices.Equal(parts, []string{pattern}) {
		return slices.Sorted(maps.Keys(in.hosts)), false // Ansible may take it for an IPv6 address
	}
	if !slices.ContainsFunc(parts, func(t string) bool { return t[0] != '!' && t[0] != '&' }) {
		parts = append(parts, "all")
	}
	// Wherever they stand, exclusions and intersections apply last.
	slices.SortStableFunc(parts, func(a, b string) int {
		return strings.IndexByte("&!", a[0]) - strings.IndexByte("&!", b[0])
	})

	picked, searches := set{}, 0
	exact = true
	for _, term := range parts {
		if in.hosts[term] {
			picked[term] = true
			continue
		}
		sign, word := term[0], term
		if sign == '!' || sign == '&' {
			word = term[1:]
		}
		if !literal(word) || vague(word) || sign == '&' {
			searches++
		}
		if searches > maxSearches {
			return slices.Sorted(maps.Keys(in.hosts)), false
		}
		found, sure := in.find(word)
		exact = exact && sure
		switch sign {
		case '&':
			maps.DeleteFunc(picked, func(host string, _ bool) bool { return !found[host] })
		case '!':
			if sure {
				for host := range found {
					delete(picked, host)
				}
			}
		default:
			maps.Copy(picked, found)
		}
	}
	return slices.Sorted(maps.Keys(picked)), exact || len(picked) == 0
}

// Blank reports a pattern that limits nothing, such as "" or ",".
func Blank(pattern string) bool { return len(terms(pattern)) == 0 }

var (
	colonTerm = regexp.MustCompile(`(?:[^\s:\[\]]|\[[^\]]*\])+`)
	withPort  = regexp.MustCompile(`^([\w.-]|\[[^\]]*\])+:\d+$`)
	subscript = regexp.MustCompile(`^(.+)\[(?:-?\d+|\d+[:-]\d*)\]$`)
	globPart  = regexp.MustCompile(`(?s)\[!?\]?[^\]]*\]|.`)
)

// terms splits at commas, or with none at colons and spaces, unless the whole
// is one address.
func terms(pattern string) []string {
	pattern = strings.TrimSpace(pattern)
	parts := strings.Split(pattern, ",")
	if _, err := netip.ParseAddr(pattern); err != nil && len(parts) == 1 && !withPort.MatchString(pattern) {
		parts = colonTerm.FindAllString(pattern, -1)
	}
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	slices.Sort(parts)
	return slices.DeleteFunc(slices.Compact(parts), func(t string) bool { return t == "" })
}

func literal(word string) bool {
	return !strings.HasPrefix(word, "~") && !strings.ContainsAny(word, "*?[")
}

// vague reports a file or a template, which can mean any host.
func vague(word string) bool { return word == "" || word[0] == '@' || strings.Contains(word, "{{") }

// find returns the hosts of one term or, when not sure, all that it might mean.
func (in *Inventory) find(word string) (found set, sure bool) {
	if vague(word) {
		return in.hosts, false
	}
	if m := subscript.FindStringSubmatch(word); m != nil && word[0] != '~' && !subscript.MatchString(m[1]) {
		found, _ = in.find(m[1]) // which of them depends on their order at run time
		return found, false
	}
	found = set{}
	if literal(word) {
		_, isGroup := in.groups[word]
		in.collect(word, found, set{})
		if in.hosts[word] && (!isGroup || strings.Contains(word, ".")) {
			found[word] = true
		}
		if len(found) == 0 && (word == "localhost" || word == "127.0.0.1" || word == "::1") {
			found[word] = true // Ansible supplies it
		}
		return found, true
	}

	search := compile(word)
	if search == nil {
		return in.hosts, false
	}
	seen := set{}
	for name := range in.groups {
		if search.MatchString(name) {
			in.collect(name, found, seen)
		}
	}
	for host := range in.hosts {
		if search.MatchString(host) {
			found[host] = true
		}
	}
	return found, true
}

func (in *Inventory) collect(group string, into, seen set) {
	if seen[group] {
		return
	}
	seen[group] = true
	for _, host := range in.groups[group].Hosts {
		into[host] = true
	}
	for _, child := range in.groups[group].Children {
		in.collect(child, into, seen)
	}
}

// compile returns nil for what Go cannot read, or would read otherwise than Python.
func compile(word string) *regexp.Regexp {
	if len(word) > 500 || strings.Contains(word, "[:") || strings.Contains(word, "{,") {
		return nil
	}
	expression, isRegexp := strings.CutPrefix(word, "~")
	if !isRegexp {
		expression = globPart.ReplaceAllStringFunc(word, translate) + "$"
	}
	search, _ := regexp.Compile("^(?:" + expression + ")")
	return search
}

func translate(part string) string {
	switch {
	case part == "*":
		return ".*"
	case part == "?":
		return "."
	case len(part) > 1 && part[0] == '[':
		class := strings.NewReplacer(`\`, `\\`, `^`, `\^`).Replace(part[1:])
		if negated, ok := strings.CutPrefix(class, "!"); ok {
			return "[^" + negated
		}
		return "[" + class
	}
	return regexp.QuoteMeta(part)
}
