package undo

import (
	"cmp"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// makeWay removes early the edges that AAP would not have beside a new one: another
// between the same nodes, or one on a way back. All others stay until the new ones are in place.
func (s *sorter) makeWay(edge *Action) {
	removals := map[linkKey]*Action{}
	for _, a := range s.actions {
		for _, removal := range append([]*Action{a}, a.spares...) {
			if removal.Verb == Unlink && model.IsEdge(removal.sub) && !s.started[removal] {
				removals[linkKey{removal.subject, removal.sub, removal.member}] = removal
			}
		}
	}
	if len(removals) == 0 {
		return
	}
	graph := s.graphAround(edge)
	leads := func(from, to Ref) bool {
		seen := map[Ref]bool{from: true}
		for next := []Ref{from}; len(next) > 0; next = next[1:] {
			for _, key := range graph {
				if key.Owner == next[0] && !seen[key.Member] {
					seen[key.Member] = true
					next = append(next, key.Member)
				}
			}
		}
		return seen[to]
	}
	for _, key := range slices.Clone(graph) {
		parallel := key.Owner == edge.subject && key.Member == edge.member
		removal := removals[key]
		if removal != nil && (parallel || leads(edge.member, key.Owner) && leads(key.Member, edge.subject)) {
			s.started[removal] = true
			s.sorted = append(s.sorted, removal)
			graph = slices.DeleteFunc(graph, func(other linkKey) bool { return other == key })
		}
	}
}

// graphAround lists the edges of a new edge's workflow, as the actions placed so far leave them.
func (s *sorter) graphAround(edge *Action) (graph []linkKey) {
	node := s.now[edge.subject]
	if s.restores(edge.subject) {
		node = s.objects[edge.subject].Before
	}
	rows, err := s.nodesBeside(node)
	s.err = cmp.Or(s.err, err)
	for _, l := range edgesOf(rows) {
		graph = append(graph, l.linkKey)
	}
	for _, a := range s.sorted {
		key := linkKey{a.subject, a.sub, a.member}
		if model.IsEdge(a.sub) && a.Verb == Link {
			graph = append(graph, key)
		} else if model.IsEdge(a.sub) {
			graph = slices.DeleteFunc(graph, func(other linkKey) bool { return other == key })
		}
	}
	return graph
}
