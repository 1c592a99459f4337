package fit

import (
	"regexp"
	"strings"
	"sync"
)

// markers are the words that a result has in place of what it leaves out, or beside it.
var markers = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`\[\.\.\. (the middle of )?\d+ [a-z ]{1,30} left out \.\.\.\]`,
		`\d+ more fields left out`,
		`\(long: name it in select\)`,
		`The result was cut to fit\.`,
		`Nothing matched .{1,1000}?\. The fields are`,
	}, "|"))
})

// Marker returns the first note in text that says a result of ours was cut, or "".
// A write that holds one would store the note in place of the data.
func Marker(text string) string {
	return markers().FindString(text)
}
