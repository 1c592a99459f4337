package clients

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
)

var sample = entry{"command": `C:\My Apps é\aap-mcp.exe`, "args": []any{"stdio", "--client", "x"}}

var (
	jsonc = jsonFormat{key: "servers", comments: true}
	// In the cases below, @ is the sample's fields on one line and % is its TOML table.
	expand = strings.NewReplacer(
		"@", `"command":"C:\\My Apps é\\aap-mcp.exe","args":["stdio","--client","x"]`,
		"%", "[mcp_servers.aap]\ncommand = 'C:\\My Apps é\\aap-mcp.exe'\nargs = ['stdio', '--client', 'x']\n")
)

// An empty removed means that removing gives back the original bytes.
var edits = []struct {
	name                   string
	format                 format
	before, added, removed string
}{
	{"one line", jsonc, `{"servers":{"b":{"x":1e400}},"z":"\u00e9"}`, `{"servers":{"b":{"x":1e400},"aap":{@}},"z":"\u00e9"}`, ""},
	{"null", jsonc, `{"servers":null}`, `{"servers":{"aap":{@}}}`, `{"servers":{}}`},
	{"repeated names", jsonc, `{"servers":1,"servers":{"aap":1,"aap":2,"b":3}}`, `{"servers":1,"servers":{"aap":1,"aap":{@},"b":3}}`, `{"servers":1,"servers":{"b":3}}`},
	{"line comment on one line", jsonc, "{\"servers\":{\"b\":1 // b\n}}", "{\"servers\":{\"b\":1, // b\n\"aap\":{@}\n}}", ""},
	{
		"comments, tabs and trailing commas", jsonc,
		"// top\n{\n\t\"servers\": {\n\t\t\"b\": {}, // note\n\t},\n}\n",
		"// top\n{\n\t\"servers\": {\n\t\t\"b\": {}, // note\n\t\t\"aap\": {\n\t\t\t\"command\": \"C:\\\\My Apps é\\\\aap-mcp.exe\",\n\t\t\t\"args\": [\"stdio\",\"--client\",\"x\"]\n\t\t},\n\t},\n}\n", "",
	},
	{
		"only a comment", jsonc, "// none yet",
		"// none yet\n{\n  \"servers\": {\n    \"aap\": {\n      \"command\": \"C:\\\\My Apps é\\\\aap-mcp.exe\",\n      \"args\": [\"stdio\",\"--client\",\"x\"]\n    }\n  }\n}\n",
		"// none yet\n{\n  \"servers\": {}\n}\n",
	},
	{"empty TOML", tomlFormat{}, "", "%", ""},
	{"TOML with comments", tomlFormat{}, "# top\nmodel = 'x' # why\n\n[mcp_servers.b]\nargs = [\n  'a', # one\n]\n", "# top\nmodel = 'x' # why\n\n[mcp_servers.b]\nargs = [\n  'a', # one\n]\n\n%", ""},
	{"a header inside a string", tomlFormat{}, "a = '''\n[mcp_servers.aap]\n'''\n", "a = '''\n[mcp_servers.aap]\n'''\n\n%", ""},
	{"no final newline", tomlFormat{}, "a = 1", "a = 1\n\n%", "a = 1\n"},
	{
		"an old table with a subtable", tomlFormat{},
		"a = 1\n\n[ \"mcp_servers\".aap ]\nurl = 'u'\n[mcp_servers.aap.env]\nA = 'b'\n\n# about c\n[c]\n",
		"a = 1\n\n%\n# about c\n[c]\n", "a = 1\n\n# about c\n[c]\n",
	},
	{"an old inline entry", tomlFormat{}, "[mcp_servers]\naap = { url = 'u' }\nb.url = 'v'\n", "[mcp_servers]\nb.url = 'v'\n\n%", "[mcp_servers]\nb.url = 'v'\n"},
}

func TestOnlyOurEntryChanges(t *testing.T) {
	for _, test := range edits {
		for _, end := range []string{"\n", "\r\n"} {
			if end != "\n" && !strings.Contains(test.before, "\n") {
				continue
			}
			t.Run(fmt.Sprintf("%s %q", test.name, end), func(t *testing.T) {
				text := []byte(strings.ReplaceAll(test.before, "\n", end))
				if test.removed == "" {
					test.removed = test.before
				}
				for _, step := range []struct {
					entry entry
					want  string
				}{{sample, expand.Replace(test.added)}, {nil, test.removed}} {
					var err error
					text, err = test.format.write(text, step.entry)
					check(t, err)
					same(t, string(text), strings.ReplaceAll(step.want, "\n", end))
				}
			})
		}
	}
}

// fuzzEdits holds a format to this: what it can read it can edit, and no edit changes the rest.
func fuzzEdits(f *testing.F, format format, rest func(*testing.T, []byte) any) {
	for _, test := range edits {
		f.Add([]byte(test.before))
		f.Add([]byte(expand.Replace(test.added)))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		old, err := format.read(text)
		if err != nil {
			return
		}
		before := rest(t, text)
		for _, e := range []entry{sample, nil} {
			after, err := format.write(text, e)
			if err != nil && strings.Contains(err.Error(), "cannot be extended") {
				return
			}
			check(t, err)
			got, err := format.read(after)
			check(t, err)
			same(t, got, e)
			same(t, rest(t, after), before)
			if old == nil {
				for _, comment := range marked.FindAll(text, -1) {
					if !bytes.Contains(after, comment) {
						t.Fatalf("%q lost %q", after, comment)
					}
				}
				text = after
			}
		}
	})
}

var marked = regexp.MustCompile(`(//|/\*|#) ?\w+`)

func withoutOurs(doc map[string]any, key string) string {
	servers, _ := doc[key].(map[string]any)
	delete(servers, entryName)
	delete(doc, key)
	return fmt.Sprint(doc, servers)
}

func FuzzJSON(f *testing.F) {
	fuzzEdits(f, jsonc, func(t *testing.T, text []byte) any {
		var doc map[string]any
		if standard, err := hujson.Standardize(bytes.Clone(text)); err == nil {
			decoder := json.NewDecoder(bytes.NewReader(standard))
			decoder.UseNumber()
			check(t, decoder.Decode(&doc))
		}
		return withoutOurs(doc, jsonc.key)
	})
}

func FuzzTOML(f *testing.F) {
	fuzzEdits(f, tomlFormat{}, func(t *testing.T, text []byte) any {
		var doc map[string]any
		check(t, toml.Unmarshal(text, &doc))
		return withoutOurs(doc, tomlKey)
	})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}
