package everyday

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// model is one conversation. It starts with the list of tools and the person's request, and fails
// the job if it uses a tool, an argument, a name or an id that neither those nor an answer gave it.
type model struct {
	t      *testing.T
	client *servertest.Client
	window *servertest.Window
	world  *world

	listed  map[string]*mcp.Tool
	schemas map[string]gjson.Result // of the tools that are listed or discovered
	read    string                  // the request, and all answers so far
	spent   cost
}

func newModel(t *testing.T, s *servertest.Server, window *servertest.Window, w *world) *model {
	client := s.Connect("/mcp", servertest.Key)
	m := &model{t: t, client: client, window: window, world: w, listed: client.Listed()}
	m.schemas = map[string]gjson.Result{}
	for name, tool := range m.listed {
		schema, _ := json.Marshal(tool.InputSchema) // it came as JSON
		m.schemas[name] = gjson.ParseBytes(schema)
	}
	return m
}

// isAsked is what the person says.
func (m *model) isAsked(format string, args ...any) { m.read += named(fmt.Sprintf(format, args...)) }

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
	m.mustKnowValues(arguments)
	m.mustKnowArguments(tool, gjson.Parse(arguments))
	for _, step := range gjson.Get(arguments, "steps").Array() {
		m.mustKnowArguments(step.Get("tool").Str, append(step.Get("each").Array(), step.Get("arguments"))...)
	}
	if m.listed[tool] == nil {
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

// mustKnowArguments holds a call to the schema that the list or discover gave.
func (m *model) mustKnowArguments(tool string, calls ...gjson.Result) {
	m.t.Helper()
	schema, known := m.schemas[tool]
	if !known {
		m.t.Fatalf("%s is neither listed nor discovered", tool)
	}
	body := schema.Get("properties.requestBody")
	isFlat := strings.Contains(body.Get("description").Str, "also work at the top level")
	for _, arguments := range calls {
		for name := range arguments.Map() {
			if !schema.Get("properties."+name).Exists() && (!isFlat || !body.Get("properties."+name).Exists()) {
				m.t.Fatalf("nothing has said that %s takes %s", tool, name)
			}
		}
		for name := range arguments.Get("requestBody").Map() {
			if !body.Get("properties." + name).Exists() {
				m.t.Fatalf("nothing has said that the body of %s takes %s", tool, name)
			}
		}
	}
}

var (
	numericID = regexp.MustCompile(`"id":(\d+)`)
	lookup    = regexp.MustCompile(`\w+__\w+=`) // in a host_filter
)

// mustKnowValues refuses the ids, names and filters that the model has not come across.
func (m *model) mustKnowValues(arguments string) {
	m.t.Helper()
	var patterns []string
	for _, id := range numericID.FindAllStringSubmatch(arguments, -1) {
		patterns = append(patterns, `("id":|job )`+id[1]+`\b`)
	}
	for _, name := range regexp.MustCompile(named(`(~|chg-)[\w-]+`)).FindAllString(arguments, -1) {
		patterns = append(patterns, name+`([^\w-]|$)`)
	}
	patterns = append(patterns, lookup.FindAllString(arguments, -1)...)
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(m.read + m.schemas["hosts_list"].Raw) {
			m.t.Fatalf("the model was never told of %s", pattern)
		}
	}
}

// search looks for one or two tools, and searchWidely for more.
func (m *model) search(task string)       { m.call("search_tools", `{"query":%q,"limit":5}`, task) }
func (m *model) searchWidely(task string) { m.call("search_tools", `{"query":%q}`, task) }

// discover reads the schemas of tools that a search has named.
func (m *model) discover(tools ...string) {
	m.t.Helper()
	for _, tool := range tools {
		if !strings.Contains(m.read, `"`+tool+`"`) {
			m.t.Fatalf("no answer has named %s: %s", tool, m.read)
		}
		m.schemas[tool] = m.call("discover", `{"tool_name":%q}`, tool).Get("inputSchema")
	}
}

// find searches for the one tool that a task needs, and reads its schema.
func (m *model) find(task, tool string) {
	m.t.Helper()
	m.call("search_tools", `{"query":%q,"limit":3}`, task)
	m.discover(tool)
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
