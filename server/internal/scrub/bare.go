package scrub

import "strings"

// This file finds where a value without quotes ends.

// bareEnd is the end of an unquoted value that holds no space.
func (t *scanner) bareEnd(i int, stops string) int {
	start := i
	for ; t.at(i) > ' ' && !among(t.s[i], stops); i++ {
		doubled := t.has(i, "''") && t.closesString(i+1) // within single quotes
		if t.has(i, `\n`) && i > start || t.closesString(i) || doubled {
			break
		}
	}
	for i > start && (t.s[i-1] == ',' || t.s[i-1] == ';') {
		i--
	}
	return i
}

// innerEnd is the end of a value that is one line of a quoted string.
func (t *scanner) innerEnd(i int, opening byte) int {
	for ; t.at(i) != '\n' && !t.has(i, `\n`); i++ {
		if t.has(i, "''") { // one quote, within single quotes
			i++
			continue
		}
		apostrophe := t.s[i] == '\'' && opening != '\'' && t.at(i+1) != '\n'
		if t.closesString(i) && !apostrophe {
			break
		}
	}
	return i
}

// memberEnd is the end of a value in braces, or after a comma in a sentence. It
// leaves out the quotes that close the strings around it.
func (t *scanner) memberEnd(i int) int {
	end := t.until(i, ",}\n")
	quotes := `\"`
	if t.at(end) == '\n' {
		quotes = `\"'`
	}
	return i + len(strings.TrimRight(t.s[i:end], quotes))
}

// connectionValueEnd is the end of a value in a connection string, which may hold spaces.
func (t *scanner) connectionValueEnd(i int) int {
	end := t.bareEnd(i, ";")
	for j := end; j < end+64 && t.at(j) != '=' && !t.endsLine(j); j++ {
		if t.s[j] == ';' {
			return j
		}
	}
	return end
}

// optionValueEnd is the end of a value among options such as user=a,password=b,vers=3.
func (t *scanner) optionValueEnd(i int) int {
	for {
		end := t.bareEnd(i, ",")
		if t.at(end) != ',' || t.at(end+1) <= ' ' || t.at(t.wordEnd(end+1)) == '=' {
			return end
		}
		i = end + 1
	}
}

// proseValue masks the word at i if it looks like a secret or, when last is
// set, if it ends the line.
func (t *scanner) proseValue(i int, last bool) int {
	if isQuote(t.at(i)) || isQuote(t.at(t.skip(i, `\`))) {
		return i
	}
	end := t.bareEnd(i, "")
	word := strings.TrimRight(t.s[i:end], ".:)")
	switch {
	case strings.Contains(word, "://") && len(word) <= maxJudged:
		return i
	case looksRandom(word), len(word) > maxJudged: // too long to read again for each name inside it
		return t.maskIfSecret(sure, i, i+len(word))
	case last && t.endsLine(end) && !sentenceWords[strings.ToLower(word)] && !describing[word]:
		return t.maskIfSecret(sure, i, i+len(word))
	}
	return i
}

// weakProseValue masks the word at i, after a name that says little, if it
// could be a password or ends the line.
func (t *scanner) weakProseValue(level secrecy, i int) int {
	end := t.bareEnd(i, "")
	word := strings.TrimRight(t.s[i:end], ".:)")
	switch {
	case len(word) > maxJudged, level > maybe && t.endsLine(end) && !sentenceWords[word]:
	case !looksRandom(word):
		return i
	case level == maybe:
		level = someKey
	}
	return t.maskIfSecret(level, i, i+len(word))
}
