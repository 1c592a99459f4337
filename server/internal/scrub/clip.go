package scrub

import (
	"fmt"
	"unicode/utf8"
)

// Clip returns the first n characters of s, with a note that Marker finds. A
// text that is barely longer stays whole. Scrub first, as for Fit.
func Clip(s string, n int) string {
	rest := utf8.RuneCountInString(s) - n
	// By the cut mark, a later scrub knows the start of a known secret.
	note := fmt.Sprintf("%s[... %d characters left out ...]", cutMark, rest)
	if rest <= len(note) {
		return s
	}
	return fmt.Sprintf("%.*s%s", n, s, note)
}
