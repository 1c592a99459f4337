package aap_test

import (
	"encoding/json"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

// sent is a call, and the request that it must end with.
type sent struct{ name, tool, args, line, body string }

// Tools are called by their config names, since some clash among the five services.
var controllerCalls = []sent{
	{"the default page size is sent", "jobs_list", `{}`, "GET jobs/?order_by=-id&page_size=10", ""},
	{"nulls are left out of a query", "jobs_list", `{"search": null, "page": null, "page_size": null, "name": null}`, "GET jobs/?order_by=-id&page_size=10", ""},
	{"numbers may be text", "jobs_list", `{"page": "2", "page_size": "5"}`, "GET jobs/?order_by=-id&page=2&page_size=5", ""},
	{"lookups are filters", "jobs_list", `{"status": "failed", "created__gte": "2026-08-01", "not__launch_type": "manual", "failed": true}`,
		"GET jobs/?created__gte=2026-08-01&failed=true&not__launch_type=manual&order_by=-id&page_size=10&status=failed", ""},
	{"a filter's text stays text", "hosts_list", `{"name": "a&page=9#b"}`, "GET hosts/?name=a%26page%3D9%23b&page_size=10", ""},
	{"host_filter is sent", "hosts_list", `{"host_filter": "groups__name=web"}`, "GET hosts/?host_filter=groups__name%3Dweb&page_size=10", ""},
	{"a list of values means any of them", "jobs_list", `{"status": "failed,error", "id__in": [1, 2], "order_by": "[\"-id\", \"name\"]"}`,
		"GET jobs/?id__in=1%2C2&order_by=-id%2Cname&page_size=10&status__in=failed%2Cerror", ""},
	{"so it does for any field", "hosts_list", `{"name": ["a", "b"]}`, "GET hosts/?name__in=a%2Cb&page_size=10", ""},
	{"or__ repeats", "jobs_list", `{"or__name": ["a", "b"]}`, "GET jobs/?or__name=a&or__name=b&order_by=-id&page_size=10", ""},
	{"changes are newest first", "hosts_activity_stream_list", `{"id": 1, "order_by": ""}`, "GET hosts/1/activity_stream/?order_by=-id&page_size=10", ""},
	{"so are a template's runs", "projects_project_updates_list", `{"id": 1}`, "GET projects/1/project_updates/?order_by=-id&page_size=10", ""},
	{"a given order stands", "unified_jobs_list", `{"order": "name"}`, "GET unified_jobs/?order=name&page_size=10", ""},
	{"events keep their order", "jobs_job_events_list", `{"id": 1}`, "GET jobs/1/job_events/?page_size=10", ""},
	{"a big id survives", "jobs_retrieve", `{"id": 9007199254740993}`, "GET jobs/9007199254740993/", ""},
	{"a path value is not also a filter", "teams_users_list", `{"id": 3}`, "GET teams/3/users/?page_size=10", ""},
	{"organizations are paged", "organizations_list", `{"name": "Ops"}`, "GET organizations/?name=Ops&page_size=10", ""},
	{"select is not sent", "hosts_retrieve", `{"id": "1", "select": "id,name"}`, "GET hosts/1/", ""},

	{"body fields work at the top level", "job_templates_launch_create", `{"id": "7", "extra_vars": {"v": "1.2"}, "limit": "web1"}`,
		"POST job_templates/7/launch/", `{"extra_vars":{"v":"1.2"},"limit":"web1"}`},
	{"a list of hosts or tags is joined", "job_templates_launch_create", `{"id": 7, "limit": "[\"a\", \"!b\"]", "requestBody": {"skip_tags": "[\"reboot\"]"}}`,
		"POST job_templates/7/launch/", `{"limit":"a,!b","skip_tags":"reboot"}`},
	{"a pattern may start with a bracket", "job_templates_partial_update", `{"id": 7, "limit": "[ab]*"}`, "PATCH job_templates/7/", `{"limit":"[ab]*"}`},
	{"requestBody may be JSON text", "job_templates_launch_create", `{"id": 7, "requestBody": "{\"limit\": \"web1\", \"verbosity\": \"2\"}"}`,
		"POST job_templates/7/launch/", `{"limit":"web1","verbosity":2}`},
	{"fields may be split, or given twice alike", "hosts_create", `{"name": "web1", "inventory": "2", "requestBody": {"inventory": 2, "enabled": false}}`,
		"POST hosts/", `{"enabled":false,"inventory":2,"name":"web1"}`},
	{"no default is added, and a null stays", "job_templates_partial_update", `{"id": 7, "inventory": null}`, "PATCH job_templates/7/", `{"inventory":null}`},
	{"variables may be JSON text", "job_templates_launch_create", `{"id": 7, "extra_vars": "{\"n\": 9007199254740993}"}`,
		"POST job_templates/7/launch/", `{"extra_vars":{"n":9007199254740993}}`},
	{"variables may be YAML text", "workflow_job_templates_launch_create", `{"id": 7, "extra_vars": "---\r\na: yes\r\nb: [1]\r\n"}`,
		"POST workflow_job_templates/7/launch/", `{"extra_vars":{"a":true,"b":[1]}}`},
	{"a schedule's variables are an object", "schedules_partial_update", `{"id": 7, "extra_data": "a: 1"}`, "PATCH schedules/7/", `{"extra_data":{"a":1}}`},
	{"stored variables are text", "hosts_partial_update", `{"id": 7, "variables": {"a": 1}}`, "PATCH hosts/7/", `{"variables":"{\"a\":1}"}`},
	{"stored text keeps its comments", "job_templates_partial_update", `{"id": 7, "extra_vars": "a: 1 # why"}`, "PATCH job_templates/7/", `{"extra_vars":"a: 1 # why"}`},
	{"a bulk row's variables are text", "bulk_host_create_create", `{"inventory": 2, "hosts": [{"name": "a", "variables": {"b": 1}}]}`,
		"POST bulk/host_create/", `{"hosts":[{"name":"a","variables":"{\"b\":1}"}],"inventory":2}`},
	{"a sub-list takes an id", "job_templates_credentials_create", `{"id": 7, "requestBody": {"id": 3}}`, "POST job_templates/7/credentials/", `{"id":3}`},
	{"a sub-list still creates", "inventories_hosts_create", `{"id": 7, "name": "web1"}`, "POST inventories/7/hosts/", `{"name":"web1"}`},
	{"a template has a callback key", "job_templates_partial_update", `{"id": 7, "host_config_key": "k"}`, "PATCH job_templates/7/", `{"host_config_key":"k"}`},
	{"a role grant takes an id", "users_roles_create", `{"id": 7, "requestBody": {"id": "3"}}`, "POST users/7/roles/", `{"id":3}`},
	{"a sub-list detaches", "organizations_instance_groups_create", `{"id": 7, "disassociate": true, "requestBody": {"id": 3}}`,
		"POST organizations/7/instance_groups/", `{"disassociate":true,"id":3}`},
	{"the parent is not asked for twice", "hosts_ad_hoc_commands_create", `{"id": 7, "credential": 1, "module_name": "ping"}`,
		"POST hosts/7/ad_hoc_commands/", `{"credential":1,"module_name":"ping"}`},
	{"a survey has a body", "job_templates_survey_spec_create", `{"id": 7, "name": "", "description": "", "spec": [{"question_name": "N", "variable": "n", "type": "integer", "required": true, "default": 1}]}`,
		"POST job_templates/7/survey_spec/", `{"description":"","name":"","spec":[{"default":1,"question_name":"N","required":true,"type":"integer","variable":"n"}]}`},
	{"a credential test has a body", "credentials_test_create", `{"id": 7, "metadata": {"path": "a"}}`, "POST credentials/7/test/", `{"metadata":{"path":"a"}}`},
	{"a subscription has a body", "config_create", `{"manifest": "UEs="}`, "POST config/", `{"manifest":"UEs="}`},
	{"an organization has a body", "organizations_create", `{"name": "Ops"}`, "POST organizations/", `{"name":"Ops"}`},
	{"messages are an object", "notification_templates_partial_update", `{"id": 7, "messages": {"error": {"message": "m"}}}`,
		"PATCH notification_templates/7/", `{"messages":{"error":{"message":"m"}}}`},
	{"launch passwords are an object", "jobs_relaunch_create", `{"id": 7, "credential_passwords": {"ssh_password": "p"}}`,
		"POST jobs/7/relaunch/", `{"credential_passwords":{"ssh_password":"p"}}`},
	{"an empty body is none", "jobs_cancel_create", `{"id": 7, "requestBody": {}}`, "POST jobs/7/cancel/", ""},
}

var otherCalls = []sent{
	{"a path value is not also a filter", "gateway.teams_users_list", `{"id": 3}`, "GET /api/gateway/v1/teams/3/users/?page_size=10", ""},
	{"an id may be a UUID", "gateway.role_user_access_list", `{"model_name": "shared.team", "id": "0b1c2d3e-0000-4000-8000-00000000000a"}`,
		"GET /api/gateway/v1/role_user_access/shared.team/0b1c2d3e-0000-4000-8000-00000000000a/?page_size=10", ""},
	{"a path value is escaped", "gateway.settings_getter", `{"category_slug": "a b?c#d%2F"}`, "GET /api/gateway/v1/settings/a%20b%3Fc%23d%252F/", ""},
	{"lists repeat their key", "galaxy.ansible_search_collection_versions_get", `{"repository_name": ["published", "validated"], "fields": ["a", "b"]}`,
		"GET /api/galaxy/v3/plugin/ansible/search/collection-versions/?fields=a&fields=b&limit=10&repository_name=published&repository_name=validated", ""},
	{"or are joined where the document says so", "galaxy.ansible_content_collections_index", `{"distro_base_path": "published", "ordering": ["name", "-pk"]}`,
		"GET /api/galaxy/v3/plugin/ansible/content/published/collections/index/?limit=10&ordering=name%2C-pk", ""},
	{"an image's name is one segment", "galaxy.execution_environments_repositories_get_base_path", `{"base_path": "ops/ee"}`,
		"GET /api/galaxy/v3/plugin/execution-environments/repositories/ops%2Fee/", ""},
	{"a write may have a query", "eda.activations_restart_create", `{"id": 7, "force": true}`, "POST /api/eda/v1/activations/7/restart/?force=true", ""},
	{"a name is in the path and the body", "galaxy.namespaces_patch", `{"name": "old", "requestBody": {"name": "new"}}`, "PATCH /api/galaxy/v3/namespaces/old/", `{"name":"new"}`},
	{"variable_data is the variables", "controller.hosts_variable_data_update", `{"id": 7, "requestBody": {"a": 1}}`, "PUT hosts/7/variable_data/", `{"a":1}`},
	{"without the document's wrapper", "controller.groups_variable_data_partial_update", `{"id": 7, "requestBody": {"variables": "a: 1"}}`, "PATCH groups/7/variable_data/", `{"a":1}`},
	{"an undeclared body is sent", "controller.job_templates_callback_create", `{"id": 7, "requestBody": {"a": 1}}`, "POST job_templates/7/callback/", `{"a":1}`},
}

func TestArgumentsBecomeTheRequest(t *testing.T) {
	for source, services := range sources {
		instance := record(t)
		client := connect(t, instance.URL, services(t))
		calls := slices.Clone(controllerCalls)
		for i := range calls {
			calls[i].tool = "controller." + calls[i].tool
		}
		if source == "published" {
			calls = append(calls, otherCalls...)
		}
		for _, c := range calls {
			t.Run(source+"/"+c.name, func(t *testing.T) {
				instance.all()
				if result := client.Call(c.tool, c.args); result.IsError {
					t.Fatal(result.Text)
				}
				if got := instance.last(t); got.Line != c.line || got.Body != c.body {
					t.Errorf("got  %s %s\nwant %s %s", got.Line, got.Body, c.line, c.body)
				}
			})
		}
	}
}

func TestBadArgumentsAreRefusedWithNothingSent(t *testing.T) {
	instance := record(t)
	client := connect(t, instance.URL, published(t))
	for _, c := range [][]string{ // the tool, its arguments, and words of the error
		{"jobs_retrieve", `{}`, "missing", "id (required)"},
		{"jobs_retrieve", `{"id": null}`, "missing"},
		{"jobs_retrieve", `{"id": 0}`, "ids start at 1"},
		{"jobs_retrieve", `{"id": ""}`, "empty"},
		{"jobs_retrieve", `{"id": 4, "verbose": true}`, "verbose", "Accepted"},
		{"jobs_list", `{"page_size": 5000}`, "at most 200"},
		{"jobs_list", `{"page_size": "many"}`, "number"},
		{"jobs_list", `{"stauts": "failed"}`, "stauts", "status", "name__icontains"},
		{"jobs_list", `{"status": "failure"}`, "failed, error"},
		{"jobs_list", `{"limit": 5}`, "page_size"},
		{"jobs_list", `{"host_filter": "name=a"}`, "hosts_list"},
		{"jobs_list", `{"id__in": []}`, "empty list"},
		{"jobs_list", `{"name__in": ["a,b", "c"]}`, "comma"},
		{"jobs_list", `{"name": {"a": 1}}`, "must be text"},
		{"jobs_list", `{"search": "[\"a\", \"b\"]"}`, "one text"},
		{"job_templates_launch_create", `{"id": 7, "skip_tags": "[\"a\", 1]"}`, "commas"},
		{"jobs_list", `{"a&b__c": 1}`, "unknown"},
		{"jobs_list", `{"requestBody": {"status": "failed"}}`, "unknown"},
		{"hosts_list", `{"variables__contains": "pass"}`, "masked"},
		{"job_templates_list", `{"role_level": "l2"}`, "execute_role"},
		{"eda.activations_list", `{"name__icontains": "a"}`, "unknown", "Accepted"},
		{"controller.settings_retrieve", `{"category_slug": "../tokens"}`, "one part of a path"},
		{"controller.settings_retrieve", `{"category_slug": ".."}`, "one part of a path"},
		{"execution_environments_repositories_get_base_path", `{"base_path": "a/../b"}`, "one part of a path"},
		{"execution_environments_repositories_get_base_path", `{"base_path": "a/_content"}`, "one part of a path"},
		{"controller.role_user_access_list", `{"model_name": "awx.inventory", "id": "../x"}`, "whole number"},
		{"job_templates_launch_create", `{"id": 7, "limits": "web1"}`, "limits", "limit,"},
		{"job_templates_launch_create", `{"id": 7, "requestBody": {"limits": "web1"}}`, "limits", "limit,"},
		{"job_templates_launch_create", `{"id": 7, "limit": "a", "requestBody": {"limit": "b"}}`, "both"},
		{"job_templates_launch_create", `{"id": 7, "job_type": "dry"}`, "check"},
		{"job_templates_launch_create", `{"id": 7, "requestBody": "limit=a"}`, "must be an object"},
		{"job_templates_launch_create", `{"id": 7, "extra_vars": "a=1"}`, "map names to values"},
		{"job_templates_launch_create", `{"id": 7, "extra_vars": "a: ["}`, "neither JSON nor YAML"},
		{"hosts_create", `{"name": "web1"}`, "inventory"},
		{"hosts_destroy", `{"id": 7, "force": true}`, "force"},
		{"jobs_cancel_create", `{"id": 7, "requestBody": {"reason": "x"}}`, "takes no requestBody"},
		{"projects_update_create", `{"id": 7, "scm_branch": "main"}`, "scm_branch"},
		{"hosts_variable_data_update", `{"id": 7}`, "missing"},
		{"job_templates_credentials_create", `{"id": 7}`, "requestBody.id"},
		{"groups_hosts_create", `{"id": 7, "name": "web1", "disassociate": true}`, "requestBody.id"},
		{"groups_hosts_create", `{"id": 7, "requestBody": {"id": 1, "name": "web1"}}`, "ignores every other field"},
		{"groups_hosts_create", `{"id": 7, "requestBody": {"id": 1, "remove": true}}`, "remove", "disassociate"},
		{"artifacts_collections_post", `{"requestBody": "abc"}`, "must be an object"},
		{"artifacts_collections_post", `{"file": "base64:!"}`, "base64"},
	} {
		instance.all()
		client.Fails(c[0], c[1], c[2:]...)
		if calls := instance.take(); len(calls) > 0 {
			t.Errorf("%s %s sent %s", c[0], c[1], calls[0].Line)
		}
	}
}

// AAP detaches on any value of the key.
func TestOnlyTrueDisassociates(t *testing.T) {
	instance := record(t)
	client := connect(t, instance.URL, builtIn(t))
	args := func(value string) string { return `{"id": 7, "requestBody": {"id": 3, "disassociate": ` + value + `}}` }
	for _, value := range []string{`false`, `null`} {
		client.OK("groups_hosts_create", args(value))
		if got := instance.last(t).Body; got != `{"id":3}` {
			t.Errorf("%s sent %s", value, got)
		}
	}
	for _, value := range []string{`0`, `"no"`, `""`} {
		client.Fails("groups_hosts_create", args(value), "any other value as true")
	}
}

func TestIDCannotLeaveItsPath(t *testing.T) {
	replay := testenv.StartReplay(t, "gateway")
	client := connect(t, replay.URL, published(t))
	for name, id := range map[string]string{
		"gateway.teams_destroy": "../organizations/1",
		"jobs_retrieve":         "../job_templates/7/webhook_key",
		"jobs_cancel_create":    "../../../gateway/v1/tokens/#",
	} {
		replay.Take()
		client.Fails(name, `{"id": "`+id+`"}`, "is named")
		for _, r := range replay.Take() {
			if r.Method != http.MethodGet || strings.Contains(r.Path, "organizations") || strings.Contains(r.Path, "webhook_key") || strings.Contains(r.Path, "tokens") {
				t.Errorf("%s sent %s %s", name, r.Method, r.Path)
			}
		}
	}
}

func TestNameStandsForAnID(t *testing.T) {
	replay := testenv.StartReplay(t, "awx")
	client := connect(t, replay.URL, builtIn(t))
	for _, c := range [][3]string{
		{"job_templates_retrieve", `{"id": "Deploy shop", "select": ["name"]}`, `"name":"Deploy shop"`},
		{"users_retrieve", `{"id": "olive"}`, `"username":"olive"`},
	} {
		if got := client.OK(c[0], c[1]); !strings.Contains(got, c[2]) {
			t.Errorf("%s %s gave %.200s", c[0], c[1], got)
		}
	}
	client.Fails("jobs_retrieve", `{"id": "Deploy shop"}`, "several", "one: id 28", "id 4", "failed")
	client.Fails("job_templates_retrieve", `{"id": "Deploy"}`, "none of the job_templates")
	client.Fails("activity_stream_retrieve", `{"id": "latest"}`, "whole number")
	client.Fails("jobs_list", `{"title__icontains": "a"}`, "400", "Accepted")
}

func TestNamesInBodiesFiltersAndOtherServices(t *testing.T) {
	instance := record(t)
	maps.Copy(instance.replies, map[string]string{
		"/api/controller/v2/inventories/":           `{"results": [{"id": 2, "name": "Prod"}]}`,
		"/api/controller/v2/credentials/":           `{"results": [{"id": 5, "name": "SSH"}]}`,
		"/api/controller/v2/unified_job_templates/": `{"results": [{"id": 4, "name": "Patch", "type": "job_template"}]}`,
		"/api/eda/v1/activations/":                  `{"results": [{"id": 8, "name": "alerts-old"}, {"id": 9, "name": "alerts"}]}`,
		"/api/controller/v2/hosts/": `{"results": [{"id": 1, "name": "web", "summary_fields": {"inventory": {"name": "Prod"}}},
			{"id": 6, "name": "web", "summary_fields": {"inventory": {"name": "Test"}}}]}`,
		"/api/controller/v2/job_templates/?name=Patch+%232&order_by=-id&organization__name=Default&page_size=200": `{"results": [{"id": 4, "name": "Patch #2"}]}`,
	})
	client := connect(t, instance.URL, published(t))
	for _, c := range []sent{
		{"", "job_templates_retrieve", `{"id": "Patch #2++Default"}`, "GET job_templates/4/", ""},
		{"", "groups_list", `{"inventory": "Prod"}`, "GET groups/?inventory=2&page_size=10", ""},
		{"", "job_templates_launch_create", `{"id": 7, "inventory": "Prod", "credentials": ["SSH", 3]}`, "POST job_templates/7/launch/", `{"credentials":[5,3],"inventory":2}`},
		{"", "job_templates_credentials_create", `{"id": 7, "requestBody": {"id": "SSH"}}`, "POST job_templates/7/credentials/", `{"id":5}`},
		{"", "bulk_job_launch_create", `{"jobs": [{"unified_job_template": "Patch", "credentials": ["SSH"], "extra_data": {"inventory": "Prod"}}]}`,
			"POST bulk/job_launch/", `{"jobs":[{"credentials":[5],"extra_data":{"inventory":"Prod"},"unified_job_template":4}]}`},
		{"", "activations_retrieve", `{"id": "alerts"}`, "GET /api/eda/v1/activations/9/", ""},
	} {
		client.OK(c.tool, c.args)
		if got := instance.last(t); got.Line != c.line || got.Body != c.body {
			t.Errorf("%s: got %s %s", c.tool, got.Line, got.Body)
		}
	}
	client.Fails("job_templates_launch_create", `{"id": 7, "credentials": [`+strings.Repeat(`"SSH",`, 25)+`"SSH"]}`, "at most 25 names")
	client.Fails("bulk_host_delete_create", `{"hosts": [2, "web"]}`, "several")
	instance.all()
	client.Fails("hosts_destroy", `{"id": "web"}`, "several", "id 1", "Prod", "id 6", "Test")
	if calls := instance.take(); len(calls) != 1 {
		t.Errorf("an ambiguous name led to %v", calls)
	}
}

func TestUploadIsMultipart(t *testing.T) {
	instance := record(t)
	connect(t, instance.URL, published(t)).OK("artifacts_collections_post", `{"file": "base64:AAEC", "file_name": "a-b-1.0.0.tar.gz", "sha256": "abc"}`)
	upload := instance.last(t)
	_, params, _ := mime.ParseMediaType(upload.Header.Get("Content-Type"))
	got := map[string]string{}
	for form := multipart.NewReader(strings.NewReader(upload.Body), params["boundary"]); ; {
		part, err := form.NextPart()
		if err != nil {
			break
		}
		content, _ := io.ReadAll(part)
		got[part.FormName()+" "+part.FileName()] = string(content)
	}
	if diff := cmp.Diff(map[string]string{"file a-b-1.0.0.tar.gz": "\x00\x01\x02", "sha256 ": "abc"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestBodiesThatAreNoJSONObject(t *testing.T) {
	instance := record(t)
	client := connect(t, instance.URL, written(t, "eda", `
openapi: 3.0.3
paths:
  /text/: {post: {operationId: text, requestBody: {content: {text/plain: {}}}}}
  /list/: {post: {operationId: list, requestBody: {content: {application/json: {schema: {items: {type: integer}}}}}}}
  /form/: {post: {operationId: form, requestBody: {content: {application/x-www-form-urlencoded: {schema: {properties: {a: {type: string}}}}}}}}`))
	for name, c := range map[string][3]string{
		"text": {`"a \"b\""`, "text/plain", `a "b"`},
		"list": {`[1, "2"]`, "application/json", `[1,2]`},
		"form": {`{"a": "b&c"}`, "application/x-www-form-urlencoded", "a=b%26c"},
	} {
		client.OK(name, `{"requestBody": `+c[0]+`}`)
		if got := instance.last(t); got.Header.Get("Content-Type") != c[1] || got.Body != c[2] {
			t.Errorf("%s: got %s %s", name, got.Header.Get("Content-Type"), got.Body)
		}
	}
}

func TestOnePlainCallIsOneRequest(t *testing.T) {
	instance := record(t)
	client := connect(t, instance.URL, builtIn(t))
	got := client.OK("jobs_retrieve", `{"id": 7, "select": ["ask_limit_on_launch"]}`)
	if calls := instance.take(); len(calls) != 1 {
		t.Errorf("sent %v", calls)
	}
	if !json.Valid([]byte(got)) || !strings.Contains(got, "ask_limit_on_launch") || strings.Contains(got, "ask_tags_on_launch") {
		t.Errorf("select gave %s", got)
	}
}

func TestDocumentationSearchWorksWithWritesOff(t *testing.T) {
	client := serve(t, sample(t, record(t).URL, false)).Connect("/mcp", testenv.Token)
	client.OK("aap_rag_search", `{"query": "how do I install it?"}`)
	client.Fails("job_templates_launch_create", `{"id": 7}`, "off")
}
