package effect_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

const me = `{"count":1,"results":[{"id":1,"username":"admin"}]}`

// Each reply is in the form that AWX 24.6.1 gives it.
func TestWhatAWXRewritesRaisesNoAlarm(t *testing.T) {
	const (
		asks = `{"ask_scm_branch_on_launch":true,"ask_credential_on_launch":true,"survey_enabled":true,
			"defaults":{"inventory":{"id":1},"scm_branch":"","extra_vars":"on: 1\nports: {yes: a, 0x10: b}"}}`
		job = `{"id":50,"type":"job","status":"pending","inventory":1,"scm_branch":"","ignored_fields":{},
			"summary_fields":{"credentials":[{"id":4}]},"extra_vars":"{\"true\":1,\"ports\":{\"true\":\"a\",\"16\":\"b\"}}"}`
		rule   = `"DTSTART:20400101T100000Z RRULE:FREQ=DAILY;INTERVAL=1"`
		survey = `{"name":"","description":"","spec":[{"variable":"v","question_name":"V","required":false,
			"type":"multiselect","choices":"a\nb","default":"a\nb"}]}`
	)
	cases := []struct{ tool, arguments, request, reply, wrong string }{
		{
			"job_templates_launch_create",
			`{"id":7,"scm_branch":"main","credentials":[4,4],"extra_vars":{"word":"$encrypted$"}}`,
			"POST job_templates/7/launch/", job, edited(job, "ignored_fields.scm_branch", `"main"`),
		},
		{
			"schedules_partial_update", `{"id":1,"rrule":` + strings.Replace(rule, " ", `\n`, 1) + `}`,
			"PATCH schedules/1/", `{"rrule":` + rule + `}`, `{"rrule":` + strings.Replace(rule, "DAILY", "HOURLY", 1) + `}`,
		},
		{
			"job_templates_survey_spec_create", `{"id":8,"requestBody":` + strings.ReplaceAll(survey, `\n`, `\r\n\n`) + `}`,
			"GET job_templates/8/survey_spec/", survey, edited(survey, "spec.0.default", `"a"`),
		},
		{
			"projects_create", `{"name":"p","organization":1,"scm_type":"git","local_path":"p"}`,
			"POST projects/", `{"name":"p","scm_type":"git","local_path":"_9__p"}`, `{"name":"p","scm_type":""}`,
		},
		{
			"bulk_host_create_create", `{"inventory":1,"hosts":[{"name":"a:22","variables":"x: 1"}]}`, "POST bulk/host_create/",
			`{"hosts":[{"name":"a","variables":"{\"x\":1,\"ansible_ssh_port\":22}"}]}`, `{"hosts":[{"name":"b"}]}`,
		},
		{"users_partial_update", `{"id":2,"last_name":"Two"}`, "PATCH users/2/", `{"last_name":"Two"}`, `{"last_name":"One"}`},
	}
	a := start(t, "", map[string]any{
		"GET me/": me, "GET job_templates/7/launch/": asks, "GET schedules/1/": `{"id":1}`,
		"GET job_templates/8/":             `{"id":8}`,
		"GET job_templates/7/survey_spec/": `{"spec":[{"variable":"word","type":"password"}]}`,
		"GET credentials/4/":               `{"id":4}`, "GET users/2/": `{"id":2,"last_name":"One"}`,
	})
	var tools []string
	for _, c := range cases {
		tools = append(tools, c.tool)
	}
	window := &servertest.Window{}
	_, client := connect(t, a, window, tools...)
	for _, c := range cases {
		a.set(c.request, c.reply)
		contains(t, c.tool, client.OK(c.tool, c.arguments), "!unexpected")
		a.set(c.request, c.wrong)
		contains(t, c.tool+" gone wrong", client.OK(c.tool, c.arguments), "unexpected")
	}
	asked, _ := window.Take()
	contains(t, "the edit of a user", render(asked[len(asked)-1].Preview), "change last_name: [One] -> [Two]")
}

// The built-in description has no tools for these.
func TestWhatAWXWorksOutRaisesNoAlarm(t *testing.T) {
	a := start(t, "", map[string]any{"GET schedules/1/": `{"id":1,"name":"a","timezone":"UTC"}`})
	for _, c := range []struct{ request, body, reply string }{
		{"PUT schedules/1/", `{"name":"b","timezone":"UTC"}`, `{"name":"b","timezone":"Europe/Berlin"}`},
		{"PATCH instances/1/", `{"capacity_adjustment":"0.5","capacity":8}`, `{"capacity_adjustment":"0.50","capacity":4}`},
		{
			"POST role_definitions/", `{"content_type":"inventory","permissions":["view_inventory"]}`,
			`{"content_type":"awx.inventory","permissions":["awx.view_inventory"]}`,
		},
		{
			"POST hosts/1/ad_hoc_commands/", `{"inventory":2,"module_name":"ping"}`,
			`{"id":50,"type":"ad_hoc_command","status":"new","inventory":1,"limit":"web01"}`,
		},
	} {
		a.set(c.request, c.reply)
		if outcome := a.mustPlan(t, c.request+" "+c.body).Send(t.Context(), nil); outcome.Unexpected != nil {
			t.Errorf("%s: said %q", c.request, outcome.Unexpected)
		}
	}
}

// The slices get the template's limit, though their parent has the one that the first launch gave.
func TestSlicesAreNotCanceledForWhatTheyIgnore(t *testing.T) {
	const parent = `{"id":9,"type":"workflow_job","status":"pending","is_sliced_job":true,"job_template":7,
		"inventory":1,"limit":"db"}`
	a := start(t, "", map[string]any{
		"GET me/": me, "GET workflow_jobs/9/": parent, "POST workflow_jobs/9/relaunch/": edited(parent, "id", "50"),
		"GET job_templates/7/":          `{"id":7,"inventory":1,"job_type":"run","limit":"web"}`,
		"POST workflow_jobs/50/cancel/": http.StatusAccepted,
	})
	_, client := connect(t, a, &servertest.Window{}, "workflow_jobs_relaunch_create")
	contains(t, "the result", client.OK("workflow_jobs_relaunch_create", `{"id":9}`), "!unexpected")
	contains(t, "the writes", a.writes(), "relaunch", "!cancel")
}

func TestARelaunchWithOtherCredentialsIsReported(t *testing.T) {
	const job = `{"id":9,"type":"job","status":"pending","job_template":7,"inventory":1,"job_type":"run"}`
	a := start(t, "", map[string]any{
		"GET me/": me, "GET jobs/9/": job,
		"GET job_templates/7/": `{"id":7,"inventory":1,"job_type":"run",
			"summary_fields":{"credentials":[{"id":4},{"id":5}]}}`,
	})
	_, client := connect(t, a, &servertest.Window{}, "jobs_relaunch_create")
	for _, c := range []struct {
		given, has string
		reported   bool
	}{
		{`[]`, `[{"id":5},{"id":4}]`, false},
		{`[]`, `[{"id":4}]`, true},
		{`[{"id":6}]`, `[{"id":5},{"id":6}]`, false},
		{`[{"id":6}]`, `[{"id":4},{"id":5}]`, true},
	} {
		a.set("GET jobs/9/create_schedule/", `{"prompts":{"credentials":`+c.given+`}}`)
		a.set("POST jobs/9/relaunch/", edited(job, "id", "50", "summary_fields.credentials", c.has))
		said := gjson.Get(client.OK("jobs_relaunch_create", `{"id":9}`), "unexpected")
		if said.Exists() != c.reported {
			t.Errorf("given %s, a run with %s gave %q", c.given, c.has, said.Raw)
		}
	}
	contains(t, "the writes", a.writes(), "!cancel")
}
