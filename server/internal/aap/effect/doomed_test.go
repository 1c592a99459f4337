package effect_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/internal/demo"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

// recordedBody is what a real AWX answered in the recording of that name.
func recordedBody(t *testing.T, file, name string) string {
	t.Helper()
	data, err := os.ReadFile(testenv.Shared(t, "awx/recordings/"+file+".jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	body := gjson.GetBytes(data, fmt.Sprintf(`..#(name==%q).response.body`, name))
	if !body.Exists() {
		t.Fatalf("%s has no recording %s", file, name)
	}
	return body.Raw
}

func TestAUserWhoMayOnlyExecuteSeesWhatTheTemplateSays(t *testing.T) {
	template := recordedBody(t, "secrets", "host_config_key.olive")
	a := recorded(t, map[string]any{
		"GET job_templates/8/":      template,
		"GET inventories/2/":        http.StatusForbidden,
		"GET inventories/2/script/": http.StatusForbidden,
		"GET inventory_sources/":    list(),
		"GET projects/6/":           http.StatusForbidden,
	})
	shown := shownFor(t, a, "job_templates_launch_create", `{"id":8}`)
	contains(t, "a launch", shown, "Inventory: Staging\n", "Hosts: up to 2\n", "Branch: the project's own", "unknown: Which hosts")
	if strings.Count(shown, "unknown:") != 1 {
		t.Errorf("more is unknown than the hosts:\n%s", shown)
	}
	contains(t, "a step", shownFor(t, a, "workflow_job_templates_launch_create", `{"id":29}`),
		"Check web tier (ok.yml), real run on up to 2 hosts in Staging")

	a.set("GET job_templates/8/", strings.NewReplacer(`"has_inventory_sources": false`, `"has_inventory_sources":true`,
		`"has_inventory_sources":false`, `"has_inventory_sources":true`).Replace(template))
	contains(t, "with hidden sources", shownFor(t, a, "job_templates_launch_create", `{"id":8}`),
		"unknown: Whether the inventory syncs first", "Hosts: up to 2 for now")
}

func TestWhatIsSureToFailIsRefusedBeforeAsking(t *testing.T) {
	const barred = `{"summary_fields":{"user_capabilities":{"start":false,"edit":false,"delete":false}}}`
	vault := func(id int, name string) string {
		return fmt.Sprintf(`{"id":%d,"credential_type":3,"kind":"vault","inputs":{"vault_id":%q}}`, id, name)
	}
	a := recorded(t, map[string]any{
		"GET job_templates/8/":               recordedBody(t, "errors", "200.read_scope_token_capabilities"),
		"GET job_templates/9/":               gjson.Get(recordedBody(t, "errors", "200.list_as_operator"), "results.#(id==9)").Raw,
		"GET job_templates/15/":              barred,
		"GET job_templates/37/":              http.StatusInternalServerError,
		"GET workflow_job_templates/29/":     barred,
		"GET workflow_jobs/37/":              barred,
		"GET jobs/4/":                        barred,
		"GET ad_hoc_commands/45/":            `{"id":45,"module_name":"ping","inventory":null}`,
		"GET ad_hoc_commands/46/":            `{"id":46,"module_name":"ping","inventory":1}`,
		"POST ad_hoc_commands/45/relaunch/":  `{}`,
		"POST ad_hoc_commands/46/relaunch/":  `{}`,
		"GET hosts/1/":                       barred,
		"GET inventories/1/":                 barred,
		"GET schedules/6/":                   `{"summary_fields":{"unified_job_template":{"id":21,"unified_job_type":"job"}}}`,
		"GET credentials/5/":                 `{"id":5,"credential_type":1,"kind":"ssh"}`,
		"GET credentials/7/":                 vault(7, "dev"),
		"GET credentials/8/":                 vault(8, "prod"),
		"GET credentials/9/":                 vault(9, "prod"),
		"GET credentials/10/":                http.StatusForbidden,
		"GET job_templates/22/credentials/":  list(vault(8, "prod")),
		"GET job_templates/24/launch/":       `{"ask_credential_on_launch":true,"defaults":{"credentials":[{"id":2}]}}`,
		"POST job_templates/24/launch/":      `{}`,
		"POST job_templates/22/launch/":      `{}`,
		"POST job_templates/22/credentials/": `{}`,
		"POST job_templates/23/credentials/": `{}`,
	})
	const (
		launch   = "job_templates_launch_create"
		schedule = "job_templates_schedules_create"
		attach   = "job_templates_credentials_create"
		asked    = ""
	)
	cases := []struct{ tool, arguments, refusal string }{
		{launch, `{"id":8}`, "read scope"},
		{launch, `{"id":9}`, "lacks the role"},
		{launch, `{"id":15}`, "lacks a project"},
		{launch, `{"id":37}`, asked},
		{"workflow_job_templates_launch_create", `{"id":29}`, "cannot start the workflow"},
		{"jobs_relaunch_create", `{"id":4}`, "cannot start the job"},
		{"workflow_jobs_relaunch_create", `{"id":37}`, asked}, // AWX says no for a sliced job, and then allows it
		{"ad_hoc_commands_relaunch_create", `{"id":45}`, "inventory was deleted"},
		{"ad_hoc_commands_relaunch_create", `{"id":46}`, asked},
		{"hosts_partial_update", `{"id":1,"enabled":false}`, "cannot change the host"},
		{"hosts_destroy", `{"id":1}`, "cannot change the host"},
		{"inventories_destroy", `{"id":1}`, asked}, // a role can allow this alone

		{schedule, `{"id":9,"name":"a","rrule":"R"}`, "lacks the role"},
		{schedule, `{"id":21,"name":"a","rrule":"R"}`, "one of ["},
		{schedule, `{"id":21,"name":"a","rrule":"R","extra_data":{"env":"staging"}}`, "db_password"},
		{schedule, `{"id":21,"name":"a","rrule":"R","extra_data":{"env":"staging","db_password":"x"}}`, asked},
		{"schedules_partial_update", `{"id":6,"extra_data":{"env":"staging"}}`, "db_password"},
		{"schedules_partial_update", `{"id":6,"enabled":false}`, asked},
		{"workflow_job_templates_workflow_nodes_create", `{"id":31,"unified_job_template":21}`, asked},

		{attach, `{"id":23,"requestBody":{"id":5}}`, "3 and 5 are both of the type"},
		{attach, `{"id":23,"requestBody":{"id":3}}`, "already"},
		{attach, `{"id":23,"requestBody":{"id":3,"disassociate":true}}`, asked},
		{attach, `{"id":23,"requestBody":{"id":4}}`, asked},
		{attach, `{"id":23,"requestBody":{"id":10}}`, asked},
		{attach, `{"id":22,"requestBody":{"id":7}}`, asked},
		{attach, `{"id":22,"requestBody":{"id":9}}`, "8 and 9"},
		{launch, `{"id":22,"credentials":[2,5]}`, "2 and 5"},
		{launch, `{"id":22,"credentials":[2,2,7,8,10]}`, asked},
		{launch, `{"id":24,"credentials":[2,5]}`, asked}, // the new one replaces the template's
	}
	var tools []string
	for _, c := range cases {
		tools = append(tools, c.tool)
	}
	window := &servertest.Window{}
	_, client := connect(t, a, window, tools...)
	for _, c := range cases {
		result := client.Call(c.tool, c.arguments)
		questions, _ := window.Take()
		if passed := len(questions) == 1 && a.writes() != ""; passed != (c.refusal == asked) {
			t.Errorf("%s %s asked %d times: %s", c.tool, c.arguments, len(questions), result.Text)
		} else if !passed {
			contains(t, c.tool+c.arguments, result.Text, c.refusal, "Nothing was changed")
		}
	}
}

func TestAPlainLaunchReadsNothingTwiceAndUnaskedOnlyItsPrompts(t *testing.T) {
	a := recorded(t, nil)
	// When it asks, it reads six things before Allow and again after it.
	for window, want := range map[*servertest.Window]int{nil: 1, {}: 12} {
		_, client := connect(t, a, window, "job_templates_launch_create")
		client.OK("job_templates_launch_create", `{"id":8}`)
		a.take()
		client.OK("job_templates_launch_create", `{"id":8}`)
		if requests := a.take(); len(requests) != want+1 {
			t.Errorf("with the window %v, the requests were %q", window, requests)
		}
	}
}

func TestAReadTokenOfTheDemoIsRefusedBeforeAsking(t *testing.T) {
	aap := httptest.NewServer(demo.Handler())
	t.Cleanup(aap.Close)
	client, _ := rest.New(rest.Options{})
	made, err := client.Do(t.Context(), rest.Request{
		Method: http.MethodPost, URL: aap.URL + "/api/v2/tokens/", Token: demo.Token, Body: []byte(`{"scope":"read"}`),
	})
	if err != nil {
		t.Fatal(err)
	}
	window := &servertest.Window{}
	s := servertest.Start(t, server.Options{
		Settings: servertest.Settings(aap.URL, "controller.hosts_destroy"), Approver: window,
		Tokens: server.Tokens{AAP: gjson.GetBytes(made.Body, "token").Str},
	})
	s.Connect("/mcp", servertest.Key).Fails("hosts_destroy", `{"id":1}`, "read scope")
	if asked, _ := window.Take(); len(asked) > 0 {
		t.Errorf("asked %d times", len(asked))
	}
}
