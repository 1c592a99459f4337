package catalog

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// Found is the tool and the instance that a call means, once call_tool is unwrapped.
type Found struct {
	*Entry
	Service string         // the entry's, except for a plan whose steps are those of another service
	Args    map[string]any // without aap_instance
	// InstanceID is set even if no tool was found, since that instance may be
	// about to load it. It is empty for a call that is for no one instance.
	InstanceID string

	misdirected error      // why the call names no instance that it can go to
	relay       *tool.Tool // what the call came through, or nil
	steps       []string   // the tools of a plan's steps that it may use
}

// ErrUnknown marks a name that is no tool at all.
var ErrUnknown = errors.New("unknown tool")

// Find looks a call's tool up. It also finds tools that are not on offer, so
// that Permit can say why.
func (v View) Find(name string, given map[string]any) (Found, error) {
	args := map[string]any{}
	maps.Copy(args, given)
	delete(args, tool.WaitForPrevious)
	if e, _ := pick(v.direct(), name); e != nil && isRelay(e.Tool) {
		return v.unwrap(e.Tool, args)
	}
	return v.found(args, func(v View) (*Entry, error) { return v.lookup(name, v.direct()) })
}

// found settles the instance of a call, whose tool comes from lookup. It takes aap_instance out of args.
func (v View) found(args map[string]any, lookup func(View) (*Entry, error)) (Found, error) {
	aim := v.aim(args[InstanceArg])
	v.instance = aim.id
	e, err := lookup(v)
	if err != nil {
		return Found{InstanceID: aim.id}, err
	}
	f := Found{Entry: e, Service: e.Service, Args: args}
	if !v.takesInstance(e) {
		f.InstanceID = e.versions[0].Instance.ID
		return f, nil
	}
	delete(args, InstanceArg)
	var first *Entry
	if e.takesSteps() {
		first = v.otherService(args)
	}
	switch {
	case first != nil:
		f.Service = first.Service
		f.InstanceID = first.versions[0].Instance.ID
	case aim.err != nil:
		f.misdirected = aim.err
	case e.isMeta() && !aim.named: // it looks at every instance
	case aim.assumed && e.mayWrite():
		const needed = "%s changes things, so %s must say on which instance: %s. Ask the user if it is not clear"
		f.misdirected = fmt.Errorf(needed, e.Name, InstanceArg, v.describeChoices())
	default:
		f.InstanceID = aim.id
	}
	if e.takesSteps() {
		v.instance = f.InstanceID
		f.steps = v.stepTools(args)
	}
	return f, nil
}

// lookup tries preferred, then whatever is reachable, then whatever is loaded.
func (v View) lookup(name string, preferred []*Entry) (*Entry, error) {
	for _, entries := range [][]*Entry{preferred, v.reachable, v.all} {
		e, err := v.pickOnInstance(entries, name)
		if err != nil || e != nil && v.admits(e) {
			return e, err
		}
	}
	var names []string
	for _, e := range v.visible(union(preferred, v.reachable)) {
		names = append(names, e.WireName())
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%w %.80q; no toolset is switched on", ErrUnknown, name)
	}
	const hint = "its service may be switched off, or did you mean"
	return nil, fmt.Errorf("%w %.80q; %s %q?", ErrUnknown, name, hint, nearest(name, names))
}

// pickOnInstance is pick, but a name stays clear where its other meanings are tools of other instances only.
func (v View) pickOnInstance(entries []*Entry, name string) (*Entry, error) {
	e, ambiguous := pick(entries, name)
	if ambiguous == nil {
		return e, nil
	}
	v.narrowed = true
	own := slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return len(v.versions(e)) == 0 })
	if e, _ := pick(own, name); e != nil {
		return e, nil
	}
	return nil, ambiguous
}
