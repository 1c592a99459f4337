package effect_test

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const (
	launchable = `{"ask_limit_on_launch":true,"ask_job_type_on_launch":true,"job_template_data":{"id":7,"name":"Deploy"},
		"defaults":{"inventory":{"id":1},"job_type":"run","limit":"","scm_branch":"","job_tags":"app,config",
		"skip_tags":"reboot","extra_vars":"release: 1.2\ndb_password: made-up-one","credentials":[{"id":4}]}}`
	asExpected = `{"id":50,"type":"job","status":"pending","inventory":1,"job_type":"check","limit":"web,db",
		"scm_branch":"","job_tags":"app,config","skip_tags":"reboot","summary_fields":{"credentials":[{"id":4}]},
		"extra_vars":"{\"release\": 1.2, \"db_password\": \"made-up-one\", \"unanswered\": \"$encrypted$\"}"}`
	dryRun = `{"id":7,"job_type":"check","limit":"web,db"}`
)

// edited sets members of a JSON object: names and raw values in turn.
func edited(object string, members ...string) string {
	for member := range slices.Chunk(members, 2) {
		object, _ = sjson.SetRaw(object, member[0], member[1])
	}
	return object
}

func TestOnlyARunThatIsWiderThanShownIsCanceled(t *testing.T) {
	a := start(t, "", map[string]any{"GET job_templates/7/launch/": launchable})
	for _, c := range []struct {
		members  []string
		said     string
		canceled bool
	}{
		{nil, "", false},
		{[]string{"job_type", `"run"`}, "a real run", true},
		{[]string{"inventory", `2`}, `"2" for its inventory`, true},
		{[]string{"limit", `""`}, "nothing for its limit", true},
		{[]string{"limit", `"all"`}, `"all" for its limit`, true},
		{[]string{"job_tags", `""`}, "job tags", true},
		{[]string{"job_tags", `"app,config,reboot"`}, "job tags", true},
		{[]string{"skip_tags", `""`}, "skip tags", true},

		{[]string{"limit", `"web"`}, `"web" for its limit`, false},
		{[]string{"limit", `"web,db,!web01"`}, "limit", false},
		{[]string{"job_tags", `"app"`}, "job tags", false},
		{[]string{"scm_branch", `"next"`}, "branch", false},
		{[]string{"summary_fields.credentials", `[]`}, "credentials", false},
		{[]string{"extra_vars", `"{\"release\": 1.2, \"db_password\": \"made-up-two\"}"`}, `"db_password"`, false},
		{[]string{"extra_vars", `"{\"release\": 1.2}"`}, "missing", false},
		{[]string{"extra_vars", `"{\"release\": 1.2, \"db_password\": \"made-up-one\", \"x\": 1}"`}, "not shown", false},
		{[]string{"job_type", `"run"`, "status", `"successful"`}, "a real run", false},
	} {
		a.set("POST job_templates/7/launch/", edited(asExpected, c.members...))
		step := a.mustPlan(t, `POST job_templates/7/launch/ {"job_type":"check","limit":"web,db"}`)
		a.take()
		outcome := step.Send(t.Context(), nil)
		said := strings.Join(outcome.Unexpected, " ")
		if (said == "") != (c.said == "") || (outcome.Cancel != nil) != c.canceled || len(a.take()) != 1 {
			t.Errorf("with %q: said %q, and canceled: %v", c.members, said, outcome.Cancel != nil)
		}
		contains(t, fmt.Sprint(c.members), said, c.said, "!made-up")
	}
}

func TestSlicesAreCanceledByWhatAAPIgnored(t *testing.T) {
	const parent = `{"id":50,"type":"workflow_job","status":"pending","is_sliced_job":true,"inventory":1,
		"limit":"web,db","job_tags":null,"skip_tags":null,"scm_branch":null,"ignored_fields":{}}`
	a := start(t, "", map[string]any{"GET job_templates/7/launch/": launchable})
	for reply, want := range map[string]string{
		parent: "",
		edited(parent, "ignored_fields.job_type", `"check"`):             "workflow_jobs/50/cancel/",
		edited(parent, "ignored_fields.limit", `"web"`, "limit", `null`): "workflow_jobs/50/cancel/",
	} {
		a.set("POST job_templates/7/launch/", reply)
		outcome := a.mustPlan(t, `POST job_templates/7/launch/ {"job_type":"check","limit":"web,db"}`).Send(t.Context(), nil)
		switch {
		case want == "" && outcome.Unexpected == nil:
		case want == "" || outcome.Cancel == nil || !strings.Contains(string(outcome.Cancel.Request), want):
			t.Errorf("%s gave %q", reply, outcome.Unexpected)
		}
	}
}

func TestARelaunchIsCanceledOnlyForWhatWasKnown(t *testing.T) {
	const job = `{"id":9,"type":"job","status":"pending","job_template":7,"inventory":1,"job_type":"check","limit":"web"}`
	a := start(t, "", map[string]any{
		"GET jobs/9/":                 job,
		"GET jobs/9/create_schedule/": `{"prompts":{"job_type":"check"}}`,
		"GET job_templates/7/":        `{"id":7,"inventory":1,"job_type":"run","limit":"web"}`,
	})
	canceled := func(body, reply string) bool {
		a.set("POST jobs/9/relaunch/", edited(reply, "id", "50"))
		return a.mustPlan(t, "POST jobs/9/relaunch/ "+body).Send(t.Context(), nil).Cancel != nil
	}
	if canceled(`{}`, job) || canceled(`{"hosts":"failed"}`, edited(job, "limit", `"web03"`)) {
		t.Error("a relaunch that went as expected was canceled")
	}
	if !canceled(`{}`, edited(job, "job_type", `"run"`)) || !canceled(`{"hosts":"failed"}`, edited(job, "limit", `""`)) {
		t.Error("a wider relaunch was left to run")
	}
	a.set("GET job_templates/7/", http.StatusForbidden)
	if canceled(`{}`, edited(job, "job_type", `"run"`, "limit", `""`)) {
		t.Error("a relaunch was canceled for what was shown as unknown")
	}
}

func TestAnEditSaysWhatAAPMadeOfIt(t *testing.T) {
	const stored = `{"id":1,"name":"Deploy","limit":"web","forks":0,"become_enabled":false,"modified":"then",
		"host_config_key":"made-up-one","extra_vars":"a: 1","organization":1,"inputs":{"username":"u"}}`
	a := start(t, "", map[string]any{"GET inventory_sources/1/": stored})
	for _, c := range []struct {
		body    string
		members []string
		said    string
	}{
		{`{"name":" New ","forks":"5","become_enabled":"yes","colour":"red"}`,
			[]string{"name", `"New"`, "forks", `5`, "become_enabled", `true`, "modified", `"now"`, "organization", `2`}, ""},
		{`{"extra_vars":"a: 2\n\n"}`, []string{"extra_vars", `"{\"a\": 2}"`}, ""},
		{`{"limit":null}`, []string{"limit", `""`}, ""},
		{`{"name":"New"}`, nil, `The field "name" is "Deploy", not "New".`},
		{`{"name":"New"}`, []string{"name", `"New"`, "limit", `""`}, `"limit" is empty, not "web". The write did not name it.`},
		{`{"host_config_key":"made-up-two"}`, nil, `"host_config_key" has another value`},
		{`{"extra_vars":"a: 2"}`, nil, `The variable "a" of extra_vars has another value.`},
		{`{"inputs":{"username":"v"}}`, nil, `differs in "username"`},
	} {
		a.set("PATCH inventory_sources/1/", edited(stored, c.members...))
		step := a.mustPlan(t, "PATCH inventory_sources/1/ "+c.body)
		a.take()
		said := strings.Join(step.Send(t.Context(), nil).Unexpected, " ")
		if (said == "") != (c.said == "") || len(a.take()) != 1 {
			t.Errorf("%s: said %q", c.body, said)
		}
		contains(t, c.body, said, c.said, "!made-up")
	}
}

func TestASurveyIsReadBack(t *testing.T) {
	const survey = `{"name":"","description":"","spec":[{"variable":"env","type":"text","default":"staging"}]}`
	a := start(t, "", map[string]any{"GET job_templates/7/": `{"id":7}`, "GET job_templates/7/survey_spec/": survey})
	send := func(body string) tool.Outcome {
		return a.mustPlan(t, "POST job_templates/7/survey_spec/ "+body).Send(t.Context(), nil)
	}
	if said := send(survey).Unexpected; said != nil {
		t.Errorf("said %q", said)
	}
	if said := send(edited(survey, "spec.0.default", `"production"`)).Unexpected; len(said) != 1 {
		t.Errorf("of a survey that was not stored, said %q", said)
	}
}

func TestADifferenceReachesTheModelAndTheLog(t *testing.T) {
	for _, window := range []*servertest.Window{nil, {}} {
		a := start(t, "", map[string]any{
			"GET me/":                      list(`{"id":1,"username":"admin"}`),
			"GET job_templates/7/launch/":  launchable,
			"POST job_templates/7/launch/": edited(asExpected, "job_type", `"run"`),
			"POST jobs/50/cancel/":         http.StatusAccepted,
		})
		s, client := connect(t, a, window, "job_templates_launch_create")
		said := gjson.Get(client.OK("job_templates_launch_create", dryRun), "unexpected").Raw
		contains(t, "the result", said, "has canceled it", "a real run")
		contains(t, "the writes", a.writes(), "POST jobs/50/cancel/")
		audit, _ := os.ReadFile(s.AuditFile)
		contains(t, "the audit log", string(audit), `"unexpected":["The run was wider`,
			`"tool":"cancel_run"`, `"decided_by":"wider-than-shown","outcome":"ok"`, "!made-up")
		for line := range strings.Lines(string(audit)) {
			if gjson.Get(line, "tool").Str == "cancel_run" && gjson.Get(line, "change_id").Str == "" {
				t.Errorf("the record of the cancel names no change: %s", line)
			}
		}
		if window != nil {
			if asked, _ := window.Take(); len(asked) != 1 {
				t.Errorf("there were %d questions", len(asked))
			}
		}

		a.set("POST jobs/50/cancel/", http.StatusForbidden)
		contains(t, "a refused cancel", client.OK("job_templates_launch_create", dryRun), "COULD NOT CANCEL")
		a.set("POST job_templates/7/launch/", asExpected)
		contains(t, "a run as expected", client.OK("job_templates_launch_create", dryRun), "!unexpected")
	}
}
