package undo

import (
	"cmp"
	"maps"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/journal"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// net is what several writes came to together: for each object and link, its first state and its last.
type net struct {
	record
	objects map[Ref]*object // by key
	links   map[linkKey]*link
	renewed map[Ref]string // by key, the id of the object that an undo made for a deleted one
	steps   int
	undone  bool // an earlier undo is among the writes
}

// fold adds up the writes of a change, and those of the undos that have
// dealt with it since, so that an undo that stopped half way can be finished.
func fold(s source, change journal.Change, later []journal.Change) (*net, error) {
	n := &net{objects: map[Ref]*object{}, links: map[linkKey]*link{}, renewed: map[Ref]string{}}
	var own, undos []*record
	for _, step := range change.Steps {
		kept, err := n.read(s, change, step, true)
		if err != nil {
			return nil, err
		}
		n.loseOf(step, kept)
		if kept != nil {
			own = append(own, kept)
		}
	}
	related := map[string]bool{change.ID: true}
	for _, undo := range later {
		related[undo.ID] = related[undo.Undoes]
		for _, step := range undo.Steps {
			kept, err := n.read(s, undo, step, related[undo.ID])
			if err != nil && related[undo.ID] {
				return nil, err
			}
			if kept != nil && related[undo.ID] {
				undos = append(undos, kept)
			}
		}
	}
	// Only now are all the new ids known.
	for _, kept := range own {
		n.add(n.withNewIDs(kept))
	}
	for _, kept := range undos {
		n.addUndo(n.withNewIDs(kept))
	}
	return n, nil
}

// read gives the record of a step, or nil if it has none or had no effect. It notes the new ids.
func (n *net) read(s source, change journal.Change, step journal.Step, matters bool) (*record, error) {
	data := step.After
	if len(data) == 0 {
		data = step.Before
	}
	if !step.MayHaveEffect() || len(data) == 0 {
		return nil, nil
	}
	kept, err := decodeRecord(data)
	if err != nil {
		return nil, err
	}
	if matters && (step.Status == tool.Unknown || kept.Sought != nil) {
		kept, err = s.settle(kept, change.User)
	}
	if err != nil {
		return nil, err
	}
	for _, o := range kept.Objects {
		if o.Was != "" {
			n.renewed[Ref{o.Kind, o.Was}.key()] = o.ID
		}
	}
	return kept, nil
}

func (n *net) loseOf(step journal.Step, kept *record) {
	switch {
	case kept != nil:
		for _, what := range kept.Lost {
			n.lose(what)
		}
	case step.MayHaveEffect():
		what := strings.TrimSpace(step.Title + " " + step.Target)
		n.lose(strings.TrimSpace(what + ": this stays. " + strings.Join(step.Undo.Lost, " ")))
	}
}

// newest gives the id that an object has now. Ids only grow, so the search ends.
func (n *net) newest(ref Ref) string {
	for model.CompareIDs(n.renewed[ref.key()], ref.ID) > 0 {
		ref.ID = n.renewed[ref.key()]
	}
	return ref.ID
}

func (n *net) withNewIDs(kept *record) *record {
	for _, o := range kept.Objects {
		o.ID = n.newest(o.Ref)
		o.Before = withRefs(o.Kind, o.Before, n.newest)
		o.After = withRefs(o.Kind, o.After, n.newest)
		o.Prompts = withRefs(o.Kind, o.Prompts, n.newest)
	}
	for _, l := range kept.Links {
		l.Owner.ID = n.newest(l.Owner)
		l.Member.ID = n.newest(l.Member)
	}
	return kept
}

// add adds a write of the change.
func (n *net) add(kept *record) {
	n.steps++
	for _, o := range kept.Objects {
		o.step = n.steps
		if first := n.objects[o.key()]; first != nil {
			first.rebase(o)
			first.follow(o)
			continue
		}
		n.objects[o.key()] = o
		n.Objects = append(n.Objects, o)
	}
	for _, l := range kept.Links {
		if n.links[l.linkKey] == nil {
			n.links[l.linkKey] = l
			n.Links = append(n.Links, l)
		}
		n.links[l.linkKey].After = l.After
		n.links[l.linkKey].step = n.steps
	}
}

// addUndo adds a write of an undo. It moves on what the change left, and never what is to come back.
func (n *net) addUndo(kept *record) {
	n.undone = true
	for _, o := range kept.Objects {
		if first := n.objects[o.key()]; first != nil {
			first.follow(o)
		}
	}
	for _, l := range kept.Links {
		if first := n.links[l.linkKey]; first != nil {
			first.After = l.After
		}
	}
}

// rebase adds what a later write of the change replaced.
func (o *object) rebase(next *object) {
	o.Indirect = o.Indirect && next.Indirect
	o.Unused = next.Unused
	if o.Before == nil {
		return // a new object is deleted where it was made, after all that used it
	}
	o.step = next.step
	for field, value := range next.Before {
		left, edited := o.After[field]
		// If someone else changed the field between the two writes, theirs is the value to go back to.
		if !edited || !same(field, withoutSecrets(left), withoutSecrets(value)) {
			o.Before[field] = value
		}
	}
}

// follow adds what a later write left.
func (o *object) follow(next *object) {
	if o.After == nil || next.After == nil {
		o.After = next.After
	} else {
		maps.Copy(o.After, next.After)
	}
	o.Modified = cmp.Or(next.Modified, o.Modified)
	if next.After[nameField(o.Kind)] != nil {
		o.Name = next.Name
	}
}
