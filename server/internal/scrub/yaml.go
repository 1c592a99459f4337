package scrub

import "strings"

// yamlValue masks what a secret's name at column holds: the rest of its line,
// and the lines indented below it. Comments and layout stay.
func (t *scanner) yamlValue(level secrecy, i, column int) int {
	i = t.afterTags(i)
	if t.at(i) != '\n' && t.at(i) != '#' {
		return t.yamlScalar(level, i, column)
	}
	if level <= maybe {
		return i
	}
	return t.yamlBlock(below(level), i, column)
}

// yamlBlock masks the values of the map or list that starts on the line after i.
func (t *scanner) yamlBlock(p place, i, column int) int {
	items := itemLevel(p.level)
	read := t.comment(i)
	for read < len(t.s) {
		line := t.skip(read, "\n")
		start := t.skip(line, " \t")
		switch c := t.at(start); {
		case c == '\n' || c == '#':
			read = t.comment(start)
			continue
		case start-line < column, start-line == column && !t.has(start, "- "):
			return read
		}
		indent := start - line
		for t.has(start, "- ") {
			start = t.skip(start+1, " ")
		}
		inner, end := items, t.lineValueEnd(start)
		name, _, isMember := strings.Cut(t.s[start:end]+" ", ": ")
		if isMember && !strings.ContainsAny(name, "{[") && !t.insideQuotes(start, name) {
			indent = start - line
			inner = t.memberLevel(p.zone, strings.Trim(name, `"'`))
			items = max(itemLevel(p.level), itemLevel(inner))
			start = t.skip(start+len(name)+1, " \t")
		}
		start = t.afterTags(start)
		switch {
		case t.at(start) == '\n' || t.at(start) == '#':
		case inner == public:
			start = t.shallow(start, end)
		default:
			start = t.yamlScalar(inner, start, indent)
		}
		read = t.comment(start)
	}
	return read
}

// memberLevel judges a name in a map of zone z.
func (t *scanner) memberLevel(z zone, name string) secrecy {
	switch {
	case z == sealed || t.rules.masks(name):
		return chosen
	case t.rules.Shows(name):
		return public
	}
	snaked := snake(name)
	return z.member(snaked, classify(name, snaked), false).level
}

// itemLevel judges the items of a list that a name of this level holds.
func itemLevel(level secrecy) secrecy {
	if level == plural { // they are no counts
		return likely
	}
	return level
}

// insideQuotes reports whether the colon after name is part of a quoted value.
func (t *scanner) insideQuotes(start int, name string) bool {
	return isQuote(t.at(start)) && (len(name) < 2 || name[len(name)-1] != name[0])
}

// comment scans the rest of a line, which is no value, and returns its end.
func (t *scanner) comment(i int) int { return t.shallow(i, t.until(i, "\n")) }

// shallow applies the general rules to a part of one line.
func (t *scanner) shallow(start, end int) int {
	if start >= end {
		return max(start, end)
	}
	if t.depth == maxNesting {
		if secretValue(sure, t.s[start:end]) {
			t.mask(start, end)
		}
		return end
	}
	for _, found := range scan(t.s[start:end], t.rules, t.depth+1) {
		found.span = span{start + found.start, start + found.end}
		t.found = append(t.found, found)
	}
	return end
}

// afterTags passes over a tag such as !vault and an anchor. Alone on its line,
// such a word is taken for the value, unless an indented line follows.
func (t *scanner) afterTags(i int) int {
	for t.at(i) == '!' || t.at(i) == '&' {
		end := t.wordEnd(t.skip(i+1, "!"))
		if t.at(end) != ' ' && !t.has(end, "\n ") {
			break
		}
		t.anchor(i)
		i = t.skip(end, " ")
	}
	return i
}

// yamlScalar masks a value that starts at i, under a name at column.
func (t *scanner) yamlScalar(level secrecy, i, column int) int {
	if read := t.quoted(level, i, column); read > 0 {
		return read
	}
	end := t.lineValueEnd(i)
	switch value := t.s[i:end]; {
	case value == "":
		return end
	case value[0] == '[' || value[0] == '{' && !t.has(i, "{{"):
		return t.flow(level, i)
	case (value[0] == '|' || value[0] == '>') && strings.Trim(value[1:], "+-0123456789") == "":
		lineEnd := t.until(end, "\n")
		end = t.indentedEnd(lineEnd, column, true)
		return t.maskIfSecret(level, min(t.skip(lineEnd, " \t\n"), end), end)
	case t.at(end) == '\n':
		end = t.indentedEnd(end, column, false)
	}
	if t.at(end-1) == ',' && isQuote(t.at(t.skip(end, "\n "))) { // JSON, a member on each line
		end--
	}
	return t.maskIfSecret(level, i, end)
}

// indentedEnd is the end of the last line, after the one that ends at i, of a
// run of lines indented beyond column. Outside a block, a comment ends the run.
func (t *scanner) indentedEnd(i, column int, block bool) int {
	for next := i; next < len(t.s); {
		start := t.skip(next+1, " \t")
		if t.at(start) == '\n' {
			next = start
			continue
		}
		if start-next-1 <= column || !block && t.s[start] == '#' {
			break
		}
		next = t.until(start, "\n")
		i = next
	}
	return i
}

// lineValueEnd is the end of a line, less its comment and trailing space.
func (t *scanner) lineValueEnd(i int) int {
	end := i
	for t.at(end) != '\n' && !t.has(end, " #") {
		end++
	}
	for end > i && (t.s[end-1] == ' ' || t.s[end-1] == '\t') {
		end--
	}
	return end
}

// flow masks what a secret's name holds in brackets or braces that open at i.
func (t *scanner) flow(level secrecy, i int) int {
	if level <= maybe {
		return i
	}
	return t.flowValues(below(level), i)
}

// flowValues masks the values in brackets or braces that open at i. If they
// never close, it ends at the first line that is not indented.
func (t *scanner) flowValues(outer place, i int) int {
	outer.level = itemLevel(outer.level)
	level := outer.level
	for depth := 0; i < len(t.s); {
		switch c := t.s[i]; {
		case c == '[' || c == '{':
			depth++
			i++
		case c == ']' || c == '}':
			depth--
			if depth == 0 {
				return i + 1
			}
			level = outer.level
			i++
		case c == '\n' && !among(t.at(i+1), " \t\n]}"):
			return i
		case c <= ' ' || c == ',' || c == ':':
			i++
		case t.escapedSpace(i):
			i += 2
		default:
			i, level = t.flowItem(level, i, outer)
		}
	}
	return i
}

// flowItem reads one name or value, and returns the level of what follows it.
func (t *scanner) flowItem(level secrecy, i int, outer place) (int, secrecy) {
	end := t.quoted(public, i, 0)
	isQuoted := end > 0
	if !isQuoted {
		for end = i + 1; !among(t.at(end), ",]}\n") && !t.has(end, ": "); {
			end++
		}
	}
	end = min(end, len(t.s))
	switch {
	case t.at(end) == ':':
		return end, t.memberLevel(outer.zone, strings.Trim(t.s[i:end], `\"'`))
	case level == public:
		t.shallow(i, end)
	case isQuoted:
		t.quoted(level, i, 0)
	default:
		t.maskIfSecret(level, i, i+len(strings.TrimRight(t.s[i:end], " ")))
	}
	return end, outer.level
}
