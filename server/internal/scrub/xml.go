package scrub

import "strings"

// element masks the text of an XML element whose name is from start to end. It
// returns how far it read, or 0.
func (t *scanner) element(start, end int) int {
	if t.at(end) == ':' { // a namespace
		start = end + 1
		end = t.wordEnd(start)
	}
	if t.at(end) != '>' && t.at(end) != ' ' {
		return 0
	}
	name := t.name(t.s[start:end])
	if name.level == public && !name.isLabel && !name.isValue {
		return 0
	}
	closing := strings.IndexAny(t.s[end:min(end+maxJudged, len(t.s))], "<>\n")
	if closing < 0 || t.s[end+closing] != '>' {
		return 0
	}
	text := end + closing + 1
	switch {
	case name.isLabel:
		t.named = t.rules.siblingLevel(t.s[text:t.wordEnd(text)])
	case name.isValue && t.named != public:
		name.level, t.named = t.named, public
	case name.level > maybe && hasPrefixFold(t.s[t.skipSpace(text):], "<value>"): // Windows' unattend.xml
		t.named = name.level
	}
	read := t.elementText(name.level, text)
	if closing > 0 { // the attributes are still to be read
		return 0
	}
	return read
}

// elementText masks the text at i, if an element ends after it. It returns how far it read, or 0.
func (t *scanner) elementText(level secrecy, i int) int {
	if level == public {
		return 0
	}
	const cdata = "<![CDATA["
	if t.has(i, cdata) {
		i += len(cdata)
		n := strings.Index(t.s[i:min(i+maxJudged, len(t.s))], "]]>")
		return t.maskIfSecret(level, i, i+max(n, 0))
	}
	stop := t.until(i, "<\n")
	if !t.has(stop, "</") {
		return 0
	}
	return t.maskIfSecret(level, i, stop)
}

// skipSpace passes over white space, also where it is written out as in JSON.
func (t *scanner) skipSpace(i int) int {
	i = t.skip(i, " \t\n")
	for t.escapedSpace(i) {
		i = t.skip(i+2, " \t\n")
	}
	return i
}
