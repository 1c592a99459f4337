package scrub

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

type generator struct{ *rand.Rand }

func seeded() generator { return generator{rand.New(rand.NewPCG(4, 2))} }

func (g generator) pick(from ...string) string { return from[g.IntN(len(from))] }

// secret holds characters that each format must quote, with SECRET on both sides of them.
func (g generator) secret() string {
	s := g.pick("", "", "!", "*", "&", "{", "[", " ", "'", `"`, "- ", "|", "#") + "SECRET"
	for range g.IntN(3) {
		s += g.pick(" ", ": ", " #", `"`, "'", `\`, "\n", "\n\n", ", ", "}", "]", "é", "=", "\t", `\n`, " and more") + "SECRET"
	}
	return s + g.pick("", "", "\n", `\`, "'")
}

// variables are nested data in which every harmless value holds PUBLIC.
func (g generator) variables(depth int) map[string]any {
	vars := map[string]any{"release": "PUBLIC 1.4.2"}
	for range 1 + g.IntN(3) {
		name := g.pick("password", "db_password", "API_TOKEN", "clientSecret", "deploy_key", "git-password", "ssh_key_data")
		switch g.IntN(3 + 2*min(depth, 1)) {
		case 0, 1:
			vars[name] = g.secret()
		case 2:
			vars["passwords"] = []any{g.secret(), map[string]any{"al": g.secret(), "name": "PUBLIC"}}
		case 3:
			vars[g.pick("app", "web")] = g.variables(depth - 1)
		default:
			vars[g.pick("users", "zones")] = []any{g.variables(depth - 1), "PUBLIC", g.variables(depth - 1)}
		}
	}
	return vars
}

func (g generator) written(v any) string {
	var out bytes.Buffer
	if g.IntN(3) == 0 {
		data, _ := json.MarshalIndent(v, "", g.pick("", "  "))
		return string(data)
	}
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2 + 2*g.IntN(2))
	if g.IntN(2) == 0 {
		encoder.CompactSeqIndent()
	}
	_ = encoder.Encode(v)
	return out.String()
}

func TestSecretsGoAndTheRestStays(t *testing.T) {
	g := seeded()
	for range 1000 {
		vars := g.variables(1)
		text := g.written(vars)
		indented, _ := json.MarshalIndent(vars, "", "    ")
		for raw, got := range map[string]string{
			text:                                Text(text),
			"ok => " + string(indented):         Text("ok => " + string(indented)),
			"ok => " + string(Marshal(vars)):    Text("ok => " + string(Marshal(vars))),
			`{"variables":` + Quote(text) + "}": string(builtIn.JSON([]byte(`{"variables":` + Quote(text) + "}"))),
		} {
			if strings.Contains(got, "SECRET") || strings.Count(got, "PUBLIC") != strings.Count(raw, "PUBLIC") {
				t.Fatalf("from\n%s\ncame\n%s", raw, got)
			}
		}
	}
}

// invariants hold for any input at all.
func invariants(t *testing.T, text, known string) {
	t.Helper()
	once := Text(text, known)
	if twice := Text(once, known); twice != once || Clean(once) != once || !utf8.ValidString(once) {
		t.Fatalf("Text(%q, %q) = %q, then %q", text, known, once, twice)
	}
	if text == "" {
		return
	}
	doc := builtIn.JSON([]byte(text), known)
	if twice := builtIn.JSON(doc, known); !json.Valid(doc) || !utf8.Valid(doc) || !bytes.Equal(doc, twice) {
		t.Fatalf("JSON(%q, %q) = %s, then %s", text, known, doc, twice)
	}
	builtIn.Secrets([]byte(text))
}

func TestInvariantsOnShuffledText(t *testing.T) {
	g := seeded()
	samples := slices.Concat(masked, untouched, caseLines(t))
	for range 5000 {
		text := ""
		for range 1 + g.IntN(4) {
			sample, _ := parts(g.pick(samples...))
			from := g.IntN(len(sample))
			text += sample[from:from+g.IntN(len(sample)-from+1)] + g.pick("", "", "\n", "\r", "\x1b[0m", " token", Mask)
		}
		if g.IntN(3) == 0 {
			text = string(Marshal(map[string]any{g.pick("a", "token", "inputs", "key", text): []any{text, g.variables(1)}}))
		}
		invariants(t, text, g.pick("", "word", "d$ a", "1234", "ked$\n"))
	}
}

func FuzzScrub(f *testing.F) {
	for _, sample := range slices.Concat(masked, untouched) {
		raw, _ := parts(sample)
		f.Add(raw, "hunter")
	}
	f.Fuzz(func(t *testing.T, text, known string) { invariants(t, text, known) })
}

func TestManyKnownValues(t *testing.T) {
	g := seeded()
	word := func(n int) string {
		var s string
		for range n {
			s += g.pick("x", "y", "z")
		}
		return s
	}
	for range 200 {
		var known []string
		for range 40 {
			known = append(known, word(4+g.IntN(5)))
		}
		text := word(200)
		covered := make([]bool, len(text))
		for i := range text {
			for _, value := range known {
				for j := 0; strings.HasPrefix(text[i:], value) && j < len(value); j++ {
					covered[i+j] = true
				}
			}
		}
		want := ""
		for i := range text {
			if !covered[i] {
				want += text[i : i+1]
			} else if i == 0 || !covered[i-1] {
				want += Mask
			}
		}
		if got := Text(text, known...); got != want {
			t.Fatalf("Text(%q, %q)\n got %q\nwant %q", text, known, got, want)
		}
	}
}

// Secrets are so dense here that the ends of blocks fall inside them.
func TestStreamKeepsLinesAndHidesSecrets(t *testing.T) {
	g := seeded()
	key := "-----BEGIN PRIVATE KEY-----\n" + strings.Repeat("SECRET\n", 300) + "-----END PRIVATE KEY-----\n"
	for name, pieces := range map[string][]string{
		"lines":    {key, "token: |\n" + strings.Repeat("  SECRET\n", 200), "\x1b[1mPUBLIC\x1b[0m\r\n"},
		"one line": {`"password": "SECRET SECRET", `, "SECRET by value ", "token=SECRET PUBLIC "},
	} {
		var raw, got strings.Builder
		for raw.Len() < 5*streamBlock {
			raw.WriteString(g.pick(pieces...))
		}
		err := builtIn.Stream(iotest.HalfReader(strings.NewReader(raw.String())), []string{"SECRET by value"}, func(s string) { got.WriteString(s) })
		for _, kept := range []string{"\n", "PUBLIC"} {
			if have, want := strings.Count(got.String(), kept), strings.Count(raw.String(), kept); err != nil || have != want {
				t.Errorf("%s: %d of %d %q are left (%v)", name, have, want, kept, err)
			}
		}
		if strings.Contains(got.String(), "SECRET") {
			t.Errorf("%s: a secret is left", name)
		}
	}
}

func FuzzStream(f *testing.F) {
	for _, sample := range masked {
		raw, _ := parts(sample)
		f.Add(raw, "one\nnext")
	}
	f.Fuzz(func(t *testing.T, text, known string) {
		var got string
		err := builtIn.Stream(strings.NewReader(text), []string{known}, func(piece string) { got += piece })
		if err != nil || strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Errorf("the lines of %q became %q: %v", text, got, err)
		}
	})
}
