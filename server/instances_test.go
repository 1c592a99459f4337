package server_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/demo"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// watchedAAP is a demo that accepts tokens of its own, and notes what reaches it.
type watchedAAP struct {
	url string

	mu     sync.Mutex
	writes []string // method, path and token
}

// watchAAP fails the test if the AAP gets any token but those.
func watchAAP(t *testing.T, tokens ...string) *watchedAAP {
	a := &watchedAAP{}
	handler := demo.Handler()
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		if slices.Contains(tokens, token) {
			r.Header.Set("Authorization", "Bearer "+demo.Token)
		} else if token != "" {
			t.Errorf("the AAP for %q was sent %q", tokens, token)
		}
		if r.Method != http.MethodGet {
			a.mu.Lock()
			a.writes = append(a.writes, r.Method+" "+r.URL.Path+" "+token)
			a.mu.Unlock()
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(listener.Close)
	a.url = listener.URL
	return a
}

// expectWrites checks what has arrived since it was last called.
func (a *watchedAAP) expectWrites(t *testing.T, want ...string) {
	t.Helper()
	a.mu.Lock()
	defer a.mu.Unlock()
	if !slices.Equal(a.writes, want) {
		t.Errorf("AAP received %q, want %q", a.writes, want)
	}
	a.writes = nil
}

const (
	liveToken    = "token-for-live"
	stagingToken = "token-for-staging"
	renameHost   = `"id":1,"description":"edited"`
)

// pair is a server with the default instance "live", marked as production, and the added one "Staging".
type pair struct {
	*servertest.Server
	live, staging *watchedAAP
	settings      config.Settings
	client        *servertest.Client
}

func startPair(t *testing.T, adjust func(*server.Options)) *pair {
	p := &pair{live: watchAAP(t, liveToken), staging: watchAAP(t, stagingToken)}
	o := server.Options{Settings: servertest.Settings(p.live.url), Tokens: server.Tokens{AAP: liveToken}}
	o.Settings.InstanceName = "live"
	o.Settings.Production = true
	o.Settings.Confirm = config.ConfirmDestructive
	o.Settings.Instances = []config.InstanceSettings{
		{Name: "Staging", URL: p.staging.url, AllowWrites: true, Confirm: config.ConfirmDestructive},
	}
	if adjust != nil {
		adjust(&o)
	}
	p.settings = o.Settings
	p.Server = servertest.Start(t, o)
	p.SetToken("staging", stagingToken)
	p.client = p.Connect("/mcp", servertest.Key)
	return p
}

// change applies edited settings. The tokens stay.
func (p *pair) change(t *testing.T, edit func(*config.Settings)) {
	t.Helper()
	p.settings.Instances = slices.Clone(p.settings.Instances)
	edit(&p.settings)
	if err := p.Apply(p.settings, server.Tokens{AAP: liveToken}); err != nil {
		t.Fatal(err)
	}
}

func expectAnswerFrom(t *testing.T, instance, result string) {
	t.Helper()
	if got := gjson.Get(result, "aap_instance").Str; got != instance {
		t.Errorf("the answer is from %q, want %q: %.200s", got, instance, result)
	}
}

func schemaOf(listed *mcp.Tool) gjson.Result {
	data, _ := json.Marshal(listed.InputSchema)
	return gjson.ParseBytes(data)
}

func TestACallGoesToTheInstanceThatItNames(t *testing.T) {
	window := &servertest.Window{}
	p := startPair(t, func(o *server.Options) { o.Approver = window })

	p.client.OK("hosts_partial_update", `{`+renameHost+`,"aap_instance":"STAGING"}`)
	p.staging.expectWrites(t, "PATCH /api/v2/hosts/1/ "+stagingToken)
	p.live.expectWrites(t)
	if asked, _ := window.Take(); len(asked) != 0 {
		t.Errorf("staging asked: %+v", asked)
	}

	for arguments, want := range map[string]string{
		`{"id":1}`:                          "live",
		`{"id":1,"aap_instance":null}`:      "live",
		`{"id":1,"aap_instance":"Default"}`: "live",
		`{"id":1,"aap_instance":"live"}`:    "live",
		`{"id":1,"aap_instance":"staging"}`: "Staging",
	} {
		result := p.client.OK("hosts_retrieve", arguments)
		expectAnswerFrom(t, want, result)
		if strings.Contains(result, "edited") != (want == "Staging") {
			t.Errorf("%s read %s", arguments, result)
		}
	}

	p.client.OK("hosts_partial_update", `{`+renameHost+`,"aap_instance":"live"}`)
	p.live.expectWrites(t, "PATCH /api/v2/hosts/1/ "+liveToken)
	if asked, _ := window.Take(); len(asked) != 1 {
		t.Errorf("production asked %d times", len(asked))
	}
}

func TestAWriteMustNameItsInstance(t *testing.T) {
	p := startPair(t, func(o *server.Options) { o.Approver = &servertest.Window{} })
	choices := []string{"aap_instance", "live (production), Staging"}
	p.client.Fails("hosts_partial_update", `{`+renameHost+`}`, choices...)
	p.client.Fails("hosts_partial_update", `{`+renameHost+`,"aap_instance":""}`, choices...)
	p.client.Fails("call_tool", `{"tool_name":"hosts_partial_update","arguments":{`+renameHost+`}}`, choices...)
	for _, name := range []string{`"stage"`, `"woodpecker"`, `7`, `["staging"]`, `{}`, `false`} {
		p.client.Fails("hosts_partial_update", `{`+renameHost+`,"aap_instance":`+name+`}`, choices...)
		p.client.Fails("hosts_list", `{"aap_instance":`+name+`}`, choices...)
	}
	p.live.expectWrites(t)
	p.staging.expectWrites(t)
	for _, record := range auditedCalls(t, p.Server) {
		if !strings.HasPrefix(record.Get("tool").Str, "hosts_") || record.Get("instance").Exists() {
			t.Errorf("a refusal is recorded as %s", record)
		}
	}

	p.change(t, func(s *config.Settings) { s.BaseURL = "" })
	p.client.OK("hosts_partial_update", `{`+renameHost+`}`)
	p.staging.expectWrites(t, "PATCH /api/v2/hosts/1/ "+stagingToken)
	expectAnswerFrom(t, "Staging", p.client.OK("hosts_list", `{}`))
	p.client.Fails("hosts_list", `{"aap_instance":"default"}`, "has no address", "Staging")
}

func TestRelaysCarryTheInstance(t *testing.T) {
	p := startPair(t, nil)
	for _, relay := range []string{"call_tool", "call_read_tool"} {
		for _, arguments := range []string{
			`"aap_instance":"staging"`,
			`"arguments":{"aap_instance":"staging"}`,
			`"arguments":"{\"aap_instance\":\"staging\"}"`,
			`"aap_instance":"staging","arguments":{"aap_instance":"STAGING"}`,
		} {
			expectAnswerFrom(t, "Staging", p.client.OK(relay, `{"tool_name":"labels_list",`+arguments+`}`))
		}
		const both = `{"tool_name":"labels_list","aap_instance":"staging","arguments":{"aap_instance":"live"}}`
		p.client.Fails(relay, both, "given twice")
	}
}

func TestEachInstanceHasItsOwnWriteSwitch(t *testing.T) {
	p := startPair(t, func(o *server.Options) { o.Settings.AllowWrites = false })
	p.client.Fails("hosts_partial_update", `{`+renameHost+`,"aap_instance":"live"}`, "writes are off on the instance live")
	p.client.Fails("discover", `{"tool_name":"hosts_partial_update","aap_instance":"live"}`, "writes are off")
	p.live.expectWrites(t)

	const search = `{"query":"hosts_partial_update","limit":1`
	if found := p.client.OK("search_tools", search+`}`); !strings.Contains(found, `"only_on":["Staging"]`) {
		t.Errorf("all instances: %s", found)
	}
	if found := p.client.OK("search_tools", search+`,"aap_instance":"live"}`); strings.Contains(found, "partial_update") {
		t.Errorf("live alone: %s", found)
	}

	p.change(t, func(s *config.Settings) {
		s.AllowWrites = true
		s.Instances[0].AllowWrites = false
	})
	p.client.Fails("hosts_partial_update", `{`+renameHost+`,"aap_instance":"staging"}`, "writes are off")
	p.staging.expectWrites(t)
	p.change(t, func(s *config.Settings) { s.AllowWrites = false })
	if p.client.Listed()["job_templates_launch_create"] != nil {
		t.Error("a write is listed though no instance allows it")
	}
}

func TestTheListOffersTheInstances(t *testing.T) {
	p := startPair(t, func(o *server.Options) {
		o.Approver = &servertest.Window{}
		o.Settings.Shell.Enabled = true
	})
	listed := p.client.Listed()
	for name, definition := range listed {
		schema := schemaOf(definition)
		want := `["live","Staging"]`
		if slices.Contains([]string{"list_shells", "execute_command", "read_skill"}, name) {
			want = ""
		}
		if got := schema.Get("properties.aap_instance.enum").Raw; got != want {
			t.Errorf("%s offers %s", name, got)
		}
		needed := want != "" && !definition.Annotations.ReadOnlyHint && name != "call_tool"
		if strings.Contains(schema.Get("required").Raw, "aap_instance") != needed {
			t.Errorf("%s requires %s", name, schema.Get("required"))
		}
	}
	p.client.Fails("list_shells", `{"aap_instance":"staging"}`, "unknown argument")
	if line := firstLine(p.client); !strings.Contains(line, "live (production), Staging. Name one in aap_instance") {
		t.Errorf("the instructions: %s", line)
	}

	p.change(t, func(s *config.Settings) { s.Shell.Enabled = false })
	two, _ := json.Marshal(p.client.Listed())
	p.change(t, func(s *config.Settings) {
		for _, letter := range "abcdefghijklmnopqrst" {
			s.Instances = append(s.Instances, config.InstanceSettings{Name: "region-" + string(letter), URL: p.staging.url})
		}
	})
	many, _ := json.Marshal(p.client.Listed())
	t.Logf("the list has %d bytes with two instances, and %d with 22", len(two), len(many))
	if max(len(two), len(many)) > 23_000 {
		t.Error("that is too much")
	}
}

func TestProductionOffersAConfirmTokenForEveryWrite(t *testing.T) {
	p := startPair(t, func(o *server.Options) {
		o.Settings.Production = false
		o.Settings.Toolsets = servertest.Settings("", "controller.jobs_cancel_create", "controller.labels_create").Toolsets
	})
	offered := func() bool {
		return schemaOf(p.client.Listed()["labels_create"]).Get("properties.confirm_token").Exists()
	}
	if offered() {
		t.Error("it is offered though nothing asks")
	}
	p.change(t, func(s *config.Settings) { s.Instances[0].Production = true })
	if !offered() {
		t.Error("it is not offered")
	}
	const label = `{"name":"new","organization":1,"aap_instance":"staging"`
	token := gjson.Get(p.client.Fails("labels_create", label+`}`), "confirm_token").Str
	p.staging.expectWrites(t)
	p.client.OK("labels_create", label+`,"confirm_token":"`+token+`"}`)
	p.staging.expectWrites(t, "POST /api/v2/labels/ "+stagingToken)
}

func TestOneInstanceTakesOnlyItsOwnName(t *testing.T) {
	s := startDemo(t, func(o *server.Options) {
		o.Settings.InstanceName = "lab"
		o.Settings.Instances = []config.InstanceSettings{{Name: "staging"}} // Demo keeps one
	})
	client := s.Connect("/mcp", servertest.Key)
	plain := client.OK("hosts_list", `{}`)
	for _, name := range []string{"default", "LAB"} {
		if got := client.OK("hosts_list", `{"aap_instance":"`+name+`"}`); got != plain {
			t.Errorf("%s: %s", name, got)
		}
	}
	client.Fails("hosts_list", `{"aap_instance":"staging"}`, "no AAP instance", "can be lab")
	client.Fails("call_tool", `{"tool_name":"hosts_list","aap_instance":"staging"}`, "no AAP instance")
	list, _ := json.Marshal(client.Listed())
	if strings.Contains(string(list)+plain+firstLine(client), "aap_instance") {
		t.Error("one instance is named")
	}
}

func TestABearerSeesOnlyTheDefaultInstance(t *testing.T) {
	p := startPair(t, func(o *server.Options) { o.Settings.AllowWrites = false })
	everything := func() string {
		bearer := p.Connect("/mcp", liveToken)
		list, _ := json.Marshal(bearer.Listed())
		return strings.Join([]string{
			string(list), firstLine(bearer), bearer.OK("hosts_list", `{}`), bearer.OK("discover", `{}`),
			bearer.OK("search_tools", `{"query":"edit a host"}`),
			bearer.Fails("hosts_list", `{"aap_instance":"staging"}`, "no AAP instance"),
			bearer.Fails("hosts_partial_update", `{`+renameHost+`,"aap_instance":"staging"}`),
		}, "\n")
	}
	withTwo := everything()
	p.staging.expectWrites(t)
	p.change(t, func(s *config.Settings) { s.Instances = nil })
	if withOne := everything(); withOne != withTwo {
		t.Errorf("with two instances:\n%s\nwith one:\n%s", withTwo, withOne)
	}
}

func TestEachInstanceHasItsOwnFigures(t *testing.T) {
	stats := &activity.Stats{}
	p := startPair(t, func(o *server.Options) {
		o.Stats = stats
		o.Settings.Metrics = true
	})
	p.client.OK("hosts_list", `{}`)
	p.client.OK("hosts_list", `{"aap_instance":"staging"}`)
	p.client.Fails("hosts_retrieve", `{"id":999,"aap_instance":"staging"}`)
	for name, want := range map[string][2]int{"live": {1, 0}, "Staging": {2, 1}, "other": {0, 0}} {
		if sum := stats.SummaryOf(name); [2]int{sum.Calls, sum.Errors} != want || len(sum.PerMinute) != 60 {
			t.Errorf("%s: %+v", name, sum)
		}
	}
	eventually(t, "both are checked", func() bool {
		return stateOf(p.Server, "default") == server.Connected && stateOf(p.Server, "Staging") == server.Connected
	})
	for _, series := range []string{
		`mcp_instance_calls_total{instance_name="Staging",outcome="failed"} 1`,
		`mcp_instance_api_calls_total{instance_name="Staging",status_code="404"}`,
		`mcp_instance_up{instance_name="live"} 1`,
		`mcp_tool_executions_total{status_code="200",tool_name="hosts_list"} 2`,
	} {
		send(t, "GET", p.URL+"/metrics", "").expect(t, 200, series)
	}
}

func stateOf(s *servertest.Server, id string) server.State {
	for _, row := range s.Status().Instances {
		if row.ID == id {
			return row.Connection.State
		}
	}
	return ""
}

func TestDemoEachGivesEveryInstanceAWorldOfItsOwn(t *testing.T) {
	settings := servertest.Settings("")
	settings.Instances = []config.InstanceSettings{{Name: "staging", AllowWrites: true}}
	client := servertest.Start(t, server.Options{Settings: settings, DemoEach: true}).Connect("/mcp", servertest.Key)
	client.OK("hosts_partial_update", `{`+renameHost+`,"aap_instance":"staging"}`)
	for name, want := range map[string]bool{"staging": true, "default": false} {
		host := client.OK("hosts_retrieve", `{"id":1,"aap_instance":"`+name+`"}`)
		if strings.Contains(host, "edited") != want {
			t.Errorf("%s has %s", name, host)
		}
	}
}
