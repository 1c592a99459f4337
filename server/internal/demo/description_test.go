package demo_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/assets"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

// The built-in description is tested here, beside the demo that must answer it.

type operation struct {
	*openapi3.Operation
	method, path string
}

var loadDescription = sync.OnceValues(func() (*openapi3.T, error) {
	return openapi3.NewLoader().LoadFromData(assets.Controller)
})

func operations(t *testing.T) (all []operation) {
	t.Helper()
	doc, err := loadDescription()
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range slices.Sorted(maps.Keys(doc.Paths.Map())) {
		for method, op := range doc.Paths.Value(path).Operations() {
			all = append(all, operation{op, method, path})
		}
	}
	return all
}

func readShared(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(testenv.Shared(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestDescriptionIsValidAndBrief(t *testing.T) {
	for _, op := range operations(t) {
		if d := op.Description; len(d) > 100 || !strings.HasSuffix(d, ".") || strings.Contains(d, ". ") {
			t.Errorf("%s needs one short sentence, not %q", op.OperationID, d)
		}
	}
	doc, _ := loadDescription()
	if err := doc.Validate(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestDescriptionHasTheUpstreamsNames(t *testing.T) {
	upstream, wanted := map[string]string{}, map[string]bool{}
	for line := range strings.Lines(readShared(t, "aap/upstream/operations.tsv")) {
		cells := strings.Split(line, "\t")
		if name, ok := strings.CutPrefix(cells[0], "controller."); ok {
			upstream[name] = cells[2] + " " + strings.Replace(cells[3], "/controller/", "/", 1)
		}
	}
	for _, entry := range regexp.MustCompile(`- controller\.(\w+)`).FindAllStringSubmatch(readShared(t, "aap/aap-mcp.yaml"), -1) {
		wanted[entry[1]] = true
	}
	if len(wanted) == 0 {
		t.Fatal("the sample toolsets name no controller operation")
	}
	for _, op := range operations(t) {
		if got := op.method + " " + op.path; got != upstream[op.OperationID] {
			t.Errorf("%s is %s, but upstream it is %q", op.OperationID, got, upstream[op.OperationID])
		}
		delete(wanted, op.OperationID)
	}
	for name := range wanted {
		t.Errorf("the upstream's toolsets need %s", name)
	}
}

// fields holds dotted field names, each with the JSON types that it was seen to have.
type fields map[string][]string

func (f fields) addSchema(prefix string, ref *openapi3.SchemaRef, depth int) {
	if ref == nil || ref.Value == nil || depth == 0 {
		return
	}
	for _, part := range slices.Concat(ref.Value.AllOf, ref.Value.OneOf, openapi3.SchemaRefs{ref.Value.Items}) {
		f.addSchema(prefix, part, depth-1)
	}
	for name, property := range ref.Value.Properties {
		f[prefix+name] = append(f[prefix+name], property.Value.Type.Slice()...)
		f.addSchema(prefix+name+".", property, depth-1)
	}
}

func (f fields) addBody(op *openapi3.Operation) {
	if op.RequestBody != nil {
		for _, media := range op.RequestBody.Value.Content {
			f.addSchema("", media.Schema, 5)
		}
	}
}

func (f fields) addValue(prefix string, value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			f.addValue(prefix, item)
		}
	case map[string]any:
		for name, item := range value {
			f[prefix+name] = append(f[prefix+name], jsonType(item))
			f.addValue(prefix+name+".", item)
		}
	}
}

func jsonType(value any) string {
	switch value.(type) {
	case map[string]any:
		return "object"
	case []any:
		return "array"
	case float64:
		return "integer"
	case bool:
		return "boolean"
	}
	return "string"
}

// lastPart lets what was recorded for one parent, such as jobs/4/stdout/, count for the others.
func lastPart(path string) string {
	path, _, _ = strings.Cut(path, "?")
	return filepath.Base(regexp.MustCompile(`/(\d+|\{id\})/$`).ReplaceAllString(path, ""))
}

// recorded returns the body fields and query names that the real AWX accepted, by method and lastPart.
func recorded(t *testing.T) map[string]fields {
	seen := map[string]fields{}
	files, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "awx/recordings"), "*.jsonl"))
	for _, file := range files {
		for line := range strings.Lines(readShared(t, "awx/recordings/"+filepath.Base(file))) {
			if gjson.Get(line, "response.status").Int() >= 300 {
				continue
			}
			request := gjson.Get(line, "request")
			path := request.Get("path").String()
			key := request.Get("method").String() + " " + lastPart(path)
			if request.Get("body.id").Exists() && strings.HasPrefix(key, "POST") {
				key = "link"
			}
			if seen[key] == nil {
				seen[key] = fields{}
			}
			seen[key].addValue("", request.Get("body").Value())
			for _, name := range regexp.MustCompile(`[?&](\w+)=`).FindAllStringSubmatch(path, -1) {
				seen[key][name[1]] = nil
			}
		}
	}
	return seen
}

// Neither the specs nor the recordings have these fields; they are from AWX's source.
var fromSource = map[string]fields{
	"credentials_test_create": {"inputs": nil, "metadata": nil},
	"activity_stream_list":    {"actor": nil},
	"organizations_retrieve":  {"order_by": nil},
	"config_create":           {"manifest": nil},
	"jobs_relaunch_create":    {"credential_passwords": {"object"}},
}

func TestDescriptionHasOnlyRealFields(t *testing.T) {
	var specs []*openapi3.T
	for _, name := range []string{"controller", "controller-old"} {
		spec := &openapi3.T{}
		if err := json.Unmarshal([]byte(readShared(t, "aap/openapi/"+name+".json")), spec); err != nil {
			t.Fatal(err)
		}
		if err := openapi3.NewLoader().ResolveRefsIn(spec, nil); err != nil {
			t.Fatal(err)
		}
		specs = append(specs, spec)
	}
	seen := recorded(t)
	for _, op := range operations(t) {
		known, ours := fields{}, fields{}
		ours.addBody(op.Operation)
		sources := []fields{fromSource[op.OperationID], seen[op.method+" "+lastPart(op.path)]}
		if op.RequestBody != nil && strings.HasSuffix(op.RequestBody.Ref, "/Link") {
			sources = append(sources, seen["link"])
		}
		for _, source := range sources {
			for name, types := range source {
				known[name] = append(known[name], types...)
			}
		}
		found := false
		for _, spec := range specs {
			item := spec.Paths.Value(op.path)
			if item == nil || item.GetOperation(op.method) == nil {
				continue
			}
			found = true
			theirs := item.GetOperation(op.method)
			known.addBody(theirs)
			for _, parameter := range theirs.Parameters {
				known[parameter.Value.Name] = nil
			}
			if reply := theirs.Responses.Status(200); op.method == "GET" && reply != nil {
				for _, media := range reply.Value.Content {
					known.addSchema("", media.Schema, 4)
				}
			}
			if op.Description == theirs.Description || op.Description == theirs.Summary {
				t.Errorf("%s has the spec's own description", op.OperationID)
			}
		}
		if !found {
			t.Errorf("no spec has %s %s", op.method, op.path)
		}
		for name, types := range ours {
			real, ok := known[name]
			if !ok || len(real) > 0 && !slices.Contains(real, types[0]) {
				t.Errorf("%s: body field %s is %v, but AAP's is %v (known: %t)", op.OperationID, name, types, real, ok)
			}
		}
		for _, parameter := range op.Parameters {
			name := parameter.Value.Name
			field, _, _ := strings.Cut(name, "__")
			if !slices.ContainsFunc([]string{name, field, "results." + field}, func(n string) bool { _, ok := known[n]; return ok }) {
				t.Errorf("%s: AAP has no parameter or field %s", op.OperationID, name)
			}
		}
	}
}
