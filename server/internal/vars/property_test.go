package vars

import (
	"encoding/json"
	"flag"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// checkSeeded runs a property on the same cases every time, unless -rapid.seed asks for others.
func checkSeeded(t *testing.T, property func(*rapid.T)) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

// drawChange unsets an entry, sets it, or adds to it.
func drawChange(t *rapid.T, data map[string]any, path Path) Change {
	old, _ := At(data, path)
	fields, isMapping := asMapping(old)
	items, isList := old.([]any)
	switch kind := pick(t, "set", "unset", "add", "vary"); {
	case kind == "unset":
		return Change{Path: path, Unset: true}
	case kind == "add" && isList:
		path = path.With(strconv.Itoa(len(items)))
	case kind == "add" && (isMapping || old == nil):
		path = path.With(drawText(t))
	case kind == "vary" && isList:
		from := rapid.IntRange(0, len(items)).Draw(t, "from")
		to := rapid.IntRange(from, len(items)).Draw(t, "to")
		return Change{Path: path, Value: slices.Concat(items[:from], []any{drawValue(t, 1)}, items[to:])}
	case kind == "vary" && isMapping:
		varied := maps.Clone(fields)
		varied[drawText(t)] = drawValue(t, 1)
		return Change{Path: path, Value: varied}
	}
	value := drawValue(t, 2)
	if contains(old, isUnsafe) {
		value = json.Number("1") // what becomes of the tag has tests of its own
	}
	return Change{Path: path, Value: value}
}

// drawChanges picks entries of which none lies inside another.
func drawChanges(t *rapid.T, s sample, tries int) (changes []Change) {
	var taken []Path
	for range tries {
		path := pick(t, s.entries...).path
		overlaps := slices.ContainsFunc(taken, func(other Path) bool {
			shorter := min(len(path), len(other))
			return slices.Equal(path[:shorter], other[:shorter])
		})
		if !overlaps {
			taken = append(taken, path)
			changes = append(changes, drawChange(t, s.data, path))
		}
	}
	if pick(t, true, false) {
		changes = append(changes, Change{Path: Path{"new", drawText(t)}, Value: drawValue(t, 2)})
	}
	return changes
}

// expected works out the data after the changes, without the editor's plan.
func expected(value any, changes []Change) any {
	inside := map[string][]Change{}
	for _, c := range changes {
		if len(c.Path) == 0 {
			return c.Value
		}
		inside[c.Path[0]] = append(inside[c.Path[0]], Change{c.Path[1:], c.Value, c.Unset})
	}
	goes := func(name string) bool {
		return slices.ContainsFunc(inside[name], func(c Change) bool { return c.Unset && len(c.Path) == 0 })
	}
	if len(changes) == 0 {
		return value
	}
	if items, ok := value.([]any); ok {
		after := []any{}
		for i, item := range slices.Concat(items, []any{nil}) {
			if name := strconv.Itoa(i); !goes(name) && (i < len(items) || inside[name] != nil) {
				after = append(after, expected(item, inside[name]))
			}
		}
		return after
	}
	fields, _ := value.(map[string]any)
	after := map[string]any{}
	maps.Copy(after, fields)
	for name := range inside {
		after[name] = expected(fields[name], inside[name])
		if goes(name) {
			delete(after, name)
		}
	}
	return after
}

func editSample(t *rapid.T, s sample, changes []Change) string {
	edited, err := Edit(s.text, changes)
	if err != nil {
		t.Fatalf("%v\nchanges %#v in\n%s", err, changes, s.text)
	}
	if got, err := Read(edited); err != nil || !Equal(got, expected(s.data, changes)) {
		t.Fatalf("changes %#v in\n%s\ngave\n%s\n%v", changes, s.text, edited, err)
	}
	return edited
}

func isLeftEmpty(edited string, path Path) bool {
	variables, _ := Read(edited)
	value, _ := At(variables, path)
	return Equal(value, []any{}) || Equal(value, map[string]any{})
}

var sampleComment = regexp.MustCompile(`# note\d+;`)

func TestOneChangeTouchesOnlyItsEntry(t *testing.T) {
	checkSeeded(t, func(t *rapid.T) {
		for range 10 {
			s := drawYAML(t)
			entry := pick(t, s.entries...)
			change := drawChange(t, s.data, entry.path)
			edited := editSample(t, s, []Change{change})

			if parent := entry.path[:len(entry.path)-1]; change.Unset && len(parent) > 0 && isLeftEmpty(edited, parent) {
				// The brackets go on the parent's line.
				isParent := func(e sampleEntry) bool { return slices.Equal(e.path, parent) }
				entry = s.entries[slices.IndexFunc(s.entries, isParent)]
			}
			before, after := s.text[:entry.start], s.text[min(entry.end, len(s.text)):]
			if change.Unset && (strings.HasSuffix(before, "-") || strings.Contains(before, "|+")) {
				// The next entry may move up to the dash, and a blank line must not join a |+ scalar.
				after = strings.TrimLeft(after, " \r\n")
			}
			if after == "" {
				before = strings.TrimRight(before, "\r\n")
			}
			if !strings.HasPrefix(edited, before) || !strings.HasSuffix(edited[len(before):], after) {
				t.Fatalf("change %#v in\n%s\ngave\n%s", change, s.text, edited)
			}
			if old, _ := At(s.data, entry.path); !change.Unset && !isCollection(old) {
				if !slices.Equal(sampleComment.FindAllString(s.text, -1), sampleComment.FindAllString(edited, -1)) {
					t.Fatalf("change %#v lost a comment of\n%s\nin\n%s", change, s.text, edited)
				}
			}
		}
	})
}

func TestManyChangesAtOnce(t *testing.T) {
	checkSeeded(t, func(t *rapid.T) {
		for _, s := range []sample{drawYAML(t), drawYAML(t), drawJSON(t)} {
			edited := editSample(t, s, drawChanges(t, s, 6))
			if Valid(s.text) && !Valid(edited) {
				t.Fatalf("JSON became\n%s", edited)
			}
			if strings.Contains(s.text, "\r\n") && strings.Count(edited, "\n") != strings.Count(edited, "\r\n") {
				t.Fatalf("the line ends are mixed in %q", edited)
			}
		}
	})
}

func TestTextThatYAMLWouldMisreadIsQuoted(t *testing.T) {
	for _, text := range trickyTexts {
		quoted := strconv.Quote(text)
		got, err := Edit("a: 1\n", []Change{{Path: Path{text}, Value: text}})
		if want := "a: 1\n" + quoted + ": " + quoted + "\n"; got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	checkEdits(t, []editCase{
		{"a: [1]\n", `a=["a]","a,b","a:b"]`, "a: [\"a]\", \"a,b\", \"a:b\"]\n"},
		{"a: 1\n", `a=[1e3,2.0,-1.5E-7,"10.0.0.1","-v","a,b"]`,
			"a:\n  - 1.0e+3\n  - 2.0\n  - -1.5e-7\n  - 10.0.0.1\n  - -v\n  - a,b\n"},
	})
}

func FuzzEdit(f *testing.F) {
	f.Add(shared, "web.port", `"a\nb"`)
	f.Add("l:\n- a: |+ # c\n    x\n\n  b: [1, {c: 'd'}]", "l[0].b.1.c", "")
	f.Add("{\n\t\"a\": [1, 2]\n}", "a", `[2, {"b": 1e3}]`)
	f.Add("--- !!map\n? a\n: &x !unsafe y\n...\n", "b.c", "null")
	f.Fuzz(func(t *testing.T, text, dotted, value string) {
		variables, err := Read(text)
		if err != nil {
			return
		}
		path, err := Locate(variables, dotted)
		if err != nil {
			return
		}
		change := Change{Path: path, Value: Decode(value), Unset: !Valid(value)}
		edited, err := Edit(text, []Change{change})
		old, found := At(variables, path)
		if err != nil || contains(old, isUnsafe) || change.Unset && !found {
			return
		}
		if got, err := Read(edited); err != nil || !Equal(got, expected(variables, []Change{change})) {
			t.Fatalf("%q became %q, %v", text, edited, err)
		}
	})
}
