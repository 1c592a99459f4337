// Package scrub keeps secrets and control characters out of results.
package scrub

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// Mask stands where a secret was.
const Mask = "$masked$"

const (
	// A mask can change how the text around it reads, so masking repeats until
	// nothing changes. Only text made for the purpose needs more than three passes.
	maxPasses = 8
	// maxNesting limits JSON inside a string inside JSON.
	maxNesting = 6
)

// Scrubber masks one set of known values, and all that looks like a secret. It
// is safe for concurrent use.
type Scrubber struct {
	rules     *Rules
	known     *matcher
	keepLines bool                              // a secret of several lines leaves its line ends behind
	found     func(level secrecy, value string) // told of each masked value
}

// builtIn are the rules that the package's own functions apply.
var builtIn *Rules

// Text is Rules.Text with the built-in rules.
func Text(s string, known ...string) string { return builtIn.Text(s, known...) }

// SecretKey is Rules.SecretKey with the built-in rules.
func SecretKey(name string) bool { return builtIn.SecretKey(name) }

// New makes a Scrubber, which saves work when many texts share known values.
func (r *Rules) New(known ...string) *Scrubber { return &Scrubber{rules: r, known: newMatcher(known)} }

// Text cleans s, then masks its secrets.
func (r *Rules) Text(s string, known ...string) string { return r.New(known...).Text(s) }

// JSON cleans and masks a document, and makes it compact. Order and numbers are
// kept. What is not JSON comes back as a JSON string.
func (r *Rules) JSON(data []byte, known ...string) []byte { return r.New(known...).JSON(data) }

// Secrets returns the values that JSON would mask, to be masked elsewhere too. It
// leaves out a plain word that only a weak sign marks, such as shop in team_key: shop.
func (r *Rules) Secrets(data []byte) []string {
	var values []string
	sc := Scrubber{rules: r, found: func(level secrecy, value string) {
		if worthSeeking(level, value) {
			values = append(values, value)
		}
	}}
	sc.JSON(data)
	slices.Sort(values)
	return slices.Compact(values)
}

// Text cleans s, then masks its secrets.
func (sc *Scrubber) Text(s string) string { return sc.text(s, open, 0) }

// JSON cleans and masks a document, as Rules.JSON does.
func (sc *Scrubber) JSON(data []byte) []byte {
	if len(data) == 0 {
		return data
	}
	var compact bytes.Buffer
	if json.Compact(&compact, data) != nil {
		return []byte(Quote(sc.Text(string(data))))
	}
	doc := compact.String()
	for range maxPasses {
		edits := sc.jsonEdits(doc, open, 0)
		if len(edits) == 0 {
			return []byte(doc)
		}
		doc = apply(doc, edits)
		if !slices.ContainsFunc(edits, func(e edit) bool { return e.name }) {
			return []byte(doc)
		}
	}
	return []byte(Quote(Mask))
}

// withoutShowNames is the Scrubber for a place that show_names does not reach.
func (sc *Scrubber) withoutShowNames() *Scrubber {
	rules := sc.rules.ForAudit()
	if rules == sc.rules {
		return sc
	}
	strict := *sc
	strict.rules = rules
	return &strict
}

func (sc *Scrubber) text(s string, z zone, nesting int) string {
	for range maxPasses {
		s = Clean(s)
		masked := apply(s, sc.edits(s, z, nesting))
		if masked == s {
			return s
		}
		s = masked
	}
	return Mask
}

// edit replaces a span of a text.
type edit struct {
	start, end int
	with       string
	name       bool // changes an object's key, and so how its value is judged
}

// edits finds what to mask in clean text, in order and without overlaps.
func (sc *Scrubber) edits(s string, z zone, nesting int) []edit {
	if nesting < maxNesting && !sc.keepLines && isDocument(s) {
		return sc.jsonEdits(s, z, nesting+1)
	}
	findings := scan(s, sc.rules, 0)
	spans := make([]span, len(findings))
	for i, f := range findings {
		spans[i] = f.span
		if sc.found != nil && !strings.Contains(s[f.start:f.end], Mask) {
			sc.found(f.level, unescaped(s, f.span))
		}
	}
	spans = sc.known.find(s, spans)
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var edits []edit
	for _, next := range spans {
		if last := len(edits) - 1; last >= 0 && next.start <= edits[last].end {
			edits[last].end = max(edits[last].end, next.end)
		} else {
			edits = append(edits, edit{start: next.start, end: next.end, with: Mask})
		}
	}
	if sc.keepLines {
		for i, e := range edits {
			edits[i].with += strings.Repeat("\n", strings.Count(s[e.start:e.end], "\n"))
		}
	}
	return edits
}

// unescaped is the value that a quoted span stands for.
func unescaped(s string, e span) string {
	value := s[e.start:e.end]
	switch {
	case e.start > 0 && s[e.start-1] == '\'':
		return strings.ReplaceAll(value, "''", "'")
	case e.start > 0 && s[e.start-1] == '"':
		_ = json.Unmarshal([]byte(`"`+value+`"`), &value) // other escapes stay as written
	}
	return value
}

func isDocument(s string) bool {
	s = strings.TrimLeft(s, " \t\n")
	return len(s) > 2 && (s[0] == '{' || s[0] == '[') && json.Valid([]byte(s))
}

func apply(s string, edits []edit) string {
	if len(edits) == 0 {
		return s
	}
	var out strings.Builder
	out.Grow(len(s))
	at := 0
	for _, e := range edits {
		out.WriteString(s[at:e.start])
		out.WriteString(e.with)
		at = e.end
	}
	out.WriteString(s[at:])
	return out.String()
}

// Quote returns s as a JSON string, with <, > and & left readable.
func Quote(s string) string { return string(Marshal(s)) }

// Marshal is json.Marshal with <, > and & left readable, for values that
// always encode.
func Marshal(v any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(v) != nil {
		return []byte("null")
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
