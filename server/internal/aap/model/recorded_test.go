package model_test

import (
	"compress/gzip"
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

// A sample is one object that a real server gave.
type sample struct {
	source string // its type, or else its path, such as job_templates/#/launch/
	fields map[string]any
	data   []byte
}

var (
	apiRoot = regexp.MustCompile(`^/api/(\w+/)?v\d/|\?.*`)
	number  = regexp.MustCompile(`/\d+/`)
)

func samplesOf(path string, body any) (samples []sample) {
	if page, _ := body.(map[string]any); page["results"] != nil {
		body = page["results"]
	}
	for _, item := range model.ValueOf(body).Items() {
		fields, isObject := item.Raw.(map[string]any)
		source, hasType := fields["type"].(string)
		if !hasType {
			source = number.ReplaceAllString(apiRoot.ReplaceAllString(path, ""), "/#/")
		}
		// Nothing writes to the activity stream or to events, and their fields mean something else.
		if isObject && source != "activity_stream" && !strings.HasSuffix(source, "_event") {
			samples = append(samples, sample{source, fields, must(json.Marshal(fields))})
		}
	}
	return samples
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// recorded has the objects of two AWX servers, an EDA and a gateway's library.
func recorded(t *testing.T) (samples []sample) {
	for _, name := range []string{"awx/snapshot.json.gz", "awx/week/snapshot.json.gz"} {
		file := must(os.Open(testenv.Shared(t, name)))
		defer file.Close()
		var snapshot map[string]any
		decoder := json.NewDecoder(must(gzip.NewReader(file)))
		decoder.UseNumber()
		if err := decoder.Decode(&snapshot); err != nil {
			t.Fatal(err)
		}
		for path, body := range snapshot {
			samples = append(samples, samplesOf(path, body)...)
		}
	}
	for _, folder := range []string{"awx/recordings", "awx/week", "aap/gateway"} {
		for _, name := range must(filepath.Glob(testenv.Shared(t, folder) + "/*.jsonl")) {
			for line := range strings.Lines(string(must(os.ReadFile(name)))) {
				var exchange struct {
					Request  struct{ Method, Path string }
					Response struct {
						Status int
						Body   model.Value
					}
				}
				if err := json.Unmarshal([]byte(line), &exchange); err != nil {
					t.Fatal(name, err)
				}
				if exchange.Response.Status/100 == 2 && exchange.Request.Method != http.MethodOptions {
					samples = append(samples, samplesOf(exchange.Request.Path, exchange.Response.Body.Raw)...)
				}
			}
		}
	}
	return samples
}

// fieldsOf lists a type's fields by their dotted JSON names. Named is checked
// once, as part of Object, and Object is not checked again inside other types.
func fieldsOf(t reflect.Type, prefix string) (names []string) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || t == reflect.TypeFor[model.Named]() && prefix != "" {
		return nil
	}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && field.Type != reflect.TypeFor[model.Object]():
			names = append(names, fieldsOf(field.Type, prefix)...)
		case name != "":
			names = append(names, prefix+name)
			names = append(names, fieldsOf(field.Type, prefix+name+".")...)
		case !field.Anonymous && t != reflect.TypeFor[model.Value]() && t != reflect.TypeFor[model.Optional]():
			names = append(names, prefix+field.Name+" (no tag)")
		}
	}
	return names
}

func has(value any, dotted string) bool {
	name, rest, nested := strings.Cut(dotted, ".")
	return slices.ContainsFunc(model.ValueOf(value).Items(), func(item model.Value) bool {
		fields, _ := item.Raw.(map[string]any)
		inner, found := fields[name]
		return found && (!nested || has(inner, rest))
	})
}

// fits decodes every sample whose source matches, and wants each field of T in
// at least one of them, except for those that no recording has.
func fits[T any](t *testing.T, samples []sample, sources string, unrecorded ...string) {
	t.Run(reflect.TypeFor[T]().Name(), func(t *testing.T) {
		missing := fieldsOf(reflect.TypeFor[T](), "")
		matches := regexp.MustCompile("^(" + sources + ")$").MatchString
		for _, s := range samples {
			if !matches(s.source) {
				continue
			}
			if _, err := model.Decode[T](s.data); err != nil {
				t.Fatalf("%s: %v", s.source, err)
			}
			missing = slices.DeleteFunc(missing, func(name string) bool { return has(s.fields, name) })
		}
		if !slices.Equal(missing, unrecorded) {
			t.Errorf("no recorded reply has %q; expected that only of %q", missing, unrecorded)
		}
	})
}

func TestTypesFitWhatRealServersSend(t *testing.T) {
	samples := recorded(t)
	objects := slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return s.fields["id"] == nil })
	fits[model.Object](t, objects, ".*", "summary_fields.webhook_credential", "summary_fields.source_credential", "summary_fields.target_credential")
	fits[model.Row](t, objects, ".*")
	fits[model.Created](t, objects, "host|job")
	fits[model.Template](t, samples, "job_template|workflow_job_template")
	fits[model.Launch](t, samples, `(workflow_)?job_templates/#/launch/`)
	fits[model.Survey](t, samples, `job_templates/#/survey_spec/`)
	fits[model.Schedule](t, samples, "schedule|workflow_job_template_node")
	fits[model.Node](t, samples, "workflow_job_template_node|workflow_job_node")
	fits[model.Job](t, samples, "job")
	fits[model.SavedLaunch](t, samples, "jobs/#/create_schedule/",
		"prompts.scm_branch", "prompts.job_tags", "prompts.skip_tags", "prompts.all")
	fits[model.HostSummary](t, samples, "job_host_summary")
	fits[model.WorkflowJob](t, samples, "workflow_job", "job_type")
	fits[model.Approval](t, samples, "workflow_approval")
	fits[model.Command](t, samples, "ad_hoc_command", "scm_branch", "job_tags", "skip_tags")
	fits[model.Inventory](t, samples, "inventory")
	fits[model.Member](t, samples, "host|group")
	fits[model.VariableHolder](t, samples, "host|group|inventory|job_template|workflow_job_template")
	fits[model.Project](t, samples, "project")
	fits[model.CreatedHosts](t, samples, "bulk/host_create/")
	fits[model.Credential](t, samples, "credential")
	fits[model.CredentialType](t, samples, "credential_type")
	fits[model.User](t, samples, "user|users/")
	fits[model.RoleDefinition](t, samples, "role_definitions/(#/)?")
	fits[model.Assignment](t, samples, "role_(user|team)_assignments/(#/)?")
	fits[model.Resource](t, samples, "service-index/resources/")

	t.Run("options by name", func(t *testing.T) {
		for _, s := range samples {
			if defaults, isLaunch := s.fields["defaults"].(map[string]any); isLaunch {
				checkOptions(t, s.fields, defaults)
			}
		}
	})
}

// checkOptions compares what a Launch gives by name with the reply itself.
func checkOptions(t *testing.T, reply, defaults map[string]any) {
	launch := must(model.Decode[model.Launch](must(json.Marshal(reply))))
	for _, name := range slices.Sorted(maps.Keys(defaults)) {
		asks, isOption := launch.Asks(name)
		if !isOption || reply[model.PromptField(name)] != asks {
			t.Fatalf("%s: an option: %v, asked for: %v", name, isOption, asks)
		}
		want := model.ValueOf(defaults[name])
		if object, isObject := want.Raw.(map[string]any); isObject {
			want = model.ValueOf(object["id"])
		}
		if list, isList := want.Raw.([]any); isList && len(launch.Defaults.List(name)) != len(list) {
			t.Fatalf("%s is %v, want %v", name, launch.Defaults.List(name), list)
		} else if !isList && launch.Defaults.Text(name) != want.Text() {
			t.Fatalf("%s is %q, want %q", name, launch.Defaults.Text(name), want.Text())
		}
		// The recorded templates ask for most options together, which would hide a mix-up.
		alone := must(model.Decode[model.Prompts]([]byte(`{"` + model.PromptField(name) + `":true}`)))
		if asks, _ := alone.Asks(name); !asks {
			t.Fatalf("%s does not follow %s", name, model.PromptField(name))
		}
	}
}

func TestEveryBodyFieldIsInAPublishedSpec(t *testing.T) {
	published := map[string]bool{}
	for _, service := range []string{"controller", "gateway"} {
		var spec struct {
			Components struct {
				Schemas map[string]struct{ Properties map[string]any }
			}
		}
		data := must(os.ReadFile(testenv.Shared(t, "aap/openapi/"+service+".json")))
		if err := json.Unmarshal(data, &spec); err != nil {
			t.Fatal(err)
		}
		for _, schema := range spec.Components.Schemas {
			for name := range schema.Properties {
				published[name] = true
			}
		}
	}
	names := fieldsOf(reflect.TypeFor[model.Body](), "")
	for _, reference := range model.References {
		names = append(names, reference.Field)
		summary := must(model.Decode[model.Summary]([]byte(`{"` + reference.Field + `":{"name":"it"}}`)))
		if reference.In(summary).Name != "it" {
			t.Errorf("%s is not read from its own summary", reference.Field)
		}
	}
	for _, name := range names {
		if !published[name] {
			t.Errorf("no schema has the field %q", name)
		}
	}
}
