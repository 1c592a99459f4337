package aap_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
)

// narrowedCalls take a limit or tags in place of %s.
var narrowedCalls = []struct{ tool, arguments string }{
	{"job_templates_launch_create", `{"id": 7, %s}`},
	{"job_templates_launch_create", `{"id": 7, "requestBody": {%s}}`},
	{"workflow_job_templates_launch_create", `{"id": 7, %s}`},
	{"job_templates_partial_update", `{"id": 7, %s}`},
	{"workflow_job_templates_partial_update", `{"id": 7, %s}`},
	{"schedules_partial_update", `{"id": 7, %s}`},
	{"job_templates_schedules_create", `{"id": 7, "name": "n", "rrule": "r", %s}`},
	{"workflow_job_template_nodes_partial_update", `{"id": 7, %s}`},
	{"workflow_job_templates_workflow_nodes_create", `{"id": 7, "unified_job_template": 7, %s}`},
	{"bulk_job_launch_create", `{"jobs": [{"unified_job_template": 7}], %s}`},
	{"bulk_job_launch_create", `{"jobs": [{"unified_job_template": 7, %s}]}`},
	{"ad_hoc_commands_create", `{"inventory": 1, "credential": 1, "module_name": "ping", %s}`},
}

// eachNarrowedCall makes the first such call with every value, and the rest with
// the first three. check gets the error, or what was sent for the field.
func eachNarrowedCall(t *testing.T, fields []string, values []any, check func(value any, failure, sent string) bool) {
	for _, source := range []string{"built-in", "published"} {
		t.Run(source, func(t *testing.T) {
			aap := record(t)
			aap.store(api.Controller+"unified_job_templates/", `{"results": [{"id": 7, "type": "job_template"}]}`)
			client := connect(t, aap.URL, sources[source](t)[:1])
			listed := client.Listed()
			for i, call := range narrowedCalls {
				values := values
				if i > 0 {
					values = values[:min(3, len(values))]
				}
				if listed[call.tool] == nil && call.tool == "bulk_job_launch_create" && source == "built-in" {
					continue
				}
				for _, field := range fields {
					if field != "limit" && call.tool == "ad_hoc_commands_create" {
						continue
					}
					for _, value := range values {
						encoded, _ := json.Marshal(value)
						arguments := fmt.Sprintf(call.arguments, fmt.Sprintf("%q: %s", field, encoded))
						result := client.Call(call.tool, arguments)
						var failure, sent string
						if result.IsError {
							failure = result.Text
						}
						for _, request := range aap.take() {
							if !strings.HasPrefix(request.Line, "GET ") {
								sent = gjson.Get(request.Body, field).Str + gjson.Get(request.Body, "jobs.0."+field).Str
							}
						}
						if !check(value, failure, sent) {
							t.Errorf("%s %s: sent %q; %.200s", call.tool, arguments, sent, failure)
						}
					}
				}
			}
		})
	}
}

var narrowingFields = []string{"limit", "job_tags", "skip_tags"}

func saysHowToWriteIt(_ any, failure, sent string) bool {
	return sent == "" && (strings.Contains(failure, "commas") || strings.Contains(failure, "not a list"))
}

func TestALimitOrTagsThatAnsibleWouldMisreadAreRefused(t *testing.T) {
	eachNarrowedCall(t, narrowingFields, []any{
		"[]", "[db, web]", []any{"db", "web"}, "[ ]", " [] ", `[""]`, `["db", " "]`, `[","]`, `[null]`, `[["db"]]`, ",", " , ", " ", "\t\n", "{}", `""`,
		"['db', 'web']", "[db,web]", "[db]", "[web[0:2]]", `["db", "web",]`, "('db', 'web')", "{'db', 'web'}",
		`"db", "web"`, "db, 'web'", "- db\n- web", []any{}, map[string]any{},
	}, saysHowToWriteIt)
	// Each of these would leave out no host.
	eachNarrowedCall(t, []string{"limit"}, []any{":", "!", "web:!", "all,!db:!canary", `["web:!canary", "db"]`}, saysHowToWriteIt)
	eachNarrowedCall(t, []string{"job_tags", "skip_tags"}, []any{"db\nweb"}, saysHowToWriteIt)
}

func TestAListInJSONTextIsJoined(t *testing.T) {
	eachNarrowedCall(t, narrowingFields, []any{`["db","web"]`, ` [ "db", "web" ]` + "\n"}, func(_ any, failure, sent string) bool {
		return failure == "" && sent == "db,web"
	})
}

func TestRealPatternsAndTagsAreSentAsTheyAre(t *testing.T) {
	unchanged := func(value any, failure, sent string) bool { return failure == "" && sent == value }
	eachNarrowedCall(t, []string{"limit"}, []any{
		"web[0:2]", "web[-1]", "~[dw]eb", `~(web|db)\d+`, "[fe80::1]", "[fe80::1]:22", "[fe80::1],![fe80::2]", "fe80::1",
		"[dw]eb*", "[a-c]*[0-9]", "web:&prod:!canary", "web, !canary,", "web1\nweb2", "@retry.txt", "42",
	}, unchanged)
	eachNarrowedCall(t, []string{"job_tags", "skip_tags"}, []any{"db, web", "role:nginx", "first run", "cis_1.1[a]"}, unchanged)
}

func TestAVariableMayBeNamedLimit(t *testing.T) {
	aap := record(t)
	client := connect(t, aap.URL, published(t)[:1])
	const variables = `{"jobs":[{"limit":"[]"}],"limit":[]}`
	client.OK("hosts_variable_data_partial_update", `{"id": 7, "requestBody": `+variables+`}`)
	if sent := aap.last(t).Body; sent != variables {
		t.Errorf("sent %s", sent)
	}
}

// store makes the recorder answer a path with an object.
func (r *recorder) store(path, object string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.replies[path] = object
}
