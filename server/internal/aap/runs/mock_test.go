package runs

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

type fields = map[string]any

// mock is an AWX that has one job, with id 1.
type mock struct {
	detail func() fields // on top of a failed job's
	events []fields
	recap  map[string]map[string]int
	output func(io.Writer)
	other  map[string]any // further replies, by path below the root
	broken func(*http.Request) bool

	requests atomic.Int32
}

// add adds an event, and returns its event_data.
func (m *mock) add(kind, host, task string, res fields) fields {
	data := fields{"host": host, "task": task, "task_uuid": task, "task_path": "/runner/project/" + task + ".yml:3", "res": res}
	m.events = append(m.events, fields{
		"event": kind, "counter": len(m.events) + 1, "host_name": host, "task": task, "event_data": data,
		"changed": res["changed"] == true, "failed": kind == taskFailed || kind == unreachable,
	})
	return data
}

// fail adds a failed task, and counts it in a column of the recap.
func (m *mock) fail(column, host, task string, res fields) {
	m.add(taskFailed, host, task, res)
	if m.recap == nil {
		m.recap = map[string]map[string]int{"failures": {}, "rescued": {}, "processed": {}}
	}
	m.recap[column][host]++
	m.recap["processed"][host] = 1
}

func (m *mock) connect(t testing.TB) *client {
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	return connect(t, server.URL)
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path := strings.TrimPrefix(r.URL.Path, "/api/v2/")
	reply := m.other[path]
	m.requests.Add(1)
	switch {
	case m.broken != nil && m.broken(r):
		http.Error(w, "broken", http.StatusInternalServerError)
		return
	case path == "/api/":
		reply = fields{"current_version": "/api/v2/"}
	case path == "jobs/1/":
		job := fields{"name": "Deploy", "status": "failed", "event_processing_finished": true}
		if m.detail != nil {
			maps.Copy(job, m.detail())
		}
		reply = job
	case path == "jobs/1/job_events/":
		reply = m.page(r)
	case strings.HasSuffix(path, "/stdout/"):
		w.Header().Set("Content-Type", "text/plain")
		if m.output != nil {
			m.output(w)
		}
		return
	case reply == nil:
		http.NotFound(w, r)
		return
	}
	_ = json.NewEncoder(w).Encode(reply)
}

func (m *mock) page(r *http.Request) fields {
	number := func(name string, fallback int) int {
		if n, err := strconv.Atoi(r.FormValue(name)); err == nil {
			return n
		}
		return fallback
	}
	events := slices.Clone(m.events)
	if m.recap != nil {
		events = append(events, fields{"event": recapEvent, "counter": len(events) + 1, "event_data": m.recap})
	}
	after, before := number("counter__gt", 0), number("counter__lt", 1<<30)
	events = slices.DeleteFunc(events, func(e fields) bool { return e["counter"].(int) <= after || e["counter"].(int) >= before })
	for _, name := range []string{"event__in", "counter__in", "host_name", "task", "changed", "failed"} {
		if wanted := strings.Split(r.FormValue(name), ","); wanted[0] != "" {
			field := strings.TrimSuffix(name, "__in")
			events = slices.DeleteFunc(events, func(e fields) bool { return !slices.Contains(wanted, fmt.Sprint(e[field])) })
		}
	}
	if r.FormValue("order_by") == "-counter" {
		slices.Reverse(events)
	}
	size := number("page_size", 25)
	from := (number("page", 1) - 1) * size
	return fields{"count": len(events), "results": events[from:min(from+size, len(events))]}
}

func with(detail fields) func() fields { return func() fields { return detail } }

func printing(text string) func(io.Writer) { return func(w io.Writer) { fmt.Fprint(w, text) } }

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %s in %.3000s", want, text)
		}
	}
}
