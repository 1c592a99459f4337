package effect_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

const (
	launchTool   = "job_templates_launch_create"
	relaunchTool = "jobs_relaunch_create"

	allPrompts = `"ask_job_type_on_launch":true,"ask_diff_mode_on_launch":true,"ask_limit_on_launch":true,
		"ask_variables_on_launch":true,"ask_credential_on_launch":true,"ask_forks_on_launch":true`
	dryJob = `{"id":21,"type":"job","status":"successful","finished":"2026-01-02T10:00:00Z","job_template":3,
		"job_type":"check","diff_mode":true,"inventory":2,"project":6,"playbook":"site.yml","scm_revision":"abc",
		"limit":"canary","extra_vars":"{\"a\":1,\"b\":2}","job_args":"[\"ansible-playbook\"]"}`
	sameLaunch = `{"id":3,"limit":"canary","extra_vars":{"b":2}}`
)

// withDryRun is a template whose job 21 was a dry run on its one canary.
func withDryRun(t *testing.T, tools ...string) stage {
	const template = `{"id":3,"job_type":"run","inventory":2,"project":6,"playbook":"site.yml","extra_vars":"a: 1",%s}`
	s := newStage(t, map[string]any{
		"GET job_templates/3/": fmt.Sprintf(template, allPrompts),
		"GET job_templates/3/launch/": `{"defaults":{"job_type":"run","inventory":2,"extra_vars":"a: 1",
			"credentials":[]},` + allPrompts + `}`,
		"GET projects/6/":              `{"scm_type":"git","scm_revision":"abc"}`,
		"GET inventories/2/script/":    `{"canary":{"hosts":["c1"]},"web":{"hosts":["c1","w1"]}}`,
		"GET jobs/21/create_schedule/": `{"prompts":{"job_type":"check","limit":"canary","extra_vars":{"b":2}}}`,
		"GET jobs/21/job_events/": list(
			`{"event":"playbook_on_play_start","event_data":{"play_pattern":"web"}}`,
			`{"event":"playbook_on_stats","event_data":{"processed":{"c1":1}}}`),
	}, tools...)
	s.setDryJob(dryJob)
	return s
}

func (s stage) setDryJob(job string) {
	s.set("GET jobs/", list(job))
	s.set("GET jobs/21/", job)
}

// question makes a launch, and gives the one question that it leads to.
func (s stage) question(arguments string) approval.Request {
	s.t.Helper()
	s.client.OK(launchTool, arguments)
	asked, _ := s.window.Take()
	if len(asked) != 1 {
		s.t.Fatalf("%s: %d questions", arguments, len(asked))
	}
	return asked[0]
}

func TestOnlyTheSameLaunchMatchesADryRun(t *testing.T) {
	s := withDryRun(t, launchTool)
	expect := func(what, arguments string, matches bool) {
		t.Helper()
		asked := s.question(arguments)
		if (asked.Preview.DryRun != nil) != matches || asked.CanDryRun == matches {
			t.Errorf("%s: dry run %+v, offered %t", what, asked.Preview.DryRun, asked.CanDryRun)
		}
	}
	expect("the same", sameLaunch, true)
	expect("another limit", `{"id":3,"limit":"c1","extra_vars":{"b":2}}`, false)
	expect("another value", `{"id":3,"limit":"canary","extra_vars":{"b":"2"}}`, false)
	expect("a variable fewer", `{"id":3,"limit":"canary"}`, false)
	expect("other forks", `{"id":3,"limit":"canary","extra_vars":{"b":2},"forks":3}`, false)

	for field, value := range map[string]any{
		"playbook": "other.yml", "scm_revision": "old", "inventory": 1, "job_tags": "db", "skip_tags": "db",
		"scm_branch": "next", "verbosity": 2, "timeout": 9, "project": 7, "finished": nil, "job_type": "run",
		"job_args": `["ansible-playbook", "--become"]`, "summary_fields.credentials": []map[string]int{{"id": 4}},
	} {
		job, _ := sjson.Set(dryJob, field, value)
		s.setDryJob(job)
		expect(field, sameLaunch, false)
	}
	s.setDryJob(dryJob)

	for script, matches := range map[string]bool{
		`{"canary":{"hosts":["c1","c2"]},"web":{"hosts":["c1","c2"]}}`: false,
		`{"canary":{"hosts":["c1"]},"web":{"hosts":["w1"]}}`:           false,
		`{"canary":{"hosts":["c1","db"]},"web":{"hosts":["c1","w2"]}}`: true, // neither is in the play and the limit
	} {
		s.set("GET inventories/2/script/", script)
		expect(script, sameLaunch, matches)
	}
}

func TestAMatchSaysWhatItCouldNotCompare(t *testing.T) {
	s := withDryRun(t, launchTool)
	s.set("GET projects/6/", `{"scm_type":"git","scm_revision":"abc","scm_update_on_launch":true}`)
	job, _ := sjson.Set(dryJob, "extra_vars", `{"a":1,"b":"$encrypted$"}`)
	s.setDryJob(job)
	contains(t, "the doubts", fmt.Sprint(s.question(sameLaunch).Preview.DryRun), "passwords", "newer one")

	s.set("GET jobs/21/create_schedule/", `{"prompts":{"job_type":"check","limit":"canary"}}`)
	if shown := s.question(sameLaunch).Preview.DryRun; shown != nil {
		t.Errorf("with the default password in the dry run alone: %+v", shown)
	}
}

func TestADryRunThatEndedEarly(t *testing.T) {
	s := withDryRun(t, launchTool)
	job, _ := sjson.Set(dryJob, "status", "failed")
	s.setDryJob(job)
	s.set("GET inventories/2/script/", `{"canary":{"hosts":["c1","c2"]},"web":{"hosts":["c1","c2"]}}`)
	s.set("GET inventories/2/hosts/", list())
	contains(t, "the doubts", fmt.Sprint(s.question(sameLaunch).Preview.DryRun), "nothing on 1 of the hosts")

	s.set("GET inventories/2/hosts/", list(`{"name":"c2"}`))
	if shown := s.question(sameLaunch).Preview.DryRun; shown != nil {
		t.Errorf("with a host that was edited since: %+v", shown)
	}
	s.set("GET inventories/2/hosts/", list())
	s.set("GET jobs/21/job_events/", list(`{"event":"playbook_on_play_start","event_data":{"play_pattern":"web"}}`))
	if asked := s.question(sameLaunch); asked.Preview.DryRun != nil || !asked.CanDryRun {
		t.Errorf("with no recap: %+v", asked.Preview.DryRun)
	}
}

func TestOnlyALostMatchAsksAgain(t *testing.T) {
	s := withDryRun(t, launchTool)
	s.window.Answer = func(context.Context, approval.Request) approval.Decision {
		job, _ := sjson.Set(dryJob, "diff_mode", false) // its findings now read otherwise
		job, _ = sjson.Set(job, "status", "failed")
		s.setDryJob(job)
		s.set("GET inventories/2/hosts/", list())
		return approval.Decision{Allow: true}
	}
	s.question(sameLaunch)

	s.window.Answer = func(context.Context, approval.Request) approval.Decision {
		s.set("GET projects/6/", `{"scm_type":"git","scm_revision":"newer"}`)
		return approval.Decision{Allow: true}
	}
	s.client.OK(launchTool, sameLaunch)
	asked, _ := s.window.Take()
	if len(asked) != 2 || asked[0].Preview.DryRun == nil || asked[1].Preview.DryRun != nil {
		t.Errorf("asked %+v", asked)
	}
}

func TestDryRunFirst(t *testing.T) {
	a := withDryRun(t).aap
	a.set("POST job_templates/3/launch/", `{"id":30,"type":"job","url":"/api/v2/jobs/30/","job_type":"check",
		"inventory":2,"limit":"w1","extra_vars":"{\"a\":1}"}`)
	window := &servertest.Window{Answer: func(context.Context, approval.Request) approval.Decision {
		return approval.Decision{Allow: true, DryRun: true, Grant: true}
	}}
	server, client := connect(t, a, window, launchTool)
	for range 2 { // it makes no grant
		a.take()
		reply := client.OK(launchTool, `{"id":3,"limit":"w1"}`)
		contains(t, "the reply", gjson.Get(reply, "dry_run_instead").Str, "NOT sent", "Run 30")
		contains(t, "the reply", reply, "!unexpected")
		if sent := a.writes(); sent != `POST job_templates/3/launch/ {"diff_mode":true,"job_type":"check","limit":"w1"}` {
			t.Error(sent)
		}
	}
	if asked, _ := window.Take(); len(asked) != 2 {
		t.Errorf("%d questions", len(asked))
	}
	log, _ := os.ReadFile(server.AuditFile)
	contains(t, "the audit log", string(log), `"mode":"dry_run"`)

	// A real run in its place is wider than was meant.
	a.set("POST job_templates/3/launch/", `{"id":31,"type":"job","url":"/api/v2/jobs/31/","job_type":"run",
		"inventory":2,"limit":"w1","extra_vars":"{\"a\":1}"}`)
	client.Call(launchTool, `{"id":3,"limit":"w1"}`)
	contains(t, "the writes", a.writes(), "POST jobs/31/cancel/")

	// Where it was not offered, that answer must not send the call itself.
	client.Fails(launchTool, `{"id":3,"job_type":"check"}`, "denied")
	client.Fails(launchTool, sameLaunch, "denied")
	a.set("GET job_templates/3/launch/", `{"defaults":{"job_type":"run","inventory":2}}`)
	client.Fails(launchTool, `{"id":3}`, "denied")
	if sent := a.writes(); sent != "" {
		t.Error(sent)
	}
}

func TestARelaunchWithEdits(t *testing.T) {
	s := withDryRun(t, launchTool, relaunchTool)
	sends := func(arguments, body string, words ...string) {
		t.Helper()
		s.take()
		s.shows(relaunchTool, arguments, words...)
		if sent := s.writes(); sent != "POST job_templates/3/launch/ "+body {
			t.Errorf("%s sent %s", arguments, sent)
		}
	}
	sends(`{"id":21,"job_type":"run","limit":null}`, `{"extra_vars":{"b":2},"job_type":"run","limit":"canary"}`,
		"Mode: real run", "job_type: check → run", "!limit:", "!has changed", "risk: write")
	sends(`{"id":21,"requestBody":"{\"extra_vars\":\"c: 3\",\"forks\":\"4\"}"}`,
		`{"extra_vars":{"b":2,"c":3},"forks":4,"job_type":"check","limit":"canary"}`, "extra_vars.c: none → 3", "forks: 0 → 4")
	sends(`{"id":21,"limit":""}`, `{"extra_vars":{"b":2},"job_type":"check"}`, "whole inventory", "risk: destructive")

	s.set("GET jobs/21/job_host_summaries/", list(`{"host_name":"c1"}`))
	sends(`{"id":21,"hosts":"failed","job_type":"run"}`, `{"extra_vars":{"b":2},"job_type":"run","limit":"c1"}`)
	s.refusesCall(relaunchTool, `{"id":21,"hosts":"failed","limit":"w1"}`, "not both")
	s.refusesCall(relaunchTool, `{"id":21,"job_tags":"db"}`, "ask_tags_on_launch")
	s.refusesCall(relaunchTool, `{"id":21,"limit":"[]"}`, "limit")
	s.refusesCall(relaunchTool, `{"id":21,"limit":"w1","limt":"w1"}`, "limt")

	// AAP records only the credentials that were added, but wants the template's others named too.
	s.set("GET jobs/21/create_schedule/", `{"prompts":{"credentials":[{"id":8}]}}`)
	s.set("GET credentials/8/", `{"id":8,"credential_type":1}`)
	s.set("GET job_templates/3/launch/", `{"defaults":{"inventory":2,
		"credentials":[{"id":4,"credential_type":1},{"id":5,"credential_type":3}]},`+allPrompts+`}`)
	sends(`{"id":21,"limit":"w1"}`, `{"credentials":[5,8],"limit":"w1"}`)

	for _, unknown := range []any{`{"prompts":{"all":"Unknown"}}`, http.StatusForbidden} {
		s.set("GET jobs/21/create_schedule/", unknown)
		s.refusesCall(relaunchTool, `{"id":21,"limit":"w1"}`, "is not known")
	}
}

func TestARelaunchWithEditsNeedsTheLaunchTool(t *testing.T) {
	s := withDryRun(t, relaunchTool)
	s.refusesCall(relaunchTool, `{"id":21,"requestBody":"{\"limit\":\"w1\"}"}`, launchTool)
	s.refusesCall(relaunchTool, `{"id":21,"job_type":"run"}`, launchTool)
	s.client.OK(relaunchTool, `{"id":21}`)
}

func TestARelaunchAsksForSurveyPasswordsAgain(t *testing.T) {
	s := withDryRun(t, launchTool, relaunchTool)
	s.set("GET job_templates/3/launch/", `{"survey_enabled":true,"defaults":{"inventory":2},`+allPrompts+`}`)
	s.set("GET job_templates/3/survey_spec/", `{"spec":[{"variable":"magic","type":"password"}]}`)
	s.set("GET jobs/21/create_schedule/", `{"prompts":{"extra_vars":{"magic":"$encrypted$","db_password":"FAKE-kept"}}}`)
	s.window.Answer = func(_ context.Context, r approval.Request) approval.Decision {
		contains(t, "the preview", render(r.Preview), "!FAKE-")
		return approval.Decision{Allow: true, Secrets: map[string]string{"extra_vars.magic": "typed-again"}}
	}
	s.client.OK(relaunchTool, `{"id":21,"limit":"w1","extra_vars":{"db_password":"$masked$"}}`)
	contains(t, "the launch", s.writes(), `"magic":"typed-again"`, `"db_password":"FAKE-kept"`)

	_, headless := connect(t, s.aap, nil, launchTool, relaunchTool)
	headless.Fails(relaunchTool, `{"id":21,"limit":"w1"}`, "survey password", "no window")
}

func TestARecordedDryRunIsRunForReal(t *testing.T) {
	a := start(t, testenv.StartReplay(t, "week").URL, nil)
	window := &servertest.Window{Answer: func(context.Context, approval.Request) approval.Decision { return approval.Decision{} }}
	_, client := connect(t, a, window, launchTool, relaunchTool)
	var found []string
	// The project has moved on since that dry run.
	for _, revision := range []string{"", "as it was"} {
		if revision != "" {
			job, _ := a.session.Do(t.Context(), api.Request{Service: "controller", Path: api.Controller + "jobs/44/"})
			a.set("GET projects/6/", `{"scm_type":"git","scm_revision":`+gjson.GetBytes(job.Body, "scm_revision").Raw+`}`)
		}
		client.Fails(relaunchTool, `{"id":44,"job_type":"run"}`, "denied")
		asked, _ := window.Take()
		contains(t, "the preview", render(asked[0].Preview), "Mode: real run", "Limit: web_us", "job_type: check → run")
		found = append(found, fmt.Sprintf("%+v", asked[0].Preview.DryRun))
	}
	contains(t, "the dry runs", strings.Join(found, "\n"), "<nil>\n&{ID:44", "would change 4 hosts", "+version=2.0.0")
}
