package questions_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

var toolName = regexp.MustCompile(`\b\w+_(list|retrieve|job|runs|output|timing|host)\b`)

type fields = map[string]any

// mock is an AWX that answers reads. A list that it does not have is empty.
type mock struct {
	objects  fields              // by path below the root
	lists    map[string][]fields // the same
	refused  string              // paths that contain this get a 403
	requests atomic.Int64
}

func newMock() *mock {
	return &mock{objects: fields{}, lists: map[string][]fields{"me/": {{"username": "admin"}}}}
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.requests.Add(1)
	path := strings.TrimPrefix(r.URL.Path, "/api/v2/")
	reply, found := m.objects[path]
	_, notID := strconv.Atoi(path[strings.LastIndex(path[:max(len(path)-1, 0)], "/")+1 : max(len(path)-1, 0)])
	switch {
	case path == "/api/":
		reply = fields{"current_version": "/api/v2/"}
	case m.refused != "" && strings.Contains(path, m.refused):
		w.WriteHeader(http.StatusForbidden)
	case found:
	case notID == nil || strings.Contains(path, "schema"):
		w.WriteHeader(http.StatusNotFound)
	default:
		reply = page(m.lists[path], r)
	}
	_ = json.NewEncoder(w).Encode(reply)
}

func compare(value any, text string) int {
	if number, isNumber := value.(int); isNumber {
		other, _ := strconv.Atoi(text)
		return number - other
	}
	return cmp.Compare(fmt.Sprint(value), text)
}

func matches(row fields, key, want string) bool {
	if rest, negated := strings.CutPrefix(key, "not__"); negated {
		return !matches(row, rest, want)
	}
	name, lookup, _ := strings.Cut(key, "__")
	order := compare(row[name], want)
	return row[name] != nil && map[string]bool{
		"": order == 0, "gt": order > 0, "gte": order >= 0, "lt": order < 0, "lte": order <= 0,
		"in": slices.Contains(strings.Split(want, ","), fmt.Sprint(row[name])),
	}[lookup]
}

// page takes rows to be in ascending order by any field that is asked for.
func page(rows []fields, r *http.Request) fields {
	rows = slices.Clone(rows)
	for key := range r.URL.Query() {
		if !slices.Contains([]string{"page", "page_size", "order_by"}, key) {
			want := r.FormValue(key)
			rows = slices.DeleteFunc(rows, func(row fields) bool { return !matches(row, key, want) })
		}
	}
	if strings.HasPrefix(r.FormValue("order_by"), "-") {
		slices.Reverse(rows)
	}
	size, _ := strconv.Atoi(cmp.Or(r.FormValue("page_size"), "25"))
	number, _ := strconv.Atoi(cmp.Or(r.FormValue("page"), "1"))
	from := min((number-1)*size, len(rows))
	return fields{"count": len(rows), "results": append([]fields{}, rows[from:min(from+size, len(rows))]...)}
}

var start = time.Now()

func ago(d time.Duration) string { return start.Add(-d).UTC().Format("2006-01-02T15:04:05.000000Z") }

// job adds a run of a minute, and gives its id. Each host has failed with its message, or passed if that is empty.
func (m *mock) job(template int, age time.Duration, hosts map[string]string, more ...fields) int {
	id := len(m.lists["unified_jobs/"]) + 1
	path := fmt.Sprintf("jobs/%d/", id)
	row := fields{
		"id": id, "type": "job", "name": fmt.Sprint("Template ", template), "unified_job_template": template,
		"status": "successful", "job_type": "run", "inventory": 1, "elapsed": 60,
		"created": ago(age), "started": ago(age), "finished": ago(age - time.Minute),
	}
	failures := fields{}
	for _, host := range slices.Sorted(maps.Keys(hosts)) {
		message := hosts[host]
		m.add(path+"job_host_summaries/", fields{"host_name": host, "failed": message != "", "ok": 1})
		if message != "" {
			row["status"] = "failed"
			failures[host] = 1
			m.event(id, "runner_on_failed", age, fields{
				"host": host, "task": fmt.Sprint("Task of ", template), "res": fields{"msg": message},
			})
		}
	}
	if len(hosts) > 0 {
		m.event(id, "playbook_on_stats", age, fields{"failures": failures})
	}
	for _, extra := range more {
		maps.Copy(row, extra)
	}
	m.objects[path] = row
	m.add("unified_jobs/", row)
	m.add("jobs/", row)
	return id
}

func (m *mock) add(path string, row fields) { m.lists[path] = append(m.lists[path], row) }

func (m *mock) event(job int, kind string, age time.Duration, data fields) {
	path := fmt.Sprintf("jobs/%d/job_events/", job)
	m.add(path, fields{"event": kind, "counter": len(m.lists[path]) + 1, "created": ago(age), "event_data": data})
}

// client holds every answer to what all five tools promise.
type client struct {
	*servertest.Client
	t *testing.T
}

func connect(t *testing.T, url string) client {
	s := servertest.Start(t, server.Options{Settings: servertest.Settings(url), Demo: url == ""})
	if url == "" {
		return client{s.Connect("/mcp", servertest.Key), t}
	}
	return client{s.Connect("/mcp", testenv.Token), t}
}

func (m *mock) connect(t *testing.T) client {
	aap := httptest.NewServer(m)
	t.Cleanup(aap.Close)
	return connect(t, aap.URL)
}

func (c client) ask(tool, format string, args ...any) answer {
	c.t.Helper()
	text := c.OK(tool, fmt.Sprintf(format, args...))
	if len(text) > 8000 || !strings.HasPrefix(text, `{"summary":"`) || gjson.Get(text, "truncated").Exists() {
		c.t.Errorf("%s gave %d bytes: %s", tool, len(text), text)
	}
	for _, name := range toolName.FindAllString(gjson.Get(text, "notes").Raw, -1) {
		c.OK("discover", fmt.Sprintf(`{"tool_name":%q}`, name))
	}
	return answer{gjson.Parse(text), c.t}
}

type answer struct {
	gjson.Result
	t *testing.T
}

func (a answer) is(path, want string) {
	a.t.Helper()
	if got := a.Get(path).Raw; got != want {
		a.t.Errorf("%s\n got %s\nwant %s", path, got, want)
	}
}

func (a answer) says(path string, words ...string) {
	a.t.Helper()
	for _, word := range words {
		if got := a.Get(path).String(); !strings.Contains(got, word) {
			a.t.Errorf("%s lacks %q: %s", path, word, got)
		}
	}
}
