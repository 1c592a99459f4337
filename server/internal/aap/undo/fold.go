package undo

import (
	"maps"
	"slices"
	"strings"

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
	related := map[string]bool{change.ID: true}
	var records []*record
	for _, one := range append([]journal.Change{change}, later...) {
		related[one.ID] = related[one.ID] || related[one.Undoes]
		for _, step := range one.Steps {
			isOwn := one.ID == change.ID
			kept, err := n.read(s, one, step, related[one.ID])
			switch {
			case err != nil && related[one.ID]:
				return nil, err
			case kept != nil && related[one.ID]:
				records = append(records, kept)
				n.undone = n.undone || !isOwn
			}
			if isOwn {
				n.loseOf(step, kept)
			}
		}
	}
	for _, kept := range records {
		n.add(kept)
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
	for above(n.renewed[ref.key()], ref.ID) {
		ref.ID = n.renewed[ref.key()]
	}
	return ref.ID
}

func (n *net) add(kept *record) {
	n.steps++
	for _, o := range kept.Objects {
		o.ID = n.newest(o.Ref)
		o.Before = withRefs(o.Kind, o.Before, n.newest)
		o.After = withRefs(o.Kind, o.After, n.newest)
		o.Prompts = withRefs(o.Kind, o.Prompts, n.newest)
		o.step = n.steps
		if first := n.objects[o.key()]; first != nil {
			first.follow(o)
			continue
		}
		n.objects[o.key()] = o
		n.Objects = append(n.Objects, o)
	}
	for _, l := range kept.Links {
		l.Owner.ID = n.newest(l.Owner)
		l.Member.ID = n.newest(l.Member)
		first := n.links[l.linkKey]
		if first == nil {
			first = l
			n.links[l.linkKey] = l
			n.Links = append(n.Links, l)
		}
		first.After = l.After
		first.step = n.steps
	}
}

// follow adds a later write of the same object.
func (o *object) follow(next *object) {
	if o.Before != nil {
		o.step = next.step // but a new object is deleted where it was made, after all that used it
		for field, value := range next.Before {
			left, edited := o.After[field]
			// If someone else changed the field between the two writes, theirs is the value to go back to.
			if !edited || !same(field, withoutSecrets(left), withoutSecrets(value)) {
				o.Before[field] = value
			}
		}
	}
	if o.After == nil || next.After == nil {
		o.After = next.After
	} else {
		maps.Copy(o.After, next.After)
	}
	o.Unused = next.Unused
	o.Indirect = o.Indirect && next.Indirect
	if next.Modified != "" {
		o.Modified = next.Modified
	}
	if next.Name != "" {
		o.Name = next.Name
	}
}

// settle judges by what AAP has now how a write went whose reply never came. Links need
// no judging: one that is as it was before is left alone in any case.
func (s source) settle(meant *record, user string) (*record, error) {
	if meant.Sought != nil {
		return s.settleCreation(meant, user)
	}
	for _, o := range meant.Objects {
		if o.Indirect {
			continue
		}
		row, err := s.row(o.Ref)
		switch {
		case err != nil:
			return nil, err
		case o.deleted() && row != nil:
			return &record{}, nil
		case o.deleted() || row == nil:
			return meant, nil
		case holds(o.Before, unrevealed) && text(row["modified"]) == o.Modified:
			return &record{}, nil
		}
		have, err := s.present(o.Ref, row, o.After)
		if err != nil {
			return nil, err
		}
		o.Modified = text(row["modified"])
		for field, sent := range o.After {
			if resembles(field, sent, have[field]) {
				o.After[field] = have[field]
			}
		}
	}
	return meant, nil
}

// settleCreation looks for objects that are newer than the write, have its names, and are that user's.
func (s source) settleCreation(meant *record, user string) (*record, error) {
	find := meant.Sought
	if find.Highest == "" {
		meant.lose("What one step may have made, since it cannot be told from what was there.")
		return &record{Lost: meant.Lost}, nil
	}
	rows, err := s.rows(find.Path, "id__gt", find.Highest)
	if err != nil && !notFound(err) {
		return nil, err
	}
	var found, sent []fields
	for _, body := range find.Sent {
		at := slices.IndexFunc(rows, func(row fields) bool { return mayBeMadeFrom(find.Kind, row, body, user) })
		if at >= 0 {
			found = append(found, rows[at])
			sent = append(sent, body)
		}
	}
	left := meant.with(found)
	for i, o := range left.Objects {
		// Whatever differs from the request counts as a later change.
		body := fields{"description": "", "variables": "", "extra_vars": ""}
		maps.Copy(body, sent[i])
		for field, value := range pick(body, sortedKeys(o.After)...) {
			if !resembles(field, value, o.After[field]) {
				o.After[field] = value
			}
		}
	}
	return left, nil
}

func mayBeMadeFrom(kind string, row, body fields, user string) bool {
	if maker := text(summary(row, "created_by")["username"]); maker != "" && user != "" && maker != user {
		return false
	}
	if name := nameField(kind); body[name] != nil {
		return resembles(name, body[name], row[name])
	}
	return resembles("", pick(body, sortedKeys(row)...), row)
}
