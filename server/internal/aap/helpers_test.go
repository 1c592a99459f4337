package aap_test

import (
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/aap"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// cacheDir is shared, so that the published documents are compiled once.
var cacheDir string

func TestMain(m *testing.M) {
	var err error
	if cacheDir, err = os.MkdirTemp("", "aap-test"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(cacheDir)
	m.Run()
}

func offline(t testing.TB, services []config.Service) []*tool.Tool {
	t.Helper()
	tools, reports := aap.Load(t.Context(), aap.Options{Instance: api.New("", nil), Services: services, CacheDir: cacheDir, Offline: true})
	for _, report := range reports {
		if report.Error != "" {
			t.Fatal(report.Error)
		}
	}
	return tools
}

// The three sources of the controller's tools.
func builtIn(testing.TB) []config.Service { return config.Defaults().Services }

func published(t testing.TB) []config.Service {
	services := config.Defaults().Services
	for i, service := range services {
		services[i].LocalPath = testenv.Shared(t, "aap/openapi/"+service.Name+".json")
	}
	return services
}

func older(t testing.TB) []config.Service {
	services := config.Defaults().Services
	services[0].LocalPath = testenv.Shared(t, "aap/openapi/controller-old.json")
	return services
}

var sources = map[string]func(testing.TB) []config.Service{"built-in": builtIn, "published": published, "older": older}

// written gives one service a document of the test's own.
func written(t *testing.T, service, document string) []config.Service {
	t.Helper()
	file := filepath.Join(t.TempDir(), "openapi.yaml")
	if err := os.WriteFile(file, []byte(document), 0o600); err != nil {
		t.Fatal(err)
	}
	return []config.Service{{Name: service, Enabled: true, LocalPath: file}}
}

// start runs a server as the tray does.
func start(t testing.TB, settings config.Settings, window *servertest.Window) *servertest.Server {
	t.Helper()
	return servertest.Start(t, server.Options{
		Settings: settings, Tokens: server.Tokens{AAP: testenv.Token}, Approver: window, CacheDir: cacheDir,
	})
}

// connect gives a client that is offered every tool of the services, and allowed every call.
func connect(t testing.TB, baseURL string, services []config.Service) *servertest.Client {
	t.Helper()
	names := []string{"aap.discover"}
	for _, each := range offline(t, services) {
		names = append(names, each.ConfigName())
	}
	settings := servertest.Settings(baseURL, names...)
	settings.Services = services
	return start(t, settings, &servertest.Window{}).Connect("/mcp", servertest.Key)
}

// table reads a file of tab-separated values with a header.
func table(t *testing.T, name string) (rows []map[string]string) {
	t.Helper()
	data, err := os.ReadFile(testenv.Shared(t, name))
	if err != nil {
		t.Fatal(err)
	}
	reader := csv.NewReader(strings.NewReader(string(data)))
	reader.Comma = '\t'
	records, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, column := range records[0] {
			row[column] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

// recorder is a gateway that keeps each request exactly as it came, and agrees to it.
type recorder struct {
	*httptest.Server
	replies map[string]string // by request URI or path; set before the first call

	mu   sync.Mutex
	seen []request
}

type request struct {
	Line   string // such as GET /api/controller/v2/jobs/?page=2
	Body   string
	Header http.Header
}

// prompts lets any launch option through.
const prompts = `{"id": 7, "ask_variables_on_launch": true, "ask_limit_on_launch": true, "ask_inventory_on_launch": true,
	"ask_credential_on_launch": true, "ask_job_type_on_launch": true, "ask_verbosity_on_launch": true, "ask_tags_on_launch": true,
	"ask_skip_tags_on_launch": true, "ask_diff_mode_on_launch": true, "ask_scm_branch_on_launch": true, "ask_labels_on_launch": true,
	"ask_forks_on_launch": true, "ask_timeout_on_launch": true, "content": "", "range": {"absolute_end": 0}}`

func record(t testing.TB) *recorder {
	r := &recorder{replies: map[string]string{
		"/api/":               `{"apis": {"gateway": "/api/gateway/", "controller": "/api/controller/"}}`,
		"/api/controller/":    `{"current_version": "/api/controller/v2/"}`,
		"/api/gateway/v1/me/": `{"results": [{"username": "admin", "is_superuser": true}]}`,
	}}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, in *http.Request) {
		body, _ := io.ReadAll(in.Body)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.seen = append(r.seen, request{in.Method + " " + in.RequestURI, string(body), in.Header})
		w.Header().Set("Content-Type", "application/json")
		for _, key := range []string{in.RequestURI, in.URL.Path} {
			if reply, ok := r.replies[key]; ok {
				fmt.Fprint(w, reply)
				return
			}
		}
		fmt.Fprint(w, prompts)
	}))
	t.Cleanup(r.Close)
	return r
}

// all returns what came since the last time.
func (r *recorder) all() []request {
	r.mu.Lock()
	defer r.mu.Unlock()
	seen := r.seen
	r.seen = nil
	return seen
}

// take is all without what the server asks by itself: the layout, the user, the version and the documents.
func (r *recorder) take() (calls []request) {
	for _, each := range r.all() {
		switch path := strings.TrimPrefix(each.Line, "GET "); {
		case path == "/api/", path == "/api/controller/", path == "/api/gateway/v1/me/":
		case strings.HasSuffix(path, "/ping/"), strings.HasSuffix(path, "/schema/"), strings.HasSuffix(path, "/openapi.json"):
		default:
			calls = append(calls, each)
		}
	}
	return calls
}

// last is the request that a call ended with, its controller root cut off.
func (r *recorder) last(t *testing.T) request {
	t.Helper()
	calls := r.take()
	if len(calls) == 0 {
		t.Fatal("nothing was sent")
	}
	last := calls[len(calls)-1]
	last.Line = strings.Replace(last.Line, api.Controller, "", 1)
	return last
}
