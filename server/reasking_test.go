package server_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/demo"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// slowAAP is a demo behind a proxy, whose reads of some paths time out while the person decides.
type slowAAP struct {
	http.Handler
	slowPath atomic.Value // a part of a path
	writes   atomic.Int64
}

func (a *slowAAP) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	slow, _ := a.slowPath.Load().(string)
	if r.Method != http.MethodGet {
		a.writes.Add(1)
	} else if slow != "" && strings.Contains(r.URL.Path, slow) {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusGatewayTimeout)
		return
	}
	a.Handler.ServeHTTP(w, r)
}

// editHost changes host 1 as somebody else would.
func (a *slowAAP) editHost(t *testing.T, body string) {
	request := httptest.NewRequest(http.MethodPatch, "/api/v2/hosts/1/", strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+demo.Token)
	request.Header.Set("Content-Type", "application/json")
	reply := httptest.NewRecorder()
	a.Handler.ServeHTTP(reply, request)
	if reply.Code != http.StatusOK {
		t.Errorf("the other edit got %d %s", reply.Code, reply.Body)
	}
}

func TestWhatAsksAgainAfterAllow(t *testing.T) {
	const (
		launch = `job_templates_launch_create {"id":3}`
		edit   = `hosts_partial_update {"id":1,"description":"mine"}`
		remove = `hosts_destroy {"id":1}`
	)
	for name, c := range map[string]struct {
		call, slowPath, otherEdit string
		questions, writes         int
	}{
		"a launch's hosts time out":       {call: launch, slowPath: "/inventories/", questions: 1, writes: 1},
		"a deleted host's name times out": {call: remove, slowPath: "/hosts/1/", questions: 1, writes: 1},
		"a launch's own check times out":  {call: launch, slowPath: "/launch/", questions: 1, writes: 0},
		"a launch's host is renamed":      {call: launch, otherEdit: `{"name":"other"}`, questions: 2, writes: 1},
		"the replaced value changes":      {call: edit, otherEdit: `{"description":"theirs"}`, questions: 2, writes: 1},
		"another value changes":           {call: edit, otherEdit: `{"variables":"a: 1"}`, questions: 1, writes: 1},
	} {
		t.Run(name, func(t *testing.T) {
			aap := &slowAAP{Handler: demo.Handler()}
			listener := httptest.NewServer(aap)
			t.Cleanup(listener.Close)
			window := &servertest.Window{Answer: func(_ context.Context, r approval.Request) approval.Decision {
				aap.slowPath.Store(c.slowPath)
				if c.otherEdit != "" && !r.Changed {
					aap.editHost(t, c.otherEdit)
				}
				return approval.Decision{Allow: true}
			}}
			tool, arguments, _ := strings.Cut(c.call, " ")
			settings := servertest.Settings(listener.URL, "controller."+tool)
			s := servertest.Start(t, server.Options{
				Settings: settings, Tokens: server.Tokens{AAP: demo.Token}, Approver: window,
			})
			result := s.Connect("/mcp", servertest.Key).Call(tool, arguments)
			asked, _ := window.Take()
			if writes := int(aap.writes.Load()); len(asked) != c.questions || writes != c.writes {
				t.Errorf("%d questions and %d writes, want %d and %d: %s",
					len(asked), writes, c.questions, c.writes, result.Text)
			}
		})
	}
}

func TestRefusalsAndDocumentsNameTheirInstance(t *testing.T) {
	listener := httptest.NewServer(demo.Handler())
	t.Cleanup(listener.Close)
	o := server.Options{Settings: servertest.Settings(listener.URL), Tokens: server.Tokens{AAP: demo.Token}}
	o.Settings.Instances = []config.InstanceSettings{{Name: "reader", URL: listener.URL}}
	s := servertest.Start(t, o)
	s.SetToken("reader", demo.Token)
	client := s.Connect("/mcp", servertest.Key)

	const launch = `{"id":3,"aap_instance":"reader"}`
	client.Fails("job_templates_launch_create", launch, `{"aap_instance":"reader"`, "writes are off")
	// Variables may be sent back whole, so the name must not land among them.
	variables := gjson.Parse(client.OK("hosts_variable_data_retrieve", `{"id":1,"aap_instance":"reader"}`))
	members := variables.Map()
	if len(members) != 2 || members["aap_instance"].Str != "reader" || !members["result"].IsObject() {
		t.Errorf("got %s", variables.Raw)
	}
}
