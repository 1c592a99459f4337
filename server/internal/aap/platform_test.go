package aap_test

import (
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

// platform answers as the recorded gateway and EDA did. Like them, it ignores a
// filter that it has no recording of. It agrees to every write.
type platform struct {
	t        *testing.T
	url      string
	recorded map[string]string // by the recording's name

	mu      sync.Mutex
	replies map[string]string   // by request URI, or by path
	logs    map[string][]string // by path
	seen    []string
}

func recordedPlatform(t *testing.T) *platform {
	p := &platform{t: t, recorded: map[string]string{}, logs: map[string][]string{}, replies: map[string]string{
		"/api/": `{"apis": {"gateway": "/api/gateway/", "eda": "/api/eda/"}}`,
	}}
	p.url = listen(t, p.serve)
	for _, file := range []string{"eda.jsonl", "gateway.jsonl"} {
		data, err := os.ReadFile(testenv.Shared(t, "aap/gateway/"+file))
		if err != nil {
			t.Fatal(err)
		}
		gjson.ForEachLine(strings.ReplaceAll(string(data), "https://aap.example.com", p.url), p.learn)
	}
	p.replies[api.EDA+"eda-credentials/1/"] = p.recorded["eda.credential_refs"]
	p.replies[api.EDA+"projects/1/"] = p.recorded["eda.project.create"]
	p.replies[api.EDA+"decision-environments/1/"] = p.recorded["eda.de.create.good"]
	p.replies[api.EDA+"decision-environments/2/"] = p.recorded["eda.de.create.crash"]
	p.replies[api.EDA+"organizations/1/"] = gjson.Get(p.recorded["eda.activation_running"], "organization").Raw
	p.replies[api.Gateway+"activitystream/"] = p.recorded["gateway.activitystream"]

	// Only the log's first and last pages were recorded. The lines between them differ by a number.
	var lines []string
	for _, row := range gjson.Get(p.recorded["eda.logs_first_page"], "results.#.log").Array() {
		lines = append(lines, row.Str)
	}
	for len(lines) < 120 {
		lines = append(lines, strings.Replace(lines[19], "(14)", fmt.Sprintf("(%d)", len(lines)-5), 1))
	}
	for _, row := range gjson.Get(p.recorded["eda.logs_last_page"], "results.#.log").Array() {
		lines = append(lines, row.Str)
	}
	p.setLog(5, lines)
	return p
}

func (p *platform) learn(line gjson.Result) bool {
	path, body := line.Get("request.path").Str, line.Get("response.body").Raw
	p.recorded[line.Get("name").Str] = body
	if line.Get("request.method").Str == http.MethodGet && line.Get("response.status").Int() == http.StatusOK &&
		p.replies[path] == "" {
		p.replies[path] = body
	}
	return true
}

func (p *platform) serve(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.seen = append(p.seen, r.Method+" "+r.RequestURI)
	w.Header().Set("Content-Type", "application/json")
	lines, isLog := p.logs[r.URL.Path]
	switch {
	case r.Method != http.MethodGet:
		w.WriteHeader(http.StatusNoContent)
	case isLog:
		page, _ := strconv.Atoi(r.FormValue("page"))
		size, _ := strconv.Atoi(r.FormValue("page_size"))
		from := (max(page, 1) - 1) * size
		if from >= len(lines) && from > 0 {
			http.Error(w, p.recorded["eda.page_past_end"], http.StatusNotFound)
			return
		}
		reply := api.Page[map[string]string]{Count: len(lines), Results: []map[string]string{}}
		for _, line := range lines[from:min(from+size, len(lines))] {
			reply.Results = append(reply.Results, map[string]string{"log": line})
		}
		if from+size < len(lines) {
			reply.Next = fmt.Sprintf("%s?page=%d&page_size=%d", r.URL.Path, max(page, 1)+1, size)
		}
		_, _ = w.Write(scrub.Marshal(reply))
	case p.replies[r.RequestURI] != "":
		fmt.Fprint(w, p.replies[r.RequestURI])
	case p.replies[r.URL.Path] != "":
		fmt.Fprint(w, p.replies[r.URL.Path])
	default:
		http.Error(w, p.recorded["eda.not_found"], http.StatusNotFound)
	}
}

func (p *platform) set(path, body string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.replies[path] = body
}

// edit changes the reply at a path. changes are JSON paths and raw values in turn.
func (p *platform) edit(path string, changes ...string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := 0; i < len(changes); i += 2 {
		edited, err := sjson.SetRaw(p.replies[path], changes[i], changes[i+1])
		if err != nil {
			p.t.Fatal(err)
		}
		p.replies[path] = edited
	}
}

func (p *platform) setLog(instance int, lines []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.logs[fmt.Sprintf("%sactivation-instances/%d/logs/", api.EDA, instance)] = lines
}

// take returns the requests since the last time, a line for each.
func (p *platform) take() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	seen := strings.Join(p.seen, "\n")
	p.seen = nil
	return seen
}

// connect gives a client of these tools, made from the published documents, and its window.
func (p *platform) connect(tools ...string) (*servertest.Client, *servertest.Window) {
	settings := servertest.Settings(p.url, tools...)
	settings.Services = published(p.t)
	window := &servertest.Window{}
	return start(p.t, settings, window).Connect("/mcp", servertest.Key), window
}

// asked makes a write, and gives the one question that the window got, with all of its preview as text.
func asked(t *testing.T, c *servertest.Client, w *servertest.Window, name, args string) (approval.Request, string) {
	t.Helper()
	c.OK(name, args)
	requests, _ := w.Take()
	if len(requests) != 1 {
		t.Fatalf("%s asked %d times", name, len(requests))
	}
	return requests[0], string(scrub.Marshal(requests[0].Preview))
}

// expect wants each part in a text, or not in it if the part starts with "!".
func expect(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if bare, unwanted := strings.CutPrefix(part, "!"); strings.Contains(text, bare) == unwanted {
			t.Errorf("want %s in %.5000s", part, text)
		}
	}
}
