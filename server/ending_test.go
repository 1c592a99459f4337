package server_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// withOneKey serves one client, whose key the test replaces without telling the server, as a command does.
func withOneKey(t *testing.T, window *servertest.Window) (s *servertest.Server, setKey func(string)) {
	var key atomic.Value
	key.Store(servertest.Key)
	s = servertest.Start(t, server.Options{
		Demo: true, Settings: servertest.Settings("", "controller.hosts_partial_update"), Approver: window,
		Client: func(presented string) (string, string, bool) { return "cursor", "Cursor", presented == key.Load() },
	})
	eventually(t, "the server settles", func() bool {
		status := s.Status()
		return status.AAP.State == server.Connected && status.Listed > 0
	})
	return s, func(next string) { key.Store(next) }
}

const sameEdit = `{"id":1,"enabled":true}`

func TestAWaitingApprovalEndsWithItsKey(t *testing.T) {
	opened := make(chan bool)
	s, setKey := withOneKey(t, &servertest.Window{Answer: func(ctx context.Context, _ approval.Request) approval.Decision {
		opened <- true
		<-ctx.Done()
		return approval.Decision{Allow: true}
	}})
	client := s.Connect("/mcp", servertest.Key)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	done := make(chan servertest.Result)
	go func() { done <- client.CallContext(ctx, "hosts_partial_update", sameEdit) }()
	<-opened
	setKey(servertest.Key + "new")
	if result := <-done; !strings.Contains(result.Text, "revoked") {
		t.Errorf("the call got %+v", result)
	}
}

func TestAGrantEndsWithItsKey(t *testing.T) {
	var allow atomic.Bool
	allow.Store(true)
	s, setKey := withOneKey(t, &servertest.Window{Answer: func(context.Context, approval.Request) approval.Decision {
		return approval.Decision{Allow: allow.Swap(false), Grant: true}
	}})
	client := s.Connect("/mcp", servertest.Key)
	client.OK("hosts_partial_update", sameEdit)
	client.OK("hosts_partial_update", sameEdit)

	setKey(servertest.Key + "new")
	s.Connect("/mcp", servertest.Key+"new").Fails("hosts_partial_update", sameEdit, "denied")
	eventually(t, "the grant leaves the list", func() bool { return len(s.Status().Grants) == 0 })
}

func TestPauseRefusesEveryWayToRead(t *testing.T) {
	s := demoWithWindow(t, &servertest.Window{})
	ask := func(key, method, params string) string {
		body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)
		return send(t, "POST", s.URL+"/mcp", body, "Authorization: Bearer "+key, "Accept: application/json").body
	}
	uri := gjson.Get(ask(servertest.Key, "resources/list", "{}"), "result.resources.0.uri").Str
	prompt := gjson.Get(ask(servertest.Key, "prompts/list", "{}"), "result.prompts.0.name").Str
	reads := map[string]string{
		"resources/read":           fmt.Sprintf(`{"uri":%q}`, uri),
		"resources/directory/read": fmt.Sprintf(`{"uri":%q}`, strings.TrimSuffix(uri, "/SKILL.md")),
		"prompts/get":              fmt.Sprintf(`{"name":%q}`, prompt),
		"skills/get":               fmt.Sprintf(`{"uri":%q}`, uri),
		"skills/list":              `{}`,
	}
	expectServed := func(key string, requests map[string]string) {
		t.Helper()
		for method, params := range requests {
			if reply := ask(key, method, params); !gjson.Get(reply, "result").Exists() {
				t.Errorf("%s got %.200s", method, reply)
			}
		}
	}

	for _, who := range []string{"", "test"} {
		s.Pause(who, true)
		for method, params := range reads {
			if reply := ask(servertest.Key, method, params); !strings.Contains(gjson.Get(reply, "error.message").Str, "paused") {
				t.Errorf("with %q paused, %s got %.200s", who, method, reply)
			}
		}
		// A client that starts now must still connect, since many never list again.
		expectServed(servertest.Key, map[string]string{"ping": "{}", "tools/list": "{}", "prompts/list": "{}", "resources/list": "{}"})
		for _, generation := range generations {
			servertest.Dial(t, s.URL+"/mcp", servertest.Key, generation, nil).Fails("jobs_list", "{}", "paused")
		}
		if who != "" {
			expectServed(servertest.Key+"2", reads)
		}
		s.Pause(who, false)
		expectServed(servertest.Key, reads)
	}
}

func TestAClientsRefusalIsNotTakenForThePersons(t *testing.T) {
	for _, generation := range generations {
		s := servertest.Start(t, server.Options{Demo: true, Settings: servertest.Settings("", "controller.hosts_destroy")})
		for i, c := range []struct {
			answer    mcp.ElicitResult
			words, by string
		}{
			{mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": false}}, "the user denied", "elicitation"},
			{mcp.ElicitResult{Action: "decline"}, "the client declined", "client-decline"},
			{mcp.ElicitResult{Action: "cancel"}, "the client closed", "client-cancel"},
		} {
			client := servertest.Dial(t, s.URL+"/mcp", server.DemoToken, generation, &mcp.ClientOptions{
				ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) { return &c.answer, nil },
			})
			text := client.Fails("hosts_destroy", `{"id":1}`, c.words, "unless", "Nothing was changed")
			byPerson := c.by == "elicitation"
			if strings.Contains(text, "ELICITATION=false") == byPerson || gjson.Get(text, "confirm_token").Exists() {
				t.Errorf("%+v got %s", c.answer, text)
			}
			if calls := auditedCalls(t, s); len(calls) != i+1 || calls[0].Get("decided_by").Str != c.by {
				t.Errorf("%+v is recorded as %v", c.answer, calls)
			}
		}
	}
}
