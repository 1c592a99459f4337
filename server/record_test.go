package server_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// demoWithWindow serves the demo with writes on.
func demoWithWindow(t *testing.T, window *servertest.Window, tools ...string) *servertest.Server {
	t.Helper()
	return servertest.Start(t, server.Options{Demo: true, Settings: servertest.Settings("", tools...), Approver: window})
}

// auditText is the audit log as it is stored.
func auditText(t *testing.T, s *servertest.Server) string {
	t.Helper()
	text, err := os.ReadFile(s.AuditFile)
	if err != nil && !os.IsNotExist(err) {
		t.Fatal(err)
	}
	return string(text)
}

// auditedCalls is what the Activity page lists: the latest record of each call, newest first.
func auditedCalls(t *testing.T, s *servertest.Server) []gjson.Result {
	t.Helper()
	records, err := activity.Read(s.AuditFile, activity.Filter{}, 0)
	if err != nil {
		t.Fatal(err)
	}
	data, _ := json.Marshal(records)
	return gjson.ParseBytes(data).Array()
}

func TestEveryRefusedCallIsRecordedWithoutItsSecrets(t *testing.T) {
	const secret = "plain words only"
	settings := servertest.Settings("")
	settings.AllowWrites = false
	settings.Woodpecker.Enabled, settings.Woodpecker.URL = true, "http://127.0.0.1:1"
	settings.ToolsetModes = map[string]config.Mode{"job_management": config.Off}
	s := servertest.Start(t, server.Options{Demo: true, Settings: settings, Approver: &servertest.Window{}})
	aap, woodpecker := s.Status().AAP.URL, settings.Woodpecker.URL
	const key = servertest.Key

	for i, c := range []struct{ path, bearer, tool, arguments, instance, kept string }{
		{"/mcp", key, "no_such_tool", `{"value":"SECRET"}`, aap, "value"},
		{"/mcp", key, "call_tool", `{"tool_name":"no_such","arguments":{"value":"SECRET"}}`, aap, "no_such"},
		{"/mcp", key, "call_tool", `{"tool_name":"create_secret","arguments":"value=SECRET"}`, aap, "create_secret"},
		{"/mcp", key, "call_tool", `{"value":"SECRET"}`, aap, "value"},
		{"/mcp", key, "jobs_list", `["SECRET"]`, aap, ""},
		{"/mcp", key, "jobs_list", `{"search":"shop","serch":"SECRET"}`, aap, "shop"},
		{"/mcp", key, "create_secret", `{"name":"deploy","value":"SECRET"}`, woodpecker, "deploy"},
		{"/mcp", key, "create_secret", `{"name":"deploy","Value":"SECRET"}`, woodpecker, "deploy"},
		{"/mcp", server.DemoToken, "create_secret", `{"value":"SECRET"}`, aap, "value"},
		{"/mcp", key, "job_templates_launch_create", `{"id":"Deploy","extra_vars":{"answer":"SECRET"}}`, aap, "Deploy"},
		{"/mcp", key, "job_templates_launch_create", `{"id":"Deploy","requestBody":"extra_vars:\n  answer: SECRET"}`, aap, "Deploy"},
		{"/mcp/job_management", key, "jobs_list", `{"value":"SECRET"}`, aap, "value"},
	} {
		arguments := strings.ReplaceAll(c.arguments, "SECRET", secret)
		body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, c.tool, arguments)
		reply := send(t, "POST", s.URL+c.path, body, "Authorization: Bearer "+c.bearer)
		calls := auditedCalls(t, s)
		if len(calls) != i+1 {
			t.Fatalf("%+v got %s, and %d calls are recorded, want %d", c, reply.body, len(calls), i+1)
		}
		got := calls[0]
		if got.Get("tool").Str != c.tool || got.Get("outcome").Str != activity.NotRun || got.Get("error").Str == "" ||
			got.Get("instance").Str != c.instance || !strings.Contains(got.Get("arguments").Raw, c.kept) {
			t.Errorf("%+v is recorded as %s", c, got.Raw)
		}
	}
	if writes, _ := activity.Read(s.AuditFile, activity.Filter{WritesOnly: true}, 0); len(writes) != 4 {
		t.Errorf("%d refused calls count as writes, want 4", len(writes))
	}
	if text := auditText(t, s); strings.Contains(text, secret) {
		t.Errorf("the secret is in the audit log:\n%s", text)
	}
}

func TestAnUnaskedWriteNamesItsInstance(t *testing.T) {
	s := servertest.Start(t, server.Options{Demo: true, Settings: servertest.Settings("", "controller.hosts_partial_update")})
	s.Connect("/mcp", server.DemoToken).OK("hosts_partial_update", `{"id":1,"description":"edge"}`)
	for line := range strings.Lines(auditText(t, s)) {
		if gjson.Get(line, "instance").Str != s.Status().AAP.URL {
			t.Errorf("recorded %s", line)
		}
	}
	if calls := auditedCalls(t, s); len(calls) != 1 {
		t.Errorf("recorded %v", calls)
	}
}

// What is on the disk while the window is open is all that a kill would leave.
func TestAQuestionIsRecordedBeforeItIsAnswered(t *testing.T) {
	opened, answer := make(chan bool), make(chan approval.Decision, 1)
	s := demoWithWindow(t, &servertest.Window{Answer: func(context.Context, approval.Request) approval.Decision {
		opened <- true
		return <-answer
	}}, "controller.hosts_destroy")
	client := s.Connect("/mcp", servertest.Key)
	done := make(chan servertest.Result)
	go func() { done <- client.Call("hosts_destroy", `{"id":1}`) }()

	<-opened
	calls := auditedCalls(t, s)
	if len(calls) != 1 || calls[0].Get("decision").Str != activity.Pending || calls[0].Get("preview.target").Str == "" {
		t.Errorf("while the question waits, the log has %v", calls)
	}
	answer <- approval.Decision{Allow: true}
	<-done
	if calls := auditedCalls(t, s); len(calls) != 1 || calls[0].Get("outcome").Str != activity.OK {
		t.Errorf("after the answer, the log has %v", calls)
	}
}

func TestJunkCallsTakeLittleRoomInTheLog(t *testing.T) {
	s := demoWithWindow(t, &servertest.Window{}, "controller.jobs_list", "controller.hosts_partial_update")
	client := s.Connect("/mcp", servertest.Key)
	junk := strings.Repeat("junk.", 4000)
	client.Fails(junk, `{}`)
	client.Fails("no_such_tool", fmt.Sprintf(`{"id":%q}`, junk))
	client.Fails("jobs_list", fmt.Sprintf(`{"search":%q,"page_size":"many"}`, junk))
	client.Fails("hosts_partial_update", fmt.Sprintf(`{"id":"no such host","description":%q}`, junk))
	client.Call("jobs_list", fmt.Sprintf(`{"search":%q}`, junk))

	if calls := auditedCalls(t, s); len(calls) != 5 {
		t.Errorf("%d calls are recorded, want 5", len(calls))
	}
	for line := range strings.Lines(auditText(t, s)) {
		if len(line) > 3000 {
			t.Errorf("a record has %d bytes: %.300s", len(line), line)
		}
	}
}
