package effect_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// aap is the replay, or nothing, behind a few replies of the test's own.
type aap struct {
	session  *api.Session
	noWindow bool
	askFrom  approval.Risk

	mu       sync.Mutex
	replies  map[string]any // "GET hosts/1/" -> a body, a status or a handler
	received []string       // "PATCH hosts/1/ {...}"
}

func start(t testing.TB, replay string, replies map[string]any) *aap {
	a := &aap{replies: map[string]any{}}
	for key, reply := range replies {
		a.replies[key] = reply
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		key := r.Method + " " + strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, "/api/v2/"), api.Controller)
		a.mu.Lock()
		reply := a.replies[key]
		if r.Header.Get("Authorization") != "" {
			a.received = append(a.received, strings.TrimSpace(key+" "+string(body)))
		}
		a.mu.Unlock()

		w.Header().Set("Content-Type", "application/json")
		switch reply := reply.(type) {
		case string:
			fmt.Fprint(w, reply)
		case int:
			w.WriteHeader(reply)
		case http.HandlerFunc:
			reply(w, r)
		default:
			switch {
			case replay != "":
				forward(w, r, replay, string(body))
			case r.URL.Path == "/api/":
				fmt.Fprint(w, `{"current_version":"/api/v2/"}`)
			case r.Method == http.MethodGet:
				w.WriteHeader(http.StatusNotFound)
			}
		}
	}))
	t.Cleanup(server.Close)
	client, err := rest.New(rest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	a.session = api.New(server.URL, client).As(testenv.Token)
	return a
}

func forward(w http.ResponseWriter, r *http.Request, to, body string) {
	request, _ := http.NewRequestWithContext(r.Context(), r.Method, to+r.URL.RequestURI(), strings.NewReader(body))
	request.Header.Set("Authorization", r.Header.Get("Authorization"))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	defer response.Body.Close()
	w.WriteHeader(response.StatusCode)
	_, _ = io.Copy(w, response.Body)
}

func recorded(t *testing.T, replies map[string]any) *aap {
	return start(t, testenv.StartReplay(t, "awx").URL, replies)
}

func (a *aap) set(key string, reply any) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.replies[key] = reply
}

func (a *aap) take() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	received := a.received
	a.received = nil
	return received
}

var number = regexp.MustCompile(`/\d+/`)

// plan takes a call such as `POST hosts/ {"name":"a"}`.
func (a *aap) plan(t *testing.T, call string) (*tool.Step, error) {
	t.Helper()
	parts := strings.SplitN(call, " ", 3)
	r := api.Request{Service: "controller", Method: parts[0], Path: api.Controller + parts[1]}
	if strings.HasPrefix(parts[1], "/api/") {
		r.Service, r.Path = strings.Split(parts[1], "/")[2], parts[1]
	}
	r.Route = strings.Replace(number.ReplaceAllString(r.Path, "/{id}/"), "settings/jobs", "settings/{category_slug}", 1)
	if len(parts) == 3 {
		decoder := json.NewDecoder(strings.NewReader(parts[2]))
		decoder.UseNumber()
		if err := decoder.Decode(&r.Body); err != nil {
			t.Fatalf("%s: %v", call, err)
		}
	}
	before := asJSON(r.Body)
	action, err := effect.Plan(rest.ReadOnly(t.Context()), a.session, r, &tool.Call{Window: !a.noWindow, AskFrom: a.askFrom}, func(_ api.Request, reply *rest.Reply) (tool.Result, error) {
		return tool.Result{Data: reply.Body, Status: reply.Status}, nil
	})
	if asJSON(r.Body) != before {
		t.Errorf("%s: planning changed the caller's body", call)
	}
	return action, err
}

func (a *aap) mustPlan(t *testing.T, call string) *tool.Step {
	t.Helper()
	action, err := a.plan(t, call)
	if err != nil {
		t.Fatalf("%s: %v", call, err)
	}
	return action
}

// preview also checks that a second one is the same.
func (a *aap) preview(t *testing.T, call string) approval.Preview {
	t.Helper()
	action := a.mustPlan(t, call)
	preview := action.Preview(rest.ReadOnly(t.Context()))
	if diff := cmp.Diff(preview, action.Preview(rest.ReadOnly(t.Context()))); diff != "" {
		t.Errorf("%s: two previews differ:\n%s", call, diff)
	}
	return preview
}

// run returns the body that AAP received.
func (a *aap) run(t *testing.T, action *tool.Step, typed map[string]string) string {
	t.Helper()
	a.take()
	if err := action.Send(t.Context(), typed).Err; err != nil {
		t.Fatal(err)
	}
	received := a.take()
	if len(received) != 1 {
		t.Fatalf("received %q, want one request", received)
	}
	return strings.TrimSpace(strings.SplitN(received[0]+" ", " ", 3)[2])
}

func (a *aap) refuses(t *testing.T, call string, words ...string) {
	t.Helper()
	_, err := a.plan(t, call)
	if err == nil {
		t.Errorf("%s was not refused", call)
		return
	}
	contains(t, call, err.Error(), words...)
}

// contains checks for each word, or for the absence of one that starts with !.
func contains(t *testing.T, what, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if absent, ok := strings.CutPrefix(word, "!"); ok && strings.Contains(text, absent) {
			t.Errorf("%s has %q:\n%s", what, absent, text)
		} else if !ok && !strings.Contains(text, word) {
			t.Errorf("%s lacks %q:\n%s", what, word, text)
		}
	}
}

func asJSON(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func render(p approval.Preview) string {
	lines := []string{p.Title + ": " + p.Target}
	for _, text := range p.Warnings {
		lines = append(lines, "warning: "+text)
	}
	for _, f := range p.Facts {
		lines = append(lines, strings.Join(strings.Fields(f.Label+": "+f.Value+" "+strings.Join(f.Items, " | ")), " "))
	}
	for _, c := range p.Changes {
		lines = append(lines, fmt.Sprintf("change %s: [%s] -> [%s]", c.Field, c.Old, c.New))
	}
	for _, text := range p.Unknown {
		lines = append(lines, "unknown: "+text)
	}
	return strings.Join(append(lines, p.Sends), "\n") + "\n"
}

func list(rows ...string) string {
	return fmt.Sprintf(`{"count":%d,"results":[%s]}`, len(rows), strings.Join(rows, ","))
}
