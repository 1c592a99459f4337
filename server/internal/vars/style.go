package vars

import (
	"cmp"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// style is how a document is laid out, and so how new text in it is written.
type style struct {
	json       bool
	newline    string
	indent     int    // of a YAML mapping under its key
	listIndent int    // of a YAML list under its key, which may be 0
	jsonIndent string // empty if the JSON is on one line
	space      string // after a colon or a comma between brackets

	noBlockScalars bool
}

var lineBreak = regexp.MustCompile(`\r\n|\n|\r`)

func newlineOf(text string) string { return cmp.Or(lineBreak.FindString(text), "\n") }

func jsonStyle(text source, root *node) style {
	s := style{json: true, newline: newlineOf(string(text)), space: " "}
	if len(root.entries) == 0 {
		return s
	}
	first := root.entries[0]
	if first.afterKey == first.value.start {
		s.space = ""
	}
	if text.startsLine(first.start) {
		s.jsonIndent = text.indentBefore(first.start)
	}
	return s
}

// yamlStyle follows the first mapping and the first list that lie under a key.
func yamlStyle(text source, root *node) style {
	indents := map[yaml.Kind]int{}
	root.walk(func(n *node) {
		for _, e := range n.entries {
			if _, seen := indents[e.value.Kind]; !seen && e.key != nil && e.value.isBlockCollection() {
				indents[e.value.Kind] = max(0, text.column(e.value.body)-text.column(e.start))
			}
		}
	})
	s := style{newline: newlineOf(string(text)), space: " "}
	s.indent = cmp.Or(indents[yaml.MappingNode], indents[yaml.SequenceNode], 2)
	s.listIndent = s.indent
	if listIndent, seen := indents[yaml.SequenceNode]; seen {
		s.listIndent = listIndent
	}
	return s
}

// lines gives whole lines of text, each moved right by a number of spaces.
func (s style) lines(lines []string, column int) string {
	var text strings.Builder
	for _, line := range indented(lines, column) {
		text.WriteString(line + s.newline)
	}
	return text.String()
}

func indented(lines []string, by int) []string {
	moved := make([]string, len(lines))
	for i, line := range lines {
		if line != "" {
			moved[i] = strings.Repeat(" ", by) + line
		}
	}
	return moved
}
