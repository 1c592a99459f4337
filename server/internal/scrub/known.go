package scrub

import (
	"net/url"
	"slices"
	"strings"
)

const (
	// minKnown is the shortest value that is searched for: masking every "1" or
	// "abc" would shred a text and give the value away too.
	minKnown = 4
	// maxKnown is how much of a long value is searched for at once.
	maxKnown = 1024
	// Up to fewKnown values, a search for each is quicker than building a trie.
	fewKnown = 16
	// CutMark ends a text that AAP, or package fit, has cut short.
	CutMark = "…"
)

// matcher finds known values in a text. With many of them it is an Aho-Corasick
// automaton, so that the time does not grow with their number.
type matcher struct {
	values []string // sorted
	edges  map[edge]int32
	nodes  []node
	starts [256]bool
}

type edge struct {
	from int32
	by   int32
}

type node struct {
	fallback int32 // the longest proper suffix that is in the trie
	longest  int32 // the length of the longest value that ends here
}

func newMatcher(known []string) *matcher {
	var values []string
	for _, value := range known {
		for _, form := range forms(value) {
			for ; len(form) > 2*maxKnown; form = form[maxKnown:] {
				values = append(values, form[:maxKnown])
			}
			if len(form) >= minKnown && !strings.Contains(Mask, form) {
				values = append(values, form)
			}
		}
	}
	if len(values) == 0 {
		return nil
	}
	slices.Sort(values)
	m := &matcher{values: slices.Compact(values)}
	if len(m.values) > fewKnown {
		m.build()
	}
	return m
}

// forms are the ways in which output may show a value.
func forms(value string) []string {
	value = strings.TrimSpace(Clean(value))
	if len(value) < minKnown {
		return nil
	}
	all := []string{value}
	if escaped := url.QueryEscape(value); escaped != value {
		quoted := Quote(value)
		all = append(all, escaped, strings.ReplaceAll(escaped, "+", "%20"), quoted[1:len(quoted)-1])
	}
	if strings.Contains(value, "\n") {
		for line := range strings.Lines(value) {
			line = strings.TrimSpace(line)
			if len(line) >= 2*minKnown && !strings.HasPrefix(line, "-----") {
				all = append(all, line)
			}
		}
	}
	return all
}

// build adds all values a byte at a time, so that each fallback exists when needed.
func (m *matcher) build() {
	m.edges, m.nodes = map[edge]int32{}, []node{{}}
	type cursor struct {
		value string
		at    int32
	}
	cursors := make([]cursor, len(m.values))
	for i, value := range m.values {
		cursors[i].value = value
		m.starts[value[0]] = true
	}
	for depth := 0; len(cursors) > 0; depth++ {
		for i, c := range cursors {
			e := edge{c.at, int32(c.value[depth])}
			next, ok := m.edges[e]
			if !ok {
				var n node
				if depth > 0 {
					n.fallback = m.step(m.nodes[c.at].fallback, c.value[depth])
					n.longest = m.nodes[n.fallback].longest
				}
				next = int32(len(m.nodes))
				m.nodes = append(m.nodes, n)
				m.edges[e] = next
			}
			cursors[i].at = next
			if depth+1 == len(c.value) {
				m.nodes[next].longest = int32(depth + 1)
			}
		}
		cursors = slices.DeleteFunc(cursors, func(c cursor) bool { return depth+1 == len(c.value) })
	}
}

func (m *matcher) step(at int32, c byte) int32 {
	for at != 0 || m.starts[c] {
		if next, ok := m.edges[edge{at, int32(c)}]; ok {
			return next
		}
		at = m.nodes[at].fallback
	}
	return 0
}

// find appends the spans of known values in s.
func (m *matcher) find(s string, spans []span) []span {
	if m == nil || len(s) < minKnown {
		return spans
	}
	own := len(spans)
	add := func(start, end int) {
		// A value that overlaps a mask takes all of it, or masks would pile up.
		if i := strings.Index(s[max(start-len(Mask)+1, 0):min(start+len(Mask)-1, len(s))], Mask); i >= 0 {
			start = min(start, max(start-len(Mask)+1, 0)+i)
		}
		if i := strings.Index(s[max(end-len(Mask)+1, 0):min(end+len(Mask)-1, len(s))], Mask); i >= 0 {
			end = max(end-len(Mask)+1, 0) + i + len(Mask)
		}
		if last := len(spans) - 1; last >= own && start >= spans[last].start && start <= spans[last].end {
			spans[last].end = max(spans[last].end, end)
		} else {
			spans = append(spans, span{start, end})
		}
	}
	if kept, cut := strings.CutSuffix(s, CutMark); cut {
		if n := m.begun(kept); n > 0 {
			add(len(kept)-n, len(kept))
		}
	}
	if m.edges == nil {
		for _, value := range m.values {
			for at := 0; ; {
				i := strings.Index(s[at:], value)
				if i < 0 {
					break
				}
				at += i + len(value)
				add(at-len(value), at)
			}
		}
		return spans
	}
	var at int32
	for i := range len(s) {
		at = m.step(at, s[i])
		if m.nodes[at].longest > 0 {
			add(i+1-int(m.nodes[at].longest), i+1)
		}
	}
	return spans
}

// begun is the length of the longest end of s that is the start of a value.
func (m *matcher) begun(s string) int {
	for n := min(len(s), 2*maxKnown); n >= minKnown; n-- {
		end := s[len(s)-n:]
		if i, _ := slices.BinarySearch(m.values, end); i < len(m.values) && strings.HasPrefix(m.values[i], end) {
			return n
		}
	}
	return 0
}

func (m *matcher) is(s string) bool {
	if m == nil {
		return false
	}
	_, found := slices.BinarySearch(m.values, s)
	return found
}
