package vars

import (
	"fmt"
	"strings"
	"testing"
)

// parseChanges reads changes such as `a.b=1 ; -c`, where a minus sign unsets and a value is JSON.
func parseChanges(t *testing.T, script string) []Change {
	t.Helper()
	var changes []Change
	for step := range strings.SplitSeq(script, " ; ") {
		name, value, isSet := strings.Cut(step, "=")
		if isSet && !Valid(value) {
			t.Fatalf("%s is not JSON", value)
		}
		path := strings.Split(strings.TrimPrefix(name, "-"), ".")
		changes = append(changes, Change{Path: path, Value: Decode(value), Unset: !isSet})
	}
	return changes
}

type editCase struct{ text, script, want string }

func checkEdits(t *testing.T, cases []editCase) {
	t.Helper()
	for _, c := range cases {
		if got, err := Edit(c.text, parseChanges(t, c.script)); err != nil || got != c.want {
			t.Errorf("%s in %q:\n got %q, %v\nwant %q", c.script, c.text, got, err, c.want)
		}
	}
}

func TestReplacingAValueKeepsTheRest(t *testing.T) {
	checkEdits(t, []editCase{
		{"# top\na:   1   # why\n\nb: 2\n", `a=5`, "# top\na:   5   # why\n\nb: 2\n"},
		{"é東: ü # ñ\nb: 2", `é東="ß" ; b=3`, "é東: ß # ñ\nb: 3"},
		{"\uFEFFa: 1\r\nb: 2\r\n", `a={"x":[1]}`, "\uFEFFa:\r\n  x:\r\n    - 1\r\nb: 2\r\n"},
		{"a: 'x'\nb: \"x\"\nc: x\n", `a="it's" ; b="y" ; c="y"`, "a: 'it''s'\nb: \"y\"\nc: y\n"},
		{"a: 'x'\n", `a="1\n2"`, "a: \"1\\n2\"\n"},
		{"a: 'x'\n", `a=5`, "a: 5\n"},
		{"'a b': 1\n\"c\\td\": 2\n", "a b=3 ; c\td=4", "'a b': 3\n\"c\\td\": 4\n"},
		{"a:\nb: # none\nc: ~\n", `a=1 ; b=2 ; c=3`, "a: 1\nb: 2 # none\nc: 3\n"},
		{"a: one\n  two # c\nb: 2\n", `a="x"`, "a: x # c\nb: 2\n"},
		{"a:\n  one\n  two\nb: 2\n", `a="x"`, "a:\n  x\nb: 2\n"},
		{"a:\n  one\nb: 2\n", `a=[1]`, "a:\n  - 1\nb: 2\n"},
		{"k: \"BEGIN\nb: no key\nEND\"\nb: 2\n", `b=3`, "k: \"BEGIN\nb: no key\nEND\"\nb: 3\n"},
		{"k: \"BEGIN\nxx\nEND\" # c\nb: 2\n", `k="y"`, "k: \"y\" # c\nb: 2\n"},
		{"a: | # c\n  x\n  # text\n\nb: 2\n", `a="p\nq\n"`, "a: | # c\n  p\n  q\n\nb: 2\n"},
		{"a: >-\n  x\n  y\nb: 2\n", `a="z"`, "a: >-\n  z\nb: 2\n"},
		{"a: |2+\n   x\n\n\nb: 2\n", `a=1`, "a: 1\nb: 2\n"},
		{"a: 1 # c\nb: 2\n", `a="p\nq"`, "a: |- # c\n  p\n  q\nb: 2\n"},
		{"a: 1\n    # c\nb: 2\n", `a="p\nq"`, "a: \"p\\nq\"\n    # c\nb: 2\n"},
		{"a: # c\n  x: 1\nb: 2\n", `a=null`, "a: null # c\nb: 2\n"},
		{"a:\n- x # c\n- y\n", `a.0={"p":1,"q":2}`, "a:\n- p: 1 # c\n  q: 2\n- y\n"},
		{"a:\n- p: 1\n  q: 2\n- y\n", `a.0="x"`, "a:\n- x\n- y\n"},
		{"a: &unused 1\n", `a=2`, "a: &unused 2\n"},
		{"a: &unused # c\n  1\n", `a=2`, "a: &unused 2 # c\n"},
		{"a: !!str 1\n", `a=2`, "a: 2\n"},
		{"a: 1\na: 2\n", `a=3`, "a: 1\na: 3\n"},
		{"? a\n: 1\n", `a=3`, "? a\n: 3\n"},
		{"ports:\n  80: http\n", `ports.80="web"`, "ports:\n  80: web\n"},
		{"a: {x: 1, y, z: } # c\n", `a.x="p,q" ; a.y=2 ; a.z=3`, "a: {x: \"p,q\", y: 2, z: 3 } # c\n"},
		{"%YAML 1.1\n---\na: 1\n...\n", `a=2`, "%YAML 1.1\n---\na: 2\n...\n"},
	})
}

func TestNewEntriesFollowTheDocument(t *testing.T) {
	checkEdits(t, []editCase{
		{"", `a=1 ; b.c=2`, "a: 1\nb:\n  c: 2"},
		{"---", `a=1`, "---\na: 1"},
		{"---\n# c\n", `a=1`, "---\n# c\na: 1\n"},
		{"# c", `a=1`, "# c\na: 1"},
		{"---\n...\n", `a=1`, "---\na: 1\n...\n"},
		{`""`, `a=1`, "a: 1"},
		{"l:\n- a\nm: []\n", `l.1.x=1 ; m.0=2`, "l:\n- a\n- x: 1\nm: [2]\n"},
		{"- a # c\n", `0="b" ; 1=2`, "- b # c\n- 2\n"},
		{"null", `a=1`, "a: 1"},
		{"--- ~ # c\n", `a=1`, "--- # c\na: 1\n"},
		{"---\n{}\n", `a=1`, "---\n{a: 1}\n"},
		{"a: 1 # c\n# end\n...\n", `b=2`, "a: 1 # c\nb: 2\n# end\n...\n"},
		{"a: 1\r\nb: 2", `c=3`, "a: 1\r\nb: 2\r\nc: 3"},
		{"a:\n    x: 1\n", `a.y=2 ; b.c.d=[1]`, "a:\n    x: 1\n    y: 2\nb:\n    c:\n        d:\n            - 1\n"},
		{"a:\n- 1\n", `b=[{"x":[2],"y":{}}]`, "a:\n- 1\nb:\n- x:\n  - 2\n  y: {}\n"},
		{"a: # c\nb: 1\n", `a.x=1 ; a.y=2`, "a: # c\n  x: 1\n  y: 2\nb: 1\n"},
		{"u:\n  - n: a\n  - n: b\n", `u.0.id=1`, "u:\n  - n: a\n    id: 1\n  - n: b\n"},
		{"a: |+\n  x\n\n", `b=1`, "a: |+\n  x\n\nb: 1\n"},
		{"a: {x: 1}\nb: {}\n", `a.y=[2] ; b.z=3`, "a: {x: 1, y: [2]}\nb: {z: 3}\n"},
		{"a: {\n  x: 1 # c\n}\n", `a.y=2`, "a: {\n  x: 1, # c\n  y: 2\n}\n"},
		{"a: {\n  'x': 1,\n}\n", `a.y="z"`, "a: {\n  'x': 1,\n  'y': 'z',\n}\n"},
	})
}

// AAP trims what it stores, and a block scalar at the end then loses its last line break.
func TestABlockScalarAtTheEndKeepsItsValue(t *testing.T) {
	checkEdits(t, []editCase{
		{"a: 1\n# key\nk: |\n  x", `b=2`, "a: 1\nb: 2\n# key\nk: |\n  x"},
		{"k: !vault |\n  x", `b=2`, "b: 2\nk: !vault |\n  x"},
		{"k: |-\n  x", `b=2`, "k: |-\n  x\nb: 2"},
		{"k: |\n  x\nb: 2", `-b`, "k: |\n  x\n..."},
		{"l:\n- |\n  x", `l.1=2`, "l:\n- |-\n  x\n- 2"},
		{"k: |-\n  x  \nb: 2", `-b`, "k: |-\n  x  \n..."},
		{"a: 1", `k="x\ny\n"`, "a: 1\nk: |\n  x\n  y\n..."},
	})
}

func TestUnsetRemovesOnlyTheEntry(t *testing.T) {
	checkEdits(t, []editCase{
		{"# about a\na: 1 # c\n\n# about b\nb: 2\n", `-a`, "# about a\n\n# about b\nb: 2\n"},
		{"a: 1\nb:\n  - 1\n  # - 2\n", `-b`, "a: 1\n  # - 2\n"},
		{"a: |\n  x\nb:\n  - 1\n  # - 2\n\n# c\n", `-b`, "a: |\n  x\n\n# c\n"},
		{"a: |+\n  x\nb: 1\n\nc: 1\n", `-b`, "a: |+\n  x\nc: 1\n"},
		{"a: 1\r\nb: 2", `-b`, "a: 1"},
		{"a:\n  x: |\n    y\n  z:\n  - 1\nb: 2\n", `-a`, "b: 2\n"},
		{"a: # c\n  x: 1\nb:\n- 1\n", `-a.x ; -b.0`, "a: {} # c\nb: []\n"},
		{"a: &m\n  x: 1\n", `-a.x`, "a: &m {}\n"},
		{"a:\n  x: 1\n", `-a.x ; a.y=2`, "a:\n  y: 2\n"},
		{"---\n# c\na: 1\n", `-a`, "---\n# c\n"},
		{"a: 1", `-a`, ""},
		{"a: 1\n...\n", `-a`, "{}\n...\n"},
		{"a: 1\nb: 2\na: 3\n", `-a`, "b: 2\n"},
		{"l:\n- a\n- b\n- c\n- d\n", `-l.0 ; -l.2 ; l.3="e"`, "l:\n- b\n- e\n"},
		{"l:\n- a: 1\n  b: 2\n  c: 3\n", `-l.0.a ; -l.0.b`, "l:\n- c: 3\n"},
		{"l:\n- a: 1\n  # c\n  b: 2\n", `-l.0.a`, "l:\n-\n  # c\n  b: 2\n"},
		{"l:\n- a: 1\n", `-l.0.a`, "l:\n- {}\n"},
		{"l: [a, b, c, d] # c\n", `-l.0 ; -l.2 ; -l.3`, "l: [b] # c\n"},
		{"l: [\n  a, # 1\n  b, # 2\n  c # 3\n]\n", `-l.2`, "l: [\n  a, # 1\n  b # 2\n]\n"},
		{"l: [\n# c\n  a]\n", `-l.0`, "l: [\n# c\n  ]\n"},
		{"l: [ # c\n  a\n]\n", `-l.0`, "l: [ # c\n]\n"},
	})
}

func TestSettingACollectionKeepsWhatStays(t *testing.T) {
	list := "l:\n  - 'a' # 1\n  # about b\n  - b # 2\n  - c # 3\n"
	checkEdits(t, []editCase{
		{list, `l=["a","b","c","d"]`, list + "  - d\n"},
		{list, `l=["z","a","c"]`, "l:\n  - z\n  - 'a' # 1\n  # about b\n  - c # 3\n"},
		{list, `l=["a","x","b","c"]`, "l:\n  - 'a' # 1\n  - x\n  # about b\n  - b # 2\n  - c # 3\n"},
		{list, `l=["b","c"]`, "l:\n  # about b\n  - b # 2\n  - c # 3\n"},
		{"l: ['a', 'c']\n", `l=["a","b","c","d"]`, "l: ['a', 'b', 'c', 'd']\n"},
		{"m:\n  z: 0644 # c\n  80: x\n  y: 1\n", `m={"z":420,"80":"x","a":1}`, "m:\n  z: 0644 # c\n  80: x\n  a: 1\n"},
	})
}

func TestJSONStaysJSON(t *testing.T) {
	checkEdits(t, []editCase{
		{`{}`, `a.b="<é>"`, `{"a": {"b": "<é>"}}`},
		{`{"a":1.50,"b":"\ud83d\ude00\/"}`, `c={"d":[1e3,2.0]}`, `{"a":1.50,"b":"\ud83d\ude00\/","c":{"d":[1e3,2.0]}}`},
		{`{"a": 1, "b": 2, "c": 3}`, `-a ; -c ; b="yes"`, `{"b": "yes"}`},
		{`{"a": 1, "a": 2}`, `-a`, `{}`},
		{"{\r\n\t\"a\": 1\r\n}", `b=[1]`, "{\r\n\t\"a\": 1,\r\n\t\"b\": [\r\n\t\t1\r\n\t]\r\n}"},
		{"{\n    \"a\": {},\n    \"b\": 2\n}\n", `a.x=1 ; -b`, "{\n    \"a\": {\n        \"x\": 1\n    }\n}\n"},
		{"{\n  \"a\": 1\n}", `-a ; b=2`, "{\n  \"b\": 2\n}"},
		{"\uFEFF{\"a\": 1}", `b="x"`, "\uFEFF{\"a\": 1, \"b\": \"x\"}"},
	})
}

func TestTagsStay(t *testing.T) {
	vault := "k: !vault |\n          $ANSIBLE_VAULT;1.1;AES256\n          6162\n"
	checkEdits(t, []editCase{
		{vault + "a: 1\n", `a=2`, vault + "a: 2\n"},
		{vault, `k="plain"`, "k: |-\n  plain\n"},
		{"a: 1\n", `k={"__ansible_vault":"$V;1\n61\n"}`, "a: 1\nk: !vault |\n  $V;1\n  61\n"},
		{"a: !unsafe '{{ x }}' # c\n", `a="{{ y }}"`, "a: !unsafe '{{ y }}' # c\n"},
		{"a: !unsafe x\n", `a="x"`, "a: !unsafe x\n"},
		{"a: !unsafe x\n", `a=5`, "a: 5\n"},
		{"a: {b: !unsafe x}\n", `a={"b":"{{ y }}"}`, "a: {b: !unsafe \"{{ y }}\"}\n"},
		{"a: !unsafe\n  - x\n", `a=["{{ y }}"]`, "a: !unsafe\n  - \"{{ y }}\"\n"},
		{`{"a": {"__ansible_unsafe": "x"}}`, `a="{{ y }}"`, `{"a": {"__ansible_unsafe": "{{ y }}"}}`},
	})
}

const shared = "base: &b\n  port: 1\n  tls: {on: true}\nweb:\n  <<: *b\n  port: 2\ncopy: *b\n"

func TestChangesThatNoAliasSpreads(t *testing.T) {
	checkEdits(t, []editCase{
		{shared, `copy=5`, strings.Replace(shared, "copy: *b", "copy: 5", 1)},
		{shared, `-copy`, strings.Replace(shared, "copy: *b\n", "", 1)},
		{shared, `web.port=3`, strings.Replace(shared, "port: 2", "port: 3", 1)},
		{shared, `web.tls=false`, strings.Replace(shared, "port: 2\n", "port: 2\n  tls: false\n", 1)},
		{shared, `web={"a":1}`, strings.Replace(shared, "  <<: *b\n  port: 2\n", "  a: 1\n", 1)},
		{shared, `-base ; -web ; copy=1`, "copy: 1\n"},
	})
}

func TestChangesThatChangeNothing(t *testing.T) {
	text := shared + "mode: 0644\nok: yes\nf: 1000.0\nl: [1]"
	for _, script := range []string{
		`-absent`, `-absent.x`, `-mode.x`, `-l.1`, `-copy.absent`, `-absent ; -absent`,
		`mode=420`, `ok=true`, `f=1e3`, `l=[1]`, `copy={"port":1,"tls":{"on":true}}`, `web.tls={"on":true}`,
	} {
		checkEdits(t, []editCase{{text, script, text}})
	}
}

func TestAGuessAtAValueIsRefusedLikeAnyOther(t *testing.T) {
	for _, c := range []struct {
		text, script string
		refused      bool
	}{
		{"a: &x right\nb: *x\n", `a="GUESS"`, true},
		{"a: &x {p: right}\nb: *x\n", `b.p="GUESS"`, true},
		{"a: {p: &x right}\nb: *x\n", `a={"p":"GUESS"}`, true},
		{"a: &x {q: {p: right}}\nb: {<<: *x}\n", `b.q.p="GUESS"`, true},
		{"a: &x right\nb: *x\n", `a="new" ; b="GUESS"`, false},
		{"a: {p: &x right, q: *x}\n", `a={"p":"new","q":"GUESS"}`, false},
	} {
		_, right := Edit(c.text, parseChanges(t, strings.ReplaceAll(c.script, "GUESS", "right")))
		_, wrong := Edit(c.text, parseChanges(t, strings.ReplaceAll(c.script, "GUESS", "wrong")))
		if fmt.Sprint(right) != fmt.Sprint(wrong) || (right != nil) != c.refused {
			t.Errorf("%s in %q: the right guess gave %v, and a wrong one %v", c.script, c.text, right, wrong)
		}
	}
}

func TestRefusalsNameTheCauseAndNoValue(t *testing.T) {
	for _, c := range []editCase{
		{shared, `base.port="SECRET"`, "the anchor on line 1 is used by the alias on line 5"},
		{shared, `base.new=1`, "the change to base would spread"},
		{shared, `-base`, "would spread"},
		{shared, `-base ; -web`, "alias on line 7"},
		{"a:\n  b: &x SECRET\nc: *x\n", `a=1`, "the anchor on line 2"},
		{"a: &x SECRET\nc: *x\n", `a=1`, "would spread"},
		{shared, `copy.port=3`, "copy is an alias (line 7) of the value on line 1"},
		{shared, `web.tls.on=false`, "web.tls comes from the merge (<<) on line 5"},
		{shared, `-web.port`, "would bring it back"},
		{shared, `-web.tls`, "would bring it back"},
		{"a: {b: 1}", `a=1 ; a.b="SECRET"`, "a.b lies inside a"},
		{"a: 1", `a="SECRET" ; -a`, "a is changed twice"},
		{"a: SECRET", `a.b=1`, "a is a single value"},
		{"a: !vault SECRET", `a.__ansible_vault="x"`, "a is a single value"},
		{"a: [SECRET]", `a.2=1`, "a is a list of length 1"},
		{"a: [!unsafe SECRET]", `a=["{{ SECRET }}"]`, "would drop an !unsafe tag"},
		{"a: !unsafe [SECRET]", `a="{{ SECRET }}"`, "would drop an !unsafe tag"},
		{"a: 1", `a=1e999`, "too large"},
		{"a: 1", `b.c=` + strings.Repeat("[", 63) + strings.Repeat("]", 63), "levels deep"},
		{`{"a": -Infinity, "b": 1}`, `b="SECRET"`, "NaN or Infinity"},
		{"a: *SECRET", `b=1`, "no anchor has that name"},
		{"a: \"SECRET\\q\"", `b=1`, "unknown escape"},
		{"a: SECRET: x", `b=1`, "neither JSON nor YAML"},
		{"- SECRET", `b=1`, "the document is a list"},
		{"SECRET", `b=1`, "do not map names to values"},
		{"a: 1\n---\nb: SECRET", `b=1`, "more than one document"},
		{"a: [k: SECRET]", `a.0.new=1`, "would alter more than was asked"},
	} {
		got, err := Edit(c.text, parseChanges(t, c.script))
		if err == nil || got != "" || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s in %q: got %q, %v; want an error with %q", c.script, c.text, got, err, c.want)
		}
	}
}
