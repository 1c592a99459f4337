package server_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/internal/demo"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

const (
	listTools  = `{"jsonrpc":"2.0","id":7,"method":"tools/list"}`
	initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`
	asDemo     = "Authorization: Bearer " + server.DemoToken
)

type response struct {
	status int
	header http.Header
	body   string
}

// send makes a bare HTTP request. Each header is "Name: value".
func send(t *testing.T, method, url, body string, headers ...string) response {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if request.Header.Set(name, value); name == "Host" {
			request.Host = value
		}
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	data, _ := io.ReadAll(reply.Body)
	return response{reply.StatusCode, reply.Header, string(data)}
}

func (r response) expect(t *testing.T, status int, words ...string) response {
	t.Helper()
	if r.status != status {
		t.Errorf("status %d, want %d: %.300s", r.status, status, r.body)
	}
	for _, word := range words {
		if !strings.Contains(r.body, word) {
			t.Errorf("the reply lacks %q: %.2000s", word, r.body)
		}
	}
	return r
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

func startDemo(t *testing.T, adjust func(*server.Options)) *servertest.Server {
	o := server.Options{Settings: servertest.Settings(""), Demo: true}
	if adjust != nil {
		adjust(&o)
	}
	return servertest.Start(t, o)
}

func TestHostAndOriginOnEveryRoute(t *testing.T) {
	s := startDemo(t, func(o *server.Options) {
		o.Settings.Metrics, o.Settings.AllowedOrigins = true, []string{"https://Chat.example.com/"}
		o.Settings.OAuth.ServerURL = "https://mcp.example.com"
	})
	for _, path := range []string{"/", "/mcp", "/mcp/essentials", "/api/v1/health", "/metrics", "/.well-known/oauth-protected-resource", "/nope"} {
		for _, header := range []string{
			"Host: evil.example", "Host: localhost.evil.example:3000", "Origin: https://evil.example", "Origin: null",
			"Origin: http://chat.example.com", "Origin: http://localhost.evil.example",
		} {
			for _, method := range []string{"GET", "POST", "OPTIONS"} {
				send(t, method, s.URL+path, listTools, asDemo, header).expect(t, 403)
			}
		}
	}
	for _, header := range []string{"Host: LOCALHOST:1", "Host: [::1]:3000", "Host: mcp.example.com", "Host: chat.example.com:3000", "Origin: http://localhost:5173", "Origin: https://chat.example.com:443"} {
		send(t, "POST", s.URL+"/mcp", listTools, asDemo, header).expect(t, 200, "jobs_list")
	}
	preflight := send(t, "OPTIONS", s.URL+"/mcp", "", "Origin: https://chat.example.com").expect(t, 204)
	if got := preflight.header.Get("Access-Control-Allow-Origin"); got != "https://chat.example.com" {
		t.Errorf("allowed origin %q", got)
	}
}

func TestWhoMayCall(t *testing.T) {
	awx := testenv.StartReplay(t, "awx")
	s := servertest.Start(t, server.Options{Settings: servertest.Settings(awx.URL)})
	post := func(headers ...string) response { return send(t, "POST", s.URL+"/mcp", listTools, headers...) }

	post().expect(t, 401, "Unauthorized: Bearer token or session ID required")
	post("Authorization: Basic YTpi").expect(t, 401, "Unauthorized: Bearer token required")
	post("Authorization: Bearer wrong").expect(t, 401, "Unauthorized: Invalid or expired token", `"id":7`)
	post("Authorization: bearer "+testenv.Token).expect(t, 200, "jobs_list")
	post("X-Authorization: Bearer "+testenv.Token).expect(t, 200, "jobs_list")

	awx.Take()
	post("Authorization: Bearer "+server.KeyPrefix+"revoked").expect(t, 401, "unknown or revoked")
	post("Authorization: Bearer "+servertest.Key).expect(t, 200)
	post("Authorization: Bearer "+testenv.Token).expect(t, 200)
	for _, request := range awx.Take() {
		if request.Auth != "" {
			t.Errorf("a key went upstream, or a token was checked again: %+v", request)
		}
	}

	open := servertest.Start(t, server.Options{Settings: servertest.Settings(awx.URL), DefaultBearer: testenv.Token})
	open.Connect("/mcp", "").OK("jobs_retrieve", `{"id":4}`)
	send(t, "POST", open.URL+"/mcp", listTools, "Authorization: Bearer wrong").expect(t, 401)
	send(t, "POST", open.URL+"/mcp", listTools, "X-Forwarded-For: 192.0.2.1").expect(t, 401)
	published := servertest.Settings(awx.URL)
	published.OAuth.ServerURL = "https://mcp.example.com"
	_ = open.Apply(published, server.Tokens{})
	send(t, "POST", open.URL+"/mcp", listTools).expect(t, 401)
}

func TestASessionIsNoCredential(t *testing.T) {
	s := startDemo(t, nil)
	session := "Mcp-Session-Id: " + send(t, "POST", s.URL+"/mcp", initialize, asDemo).header.Get("Mcp-Session-Id")
	send(t, "POST", s.URL+"/mcp", listTools, session).expect(t, 401)
	send(t, "POST", s.URL+"/mcp", listTools, session, "Authorization: Bearer "+servertest.Key).expect(t, 403, "another caller")
	send(t, "POST", s.URL+"/mcp", listTools, session, asDemo).expect(t, 200, "jobs_list")
	send(t, "DELETE", s.URL+"/mcp", "", session, asDemo).expect(t, 204)
	send(t, "POST", s.URL+"/mcp", listTools, session, asDemo).expect(t, 404)
	send(t, "POST", s.URL+"/mcp", listTools, "Mcp-Session-Id: from-before-a-restart", asDemo).expect(t, 200, "jobs_list")
}

// flaky is the demo AAP behind a proxy that can fail.
func flaky(t *testing.T) (url string, down *atomic.Bool) {
	down, aap := new(atomic.Bool), demo.Handler()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		aap.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL, down
}

func TestAAPDownIsNotABadToken(t *testing.T) {
	url, down := flaky(t)
	down.Store(true)
	s := servertest.Start(t, server.Options{Settings: servertest.Settings(url), Tokens: server.Tokens{AAP: demo.Token}})
	health := func() string { return send(t, "GET", s.URL+"/api/v1/health", "").expect(t, 200).body }
	send(t, "POST", s.URL+"/mcp", listTools, asDemo).expect(t, 503, "AAP is down")
	eventually(t, "health says so", func() bool { return health() == `{"status":"degraded","aap":"unreachable"}` })
	client := s.Connect("/mcp", servertest.Key)
	client.Fails("jobs_list", `{}`, "down")

	down.Store(false)
	eventually(t, "it recovers by itself", func() bool { return s.Status().AAP.State == server.Connected })
	if got := health(); got != `{"status":"ok"}` {
		t.Errorf("health is %s", got)
	}
	client.OK("jobs_list", `{}`)

	down.Store(true)
	client.Fails("jobs_list", `{}`, "503")
	eventually(t, "a failed call is noticed", func() bool { return s.Status().AAP.State == server.Unreachable })
}

func TestRoutes(t *testing.T) {
	s := startDemo(t, nil)
	for _, path := range []string{"/mcp", "/mcp/", "/mcp/all", "/mcp/essentials", "/essentials/mcp", "/mcp/job_management"} {
		send(t, "POST", s.URL+path, listTools, asDemo).expect(t, 200, `"jobs_list"`)
	}
	for _, path := range []string{"/mcp/discover", "/discover/mcp"} {
		body := send(t, "POST", s.URL+path, listTools, asDemo, "Accept: application/json").body
		if got := gjson.Get(body, "result.tools.#.name").Raw; got != `["discover","call_tool"]` {
			t.Errorf("%s lists %s", path, got)
		}
	}
	send(t, "POST", s.URL+"/mcp/nope", listTools, asDemo).expect(t, 404, "essentials", "job_management")
	send(t, "POST", s.URL+"/mcp/everything", listTools, asDemo).expect(t, 404, "switched off")
	send(t, "GET", s.URL+"/mcp", "", asDemo).expect(t, 405)
	send(t, "GET", s.URL+"/", "").expect(t, 200, "/mcp/essentials", "demo")
	send(t, "GET", s.URL+"/metrics", "").expect(t, 404)
	send(t, "GET", s.URL+"/.well-known/oauth-protected-resource", "").expect(t, 404)
}

func TestOddRequestsGetAnAnswer(t *testing.T) {
	s := startDemo(t, nil)
	post := func(body string, headers ...string) response {
		return send(t, "POST", s.URL+"/mcp", body, append(headers, asDemo)...)
	}
	post(`{"jsonrpc":`).expect(t, 400, "-32700")
	post(listTools, "Content-Type: text/plain").expect(t, 415)
	post(`"`+strings.Repeat("x", 4<<20)+`"`).expect(t, 413, "4 MiB")
	post(`[`+strings.Repeat(listTools+",", 50)+listTools+`]`).expect(t, 413, "50 messages")
	post(`{"jsonrpc":"2.0","method":"notifications/initialized"}`).expect(t, 202)
	post(`[`+listTools+`,{"jsonrpc":"2.0","id":8,"method":"ping"}]`).expect(t, 200, `"id":7`, `"id":8`)
	post(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"me_list"}}`).expect(t, 200, "demo")
	post(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"me_list","arguments":[1]}}`).expect(t, 200, "must be a JSON object")
	post(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"relay"}}`).expect(t, 200, "-32602")
	post(strings.Replace(initialize, "2025-11-25", "2026-07-28", 1)).expect(t, 200, `"protocolVersion":"2025-11-25"`)
	for _, method := range []string{"tools/call", "initialize", "skills/list", "skills/get", "resources/directory/read"} {
		for _, params := range []string{"", `,"params":null`} {
			if r := post(fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q%s}`, method, params)); r.body == "" || strings.Contains(r.body, "fault of its own") {
				t.Errorf("%s%s: %d %s", method, params, r.status, r.body)
			}
		}
	}
	if body := post(listTools, "Accept: application/json").expect(t, 200).body; !json.Valid([]byte(body)) {
		t.Errorf("a client that takes only JSON got %.100s", body)
	}
}

func TestAbandonedSessionsStayBounded(t *testing.T) {
	s := startDemo(t, func(o *server.Options) { o.Settings.Metrics = true })
	const discover = `{"jsonrpc":"2.0","id":1,"method":"server/discover","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`
	live := servertest.Dial(t, s.URL+"/mcp", server.DemoToken, servertest.Legacy, nil)
	before := runtime.NumGoroutine()
	for range 1000 {
		send(t, "POST", s.URL+"/mcp", initialize, asDemo).expect(t, 200)
		send(t, "POST", s.URL+"/mcp", discover, asDemo, "Mcp-Protocol-Version: 2026-07-28", "Mcp-Method: server/discover").expect(t, 200)
	}
	send(t, "GET", s.URL+"/metrics", "").expect(t, 200, "mcp_sessions_active_total 200\n")
	eventually(t, "goroutines level off", func() bool { return runtime.NumGoroutine() < before+500 })
	live.OK("me_list", `{}`)
}

func TestMetrics(t *testing.T) {
	s := startDemo(t, func(o *server.Options) { o.Settings.Metrics = true })
	client := s.Connect("/mcp", server.DemoToken)
	client.OK("jobs_list", `{}`)
	client.Fails("jobs_retrieve", `{"id":987654}`, `"status":404`)
	client.Fails("made_up", `{}`, "unknown tool")
	client.Fails("call_tool", `{"tool_name":"made_up"}`, "unknown tool")
	client.Fails("job_templates_retrieve", `{"id":"made_up"}`)
	send(t, "MADE_UP", s.URL+"/mcp/made_up", "")
	send(t, "GET", s.URL+"/made_up", "")

	page := send(t, "GET", s.URL+"/metrics", "").expect(t, 200,
		`mcp_tool_executions_total{status_code="200",tool_name="jobs_list"} 1`,
		`mcp_tool_errors_total{status_code="404",tool_name="jobs_retrieve"} 1`,
		`mcp_tool_execution_duration_seconds_bucket{tool_name="jobs_list",le="30"} 1`,
		fmt.Sprintf("mcp_active_tools %d\n", len(client.Listed())),
		`http_requests_total{method="POST",route="/mcp",status_code="200"}`,
		`http_request_duration_seconds_count{method="POST",route="/mcp"}`,
		`aap_api_calls_total{endpoint="/api/controller/v2/jobs/{id}/",method="GET",service="controller",status_code="404"} 1`,
		"aap_api_call_duration_seconds_count", "mcp_sessions_timeout_total 0", "telemetry_error_total 0", "go_goroutines", "process_resident_memory_bytes",
	).body
	if strings.Contains(strings.ToLower(page), "made_up") || strings.Contains(page, "987654") {
		t.Error("a caller's text became a label")
	}
}

func TestOAuthMetadata(t *testing.T) {
	var tries atomic.Int32
	aap := demo.Handler()
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != "/o/.well-known/openid-configuration":
			aap.ServeHTTP(w, r)
		case tries.Add(1) == 1:
			fmt.Fprint(w, `{"issuer":"https://other.example/o"}`)
		default:
			fmt.Fprintf(w, `{"issuer":"http://%s/o/"}`, r.Host)
		}
	}))
	defer gateway.Close()
	settings := servertest.Settings(gateway.URL)
	settings.OAuth.Enabled, settings.OAuth.RetryDelay, settings.OAuth.ServerURL = true, time.Millisecond, "https://mcp.example.com"
	s := servertest.Start(t, server.Options{Settings: settings})
	const path = "/.well-known/oauth-protected-resource"
	eventually(t, "discovery", func() bool { return send(t, "GET", s.URL+path, "").status == 200 })
	if tries.Load() != 2 {
		t.Errorf("%d tries; a foreign issuer must be refused", tries.Load())
	}

	for _, suffix := range []string{"/mcp", "/mcp/all", "/mcp/discover", "/mcp/essentials", "/essentials/mcp"} {
		want := fmt.Sprintf(`{"resource":"https://mcp.example.com%s","authorization_servers":["%s/o"],"scopes_supported":["read","write"],"bearer_methods_supported":["header"],"resource_name":"Ansible MCP Server"}`, suffix, gateway.URL)
		if got := send(t, "GET", s.URL+path+suffix, "").expect(t, 200, want).header.Get("Cache-Control"); got != "no-store" {
			t.Errorf("Cache-Control is %q", got)
		}
		want = `Bearer error="invalid_token", resource_metadata="https://mcp.example.com` + path + suffix + `", scope="read write"`
		if got := send(t, "POST", s.URL+suffix, listTools, "Authorization: Bearer wrong").header.Get("WWW-Authenticate"); got != want {
			t.Errorf("the challenge is %s, want %s", got, want)
		}
	}
	send(t, "GET", s.URL+path+"/mcp/nope", "").expect(t, 404)
	send(t, "GET", s.URL+path+"/other", "").expect(t, 404)
	send(t, "POST", s.URL+path, "").expect(t, 405)
}

func TestOAuthIsDiscoveredWhereTheRouteEndsInASlash(t *testing.T) {
	routes := http.NewServeMux() // like the gateway, it redirects the form with no slash
	routes.Handle("/", demo.Handler())
	routes.HandleFunc("/o/.well-known/openid-configuration/", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"issuer":"http://%s/o"}`, r.Host)
	})
	gateway := httptest.NewServer(routes)
	defer gateway.Close()
	settings := servertest.Settings(gateway.URL)
	settings.OAuth.Enabled = true
	s := servertest.Start(t, server.Options{Settings: settings})
	metadata := s.URL + "/.well-known/oauth-protected-resource"
	eventually(t, "discovery", func() bool { return send(t, "GET", metadata, "").status == 200 })
	send(t, "GET", metadata, "").expect(t, 200, gateway.URL+"/o")
}
