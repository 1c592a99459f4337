// Package apptest runs the app's server with no desktop, and a tiny AAP that counts what it receives.
package apptest

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"testing"

	"github.com/aap-mcp/aap-mcp/app/internal/keys"
	"github.com/aap-mcp/aap-mcp/app/internal/running"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// Token is the one token that an AAP accepts.
const Token = "test-token-0123456789"

// AAP has job 4, host 1 and template 7. It also answers Woodpecker's question of who the user is.
type AAP struct {
	*httptest.Server
	// Stalled receives when job 5 is read, which is never answered.
	Stalled chan struct{}

	mu   sync.Mutex
	seen map[string]int
}

var replies = map[string]string{
	"/api/":                           `{"current_version":"/api/v2/"}`,
	"/api/v2/ping/":                   `{"version":"24.6.1"}`,
	"/api/v2/me/":                     `{"count":1,"results":[{"id":1,"username":"admin","is_superuser":true}]}`,
	"/api/v2/jobs/4/":                 `{"id":4,"type":"job","name":"Deploy shop"}`,
	"/api/v2/hosts/1/":                `{"id":1,"type":"host","name":"web1"}`,
	"/api/v2/job_templates/7/":        `{"id":7,"type":"job_template","name":"Deploy shop"}`,
	"/api/v2/job_templates/7/launch/": `{"id":4,"ask_variables_on_launch":true}`,
	"/api/user":                       `{"id":1,"login":"builder"}`,
}

// NewAAP returns an AAP that is not started yet, so that a test can choose TLS.
func NewAAP(t *testing.T) *AAP {
	a := &AAP{Stalled: make(chan struct{}, 8), seen: map[string]int{}}
	a.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		a.seen[r.Method+" "+r.URL.Path]++
		a.mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("X-API-Product-Name", "AWX")
		w.Header().Set("X-API-Product-Version", "24.6.1")
		switch public := r.URL.Path == "/api/" || r.URL.Path == "/api/v2/ping/"; {
		case r.URL.Path == "/api/v2/jobs/5/":
			a.Stalled <- struct{}{}
			<-r.Context().Done()
		case replies[r.URL.Path] == "":
			http.NotFound(w, r)
		case !public && r.Header.Get("Authorization") != "Bearer "+Token:
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, `{"detail":"Invalid token."}`)
		case r.Method == http.MethodDelete:
			w.WriteHeader(http.StatusNoContent)
		default:
			fmt.Fprint(w, replies[r.URL.Path])
		}
	}))
	t.Cleanup(a.Close)
	return a
}

// StartAAP returns an AAP that serves plain HTTP.
func StartAAP(t *testing.T) *AAP {
	a := NewAAP(t)
	a.Start()
	return a
}

// Count returns how often a request such as "GET /api/v2/jobs/4/" came.
func (a *AAP) Count(request string) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.seen[request]
}

// Question is an approval that waits.
type Question struct {
	approval.Request
	Withdrawn <-chan struct{}
	Allow     func()
}

// App is the app without its window.
type App struct {
	*server.Server
	Settings  config.Settings
	Questions chan Question

	claim    *running.App
	audit    *activity.Log
	listener net.Listener
}

// Start claims dir and serves, with writes on. With no aapURL it serves the demo.
func Start(dir, aapURL string) (*App, error) {
	claim, err := running.Claim(dir, nil)
	if err != nil {
		return nil, err
	}
	a := &App{
		Settings: config.Defaults(), Questions: make(chan Question, 8),
		claim: claim, audit: activity.Open(filepath.Join(dir, "logs", "audit.jsonl")),
	}
	a.Settings.BaseURL = aapURL
	a.Settings.AllowWrites = true
	a.Settings.Toolsets = []config.Toolset{{Name: "test", Tools: []config.ToolName{
		{Name: "controller.jobs_retrieve"},
		{Name: "controller.hosts_destroy"},
		{Name: "controller.job_templates_launch_create"},
	}}}
	a.Server, err = server.New(server.Options{
		Settings: a.Settings, Tokens: server.Tokens{AAP: Token}, Demo: aapURL == "",
		Approver: a, Client: keys.Open(dir).Lookup, Prove: claim.Prove, Audit: a.audit,
	})
	if err != nil {
		claim.Close()
		return nil, err
	}
	return a, a.Listen()
}

// Listen moves to a new port.
func (a *App) Listen() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	err = a.claim.Publish(listener.Addr().(*net.TCPAddr).Port)
	a.Deafen()
	a.listener = listener
	go func() { _ = a.Serve(listener) }()
	return err
}

// Deafen gives the port up and tells no one, as a fault would. It returns that address.
func (a *App) Deafen() string {
	if a.listener == nil {
		return ""
	}
	_ = a.listener.Close()
	return a.listener.Addr().String()
}

// Stop ends the app. It may be called twice.
func (a *App) Stop() {
	a.claim.Close()
	a.Deafen()
	a.Close()
	_ = a.audit.Close()
}

// Ask passes the question to the test.
func (a *App) Ask(ctx context.Context, request approval.Request) approval.Decision {
	answer, allow := context.WithCancel(ctx)
	a.Questions <- Question{request, ctx.Done(), allow}
	<-answer.Done()
	return approval.Decision{Allow: true} // even when too late: the guard must not act on that
}

// Reveal does nothing.
func (a *App) Reveal(approval.Request, []approval.Secret) {}
