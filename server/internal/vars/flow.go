package vars

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// This file edits what lies between brackets: JSON, and YAML in flow style.

func (e *editor) replaceInFlow(p place, properties string, value any) {
	old := p.value
	text := joinWords(properties, e.flowValue(value, old.Style, p.start))
	switch {
	case p.key == nil || old.start > p.afterKey || e.style.json:
	case p.key.end == p.afterKey: // as in {a, b}
		text = ": " + text
	default:
		text = " " + text
	}
	e.replace(old.start, old.end, text)
}

// flowValue writes a value for an entry that lies like the one at an offset:
// over several lines if that is a line of indented JSON.
func (e *editor) flowValue(value any, like yaml.Style, at int) string {
	if e.style.jsonIndent == "" || !e.text.startsLine(at) {
		return e.style.flow(value, like)
	}
	text := encodeJSON(value, e.text.indentBefore(at), e.style.jsonIndent)
	return strings.ReplaceAll(text, "\n", e.style.newline)
}

// flowEntry writes a new entry, laid out and quoted like a neighbour.
func (e *editor) flowEntry(n *node, added addition, neighbour entry) string {
	if n.Kind == yaml.SequenceNode {
		return e.flowValue(added.value, neighbour.value.Style, neighbour.start)
	}
	like := neighbour.key.Style
	return e.style.flow(added.name, like) + ":" + e.style.space + e.flowValue(added.value, like, neighbour.start)
}

// gapBefore is the white space that goes before an entry that lies like its neighbour.
func (e *editor) gapBefore(neighbour entry) string {
	if e.text.startsLine(neighbour.start) {
		return e.style.newline + e.text.indentBefore(neighbour.start)
	}
	return e.style.space
}

// regroupFlow removes and adds entries, and the commas between them.
func (e *editor) regroupFlow(p place, group regrouping) {
	n := p.value
	if len(group.kept) == 0 {
		e.refillFlow(p, group)
		return
	}
	last := group.kept[len(group.kept)-1]
	var appended []string
	next := 0
	for _, added := range group.additions {
		if added.before > last {
			appended = append(appended, e.flowEntry(n, added, n.entries[last]))
			continue
		}
		for group.kept[next] < added.before {
			next++
		}
		neighbour := n.entries[group.kept[next]]
		e.insert(neighbour.start, e.flowEntry(n, added, neighbour)+","+e.gapBefore(neighbour))
	}
	for i, entry := range n.entries {
		if group.removed[i] {
			e.removeFromFlow(entry, i > last)
		}
	}
	e.endFlow(n, n.entries[last], appended)
}

// removeFromFlow removes an entry and its comma, with their lines if nothing else is on them.
// Otherwise it takes the spaces after the entry, or those before it if no later entry stays.
func (e *editor) removeFromFlow(gone entry, atEnd bool) {
	start, end := gone.start, gone.value.end
	if gone.comma == e.text.skipSpaces(end) {
		end = gone.comma + 1
	} else if gone.comma != 0 {
		e.remove(gone.comma, gone.comma+1)
	}
	switch {
	case e.text.startsLine(start) && e.text.endsLine(end):
		e.remove(e.text.spacesBefore(start), e.text.nextLine(end))
	case e.text.endsLine(end), atEnd && !e.text.startsLine(start):
		e.remove(e.text.spacesBefore(start), end)
	default:
		e.remove(start, e.text.skipSpaces(end))
	}
}

// endFlow appends entries after the last one that stays. The collection
// ends with a comma only if it did before.
func (e *editor) endFlow(n *node, last entry, appended []string) {
	trailingComma := n.entries[len(n.entries)-1].comma != 0
	if len(appended) == 0 {
		if last.comma != 0 && !trailingComma {
			e.remove(last.comma, last.comma+1)
		}
		return
	}
	at := last.comma + 1
	if last.comma == 0 {
		at = last.value.end
		e.insert(at, ",")
	}
	if e.text.startsLine(last.start) && e.text.endsLine(at) {
		at = e.text.lineEnd(at) // a comment stays with its entry
	}
	gap := e.gapBefore(last)
	e.insert(at, gap+strings.Join(appended, ","+gap))
	if trailingComma {
		e.insert(at, ",")
	}
}

// refillFlow is regroupFlow for a collection that keeps no entry.
func (e *editor) refillFlow(p place, group regrouping) {
	n := p.value
	fields, items := map[string]any{}, []any{}
	for _, added := range group.additions {
		fields[added.name] = added.value
		items = append(items, added.value)
	}
	var value any = items
	if n.Kind == yaml.MappingNode {
		value = fields
	}
	var like yaml.Style
	if len(n.entries) > 0 && n.Kind == yaml.SequenceNode {
		like = n.entries[0].value.Style
	}
	text := e.flowValue(value, like, p.start)
	if e.style.json || !strings.Contains(string(e.text[n.body:n.end]), "#") {
		e.replace(n.body, n.end, text)
		return
	}
	// There may be comments between the brackets, which stay.
	e.insert(n.body+1, text[1:len(text)-1])
	for _, entry := range n.entries {
		e.removeFromFlow(entry, true)
	}
}
