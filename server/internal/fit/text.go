package fit

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// Text returns at most limit characters of s: its start and its end, with a note
// between them that Marker finds.
func Text(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	count := utf8.RuneCountInString(s)
	if count <= limit {
		return s
	}
	const note = "\n[... %d characters left out ...]\n"
	room := limit - len(fmt.Sprintf(note, count))
	if room <= 0 {
		return first(s, max(limit, 0))
	}
	return first(s, room/2) + fmt.Sprintf(note, count-room) + last(s, room-room/2)
}

// Phrase returns limit characters of s, from its start and its end, with an ellipsis
// between them. Marker does not find that, so it is only for text that no edit sends back.
func Phrase(s string, limit int) string {
	if utf8.RuneCountInString(s) <= limit {
		return s
	}
	return first(s, limit/2) + " … " + last(s, limit/2)
}

// Start returns the first n characters of s, with a note that Marker finds. A
// text that is barely longer stays whole.
func Start(s string, n int) string {
	rest := utf8.RuneCountInString(s) - n
	// By the cut mark, a later scrub knows the start of a known secret.
	note := fmt.Sprintf("%s[... %d characters left out ...]", scrub.CutMark, rest)
	if rest <= len(note) {
		return s
	}
	return first(s, n) + note
}

// Lines returns at most limit bytes from one end of s, with no note. It cuts at
// a line break, unless that would give up half the room to one long line.
func Lines(s string, limit int, end End) string {
	if len(s) <= limit {
		return s
	}
	if end == Head {
		s = s[:limit]
		if i := strings.LastIndexByte(s, '\n'); i > limit/2 {
			s = s[:i]
		}
	} else {
		s = s[len(s)-limit:]
		if i := strings.IndexByte(s, '\n'); i < limit/2 {
			s = s[i+1:]
		}
	}
	return strings.ToValidUTF8(s, "")
}

// first returns the first n characters of s.
func first(s string, n int) string {
	for at := range s {
		if n == 0 {
			return s[:at]
		}
		n--
	}
	return s
}

// last returns the last n characters of s.
func last(s string, n int) string {
	at := len(s)
	for range n {
		_, size := utf8.DecodeLastRuneInString(s[:at])
		at -= size
	}
	return s[at:]
}
