package scrub

import "strings"

// slotIn finds the part of argument i that a slot stands for.
func (t *scanner) slotIn(s *step, i int) (span, bool) {
	arg := t.args.read[i]
	word := arg.word
	for _, choice := range s.choices {
		prefix, separator, _ := strings.Cut(choice, "*")
		if !hasOption(word, prefix) {
			continue
		}
		value := word[len(prefix):]
		if separator != "" {
			user, rest, found := strings.Cut(value, separator)
			if !found || strings.HasPrefix(rest, "//") || user == "" && separator == "/" {
				continue
			}
			value = rest
		}
		start := arg.end - len(value)
		if cut := strings.LastIndex(value, s.upTo); cut >= 0 {
			value = value[:cut]
		}
		isOption := choice == "" && !arg.quoted && strings.HasPrefix(word, "-")
		return t.unquoted(span{start, start + len(value)}), value != "" && !isOption
	}
	return span{}, false
}

// fill masks the value in a slot, if it is a secret by that slot's measure.
func (t *scanner) fill(slot string, at span) {
	value, before := t.s[at.start:at.end], t.at(at.start-1)
	inQuotes := isQuote(before) && !t.args.inList
	if !inQuotes && slot != "secret" && slot != "shown" {
		value = strings.TrimRight(value, ".,:)]}")
	}
	var secret bool
	switch {
	case slot == "shown":
		t.spared = at
	case value == "" || value == Mask || before != '\'' && isShellSyntax(value):
	case slot == "secret":
		secret = before != ' ' || !ofASentence(value)
	case slot == "quoted":
		secret = inQuotes
	case slot == "guess":
		secret = looksRandom(value) && !strings.Contains(value, "://") && t.spared.end != at.end
	case slot == "random":
		secret = !isCode(value) && secretValue(hint, value)
	case slot == "generated":
		secret = looksGenerated(value)
	}
	if secret && secretValue(sure, value) {
		t.mask(at.start, at.start+len(value))
	}
}

// isShellSyntax reports a variable, a switch of Windows, a redirection or a
// placeholder, where a value could have stood.
func isShellSyntax(word string) bool {
	rest := word[1:]
	for rest != "" && (isLower(rest[0]) || isUpper(rest[0]) || rest[0] == '_') {
		rest = rest[1:]
	}
	switch word[0] {
	case '$':
		return rest == "" || word[1] == '(' || word[1] == '{'
	case '%':
		return rest == "%"
	case '/':
		return rest == "" || rest[0] == ':'
	case '<', '>', '|':
		return len(word) <= 3 || rest == ">" || rest != "" && rest[0] == '/'
	}
	return strings.HasPrefix(word, "{{") || strings.HasPrefix(word, "2>")
}
