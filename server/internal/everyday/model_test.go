package everyday

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// model is one conversation. It starts with the list of tools and nothing else, and
// fails the job if it uses a tool or an argument that it cannot know of.
type model struct {
	t      *testing.T
	client *servertest.Client
	window *servertest.Window
	world  *world

	listed     []string
	discovered []string
	read       string // all answers so far
	spent      cost
}

func newModel(t *testing.T, s *servertest.Server, window *servertest.Window, w *world) *model {
	m := &model{t: t, client: s.Connect("/mcp", servertest.Key), window: window, world: w}
	for name := range m.client.Listed() {
		m.listed = append(m.listed, name)
	}
	return m
}

// send makes one call, and counts it.
func (m *model) send(tool, arguments string) servertest.Result {
	result := m.client.Call(tool, arguments)
	asked, _ := m.window.Take()
	m.spent.calls++
	m.spent.bytes += len(result.Text)
	m.spent.questions += len(asked)
	m.read += result.Text
	if *transcript {
		m.t.Logf("%s %s\n%s", tool, arguments, result.Text)
	}
	return result
}

// call uses a tool, and follows a change that outlasts the call.
func (m *model) call(tool, format string, args ...any) gjson.Result {
	m.t.Helper()
	arguments := named(fmt.Sprintf(format, args...))
	m.mustKnow(tool, gjson.Parse(arguments))
	if tool == "apply_changes" {
		for _, step := range gjson.Get(arguments, "steps").Array() {
			m.mustKnow(step.Get("tool").Str, append(step.Get("each").Array(), step.Get("arguments"))...)
		}
	}
	if !slices.Contains(m.listed, tool) {
		arguments = fmt.Sprintf(`{"tool_name":%q,"arguments":%s}`, tool, arguments)
		tool = "call_tool"
	}
	result := m.send(tool, arguments)
	for result.IsError && gjson.Get(result.Text, "state").Exists() {
		result = m.send("list_changes", `{"id":`+gjson.Get(result.Text, "change_id").Raw+`}`)
	}
	if result.IsError || !json.Valid([]byte(result.Text)) {
		m.t.Fatalf("%s %s: %s", tool, arguments, result.Text)
	}
	return gjson.Parse(result.Text)
}

// mustKnow lets a tool that is not listed be used once an answer has named it, and with
// more than an id once discover has given its arguments.
func (m *model) mustKnow(tool string, arguments ...gjson.Result) {
	m.t.Helper()
	if slices.Contains(m.listed, tool) || slices.Contains(m.discovered, tool) {
		return
	}
	if !strings.Contains(m.read, `"`+tool+`"`) {
		m.t.Fatalf("no answer has named %s", tool)
	}
	for _, given := range arguments {
		for name := range given.Map() {
			if name != "id" {
				m.t.Fatalf("nothing has said that %s takes %s", tool, name)
			}
		}
	}
}

// search looks for one or two tools, and searchWidely for more.
func (m *model) search(task string)       { m.call("search_tools", `{"query":%q,"limit":5}`, task) }
func (m *model) searchWidely(task string) { m.call("search_tools", `{"query":%q}`, task) }

func (m *model) discover(tools ...string) {
	m.t.Helper()
	for _, tool := range tools {
		m.mustKnow(tool)
		m.call("discover", `{"tool_name":%q}`, tool)
		m.discovered = append(m.discovered, tool)
	}
}

// follow waits until a run has ended or waits for a person.
func (m *model) follow(run gjson.Result) gjson.Result {
	m.t.Helper()
	return m.followEvery(run, longestWait)
}

func (m *model) followEvery(run gjson.Result, seconds int) gjson.Result {
	m.t.Helper()
	for range 40 {
		answer := m.call("wait_for_job", `{"id":%s,"timeout":%d}`, run.Get("id"), seconds)
		if answer.Get("finished").Raw != "false" {
			return answer
		}
	}
	m.t.Fatalf("run %s does not end", run.Get("id"))
	return run
}

// expect compares an answer, or what AAP has, with what is right.
func (m *model) expect(got gjson.Result, path, format string, args ...any) {
	m.t.Helper()
	if want := named(fmt.Sprintf(format, args...)); got.Get(path).Raw != want {
		m.t.Errorf("%s\n got %s\nwant %s\n  in %.2000s", path, got.Get(path).Raw, want, got.Raw)
	}
}

// each writes the "each" of a step.
func each[T any](format string, values []T) string {
	items := make([]string, len(values))
	for i, value := range values {
		items[i] = fmt.Sprintf(format, value)
	}
	return `"each":[` + strings.Join(items, ",") + `]`
}

// named puts the prefix in the place of each ~, with which every name here begins.
func named(text string) string { return strings.ReplaceAll(text, "~", *prefix+"-") }
