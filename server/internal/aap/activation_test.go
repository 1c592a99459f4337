package aap_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

// The recorded activations.
const (
	webAlerts = api.EDA + "activations/1/"
	kafkaFeed = api.EDA + "activations/2/"
)

// awaitTool waits until the instance's own documents are loaded.
func awaitTool(t *testing.T, client *servertest.Client, name string) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); client.Listed()[name] == nil; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s is not listed", name)
		}
	}
}

// diagnoser gives a function that diagnoses an activation, and checks what holds for every diagnosis.
func diagnoser(t *testing.T, p *platform) func(id string, want ...string) string {
	client, _ := p.connect("eda.diagnose_activation")
	return func(id string, want ...string) string {
		t.Helper()
		text := client.OK("diagnose_activation", `{"id": `+id+`}`)
		if len(text) > 4000 || !gjson.Valid(text) {
			t.Errorf("%d bytes: %s", len(text), text)
		}
		expect(t, text, append(want, `"untrusted"`, `"link":"`+p.url+"/decisions/rulebook-activations/")...)
		return text
	}
}

func TestAFailedActivationIsGivenItsReason(t *testing.T) {
	p := recordedPlatform(t)
	diagnose := diagnoser(t, p)
	text := diagnose(`"Kafka feed"`, `"status":"failed"`, `"restart_coming":false`,
		"activation_instances_logs_list with id 5")
	expect(t, gjson.Get(text, "reason").Str, "KafkaConnectionError", "Terminating", "!Waiting", "!Restart policy")
	expect(t, text, "as svc with $masked$", "!FAKE")
	p.take()
	diagnose("3", `"reason":"Activation 3 failed to start. Reason: Image registry.example.com/de-missing:1 not found`)
	expect(t, p.take(), "!/logs/")

	announced := gjson.Get(p.recorded["eda.activation_crashed"], "instances.1.status_message").Raw
	p.edit(kafkaFeed, "status_message", announced)
	diagnose("2", `"restart_coming":true`, "!activations_restart_create")
	p.edit(kafkaFeed, "is_enabled", "false")
	diagnose("2", `"restart_coming":false`, "activations_enable_create")

	p.setLog(5, nil)
	diagnose("2", "Its log is empty", "exited with code 1")
	p.edit(kafkaFeed, "instances.0.id", "404")
	diagnose("2", "The log could not be read: EDA answered 404", "exited with code 1")
	p.edit(kafkaFeed, "instances", "[]", "rulebook", "null", "project.id", "2")
	diagnose("2", "no longer in its project", `"import_state":"failed"`, "Failed to connect to 127.0.0.1", "!FAKE")
}

func TestAnActivationThatRunsSaysWhyARuleDidNotFire(t *testing.T) {
	p := recordedPlatform(t)
	diagnose := diagnoser(t, p)
	diagnose("1", "It is starting", `"failed_at":"2026-12-26T09:01:05`, "Liveness check",
		`"events":{"processed":9,"matched":2`,
		`"rules_fired":[{"name":"Restart web","times":2,"failed":1`,
		`{"name":"Disk full","condition":"event.payload.alert`,
		"Job template Restart in organization Default does not exist", "!FAKE")

	p.edit(webAlerts, "status", `"running"`, "instances.1.status", `"stopped"`, "project.git_hash", `"abc"`,
		"event_streams", "["+p.recorded["eda.event_stream"]+"]")
	job := gjson.Get(p.recorded["eda.audit_actions_ok"], "results.0.url").Raw
	p.edit(api.EDA+"audit-rules/2/actions/", "results.0.url", job, "results.0.status_message", "null")
	diagnose("1", "It runs.", "in test mode", `"events_received":1`, `"job":3`, "diagnose_job",
		"another revision", "!FAKE")
	p.edit(api.EDA+"audit-rules/2/actions/", "results.0.url", `"https://other.example.com/#/jobs/playbook/3/details"`)
	diagnose("1", "unrelated job", "!diagnose_job")

	// The recorded EDA ignores the filter, and so gives this one the firings of another.
	p.edit(kafkaFeed, "status", `"running"`, "instances.0.status", `"running"`, "skip_audit_events", "true")
	diagnose("2", "No firing", "not yet reported", "skip_audit_events", "exited with code 1", "!Restart web")
	p.edit(webAlerts, "ruleset_stats", scrub.Quote("A: {eventsProcessed: 0}"))
	diagnose("1", "no event has reached")
	p.edit(webAlerts, "ruleset_stats", scrub.Quote("A: {eventsProcessed: 3}\nB: {eventsProcessed: 1}"))
	diagnose("1", "none has matched", `"processed":4`)

	p.set(webAlerts, p.recorded["eda.activation.after_project_deleted"])
	diagnose("1", "Its project was deleted")
	p.set(webAlerts, p.recorded["eda.activation.create.Web_alerts"])
	diagnose("1", "It is pending", "Wait for a worker")
	p.edit(webAlerts, "status", `"stopped"`, "is_enabled", "false")
	diagnose("1", "activations_enable_create")
}

func TestAnEDAThatFiltersItsAuditIsAskedForEachStart(t *testing.T) {
	p := recordedPlatform(t)
	p.set(api.EDA+"audit-rules/?activation_instance_id=15&page_size=200", `{"results": []}`)
	diagnoser(t, p)("1", `"times":2`)
	expect(t, p.take(), "activation_instance_id=1&", "!audit-rules/?page=")
}

func TestADiagnosisStaysSmallAndClean(t *testing.T) {
	p := recordedPlatform(t)
	noisy := func(i int) string {
		return fmt.Sprintf("%c error \x1b[2J\u202e FAKE-extra-var-token password=FAKE-other ", 'a'+i) +
			strings.Repeat("\"語<", 500)
	}
	var lines, firings, streams []string
	for i := range 26 {
		text := scrub.Quote(noisy(i))
		lines = append(lines, noisy(i))
		streams = append(streams, `{"id": 1, "name": `+text+`, "test_error_message": `+text+`}`)
		firings = append(firings, `{"id": 2, "status": "failed", "activation_instance": {"id": 1}, "name": `+text+`}`)
	}
	text := scrub.Quote(noisy(0))
	p.setLog(1, lines)
	p.edit(api.EDA+"audit-rules/", "results", "["+strings.Join(firings, ",")+"]")
	p.edit(api.EDA+"audit-rules/2/actions/", "results.0.status_message", text, "results.0.url", text)
	p.edit(webAlerts, "name", text, "status_message", text, "event_streams", "["+strings.Join(streams, ",")+"]")
	diagnoser(t, p)("1", "Left out to fit", "failed_actions", "!FAKE", `!\u001b`, "!\u202e")
}

func TestADiagnosisNeedsAnActivation(t *testing.T) {
	p := recordedPlatform(t)
	p.set(api.EDA+"activations/7/", `{"results": []}`)
	client, _ := p.connect("eda.diagnose_activation")
	for args, want := range map[string]string{
		`{"id": 99}`: "activations_list", `{"id": "Kafka"}`: "must match exactly",
		`{"id": "../users/1"}`: "must match exactly",
		`{"id": ""}`:           "id", `{}`: "id", `{"id": [1]}`: "id", `{"id": 7}`: "not what was expected",
	} {
		client.Fails("diagnose_activation", args, want)
	}
}

func TestActivationsAreDiagnosedWithTheDefaultToolsets(t *testing.T) {
	document, err := os.ReadFile(testenv.Shared(t, "aap/openapi/eda.json"))
	if err != nil {
		t.Fatal(err)
	}
	for name, served := range map[string]string{"with EDA's own document": string(document), "with no document": ""} {
		t.Run(name, func(t *testing.T) {
			p := recordedPlatform(t)
			p.set(api.EDA+"openapi.json", served)
			server := start(t, servertest.Settings(p.url), &servertest.Window{})
			set := server.Connect("/mcp/event_driven", servertest.Key)
			awaitTool(t, set, "diagnose_activation")
			if served != "" {
				for _, name := range []string{activationLog, "audit_rules_events_list", "event_streams_list"} {
					awaitTool(t, set, name)
				}
			}
			client := server.Connect("/mcp", servertest.Key)
			expect(t, client.OK("diagnose_activation", `{"id": 2}`), "KafkaConnectionError")
			expect(t, client.Listed()["diagnose_job"].Description, "never an EDA activation's")
			for question, want := range map[string]string{
				"why did my activation fail":              "diagnose_activation",
				"why did my rule not fire":                "diagnose_activation",
				"my rulebook activation keeps restarting": "diagnose_activation",
				"why did the EDA rulebook crash":          "diagnose_activation",
				"the webhook did not trigger my rule":     "diagnose_activation",
				"why did my job fail":                     "diagnose_job",
			} {
				found := client.OK("search_tools", fmt.Sprintf(`{"query": %q}`, question))
				if best := gjson.Get(found, "@dig:name|0").Str; best != want {
					t.Errorf("%q finds %s", question, found)
				}
			}
		})
	}
}
