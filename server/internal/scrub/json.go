package scrub

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// walker reads valid JSON once and notes what to change.
type walker struct {
	*Scrubber
	doc     string
	at      int
	nesting int
	edits   []edit
	// inVariables is set below a field that holds variables.
	inVariables bool
}

// variableFields hold variables, where AAP sends them as an object.
var variableFields = set(`variables extra_vars extra_data artifacts source_vars ansible_facts event_data`)

// placeOf judges a key in an object of zone z. The fields of a record, which is
// an object of the API with an id, are no variables.
func (w *walker) placeOf(z zone, key string, field fieldName, record bool) place {
	switch {
	case z == sealed || w.rules.masks(key):
		return below(chosen)
	case !record && field.snaked != "changes" && w.rules.Shows(key):
		return place{shown: true}
	}
	p := z.member(field.snaked, field.level, w.next() == '[')
	if key == "PWD" && strings.HasPrefix(w.doc[w.at:], `"/`) { // a shell's folder
		p.level = public
	}
	return p
}

func (sc *Scrubber) jsonEdits(doc string, z zone, nesting int) []edit {
	w := walker{Scrubber: sc, doc: doc, nesting: nesting}
	w.value(place{zone: z})
	slices.SortFunc(w.edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	return w.edits
}

// next moves to the next token and returns its first byte.
func (w *walker) next() byte {
	for {
		if c := w.doc[w.at]; c > ' ' && c != ',' && c != ':' {
			return c
		}
		w.at++
	}
}

// value returns the text of a scalar as it will be shown.
func (w *walker) value(p place) string {
	switch w.next() {
	case '{':
		w.object(p.zone)
	case '[':
		w.list(p)
	default:
		return w.maskIfSecret(w.scalar(), p)
	}
	return ""
}

// list also reads its items as a command's arguments, and as the lines of a text.
func (w *walker) list(p place) {
	command := scanner{s: w.doc}
	announced, inKey := public, false
	for w.at++; w.next() != ']'; {
		if inKey && !strings.HasPrefix(w.doc[w.at:], `"-----END`) || w.isMarked(command.found) {
			announced = sure
		}
		item := p
		if announced > p.level {
			item = place{level: announced, zone: p.zone}
		}
		start := w.at
		text := w.value(item)
		announced = w.rules.announces(text)
		if program := path.Base(text); len(command.found) == 0 && w.at-start > len(program)+1 {
			command.phrases(phrases.startingWith(program), w.at-1-len(program), w.at-1)
		}
		if text != Mask {
			inKey = strings.HasSuffix(text, "PRIVATE KEY-----") && !strings.Contains(text, "-----END")
		}
	}
	w.at++
}

// isMarked reports whether one of these secrets starts in the next value.
func (w *walker) isMarked(secrets []finding) bool {
	if len(secrets) == 0 || w.doc[w.at] != '"' {
		return false
	}
	ahead := walker{doc: w.doc, at: w.at}
	value := ahead.scalar()
	return slices.ContainsFunc(secrets, func(f finding) bool { return f.start > value.start && f.start < value.end })
}

// announces is what an item of a list says of the next: an option's argument,
// or the second of a name and a value.
func (r *Rules) announces(item string) secrecy {
	switch {
	case strings.HasPrefix(item, "--"):
		return r.optionLevel(item)
	case strings.HasPrefix(item, "-"): // -storepass, or an order such as -password
		return min(r.optionLevel(item), maybe)
	case mayEndName(item) && r.siblingLevel(item) > maybe:
		return hint
	}
	return public
}

func (w *walker) object(z zone) {
	// In {"name": "DB_PASSWORD", "value": "x"} the mark is on a sibling, which
	// may come later, so such values wait for the end of the object.
	type waiting struct {
		scalar
		place
	}
	var held []waiting
	marked, record, isSecret := public, false, false
	scrubber, inVariables := w.Scrubber, w.inVariables
	for w.at++; w.next() != '}'; {
		w.Scrubber, w.inVariables = scrubber, inVariables
		key := w.scalar()
		shown := w.name(key)
		field := fieldNamed(shown)
		name, first := field.snaked, w.next()
		if w.rules != nil {
			record = record || name == "id" && !inVariables && w.nesting == 0
			w.inVariables = inVariables || variableFields[name]
			if neverShown(name) || z == changes && !variableFields[name] {
				w.Scrubber = scrubber.withoutShowNames()
			}
		}
		p := w.placeOf(z, shown, field, record)
		if name == "data" && first == '{' && p.zone != sealed && (isSecret || w.secretKindFollows()) {
			p.zone = secretData
		}
		if valueNames[name] && first != '{' && first != '[' {
			held = append(held, waiting{w.scalar(), p})
			continue
		}
		if name == "recipients" && first == '"' {
			v := w.scalar()
			if strings.Contains(Clean(v.text), "://") { // a notification's webhook
				p.level = max(sure, p.level)
			}
			w.maskIfSecret(v, p)
			continue
		}
		switch text := w.value(p); {
		case labelNames[name]:
			marked = max(marked, w.rules.siblingLevel(text))
		case name == "type" && builtIn.siblingLevel(text) > maybe: // a survey's password
			marked = max(marked, sure)
		case name == "kind":
			isSecret = text == "Secret"
		case name == "events" && first == '[': // a Woodpecker secret
			marked = max(marked, sure)
		}
	}
	w.Scrubber, w.inVariables = scrubber, inVariables
	w.at++
	if z == changes { // its "value" is a setting's
		w.Scrubber = scrubber.withoutShowNames()
	}
	for _, h := range held {
		if marked != public {
			h.place = place{level: max(marked, h.level), zone: h.zone}
		}
		w.maskIfSecret(h.scalar, h.place)
	}
	w.Scrubber = scrubber
}

// secretKind ends the data of a Kubernetes Secret whose fields are sorted by name.
var secretKind = regexp.MustCompile(`^\}\s*,\s*(?:"immutable":\s*\w+,\s*)?"kind":\s*"Secret"`)

// secretKindFollows reports whether the object that opens here is such data.
func (w *walker) secretKindFollows() bool {
	members := w.doc[w.at+1:]
	return secretKind.MatchString(members[strings.IndexAny(members, "{}"):])
}

type scalar struct {
	span
	text   string
	quoted bool
	broken bool // holds bytes that are not UTF-8
}

func (w *walker) scalar() scalar {
	start := w.at
	if w.doc[start] != '"' {
		for w.at < len(w.doc) && w.doc[w.at] > ' ' && strings.IndexByte(",]}", w.doc[w.at]) < 0 {
			w.at++
		}
		return scalar{span: span{start, w.at}, text: w.doc[start:w.at]}
	}
	escaped, end := false, start+1
	for ; w.doc[end] != '"'; end++ {
		if w.doc[end] == '\\' {
			escaped = true
			end++
		}
	}
	w.at = end + 1
	text := w.doc[start+1 : end]
	broken := !utf8.ValidString(text)
	if escaped {
		text = decode(w.doc[start:w.at])
	}
	return scalar{span{start, w.at}, text, true, broken}
}

func decode(quoted string) (text string) {
	_ = json.Unmarshal([]byte(quoted), &text) // the document is valid
	return text
}

// name scrubs an object's key.
func (w *walker) name(key scalar) string {
	text := w.text(key.text, open, maxNesting)
	if text != key.text || key.broken {
		w.edits = append(w.edits, edit{key.start, key.end, Quote(text), true})
	}
	return text
}

func (w *walker) maskIfSecret(v scalar, p place) string {
	text := v.text
	switch {
	case p.level != public && secretValue(p.level, Clean(text)), !v.quoted && len(text) >= 6 && w.known.is(text):
		if w.found != nil {
			w.found(cmp.Or(p.level, sure), text)
		}
		text = Mask
	case p.shown && foreignToken(text) && isWord(text) && len(w.known.find(text, nil)) == 0:
	case v.quoted:
		text = w.text(text, p.zone, w.nesting)
		if text != v.text && secretValue(p.level, text) {
			text = Mask
		}
	}
	if text != v.text || v.broken {
		w.edits = append(w.edits, edit{start: v.start, end: v.end, with: Quote(text)})
	}
	return text
}
