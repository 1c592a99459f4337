package scrub

import "strings"

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// quoted masks the inside of a quoted value at i, whose quotes may themselves be
// escaped. It returns how far it read, or 0 if there is no quote.
func (t *scanner) quoted(level secrecy, i, column int) int {
	if isQuote(t.at(i+1)) && among(t.at(i), "uNE") && t.at(i+2) > ' ' { // Python's u'', SQL's N'' and E''
		i++
	}
	opening := t.skip(i, `\`)
	quote, escapes := t.at(opening), opening-i
	if !isQuote(quote) {
		return 0
	}
	triple := strings.Repeat(string(quote), 3)
	if t.has(opening, triple) && (t.has(i-1, "=") || t.has(i-2, "= ")) { // TOML, Python
		inside, _, _ := strings.Cut(t.s[opening+3:], triple)
		return t.maskIfSecret(level, opening+3, opening+3+len(inside))
	}
	end, closed := t.quoteEnd(opening, escapes, column)
	switch {
	case !closed:
		return t.maskIfSecret(level, opening+1, end)
	case t.has(end+escapes+1, " is undefined"): // Ansible names a variable
		return end + 1
	}
	return t.maskIfSecret(level, opening+1, end) + 1
}

// quoteEnd is where the value that a quote opens ends, and whether a quote
// closes it. One that is never closed takes the lines indented beyond column.
func (t *scanner) quoteEnd(opening, escapes, column int) (end int, closed bool) {
	quote, slashes := t.s[opening], 0
	for i := opening + 1; ; i++ {
		switch c := t.at(i); {
		case c == '\n':
			next := t.skip(i, "\n")
			if t.skip(next, " ")-next > column {
				i, slashes = next, 0
				continue
			}
			if escapes == 0 {
				if closing := t.laterClosing(i, quote); closing > 0 {
					return closing, true
				}
			}
			return min(i, len(t.s)), false
		case c == '\\':
			slashes++
		case c == '\'' && quote == c && t.at(i+1) == c:
			i++
		case c == quote && (slashes%(2*escapes+2) == escapes || quote == '\'' && t.at(i+1) == '\n'):
			return i - min(escapes, slashes), true
		default:
			slashes = 0
		}
	}
}

// laterClosing finds the quote that closes a value on lines that are not
// indented, as YAML and shells allow. It is 0 if the next quote opens something
// instead, as it does after a line of a log that was cut.
func (t *scanner) laterClosing(i int, quote byte) int {
	for ; i < len(t.s); i++ {
		switch c := t.s[i]; {
		case c == '\\' && quote == '"', c == '\'' && quote == c && t.at(i+1) == c:
			i++
		case c == quote && among(t.at(i+1), " \t\n,;)]}"):
			return i
		case c == quote:
			return 0
		}
	}
	return 0
}

// closesString reports a quote at i that ends the string around a value.
func (t *scanner) closesString(i int) bool {
	if t.at(i) == '\\' {
		i++
	}
	return isQuote(t.at(i)) && among(t.at(i+1), " \n,;)]}\\\"")
}
