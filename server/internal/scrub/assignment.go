package scrub

import "strings"

// assigned is a name with a sign and a value after it.
type assigned struct {
	name       span
	level      secrecy
	value      int  // where it starts
	colon      bool // and not an equals sign
	quotedName bool
	spaceSign  bool // between the name and the sign
	spaceValue bool // between the sign and the value
}

// assignment masks the value after a secret's name, as YAML, JSON, a shell, a
// query or a header writes it. It returns how far it read, or 0.
func (t *scanner) assignment(start, end int) int {
	a, ok := t.readAssignment(start, end)
	if !ok {
		return 0
	}
	a.level = t.assignedLevel(a)
	switch {
	case a.level == public:
		return t.shownToken(t.s[start:end], a.value)
	case t.has(a.value, "ok="): // a host in a play's recap
		return 0
	case !a.colon && !a.spaceSign && a.spaceValue: // NAME= with no value
		return 0
	case !a.quotedName && t.isPrompt(a):
		return 0
	}
	if a.quotedName && isQuote(t.at(start-1)) {
		a.name.start--
	}
	return t.assignedValue(a)
}

// isPrompt reports a name that has only the end of its string after it, as in "Password: ".
func (t *scanner) isPrompt(a assigned) bool {
	switch {
	case !isQuote(t.at(a.value)):
		return false
	case t.has(a.value, `", "`) || t.has(a.value, "\",\n") || t.has(a.value, "\"}\n"):
		return true
	case t.at(a.value+1) != '\n':
		return false
	}
	// The quote ends a line. It opens a value only where a name can start a member.
	start := a.name.start
	_, first := t.column(start)
	return !first && t.at(start-1) != '{' && !t.has(start-2, ", ") && !t.has(start-len("export "), "export ")
}

func (t *scanner) readAssignment(start, end int) (assigned, bool) {
	sign, quotedName := end, false
	for t.at(sign) == '\\' {
		sign++
	}
	if isQuote(t.at(sign)) {
		sign, quotedName = sign+1, true
		if t.has(sign, "] =") || t.has(sign, "]=") { // env["TOKEN"] = ...
			sign++
		}
	} else {
		sign = end
	}
	nameEnd := sign
	for t.at(sign) == ' ' || t.at(sign) == '\t' {
		sign++
	}
	colon := t.at(sign) == ':'
	if !colon && t.at(sign) != '=' || t.has(sign, "== ") || t.has(sign, "::") && !t.has(sign, ":: ") {
		return assigned{}, false
	}
	after := sign + 1
	if t.has(sign, "=> ") || t.has(sign, ":= ") || t.has(sign, ":: ") { // Ruby, Go, LDIF
		after++
	}
	value := t.skip(after, " \t")
	return assigned{
		name: span{start, end}, value: value, colon: colon,
		quotedName: quotedName, spaceSign: sign > nameEnd, spaceValue: value > after,
	}, true
}

// assignedLevel judges the name of an assignment.
func (t *scanner) assignedLevel(a assigned) secrecy {
	name := t.name(t.s[a.name.start:a.name.end])
	before := t.at(a.name.start - 1)
	if a.colon {
		t.notePlace(a, name)
	}
	switch {
	case name.level == chosen:
	case name.isLabel && t.label(a.name.start, a.value):
		return public
	case name.word == "type" && t.wordAt(a.value) == "password": // a survey's question
		t.mark(sure, a.name.start)
	case name.isValue:
		level := t.named
		t.named, t.unnamed = public, span{}
		if level < sure {
			t.unnamed = a.name
		}
		return level
	case name.word == "PWD" && t.at(t.skip(a.value, `\"'`)) == '/': // a shell's folder
		return public
	case name.word == "PASS" && a.colon && !a.quotedName: // a test's result
		return public
	case name.word == "code" && (before == '?' || before == '&'): // Azure Functions, OAuth
		return hint
	}
	return name.level
}

// assignedValue finds where the value ends by what stands around its name.
func (t *scanner) assignedValue(a assigned) int {
	level, value := a.level, a.value
	column, first := t.column(a.name.start)
	if read := t.quoted(level, value, column); read > 0 {
		return read
	}
	opens := t.at(value) == '[' || t.at(value) == '{'
	switch {
	case first && a.colon && (a.spaceValue || t.at(value) == '\n') && (!a.quotedName || !opens):
		return t.yamlValue(level, value, column)
	case t.has(value, "{{"):
		return t.maskIfSecret(level, value, t.skip(t.until(value, "}\n"), "}"))
	case opens:
		return t.flow(level, value)
	case level == maybe && t.at(value) == '(': // auth=("user", "password")
		return t.secondOfTwo(value + 1)
	case a.colon:
		return t.afterColon(a)
	case first && a.spaceSign:
		return t.maskIfSecret(level, value, t.lineValueEnd(value))
	}
	switch t.at(a.name.start - 1) {
	case '?', '&':
		return t.maskIfSecret(level, value, t.bareEnd(value, "&#"))
	case ';':
		return t.maskIfSecret(level, value, t.connectionValueEnd(value))
	case ',':
		return t.maskIfSecret(level, value, t.optionValueEnd(value))
	}
	return t.maskIfSecret(level, value, t.bareEnd(value, ""))
}

// afterColon masks a value within a line, where the name may be a word of a sentence.
func (t *scanner) afterColon(a assigned) int {
	level, start, value := a.level, a.name.start, a.value
	before := t.at(start - 1)
	switch {
	case a.quotedName:
		return t.maskIfSecret(level, value, t.bareEnd(value, ",}]"))
	case a.spaceSign: // a role's name before a task's
		return 0
	case a.spaceValue && (isQuote(before) || t.afterEscapedLine(start)):
		return t.maskIfSecret(level, value, t.innerEnd(value, before))
	case a.spaceValue && (before == '{' || t.has(start-2, "{ ") || t.has(start-2, ", ")):
		return t.maskIfSecret(level, value, t.memberEnd(value))
	}
	name := strings.ToLower(t.s[start:a.name.end])
	compound := level >= secretKey && strings.ContainsAny(name, "_-")
	switch {
	case level == chosen, a.spaceValue && (before == ':' || compound): // after a file's name, or no word of a sentence
		return t.maskIfSecret(level, value, t.innerEnd(value, before))
	case name == "authorization" && t.has(value, "Token "):
		return t.maskIfSecret(level, value, t.innerEnd(value, before))
	case name == "authorization" && t.at(t.wordEnd(value)) == ' ':
		t.proseValue(value, false)
		return t.proseValue(t.wordEnd(value)+1, false) // after a scheme
	case level < likely:
		return t.weakProseValue(level, value)
	}
	return t.proseValue(value, name != "token" && name != "secret" && name != "authorization")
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

// column reports whether only indentation, list dashes and the marks of a
// comment, a diff or a trace precede i on its line, and if so how many.
func (t *scanner) column(i int) (column int, first bool) {
	for among(t.at(i-column-1), " \t-#+>") {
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
