package scrub

import (
	"cmp"
	"strings"
)

type span struct{ start, end int }

// scanner finds secrets in free text: logs, YAML, commands and prose. It goes
// word by word and never returns to what a rule has read, so its time is linear.
type scanner struct {
	s       string
	rules   *Rules
	spans   []span
	depth   int             // of scans within scans
	anchors map[string]span // YAML's, by name
	named   secrecy         // what the last "name:" said of the next "value:"
}

var wordByte = func() (is [256]bool) {
	for c := range byte(0x7f) {
		is[c] = isLower(c) || isUpper(c) || isDigit(c) || c == '_' || c == '-' || c == '.'
	}
	return is
}()

func scan(s string, rules *Rules, depth int) []span {
	t := scanner{s: s, rules: rules, depth: depth}
	for i := 0; i < len(s); {
		switch {
		case wordByte[s[i]]:
			end := t.wordEnd(i)
			i = max(end, t.word(i, end))
		case t.escapedSpace(i):
			i += 2
		default:
			i++
		}
	}
	return t.spans
}

// word applies the rules that start at a word, and returns how far they read.
func (t *scanner) word(start, end int) int {
	word := t.s[start:end]
	switch {
	case issuedToken(word):
		t.mask(start, start+len(strings.TrimRight(word, ".")))
		return end
	case end == len(t.s) && word[0] != '-':
		return end
	case t.has(end, "://"):
		return t.url(start, end+len("://"))
	case strings.HasSuffix(word, "-----BEGIN"):
		return t.privateKey(end)
	case t.at(end) == '>' && t.at(start-1) == '<' && t.rules.SecretKey(word):
		stop := t.until(end+1, "<\n")
		if t.has(stop, "</") {
			t.judge(max(sure, t.rules.level(word)), end+1, stop)
		}
		return stop
	}
	if read := t.assignment(start, end); read > 0 {
		return read
	}
	if word[0] == '-' {
		return t.flag(start, end)
	}
	switch {
	case t.at(end) != ' ':
	case t.has(start-3, ": &"):
		t.anchor(word, end+1)
	case word == "Bearer" || word == "bearer" || word == "Basic":
		return t.proseValue(end+1, false)
	case t.has(end, " is ") && t.rules.level(word) >= sure:
		value := end + len(" is ")
		return cmp.Or(t.quoted(sure, value, maxJudged), t.proseValue(value, false))
	case word == "PASSWORD" || word == "BY" && t.has(start-len("IDENTIFIED "), "IDENTIFIED "): // SQL
		if t.at(end+1) == '\'' {
			return t.quoted(sure, end+1, maxJudged)
		}
	case (word == "password" || word == "secret") && isDigit(t.at(end+1)) && t.at(end+2) == ' ': // a network device's hash type
		return t.proseValue(end+3, false)
	case word == "password":
		return t.proseValue(end+1, false)
	}
	return end
}

// follows reports whether a command stands shortly before i, on its line.
func (t *scanner) follows(i int, command string) bool {
	before := t.s[max(i-100, 0):i]
	return strings.Contains(before[strings.LastIndexAny(before, "\n;|&")+1:], command)
}

// flag masks the argument after an option such as --password.
func (t *scanner) flag(start, end int) int {
	word, value := t.s[start:end], end+1
	if len(word) > 2 && word[1] == 'p' && (t.follows(start, "mysql") || strings.HasSuffix(t.s[:start], "sshpass ")) {
		return t.judge(sure, start+2, t.bareEnd(start+2, ""))
	}
	if t.has(end, `", "`) || t.has(end, `', '`) { // a command as a list
		value = end + 3
	} else if t.at(end) != ' ' {
		return end
	}
	switch {
	case t.at(value) == '-':
	case t.rules.secretFlag(word), word == "-p" && (strings.HasSuffix(t.s[:start], "sshpass ") || t.follows(start, " login ")):
		if read := t.quoted(sure, value, 0); read > 0 {
			return read
		}
		return t.judge(sure, value, t.bareEnd(value, ""))
	case word == "-u" || word == "--user":
		if colon := t.until(value, ": \n"); t.at(colon) == ':' && !t.has(colon, "://") {
			return t.judge(plural, colon+1, t.bareEnd(colon+1, ""))
		}
	}
	return end
}

func (r *Rules) secretFlag(word string) bool {
	if !strings.HasPrefix(word, "--") || strings.ContainsAny(word, "= ") {
		return false
	}
	name := snake(word)
	return r.level(word) >= likely && !strings.HasPrefix(name, "ask_") && !strings.HasPrefix(name, "no_") && !strings.HasSuffix(name, "_stdin")
}

// url masks a webhook's address whole, and the password in any other. Its query
// is left to the rule for assignments.
func (t *scanner) url(start, host int) int {
	end := host
	for end < len(t.s) && t.s[end] > ' ' && strings.IndexByte("\"<>\\`", t.s[end]) < 0 && !t.has(end, "://") {
		end++
	}
	rest := strings.TrimRight(t.s[host:end], "'),.;]}")
	if webhook(rest) {
		t.mask(start, host+len(rest))
		return end
	}
	authority := t.s[host:min(end, t.until(host, "/?# \n"))]
	at := strings.LastIndexByte(authority, '@')
	if _, port, ok := strings.Cut(authority, ":"); at < 0 && ok && authority[0] != '[' && strings.Trim(port, "0123456789"+cutMark) != "" {
		// No port, so a password: one with a slash in it, or one that was cut.
		if at = strings.LastIndexByte(rest, '@'); at < 0 && host+len(authority) == len(t.s) {
			at = strings.LastIndex(authority, cutMark)
		}
	}
	if at < 0 {
		return host
	}
	user, _, hasPassword := strings.Cut(t.s[host:host+at], ":")
	if len(user) >= 16 && looksRandom(user) && !strings.ContainsAny(user, "@%") {
		t.mask(host, host+len(user))
	}
	if hasPassword {
		t.judge(sure, host+len(user)+1, host+at)
	}
	return host + at
}

// maxKey is the size of a long private key.
const maxKey = 16 << 10

// privateKey masks the body of a PEM block. The first line stays, so that a
// block which arrives in two pieces is still known for what it is.
func (t *scanner) privateKey(label int) int {
	dashes := t.until(label, "-\n")
	if !strings.Contains(t.s[label:dashes], "PRIVATE KEY") || !t.has(dashes, "-----") {
		return label
	}
	start := dashes + len("-----")
	// It ends at its last line, whatever a log put before each of the others.
	// If that was cut off, it ends where the text stops looking like a key.
	end := start
	if n := strings.Index(t.s[start:min(start+maxKey, len(t.s))], "-----"); n >= 0 && t.has(start+n, "-----END") {
		end += n
	}
	for end < len(t.s) && !t.has(end, "-----") && (wordByte[t.s[end]] || strings.IndexByte("+/=\\\n\t :,$\"'#>|", t.s[end]) >= 0) {
		end++
	}
	start = min(t.skip(start, " \t\n"), end)
	t.judge(sure, start, start+len(strings.TrimRight(t.s[start:end], " \t\n\"',")))
	return end
}

func (t *scanner) mask(start, end int) { t.spans = append(t.spans, span{start, end}) }

// judge masks a span that is a secret at this level, and returns its end.
func (t *scanner) judge(level secrecy, start, end int) int {
	if start < end && secretValue(level, t.s[start:end]) {
		t.mask(start, end)
	}
	return end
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

// until is the index of the first of stops from i on, or the end of the text.
func (t *scanner) until(i int, stops string) int {
	if n := strings.IndexAny(t.s[min(i, len(t.s)):], stops); n >= 0 {
		return i + n
	}
	return len(t.s)
}

func (t *scanner) skip(i int, bytes string) int {
	for i < len(t.s) && strings.IndexByte(bytes, t.s[i]) >= 0 {
		i++
	}
	return i
}
