package scrub

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Clean removes terminal sequences and control, zero-width and text-direction
// characters. CRLF becomes LF, and a line rewritten with carriage returns keeps
// its last state. It masks nothing.
func Clean(s string) string {
	i := 0
	for i < len(s) && printable(s[i]) {
		i++
	}
	if i == len(s) {
		return s
	}
	out := append(make([]byte, 0, len(s)), s[:i]...)
	line, rewrite := strings.LastIndexByte(s[:i], '\n')+1, false
	for i < len(s) {
		r, size := utf8.DecodeRuneInString(s[i:])
		switch {
		case r == '\x1b':
			size = escapeLength(s[i:])
		case r == '\r':
			rewrite = true
		case r == '\n':
			out = append(out, '\n')
			line, rewrite = len(out), false
		case r == '\t' || !invisible(r):
			if rewrite {
				out, rewrite = out[:line], false
			}
			out = utf8.AppendRune(out, r)
		}
		i += size
	}
	return string(out)
}

func printable(c byte) bool { return c >= ' ' && c < 0x7f || c == '\n' || c == '\t' }

func invisible(r rune) bool {
	return r < ' ' || r >= 0x7f && (r <= 0x9f || unicode.In(r, unicode.Cf, unicode.Zl, unicode.Zp))
}

// escapeLength measures the terminal sequence that s starts with. One that is
// never closed loses only its opening, so that it cannot swallow a log.
func escapeLength(s string) int {
	if len(s) < 2 {
		return 1
	}
	i, lastMiddle := 1, byte('/')
	switch s[1] {
	case ']', 'P', 'X', '^', '_':
		end := 2 + strings.IndexAny(s[2:], "\a\x1b\n")
		switch {
		case s[end] == '\a':
			return end + 1
		case strings.HasPrefix(s[end:], "\x1b\\"):
			return end + 2
		}
		return 2
	case '[':
		i, lastMiddle = 2, '?'
	}
	for i < len(s) && s[i] >= ' ' && s[i] <= lastMiddle {
		i++
	}
	if i < len(s) && s[i] > lastMiddle && s[i] <= '~' {
		i++
	}
	return i
}
