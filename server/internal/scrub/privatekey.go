package scrub

import "strings"

// maxKey is the size of a long private key.
const maxKey = 16 << 10

const (
	pemDashes = "-----"
	pemBegin  = pemDashes + "BEGIN"
	pemEnd    = pemDashes + "END"
)

// keyStart is where the body of a private key starts, if its label is at i. Otherwise it is 0.
func (t *scanner) keyStart(label int) int {
	dashes := t.until(label, "-\n")
	if !strings.Contains(t.s[label:dashes], "PRIVATE KEY") || !t.has(dashes, pemDashes) {
		return 0
	}
	return dashes + len(pemDashes)
}

// keyEnd is where the body that starts at i ends: at its last line, whatever a
// log put before each of the others. If that was cut off, it ends where the
// text stops looking like a key.
func (t *scanner) keyEnd(i int) int {
	n := strings.Index(t.s[i:min(i+maxKey, len(t.s))], pemDashes)
	if n >= 0 && t.has(i+n, pemEnd) {
		return i + n
	}
	for i < len(t.s) && !t.has(i, pemDashes) && (wordByte[t.s[i]] || among(t.s[i], "+/=\\\n\t :,$\"'#>|")) {
		i++
	}
	return i
}

// privateKey masks the body of a PEM block. The first line stays, so that a
// block which arrives in two pieces is still known for what it is.
func (t *scanner) privateKey(label int) int {
	start := t.keyStart(label)
	if start == 0 {
		return label
	}
	end := t.keyEnd(start)
	start = min(t.skip(start, " \t\n"), end)
	t.maskIfSecret(sure, start, start+len(strings.TrimRight(t.s[start:end], " \t\n\"',")))
	return end
}

// throughKey moves the end of a secret value past a private key that begins in
// it. Masking only the key's first line would leave nothing to mark the rest.
func (t *scanner) throughKey(start, end int) int {
	begin := strings.LastIndex(t.s[start:end], pemBegin)
	if begin < 0 || isQuote(t.at(t.skip(end, `\`))) || strings.Contains(t.s[start+begin:end], pemEnd) {
		return end
	}
	body := t.keyStart(start + begin + len(pemBegin))
	if body == 0 {
		return end
	}
	stop := t.keyEnd(body)
	if t.has(stop, pemEnd) {
		return max(end, t.skip(t.until(stop+len(pemEnd), "-\n"), "-"))
	}
	if end > body { // it was cut off, and the value's own end is known
		return end
	}
	return body + len(strings.TrimRight(t.s[body:stop], " \t\n\"',"))
}

// puttyKey masks the lines that follow "Private-Lines: 14", whose name ends at i.
// If the key was cut off, it ends where the text stops looking like one.
func (t *scanner) puttyKey(i int) int {
	start := t.skip(i, ": 0123456789\n")
	n := strings.Index(t.s[start:min(start+maxKey, len(t.s))], "Private-")
	var body string
	switch {
	case n >= 0 && t.has(start+n, "Private-MAC"):
		body = strings.TrimRight(t.s[start:start+n], " \n")
	case strings.Contains(t.s[i:start], "\n") || t.has(start, `\n`):
		body = strings.TrimRight(t.s[start:t.skip(start, alphanumeric+"+/=\\\n")], "\\\n")
	default:
		return i
	}
	return t.maskIfSecret(sure, start, start+len(body))
}

// Finished leaves out the last line of a text and a PEM block if they have not ended,
// since half a secret is not known for one.
func Finished(s string) string { return s[:beforeOpenKey(s, strings.LastIndexByte(s, '\n')+1)] }

// beforeOpenKey moves a place to part s back to the line on which a PEM block
// begins, if that block does not end before it.
func beforeOpenKey(s string, cut int) int {
	from := max(cut-maxKey, 0)
	begin := strings.LastIndex(s[from:cut], pemBegin)
	if begin < 0 || strings.Contains(s[from+begin:cut], pemEnd) {
		return cut
	}
	return boundary(s[:from+begin])
}
