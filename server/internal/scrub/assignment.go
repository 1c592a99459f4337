package scrub

import "strings"

// assignment masks the value after a secret's name, as YAML, JSON, a shell, a
// query or a header writes it. It returns how far it read, or 0.
func (t *scanner) assignment(start, end int) int {
	sign, quotedName := end, false
	if q := t.skip(end, `\`); isQuote(t.at(q)) {
		sign, quotedName = q+1, true
		if t.has(sign, "] =") { // env["TOKEN"] = ...
			sign++
		}
	}
	spaced := t.at(sign) == ' ' || t.at(sign) == '\t'
	if spaced {
		sign = t.skip(sign, " \t")
	}
	colon := t.at(sign) == ':'
	if !colon && t.at(sign) != '=' || t.has(sign, "== ") || t.has(sign, "::") {
		return 0
	}
	after := sign + 1
	if t.has(sign, "=> ") || t.has(sign, ":= ") {
		after++
	}
	value := t.skip(after, " \t")
	level := t.level(start, end, colon, value)
	if level == public {
		return t.shownToken(t.s[start:end], value)
	}
	if t.has(value, "ok=") { // a host in a play's recap
		return 0
	}

	if quotedName && isQuote(t.at(start-1)) {
		start--
	}
	column, first := t.column(start)
	if !colon && !spaced && value > after {
		return 0 // NAME= with no value
	}
	if !quotedName && (t.has(value, `", "`) || t.has(value, "\",\n") || t.has(value, "\"}\n")) {
		return 0 // a prompt, at the end of a string
	}
	if end := t.shellString(value); !colon && end > 0 {
		return t.judge(level, value+1, end) + 1
	}
	if read := t.quoted(level, value, column); read > 0 {
		return read
	}
	before := t.at(start - 1)
	switch {
	case first && colon && (value > after || t.at(value) == '\n') && (!quotedName || t.at(value) != '{' && t.at(value) != '['):
		return t.yamlValue(level, value, column)
	case t.at(value) == '[' || t.at(value) == '{' && !t.has(value, "{{"):
		return t.flow(level, value)
	case t.has(value, "{{"):
		return t.judge(level, value, t.skip(t.until(value, "}\n"), "}"))
	case !colon && first && spaced:
		return t.judge(level, value, t.lineValueEnd(value))
	case !colon && (before == '?' || before == '&'):
		return t.judge(level, value, t.bareEnd(value, "&#"))
	case !colon && before == ';':
		return t.judge(level, value, t.bareEnd(value, ";"))
	case !colon:
		return t.judge(level, value, t.bareEnd(value, ""))
	case quotedName:
		return t.judge(level, value, t.bareEnd(value, ",}]"))
	case spaced: // a role's name before a task's
		return 0
	case level == chosen:
		return t.judge(level, value, t.innerEnd(value, before))
	case value > after && (isQuote(before) || t.afterEscapedLine(start)):
		return t.judge(level, value, t.innerEnd(value, before))
	case value > after && (before == '{' || t.has(start-2, "{ ") || t.has(start-2, ", ")):
		return t.judge(level, value, t.until(value, ",}\n"))
	}
	name := strings.ToLower(t.s[start:end])
	if value > after && (before == ':' || level == sure && strings.ContainsAny(name, "_-") || name == "authorization" && t.has(value, "Token ")) {
		return t.judge(level, value, t.innerEnd(value, before)) // after a file's name, or no word of a sentence
	}
	return t.proseValue(value, level >= likely && name != "token" && name != "secret" && name != "authorization")
}

// level judges the name of an assignment.
func (t *scanner) level(start, end int, colon bool, value int) secrecy {
	word := t.s[start:end]
	if t.rules.masks(word) {
		return chosen
	}
	if word == "PWD" || word == "PASS" && colon { // a shell's folder, a test's result
		return public
	}
	switch name := snake(word); name {
	case "name", "key":
		named := t.skip(value, `\"'`)
		t.named = t.rules.siblingLevel(t.s[named:t.wordEnd(named)])
		if t.named != public {
			return public
		}
	case "value":
		level := t.named
		t.named = public
		return level
	case "mattermost_url", "rocketchat_url":
		return sure
	}
	return t.rules.level(word)
}

// shownToken passes over a well-known token that show_names asks to see. It
// returns how far it read, or 0.
func (t *scanner) shownToken(name string, value int) int {
	if !t.rules.Shows(name) {
		return 0
	}
	value = t.skip(value, `\"'`)
	end := t.wordEnd(value)
	if !foreignToken(t.s[value:end]) {
		return 0
	}
	return end
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// column reports whether only indentation, list dashes and the marks of a
// comment, a diff or a trace precede i on its line, and if so how many.
func (t *scanner) column(i int) (column int, first bool) {
	for strings.IndexByte(" \t-#+>", t.at(i-column-1)) >= 0 {
		column++
	}
	if t.at(i-column-1) != '\n' {
		return 0, false
	}
	return column, true
}

func (t *scanner) afterEscapedLine(i int) bool {
	for t.at(i-1) == ' ' || t.at(i-1) == '-' {
		i--
	}
	return t.escapedSpace(i - 2)
}

// quoted masks the inside of a quoted value at i, whose quotes may themselves be
// escaped. It goes on to lines indented beyond column. It returns 0 if there is none.
func (t *scanner) quoted(level secrecy, i, column int) int {
	opening := t.skip(i, `\`)
	quote, escapes := t.at(opening), opening-i
	if !isQuote(quote) {
		return 0
	}
	if triple := strings.Repeat(string(quote), 3); t.has(opening, triple) && (t.has(i-1, "=") || t.has(i-2, "= ")) { // TOML, Python
		inside, _, _ := strings.Cut(t.s[opening+3:], triple)
		return t.judge(level, opening+3, opening+3+len(inside))
	}
	slashes := 0
	for j := opening + 1; ; j++ {
		switch c := t.at(j); {
		case c == '\n':
			next := t.skip(j, "\n")
			if t.skip(next, " ")-next <= column {
				return t.judge(level, opening+1, min(j, len(t.s)))
			}
			j, slashes = next, 0
		case c == '\\':
			slashes++
		case c == '\'' && quote == c && t.at(j+1) == c:
			j++
		case c == quote && (slashes%(2*escapes+2) == escapes || quote == '\'' && t.at(j+1) == '\n'):
			return t.judge(level, opening+1, j-min(escapes, slashes)) + 1
		default:
			slashes = 0
		}
	}
}

// shellString finds the closing quote of a value at i that runs over several
// lines, as in a .env file. It is 0 for any other value.
func (t *scanner) shellString(i int) int {
	if !isQuote(t.at(i)) {
		return 0
	}
	end := t.until(i+1, t.s[i:i+1])
	if end == len(t.s) || t.at(end+1) != '\n' || t.s[end-1] == '\\' || !strings.Contains(t.s[i:end], "\n") {
		return 0
	}
	return end
}

// bareEnd is the end of an unquoted value that holds no space.
func (t *scanner) bareEnd(i int, stops string) int {
	start := i
	for ; t.at(i) > ' ' && strings.IndexByte(stops, t.s[i]) < 0; i++ {
		if t.has(i, `\n`) && i > start || t.closesString(i) {
			break
		}
	}
	for i > start && (t.s[i-1] == ',' || t.s[i-1] == ';') {
		i--
	}
	return i
}

// closesString reports a quote at i that ends the string around a value.
func (t *scanner) closesString(i int) bool {
	if t.at(i) == '\\' {
		i++
	}
	return isQuote(t.at(i)) && strings.IndexByte(" \n,;)]}\\\"", t.at(i+1)) >= 0
}

// innerEnd is the end of a value that is one line of a quoted string.
func (t *scanner) innerEnd(i int, opening byte) int {
	for t.at(i) != '\n' && !t.has(i, `\n`) && (!t.closesString(i) || t.s[i] == '\'' && opening != '\'') {
		i++
	}
	return i
}

// proseValue masks the word at i if it looks like a secret or, when last is
// set, if it ends the line.
func (t *scanner) proseValue(i int, last bool) int {
	if isQuote(t.at(i)) {
		return i
	}
	end := t.bareEnd(i, "")
	word := strings.TrimRight(t.s[i:end], ".:)")
	if !strings.Contains(word, "://") && (looksRandom(word) || last && t.at(end) == '\n') {
		return t.judge(sure, i, i+len(word))
	}
	if len(word) > maxJudged { // too long to read again for each name inside it
		return t.judge(sure, i, end)
	}
	return i
}
