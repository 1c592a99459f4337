package aap_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

const activationLog = "activation_instances_logs_list"

func TestAnActivationsLogHasATailAndASearch(t *testing.T) {
	p := recordedPlatform(t)
	client, _ := p.connect("eda." + activationLog)
	for args, want := range map[string][]string{
		``:                                 {"KafkaConnectionError", `"total_lines":129`, `"untrusted"`, "!FAKE"},
		`, "search": "fake-kafka"`:         {`"matches":0`},
		`, "page_size": 1`:                 {"Pulling image", "!Starting"},
		`, "page": "last"`:                 {"KafkaConnectionError"},
		`, "page": "last", "page_size": 4`: {`"start_line":125`},
		`, "tail": 3`:                      {`"start_line":126`, "Terminating", "!Kafka"},
		`, "log": "error", "context": 0`:   {`"matches":2`, "125: ansible_rulebook.engine", "!Waiting"},
		`, "search": "SOURCE ERROR"`:       {`"matches":1`, "124- "},
		`, "start_line": 1, "end_line": 2`: {"Starting Container", "!Pulling"},
		`, "start_line": 9000`:             {"past the end"},
		`, "page": 2, "page_size": 2`:      {`"count":129`, `"next_page":{"page":3`, "is running"},
	} {
		expect(t, client.OK(activationLog, `{"id": 5`+args+`}`), want...)
	}
	expect(t, p.take(), "!log=", "!search=", "!icontains")
	client.Fails(activationLog, `{"id": 5, "page": 3, "search": "a"}`, "start_line")
	client.Fails(activationLog, `{"id": 5, "page": "first"}`, "page must be")
	client.Fails(activationLog, `{"id": 5, "tail": 3, "start_line": 1}`, "not both")
	client.Fails(activationLog, `{"id": 5, "start_line": 5, "end_line": 2}`, "end_line must be above")
	client.Fails(activationLog, `{"id": 99}`, "activations_instances_list")
	p.setLog(5, nil)
	expect(t, client.OK(activationLog, `{"id": 5}`), "The log is empty")
}

func TestAnActivationsLogIsMaskedBeforeItIsSearched(t *testing.T) {
	p := recordedPlatform(t)
	p.edit(api.EDA+"activation-instances/5/", "activation_id", "1")
	lines := make([]string, 998) // so that the key lies across two pages
	lines = append(lines, "-----BEGIN RSA PRIVATE KEY-----")
	for range 5 {
		lines = append(lines, "MIIEFAKE"+strings.Repeat("Ab3x", 14))
	}
	p.setLog(5, append(lines, "-----END RSA PRIVATE KEY-----", "sent FAKE-extra-var-token and FAKE-rulebook-hmac",
		"\x1b[31mtwo\nrows\r\npassword: FAKE-in-a-row\x00\u202e", "last"))
	client, _ := p.connect("eda." + activationLog)
	expect(t, client.OK(activationLog, `{"id": 5, "tail": 6}`), "!FAKE", `!\u001b`, `!\u0000`, "!\u202e", "two rows")
	expect(t, client.OK(activationLog, `{"id": 5, "start_line": 1000, "end_line": 1002}`), "!FAKE")
	expect(t, client.OK(activationLog, `{"id": 5, "search": "last", "context": 0}`), "1007: last")
	expect(t, client.OK(activationLog, `{"id": 5, "search": "FAKE-extra"}`), `"matches":0`, "masked")
	expect(t, client.OK(activationLog, `{"id": 5, "page": 202, "page_size": 5}`), "!FAKE", "sent $masked$")
	// A page of rows may begin inside the key.
	for _, page := range []string{`"page": 200, "page_size": 5`, `"page": 1001, "page_size": 1`} {
		expect(t, client.OK(activationLog, `{"id": 5, `+page+`}`), `"count":1008`, "!FAKE")
	}
}

func TestAHugeLogIsReadOnlyInPart(t *testing.T) {
	p := recordedPlatform(t)
	lines := make([]string, 1_000_000)
	lines[7], lines[999_998] = "an early needle", "a late needle "+strings.Repeat("x ", 100_000)
	p.setLog(5, lines)
	client, _ := p.connect("eda."+activationLog, "eda.diagnose_activation")
	for _, c := range []struct {
		name, args, want string
		most             int
	}{
		{activationLog, `{"id": 5}`, `"total_lines":1000000,"start_line":999800,"end_line":1000000`, 2},
		{activationLog, `{"id": 5, "start_line": 500000, "end_line": 500002}`, `"start_line":500000`, 3},
		{activationLog, `{"id": 5, "search": "needle"}`, "Lines before 950000 were not searched", 52},
		{activationLog, `{"id": 5, "search": "needle", "end_line": 100}`, "7: an early needle", 2},
		{"diagnose_activation", `{"id": 2}`, "names no error", 2},
	} {
		p.take()
		expect(t, client.OK(c.name, c.args), c.want)
		if requests := strings.Count(p.take(), "/logs/"); requests > c.most {
			t.Errorf("%s took %d requests", c.args, requests)
		}
	}
}

func TestEDAsRowsKeepWhatMatters(t *testing.T) {
	p := recordedPlatform(t)
	p.edit(api.EDA+"event-streams/1/", "test_headers",
		scrub.Quote("Content-Type: application/json\nX-Shop: FAKE-hook\n"))
	client, _ := p.connect("eda.audit_rules_actions_list", "eda.audit_rules_list", "eda.audit_rules_events_list",
		"eda.activations_list", "eda.activations_retrieve", "eda.activations_instances_list", "eda.projects_list",
		"eda.event_streams_list", "eda.event_streams_retrieve")
	pages := p.url + "/decisions/"
	expect(t, client.OK("audit_rules_actions_list", `{"id": 1}`),
		`"url":"`+p.url+`/execution/jobs/playbook/3/details/"`)
	expect(t, client.OK("audit_rules_list", `{}`), pages+"rule-audits/2/details")
	expect(t, client.OK("audit_rules_events_list", `{"id": 2}`), "alert: down", "!FAKE")
	expect(t, client.OK("activations_list", `{"status": "failed"}`), pages+"rulebook-activations/3/details",
		"maximum number of restarts. Restart policy is not applicable.")
	expect(t, client.OK("activations_retrieve", `{"id": "Web alerts"}`), pages+"rulebook-activations/1/details",
		"!FAKE")
	expect(t, client.OK("activations_instances_list", `{"id": 2}`), pages+"rulebook-activations/2/history/5/details")
	expect(t, client.OK("projects_list", `{}`), "https://git.example.com/rulebooks.git", "!FAKE")
	expect(t, client.OK("event_streams_list", `{}`), pages+"event-streams/2", "!FAKE-stream", "!FAKE-payload")
	expect(t, client.OK("event_streams_retrieve", `{"id": 1}`), "alert: down", "!FAKE-hook", "!FAKE-payload")

	p.take()
	client.Fails("activations_list", `{"status": "crashed"}`, "workers offline")
	client.Fails("activations_instances_list", `{"id": 2, "status": "failed,error"}`, "one of")
	client.Fails("audit_rules_list", `{"status": "stopped"}`, "successful")
	client.Fails("audit_rules_events_list", `{"id": 2, "payload": "a guess"}`, "masked")
	expect(t, p.take(), "!/api/eda/")
}

func TestEDAsPreviewsNameWhatTheyReach(t *testing.T) {
	p := recordedPlatform(t)
	p.edit(api.EDA+"activations/", "results.0.project_id", "2") // which an ignored filter would list too
	p.set(api.EDA+"event-streams/1/activations/", p.recorded["eda.activations_failed"])
	p.set(api.Gateway+"users/4/", gjson.Get(p.recorded["gateway.users"], "results.3").Raw)
	calls := []struct {
		tool, args string
		want       []string
	}{
		{"eda.projects_destroy", `{"id": 1}`, []string{
			`"Activations that use it","value":"2","items":["Kafka feed","Web alerts"]`, "no project and no rulebook",
			`"Rulebooks deleted with it","value":"2"`,
		}},
		{"eda.eda_credentials_destroy", `{"id": 1, "force": true}`, []string{`["Web alerts"]`, "With force",
			"!Projects"}},
		{"eda.decision_environments_destroy", `{"id": 2}`, []string{`["Kafka feed"]`, "cannot start again"}},
		{"eda.event_streams_destroy", `{"id": 1}`, []string{"Kafka feed", "EDA refuses"}},
		{"eda.activations_destroy", `{"id": 2}`, []string{"Kafka feed", "logs are deleted"}},
		{"eda.activations_create", `{"name": "New", "rulebook_id": 1, "decision_environment_id": 1,
			"organization_id": 1, "eda_credentials": [1]}`, []string{
			`"Rulebook","value":"alerts.yml"`, `"Decision environment","value":"good"`,
			`"Organization","value":"Default"`,
			`"Credential","value":"AAP"`, "starts at once",
		}},
		{"eda.activations_partial_update", `{"id": 1, "decision_environment_id": 2}`, []string{"good (id 1)",
			"crash (id 2)"}},
	}
	tools := []string{"gateway.role_user_assignments_create"}
	for _, c := range calls {
		tools = append(tools, c.tool)
	}
	client, window := p.connect(tools...)
	for _, c := range calls {
		_, shown := asked(t, client, window, strings.TrimPrefix(c.tool, "eda."), c.args)
		expect(t, shown, append(c.want, `!"unknown"`)...)
	}
	for kind, want := range map[string]string{
		"activation": "Web alerts (rulebook activation)", "edacredential": "AAP (credential)",
		"eventstream": "Alertmanager (event stream)", "decisionenvironment": "good (decision environment)",
	} {
		p.set(api.Gateway+"role_definitions/9/",
			fmt.Sprintf(`{"id": 9, "name": "Use", "content_type": "eda.%s"}`, kind))
		_, shown := asked(t, client, window, "role_user_assignments_create",
			`{"role_definition": 9, "user": 4, "object_id": "1"}`)
		expect(t, shown, want, "olive")
	}
}
