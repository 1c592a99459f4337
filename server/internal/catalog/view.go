package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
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
	Limited bool   // the user is known not to be a superuser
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
	return v.admits(e) && e.Offered() && (!e.AdminOnly || !v.Limited)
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

// Found is the tool that a call means, once call_tool is unwrapped.
type Found struct {
	*Entry
	Args  map[string]any
	relay *tool.Tool // what the call came through, or nil
}

// ErrUnknown marks a name that is no tool at all.
var ErrUnknown = errors.New("unknown tool")

// Find looks a call's tool up. It also finds tools that are not on offer, so
// that Permit can say why. It may change args.
func (v View) Find(name string, args map[string]any) (Found, error) {
	delete(args, tool.WaitForPrevious)
	e, err := v.lookup(name, v.direct())
	if err != nil {
		return Found{}, err
	}
	if isRelay(e.Tool) && slices.Contains(v.direct(), e) {
		return v.unwrap(e.Tool, args)
	}
	return Found{Entry: e, Args: args}, nil
}

// lookup tries first, then whatever is reachable, then whatever is loaded.
func (v View) lookup(name string, first []*Entry) (*Entry, error) {
	for _, entries := range [][]*Entry{first, v.reachable, v.all} {
		e, err := pick(entries, name)
		if err != nil || e != nil && v.admits(e) {
			return e, err
		}
	}
	var names []string
	for _, e := range v.visible(union(first, v.reachable)) {
		names = append(names, e.WireName())
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%w %.80q; no toolset is switched on", ErrUnknown, name)
	}
	return nil, fmt.Errorf("%w %.80q; its service may be switched off, or did you mean %q?", ErrUnknown, name, nearest(name, names))
}

// Permit returns the tool that an earlier Find found as this view has it now,
// or says why it may not be called.
func (v View) Permit(f Found) (*Entry, error) {
	e := v.entries[f.ConfigName()]
	if e == nil || !v.admits(e) {
		return nil, fmt.Errorf("%s is no longer offered: its service is switched off", f.Name)
	}
	if isRelay(e.Tool) { // Find would have unwrapped it, if the route had it
		return nil, v.whyOff(e)
	}
	if err := v.reaches(e); err != nil {
		return nil, err
	}
	// On /mcp a tool that is on demand answers by name too, so that a tool can
	// leave the list without breaking the programs that call it.
	if f.relay == nil && v.Route != All && !slices.Contains(v.direct(), e) {
		return nil, fmt.Errorf("%s is not listed here; run it through call_tool, as %q", f.Name, e.WireName())
	}
	if f.relay != nil && !v.relays(f.relay, e) {
		return nil, v.whyOff(e)
	}
	if err := v.meetsNeeds(e, f.Args); err != nil {
		return nil, err
	}
	if f.relay == callReadTool {
		return onlyReading(v.bind(e))
	}
	return v.bind(e), nil
}

// reaches says why the caller could call e neither by name nor through a relay.
func (v View) reaches(e *Entry) error {
	if !e.Offered() {
		return fmt.Errorf("%s changes things, and writes are off. Only the user can turn write access on", e.Name)
	}
	relayed := v.relays(callTool, e) || e.Risk == approval.Read && v.relays(callReadTool, e)
	if !relayed && !slices.Contains(v.direct(), e) {
		return v.whyOff(e)
	}
	return nil
}

func (v View) whyOff(e *Entry) error {
	const onlyTheUser = "Only the user can change that"
	for _, set := range v.Sets {
		if slices.Contains(set.Entries, e) && !slices.Contains(v.reachable, e) {
			return fmt.Errorf("%s is in the toolset %q, which is switched off. %s", e.Name, set.Name, onlyTheUser)
		}
	}
	return fmt.Errorf("%s is switched off, or is in no toolset of this endpoint. %s", e.Name, onlyTheUser)
}

// meetsNeeds keeps a tool that stands for others from getting round their switches.
func (v View) meetsNeeds(e *Entry, args map[string]any) error {
	if e.Needs == nil {
		return nil
	}
	for _, name := range e.Needs(args) {
		needed := v.entries[name]
		if needed == nil || !v.admits(needed) {
			return fmt.Errorf("this call of %s needs the tool %s, which this server does not offer", e.Name, name)
		}
		if err := v.reaches(needed); err != nil {
			return fmt.Errorf("this call of %s needs the tool %s, but %w", e.Name, name, err)
		}
	}
	return nil
}

// bind gives the tools that look at the catalogue this caller's view of it.
func (v View) bind(e *Entry) *Entry {
	switch e.Tool {
	case searchTool:
		return e.withPlan(tool.Reading(v.search))
	case discoverTool:
		return e.withPlan(tool.Reading(v.discover))
	}
	return e
}

// withPlan returns a copy of e that plans in another way.
func (e *Entry) withPlan(plan func(context.Context, *tool.Call) (*tool.Step, error)) *Entry {
	entry, declared := *e, *e.Tool
	declared.Plan = plan
	entry.Tool = &declared
	return &entry
}
