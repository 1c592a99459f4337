package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/config"
)

// The routes that are no toolset.
const (
	All      = "all"
	Discover = "discover"
)

// View is a Catalog as one caller sees it on one route.
type View struct {
	*Catalog
	Route   string // All, Discover or a toolset
	AAPOnly bool   // the caller presented an AAP token
	Limited bool   // that token's user is known not to be a superuser

	instance string // the ID of the instance that a call is for, once that is known
	narrowed bool   // the tools of the other AAP instances are left out
}

// Check says why the route does not exist, if it does not.
func (v View) Check() error {
	set := v.Set(v.Route)
	if v.Route == All || v.Route == Discover || set != nil && set.Mode != config.Off {
		return nil
	}
	problem := "there is no toolset %.80q"
	if set != nil {
		problem = "the toolset %q is switched off"
	}
	return fmt.Errorf(problem+"; the known ones are: %s", v.Route, strings.Join(v.Routes(), ", "))
}

// direct is the entries that the route serves by name, writes included.
func (v View) direct() []*Entry {
	switch set := v.Set(v.Route); {
	case v.Route == All:
		return v.listed
	case v.Route == Discover:
		return append([]*Entry{v.entry(discoverTool), v.entry(callTool)}, v.everywhere...)
	case set != nil && set.Mode != config.Off:
		return union(set.Entries, v.everywhere)
	}
	return nil
}

func (v View) admits(e *Entry) bool { return !v.AAPOnly || !e.keysOnly }

// visible leaves out what this caller is not shown.
func (v View) visible(entries []*Entry) []*Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return !v.shows(e) })
}

func (v View) shows(e *Entry) bool {
	if e.Tool == callReadTool && slices.Contains(v.direct(), v.entry(callTool)) {
		return v.relaysWrites() // otherwise call_tool is marked read-only itself
	}
	return v.admits(e) && slices.ContainsFunc(v.versions(e), func(version Version) bool {
		limited := version.Instance.Limited
		if v.AAPOnly {
			limited = v.Limited
		}
		return version.offered() && (!version.AdminOnly || !limited)
	})
}

// List is the route's tools/list.
func (v View) List() []Definition { return v.Define(v.direct()) }

// Define gives what a route holding these entries would list.
func (v View) Define(entries []*Entry) []Definition {
	counts := countNames(entries)
	definitions := []Definition{}
	for _, e := range v.visible(entries) {
		definitions = append(definitions, v.define(e, e.wireName(e.clash || counts[e.Name] > 1), false))
	}
	return definitions
}
