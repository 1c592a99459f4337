package effect_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

func refs(list ...tool.Ref) string {
	var words []string
	for _, ref := range list {
		words = append(words, strings.TrimSpace(ref.Kind+"/"+ref.ID+" "+ref.Name))
	}
	return strings.Join(words, ", ")
}

func TestAStepSaysWhatItDoes(t *testing.T) {
	a := recorded(t, map[string]any{
		"GET /api/gateway/v1/teams/9/":       `{"id":9,"name":"Ops","modified":"now"}`,
		"GET workflow_job_template_nodes/9/": `{"id":9,"always_nodes":[3,2],"job_slice_count":2}`,
		"GET jobs/9/":                        `{"id":9,"name":"Deploy","elapsed":1.5,"playbook_counts":{}}`,
	})
	for call, want := range map[string]struct{ touches, before, expects string }{
		`PATCH hosts/1/ {"enabled":false}`: {"hosts/1 web01", `{"enabled":true}`, `{"fields":{"enabled":false}}`},
		`PATCH job_templates/37/ {"inventory":1,"limit":"a"}`: {
			"job_templates/37 Check one host, inventories/1", `{"inventory":2,"limit":"stage01"}`,
			`{"fields":{"inventory":1,"limit":"a"}}`},
		`PUT hosts/1/variable_data/ {"inventory":1}`: {
			"hosts/1", `{"ansible_become_password":"FAKE-host-secret","http_port":8080}`, `{"fields":{"inventory":1}}`},
		`POST hosts/ {"name":"a","inventory":1}`: {"inventories/1", "", `{"fields":{"inventory":1,"name":"a"}}`},
		`DELETE /api/gateway/v1/teams/9/`:        {"gateway.teams/9 Ops", `{"name":"Ops"}`, `{"gone":true}`},
		`POST bulk/host_delete/ {"hosts":[1,2]}`: {"hosts/1, hosts/2", "", `{"gone":true}`},
		`POST jobs/4/cancel/`:                    {"jobs/4", "", ""},

		`DELETE jobs/9/`: {"jobs/9 Deploy", `{"name":"Deploy"}`, `{"gone":true}`},
		`DELETE workflow_job_template_nodes/9/`: {
			"workflow_job_template_nodes/9 id 9", `{"always_nodes":[2,3],"job_slice_count":2}`, `{"gone":true}`},

		`POST groups/1/children/ {"id":2}`:                  {"groups/1, groups/2", "", `{"linked":true}`},
		`POST groups/2/hosts/ {"id":1,"disassociate":true}`: {"groups/2, hosts/1", "", `{"linked":false}`},

		`POST job_templates/8/launch/`: {
			"job_templates/8 Check web tier, inventories/2, credentials/4", "",
			`{"run":{"inventory":"2","job_type":"run","limit":"","scm_branch":"","job_tags":"","skip_tags":"",` +
				`"credentials":["4"],"extra_vars":{"plain_password":"FAKE-template-secret","release":"1.4.2"},` +
				`"all_credentials":true,"all_variables":true}}`},
		`POST job_templates/22/launch/ {"inventory":1,"job_type":"check","limit":"web","extra_vars":"a: 1"}`: {
			"job_templates/22 Check with prompts, inventories/1", "",
			`{"run":{"inventory":"1","job_type":"check","limit":"web","scm_branch":"","job_tags":"","skip_tags":"",` +
				`"extra_vars":{"a":1},"all_credentials":true,"all_variables":true}}`},
		`POST inventories/1/ad_hoc_commands/ {"credential":2,"limit":"web"}`: {
			"inventories/1, credentials/2 Deploy login", "",
			`{"run":{"inventory":"1","limit":"web","credentials":["2"],"all_credentials":true,"all_variables":true}}`},
		`POST bulk/job_launch/ {"jobs":[{"unified_job_template":22,"inventory":1}]}`: {
			"unified_job_templates/22, inventories/1", "", `{"run":{}}`},
	} {
		step := a.mustPlan(t, call)
		touches := refs(step.Touches...)
		if touches != want.touches || string(step.Before) != want.before || string(step.Expects) != want.expects {
			t.Errorf("%s\ntouches %s\nbefore  %s\nexpects %s\nwant    %q", call, refs(step.Touches...),
				step.Before, step.Expects, want)
		}
	}

	for _, call := range []string{
		`DELETE hosts/1/`, `POST inventories/1/hosts/ {"id":1,"disassociate":true}`, `PUT hosts/1/ {"name":"a"}`,
	} {
		contains(t, call, string(a.mustPlan(t, call).Before), `"name":"web01"`, `"inventory":1`,
			"FAKE-host-secret", "!modified", "!last_job")
	}
}

func TestTheRequestIsWhatIsSentButForTypedSecrets(t *testing.T) {
	a := recorded(t, nil)
	step := a.mustPlan(t, `POST job_templates/23/launch/ {"limit":null}`)
	const want = `{"method":"POST","path":"/api/controller/v2/job_templates/23/launch/",` +
		`"body":{"credential_passwords":{"ssh_password":"$ask"}}}`
	a.run(t, step, map[string]string{"credential_passwords.ssh_password": "FAKE-typed"})
	if string(step.Request) != want {
		t.Errorf("the request is %s", step.Request)
	}
}

func TestTheOldObjectIsReadOnceAndOnlyToBeShown(t *testing.T) {
	a := start(t, "", map[string]any{"GET hosts/1/": `{"id":1,"name":"web01","enabled":true,
		"summary_fields":{"groups":{"count":0,"results":[]}}}`})
	for _, call := range []string{`PATCH hosts/1/ {"enabled":false}`, `PATCH hosts/1/ {"name":"a"}`, `DELETE hosts/1/`} {
		step := a.mustPlan(t, call)
		target := step.Preview(t.Context()).Target
		if step.Keep(t.Context()).Before == nil {
			t.Errorf("%s kept no snapshot", call)
		}
		if got := a.take(); !slices.Equal(got, []string{"GET hosts/1/"}) || target != "web01" || step.Before == nil {
			t.Errorf("%s read %q, for the target %q and the values %s", call, got, target, step.Before)
		}
	}

	a.askFrom = approval.Destructive
	step := a.mustPlan(t, `PATCH hosts/1/ {"enabled":false}`)
	if got := a.take(); len(got) > 0 || step.Before != nil {
		t.Errorf("a write that is not asked about read %q", got)
	}

	a.set("GET hosts/1/", http.StatusForbidden)
	step = a.mustPlan(t, `DELETE hosts/1/`)
	contains(t, "an unreadable host", render(step.Preview(t.Context()))+string(step.Before),
		"unknown: The name and state", "!{")
}

func TestAnEditOfVariablesHoldsOnlyThoseVariables(t *testing.T) {
	a := start(t, "",
		map[string]any{"GET hosts/1/": `{"id":1,"name":"web01","variables":"db: {port: 1}\nold: x\nother: y"}`})
	step, err := effect.PlanVariables(t.Context(), a.session, effect.VariableEdit{
		Request: api.Request{
			Service: "controller", Method: http.MethodPatch, Route: api.Controller + "hosts/{id}/",
			Path: api.Controller + "hosts/1/",
		},
		Set: map[string]any{"db.port": "two", "db.password": tool.Ask}, Unset: []string{"old"},
	}, true)
	if err != nil {
		t.Fatal(err)
	}
	const change = `{"set":{"db.password":"$ask","db.port":"two"},"unset":["old"]}`
	got := fmt.Sprintf("%s %s %s %s", refs(step.Touches...), step.Before, step.Expects, step.Request)
	want := `hosts/1 web01 {"db.port":1,"old":"x"} ` + change +
		` {"method":"PATCH","path":"/api/controller/v2/hosts/1/","body":` + change + `}`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestAnOutcomeNamesWhatWasMadeOrStarted(t *testing.T) {
	a := start(t, "", nil)
	for _, c := range []struct {
		call            string
		status          int
		reply           string
		want            tool.Status
		made, wantedRun string
	}{
		{"POST groups/1/children/", 201, `{"id":5,"name":"a","url":"/api/v2/groups/5/"}`, tool.Done, "groups/5 a", ""},
		{"POST jobs/4/create_schedule/", 201, `{"id":5,"name":"a","url":"/api/v2/schedules/5/"}`, tool.Done,
			"schedules/5 a", ""},
		{"POST /api/eda/v1/projects/", 201, `{"id":5,"name":"a","url":"https://git.example/3/"}`, tool.Done,
			"eda.projects/5 a", ""},
		{"POST bulk/host_create/", 201, `{"hosts":[{"id":5,"name":"a"},{"id":6,"name":"b"}]}`, tool.Done,
			"hosts/5 a, hosts/6 b", ""},
		{"POST jobs/4/relaunch/", 201, `{"id":9,"name":"a","type":"workflow_job"}`, tool.Done, "", "workflow_jobs/9 a"},
		{"POST projects/6/update/", 202, `{"id":9,"name":"a","type":"project_update"}`, tool.Done, "",
			"project_updates/9 a"},
		{"PATCH hosts/1/", 200, `{"id":1,"name":"a","url":"/api/v2/hosts/1/"}`, tool.Done, "", ""},
		{"POST hosts/", 201, `{"id":[]}`, tool.Done, "", ""},
		{"POST hosts/", 400, `{"id":5}`, tool.Failed, "", ""},
		{"POST hosts/", 502, `{}`, tool.Unknown, "", ""},
		{`POST users/ {"password":"$ask"}`, 201, `{"id":5}`, tool.NotSent, "", ""},
	} {
		a.set(strings.Join(strings.Fields(c.call)[:2], " "), answering(c.status, c.reply))
		outcome := a.mustPlan(t, c.call).Send(t.Context(), nil)
		run := ""
		if outcome.Run != nil {
			run = refs(*outcome.Run)
		}
		if outcome.Status != c.want || refs(outcome.Made...) != c.made || run != c.wantedRun {
			t.Errorf("%s with %d: status %v, made %q, run %q", c.call, c.status, outcome.Status,
				refs(outcome.Made...), run)
		}
	}
}

func TestAReplyThatDoesNotDecodeIsNeverHarmless(t *testing.T) {
	const launch = `POST job_templates/1/launch/`
	const schedule = `POST job_templates/1/schedules/ {"extra_data":{"word":"a"}}`
	const workflow = `POST workflow_job_templates/1/launch/ {"limit":"a"}`
	sound := map[string]any{
		"GET job_templates/1/":                 `{"ask_limit_on_launch":true}`,
		"GET job_templates/1/launch/":          `{"survey_enabled":true}`,
		"GET job_templates/1/survey_spec/":     `{"spec":[]}`,
		"GET credentials/1/":                   `{"inputs":{}}`,
		"GET workflow_job_templates/1/":        `{"job_tags":"a"}`,
		"GET workflow_job_templates/1/launch/": `{"ask_limit_on_launch":true}`,
		"GET workflow_job_templates/1/workflow_nodes/": list(
			`{"unified_job_template":1,"summary_fields":{"unified_job_template":{"id":1,"unified_job_type":"job"}}}`),
	}
	const refused = 0
	for _, c := range []struct {
		call, read string
		reply      any
		want       approval.Risk
	}{
		{launch, "job_templates/1/launch/", `{"survey_enabled":"yes"}`, refused},
		{launch, "job_templates/1/launch/", `{"defaults":{"limit":["web"]}}`, refused},
		{launch, "job_templates/1/survey_spec/", `{"spec":{"type":"password"}}`, refused},
		{schedule, "job_templates/1/survey_spec/", `{"spec":[{"type":["password"]}]}`, refused},
		{schedule, "job_templates/1/survey_spec/", http.StatusInternalServerError, refused},
		{schedule, "job_templates/1/survey_spec/", http.StatusForbidden, approval.Write},
		{`PATCH credentials/1/ {"inputs":{"host":"a"}}`, "credentials/1/", `{"inputs":{"password":"$encr`, refused},
		{`PATCH workflow_job_templates/1/ {"limit":"a"}`, "workflow_job_templates/1/", `{"job_tags":["a"]}`, refused},
		{workflow, "workflow_job_templates/1/workflow_nodes/", list(`{"summary_fields":[]}`), approval.Destructive},
		{workflow, "workflow_job_templates/1/workflow_nodes/", `{"count":0}`, approval.Destructive},
		{workflow, "job_templates/1/", `{"ask_limit_on_launch":true,"limit":1}`, approval.Destructive},
	} {
		a := start(t, "", sound)
		if got := a.mustPlan(t, c.call).Risk; got != approval.Write {
			t.Errorf("with sound replies, %s is %s", c.call, got)
		}
		a.set("GET "+c.read, c.reply)
		if c.want == refused {
			a.refuses(t, c.call, "cannot")
		} else if got := a.mustPlan(t, c.call).Risk; got != c.want {
			t.Errorf("%s with %v is %s", c.call, c.reply, got)
		}
	}
}

func TestWhatChangesBeforeAllowAsksAgain(t *testing.T) {
	const host = `{"id":1,"name":"web01","enabled":true,"variables":%q,"modified":%[2]q,"last_job":%[2]q}`
	sound := map[string]any{
		"GET me/":                     list(`{"username":"admin"}`),
		"GET hosts/1/":                fmt.Sprintf(host, "a: 1", "then"),
		"GET job_templates/8/":        `{"name":"Deploy","playbook":"a.yml"}`,
		"GET job_templates/8/launch/": `{"defaults":{"inventory":{"id":2}}}`,
		"GET inventories/2/script/":   fleet(2, "last"),
		"GET inventories/3/script/":   fleet(2, "last"),
	}
	a := start(t, "", sound)
	var read, reply string
	window := &servertest.Window{Answer: func(context.Context, approval.Request) approval.Decision {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.replies["GET "+read] = reply
		return approval.Decision{Allow: true}
	}}
	_, client := connect(t, a, window, "job_templates_launch_create", "hosts_partial_update", "hosts_destroy")
	launch := [2]string{"job_templates_launch_create", `{"id":8}`}
	edit := [2]string{"hosts_partial_update", `{"id":1,"enabled":false}`}
	destroy := [2]string{"hosts_destroy", `{"id":1}`}
	for _, c := range []struct {
		call        [2]string
		read, reply string
		questions   int
	}{
		{launch, "job_templates/8/", `{"name":"Deploy","playbook":"b.yml"}`, 2},
		{launch, "job_templates/8/launch/", `{"defaults":{"inventory":{"id":3}}}`, 2},
		{launch, "job_templates/8/", `{"name":"Deploy","playbook":"a.yml","status":"running"}`, 1},
		{edit, "hosts/1/", `{"id":1,"name":"web01","enabled":false}`, 2},
		{edit, "hosts/1/", fmt.Sprintf(host, "a: 2", "now"), 1},
		{destroy, "hosts/1/", fmt.Sprintf(host, "a: 2", "now"), 2},
		{destroy, "hosts/1/", fmt.Sprintf(host, "a: 1", "now"), 1},
	} {
		a.mu.Lock()
		read = c.read
		reply = c.reply
		a.mu.Unlock()
		client.OK(c.call[0], c.call[1])
		if asked, _ := window.Take(); len(asked) != c.questions {
			t.Errorf("%s with %s asked %d times, want %d", c.call[0], c.reply, len(asked), c.questions)
		}
		a.set("GET "+c.read, sound["GET "+c.read])
	}
}
