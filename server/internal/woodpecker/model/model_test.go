package model_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker/model"
)

// routes has, for each type, the paths that answer with one or with a list of them.
var routes = map[reflect.Type]string{
	reflect.TypeFor[model.Repository]():   `/api(/user)?/repos(/\d+)?`,
	reflect.TypeFor[model.Organization](): `/api/orgs(/\d+)?`,
	reflect.TypeFor[model.User]():         `/api/(user|users(/\w+)?)`,
	reflect.TypeFor[model.Cron]():         `/api/repos/\d+/cron(/\d+)?`,
	reflect.TypeFor[model.Secret]():       `/api.*/secrets(/\w+)?`,
	reflect.TypeFor[model.Registry]():     `/api.*/registries(/.+)?`,
	reflect.TypeFor[model.Agent]():        `/api.*/agents(/\d+)?`,
	reflect.TypeFor[model.Forge]():        `/api/forges(/\d+)?`,
	reflect.TypeFor[model.Queue]():        `/api/queue/info`,
	reflect.TypeFor[model.Version]():      `/version`,
	reflect.TypeFor[model.Pipeline]():     `/api/repos/\d+/pipelines(/\d+)?`,
	reflect.TypeFor[model.ConfigErrors](): `/api/repos/\d+/pipelines(/\d+)?`,
}

// recordedObjects gives the objects that a real server sent, by the path that was read.
func recordedObjects(t *testing.T) map[string][]json.RawMessage {
	files, err := filepath.Glob(filepath.Join(testenv.Shared(t, "woodpecker/recordings"), "*.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	objects := map[string][]json.RawMessage{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(data) {
			var exchange struct {
				Request  struct{ Method, Path string }
				Response struct {
					Status int
					Body   json.RawMessage
				}
			}
			if err := json.Unmarshal(line, &exchange); err != nil {
				t.Fatal(err)
			}
			if exchange.Request.Method != http.MethodGet || exchange.Response.Status != http.StatusOK {
				continue
			}
			path, _, _ := strings.Cut(exchange.Request.Path, "?")
			body := exchange.Response.Body
			var list []json.RawMessage
			if bytes.HasPrefix(body, []byte("{")) {
				objects[path] = append(objects[path], body)
			} else if json.Unmarshal(body, &list) == nil {
				objects[path] = append(objects[path], list...)
			}
		}
	}
	return objects
}

// noteFields records every field at or below value, and whether it has had a value yet.
func noteFields(value reflect.Value, filled map[string]bool) {
	switch value.Kind() {
	case reflect.Slice:
		for i := range value.Len() {
			noteFields(value.Index(i), filled)
		}
	case reflect.Struct:
		for field, inner := range value.Fields() {
			name := value.Type().Name() + "." + field.Name
			filled[name] = filled[name] || !inner.IsZero()
			noteFields(inner, filled)
		}
	}
}

// A misspelt field reads as false or empty in every reply, and a check that rests on it lets everything pass.
func TestEveryFieldHasAValueInSomeRealReply(t *testing.T) {
	recorded := recordedObjects(t)
	filled := map[string]bool{}
	for kind, route := range routes {
		noteFields(reflect.Zero(kind), filled)
		answers := regexp.MustCompile("^" + route + "$")
		for path, objects := range recorded {
			if !answers.MatchString(path) {
				continue
			}
			for _, object := range objects {
				decoded := reflect.New(kind)
				if err := json.Unmarshal(object, decoded.Interface()); err != nil {
					t.Errorf("%s: %v", path, err)
				}
				noteFields(decoded.Elem(), filled)
			}
		}
	}
	// These are spelt as in Woodpecker's source, since no recorded pipeline has one.
	for _, name := range []string{"Workflow.Error", "Workflow.Environ", "Pipeline.DeployTask"} {
		delete(filled, name)
	}
	for name, hasValue := range filled {
		if !hasValue {
			t.Errorf("%s is empty in every recording", name)
		}
	}
}
