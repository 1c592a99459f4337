//go:build linux && cgo

package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
	"github.com/aap-mcp/aap-mcp/server"
)

const (
	token     = server.DemoToken
	connected = "Connected as " + server.DemoUser
)

// aap is a demo at an address of its own, which the app takes for a real server. It notes what it receives.
type aap struct {
	url string

	mu       sync.Mutex
	received []string
}

func startAAP(t *testing.T) *aap {
	t.Helper()
	demo, err := url.Parse(apptest.StartDemo(t))
	check(t, err)
	forward := httputil.NewSingleHostReverseProxy(demo)
	a := &aap{}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		a.received = append(a.received, r.Method+" "+r.URL.Path)
		a.mu.Unlock()
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	a.url = front.URL
	return a
}

// requests returns every request so far, as "DELETE /path".
func (a *aap) requests() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.received)
}

// wantWrites checks the requests that were not GETs.
func (a *aap) wantWrites(t *testing.T, want ...string) {
	t.Helper()
	got := slices.DeleteFunc(a.requests(), func(line string) bool { return strings.HasPrefix(line, "GET ") })
	if !slices.Equal(got, want) {
		t.Fatalf("%s received %q, want %q", a.url, got, want)
	}
}
