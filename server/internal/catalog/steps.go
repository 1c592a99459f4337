package catalog

import (
	"errors"
	"fmt"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/plan"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// takesSteps reports a tool whose arguments name other tools, such as apply_changes.
func (e *Entry) takesSteps() bool { return e.Steps != nil }

// stepTools gives those tools of a call's steps that may be used now.
// The plan itself names the others, along with its other errors.
func (v View) stepTools(args map[string]any) []string {
	return slices.DeleteFunc(plan.ToolsOf(args), func(name string) bool {
		_, err := v.step(name, nil)
		return err != nil
	})
}

// withSteps lets a tool reach those of its steps. If one was switched off since Find, the call ends.
func (v View) withSteps(t Version, f Found) (Version, error) {
	for _, name := range f.steps {
		if _, err := v.step(name, nil); err != nil {
			return Version{}, err
		}
	}
	bound := *t.Tool
	bound.Steps = v.step
	t.Tool = &bound
	return t, nil
}

// step holds the tool of a step to all that a call of it would be held to. With nil args, its Needs are passed over.
func (v View) step(name string, args map[string]any) (*tool.Tool, error) {
	e, err := v.lookup(name, v.reachable)
	switch {
	case err != nil:
		return nil, errors.New(err.Error()) // the plan's own tool exists, so this is no protocol error
	case e.takesSteps(), e.Alone:
		return nil, fmt.Errorf("%s cannot be a step of a plan; call it by itself", e.Name)
	case e.isMeta(), e.Risk == approval.Read:
		return nil, fmt.Errorf("%s is no write tool; a step names the very tool that makes the change", e.Name)
	case !v.isOnInstance(e):
		return nil, fmt.Errorf("%s is for another service than the first step; a plan stays on one instance", e.Name)
	}
	if err := v.reaches(e); err != nil {
		return nil, err
	}
	version, err := v.versionOf(e)
	if err == nil && args != nil {
		err = v.meetsNeeds(version, args)
	}
	return version.Tool, err
}

// isOnInstance reports whether e is a tool of the service that the view's instance is one of.
func (v View) isOnInstance(e *Entry) bool {
	if e.isAAP() {
		return slices.ContainsFunc(v.choices, func(i *Instance) bool { return i.ID == v.instance })
	}
	return e.versions[0].Instance.ID == v.instance
}

// otherService gives the tool of a plan's first step if that is not for AAP, and otherwise nil.
func (v View) otherService(args map[string]any) *Entry {
	names := plan.ToolsOf(args)
	if len(names) == 0 {
		return nil
	}
	e, err := v.lookup(names[0], v.reachable)
	if err != nil || e.isAAP() || e.isMeta() || e.Alone || e.Risk == approval.Read {
		return nil
	}
	return e
}

// planElsewhere is the plan tool for another service. AAP's own would rehearse on AAP, with that service's token.
func (v View) planElsewhere(f Found) (Version, error) {
	first := v.otherService(f.Args)
	if first == nil || !v.isOnInstance(first) {
		return Version{}, fmt.Errorf("the first step of %s is no longer offered: its service is switched off", f.Name)
	}
	return Version{Tool: plan.NewTool(f.Entry.Service, nil), Instance: first.versions[0].Instance}, nil
}
