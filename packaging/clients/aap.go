package main

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// recordedAAP is the demo instance, behind a proxy that notes each request.
type recordedAAP struct {
	url string

	mu       sync.Mutex
	requests []string // such as `POST /api/v2/hosts/ {"name":"a"}`
}

// startAAP serves until the program ends.
func startAAP() (*recordedAAP, error) {
	// A server in demo mode is the only way to the demo instance. Its own MCP side stays unused.
	host, err := server.New(server.Options{Settings: config.Defaults(), Demo: true})
	if err != nil {
		return nil, err
	}
	err = waitFor(context.Background(), "the demo", func() bool { return host.Status().AAP.State == server.Connected })
	if err != nil {
		return nil, err
	}
	demo, err := url.Parse(host.Status().AAP.URL)
	if err != nil {
		return nil, err
	}

	aap := &recordedAAP{}
	proxy := httputil.NewSingleHostReverseProxy(demo)
	aap.url = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a body that is cut short fails the check of it
		r.Body = io.NopCloser(bytes.NewReader(body))
		aap.mu.Lock()
		aap.requests = append(aap.requests, strings.TrimSpace(r.Method+" "+r.URL.RequestURI()+" "+string(body)))
		aap.mu.Unlock()
		proxy.ServeHTTP(w, r)
	})).URL
	return aap, nil
}

func (a *recordedAAP) received() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.requests)
}

func (a *recordedAAP) writes() []string {
	return slices.DeleteFunc(a.received(), func(request string) bool { return strings.HasPrefix(request, "GET ") })
}
