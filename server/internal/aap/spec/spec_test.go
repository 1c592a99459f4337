package spec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const header = "openapi: 3.0.3\ninfo: {title: t, version: '1'}\n"

func load(t *testing.T, document string) map[string]Operation {
	t.Helper()
	operations, err := Load("eda", strings.NewReader(document), "")
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string]Operation{}
	for _, o := range operations {
		byName[o.Name] = o
	}
	return byName
}

func TestNames(t *testing.T) {
	got := map[string]string{}
	for name, o := range load(t, header+`
paths:
  /a/: {get: {operationId: twice}, post: {operationId: twice}}
  /b/{id}/: {get: {}, delete: {operationId: with.a dot}}
  /c/: {x-mcp: false, get: {operationId: hidden}, post: {operationId: shown, x-mcp: true}}
  /api/eda/v1/d/: {get: {operationId: absolute}}
  '@elsewhere.example/': {get: {operationId: other_host}}
  /e/?x=1: {get: {operationId: with_query}}
`) {
		got[name] = o.Method + " " + o.Route
	}
	want := map[string]string{
		"twice": "GET /api/eda/v1/a/", "twice_1": "POST /api/eda/v1/a/",
		"get_b_id": "GET /api/eda/v1/b/{id}/", "with_a_dot": "DELETE /api/eda/v1/b/{id}/",
		"shown": "POST /api/eda/v1/c/", "absolute": "GET /api/eda/v1/d/",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestControllerRouteHasItsRootOnce(t *testing.T) {
	for _, path := range []string{"/api/v2/jobs/", "/api/controller/v2/jobs/", "/tower/api/v2/jobs/"} {
		if got := routeOf("controller", path); got != "/api/controller/v2/jobs/" {
			t.Errorf("%s became %s", path, got)
		}
	}
}

func TestDescriptionPrefersWordsForModels(t *testing.T) {
	operations := load(t, header+`
paths:
  /a/:
    get: {operationId: a, x-ai-description: For models., summary: Summary., description: Long.}
    put: {operationId: b, summary: "Sum\u202Emary.", description: Long., deprecated: true}
    post: {operationId: c, description: "First\nparagraph.\n\nSecond."}
    patch: {operationId: d}
`)
	for name, want := range map[string]string{"a": "For models.", "b": "Deprecated. Summary.", "c": "First paragraph.", "d": "PATCH /api/eda/v1/a/"} {
		if got := operations[name].Description; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestSchemasBecomeTheSubset(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"untyped", `{nullable: true}`, `{"type":"object"}`},
		{"boolean schema", `true`, `{"type":"object"}`},
		{"array without items", `{type: array}`, `{"type":"array","items":{"type":"object"}}`},
		{"list of types", `{type: [string, 'null'], pattern: '^(?!x)', default: a}`, `{"type":"string"}`},
		{"null in an enum", `{type: string, enum: [a, null], x-spec-enum-id: q}`, `{"type":"string","enum":["a"]}`},
		{"empty choice", `{enum: [a, '']}`, `{"type":"string","description":"One of [\"a\" \"\"]."}`},
		{"enum of numbers", `{type: integer, enum: [0, 1, 5]}`, `{"type":"integer","minimum":0,"maximum":5}`},
		{"a column's bounds", `{type: integer, minimum: 0, maximum: 9223372036854775807}`, `{"type":"integer","minimum":0}`},
		{"a secret's least length", `{type: string, minLength: 8}`, `{"type":"string"}`},
		{"one of two enums", `{oneOf: [{enum: [a]}, {enum: [b]}, {enum: [null]}]}`, `{"type":"string","enum":["a","b"]}`},
		{"choice or any text", `{anyOf: [{enum: [a]}, {type: string}]}`, `{"type":"string"}`},
		{"number or text", `{oneOf: [{type: integer}, {type: string}]}`, `{"type":"string"}`},
		{"object or text", `{oneOf: [{properties: {a: {type: string}}}, {type: string}]}`, `{"type":"object"}`},
		{
			"all of, with a read-only field",
			`{allOf: [{properties: {a: {type: string}, id: {type: integer, readOnly: true}}, required: [id]}, {required: [a]}]}`,
			`{"type":"object","properties":{"a":{"type":"string"}},"required":["a"]}`,
		},
		{"a cycle", `{$ref: '#/components/schemas/Node'}`, `{"type":"object","properties":{"next":{"type":"object"}}}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			o := load(t, header+`
components: {schemas: {Node: {properties: {next: {$ref: '#/components/schemas/Node'}}}}}
paths: {/a/: {post: {operationId: a, requestBody: {content: {application/json: {schema: {properties: {field: `+c.source+`}}}}}}}}`)["a"]
			var schema tool.Schema
			if err := json.Unmarshal(o.Schema, &schema); err != nil {
				t.Fatal(err)
			}
			if got := string(schema.Properties[BodyArg].Properties["field"].JSON()); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestInliningIsBounded(t *testing.T) {
	document := header + "paths: {/a/: {post: {operationId: a, requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/S0'}}}}}}}\n" +
		"components:\n  schemas:\n    S40: {type: string}\n"
	for i := range 40 {
		next := fmt.Sprintf("{$ref: '#/components/schemas/S%d'}", i+1)
		document += fmt.Sprintf("    S%d: {properties: {a: %s, b: %[2]s, c: %[2]s}}\n", i, next)
	}
	if size := len(load(t, document)["a"].Schema); size > 100_000 {
		t.Errorf("the schema has %d bytes", size)
	}
}

const small = header + "paths:\n  /a/:\n    get: {operationId: a, summary: Café}\n"

func TestDocumentAsPeopleSaveIt(t *testing.T) {
	want := load(t, small)
	asJSON := "{\n\t\"openapi\": \"3.0.3\",\n\t\"paths\": {\"\\/a\\/\": {\"get\": {\"operationId\": \"a\", \"summary\": \"Caf\\u00e9\"}}}}"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(asJSON)
	for name, document := range map[string]string{
		"JSON": asJSON, "CRLF": strings.ReplaceAll(small, "\n", "\r\n"),
		"YAML with a mark": "\uFEFF" + small, "JSON with a mark": "\uFEFF" + asJSON, "UTF-16": wide,
	} {
		if diff := cmp.Diff(want, load(t, document)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestBadDocumentNamesTheCause(t *testing.T) {
	for document, want := range map[string]string{
		"":                                  "not an OpenAPI 3 document",
		"openapi: 3.1":                      `line 1: cannot unmarshal !!float into string field "openapi"`,
		"<html><body>Log in":                "not an OpenAPI 3 document",
		`{"openapi": "3.0.3", "paths": {`:   "not an OpenAPI 3 document",
		`{"swagger": "2.0", "paths": {}}`:   "Swagger 2",
		`{"openapi": "3.0.3", "paths": {}}`: "no eda operations",
		header + "paths: {/a/: {get: {parameters: [{name: p, in: Query}]}}}":    `GET /a/: the parameter "p" has in: "Query"`,
		header + "paths: {/a/: {get: {parameters: [{$ref: 'other.yaml#/p'}]}}}": "external reference",

		`{"x-a": ` + strings.Repeat("[", 200) + strings.Repeat("]", 200) + "}":                    "64 levels",
		"x-a: &a " + strings.Repeat("x", 1<<12) + "\nx-b: [" + strings.Repeat("*a,", 1<<10) + "]": "aliases",
	} {
		if _, err := Load("eda", strings.NewReader(document), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", document, err, want)
		}
	}
}

// huge is a document that must be refused by its size alone.
type huge struct{ io.Reader }

func (huge) Seek(int64, int) (int64, error) { return MaxSize + 1, nil }

func TestTooLargeIsRefusedUnread(t *testing.T) {
	if _, err := Load("eda", huge{}, t.TempDir()); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestCache(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "cache")
	first := func(document string) string {
		t.Helper()
		operations, err := Load("eda", strings.NewReader(document), dir)
		if err != nil {
			t.Fatal(err)
		}
		return operations[0].Name
	}
	first(small)
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	if len(files) != 1 {
		t.Fatalf("the cache holds %v", files)
	}
	good, _ := os.ReadFile(files[0])
	plant := func(block []byte) {
		t.Helper()
		if err := os.WriteFile(files[0], block, 0o600); err != nil {
			t.Fatal(err)
		}
	}

	var planted packer
	planted.add(Operation{Name: "planted"})
	plant(planted.bytes())
	if got := first(small); got != "planted" {
		t.Errorf("the cache was not read: got %s", got)
	}
	if got := first(strings.Replace(small, "operationId: a", "operationId: b", 1)); got != "b" {
		t.Errorf("a changed document gave %s", got)
	}
	if name, _ := cacheFile(dir, "another build", "eda", strings.NewReader(small), io.Discard); name == files[0] {
		t.Error("another build of the compiler would read the same file")
	}

	flipped := slices.Clone(good)
	flipped[len(magic)] ^= 1
	for name, block := range map[string][]byte{"empty": nil, "cut": good[:len(good)/2], "flipped": flipped} {
		plant(block)
		got := first(small)
		if rebuilt, _ := os.ReadFile(files[0]); got != "a" || !bytes.Equal(rebuilt, good) {
			t.Errorf("a cache that is %s was not rebuilt: got %s", name, got)
		}
	}

	for i := range maxCached + 5 {
		first(fmt.Sprintf("%s# %d", small, i))
	}
	if files, _ := os.ReadDir(dir); len(files) != maxCached {
		t.Errorf("the cache holds %d files", len(files))
	}

	dir = filepath.Join(files[0]+"-file", "below")
	if err := os.WriteFile(filepath.Dir(dir), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if got := first(small); got != "a" {
		t.Errorf("with a cache that cannot be written: got %s", got)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(small)
	f.Add(header + `paths: {'/a/{id}/': {post: {parameters: [{name: id, in: path}, {name: 'q[]', in: query, schema: {type: array}}],
  requestBody: {content: {multipart/form-data: {schema: {properties: {file: {format: binary}, user: {type: integer}}}}}}}}}`)
	f.Add(header + "paths: {/a/: null, /b/: {get: {parameters: [null], requestBody: {content: {a: null}}}}}")
	f.Fuzz(func(t *testing.T, document string) {
		unpack([]byte(document))
		operations, err := Load("gateway", strings.NewReader(document), "")
		if (err == nil) != (len(operations) > 0) {
			t.Fatalf("%d operations, and error %v", len(operations), err)
		}
		for _, o := range operations {
			if !strings.HasPrefix(o.Route, "/") || notInName.MatchString(o.Name) || !json.Valid(o.Schema) {
				t.Fatalf("%q at %q has schema %s", o.Name, o.Route, o.Schema)
			}
		}
	})
}
