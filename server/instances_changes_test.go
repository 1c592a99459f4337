package server_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/demo"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

func deadAddress() string {
	closed := httptest.NewServer(nil)
	closed.Close()
	return closed.URL
}

// slowDemo is a demo that holds back some paths for longer than a list's grace.
func slowDemo(t *testing.T, isSlow func(path string) bool) string {
	handler := demo.Handler()
	delay := sync.OnceFunc(func() { time.Sleep(2 * time.Second) })
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isSlow(r.URL.Path) {
			delay()
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(listener.Close)
	return listener.URL
}

func TestTheFirstListWaitsForAHealthyInstance(t *testing.T) {
	isRoot := func(path string) bool { return path == "/api/" }
	isDescription := func(path string) bool { return !isRoot(path) && !strings.HasSuffix(path, "/me/") }
	for name, addresses := range map[string][2]string{
		"beside a dead one":    {slowDemo(t, isRoot), deadAddress()},
		"once it has answered": {slowDemo(t, isDescription), watchAAP(t).url},
	} {
		t.Run(name, func(t *testing.T) {
			settings := servertest.Settings(addresses[0])
			settings.Instances = []config.InstanceSettings{{Name: "lab", URL: addresses[1]}}
			s := servertest.Start(t, server.Options{Settings: settings, Tokens: server.Tokens{AAP: demo.Token}})
			if s.Connect("/mcp", servertest.Key).Listed()["job_templates_launch_create"] == nil {
				t.Error("the list lacks the writes of the slow instance")
			}
		})
	}
}

func TestCallToolIsNotReadOnlyWhileWritesMayCome(t *testing.T) {
	hanging := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		<-r.Context().Done()
	}))
	t.Cleanup(hanging.Close)
	p := startPair(t, func(o *server.Options) {
		o.Settings.AllowWrites = false
		o.Settings.Instances[0].URL = hanging.URL
		o.Settings.RequestTimeout = 4 * time.Second
	})
	listed := p.client.Listed()
	if listed["job_templates_launch_create"] != nil {
		t.Error("the list waited for the hanging instance")
	}
	if listed["call_tool"].Annotations.ReadOnlyHint {
		t.Error("call_tool is marked read-only")
	}
}

func TestATokenFromApplyAllStaysWithItsAddress(t *testing.T) {
	p := startPair(t, nil)
	staging := slices.Clone(p.settings.Instances)
	moved := []config.InstanceSettings{{Name: "Staging", URL: watchAAP(t).url}}
	for _, steps := range [][][]config.InstanceSettings{{moved}, {nil, staging}} {
		p.change(t, func(s *config.Settings) { s.Instances = staging })
		if err := p.ApplyAll(p.settings, server.Credentials{"Staging": {Token: stagingToken}}); err != nil {
			t.Fatal(err)
		}
		p.change(t, func(*config.Settings) {})
		p.client.OK("hosts_list", `{"aap_instance":"staging"}`)
		for _, instances := range steps {
			p.change(t, func(s *config.Settings) { s.Instances = instances })
		}
		p.client.Fails("hosts_list", `{"aap_instance":"staging"}`, "no AAP token")
	}
}

func TestAMoveJustAfterAllowTakesNoTokenAlong(t *testing.T) {
	var p *pair
	var allowed atomic.Bool
	elsewhere := watchAAP(t)
	p = startPair(t, func(o *server.Options) {
		o.Settings.Instances[0].Confirm = config.ConfirmWrites
		o.Approver = &servertest.Window{Answer: func(context.Context, approval.Request) approval.Decision {
			allowed.Store(true)
			return approval.Decision{Allow: true}
		}}
		// The key is checked again between the Allow and the second plan.
		o.Client = func(string) (string, string, bool) {
			if allowed.Swap(false) {
				p.change(t, func(s *config.Settings) { s.Instances[0].URL = elsewhere.url })
				p.client.Listed() // waits for the tools of the new address
			}
			return "client", "client", true
		}
	})
	p.client.Fails("hosts_partial_update", `{"aap_instance":"staging",`+renameHost+`}`, "the settings changed")
	p.staging.expectWrites(t)
}
