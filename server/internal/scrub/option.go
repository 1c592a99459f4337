package scrub

import "strings"

// option masks the argument at value of an option such as --password.
func (t *scanner) option(start, end, value int) int {
	word := t.s[start:end]
	if t.at(t.skip(value, `\"'`)) == '-' && !isQuote(t.at(value)) || t.has(value+1, "--") {
		return end
	}
	if word == "-u" || word == "--user" {
		return t.userAndPassword(end, t.skip(value, `\"'`))
	}
	if word == "-p" || word == "-P" || word == "-w" { // a password to many programs, and a port or a path to others
		value = t.skip(value, `\"'`)
		stop := t.bareEnd(value, "")
		if looksGenerated(t.s[value:stop]) {
			t.mask(value, stop)
		}
		return end
	}
	level := t.rules.optionLevel(word)
	if level == public {
		return end
	}
	if read := t.quoted(level, value, 0); read > 0 {
		return read
	}
	stop := t.bareEnd(value, "")
	if stop == value || isShellSyntax(t.s[value:stop]) && level != chosen || sentenceWords[t.s[value:stop]] {
		return end
	}
	return t.maskIfSecret(level, value, stop)
}

func (t *scanner) userAndPassword(end, user int) int {
	colon := t.until(user, ": \n")
	if t.at(colon) != ':' || t.has(colon, "://") {
		return end
	}
	return t.maskIfSecret(plural, colon+1, t.bareEnd(colon+1, ""))
}

// optionLevel is what an option such as --password or -storepass says of the next argument.
func (r *Rules) optionLevel(word string) secrecy {
	if len(word) < len("-pw") || word[0] != '-' || strings.ContainsAny(word, "= ") {
		return public
	}
	level := r.level(word)
	if level == public || level == chosen {
		return level
	}
	name := snake(word)
	for _, prefix := range []string{"ask_", "no_", "generate_", "show_", "with_", "use_"} {
		if strings.HasPrefix(name, prefix) {
			return public
		}
	}
	switch {
	case strings.HasSuffix(name, "_stdin"):
		return public
	case level == likely && !strings.HasSuffix(name, "key"):
		return sure
	}
	return level
}
