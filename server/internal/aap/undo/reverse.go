package undo

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/journal"
)

// Reversal is the undo of a change, as plain data.
type Reversal struct {
	Actions []*Action // in the order in which to send them
	Lost    []string  // what does not come back
}

// planner works out one Reversal.
type planner struct {
	source
	*net
	now map[Ref]fields // by key, the rows of what the undo changes or points to; nil for one that is gone

	actions   []*Action
	conflicts conflicts
	deletions map[Ref]*Action        // by key, the request that deletes an object, itself or as a part
	holders   map[uniqueName]*Action // the request that gives up a name
	absorbed  map[linkKey]bool       // the links that a deletion takes with it
	emptied   map[Ref]bool           // by key, the objects whose reference a deletion empties
}

// Reverse works out how to undo a change. later has the undos that were made
// since at the same address, oldest first: they have given objects new ids.
func Reverse(r *lookup.Reader, change journal.Change, later []journal.Change) (*Reversal, error) {
	s := newSource(r)
	folded, err := fold(s, change, later)
	if err != nil {
		return nil, err
	}
	p := &planner{
		source: s, net: folded, deletions: map[Ref]*Action{}, holders: map[uniqueName]*Action{},
		absorbed: map[linkKey]bool{}, emptied: map[Ref]bool{},
	}
	p.keepWhatDiffers()
	stages := []func() error{
		p.awaitDeletions, p.readPresent, p.leaveOutRefused, p.deleteMade, p.restoreObjects, p.restoreLinks,
	}
	for _, stage := range stages {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	taken, err := p.takenNames()
	if err != nil {
		return nil, err
	}
	if err := append(p.conflicts, taken...).err(); err != nil {
		return nil, err
	}
	if len(p.actions) == 0 {
		return nil, p.errNothing()
	}
	ordered, err := p.order()
	return &Reversal{Actions: ordered, Lost: p.Lost}, err
}

func (p *planner) errNothing() error {
	switch {
	case p.undone:
		return errors.New("this change has been undone already")
	case len(p.Lost) > 0:
		return fmt.Errorf("nothing of this change can be undone. %s",
			strings.Join(p.Lost[:min(len(p.Lost), maxNamed)], " "))
	}
	return errors.New("there is nothing to undo: AAP already is as it was before this change")
}

// keepWhatDiffers drops what the change made and deleted again, and what AAP would not take back.
func (p *planner) keepWhatDiffers() {
	for _, o := range slices.Clone(p.Objects) {
		if why := whyUnfit(o); o.deleted() && why != "" {
			p.lose(why)
			p.forget(o.Ref)
		}
	}
	p.Objects = slices.DeleteFunc(p.Objects, func(o *object) bool {
		// An assignment that mirrors a role comes back with that role, unless its object is a new one.
		mirrored := o.deleted() && o.Indirect && !p.restores(ownerOf(o.Kind, o.Before))
		unchanged := !o.made() && !o.deleted() && len(differing(o.Before, o.After)) == 0
		return mirrored || unchanged
	})
	p.Links = slices.DeleteFunc(p.Links, func(l *link) bool { return l.Before == l.After })
}

// restores reports an object that the undo makes again.
func (p *planner) restores(ref Ref) bool {
	o := p.objects[ref.key()]
	return o != nil && o.deleted()
}

func (p *planner) do(a *Action) *Action {
	p.actions = append(p.actions, a)
	return a
}

// deleteMade deletes what the change made. A part is left to go with its
// owner, so that a workflow never stands with some of its steps.
func (p *planner) deleteMade() error {
	var roots, parts []*object
	for _, o := range p.Objects {
		owner := p.objects[ownerOf(o.Kind, o.After).key()]
		switch {
		case !o.made() || p.isGone(o.Ref):
		case owner != nil && owner.made():
			parts = append(parts, o)
		case !o.Indirect:
			roots = append(roots, o)
		}
	}
	for _, o := range roots {
		p.deletions[o.key()] = p.do(p.deletion(o))
		if name := uniqueNameOf(o.Kind, o.After); name.name != "" {
			p.holders[name] = p.deletions[o.key()]
		}
	}
	for _, o := range parts {
		root := o
		for p.deletions[root.key()] == nil && p.objects[ownerOf(root.Kind, root.After).key()] != nil {
			root = p.objects[ownerOf(root.Kind, root.After).key()]
		}
		if deletion := p.deletions[root.key()]; deletion != nil {
			p.deletions[o.key()] = deletion
			deletion.frees = append(deletion.frees, refsIn(o.Kind, o.After)...)
		}
	}
	found := make([]conflicts, len(roots))
	err := each(roots, func(i int, o *object) (err error) {
		found[i], p.deletions[o.key()].Loses, err = p.additions(p.source, o, p.now[o.key()], false)
		return err
	})
	p.conflicts = append(p.conflicts, slices.Concat(found...)...)
	return err
}

func (p *planner) restoreObjects() error {
	for _, o := range p.Objects {
		var err error
		switch {
		case o.made():
		case o.deleted():
			p.checkTargets(o, o.Before)
			err = p.fitPrompts(o)
			p.recreate(o)
		case p.isGone(o.Ref) && o.Indirect:
			p.lose(fmt.Sprintf("The %s has been deleted since.", o))
		case p.isGone(o.Ref):
			p.conflicts = append(p.conflicts, fmt.Sprintf("%s has been deleted", o))
		default:
			err = p.restoreFields(o)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkTargets refuses to leave out a reference, since runs would then reach other hosts or skip a step.
func (p *planner) checkTargets(o *object, values fields) {
	for _, target := range targetsIn(o.Kind, values) {
		if p.isGone(target) {
			p.conflicts = append(p.conflicts, fmt.Sprintf("%s needs %s, which has been deleted", o, describe(target, "")))
		}
	}
}

func (p *planner) restoreFields(o *object) error {
	row := p.now[o.key()]
	if len(row) == 0 {
		return fmt.Errorf("this user cannot read the %s, so it is not known whether it has changed since", o)
	}
	target := pick(o.Before, differing(o.Before, o.After)...)
	have, err := p.present(o.Ref, row, target)
	if err != nil {
		return err
	}
	target = pick(target, differing(target, have)...) // someone may have put a value back
	p.conflicts = append(p.conflicts, changedSince(o, pick(o.After, sortedKeys(target)...), target, have, row)...)
	p.checkTargets(o, target)
	if target[runsField] != nil {
		maps.Copy(target, o.promptsMissingFrom(have))
	}
	p.edit(o, target, have)
	return p.checkPrompts(o, target, have)
}

func (p *planner) restoreLinks() error {
	present, err := p.linked(slices.DeleteFunc(slices.Clone(p.Links), func(l *link) bool {
		return p.restores(l.Owner) || p.restores(l.Member)
	}))
	if err != nil {
		return err
	}
	for _, l := range p.Links {
		member := present[l.linkKey]
		switch {
		case l.Before == (member != nil):
		case l.After:
			p.removeLink(l, text(member["id"]))
		case !p.isGone(l.Owner) && !p.isGone(l.Member):
			p.do(attachment(l))
		case model.IsEdge(l.List) && !p.isGone(l.Member):
			p.conflicts = append(p.conflicts, fmt.Sprintf("%s came after %s, which has been deleted",
				describe(l.Member, l.MemberName), describe(l.Owner, l.OwnerName)))
		case l.List == "roles" && p.hasNewGrant(l.Owner):
		default:
			p.lose(fmt.Sprintf("The %s, since one of the two has been deleted.", l))
		}
	}
	return nil
}

// hasNewGrant reports a user or a team whose role comes back as an assignment on a new object.
func (p *planner) hasNewGrant(holder Ref) bool {
	return slices.ContainsFunc(p.Objects, func(o *object) bool {
		return o.deleted() && o.Indirect && slices.Contains(refsIn(o.Kind, o.Before), holder)
	})
}

// removeLink leaves a link to the deletion of one of its ends where that is
// safe. A group must be emptied first, or its members would go with it.
func (p *planner) removeLink(l *link, memberID string) {
	structural := l.List == hosts || l.List == "children" || model.IsEdge(l.List)
	taker := p.deletions[l.Owner.key()]
	if structural && (p.deletions[l.Member.key()] != nil || !model.IsEdge(l.List)) {
		taker = p.deletions[l.Member.key()]
	}
	removal := detachment(l, memberID)
	if taker == nil || l.List == labels || slices.Contains(kinds[l.Owner.Kind].grantLists, l.List) {
		p.do(removal)
		return
	}
	p.absorbed[l.linkKey] = true
	taker.frees = append(taker.frees, removal.frees...)
	if model.IsEdge(l.List) {
		taker.spares = append(taker.spares, removal)
	}
}
