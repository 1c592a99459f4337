package vars

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"pgregory.net/rapid"
)

// sample is a generated document, with what it means and where each entry lies.
type sample struct {
	text    string
	data    map[string]any
	entries []sampleEntry
}

type sampleEntry struct {
	path       Path
	start, end int // the bytes that an edit of this entry may touch
}

// spelling is one way to write a value. In text, a tab stands for the indentation of a further line.
type spelling struct {
	text  string
	value any
}

var flowSpellings = []spelling{
	{"word", "word"}, {"two words", "two words"}, {"é東🙂", "é東🙂"}, {"a#b", "a#b"},
	{"yes", true}, {"~", nil}, {"0644", json.Number("420")}, {"-1.50", json.Number("-1.5")},
	{"'it''s # no'", "it's # no"}, {`"q\"\\ ]"`, `q"\ ]`}, {"''", ""}, {"!!str 5", "5"},
	{"[]", []any{}}, {"{ }", map[string]any{}}, {"!unsafe '{{ x }}'", map[string]any{unsafeKey: "{{ x }}"}},
}

var blockSpellings = append([]spelling{
	{"", nil}, {"http://h:80/a,b", "http://h:80/a,b"}, {"-x", "-x"}, {"\n\tbelow", "below"},
	{"one\n\ttwo\n\n\tthree", "one two\nthree"}, {"\"BEGIN\nk: v\n# no\nEND\"", "BEGIN k: v # no END"},
	{"'one\n\ttwo'", "one two"},
}, flowSpellings...)

// The comment of a block scalar goes in the place of its @.
var blockScalarSpellings = []spelling{
	{"|@\n\tk: v\n\t# no", "k: v\n# no\n"}, {"|-@\n\ta\n\n\t  b", "a\n\n  b"}, {"|+@\n\ta\n", "a\n\n"},
	{">@\n\ta\n\tb", "a b\n"}, {">-@\n\n\ta", "\na"},
	{"!vault |@\n\t    $ANSIBLE_VAULT;1.1\n\t    6162", map[string]any{vaultKey: "$ANSIBLE_VAULT;1.1\n6162\n"}},
}

// sampler writes a YAML document without any of the code under test.
type sampler struct {
	t *rapid.T
	sample
	newline            string
	indent, listIndent int
	serial             int  // makes keys, anchors and comments unique
	afterBlockScalar   bool // the last line written is part of one
}

func pick[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

func drawYAML(t *rapid.T) sample {
	s := &sampler{t: t, newline: pick(t, "\n", "\r\n"), indent: pick(t, 2, 4, 1, 3)}
	s.listIndent = pick(t, 0, s.indent)
	s.write(pick(t, "", "---\n", "\uFEFF", "# top\n\n--- # start\n", "%YAML 1.1\n---\n"))
	s.data = s.mapping(nil, 0, false)
	if ending := pick(t, "", "...\n", "# end\n", "trim"); ending != "trim" {
		s.write(ending)
	} else if !s.afterBlockScalar {
		s.text = strings.TrimSuffix(s.text, s.newline)
	}
	return s.sample
}

func (s *sampler) write(text string) { s.text += strings.ReplaceAll(text, "\n", s.newline) }

func (s *sampler) unique(format string) string {
	s.serial++
	return fmt.Sprintf(format, s.serial)
}

func (s *sampler) comment() string { return pick(s.t, "", s.unique(" # note%d;")) }

func (s *sampler) key() (text, name string) {
	name = s.unique(pick(s.t, "k%d", "é %d", "a.b%d", "%d"))
	return fmt.Sprintf(pick(s.t, "%s", "'%s'", `"%s"`), name), name
}

// blockEntry writes one entry. If it is inline, a dash has already begun its line.
func (s *sampler) blockEntry(path Path, column int, inline bool, lead string) any {
	if !inline {
		if !s.afterBlockScalar {
			s.write(pick(s.t, "", "", "\n", strings.Repeat(" ", column)+s.unique("# note%d;\n")))
		}
		s.write(strings.Repeat(" ", column))
	}
	start := len(strings.TrimRight(s.text, " "))
	s.write(lead)
	value := s.blockValue(path, column, lead == "-")
	s.entries = append(s.entries, sampleEntry{path, start, len(s.text)})
	return value
}

func (s *sampler) mapping(path Path, column int, inline bool) map[string]any {
	fields := map[string]any{}
	for i := range pick(s.t, 1, 2, 3, 4) {
		text, name := s.key()
		fields[name] = s.blockEntry(path.With(name), column, inline && i == 0, text+pick(s.t, ":", ":", " :"))
	}
	return fields
}

func (s *sampler) list(path Path, column int, inline bool) (items []any) {
	for i := range pick(s.t, 1, 2, 3) {
		items = append(items, s.blockEntry(path.With(strconv.Itoa(i)), column, inline && i == 0, "-"))
	}
	return items
}

func (s *sampler) blockValue(path Path, column int, afterDash bool) any {
	s.afterBlockScalar = false
	anchor := pick(s.t, "", "", "", s.unique(" &a%d"))
	s.write(anchor)
	kind := pick(s.t, "scalar", "block scalar", "flow", "mapping", "list")
	if len(path) > 3 {
		kind = "scalar"
	}
	further := strings.Repeat(" ", column+s.indent)
	switch kind {
	case "scalar":
		chosen := pick(s.t, blockSpellings...)
		s.write(" " + strings.ReplaceAll(chosen.text, "\t", further) + s.comment() + "\n")
		return chosen.value
	case "block scalar":
		chosen := pick(s.t, blockScalarSpellings...)
		s.write(" " + strings.NewReplacer("\t", further, "@", s.comment()).Replace(chosen.text) + "\n")
		s.afterBlockScalar = true
		return chosen.value
	case "flow":
		s.write(" ")
		value := s.flowValue(path, further)
		s.write(s.comment() + "\n")
		return value
	}
	inline := afterDash && anchor == "" && pick(s.t, true, false)
	step := s.indent
	switch {
	case inline:
		step = pick(s.t, 2, 4)
		s.write(strings.Repeat(" ", step-1))
	case kind == "list" && !afterDash:
		step = s.listIndent
		fallthrough
	default:
		s.write(s.comment() + "\n")
	}
	if kind == "list" {
		return s.list(path, column+step, inline)
	}
	return s.mapping(path, column+step, inline)
}

func (s *sampler) flowValue(path Path, further string) any {
	brackets := pick(s.t, "", "[]", "{}")
	if brackets == "" || len(path) > 4 {
		chosen := pick(s.t, flowSpellings...)
		s.write(chosen.text)
		return chosen.value
	}
	oneLine := pick(s.t, true, false)
	gap := func() {
		if oneLine {
			s.write(pick(s.t, " ", ""))
		} else {
			s.write(s.comment() + "\n" + further)
		}
	}
	start := len(s.text)
	fields, items := map[string]any{}, []any{}
	var names []string
	s.write(brackets[:1])
	for i := range pick(s.t, 1, 2, 3) {
		if i > 0 {
			s.write(",")
		}
		gap()
		name := strconv.Itoa(i)
		if brackets == "{}" {
			var text string
			text, name = s.key()
			s.write(text + ": ")
		}
		fields[name] = s.flowValue(path.With(name), further)
		items, names = append(items, fields[name]), append(names, name)
	}
	s.write(pick(s.t, "", ","))
	gap()
	s.write(brackets[1:])
	for _, name := range names { // removing one moves a comma of its neighbours
		s.entries = append(s.entries, sampleEntry{path.With(name), start, len(s.text)})
	}
	if brackets == "{}" {
		return fields
	}
	return items
}

// drawJSON writes the data of a YAML sample as JSON.
func drawJSON(t *rapid.T) sample {
	s := drawYAML(t)
	text, _ := json.Marshal(s.data)
	if indent := pick(t, "", "  ", "\t"); indent != "" {
		text, _ = json.MarshalIndent(s.data, "", indent)
	}
	s.text = strings.ReplaceAll(string(text), "\n", pick(t, "\n", "\r\n"))
	for i := range s.entries {
		s.entries[i].start, s.entries[i].end = 0, len(s.text)
	}
	return s
}

// trickyTexts are strings that YAML 1.1 reads as something else unless they are quoted.
var trickyTexts = []string{
	"yes", "No", "ON", "null", "~", "", "1:30", "1:30.5", "010", "0x1F", "0b1", "1_000", "1e3", "1.5", ".5", "-.inf",
	".NaN", "+1", "2024-01-01", "2024-1-1 10:00:00", "=", "<<", "{{ x }}", "a: b", "a:", " #x", "a #x", "#", " a", "a ",
	"-", "- a", "? a", "---", "...", "*a", "&a", "!a", "|", ">", "%a", "@a", "`a", "'", `"`, "[a",
	"\t", "a\x00\x1b\x7f", "\u0085", "a\u2028b", "\uFEFF", "\u00a0", "a\r\nb", "\n", "\na", " a\nb", "a\n\n", "a\n ",
}

func drawText(t *rapid.T) string {
	return rapid.OneOf(
		rapid.SampledFrom(trickyTexts),
		rapid.StringMatching(`[-+0-9:._eExob]{1,6}`),
		rapid.StringMatching(`[ab \n\t#:'"\\,?é-]{1,8}`),
		rapid.StringMatching(`([a-c#: ]{1,4}\n){1,3}z?`),
		rapid.StringN(0, 4, -1),
	).Draw(t, "text")
}

func drawValue(t *rapid.T, depth int) any {
	kinds := []string{"text", "text", "other", "tagged", "list", "mapping"}
	if depth == 0 {
		kinds = kinds[:4]
	}
	switch pick(t, kinds...) {
	case "text":
		return drawText(t)
	case "tagged":
		return map[string]any{pick(t, vaultKey, unsafeKey): drawText(t)}
	case "list":
		items := []any{}
		for range pick(t, 0, 1, 2) {
			items = append(items, drawValue(t, depth-1))
		}
		return items
	case "mapping":
		fields := map[string]any{}
		for range pick(t, 0, 1, 2) {
			fields[drawText(t)] = drawValue(t, depth-1)
		}
		return fields
	}
	return Decode(pick(t, "null", "true", "false", "0", "-0", "-7", "2.0", "1e3", "1.5E-7", strings.Repeat("9", 120)))
}
