package scrub

import (
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// View returns decoded JSON as a read shows it.
func (r *Rules) View(v any) any { return vars.Decode(string(r.JSON(Marshal(v)))) }

// Hidden returns the stretches of clean text that Text replaces, in order.
func (r *Rules) Hidden(text string) []string {
	var hidden []string
	for _, e := range r.New().edits(text, open, 0) {
		hidden = append(hidden, text[e.start:e.end])
	}
	return hidden
}

// Lines splits text, unscrubbed, into what stands behind each line of Text's
// result. That is one line, or all the lines that one mask hides.
func (r *Rules) Lines(text string) []string {
	clean := Clean(text) // which keeps every line end
	joinsNext := map[int]bool{}
	line, at := 0, 0
	for _, e := range r.New().edits(clean, open, 0) {
		line += strings.Count(clean[at:e.start], "\n")
		for range strings.Count(clean[e.start:e.end], "\n") {
			joinsNext[line] = true
			line++
		}
		at = e.end
	}

	var lines []string
	all, first := strings.Split(text, "\n"), 0
	for i := range all {
		if !joinsNext[i] {
			lines = append(lines, strings.Join(all[first:i+1], "\n"))
			first = i + 1
		}
	}
	return lines
}

// Words splits a name such as apiKey or API-KEY into words in lower case.
func Words(name string) []string {
	return strings.FieldsFunc(snake(name), func(c rune) bool { return c == '_' })
}
