package vars

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// This file edits YAML that is laid out by indentation.

// fillEmptyDocument writes the first variables, below any comments and above an end marker.
func (e *editor) fillEmptyDocument(steps *plan) {
	if null := e.root; null.end > null.start {
		e.removeWithLine(null.start, null.end)
	}
	at := e.text.nextToken(e.root.end)
	if e.padded && e.text == "\n" {
		e.remove(0, at)
	}
	for _, name := range steps.names {
		e.insert(at, e.style.lines(e.style.blockEntry(name, steps.inside[name].result(nil)), 0))
	}
}

// removeWithLine removes a value and the spaces before it, and its line if that is then empty.
func (e *editor) removeWithLine(start, end int) {
	if e.text.startsLine(start) && e.text.skipSpaces(end) == e.text.lineEnd(end) {
		end = e.text.nextLine(end)
	}
	e.remove(e.text.spacesBefore(start), end)
}

// replaceInBlock writes a new value in two pieces, between which the comment on its line stays.
func (e *editor) replaceInBlock(p place, properties string, value any) {
	old := p.value
	var r rendered
	switch {
	case old.isFlow() && len(old.entries) > 0 && isCollection(value):
		r.head = e.style.flow(value, 0)
	case p.key == nil && properties == "":
		r = e.style.afterDash(value, old.Style)
	default:
		r = e.style.block(value, old.Style)
	}
	r.head = joinWords(properties, r.head)
	if p.key == nil && properties != "" && e.style.listIndent == 0 {
		r.body = indented(r.body, len("- ")) // or a list would continue the one that holds it
	}

	start, end := e.clearBelowHead(p)
	if len(r.body) > 0 && e.text.startsLine(start) {
		e.removeWithLine(start, end)
		start, end = p.afterKey, p.afterKey
	} else if len(r.body) > 0 && (r.head == "" || p.key == nil) {
		start = p.afterKey
	}
	if start == p.afterKey && r.head != "" {
		r.head = " " + r.head
	}
	e.replace(start, end, r.head)
	e.insert(e.text.nextLine(end), e.style.lines(r.body, e.text.column(p.start)))
}

// clearBelowHead removes the lines of a value that lie below its key, anchor, tag
// or block header. It gives the bytes of the value that are left.
func (e *editor) clearBelowHead(p place) (start, end int) {
	old := p.value
	end = old.end
	if old.isBlockScalar() {
		end = old.body + len(e.header(old))
		e.remove(e.text.nextLine(end), e.text.nextLine(old.end))
	}
	hasProperties := old.start < old.body
	switch {
	case !e.text.startsLine(old.body):
		return old.start, end
	case old.isBlockCollection():
		e.remove(e.text.spacesBefore(old.body), e.text.nextLine(end))
	case hasProperties:
		e.removeWithLine(old.body, end)
	default:
		return old.start, end
	}
	if hasProperties {
		return old.start, old.propsEnd
	}
	return p.afterKey, p.afterKey
}

// regroupBlock removes and adds the lines of entries.
func (e *editor) regroupBlock(p place, group regrouping) {
	entries := p.value.entries
	column := e.text.column(entries[0].start)
	var top strings.Builder // what goes before the first entry
	for _, added := range group.additions {
		lines := e.style.blockItem(added.value)
		if p.value.Kind == yaml.MappingNode {
			lines = e.style.blockEntry(added.name, added.value)
		}
		before := added.before
		if open := e.openScalar(p.value); open != nil && before == len(entries) {
			if p.value.Kind == yaml.MappingNode {
				before-- // the order of keys means nothing
			} else {
				e.closeScalar(open)
			}
		}
		if before == 0 || len(group.kept) == 0 {
			top.WriteString(e.style.lines(lines, column))
		} else {
			e.insert(e.text.nextLine(entries[before-1].value.end), e.style.lines(lines, column))
		}
	}
	var above *node // the last value above the entry that stays
	for i, entry := range entries {
		if !group.removed[i] {
			above = entry.value.lastInBlock()
		} else if i > 0 {
			e.remove(e.text.spacesBefore(entry.start), e.endOfRemoval(entry, above))
		}
	}
	if len(group.kept) == 0 && len(group.additions) == 0 {
		e.markEmpty(p)
	}
	e.editFirstLine(p, group, top.String())
}

// endOfRemoval is the end of an entry's lines. Below a block scalar, that includes what would
// otherwise become part of the scalar: comments indented under the entry, and blank lines after |+.
func (e *editor) endOfRemoval(gone entry, above *node) int {
	end := e.text.nextLine(gone.value.end)
	if above == nil || !above.isBlockScalar() {
		return end
	}
	for line := end; line < len(e.text) && e.text.endsLine(line); line = e.text.nextLine(line) {
		first := e.text.skipSpaces(line)
		switch {
		case first-line > e.text.column(gone.start):
			end = e.text.nextLine(line)
		case e.text.has(first, "#"):
			return end
		case strings.Contains(e.header(above), "+"):
			end = e.text.nextLine(line)
		}
	}
	return end
}

// header is the | or > of a block scalar, with its indicators.
func (e *editor) header(n *node) string { return blockHeader.FindString(string(e.text[n.body:])) }

// openScalar finds a block scalar that ends both a collection and text with no final
// line break. A line after it would add that break to its value.
func (e *editor) openScalar(n *node) *node {
	n = n.lastInBlock()
	endsText := e.padded && n.isBlockScalar() && e.text.nextLine(n.end) == len(e.text)
	if !endsText || e.dropped[n.Node] || strings.Contains(e.header(n), "-") {
		return nil
	}
	return n
}

// closeScalar turns | into |-, which keeps the value of an open scalar when a line follows.
func (e *editor) closeScalar(n *node) {
	header := e.header(n)
	e.replace(n.body, n.body+len(header), strings.ReplaceAll(header, "+", "")+"-")
	e.dropped[n.Node] = true
}

// editFirstLine puts lines above the first entry, and removes that entry if it goes.
// It differs from the others in that it may share its line with a dash.
func (e *editor) editFirstLine(p place, group regrouping, top string) {
	entries := p.value.entries
	start, end := entries[0].start, entries[0].value.end
	column := e.text.column(start)
	switch {
	case top != "" && group.removed[0]:
		e.replace(start, e.text.nextLine(end), top[column:])
	case top != "":
		e.insert(start, top[column:]+strings.Repeat(" ", column))
	case !group.removed[0]:
	case e.text.startsLine(start):
		e.remove(e.text.spacesBefore(start), e.text.nextLine(end))
	case e.canMoveUp(entries, group):
		e.remove(start, entries[group.kept[0]].start)
	default:
		e.remove(e.text.spacesBefore(start), e.text.lineEnd(end))
	}
}

// canMoveUp reports that only removed entries lie above the first one that stays.
func (e *editor) canMoveUp(entries []entry, group regrouping) bool {
	if len(group.kept) == 0 || len(group.additions) > 0 && group.additions[0].before <= group.kept[0]+1 {
		return false
	}
	for i := range group.kept[0] {
		if e.text.skipWhite(e.text.lineEnd(entries[i].value.end)) != entries[i+1].start {
			return false
		}
	}
	return true
}

// markEmpty writes the brackets without which a collection that has lost every entry would be null.
func (e *editor) markEmpty(p place) {
	n := p.value
	brackets := "{}"
	if n.Kind == yaml.SequenceNode {
		brackets = "[]"
	}
	switch {
	case n.start < n.body:
		e.insert(n.propsEnd, " "+brackets)
	case p.parent != nil:
		e.insert(p.afterKey, " "+brackets)
	case n.Kind == yaml.SequenceNode, e.text.nextToken(n.end) < len(e.text):
		// A document of nothing but comments is an empty mapping to AAP. A lone end marker is an error.
		e.insert(e.text.nextLine(n.end), brackets+e.style.newline)
	}
}
