package vars

import (
	"strings"
	"unicode/utf8"
)

// YAML 1.1 has three line breaks beyond the usual two.
const (
	lineBreaks = "\n\r\u0085\u2028\u2029"
	whiteSpace = " \t" + lineBreaks
)

func isBreak(r rune) bool {
	return r == '\n' || r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029'
}

func isWhite(r rune) bool { return r == ' ' || r == '\t' || isBreak(r) }

// source is a document's text. Its methods take and give byte offsets.
type source string

func (s source) has(at int, prefix string) bool { return strings.HasPrefix(string(s[at:]), prefix) }

// find gives the first character from at on that matches, or the end of the text.
func (s source) find(at int, matches func(rune) bool) int {
	if i := strings.IndexFunc(string(s[at:]), matches); i >= 0 {
		return at + i
	}
	return len(s)
}

// skipSpaces stays on the line.
func (s source) skipSpaces(at int) int {
	return s.find(at, func(r rune) bool { return r != ' ' && r != '\t' })
}

func (s source) skipWhite(at int) int {
	return s.find(at, func(r rune) bool { return !isWhite(r) })
}

// nextToken skips white space and comments.
func (s source) nextToken(at int) int {
	at = s.skipWhite(at)
	for s.has(at, "#") {
		at = s.skipWhite(s.lineEnd(at))
	}
	return at
}

// lineEnd is where the line's break begins.
func (s source) lineEnd(at int) int { return s.find(at, isBreak) }

func (s source) nextLine(at int) int {
	at = s.lineEnd(at)
	if s.has(at, "\r\n") {
		return at + 2
	}
	_, size := utf8.DecodeRuneInString(string(s[at:]))
	return at + size
}

// spacesBefore is where the spaces that end at an offset begin.
func (s source) spacesBefore(at int) int { return len(strings.TrimRight(string(s[:at]), " \t")) }

// startsLine reports that only spaces come before an offset on its line.
func (s source) startsLine(at int) bool {
	last, size := utf8.DecodeLastRuneInString(string(s[:s.spacesBefore(at)]))
	return size == 0 || isBreak(last)
}

// endsLine reports that only spaces and a comment follow an offset on its line.
func (s source) endsLine(at int) bool {
	next, size := utf8.DecodeRuneInString(string(s[s.skipSpaces(at):]))
	return size == 0 || next == '#' || isBreak(next)
}

func (s source) indentBefore(at int) string { return string(s[s.spacesBefore(at):at]) }

// column is for an entry of a block, before which a line has only spaces and indicators.
func (s source) column(at int) int { return at - len(strings.TrimRight(string(s[:at]), " -?:")) }
