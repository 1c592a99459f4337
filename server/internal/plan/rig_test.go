package plan_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/demo"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

const typed = "FAKE-typed-secret"

// rig is a real server in front of a demo whose requests it watches.
type rig struct {
	*servertest.Server
	*servertest.Client
	t        *testing.T
	aap      http.Handler
	window   *servertest.Window
	settings config.Settings

	mu       sync.Mutex
	requests []string // such as "PATCH hosts/4/"
	// around, if set, handles a request in place of the demo.
	around func(request string, w http.ResponseWriter, pass func())
	// answer, if set, decides in place of a person who allows all.
	answer func(approval.Request) bool
}

// start has every toolset on. adjust may take the window away.
func start(t *testing.T, adjust ...func(*server.Options)) *rig {
	return startOn(t, demo.Handler(), adjust...)
}

func startOn(t *testing.T, aap http.Handler, adjust ...func(*server.Options)) *rig {
	r := &rig{t: t, aap: aap}
	listener := httptest.NewServer(r)
	t.Cleanup(listener.Close)
	r.window = &servertest.Window{Answer: r.decide}
	o := server.Options{
		Settings: servertest.Settings(listener.URL), Approver: r.window, Tokens: server.Tokens{AAP: demo.Token},
	}
	o.Settings.ToolsetModes = map[string]config.Mode{"everything": config.OnDemand}
	for _, f := range adjust {
		f(&o)
	}
	bearer := servertest.Key
	if o.Approver == nil {
		bearer = demo.Token
	}
	r.settings = o.Settings
	r.Server = servertest.Start(t, o)
	r.Client = r.Connect("/mcp", bearer)
	r.OK("me_list", `{}`) // once the tools have loaded
	r.take()
	return r
}

func headless(o *server.Options) {
	o.Approver = nil
	o.Tokens = server.Tokens{}
	o.Settings.Confirm = config.ConfirmWrites
}

func (r *rig) decide(_ context.Context, request approval.Request) approval.Decision {
	r.mu.Lock()
	answer := r.answer
	r.mu.Unlock()
	decision := approval.Decision{Allow: answer == nil || answer(request), Secrets: map[string]string{}}
	for i, field := range request.Secrets {
		decision.Secrets[field.Name] = fmt.Sprint(typed, i)
	}
	return decision
}

func (r *rig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	line := request.Method + " " + strings.TrimPrefix(request.URL.RequestURI(), "/api/v2/")
	if strings.Contains(line, "887766") {
		r.t.Errorf("a placeholder reached AAP: %s", line)
	}
	r.mu.Lock()
	r.requests = append(r.requests, line)
	around := r.around
	r.mu.Unlock()
	pass := func() { r.aap.ServeHTTP(w, request) }
	if around == nil {
		pass()
		return
	}
	around(line, w, pass)
}

func (r *rig) intercept(around func(request string, w http.ResponseWriter, pass func())) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.around = around
}

// during calls f once the demo has handled a request, and before its reply arrives.
func (r *rig) during(request string, f func()) {
	r.intercept(func(line string, _ http.ResponseWriter, pass func()) {
		pass()
		if line == request {
			f()
		}
	})
}

func (r *rig) answerWith(answer func(approval.Request) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

func (r *rig) take() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	requests := r.requests
	r.requests = nil
	return requests
}

func (r *rig) expectWrites(want ...string) {
	r.t.Helper()
	got := slices.DeleteFunc(r.take(), func(line string) bool { return strings.HasPrefix(line, "GET ") })
	if !slices.Equal(got, want) {
		r.t.Errorf("AAP received %q, want %q", got, want)
	}
}

// direct is a request of someone else.
func (r *rig) direct(line, body string) gjson.Result {
	method, path, _ := strings.Cut(line, " ")
	request := httptest.NewRequest(method, "/api/v2/"+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+demo.Token)
	request.Header.Set("Content-Type", "application/json")
	recorder := httptest.NewRecorder()
	r.aap.ServeHTTP(recorder, request)
	reply, _ := io.ReadAll(recorder.Body)
	if recorder.Code >= http.StatusBadRequest {
		r.t.Errorf("%s: %d %s", line, recorder.Code, reply)
	}
	return gjson.ParseBytes(reply)
}

// addHosts makes some in the staging inventory, and gives their ids.
func (r *rig) addHosts(n int) (ids []int64) {
	for i := range n {
		ids = append(ids, r.direct("POST hosts/", fmt.Sprintf(`{"name":"rack%03d","inventory":2}`, i)).Get("id").Int())
	}
	return ids
}

func planOf(steps ...string) string {
	return `{"summary":"A plan of a test","steps":[` + strings.Join(steps, ",") + `]}`
}

func each[T any](format string, values []T) string {
	items := make([]string, len(values))
	for i, value := range values {
		items[i] = fmt.Sprintf(format, value)
	}
	return `"each":[` + strings.Join(items, ",") + `]`
}

// finish calls, and goes on waiting for a plan that outlasts the call on a slow machine.
func (r *rig) finish(arguments string) servertest.Result {
	for {
		result := r.Call("apply_changes", arguments)
		if state := gjson.Get(result.Text, "state").Str; state != "running" && state != "checking" {
			return result
		}
	}
}

// apply runs a plan that must succeed with so many questions.
func (r *rig) apply(questions int, steps ...string) (reply string, asked []approval.Request) {
	r.t.Helper()
	result := r.finish(planOf(steps...))
	if result.IsError {
		r.t.Fatalf("the plan failed: %s", result.Text)
	}
	return result.Text, r.expectQuestions(questions)
}

func (r *rig) expectQuestions(want int) []approval.Request {
	r.t.Helper()
	asked, _ := r.window.Take()
	for _, request := range asked {
		has(r.t, told(request.Preview), "!887766")
		if length := len([]rune(request.Preview.Headline)); length == 0 || length > 160 {
			r.t.Errorf("the headline is %q", request.Preview.Headline)
		}
	}
	if len(asked) != want {
		for _, request := range asked {
			r.t.Log(told(request.Preview))
		}
		r.t.Fatalf("the person was asked %d times, want %d", len(asked), want)
	}
	return asked
}

// told is a preview as a window without rows has it.
func told(p approval.Preview) string {
	p.Rows = nil
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(p)
	return text.String()
}

// has looks for each word. One that starts with ! must be absent.
func has(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		sought, absent := strings.CutPrefix(word, "!")
		if strings.Contains(text, sought) == absent {
			t.Errorf("want %q in %.3000s", word, text)
		}
	}
}

// hostsOf gives those that a row's run reaches.
func hostsOf(row approval.Row) string {
	for _, fact := range row.Preview.Facts {
		if fact.Label == "Hosts" {
			return strings.Join(fact.Items, " ")
		}
	}
	return "unknown"
}

func lastRow(request approval.Request) approval.Row {
	return request.Preview.Rows[len(request.Preview.Rows)-1]
}
