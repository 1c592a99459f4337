package skills_test

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/skills"
)

const (
	legacy = "2025-11-25"
	modern = "2026-07-28"
)

func good(name string) string {
	return "---\nname: " + name + "\ndescription: Does " + name + ".\n---\n\nSteps.\n"
}

// folder writes files, by their paths, into a new folder.
func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		write(t, filepath.Join(dir, name), text)
	}
	return dir
}

func write(t *testing.T, file, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(file), 0o755))
	must(t, os.WriteFile(file, []byte(text), 0o644))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ownHome keeps a test away from the real user's folder, and returns its stand-in.
func ownHome(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, home)
	}
	dir, err := config.Dir()
	must(t, err)
	return filepath.Join(dir, "skills")
}

func at(dir string) config.Skills {
	return config.Skills{Path: dir, URIPrefix: "aap", Instructions: true}
}

// served is a Library behind the SDK's HTTP handler.
type served struct {
	*skills.Library
	t       *testing.T
	server  *mcp.Server
	log     bytes.Buffer
	changes chan struct{}
}

func serve(t *testing.T, settings config.Skills, bundled bool) *served {
	s := &served{t: t, changes: make(chan struct{}, 100)}
	s.Library = skills.New(slog.New(slog.NewTextHandler(&s.log, nil)), func() { s.changes <- struct{}{} })
	t.Cleanup(s.Close)
	s.server = mcp.NewServer(&mcp.Implementation{Name: "test"}, &mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{
		Resources: &mcp.ResourceCapabilities{ListChanged: true}, Prompts: &mcp.PromptCapabilities{ListChanged: true},
	}})
	s.Install(s.server)
	s.Configure(settings, bundled)
	return s
}

// ask sends one request, whose params are members of a JSON object, and returns the whole reply.
func (s *served) ask(revision, method, members string) gjson.Result {
	if revision == modern {
		members = strings.TrimPrefix(members+`,"_meta":{"io.modelcontextprotocol/protocolVersion":"`+modern+`","io.modelcontextprotocol/clientCapabilities":{}}`, ",")
	}
	params := ""
	if members != "" {
		params = `,"params":{` + members + `}`
	}
	body := `{"jsonrpc":"2.0","id":1,"method":"` + method + `"` + params + `}`
	r, w := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body)), httptest.NewRecorder()
	r.Header = http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Protocol-Version": {revision},
		"Mcp-Method": {method}, "Mcp-Name": {gjson.Get(body, "params.uri").String() + gjson.Get(body, "params.name").String()},
	}
	options := &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}
	mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.server }, options).ServeHTTP(w, r)
	if !gjson.Valid(w.Body.String()) {
		s.t.Fatalf("%s: %d %s", method, w.Code, w.Body)
	}
	return gjson.Parse(w.Body.String())
}

// hello is the reply that carries capabilities and instructions.
func (s *served) hello(revision string) gjson.Result {
	if revision == modern {
		return s.ask(modern, "server/discover", "").Get("result")
	}
	return s.ask(legacy, "initialize", `"protocolVersion":"`+legacy+`","capabilities":{},"clientInfo":{"name":"t","version":"1"}`).Get("result")
}

func (s *served) names() string {
	return s.ask(modern, "skills/list", "").Get("result.skills.#.frontmatter.name").Raw
}

func (s *served) status(name string) skills.Status {
	s.t.Helper()
	all, _ := s.Status()
	for _, status := range all {
		if status.Name == name {
			return status
		}
	}
	s.t.Fatalf("no status for %s in %+v", name, all)
	return skills.Status{}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is not in %.500q", word, text)
		}
	}
}
