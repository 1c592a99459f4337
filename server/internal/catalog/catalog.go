// Package catalog arranges tools into toolsets, names them, and finds the one
// that a call means.
package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// Input is what a Catalog is made from.
type Input struct {
	Groups   []Group
	Written  []config.Toolset // from the settings file
	Modes    map[string]config.Mode
	Unloaded []string // services that exist but gave no tools
}

// Group is one service: the tools of its instances, and their built-in toolsets.
type Group struct {
	Instances   []Instance
	Sets        []tool.Set
	KeysOnly    bool   // not for a caller that presents an AAP token
	Everywhere  bool   // listed on every route, outside any toolset
	Rest        string // names a toolset, off by default, for tools that no other holds
	Replaceable bool   // Sets are off by default once the settings file has toolsets
}

// Catalog is every tool and toolset at one moment. It never changes.
type Catalog struct {
	Sets     []*Set
	Warnings []string

	entries    map[string]*Entry // by config name, aliases too
	all        []*Entry
	everywhere []*Entry
	listed     []*Entry    // the union of the listed toolsets
	reachable  []*Entry    // listed or on demand
	choices    []*Instance // those that aap_instance can name, the default one first
}

// Set is a toolset.
type Set struct {
	Name        string
	Description string
	Mode        config.Mode
	Usual       config.Mode // its Mode where the settings switch no toolset
	Entries     []*Entry

	unlisted []*Entry // reached like the entries of an on-demand toolset
	reopens  bool     // as tool.Set.Reopens
}

// Entry is a tool in a Catalog, on all the instances that have it.
type Entry struct {
	*tool.Tool // as the first of them has it

	versions []Version
	keysOnly bool
	listed   bool
	clash    bool // with another listed tool
	shared   bool // with any other reachable tool
}

// Offered is false for a write while writes are off on every instance that has it.
func (e *Entry) Offered() bool { return slices.ContainsFunc(e.versions, Version.offered) }

// New builds a Catalog.
func New(in Input) *Catalog {
	c := &Catalog{entries: map[string]*Entry{}}
	members := make([][]*Entry, len(in.Groups))
	c.add(Group{Instances: []Instance{{Tools: metaTools}}})
	for i, group := range in.Groups {
		members[i] = c.add(group)
	}
	for _, e := range c.all {
		for _, alias := range e.Aliases {
			if name := e.Service + "." + alias; c.entries[name] == nil {
				c.entries[name] = e
			}
		}
	}

	for _, written := range in.Written {
		c.Sets = append(c.Sets, &Set{Name: written.Name, Mode: config.Listed, Entries: c.written(written, in.Unloaded)})
	}
	for i, group := range in.Groups {
		c.addBuiltIn(group, members[i], in)
	}
	for _, set := range c.Sets {
		set.Usual = cmp.Or(set.Usual, set.Mode)
	}
	for _, name := range slices.Sorted(maps.Keys(in.Modes)) {
		unloaded := slices.ContainsFunc(in.Unloaded, func(service string) bool { return strings.HasPrefix(name, service) })
		if set := c.Set(name); set != nil {
			set.Mode = in.Modes[name]
		} else if !unloaded {
			c.warn("toolset_modes: there is no toolset %q; did you mean %q?", name, nearest(name, c.setNames(true)))
		}
	}
	c.index(in.Modes)
	return c
}

// add makes one entry for each tool that any instance of the group has.
func (c *Catalog) add(group Group) (members []*Entry) {
	byName := map[string]*Entry{}
	for i := range group.Instances {
		instance := &group.Instances[i]
		if instance.Kind.Several {
			c.choices = append(c.choices, instance)
		}
		for _, t := range instance.Tools {
			name := t.ConfigName()
			e := byName[name]
			if e == nil {
				e = &Entry{Tool: t, keysOnly: group.KeysOnly}
				byName[name] = e
				members = append(members, e)
			}
			e.versions = append(e.versions, Version{Tool: t, Instance: instance})
		}
	}
	maps.Copy(c.entries, byName)
	c.all = append(c.all, members...)
	if group.Everywhere {
		c.everywhere = append(c.everywhere, members...)
	}
	return members
}

func (c *Catalog) addBuiltIn(group Group, members []*Entry, in Input) {
	for _, builtIn := range group.Sets {
		if set := c.Set(builtIn.Name); set != nil {
			set.Description = builtIn.Description
			continue
		}
		set := &Set{
			Name: builtIn.Name, Description: builtIn.Description, Mode: builtIn.Mode, Usual: builtIn.Mode,
			Entries: c.loaded(builtIn.Tools), unlisted: c.loaded(builtIn.Unlisted), reopens: builtIn.Reopens,
		}
		if group.Replaceable && in.Written != nil || builtIn.Reopens && anyOff(in.Modes, group.Rest) {
			set.Mode = config.Off
		}
		c.Sets = append(c.Sets, set)
	}
	if group.Rest == "" || c.Set(group.Rest) != nil {
		return
	}
	held := map[*Entry]bool{}
	for _, set := range c.Sets {
		for _, e := range slices.Concat(set.Entries, set.unlisted) {
			held[e] = held[e] || !set.reopens
		}
	}
	c.Sets = append(c.Sets, &Set{
		Name: group.Rest, Description: "Every loaded operation that no other toolset holds.", Mode: config.Off,
		Entries: slices.DeleteFunc(members, func(e *Entry) bool { return held[e] }),
	})
}

// loaded gives the entries of those config names that have one.
func (c *Catalog) loaded(names []string) (entries []*Entry) {
	for _, name := range names {
		if e := c.entries[name]; e != nil {
			entries = append(entries, e)
		}
	}
	return union(entries)
}

// anyOff reports whether the settings switch off a toolset other than the one named.
func anyOff(modes map[string]config.Mode, but string) bool {
	for name, mode := range modes {
		if mode == config.Off && name != but {
			return true
		}
	}
	return false
}

func (c *Catalog) written(set config.Toolset, unloaded []string) []*Entry {
	var entries []*Entry
	for _, want := range set.Tools {
		e := c.entries[want.Name]
		if e == nil {
			e = c.entries[strings.ToLower(want.Name)]
		}
		service, _, _ := strings.Cut(strings.ToLower(want.Name), ".")
		if e != nil {
			entries = append(entries, e)
		} else if !slices.Contains(unloaded, service) {
			c.warn("line %d: toolset %s names %q, which is no loaded tool; did you mean %q?",
				want.Line, set.Name, want.Name, nearest(want.Name, slices.Sorted(maps.Keys(c.entries))))
		}
	}
	return union(entries)
}

func (c *Catalog) index(modes map[string]config.Mode) {
	for _, set := range c.Sets {
		if set.Mode == config.Listed {
			c.listed = append(c.listed, set.Entries...)
		}
		if set.Mode != config.Off {
			c.reachable = slices.Concat(c.reachable, set.Entries, set.unlisted)
		}
	}
	c.listed = union(c.listed, c.waysIn(modes), c.everywhere)
	c.reachable = union(c.reachable, c.listed)
	amongListed, amongReachable := countNames(c.listed), countNames(c.reachable)
	for _, e := range c.listed {
		e.listed, e.clash = true, amongListed[e.Name] > 1
	}
	for _, e := range c.reachable {
		e.shared = amongReachable[e.Name] > 1
	}
}

// waysIn returns the tools that reach on-demand toolsets when there are any,
// unless the user has switched off a toolset that holds those tools.
func (c *Catalog) waysIn(modes map[string]config.Mode) (entries []*Entry) {
	for _, set := range c.Sets {
		if modes[set.Name] == config.Off && slices.ContainsFunc(set.Entries, (*Entry).isMeta) {
			return nil
		}
		if set.Mode == config.OnDemand {
			entries = c.all[:len(metaTools)]
		}
	}
	return entries
}

func (c *Catalog) entry(t *tool.Tool) *Entry { return c.entries[t.ConfigName()] }

// Set returns the toolset of that name, or nil.
func (c *Catalog) Set(name string) *Set {
	if i := slices.IndexFunc(c.Sets, func(s *Set) bool { return s.Name == name }); i >= 0 {
		return c.Sets[i]
	}
	return nil
}

// Routes names the toolsets that have a route of their own.
func (c *Catalog) Routes() []string { return c.setNames(false) }

func (c *Catalog) setNames(offToo bool) (names []string) {
	for _, set := range c.Sets {
		if offToo || set.Mode != config.Off {
			names = append(names, set.Name)
		}
	}
	return names
}

func (c *Catalog) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}

// union joins lists, keeping the first of each entry.
func union(lists ...[]*Entry) []*Entry {
	seen := map[*Entry]bool{}
	return slices.DeleteFunc(slices.Concat(lists...), func(e *Entry) bool {
		repeat := seen[e]
		seen[e] = true
		return repeat
	})
}

func nearest(name string, known []string) (best string) {
	name = fmt.Sprintf("%.100s", name) // the distance is quadratic, and a caller chooses the name
	least := 0
	for _, candidate := range known {
		if d := levenshtein.ComputeDistance(name, candidate); best == "" || d < least {
			best, least = candidate, d
		}
	}
	return best
}
