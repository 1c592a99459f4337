package effect_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// store is an AWX with one object, number 1 of every kind, behind a real server with a window.
type store struct {
	*servertest.Client
	server *servertest.Server
	window *servertest.Window

	mu      sync.Mutex
	object  map[string]any
	patches []string // the path of each
}

func startStore(t *testing.T, adjust ...func(*config.Settings)) *store {
	s := &store{window: &servertest.Window{}, object: map[string]any{"id": 1, "name": "web01", "variables": "", "extra_vars": ""}}
	awx := httptest.NewServer(s)
	t.Cleanup(awx.Close)
	settings := servertest.Settings(awx.URL)
	for _, change := range adjust {
		change(&settings)
	}
	s.server = servertest.Start(t, server.Options{Settings: settings, Approver: s.window, Tokens: server.Tokens{AAP: "FAKE-token"}})
	s.Client = s.server.Connect("/mcp", servertest.Key)
	return s
}

func (s *store) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	var reply any = s.object
	switch path := strings.TrimPrefix(r.URL.Path, "/api/"); {
	case path == "":
		reply = map[string]string{"current_version": "/api/v2/"}
	case path == "v2/me/":
		reply = json.RawMessage(list(`{"username":"admin","is_superuser":true}`))
	case r.URL.Query().Has("name"):
		reply = json.RawMessage(list(asJSON(s.object)))
	case !strings.HasSuffix(path, "/1/"):
		w.WriteHeader(http.StatusNotFound)
	case r.Method == http.MethodPatch:
		var fields map[string]any
		_ = json.NewDecoder(r.Body).Decode(&fields)
		maps.Copy(s.object, fields)
		s.patches = append(s.patches, path)
	}
	_ = json.NewEncoder(w).Encode(reply)
}

func (s *store) put(variables string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.object["variables"], s.patches = variables, nil
}

func (s *store) stored() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	text, _ := s.object["variables"].(string)
	return text
}

func (s *store) read() string {
	return gjson.Get(s.OK("hosts_retrieve", `{"id":"1"}`), "variables").Str
}

// write goes through call_tool, as a program written for 0.1.0 does.
func (s *store) write(variables string) servertest.Result {
	arguments := map[string]any{"id": "1", "variables": variables}
	return s.Call("call_tool", asJSON(map[string]any{"tool_name": "hosts_partial_update", "arguments": arguments}))
}

func (s *store) audit(t *testing.T) string {
	data, err := os.ReadFile(s.server.AuditFile)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAnEditKeepsWhatTheModelCouldNotSee(t *testing.T) {
	const key = "\"-----BEGIN RSA PRIVATE KEY-----\nMIIEFAKEowIBAAKCAQEA7\nFAKEbq98Zk3n\n-----END RSA PRIVATE KEY-----\""
	s := startStore(t)
	for name, c := range map[string]struct{ stored, sent, want string }{
		"a user leaves, and another comes": {
			"users: [{login: a, password: FAKE-A}, {login: b, password: FAKE-B}]",
			"users: [{login: b, password: $masked$}, {login: c, password: new-C}]",
			"users: [{login: b, password: FAKE-B}, {login: c, password: new-C}]",
		},
		"AAP's own mask": {"db_password: FAKE-a\nport: 1", "db_password: $encrypted$\nport: 2", "db_password: FAKE-a\nport: 2"},
		"a pasted key":   {"ssh_private_key: " + key + "\nport: 1", "", "ssh_private_key: " + key + "\nport: 2"},
		"a time server":  {"ntp_server: ntp1\ndb_password: FAKE-a", "", "ntp_server: ntp2\ndb_password: FAKE-a"},
		"control text":   {`{"motd": "\u001b[4mHi", "port": 1}`, "", `{"motd": "\u001b[4mHi", "port": 2}`},
	} {
		s.put(c.stored)
		read := s.read()
		contains(t, name+": the read", read, "!FAKE")
		if c.sent == "" {
			c.sent = strings.NewReplacer(": 1", ": 2", "ntp1", "ntp2").Replace(read)
		}
		result := s.write(c.sent)
		if result.IsError || s.stored() != c.want {
			t.Errorf("%s: stored %q, want %q; the reply was %s", name, s.stored(), c.want, result.Text)
		}
	}
	contains(t, "the audit log", s.audit(t), "!FAKE")
}

func bigDocument(lines int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "setting_%d: value %d # why\n", i, i)
	}
	return text.String()
}

func TestACutDocumentIsNotStored(t *testing.T) {
	s := startStore(t)
	whole := bigDocument(3000)
	s.put(whole)
	read := strings.Replace(s.read(), "value 7 ", "value x ", 1)
	before, rest, _ := strings.Cut(read, "[...")
	_, after, _ := strings.Cut(rest, "...]")
	for _, sent := range []string{read, before + after} {
		result := s.write(sent)
		if !result.IsError || s.stored() != whole {
			t.Fatalf("%d of %d bytes are left", len(s.stored()), len(whole))
		}
		contains(t, "the refusal", result.Text, "edit_variables", "Nothing was changed")
	}
}

func TestNoWriteHoldsAMarkerOrAStrayMask(t *testing.T) {
	a := start(t, "", map[string]any{
		"GET job_templates/8/launch/":      `{"survey_enabled":true,"ask_variables_on_launch":true,"defaults":{"inventory":{"id":2}}}`,
		"GET job_templates/8/survey_spec/": `{"spec":[{"variable":"word","type":"password"}]}`,
	})
	for call, word := range map[string]string{
		`POST hosts/ {"variables":"a: 1\n[... 900 characters left out ...]\nb: 2"}`:      "was cut",
		`POST job_templates/8/survey_spec/ {"spec":["[... 3 more items left out ...]"]}`: "was cut",
		`PUT hosts/1/variable_data/ {"a":1,"...":"12 more fields left out"}`:             "edit_variables",
		`PATCH hosts/1/ {"description":"(long: name it in select)"}`:                     "was cut",
		`POST hosts/ {"variables":"db_password: $encrypted$"}`:                           "only in an edit",
		`POST projects/ {"scm_url":"https://a:$encrypted$@git.example/a"}`:               "only in an edit",
		`POST job_templates/8/launch/ {"extra_vars":{"db_password":"$encrypted$"}}`:      "only in an edit",
		`POST job_templates/8/schedules/ {"extra_data":{"word":"$encrypted$"}}`:          "only in an edit",
	} {
		a.refuses(t, call, word)
	}
	a.mustPlan(t, `POST job_templates/8/launch/ {"extra_vars":{"word":"$encrypted$"}}`)
	a.mustPlan(t, `POST credentials/4/test/ {"inputs":{"token":"$encrypted$"}}`)
}

func TestASecretThatIsLeftOutGoesNowhereNew(t *testing.T) {
	const credential = `{"name":"AAP","inputs":{"host":"https://aap.example.com","oauth_token":"$encrypted$","verify_ssl":false}}`
	a := start(t, "", map[string]any{
		"GET /api/":                          `{"apis":{"controller":"/api/controller/","eda":"/api/eda/"}}`,
		"GET /api/controller/":               `{"current_version":"/api/controller/v2/"}`,
		"GET /api/eda/v1/eda-credentials/1/": credential,
		"GET /api/eda/v1/eda-credentials/2/": http.StatusForbidden,
		"GET credentials/1/":                 credential,
		"GET settings/jobs/":                 `{"LOG_AGGREGATOR_HOST":"logs","LOG_AGGREGATOR_PASSWORD":"$encrypted$","AUTH_LDAP_SERVER_URI":"ldap://a"}`,
	})
	const eda = "PATCH /api/eda/v1/eda-credentials/"
	a.refuses(t, eda+`1/ {"inputs":{"host":"https://other.example"}}`, "inputs.host", "where that secret goes")
	a.refuses(t, eda+`2/ {"inputs":{"host":"https://other.example"}}`, "cannot read")
	a.refuses(t, `PATCH settings/jobs/ {"LOG_AGGREGATOR_HOST":"other"}`, "LOG_AGGREGATOR_PASSWORD")

	a.mustPlan(t, eda+`1/ {"inputs":{"host":"https://other.example","oauth_token":"new"}}`)
	a.mustPlan(t, `PATCH credentials/1/ {"inputs":{"host":"https://aap.example.com","oauth_token":"$encrypted$"}}`)
	a.mustPlan(t, `PATCH settings/jobs/ {"AUTH_LDAP_SERVER_URI":"ldap://b"}`)
	contains(t, "the controller, which replaces", render(a.preview(t, `PATCH credentials/1/ {"inputs":{"host":"other"}}`)), "drops 2 items")

	const harmless = eda + `1/ {"inputs":{"verify_ssl":true}}`
	contains(t, "EDA, which merges", render(a.preview(t, harmless)), "change inputs.verify_ssl", "!drops", "!change inputs.oauth_token")
	if sent := a.run(t, a.mustPlan(t, harmless), nil); sent != `{"inputs":{"verify_ssl":true}}` {
		t.Errorf("sent %s", sent)
	}
}

func TestAnEditWaitsForTheStoredValues(t *testing.T) {
	a := start(t, "", map[string]any{"GET hosts/1/": http.StatusInternalServerError, "GET hosts/2/": http.StatusForbidden})
	a.refuses(t, `PATCH hosts/1/ {"variables":"a: 1"}`, "cannot read the stored")
	a.mustPlan(t, `PATCH hosts/1/ {"enabled":false}`)
	a.mustPlan(t, `PATCH hosts/2/ {"variables":"a: 1"}`)
}

func TestWhatOnlyTheWindowShowsIsNotRecorded(t *testing.T) {
	s := startStore(t)
	for _, secret := range []string{"salt & pepper FAKE", "{{ 'FAKE' }} x", "a; FAKE \"b\" 'c'"} {
		for _, password := range []string{"$masked$", "another"} {
			s.put("port: 1\ndb_password: " + asJSON(secret) + "\nnotify: https://hooks.FAKE.example/T0/B0/x7Kq92Lm")
			if result := s.write("port: 2\ndb_password: " + password + "\nnotify: $masked$"); result.IsError {
				t.Fatal(result.Text)
			}
			s.put("db_password: " + asJSON(secret))
			s.OK("edit_variables", `{"kind":"host","id":1,"set":{"db_password":"new"}}`)
		}
	}
	asked, _ := s.window.Take()
	contains(t, "the window", asJSON(asked), "pepper FAKE", "hooks.FAKE.example")
	contains(t, "the audit log", s.audit(t), "db_password", "!FAKE", "!pepper")
}

func TestAnAliasDoesNotBringASecretIntoTheRecord(t *testing.T) {
	s := startStore(t)
	const stored = "db_password: &p FAKE-one\ncopy: *p"
	s.put(stored)
	s.write("db_password: &p $masked$\ncopy: other")
	s.put(stored)
	contains(t, "the reply", s.OK("edit_variables", onHost(`"unset":["copy"]`)), "!FAKE")
	contains(t, "the audit log", s.audit(t), "variables.copy", "!FAKE")
}

func TestAGuessBesideAKeptSecretLearnsNothing(t *testing.T) {
	s := startStore(t)
	a := start(t, "", map[string]any{"GET hosts/1/": `{"variables":"db_password: FAKE-right"}`})
	for _, guess := range []string{"FAKE-right", "other-word"} {
		sent := "db_password: $masked$\nnote: " + guess
		s.put("db_password: FAKE-right")
		contains(t, "the reply", s.write(sent).Text, "note: "+guess)

		a.set("PATCH hosts/1/", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprint(w, asJSON(map[string]string{"detail": "bad " + guess}))
		}))
		err := a.mustPlan(t, "PATCH hosts/1/ "+asJSON(map[string]string{"variables": sent})).Send(t.Context(), nil).Err
		contains(t, "the error", fmt.Sprint(err), "bad "+guess)
		err = a.mustPlan(t, `PATCH hosts/1/ {"variables":"db_password: $masked$"}`).Send(t.Context(), nil).Err
		if withheld := strings.Contains(fmt.Sprint(err), "withheld"); withheld != (guess == "FAKE-right") {
			t.Errorf("AAP repeated %s, and the error is %v", guess, err)
		}
	}
}

func parsed(t *testing.T, text string) map[string]any {
	t.Helper()
	data, err := vars.Read(text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return data
}
