package catalog

import (
	"context"
	"fmt"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// Permit returns the tool that an earlier Find found as its instance has it in
// this view, or says why it may not be called.
func (v View) Permit(f Found) (Version, error) {
	e := v.entries[f.ConfigName()]
	if e == nil || !v.admits(e) {
		return Version{}, fmt.Errorf("%s is no longer offered: its service is switched off", f.Name)
	}
	if f.misdirected != nil {
		return Version{}, f.misdirected
	}
	if err := v.onRoute(e, f.relay); err != nil {
		return Version{}, err
	}
	v.instance = f.InstanceID
	version, err := v.versionOf(e)
	if f.Service != e.Service {
		version, err = v.planElsewhere(f)
	}
	if err != nil {
		return Version{}, err
	}
	if err := v.meetsNeeds(version, f.Args); err != nil {
		return Version{}, err
	}
	if f.relay == callReadTool {
		return onlyReading(v.bind(version))
	}
	if e.takesSteps() {
		return v.withSteps(version, f)
	}
	return v.bind(version), nil
}

// onRoute says why the route does not lead to e through relay, or by name if that is nil.
func (v View) onRoute(e *Entry, relay *tool.Tool) error {
	if isRelay(e.Tool) { // Find would have unwrapped it, if the route had it
		return v.whyOff(e)
	}
	if err := v.reaches(e); err != nil {
		return err
	}
	// On /mcp a tool that is on demand answers by name too, so that a tool can
	// leave the list without breaking the programs that call it.
	if relay == nil && v.Route != All && !v.answers(e) {
		return fmt.Errorf("%s is not listed here; run it through call_tool, as %q", e.Name, e.WireName())
	}
	if relay != nil && !v.relays(relay, e) {
		return v.whyOff(e)
	}
	return nil
}

// reaches says why the caller could call e neither by name nor through a relay.
func (v View) reaches(e *Entry) error {
	if !e.Offered() {
		return fmt.Errorf("%s changes things, and writes are off. Only the user can turn write access on", e.Name)
	}
	relayed := v.relays(callTool, e) || e.Risk == approval.Read && v.relays(callReadTool, e)
	if !relayed && !v.answers(e) {
		return v.whyOff(e)
	}
	return nil
}

// answers reports whether the route serves e by name, whether or not it lists it.
func (v View) answers(e *Entry) bool {
	set := v.Set(v.Route)
	return slices.Contains(v.direct(), e) || set != nil && set.Mode != config.Off && slices.Contains(set.unlisted, e)
}

func (v View) whyOff(e *Entry) error {
	const onlyTheUser = "Only the user can change that"
	for _, set := range v.Sets {
		if slices.Contains(slices.Concat(set.Entries, set.unlisted), e) && !slices.Contains(v.reachable, e) {
			return fmt.Errorf("%s is in the toolset %q, which is switched off. %s", e.Name, set.Name, onlyTheUser)
		}
	}
	return fmt.Errorf("%s is switched off, or is in no toolset of this endpoint. %s", e.Name, onlyTheUser)
}

// meetsNeeds keeps a tool that stands for others from getting round their switches.
func (v View) meetsNeeds(t Version, args map[string]any) error {
	if t.Needs == nil {
		return nil
	}
	for _, name := range t.Needs(args) {
		needed := v.entries[name]
		if needed == nil || !v.admits(needed) {
			return fmt.Errorf("this call of %s needs the tool %s, which this server does not offer", t.Name, name)
		}
		err := v.reaches(needed)
		if err == nil {
			_, err = v.versionOf(needed)
		}
		if err != nil {
			return fmt.Errorf("this call of %s needs the tool %s, but %w", t.Name, name, err)
		}
	}
	return nil
}

// bind gives the tools that look at the catalogue this caller's view of it.
func (v View) bind(t Version) Version {
	v.narrowed = v.instance != ""
	switch t.Tool {
	case searchTool:
		return t.withPlan(tool.Reading(v.search))
	case discoverTool:
		return t.withPlan(tool.Reading(v.discover))
	}
	return t
}

// withPlan returns a copy of t that plans in another way.
func (t Version) withPlan(plan func(context.Context, *tool.Call) (*tool.Step, error)) Version {
	declared := *t.Tool
	declared.Plan = plan
	t.Tool = &declared
	return t
}
