package scrub

import "strings"

const (
	// A command is read this far and no further, which keeps the time linear.
	maxArguments   = 48
	maxCommandSize = 4 << 10
	// maxRepeats of its own first word end a command, since each starts another.
	maxRepeats = 6
)

// arguments are the words that follow one in a text, split as a shell or a list
// splits them. They are read only when asked for.
type arguments struct {
	text    scanner // ends where reading must stop
	first   string  // the word that they follow
	at      int
	inList  bool // as in ["mysql", "-p"]
	inLines bool // the items of a list in YAML
	ended   bool
	repeats int
	read    []argument
}

type argument struct {
	span          // inside its quotes
	word   string // the text of that span
	quoted bool
}

// reset starts on the words after the one from start to end.
func (a *arguments) reset(s string, start, end int) {
	a.text.s = s[:min(end+maxCommandSize, len(s))]
	a.first, a.at, a.read = s[start:end], end, a.read[:0]
	a.inList, a.ended, a.repeats = false, false, 0
	a.inLines = a.text.at(end) == '\n'
	if quote := a.text.skip(end, `\`); isQuote(a.text.at(quote)) {
		a.at = quote + 1
		a.inList = a.text.at(a.at) == ','
	}
}

// has reports whether there is an argument at index i.
func (a *arguments) has(i int) bool { return i < len(a.read) || a.readTo(i) }

func (a *arguments) readTo(i int) bool {
	for i >= len(a.read) && !a.ended {
		next := a.next()
		if strings.HasSuffix(a.text.s[next.start:next.end], a.first) {
			a.repeats++
		}
		a.ended = next.start == next.end || len(a.read) == maxArguments || a.repeats > maxRepeats
		if !a.ended {
			inner := a.text.unquoted(next)
			a.read = append(a.read, argument{inner, a.text.s[inner.start:inner.end], inner != next})
			a.at = next.end
		}
	}
	return i < len(a.read)
}

// word is the argument at index i without its quotes, or "".
func (a *arguments) word(i int) string {
	if !a.has(i) {
		return ""
	}
	return a.read[i].word
}

func (a *arguments) next() span {
	t := &a.text
	if a.inList {
		start := t.skip(t.skipSpace(a.at+1), "u")
		if t.at(a.at) != ',' {
			return span{}
		}
		return span{start, max(start, t.afterQuoted(start))}
	}
	if a.inLines {
		start := t.nextItem(a.at)
		return span{start, t.until(start, "\n")}
	}
	start := t.skip(a.at, " \t")
	for _, continuation := range []string{"\\\n", `\\\n`} { // as a shell has it, and within JSON
		for t.has(start, continuation) {
			start = t.skip(start+len(continuation), " \t")
		}
	}
	if t.at(start) == '|' && t.at(start+1) != '|' {
		return span{start, start + 1}
	}
	if start == a.at && (len(a.read) == 0 || t.s[start-1] != '|') || t.has(start, "&&") || t.has(start, "||") {
		return span{}
	}
	return span{start, t.argumentEnd(start)}
}

// nextItem is the start of the item of a YAML list on the line after the one
// that ends at i. If there is none, it is the end of the text.
func (t *scanner) nextItem(i int) int {
	dash := t.skip(i+1, " ")
	if !t.has(dash, "- ") {
		return len(t.s)
	}
	return dash + len("- ")
}

// argumentEnd is the end of a shell's word, parts of which may be quoted.
func (t *scanner) argumentEnd(start int) int {
	i := start
	for t.at(i) > ' ' {
		c := t.s[i]
		if wordByte[c] {
			i = t.wordEnd(i)
			continue
		}
		if t.has(i, `\n`) || (c == ';' || c == '|') && (t.at(i+1) <= ' ' || t.closesString(i+1)) {
			break
		}
		if !isQuote(c) && c != '\\' {
			i++
			continue
		}
		// A quote opens a part at the start of a word, or after -p, = and the like.
		opens := i-start <= 2 || among(t.s[i-1], "=:@%(/")
		end := t.afterQuoted(i)
		switch {
		case end > 0 && (!t.closesString(i) || opens && !t.endsMember(i)):
			i = end
		case t.closesString(i):
			return i
		default:
			i = max(i+1, t.skip(i, `\`)-1)
		}
	}
	return i
}

// endsMember reports a quote at i that ends a string in JSON or Python.
func (t *scanner) endsMember(i int) bool {
	i = t.skip(i, `\`) + 1
	return t.has(i, ", ") || t.has(i, ",\n") || t.at(i) == '}' || t.at(i) == ']'
}

// afterQuoted is the index after the quote that closes the one at i on the same line, or 0.
func (t *scanner) afterQuoted(i int) int {
	opening := t.skip(i, `\`)
	if !isQuote(t.at(opening)) {
		return 0
	}
	quote := t.s[i : opening+1]
	for j := opening + 1; t.at(j) != '\n'; j++ {
		if t.s[j] == quote[0] && t.has(j, quote) && t.s[j-1] != '\\' {
			return j + len(quote)
		}
	}
	return 0
}

// unquoted is a span without the quotes around it, if it has any.
func (t *scanner) unquoted(arg span) span {
	if wordByte[t.at(arg.start)] {
		return arg
	}
	opening := t.skip(arg.start, `\`)
	width := opening + 1 - arg.start
	if !isQuote(t.at(opening)) || arg.end-arg.start < 2*width || t.s[arg.end-1] != t.s[opening] {
		return arg
	}
	return span{arg.start + width, arg.end - width}
}
