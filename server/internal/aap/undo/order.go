package undo

import (
	"cmp"
	"net/http"
	"slices"
)

// rank keeps what can run by itself from running on half an undo. Within a rank, the last write is undone first.
type rank int

const (
	pause    rank = iota - 1 // schedules are disabled or deleted
	ordinary                 // objects, surveys and links
	gate                     // nodes become approvals
	connect                  // edges are added, from the top down
	fill                     // nodes get what they run, from the top down
	prune                    // edges and nodes go, from the bottom up
	admit                    // roles are granted on what has come back
	enable                   // schedules are enabled
)

// sorter puts each action after those that it depends on.
type sorter struct {
	*planner
	bySubject map[Ref][]*Action // by key
	byFreed   map[Ref][]*Action // by key
	parents   map[Ref][]*Action // by node, the edges that are added above it
	parts     map[Ref][]Ref     // by key, the nodes of a workflow that comes back
	contents  map[Ref][]*Action // by inventory that comes back, those that fill it

	started map[*Action]bool
	reached rank // every action of a lower rank has been started, but for plain deletions
	sorted  []*Action
	err     error
}

func (p *planner) order() ([]*Action, error) {
	slices.SortStableFunc(p.actions, func(a, b *Action) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(b.step, a.step))
	})
	s := &sorter{
		planner: p, bySubject: map[Ref][]*Action{}, byFreed: map[Ref][]*Action{},
		parents: map[Ref][]*Action{}, parts: map[Ref][]Ref{}, contents: map[Ref][]*Action{},
		started: map[*Action]bool{},
	}
	for _, a := range p.actions {
		s.bySubject[a.subject.key()] = append(s.bySubject[a.subject.key()], a)
		for _, ref := range a.frees {
			s.byFreed[ref] = append(s.byFreed[ref], a)
		}
		if a.rank == connect {
			s.parents[a.member] = append(s.parents[a.member], a)
		}
		if a.Verb == Create && a.subject.Kind == nodes {
			workflow := ownerOf(nodes, a.body).key()
			s.parts[workflow] = append(s.parts[workflow], a.subject)
		}
		if inventory := p.inventoryFilledBy(a); p.restores(inventory) {
			s.contents[inventory] = append(s.contents[inventory], a)
		}
	}
	for _, a := range p.actions {
		s.place(a)
	}
	return s.sorted, s.err
}

// inventoryFilledBy is the inventory to which a request gives back a host, a group or a link, or zero.
func (p *planner) inventoryFilledBy(a *Action) Ref {
	switch kind := a.subject.Kind; {
	case kind == inventories && a.Verb == Link:
		return a.subject
	case (kind == hosts || kind == groups) && p.restores(a.subject):
		return ownerOf(kind, p.objects[a.subject].Before)
	}
	return Ref{}
}

func (s *sorter) place(actions ...*Action) {
	for _, a := range actions {
		if a.rank > ordinary {
			s.reach(a.rank)
		}
		if s.started[a] {
			continue
		}
		if a.Verb == Delete && a.subject.Kind == inventories {
			s.vacate(a, true) // AAP deletes it in the background, and it has its name until then
		}
		s.started[a] = true
		s.placeEarlier(a)
		if holder := s.holders[a.claims]; holder != nil && a.claims.name != "" && !slices.Contains(s.sorted, holder) {
			s.vacate(holder, false)
		}
		s.sorted = append(s.sorted, a)
	}
}

// reach places what has a lower rank. A plain deletion may wait for a higher one, so it keeps its turn.
func (s *sorter) reach(next rank) {
	if s.reached >= next {
		return
	}
	s.reached = next
	for _, a := range s.actions {
		if a.rank < next && (a.Verb != Delete || a.rank != ordinary) {
			s.place(a)
		}
	}
}

// placeEarlier places what an action depends on.
func (s *sorter) placeEarlier(a *Action) {
	for _, ref := range a.needs() {
		s.placeOf(ref, func(other *Action) bool { return other.Verb == Create })
		if ref != a.subject.key() { // a schedule needs its template's prompts and survey
			s.placeOf(ref, func(other *Action) bool { return other.Verb == Edit && other.rank == ordinary })
		}
		if s.inventoryFilledBy(a) != ref { // a limit such as all:!db is wider while db is still empty
			s.place(s.contents[ref]...)
		}
	}
	s.place(a.after...)
	switch {
	case a.Verb == Delete:
		s.place(s.byFreed[a.subject.key()]...)
		s.placeUsersOfParts(a)
	case a.rank == connect:
		s.place(s.parents[a.subject]...)
		s.makeWay(a)
	case a.rank == fill:
		s.placeFillsAbove(a)
	}
	if a.Verb == Link && a.sub == credentials { // two of one type exclude each other
		s.placeOf(a.subject.key(), func(other *Action) bool { return other.Verb == Unlink && other.sub == a.sub })
	}
}

// placeOf places the wanted actions on one object.
func (s *sorter) placeOf(key Ref, wanted func(*Action) bool) {
	for _, other := range s.bySubject[key] {
		if wanted(other) {
			s.place(other)
		}
	}
}

func (s *sorter) placeUsersOfParts(deletion *Action) {
	if len(kinds[deletion.subject.Kind].parts) == 0 {
		return
	}
	for _, o := range s.Objects {
		if s.deletions[o.key()] == deletion {
			s.place(s.byFreed[o.key()]...)
		}
	}
}

// placeFillsAbove keeps a node empty until the nodes before it, and those of a workflow that it runs, are whole.
func (s *sorter) placeFillsAbove(a *Action) {
	earlier := slices.Clone(s.parts[Ref{runnables, text(a.body[runsField])}])
	seen := map[Ref]bool{}
	for above := []Ref{a.subject}; len(above) > 0; above = above[1:] {
		for _, edge := range s.parents[above[0]] {
			if !seen[edge.subject] {
				seen[edge.subject] = true
				above = append(above, edge.subject)
				earlier = append(earlier, edge.subject)
			}
		}
	}
	for _, node := range earlier {
		s.placeOf(node, func(other *Action) bool { return other.rank == fill })
	}
	if a.Verb != Edit { // a node takes no credential before it has a template
		s.placeOf(a.subject, func(other *Action) bool { return other.Verb == Edit && other.rank == fill })
	}
}

// vacate moves an object out of a name that another needs before the object's own request can be sent.
func (s *sorter) vacate(holder *Action, ifClaimed bool) {
	o := holder.holder
	field := nameField(o.Kind)
	name := uniqueNameOf(o.Kind, s.now[o.key()])
	claimed := slices.ContainsFunc(s.actions, func(a *Action) bool { return a.claims == name })
	if s.holders[name] == nil || ifClaimed && !claimed {
		return
	}
	delete(s.holders, name)

	was := *o
	was.Before = fields{field: name.name + "-" + o.ID + "-replaced"}
	was.After = pick(o.After, field)
	s.sorted = append(s.sorted, &Action{
		Verb: Edit, Target: o.Name, method: http.MethodPatch, subject: o.Ref,
		Replaces: was.After, body: was.Before, check: unchanged(&was, field),
	})
	o.After[field] = was.Before[field] // which its own request then finds
	o.Modified = ""
}
