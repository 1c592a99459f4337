package server_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

const ownToken = "FAKEownToken7Lm2"

// readsOf connects to an AWX that has these replies, by path below its API's root.
func readsOf(t *testing.T, replies map[string]string, maskNames, showNames []string, tools ...string) *servertest.Client {
	awx := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply, ok := replies[strings.TrimPrefix(r.URL.Path, "/api/v2/")]
		switch {
		case r.URL.Path == "/api/":
			reply = `{"current_version":"/api/v2/"}`
		case strings.HasSuffix(r.URL.Path, "/stdout/"):
			w.Header().Set("Content-Type", "text/plain")
		case !ok:
			reply = pageOf("")
		}
		fmt.Fprint(w, reply)
	}))
	t.Cleanup(awx.Close)
	for i, tool := range tools {
		tools[i] = "controller." + tool
	}
	settings := servertest.Settings(awx.URL, tools...)
	settings.MaskNames, settings.ShowNames = maskNames, showNames
	s := servertest.Start(t, server.Options{Settings: settings, Tokens: server.Tokens{AAP: ownToken}, Approver: &servertest.Window{}})
	return s.Connect("/mcp", servertest.Key)
}

func pageOf(row string) string { return `{"count":1,"results":[` + row + `]}` }

type read struct{ tool, arguments, shows string }

// checkReads wants a mask and the given text in each reply, and nothing that says FAKE.
func checkReads(t *testing.T, client *servertest.Client, reads []read) {
	t.Helper()
	for _, r := range reads {
		reply := client.OK(r.tool, r.arguments)
		if strings.Contains(reply, "FAKE") || !strings.Contains(reply, scrub.Mask) || !strings.Contains(reply, r.shows) {
			t.Errorf("%s %s gave %s", r.tool, r.arguments, reply)
		}
	}
}

func TestShowingEveryNameShowsNoInputKeyOrOwnToken(t *testing.T) {
	const key = "-----BEGIN PRIVATE KEY-----\nFAKEbody\n-----END PRIVATE KEY-----"
	const inputs = `{"username":"al","password":"FAKE-a","code":"FAKE-b"}`
	const credential = `{"id":1,"type":"credential","name":"Shop","inputs":` + inputs + `}`
	clientKey := server.KeyPrefix + strings.Repeat("FAKE1", 7)
	variables := fmt.Sprintf("db_password: sample\npem: %q\nwg_private_key: FAKE-c\nmine: %s\ntoken: %s\ninputs:\n  password: FAKE-d",
		key, ownToken, clientKey)
	host := `{"id":1,"type":"host","name":"web01","variables":` + scrub.Quote(variables) + `}`
	task := `ok: [web01] => {"db_password": "sample", "inputs": ` + inputs + `}`

	client := readsOf(t, map[string]string{
		"credentials/":   pageOf(credential),
		"credentials/1/": credential,
		"hosts/":         pageOf(host),
		"hosts/1/":       host,
		"hosts/1/variable_data/": fmt.Sprintf(`{"db_password":"sample","pem":%q,"wg_private_key":{"a":"FAKE-c"},"mine":%q,"token":%q}`,
			key, ownToken, clientKey),
		"activity_stream/": pageOf(`{"id":1,"type":"activity_stream","changes":{"inputs":` + scrub.Quote(inputs) + `}}`),
		"jobs/1/":          `{"id":1,"type":"job","status":"failed","event_processing_finished":true}`,
		"jobs/1/stdout/":   task + "\n" + key + "\n" + ownToken + "\n" + clientKey + "\n",
	}, nil, []string{"*"},
		"credentials_list", "credentials_retrieve", "hosts_list", "hosts_retrieve", "hosts_variable_data_retrieve",
		"activity_stream_list", "job_output")

	checkReads(t, client, []read{
		{"credentials_retrieve", `{"id":1}`, "al"},
		{"credentials_retrieve", `{"id":1,"select":["inputs.password"]}`, "password"},
		{"credentials_list", `{"select":["inputs.*"]}`, "al"},
		{"hosts_retrieve", `{"id":1}`, "sample"},
		{"hosts_list", `{"select":["variables"]}`, "sample"},
		{"hosts_variable_data_retrieve", `{"id":1}`, "sample"},
		{"activity_stream_list", `{}`, "inputs"},
		{"job_output", `{"id":1}`, "sample"},
	})
}

func TestMaskNamesHoldInOutputAndEvents(t *testing.T) {
	const said = "opened with FAKEword\ndoor_code: FAKE-a\nok: [web01] => {\"door_map\": {\"host\": \"FAKE-b\"}}\n"
	event := `{"id":1,"type":"job_event","job":1,"counter":1,"event":"runner_on_failed","failed":true,"host_name":"web01",` +
		`"stdout":` + scrub.Quote(said) + `,"event_data":{"host":"web01","task":"Open","task_uuid":"a",` +
		`"res":{"msg":"opened with FAKEword","door_code":"FAKE-c"}}}`
	client := readsOf(t, map[string]string{
		"jobs/1/": `{"id":1,"type":"job","status":"failed","event_processing_finished":true,` +
			`"extra_vars":"{\"door_word\": \"FAKEword\"}"}`,
		"jobs/1/stdout/":     said,
		"jobs/1/job_events/": pageOf(event),
	}, []string{"door_*"}, []string{"*"}, "job_output", "jobs_stdout_retrieve", "jobs_job_events_list", "diagnose_job")

	checkReads(t, client, []read{
		{"job_output", `{"id":1}`, "opened with"},
		{"jobs_stdout_retrieve", `{"id":1}`, "opened with"},
		{"jobs_job_events_list", `{"id":1}`, "opened with"},
		{"jobs_job_events_list", `{"id":1,"select":["event_data.res.door_code"]}`, "door_code"},
		{"diagnose_job", `{"id":1}`, "opened with"},
	})
}
