package scrub

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

type span struct{ start, end int }

// finding is a secret in a text.
type finding struct {
	span
	level secrecy
}

// scanner finds secrets in free text: logs, YAML, commands and prose. It goes
// word by word, and a rule either reads on for good or looks a bounded way
// around, so its time is linear.
type scanner struct {
	s          string
	rules      *Rules
	found      []finding
	depth      int            // of scans within scans
	anchors    map[string]int // where the value of each of YAML's starts
	revisits   []revisit
	named      secrecy  // what the last "name:" said of the next "value:"
	namedAt    int      // where that "name:" is
	unnamed    span     // the last "value:" that no "name:" came before
	secretKind span     // the last "kind: Secret"
	data       assigned // the last "data:"
	spared     span     // what a phrase knows to be no secret
	args       *arguments
	names      *nameCache
}

var wordByte = func() (is [256]bool) {
	for c := range byte(0x7f) {
		is[c] = isLower(c) || isUpper(c) || isDigit(c) || c == '_' || c == '-' || c == '.'
	}
	return is
}()

func scan(s string, rules *Rules, depth int) []finding {
	t := scanner{s: s, rules: rules, depth: depth}
	if len(s) >= cachedFrom {
		t.names = new(nameCache)
	}
	wideEnd := 0
	for i := 0; i < len(s); {
		switch c := s[i]; {
		case wordByte[c]:
			end := t.wordEnd(i)
			i = max(end, t.word(i, end))
		case c == '\\' && t.escapedSpace(i):
			i += 2
		case c == '@':
			t.login(i)
			i++
		case c == '&':
			t.anchor(i)
			i++
		case c == '|':
			t.pipedString(i)
			i++
		case c >= utf8.RuneSelf && i >= wideEnd:
			name := t.wideWord(i)
			wideEnd = name.end
			i = max(i+1, t.assignment(name.start, name.end))
		default:
			i++
		}
	}
	t.revisit()
	return t.found
}

// wideWord is the word around the byte at i, with letters that are not ASCII.
func (t *scanner) wideWord(i int) span {
	start, end := i, i
	for wordByte[t.at(start-1)] {
		start--
	}
	for wordByte[t.at(end)] || t.at(end) >= utf8.RuneSelf {
		end++
	}
	return span{start, end}
}

// word applies the rules that start at a word, and returns how far they read.
func (t *scanner) word(start, end int) int {
	word, after := t.s[start:end], t.at(end)
	if after == ' ' && len(word) < len(pemBegin) && wordByte[t.at(end+1)] && t.at(start-1) != '<' { // most words
		return t.beforeSpace(start, end)
	}
	if read := t.shape(start, end); read > 0 {
		return read
	}
	switch {
	case after == ':' && t.has(end, "://"):
		return t.url(start, end+len("://"))
	case after == ':' && word == "arn" && t.has(end, ":aws"): // it may hold "secret:"
		return t.skip(end, alphanumeric+"-:/")
	case after == ':' && word == "Private-Lines":
		return t.puttyKey(end)
	case after == ' ' && strings.HasSuffix(word, pemBegin):
		return t.privateKey(end)
	case after == '(':
		return t.call(start, end)
	case t.at(start-1) == '<':
		if read := t.element(start, end); read > 0 {
			return read
		}
	}
	if read := t.assignment(start, end); read > 0 {
		return read
	}
	switch {
	case after == ' ' || after == '\t':
		return t.beforeSpace(start, end)
	case isQuote(after) || after == '\\':
		return t.beforeQuote(start, end)
	case after == '\n' && t.has(start-2, "- "): // a command as a list in YAML
		t.phrases(phrases.startingWith(word), start, end)
		if word[0] == '-' && t.nextItem(end) < len(t.s) {
			return t.option(start, end, t.nextItem(end))
		}
	}
	return end
}

// beforeSpace applies the rules for a word that other words follow.
func (t *scanner) beforeSpace(start, end int) int {
	word, value := t.s[start:end], end+1
	if word[0] == '-' {
		return t.option(start, end, value)
	}
	if candidates := phrases.startingWith(word); candidates != nil {
		t.phrases(candidates, start, end)
	}
	switch {
	case word == "Bearer" || word == "bearer" || word == "Basic":
		if stop := t.wordEnd(value); t.at(stop) == '=' && t.at(stop+1) > ' ' && t.at(stop+1) != '=' && stop-value < 12 {
			return end // a parameter, such as realm=
		}
		return t.proseValue(value, false)
	case !mayEndName(word) && t.rules == nil:
		return end
	}
	level := t.name(word).level
	if level < related || level == plural {
		return end
	}
	t.phrases(phrases.afterName, start, end)
	switch {
	case level >= secretKey && t.has(end, " is "):
		value = end + len(" is ")
		return cmp.Or(t.quoted(level, value, maxJudged), t.proseValue(value, false))
	case word == "PASSWORD" && t.at(value) == '\'': // SQL
		return t.quoted(sure, value, maxJudged)
	case word == "password" && t.indentedPair(start, value):
		return t.proseValue(value, true)
	case word == "password":
		return t.proseValue(value, false)
	}
	return end
}

// indentedPair reports an indented line of two words, as a device's configuration has.
func (t *scanner) indentedPair(start, value int) bool {
	return t.at(start-1) == ' ' && t.startsLine(start) && t.endsLine(t.bareEnd(value, ""))
}

// beforeQuote applies the rules for a word that ends a string, which may be one of a list.
func (t *scanner) beforeQuote(start, end int) int {
	quote := t.skip(end, `\`)
	if !isQuote(t.at(quote)) || t.at(quote+1) != ',' && t.at(quote+1) != ' ' {
		return end
	}
	word := t.s[start:end]
	t.phrases(phrases.startingWith(word), start, end)
	if t.at(quote+1) != ',' || word[0] != '-' && !mayEndName(word) && t.rules == nil {
		return end
	}
	next := t.skip(quote+2, " \n")
	switch {
	case !isQuote(t.at(t.skip(next, `\u`))):
		return end
	case word[0] == '-':
		return t.option(start, end, next)
	}
	return t.pair(start, end, next)
}

func (t *scanner) mask(start, end int) { t.found = append(t.found, finding{span{start, end}, sure}) }

// maskIfSecret masks a span that is a secret at this level, and returns its end. What
// is no secret as a whole may still hold one.
func (t *scanner) maskIfSecret(level secrecy, start, end int) int {
	if start >= end || level == public {
		return end
	}
	if level != chosen && start >= t.spared.start && start < t.spared.end {
		level = hint
	}
	value := t.s[start:end]
	switch {
	case !isQuote(t.at(start-1)) && t.alias(below(level), value):
	case secretValue(level, value):
		end = t.throughKey(start, end)
		t.found = append(t.found, finding{span{start, end}, level})
	case mayHoldSecret(value):
		t.shallow(start, end)
	}
	return end
}

func mayHoldSecret(value string) bool {
	return value != Mask && (len(value) >= 20 || !isWord(value))
}

// at is the byte at i. Beyond either end, the text has line ends.
func (t *scanner) at(i int) byte {
	if i < 0 || i >= len(t.s) {
		return '\n'
	}
	return t.s[i]
}

func (t *scanner) has(i int, prefix string) bool {
	return i >= 0 && i <= len(t.s) && strings.HasPrefix(t.s[i:], prefix)
}

// escapedSpace reports a line end or tab written out, as in JSON within a log.
func (t *scanner) escapedSpace(i int) bool {
	return t.at(i) == '\\' && (t.at(i+1) == 'n' || t.at(i+1) == 'r' || t.at(i+1) == 't')
}

func (t *scanner) wordEnd(i int) int {
	for i < len(t.s) && wordByte[t.s[i]] {
		i++
	}
	return i
}

func isWord(text string) bool {
	t := scanner{s: text}
	return t.wordEnd(0) == len(text)
}

// wordAt is the word at i, which may be in quotes.
func (t *scanner) wordAt(i int) string {
	i = t.skip(i, `\"'`)
	return t.s[i:t.wordEnd(i)]
}

// until is the index of the first of stops from i on, or the end of the text.
func (t *scanner) until(i int, stops string) int {
	if n := strings.IndexAny(t.s[min(i, len(t.s)):], stops); n >= 0 {
		return i + n
	}
	return len(t.s)
}

func (t *scanner) skip(i int, bytes string) int {
	for i < len(t.s) && among(t.s[i], bytes) {
		i++
	}
	return i
}

// among is quicker than strings.IndexByte for the few bytes that rules ask about.
func among(c byte, bytes string) bool {
	for i := range len(bytes) {
		if bytes[i] == c {
			return true
		}
	}
	return false
}

// endsLine reports whether a line ends at i, which may be one within a string.
func (t *scanner) endsLine(i int) bool {
	return t.at(i) == '\n' || t.escapedSpace(i) || t.closesString(i)
}
