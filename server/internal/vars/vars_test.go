package vars

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
)

// The wanted values are those of PyYAML's safe_load, which AAP uses.
func TestYAMLMeansWhatItMeansToAAP(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    `{}`,
		"---\n# nothing\n":                    `{}`,
		"\uFEFFa: 1\r\n":                      `{"a":1}`,
		"a: yes\nb: Off\nc: 'yes'\nd: y":      `{"a":true,"b":false,"c":"yes","d":"y"}`,
		"mode: 0644\nsize: 1_000":             `{"mode":420,"size":1000}`,
		"commit: 1e10\nv: 1.10\nzip: 08":      `{"commit":"1e10","v":1.1,"zip":"08"}`,
		"v: 2.0":                              `{"v":2.0}`,
		"day: 2026-01-02\n80: http":           `{"80":"http","day":"2026-01-02"}`,
		"big: 9007199254740993":               `{"big":9007199254740993}`,
		"huge: 123456789012345678901234567":   `{"huge":123456789012345678901234567}`,
		"a: &x {k: 1}\nb: {<<: *x, m: [~]}\n": `{"a":{"k":1},"b":{"k":1,"m":[null]}}`,
	} {
		value, err := Exact(text)
		if got, _ := json.Marshal(value); err != nil || string(got) != want {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestUnusableYAMLIsRefused(t *testing.T) {
	bomb := "a: &a [x, x, x, x, x, x, x, x, x]\n"
	for last := 'a'; last < 'k'; last++ {
		bomb += string(last+1) + ": &" + string(last+1) + " [" + strings.Repeat("*"+string(last)+", ", 9) + "]\n"
	}
	for text, want := range map[string]string{
		"at: 1:30":          "quote it",
		"at: 1:30.5":        "quote it",
		"- a":               "map names",
		"a: 1\n---\nb: 2":   "more than one document",
		"a: !vault abc":     "!vault",
		"a: 1\na: 2":        "line 2: a key is repeated",
		"a: .inf":           ".inf",
		"a: &x {b: *x}":     "expand too far",
		"a:\n\tb: 1":        "line 2",
		bomb:                "expand too far",
		"? [a]\n: as a key": "plain name",
	} {
		if _, err := Exact(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestStoredYAMLCanBeShownThoughItCannotBeSent(t *testing.T) {
	value, err := Read("at: 1:30\nkey: !vault 12\na: 1\na: 2")
	if got, _ := json.Marshal(value); err != nil || string(got) != `{"a":2,"at":90,"key":{"__ansible_vault":"12"}}` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestCostIsBounded(t *testing.T) {
	nested := func(n int) string { return `{"a":` + strings.Repeat("[", n-1) + strings.Repeat("]", n-1) + "}" }
	mapping := func(n int, line string) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, line, i)
		}
		return text.String()
	}
	long := "a: &a " + strings.Repeat("x", 1<<14) + "\nb: [" + strings.Repeat("*a,", 1<<12) + "]"
	for name, c := range map[string]struct {
		text string
		want error
	}{
		"JSON at the limit":        {nested(MaxDepth), nil},
		"YAML at the limit":        {nested(MaxDepth) + " #", nil},
		"brackets in a string":     {`{"a":"\"` + strings.Repeat("[", 200) + `"}`, nil},
		"defaults shared by hosts": {"base: &b\n" + mapping(30, "  option%d: a value\n") + mapping(200, "web%d.example.com: {<<: *b}\n"), nil},
		"a long mapping":           {mapping(5000, "name%d: 1\n"), nil},
		"deeper JSON":              {nested(MaxDepth + 1), ErrTooComplex},
		"deeper YAML":              {"a:\n" + strings.Repeat("- ", MaxDepth) + "x", ErrTooComplex},
		"a long value, repeated":   {long, ErrTooComplex},
		"and a second document":    {long + "\n---\na: 1", ErrTooComplex},
	} {
		_, err := Read(c.text)
		if checked := Check(c.text); !errors.Is(err, c.want) || !errors.Is(checked, c.want) {
			t.Errorf("%s: Read gave %v and Check %v, want %v", name, err, checked, c.want)
		}
	}
	huge := mapping(30000, "k%d: 1\n")
	if fields, err := Read(huge); err != nil || len(fields) != 30000 {
		t.Errorf("a huge mapping gave %d keys, %v", len(fields), err)
	}
	if err := Check(huge); !errors.Is(err, ErrTooComplex) {
		t.Errorf("a huge mapping may go to the library's quadratic decoder: %v", err)
	}
	if _, err := Read(strings.Repeat("[", 4<<20)); err == nil {
		t.Error("open brackets were read")
	}
}

func TestAnEndlessNumberIsNotComputed(t *testing.T) {
	for _, number := range []string{strings.Repeat("7", 1<<20), "1" + strings.Repeat(":30", 1<<18)} {
		if value, err := Read("a: " + number); err != nil || value["a"] != number {
			t.Errorf("%.20s became a %T: %v", number, value["a"], err)
		}
	}
}

func FuzzVariables(f *testing.F) {
	f.Add("a: &x {k: yes}\nb: {<<: *x, n: 1:30, m: 0644}")
	f.Fuzz(func(t *testing.T, text string) {
		value, err := Exact(text)
		if err != nil {
			return
		}
		if data, err := json.Marshal(value); err != nil || data[0] != '{' {
			t.Fatalf("%q became %s, %v", text, data, err)
		}
	})
}

// An unquoted password may begin with the mark of an alias or a tag.
func TestErrorsQuoteNoValue(t *testing.T) {
	for _, text := range []string{"password: *SECRET", "password: !SECRET"} {
		_, err := Exact(text)
		if err == nil || strings.Contains(err.Error(), "SECRET") || !strings.Contains(err.Error(), "quote") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
