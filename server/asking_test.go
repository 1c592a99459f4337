package server_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

var generations = []string{servertest.Legacy, servertest.Modern}

func deleting(url string) config.Settings {
	return servertest.Settings(url, "controller.hosts_destroy", "controller.jobs_retrieve", "controller.job_templates_launch_create", "aap.call_tool")
}

func expectDeletes(t *testing.T, awx *testenv.Replay, n int) {
	t.Helper()
	writes := awx.TakeWrites()
	if len(writes) != n || n > 0 && (writes[0].Method != http.MethodDelete || writes[0].Path != "/api/v2/hosts/1/") {
		t.Fatalf("AWX received %+v, want %d deletes of host 1", writes, n)
	}
}

func TestWindowDecides(t *testing.T) {
	awx := testenv.StartReplay(t, "awx")
	var allow atomic.Bool
	window := &servertest.Window{Answer: func(context.Context, approval.Request) approval.Decision {
		return approval.Decision{Allow: allow.Load()}
	}}
	s := servertest.Start(t, server.Options{Settings: deleting(awx.URL), Tokens: server.Tokens{AAP: testenv.Token}, Approver: window})
	for _, generation := range generations {
		client := servertest.Dial(t, s.URL+"/mcp", servertest.Key, generation, nil)
		if text := client.OK("jobs_retrieve", `{"id":4}`); !strings.Contains(text, "Deploy shop") {
			t.Errorf("job 4 is %s", text)
		}
		allow.Store(false)
		client.Fails("hosts_destroy", `{"id":1}`, "denied", "Nothing was changed")
		client.Fails("call_tool", `{"tool_name":"hosts_destroy","arguments":{"id":1}}`, "denied")
		expectDeletes(t, awx, 0)
		allow.Store(true)
		client.OK("hosts_destroy", `{"id":1}`)
		expectDeletes(t, awx, 1)
	}
	asked, _ := window.Take()
	if len(asked) != 6 || asked[0].Client != "Client test" || asked[1].Tool != "hosts_destroy" || asked[0].Risk != approval.Destructive {
		t.Errorf("asked %+v", asked)
	}
	records, err := activity.Read(s.AuditFile, activity.Filter{WritesOnly: true}, 10)
	if err != nil || len(records) != 6 {
		t.Fatalf("%d records, %v", len(records), err)
	}
	if r := records[0]; r.Client != "Client test" || string(r.Arguments) != `{"id":1}` || r.Preview == nil || r.Decision != activity.Allowed || r.Status != 204 {
		t.Errorf("the newest record is %+v", r)
	}
}

// Each way of leaving closes the window, and an Allow after it sends nothing.
func TestLeavingDenies(t *testing.T) {
	awx := testenv.StartReplay(t, "awx")
	opened, closed := make(chan bool), make(chan bool)
	window := &servertest.Window{Answer: func(ctx context.Context, _ approval.Request) approval.Decision {
		opened <- true
		<-ctx.Done()
		closed <- true
		return approval.Decision{Allow: true}
	}}
	var revoked atomic.Bool
	tokens := server.Tokens{AAP: testenv.Token}
	s := servertest.Start(t, server.Options{Settings: deleting(awx.URL), Tokens: tokens, Approver: window,
		Client: func(string) (string, string, bool) { return "c", "Client", !revoked.Load() }})
	const (
		key    = "Authorization: Bearer " + servertest.Key
		call   = `{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"hosts_destroy","arguments":{"id":1}}}`
		cancel = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":5}}`
	)
	apply := func(change func(*config.Settings, *server.Tokens)) func(string, func()) {
		return func(string, func()) {
			settings, tokens := deleting(awx.URL), tokens
			change(&settings, &tokens)
			if err := s.Apply(settings, tokens); err != nil {
				t.Error(err)
			}
		}
	}
	for name, leave := range map[string]func(session string, hangUp func()){
		"hang-up":                 func(_ string, hangUp func()) { hangUp() },
		"hang-up with no session": func(_ string, hangUp func()) { hangUp() },
		"cancel":                  func(session string, _ func()) { send(t, "POST", s.URL+"/mcp", cancel, key, session) },
		"cancel with no session":  func(string, func()) { send(t, "POST", s.URL+"/mcp", cancel, key) },
		"ending the session":      func(session string, _ func()) { send(t, "DELETE", s.URL+"/mcp", "", key, session) },
		"writes off":              apply(func(s *config.Settings, _ *server.Tokens) { s.AllowWrites = false }),
		"toolset off": apply(func(s *config.Settings, _ *server.Tokens) {
			s.ToolsetModes = map[string]config.Mode{"test": config.Off}
		}),
		"service off":   apply(func(s *config.Settings, _ *server.Tokens) { s.Services[0].Enabled = false }),
		"another token": apply(func(_ *config.Settings, tokens *server.Tokens) { tokens.AAP = "other" }),
		"key revoked":   func(string, func()) { revoked.Store(true); s.Reload() },
	} {
		t.Log(name)
		revoked.Store(false)
		apply(func(*config.Settings, *server.Tokens) {})("", nil)
		ctx, hangUp := context.WithCancel(t.Context())
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, s.URL+"/mcp", strings.NewReader(call))
		request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"*/*"}, "Authorization": {"Bearer " + servertest.Key}}
		id := send(t, "POST", s.URL+"/mcp", initialize, key).header.Get("Mcp-Session-Id")
		if !strings.HasSuffix(name, "no session") {
			request.Header.Set("Mcp-Session-Id", id)
		}
		done := make(chan bool)
		go func() {
			if reply, err := http.DefaultClient.Do(request); err == nil {
				_ = reply.Body.Close()
			}
			close(done)
		}()
		<-opened
		leave("Mcp-Session-Id: "+id, hangUp)
		<-closed
		<-done
		hangUp()
	}

	revoked.Store(false)
	apply(func(*config.Settings, *server.Tokens) {})("", nil)
	ctx, hangUp := context.WithCancel(t.Context())
	go s.Connect("/mcp", servertest.Key).CallContext(ctx, "hosts_destroy", `{"id":1}`)
	<-opened
	hangUp()
	<-closed

	s.Close()
	expectDeletes(t, awx, 0)
	records, _ := activity.Read(s.AuditFile, activity.Filter{}, 20)
	for _, r := range records {
		if r.Decision != activity.Denied || r.DecidedBy == "timeout" {
			t.Errorf("recorded %+v", r)
		}
	}
	if len(records) != 11 {
		t.Errorf("%d records, want 11", len(records))
	}
}

func TestConfirmTokenWithNoDesktop(t *testing.T) {
	awx := testenv.StartReplay(t, "awx")
	s := servertest.Start(t, server.Options{Settings: deleting(awx.URL)})
	for _, generation := range generations {
		client := servertest.Dial(t, s.URL+"/mcp", testenv.Token, generation, nil)
		if schema := fmt.Sprint(client.Listed()["hosts_destroy"].InputSchema); !strings.Contains(schema, "confirm_token") {
			t.Errorf("the schema is %s", schema)
		}
		first := client.Fails("hosts_destroy", `{"id":1}`, "cannot show a dialog")
		if strings.Contains(first, "web01") {
			t.Errorf("the prompt holds AAP's text: %s", first)
		}
		expectDeletes(t, awx, 0)
		token := gjson.Get(first, "confirm_token").Str
		client.Fails("hosts_destroy", fmt.Sprintf(`{"id":2,"confirm_token":%q}`, token), "other arguments")
		client.OK("call_tool", fmt.Sprintf(`{"tool_name":"hosts_destroy","arguments":{"id":1},"confirm_token":%q}`, token))
		client.Fails("hosts_destroy", fmt.Sprintf(`{"id":1,"confirm_token":%q}`, token), "used")
		expectDeletes(t, awx, 1)
	}
}

func TestElicitation(t *testing.T) {
	awx := testenv.StartReplay(t, "awx")
	s := servertest.Start(t, server.Options{Settings: deleting(awx.URL)})
	for _, generation := range generations {
		var answer atomic.Pointer[mcp.ElicitResult]
		client := servertest.Dial(t, s.URL+"/mcp", testenv.Token, generation, &mcp.ClientOptions{
			ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) { return answer.Load(), nil },
		})
		yes := &mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": true}}
		for _, no := range []*mcp.ElicitResult{{Action: "decline"}, {Action: "cancel"}, {Action: "accept", Content: map[string]any{"confirm": false}}} {
			answer.Store(no)
			client.Fails("hosts_destroy", `{"id":1}`, "denied")
		}
		forged, err := client.CallTool(t.Context(), &mcp.CallToolParams{
			Name: "hosts_destroy", Arguments: map[string]int{"id": 1}, InputResponses: mcp.InputResponseMap{"confirm": yes}, RequestState: "made up",
		})
		if err != nil || !forged.IsError {
			t.Errorf("an answer that was not asked for gave %+v, %v", forged, err)
		}
		expectDeletes(t, awx, 0)
		answer.Store(yes)
		client.OK("hosts_destroy", `{"id":1}`)
		expectDeletes(t, awx, 1)

		settings := deleting(awx.URL)
		settings.Elicitation = false
		_ = s.Apply(settings, server.Tokens{})
		client.Fails("hosts_destroy", `{"id":1}`, "ELICITATION=false", "confirm_token")
		_ = s.Apply(deleting(awx.URL), server.Tokens{})
	}
}

func TestRiskTable(t *testing.T) {
	awx := testenv.StartReplay(t, "awx")
	launch := `{"id":"Check web tier"}`
	for _, c := range []struct {
		window  bool
		confirm config.Confirm
		asks    bool
	}{{true, "", true}, {true, config.ConfirmDestructive, false}, {false, "", false}, {false, config.ConfirmWrites, true}} {
		o, window := server.Options{Settings: deleting(awx.URL)}, &servertest.Window{}
		if o.Settings.Confirm = c.confirm; c.window {
			o.Approver = window
		}
		result := servertest.Start(t, o).Connect("/mcp", testenv.Token).Call("job_templates_launch_create", launch)
		asked, _ := window.Take()
		if asks := len(asked) > 0 || strings.Contains(result.Text, "confirm_token"); asks != c.asks || result.IsError != (c.asks && !c.window) {
			t.Errorf("%+v: asked %v, and got %s", c, asks, result.Text)
		}
	}
}
