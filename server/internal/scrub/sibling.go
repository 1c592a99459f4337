package scrub

import "strings"

// This file finds values whose name stands beside them, and not before a colon.

// siblingLevel is what text, as the "name" in an object, says of its "value".
func (r *Rules) siblingLevel(text string) secrecy {
	if len(text) > maxJudged || strings.Contains(text, " ") {
		return public
	}
	return r.level(text)
}

// label notes what a "name:" from start on, whose own value is at i, says of the
// "value:" beside it. It reports whether that is the name of a secret.
func (t *scanner) label(start, i int) bool {
	if t.at(i) == 'u' && isQuote(t.at(i+1)) {
		i++
	}
	i = t.skip(i, `\"'`)
	end := t.wordEnd(i)
	for t.at(end) == '/' && end-i <= maxJudged { // a path in a store of secrets
		end = t.wordEnd(end + 1)
	}
	level := public
	if end-i <= maxJudged {
		level = t.name(t.s[i:end]).level
	}
	if closing := t.skip(end, `\"'`); level > maybe && t.at(closing) == '>' { // <entry key="password">text</entry>
		t.elementText(level, closing+1)
	}
	t.mark(level, start)
	return level > maybe
}

// mark gives a level to the "value:" in the same object as the member at start.
func (t *scanner) mark(level secrecy, start int) {
	if t.named > level && t.sameObject(t.namedAt, start) {
		level = t.named
	}
	t.named, t.namedAt = level, start
	if level <= maybe {
		return
	}
	earlier := t.unnamed
	if earlier.end > 0 && t.sameObject(earlier.start, start) {
		t.assignment(earlier.start, earlier.end)
	}
	t.unnamed = span{}
}

// sameObject reports whether two names are members of one object, in braces or in YAML.
func (t *scanner) sameObject(first, second int) bool {
	if second <= first {
		return false
	}
	between := t.s[first:second]
	column, inYAML := t.column(first)
	if !inYAML || !strings.Contains(between, "\n") {
		near := len(between) <= maxJudged || isQuote(t.at(first-1))
		otherTag := strings.Contains(between, ">") && strings.Contains(between, "<")
		return near && !otherTag && balanced(between)
	}
	for i := t.until(first, "\n"); i < second; i = t.until(i+1, "\n") {
		start := t.skip(i+1, " ")
		if start-i-1 < column && !among(t.at(start), "#\n") || t.has(i, "\n---") {
			return false
		}
	}
	secondColumn, _ := t.column(second)
	return secondColumn == column
}

// balanced reports whether s closes the braces that it opens, and no others.
func balanced(s string) bool {
	depth := 0
	for i := 0; i < len(s) && depth >= 0; i++ {
		switch s[i] {
		case '{':
			depth++
		case '}':
			depth--
		}
	}
	return depth == 0
}

// pair masks the string at next, after one that names a secret: the second
// argument of define('DB_PASSWORD', 'x'), or the second item of a list.
func (t *scanner) pair(start, end, next int) int {
	level := t.name(t.s[start:end]).level
	closing := t.afterQuoted(t.skip(next, "u"))
	if level <= maybe || closing == 0 || t.at(closing) == ':' {
		return end
	}
	opening := start
	for among(t.at(opening-1), `\"' `) {
		opening--
	}
	if t.at(opening-1) != '(' || !wordByte[t.at(opening-2)] {
		level = hint
	}
	return t.quoted(level, next, maxJudged)
}

// call masks the argument of a function such as setPassword("x"), and the
// second of one such as auth("user", "x").
func (t *scanner) call(start, end int) int {
	if !isQuote(t.at(t.skip(end+1, `\`))) {
		return end
	}
	word := t.s[start:end]
	word = word[strings.LastIndexByte(word, '.')+1:]
	level := t.name(word).level
	switch {
	case level == maybe || word == "login" || strings.HasSuffix(word, "Credential"):
		return max(end, t.secondOfTwo(end+1))
	case level < likely:
		return end
	case word != "PASSWORD" && !hasPrefixFold(word, "set") && !hasPrefixFold(word, "with"):
		level = hint // get_secret("name")
	}
	return t.quoted(level, end+1, maxJudged)
}

// secondOfTwo masks the password in ("user", "password"), whose first quote is
// at i. It returns how far it read, or 0.
func (t *scanner) secondOfTwo(i int) int {
	near := scanner{s: t.s[:min(i+maxJudged, len(t.s))]}
	comma := near.afterQuoted(i)
	if comma == 0 || t.at(comma) != ',' {
		return 0
	}
	return t.quoted(likely, t.skip(comma+1, " "), maxJudged)
}

// pipedString masks the string before the pipe at i in "x" | ConvertTo-SecureString.
func (t *scanner) pipedString(i int) {
	if !hasPrefixFold(t.s[t.skip(i+1, " "):], "ConvertTo-SecureString") {
		return
	}
	from := max(i-maxJudged, 0)
	before := strings.TrimRight(t.s[from:i], " ")
	if before == "" || !isQuote(before[len(before)-1]) {
		return
	}
	quote := before[len(before)-1]
	before = strings.TrimRight(before[:len(before)-1], `\`)
	if opening := strings.LastIndexByte(before, quote); opening >= 0 {
		t.maskIfSecret(sure, from+opening+1, from+len(before))
	}
}
