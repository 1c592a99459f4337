package aap_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/aap"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// example is the least that a schema accepts, as a model would make it up.
func example(s *tool.Schema) any {
	switch {
	case len(s.Enum) > 0:
		return s.Enum[0]
	case s.Type == "string" || s.Type == tool.ID:
		return "7"
	case s.Type == "boolean":
		return true
	case s.Type == "array":
		return []any{example(s.Items)}
	case s.Type != "object":
		return 7
	}
	fields := map[string]any{}
	for _, name := range s.Required {
		fields[name] = example(s.Properties[name])
	}
	return fields
}

func decode[T any](t *testing.T, v any) (out T) {
	t.Helper()
	data, err := json.Marshal(v)
	if err == nil {
		err = json.Unmarshal(data, &out)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out
}

var pathValue = regexp.MustCompile(`{\w+}`)

func TestEveryOperationGoesToItsURL(t *testing.T) {
	instance := record(t)
	instance.replies["/api/controller/v2/unified_job_templates/"] = `{"results": [{"id": 7, "type": "job_template"}]}`
	for _, list := range []string{"schedules/", "workflow_job_template_nodes/", "workflow_job_templates/7/workflow_nodes/"} {
		instance.replies["/api/controller/v2/"+list] = `{"results": []}`
	}
	instance.replies["/api/controller/v2/workflow_job_template_nodes/7/"] = `{"id": 7, "workflow_job_template": 7}`
	client := connect(t, instance.URL, published(t))
	listed := client.Listed()
	rows := table(t, "aap/upstream/operations.tsv")
	if len(rows) != 1039 {
		t.Fatalf("%d rows", len(rows))
	}
	for _, row := range rows {
		name := row["wire_name_if_all_in_one_toolset"]
		definition := listed[name]
		if len(name) > 54 {
			found := client.OK("discover", `{"tool_name": "`+name+`"}`)
			definition = listed[gjson.Get(found, "name").Str]
		}
		if definition == nil {
			t.Errorf("%s is not listed as %s", row["config_name"], name)
			continue
		}
		args, _ := json.Marshal(example(decode[*tool.Schema](t, definition.InputSchema)))
		instance.all()
		result := client.Call(name, string(args))
		want := row["method"] + " " + pathValue.ReplaceAllString(row["url_path"], "7")
		arrived := slices.ContainsFunc(instance.all(), func(r request) bool {
			line, _, _ := strings.Cut(r.Line, "?")
			return line == want
		})
		if !arrived || result.IsError {
			t.Errorf("%s %s: %s arrived: %v; the reply: %.300s", name, args, want, arrived, result.Text)
		}
	}
}

// ownControllerTools mirror no route. Two more, for changes, come only with a journal.
var ownControllerTools = strings.Fields(`diagnose_job wait_for_job job_output job_changes edit_variables apply_changes
	summarize_runs compare_runs describe_host upcoming_runs job_timing`)

func TestDroppedOperationsAreNoTools(t *testing.T) {
	var got, want []string
	for _, each := range offline(t, published(t)) {
		got = append(got, each.ConfigName())
	}
	for _, row := range table(t, "aap/upstream/operations.tsv") {
		want = append(want, row["config_name"])
	}
	for _, name := range ownControllerTools {
		want = append(want, "controller."+name)
	}
	want = append(want, "eda.diagnose_activation")
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Error(diff)
	}
}

func sample(t *testing.T, baseURL string, writes bool) config.Settings {
	t.Helper()
	loaded, err := config.Load(testenv.Shared(t, "aap/aap-mcp.yaml"), config.Env{})
	if err != nil {
		t.Fatal(err)
	}
	loaded.BaseURL, loaded.AllowWrites = baseURL, writes
	return loaded.Settings
}

// serve runs a server with no window, as the serve command does.
func serve(t *testing.T, settings config.Settings) *servertest.Server {
	return servertest.Start(t, server.Options{Settings: settings, CacheDir: cacheDir})
}

func TestSampleConfigGivesTheUpstreamNames(t *testing.T) {
	client := serve(t, sample(t, record(t).URL, true)).Connect("/mcp", testenv.Token)
	listed, members := client.Listed(), map[string][]string{}
	count := 0
	for _, row := range table(t, "aap/upstream/operations.tsv") {
		if row["sample_toolsets"] == "" {
			continue
		}
		count++
		for set := range strings.SplitSeq(row["sample_toolsets"], ",") {
			members[set] = append(members[set], row["config_name"])
		}
		if name := row["wire_name"]; len(name) > 54 {
			client.OK(name, `{"distro_base_path": "published", "namespace": "a", "name": "b"}`)
		} else if listed[name] == nil {
			t.Errorf("%s is not listed", name)
		}
	}
	if len(listed) != count {
		t.Errorf("%d tools are listed, want %d", len(listed), count)
	}
	for _, set := range aap.Sets() {
		if want, classic := members[set.Name]; classic {
			delete(members, set.Name)
			if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(set.Tools))); diff != "" {
				t.Errorf("%s: %s", set.Name, diff)
			}
		}
	}
	if len(members) > 0 {
		t.Errorf("not built in: %v", slices.Collect(maps.Keys(members)))
	}
}

func TestToolsListIsSmall(t *testing.T) {
	address := record(t).URL
	everyQuestion := func(s config.Settings) config.Settings {
		s.Confirm = config.ConfirmWrites // so that each write has confirm_token
		return s
	}
	withPublished := servertest.Settings(address)
	withPublished.Services = published(t)
	const forSkills = 1500
	for name, c := range map[string]struct {
		settings config.Settings
		limit    int
	}{
		"sample, read-only":     {sample(t, address, false), 35_000},
		"sample, with writes":   {everyQuestion(sample(t, address, true)), 90_000},
		"default, built-in":     {everyQuestion(servertest.Settings(address)), 20_000 - forSkills},
		"default, on a gateway": {everyQuestion(withPublished), 20_000 - forSkills},
	} {
		list, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, serve(t, c.settings).URL+"/mcp",
			strings.NewReader(`{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`))
		list.Header = http.Header{
			"Authorization": {"Bearer " + testenv.Token}, "Content-Type": {"application/json"},
			"Accept": {"application/json, text/event-stream"},
		}
		response, err := http.DefaultClient.Do(list)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		tools := strings.Count(string(body), `"inputSchema"`)
		t.Logf("%s: %d tools in %d bytes", name, tools, len(body))
		if tools < 30 || len(body) > c.limit {
			t.Errorf("%s: the limit is %d bytes", name, c.limit)
		}
	}
}

func TestTrimmedSchemaIsWholeThroughDiscover(t *testing.T) {
	server := serve(t, sample(t, record(t).URL, true))
	const setting = "properties.requestBody.properties.AD_HOC_COMMANDS"
	listed, _ := json.Marshal(server.Connect("/mcp", testenv.Token).Listed()["settings_partial_update"].InputSchema)
	whole := server.Connect("/mcp/discover", testenv.Token).OK("discover", `{"tool_name": "settings_partial_update"}`)
	if gjson.GetBytes(listed, setting).Exists() || !strings.Contains(string(listed), "discover") || !gjson.Get(whole, "inputSchema."+setting).Exists() {
		t.Errorf("listed: %s\nwhole: %.300s", listed, whole)
	}
}

var argName = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)

// outsideSubset names what a model's API could refuse in a schema.
func outsideSubset(path string, node gjson.Result) (faults []string) {
	kind := node.Get("type").Str
	if node.Get("type").Raw == `["integer","string"]` { // an id or a name
		kind = "integer"
	}
	if !slices.Contains([]string{"object", "array", "string", "integer", "number", "boolean"}, kind) || kind == "array" && !node.Get("items").IsObject() {
		faults = append(faults, path+" lacks one type, or items")
	}
	for keyword, value := range node.Map() {
		ok := true
		switch keyword {
		case "type":
		case "description":
			ok = value.Type == gjson.String
		case "additionalProperties":
			ok = kind == "object"
		case "items":
			faults = append(faults, outsideSubset(path+"[]", value)...)
		case "properties":
			ok = kind == "object" && value.IsObject()
			for name, field := range value.Map() {
				faults = append(faults, outsideSubset(path+"."+name, field)...)
			}
		case "required":
			ok = value.IsArray() && !slices.ContainsFunc(value.Array(), func(name gjson.Result) bool { return !node.Get("properties").Map()[name.Str].Exists() })
		case "enum":
			ok = kind == "string" && !slices.ContainsFunc(value.Array(), func(choice gjson.Result) bool { return choice.Str == "" })
		case "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems":
			ok = value.Num < 1<<31 && value.Num > -1<<31
		default:
			ok = false
		}
		if !ok {
			faults = append(faults, fmt.Sprintf("%s has %s: %s", path, keyword, value.Raw))
		}
	}
	return faults
}

func checkSchema(t *testing.T, name string, schema []byte) {
	t.Helper()
	root := gjson.ParseBytes(schema)
	for _, fault := range outsideSubset(name, root) {
		t.Error(fault)
	}
	for arg := range root.Get("properties").Map() {
		if !argName.MatchString(arg) {
			t.Errorf("%s has an argument %q", name, arg)
		}
	}
	if root.Get("type").Str != "object" {
		t.Errorf("%s is no object", name)
	}
}

func TestSchemasKeepToTheClientsSubset(t *testing.T) {
	for source, services := range sources {
		t.Run(source, func(t *testing.T) {
			for name, listed := range connect(t, record(t).URL, services(t)).Listed() {
				schema, _ := json.Marshal(listed.InputSchema)
				checkSchema(t, name, schema)
				if len(name) > 54 || len(schema) > 16_384 || listed.Description == "" {
					t.Errorf("%s has a schema of %d bytes, and the description %q", name, len(schema), listed.Description)
				}
			}
			for _, each := range offline(t, services(t)) {
				checkSchema(t, each.ConfigName(), each.Schema)
			}
		})
	}
}

func TestAwkwardNamesAreMendedAndSentAsTheyWere(t *testing.T) {
	long := "calls." + strings.Repeat("x", 64)
	instance := record(t)
	client := connect(t, instance.URL, written(t, "eda", `
openapi: 3.0.3
paths:
  /calls/:
    get:
      operationId: `+long+`
      parameters:
        - {name: created<, in: query, schema: {type: string}}
        - {name: created>, in: query, schema: {type: string}}
        - {name: 'ids[]', in: query, schema: {type: array}}
        - {name: select, in: query, schema: {type: string}}`))
	for name, listed := range client.Listed() {
		if strings.HasPrefix(name, "calls_") {
			schema, _ := json.Marshal(listed.InputSchema)
			checkSchema(t, name, schema)
			client.OK(name, `{"created_": "2027", "created__1": "2026", "ids__": [1, 2], "select_1": "a"}`)
		}
	}
	if got, want := instance.last(t).Line, "GET /api/eda/v1/calls/?created%3C=2027&created%3E=2026&ids%5B%5D=1&ids%5B%5D=2&select=a"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// operationsOf maps each name in a controller's document to its method and path.
func operationsOf(t *testing.T, file string) map[string]string {
	data, err := os.ReadFile(testenv.Shared(t, "aap/openapi/"+file))
	if err != nil {
		t.Fatal(err)
	}
	operations := map[string]string{}
	gjson.GetBytes(data, "paths").ForEach(func(path, item gjson.Result) bool {
		for method, op := range item.Map() {
			if name := strings.TrimPrefix(op.Get("operationId").Str, "api_"); name != "" {
				if operations[name] != "" {
					name += "_1"
				}
				operations[name] = method + " " + pathValue.ReplaceAllString(path.Str, "#")
			}
		}
		return true
	})
	return operations
}

func TestNamesOfBothGenerationsWork(t *testing.T) {
	current, old := operationsOf(t, "controller.json"), operationsOf(t, "controller-old.json")
	for source, services := range sources {
		own, meaning := current, map[string]string{}
		if source == "older" {
			own = old
		}
		for _, each := range offline(t, services(t)) {
			for _, name := range append([]string{each.Name}, each.Aliases...) {
				if each.Service == "controller" {
					meaning[name] = own[each.Name]
				}
			}
		}
		loaded := slices.Collect(maps.Values(meaning))
		for _, names := range []map[string]string{current, old} {
			for name, want := range names {
				if meaning[name] != want && (meaning[name] != "" || slices.Contains(loaded, want)) {
					t.Errorf("%s: %s leads to %q, want %q", source, name, meaning[name], want)
				}
			}
		}
	}

	replay := testenv.StartReplay(t, "awx")
	client := serve(t, servertest.Settings(replay.URL, "controller.jobs_read", "controller.ping_list", "controller.config_list")).Connect("/mcp", testenv.Token)
	if got := client.OK("jobs_read", `{"id": 4}`); !strings.Contains(got, "Deploy shop") {
		t.Errorf("jobs_read gave %.200s", got)
	}
	client.OK("ping_list", `{}`)
	client.OK("config_list", `{}`)
}

func TestOwnToolsets(t *testing.T) {
	names := func(services []config.Service) (names []string) {
		for _, each := range offline(t, services) {
			names = append(names, each.ConfigName())
		}
		names = append(names, "controller.list_changes", "controller.undo_change")
		return append(names, "aap.search_tools", "aap.discover", "aap.call_tool", "aap.call_read_tool")
	}
	everywhere, onAWX := names(published(t)), names(builtIn(t))
	var offered []string
	for i, set := range aap.Sets() {
		offered = append(offered, set.Tools...)
		if (set.Mode == config.Listed) != (set.Name == "essentials") || set.Name == "essentials" && len(set.Tools) > 39 {
			t.Errorf("%s is %s, with %d tools", set.Name, set.Mode, len(set.Tools))
		}
		for _, name := range set.Tools {
			if !slices.Contains(everywhere, name) || strings.HasPrefix(name, "controller.") && !slices.Contains(onAWX, name) {
				t.Errorf("%s names %s, which some instance lacks", set.Name, name)
			}
			mayDelete := i >= 1 && i <= 7 || set.Name == "upkeep" // the classic seven, and ours
			if !mayDelete && (strings.Contains(name, "destroy") || strings.Contains(name, "delete")) {
				t.Errorf("%s holds %s", set.Name, name)
			}
		}
	}
	// The everyday work that the classic seven lack.
	for name := range strings.FieldsSeq(`controller.workflow_approvals_approve_create controller.projects_update_create
		controller.project_updates_stdout_retrieve controller.inventory_updates_stdout_retrieve controller.schedules_list
		controller.job_templates_survey_spec_retrieve controller.workflow_job_templates_launch_retrieve controller.instances_list
		eda.activations_list controller.hosts_partial_update controller.job_templates_partial_update
		controller.users_list controller.roles_users_list controller.inventories_access_list_list`) {
		if !slices.Contains(offered, name) {
			t.Errorf("no toolset holds %s", name)
		}
	}
}
