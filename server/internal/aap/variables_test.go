package aap

import (
	"encoding/json"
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
		value, err := variables("extra_vars", text)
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
		"- a":               "map names",
		"a: 1\n---\nb: 2":   "more than one document",
		"a: !vault abc":     "!vault",
		"a: 1\na: 2":        "line 2 has a key that is repeated",
		"a: .inf":           ".inf",
		"a: &x {b: *x}":     "expand too far",
		"a:\n\tb: 1":        "line 2",
		bomb:                "expand too far",
		"? [a]\n: as a key": "extra_vars",
	} {
		if _, err := variables("extra_vars", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzVariables(f *testing.F) {
	f.Add("a: &x {k: yes}\nb: {<<: *x, n: 1:30, m: 0644}")
	f.Fuzz(func(t *testing.T, text string) {
		value, err := variables("extra_vars", text)
		if err != nil {
			return
		}
		if data, err := json.Marshal(value); err != nil || data[0] != '{' {
			t.Fatalf("%q became %s, %v", text, data, err)
		}
	})
}
