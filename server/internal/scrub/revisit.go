package scrub

import "strings"

// This file finds values that are secrets for where they stand, or for what
// refers to them. They are read a second time, after the other rules.

// maxRereading is how many times its own size a text is read again, which keeps the time linear.
const maxRereading = 4

// revisit is a value to read again.
type revisit struct {
	place
	value int // where it starts
	rules *Rules
}

// notePlace notes the maps whose members are judged by their place, as JSON's are.
func (t *scanner) notePlace(a assigned, name nameInfo) {
	switch {
	case name.isClosed:
		describesInputs := t.wordAt(t.skip(a.value, "{ \n")) == "fields" // a credential type
		if !describesInputs {
			t.noteMap(place{zone: closed}, a)
		}
	case name.level == about, name.level > maybe && t.rules != nil && neverShown(snake(name.word)):
		t.noteMap(below(name.level), a)
	case name.word == "kind" && t.wordAt(a.value) == "Secret":
		t.secretKind = a.name
		t.noteSecretData()
	case name.word == "data":
		t.data = a
		t.noteSecretData()
	}
}

// noteSecretData notes the data of a Kubernetes Secret, whose kind may come before or after it.
func (t *scanner) noteSecretData() {
	kind, data := t.secretKind, t.data
	if kind.end == 0 || data.name.end == 0 {
		return
	}
	if t.sameObject(min(kind.start, data.name.start), max(kind.start, data.name.start)) {
		t.noteMap(place{zone: secretData}, data)
	}
	// Only the later of the two can still find its partner.
	if kind.start < data.name.start {
		t.secretKind = span{}
	} else {
		t.data = assigned{}
	}
}

// noteMap notes the value of a, if it is a map, a list or an alias.
func (t *scanner) noteMap(p place, a assigned) {
	next := revisit{p, t.afterTags(a.value), t.rules}
	if t.rules != nil && neverShown(snake(t.s[a.name.start:a.name.end])) {
		next.rules = t.rules.ForAudit()
	}
	switch c := t.at(next.value); {
	case c == '*':
		next.value = t.anchors[t.wordAt(next.value+1)]
	case !among(c, "\n#[{"):
		return
	}
	if next.value > 0 {
		t.revisits = append(t.revisits, next)
	}
}

// anchor notes where the value of an &name at i is, in case a secret's name refers to it.
func (t *scanner) anchor(i int) {
	if t.at(i) != '&' || !among(t.at(i-1), " [") {
		return
	}
	end := t.wordEnd(i + 1)
	if end == i+1 || !among(t.at(end), " \n") {
		return
	}
	if t.anchors == nil {
		t.anchors = map[string]int{}
	}
	t.anchors[t.s[i+1:end]] = t.skip(end, " ")
}

// alias reports whether a value is *name, and if so has the value at its anchor judged in its place.
func (t *scanner) alias(p place, value string) bool {
	name, ok := strings.CutPrefix(value, "*")
	if !ok || t.anchors[name] == 0 {
		return false
	}
	t.revisits = append(t.revisits, revisit{p, t.anchors[name], t.rules})
	return true
}

// revisit reads the values that were noted, and those that they refer to.
func (t *scanner) revisit() {
	done := map[revisit]bool{}
	budget := maxRereading * len(t.s)
	for i := 0; i < len(t.revisits) && budget > 0; i++ {
		next := t.revisits[i]
		if done[next] {
			continue
		}
		if t.anchors != nil { // only an alias notes a value twice
			done[next] = true
		}
		again := scanner{s: t.s, rules: next.rules, depth: t.depth, anchors: t.anchors}
		budget -= again.reread(next.place, next.value)
		for _, f := range again.found {
			if next.level == public && f.level == unlisted { // a weak sign: "inputs" is a common name
				f.level = someKey
			}
			t.found = append(t.found, f)
		}
		t.revisits = append(t.revisits, again.revisits...)
	}
}

// reread masks the value at i for its place, and returns how many bytes that took.
func (t *scanner) reread(p place, i int) int {
	from := max(i-maxJudged, 0)
	line := from + strings.LastIndexByte(t.s[from:i], '\n') + 1
	inFlow := line == from && from > 0 || strings.ContainsAny(t.s[line:i], "{[")
	name := t.skip(line, " -")
	if among(t.at(name), "&!") { // an item of a list, which has no name
		name = t.skip(line, " ")
	}
	end := t.afterTags(i)
	switch {
	case t.at(end) == '[' || t.at(end) == '{' && !t.has(end, "{{"):
		end = t.flowValues(p, end)
	case t.at(end) == '\n' || t.at(end) == '#':
		end = t.yamlBlock(p, end, name-line)
	case inFlow:
		end, _ = t.flowItem(p.level, end, p)
	default:
		end = t.yamlScalar(p.level, end, name-line)
	}
	return end - i
}
