package aap_test

import (
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// oddSurvey has each form that a stored survey can take, since AAP keeps what it is sent.
const oddSurvey = `{"name": "", "description": "", "id": 4, "related": {"by": "a script"}, "results": [], "spec": [
	{"question_name": "Text", "variable": "a", "type": "multiplechoice", "required": true, "choices": "a\nb", "default": "a"},
	{"question_name": "List", "variable": "b", "type": "multiselect", "required": false, "choices": ["a", 2, 2.5, true], "default": ["a"]},
	{"question_name": "One", "variable": "c", "type": "multiplechoice", "required": false, "choices": "8080", "default": "8080"},
	{"question_name": "Float", "variable": "d", "type": "float", "required": false, "choices": "", "min": 0.5, "max": 2.0, "default": 1.0},
	{"question_name": "Nulls", "variable": "e", "type": "integer", "required": false, "choices": null, "min": null, "max": 9007199254740993, "default": 0},
	{"question_name": "More", "variable": "f", "type": "text", "required": false, "new_question": true, "limit": "[]", "default": "[1]"}
]}`

func TestASurveyIsSentBackAsItWasStored(t *testing.T) {
	for source, services := range sources {
		t.Run(source, func(t *testing.T) {
			aap := record(t)
			client := connect(t, aap.URL, services(t)[:1])
			for _, kind := range []string{"job_templates", "workflow_job_templates"} {
				aap.store(api.Controller+kind+"/7/survey_spec/", oddSurvey)
				read := client.OK(kind+"_survey_spec_retrieve", `{"id": 7}`)
				client.OK(kind+"_survey_spec_create", `{"id": 7, "requestBody": `+read+`}`)
				if sent := aap.last(t).Body; !reflect.DeepEqual(vars.Decode(sent), vars.Decode(oddSurvey)) {
					t.Errorf("%s: sent %s", kind, sent)
				}
				// AAP would store this in the survey, and leave the survey off.
				client.Fails(kind+"_survey_spec_create", `{"id": 7, "survey_enabled": true, "requestBody": `+read+`}`, "survey_enabled")
			}
		})
	}
}

func TestChoicesAndBoundsMayComeAsJSONInAString(t *testing.T) {
	aap := record(t)
	connect(t, aap.URL, builtIn(t)[:1]).OK("job_templates_survey_spec_create", `{"id": 7, "name": "", "description": "", "spec": [
		{"question_name": "Q", "variable": "q", "type": "multiselect", "required": true, "choices": "[\"a\",\"b\"]", "min": "1"}]}`)
	if sent := aap.last(t).Body; !strings.Contains(sent, `"choices":["a","b"],"min":1,`) {
		t.Errorf("sent %s", sent)
	}
}

func TestChoicesGivenAsLinesCanBeAnswered(t *testing.T) {
	client := onTheDemo(t)
	client.OK("job_templates_survey_spec_create", `{"id": 7, "name": "", "description": "", "spec": [
		{"question_name": "Where?", "variable": "site", "type": "multiplechoice", "required": true, "choices": "north\nsouth"}]}`)
	client.OK("job_templates_partial_update", `{"id": 7, "survey_enabled": true}`)
	client.OK("job_templates_launch_create", `{"id": 7, "extra_vars": {"site": "south"}}`)
	client.Fails("job_templates_launch_create", `{"id": 7, "extra_vars": {"site": "east"}}`, "east", "site")
}

func TestAVariableNamedVariablesIsNotUnwrapped(t *testing.T) {
	aap := record(t)
	aap.store(api.Controller+"hosts/7/variable_data/", `{"variables": {"a": 1}}`)
	client := connect(t, aap.URL, published(t)[:1])
	read := client.OK("hosts_variable_data_retrieve", `{"id": 7}`)
	client.Fails("hosts_variable_data_partial_update", `{"id": 7, "requestBody": `+read+`}`, "wrapper")
}

// recordedObject is one state of an object that a real server held.
type recordedObject struct{ path, json string }

// recordedObjects gathers the details and list rows of the snapshots and recordings.
func recordedObjects(t *testing.T) []recordedObject {
	found := map[recordedObject]bool{}
	add := func(path string, body gjson.Result) {
		path, _, _ = strings.Cut(path, "?")
		rows := body.Get("results").Array()
		if body.IsArray() {
			rows = body.Array()
		} else if len(rows) == 0 && body.IsObject() {
			found[recordedObject{path, body.Raw}] = true
		}
		for _, row := range rows {
			if address := row.Get("url").Str; strings.HasPrefix(address, "/api/") {
				found[recordedObject{address, row.Raw}] = true
			}
		}
	}
	for _, name := range []string{"awx/snapshot.json.gz", "awx/week/snapshot.json.gz"} {
		for path, body := range gjson.Parse(readRecording(t, testenv.Shared(t, name))).Map() {
			add(path, body)
		}
	}
	for _, folder := range []string{"awx/recordings", "awx/week", "aap/gateway"} {
		files, _ := filepath.Glob(testenv.Shared(t, folder) + "/*.jsonl")
		for _, file := range files {
			for line := range strings.Lines(readRecording(t, file)) {
				if gjson.Get(line, "request.method").Str == "GET" && gjson.Get(line, "response.status").Int() == 200 {
					add(gjson.Get(line, "request.path").Str, gjson.Get(line, "response.body"))
				}
			}
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b recordedObject) int {
		return strings.Compare(a.path+a.json, b.path+b.json)
	})
}

func readRecording(t *testing.T, name string) string {
	file, err := os.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var reader io.Reader = file
	if strings.HasSuffix(name, ".gz") {
		if reader, err = gzip.NewReader(file); err != nil {
			t.Fatal(err)
		}
	}
	data, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

var objectPath = regexp.MustCompile(`^/api/(?:(controller|gateway|eda)/)?v\d/([\w-]+)/(\w+)/(?:(survey_spec|variable_data)/)?$`)

var mayNotEdit = regexp.MustCompile(`"edit":\s*false`)

// cannotGoBack reports an object whose edit is rightly refused.
func cannotGoBack(object recordedObject, read string) bool {
	builtInType := gjson.Get(object.json, "type").Str == "credential_type" && gjson.Get(object.json, "managed").Bool()
	readsAsObjects := gjson.Get(object.json, "eda_credentials.0.id").Exists() // but is written as ids
	return builtInType || readsAsObjects || fit.Marker(read) != ""
}

// editOf names the tools that read and edit an object of a service, and its id among their arguments.
func editOf(service, path string) (retrieve, edit string, args map[string]any) {
	match := objectPath.FindStringSubmatch(path)
	if match == nil || cmp.Or(match[1], "controller") != service {
		return "", "", nil
	}
	stem, id, document := strings.ReplaceAll(match[2], "-", "_"), match[3], match[4]
	args = map[string]any{"id": id}
	switch {
	case stem == "settings":
		args = map[string]any{"category_slug": id}
	case strings.Trim(id, "0123456789") != "":
		return "", "", nil
	case document == "survey_spec":
		return stem + "_survey_spec_retrieve", stem + "_survey_spec_create", args
	case document != "":
		stem += "_" + document
	case service == "controller" && stem == "organizations": // the plain name is that of the list
		return "organizations_retrieve_2", "organizations_partial_update", args
	}
	return stem + "_retrieve", stem + "_partial_update", args
}

// Each object is read through its tool, and every field that its edit takes is sent back.
func TestRecordedObjectsAreSentBackAsTheyWereStored(t *testing.T) {
	objects := recordedObjects(t)
	t.Run("built-in", func(t *testing.T) { sendBack(t, builtIn(t)[:1], objects) })
	for _, service := range published(t) {
		if slices.Contains([]string{"controller", "gateway", "eda"}, service.Name) {
			t.Run(service.Name, func(t *testing.T) { sendBack(t, []config.Service{service}, objects) })
		}
	}
}

func sendBack(t *testing.T, service []config.Service, objects []recordedObject) {
	aap := record(t)
	client := connect(t, aap.URL, service)
	editable := map[string]map[string]gjson.Result{}
	for _, each := range offline(t, service) {
		editable[each.Name] = gjson.GetBytes(each.Schema, "properties.requestBody.properties").Map()
	}
	seen := map[string]bool{}
	for _, object := range objects {
		retrieve, edit, args := editOf(service[0].Name, object.path)
		declared, offered := editable[edit]
		if !offered || object.json == "{}" {
			continue
		}
		whole := strings.Contains(edit, "survey_spec") || strings.Contains(edit, "variable_data")
		fieldsOf := func(text string) map[string]any {
			fields, _ := vars.Decode(text).(map[string]any)
			maps.DeleteFunc(fields, func(name string, _ any) bool { return !whole && !declared[name].Exists() })
			return fields
		}
		want := fieldsOf(object.json)
		// Many objects differ in name alone.
		alike := edit + strings.Replace(fmt.Sprint(want), fmt.Sprint(" name:", want["name"]), "", 1)
		if seen[alike] {
			continue
		}
		seen[alike] = true

		// Some were recorded as a user who may not edit them.
		stored := mayNotEdit.ReplaceAllString(object.json, `"edit":true`)
		aap.store(strings.Replace(object.path, "/api/v2/", api.Controller, 1), stored)
		read := client.OK(retrieve, string(scrub.Marshal(args)))
		if cannotGoBack(object, read) {
			continue
		}
		args["requestBody"] = fieldsOf(read)
		if result := client.Call(edit, string(scrub.Marshal(args))); result.IsError {
			t.Errorf("%s: %.300s", object.path, result.Text)
		} else if diff := gocmp.Diff(any(want), vars.Decode(aap.last(t).Body)); diff != "" {
			t.Errorf("%s (-stored +sent):\n%.1000s", object.path, diff)
		}
	}
	t.Logf("%d objects", len(seen))
	if len(seen) == 0 {
		t.Error("no object was tried")
	}
}
