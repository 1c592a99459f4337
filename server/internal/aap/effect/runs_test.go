package effect_test

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

// A stage is a server with a window, in front of two inventories and the given replies.
type stage struct {
	*aap
	t      *testing.T
	window *servertest.Window
	client *servertest.Client
}

func newStage(t *testing.T, replies map[string]any, tools ...string) stage {
	return newStageOn(t, "", replies, tools...)
}

func newStageOn(t *testing.T, replay string, replies map[string]any, tools ...string) stage {
	all := map[string]any{
		"GET me/":                   list(`{"username":"admin"}`),
		"GET inventories/1/":        `{"id":1,"name":"Test"}`,
		"GET inventories/1/script/": fleet(2, "canary"),
		"GET inventories/2/":        `{"id":2,"name":"Prod"}`,
		"GET inventories/2/script/": fleet(8, "canary"),
	}
	maps.Copy(all, replies)
	s := stage{aap: start(t, replay, all), t: t, window: &servertest.Window{}}
	_, s.client = connect(t, s.aap, s.window, tools...)
	return s
}

// shows makes a call, and checks the one question that it leads to.
func (s stage) shows(tool, arguments string, words ...string) {
	s.t.Helper()
	s.client.OK(tool, arguments)
	asked, _ := s.window.Take()
	if len(asked) != 1 {
		s.t.Fatalf("%s %s: %d questions", tool, arguments, len(asked))
	}
	contains(s.t, tool+" "+arguments, fmt.Sprintf("%srisk: %s", render(asked[0].Preview), asked[0].Risk), words...)
}

func (s stage) refusesCall(tool, arguments string, words ...string) {
	s.t.Helper()
	s.take()
	s.client.Fails(tool, arguments, words...)
	if sent := s.writes(); sent != "" {
		s.t.Errorf("%s %s sent %s", tool, arguments, sent)
	}
}

// stepRow is a node or a schedule that runs a template of some kind.
func stepRow(id, template int, kind, more string) string {
	return fmt.Sprintf(`{"id":%d,"unified_job_template":%d,%s"summary_fields":{"workflow_job_template":{"id":10},
		"unified_job_template":{"id":%[2]d,"name":"T%[2]d","unified_job_type":%[4]q}}}`, id, template, more, kind)
}

const (
	beforeTheRun = `"modified":"2026-01-01T10:00:00.5Z"`
	atTheRun     = `"created":"2026-01-02T10:00:00Z"`
	afterTheRun  = `"modified":"2026-01-03T10:00:00Z"`
)

func TestARelaunchOfSlicesKeepsItsJobType(t *testing.T) {
	const tool, template = "workflow_jobs_relaunch_create", `{"id":3,"job_type":"check","inventory":2,"limit":"",%s}`
	s := newStage(t, map[string]any{
		"GET workflow_jobs/20/":                `{"id":20,"is_sliced_job":true,"job_template":3,"inventory":2,"limit":""}`,
		"GET workflow_jobs/20/workflow_nodes/": list(stepRow(1, 3, "job", `"job":21,`), stepRow(2, 3, "job", `"job":22,`)),
		"GET job_templates/3/":                 fmt.Sprintf(template, `"ask_job_type_on_launch":true`),
		"GET jobs/21/": `{"id":21,"job_template":3,"job_type":"run","inventory":2,"limit":"",
			"job_slice_number":1,"job_slice_count":2}`,
		"GET jobs/21/create_schedule/": `{"prompts":{"job_type":"run"}}`,
	}, tool, "jobs_relaunch_create")
	s.shows(tool, `{"id":20}`, "Mode: real run", "Hosts: 8 of 8", "!dry run", "!unknown:", "!Differs")

	// All the slices lose a value that is no longer prompted for. One alone keeps it.
	s.set("GET job_templates/3/", fmt.Sprintf(template, `"ask_job_type_on_launch":false`))
	s.shows(tool, `{"id":20}`, "Mode: check run", "job_type: run → check")
	s.shows("jobs_relaunch_create", `{"id":21}`, "Mode: real run", "Slice: 1 of 2")

	s.set("GET job_templates/3/", fmt.Sprintf(template, `"ask_job_type_on_launch":true`))
	s.set("GET jobs/21/", http.StatusNotFound)
	s.shows(tool, `{"id":20}`, "may be a real run", "unknown: Which values", "!dry run")
}

func TestARelaunchAgreesWithARecordedOne(t *testing.T) {
	data, err := os.ReadFile(testenv.Shared(t, "awx/week/relaunch.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	replies := map[string]any{"GET jobs/46/create_schedule/": `{"prompts":{}}`} // it was launched with none
	for line := range strings.Lines(string(data)) {
		path := strings.TrimPrefix(gjson.Get(line, "request.path").Str, "/api/v2/")
		replies["GET "+path] = gjson.Get(line, "response.body").Raw
	}
	after := gjson.Parse(replies["GET jobs/47/"].(string))
	newStage(t, replies, "jobs_relaunch_create").shows("jobs_relaunch_create", `{"id":46}`,
		"Mode: real run", "Limit: "+after.Get("limit").Str, "Playbook: "+after.Get("playbook").Str,
		"Variables: a: "+gjson.Get(after.Get("extra_vars").Str, "a").Str+"\n",
		"warning: The template has changed", "job_type: check → run", "extra_vars.a: old → new")
}

func TestARelaunchedJobTakesItsTemplateAsItIsNow(t *testing.T) {
	const tool = "jobs_relaunch_create"
	s := newStage(t, map[string]any{
		"GET jobs/21/": `{"id":21,"job_template":3,"job_type":"check","inventory":1,"limit":"canary","job_tags":"old",
			"extra_vars":"{\"a\":1,\"b\":\"given\",\"db_password\":\"FAKE-1\"}","summary_fields":{"credentials":[{"name":"Root"}]}}`,
		"GET job_templates/3/": `{"job_type":"check","inventory":2,"limit":"","job_tags":"new",
			"extra_vars":"a: 2\nb: own\ndb_password: FAKE-2","summary_fields":{"credentials":[{"name":"Vault"}]}}`,
		"GET jobs/21/create_schedule/": `{"prompts":{"limit":"canary","extra_vars":{"b":"given"},"credentials":[{"name":"Root"}]}}`,
	}, tool)
	s.shows(tool, `{"id":21}`, "Hosts: 1 of 8", "Only tags: new", "Variables: a: 2 | b: given |", "Credentials: Vault",
		"any of its type Root", "inventory: Test (id 1) → Prod (id 2)", "job_tags: old → new", "extra_vars.a: 1 → 2",
		"extra_vars.db_password", "!extra_vars.b", "!limit:", "!FAKE-", "!unknown:")

	s.set("GET jobs/21/create_schedule/", `{"prompts":{"all":"Unknown"}}`) // AAP then copies the job
	s.shows(tool, `{"id":21}`, "Hosts: 1 of 2", "Only tags: old", "a: 1", "Credentials: Root", "!Differs")
	s.set("GET job_templates/3/", http.StatusForbidden)
	s.shows(tool, `{"id":21}`, "unknown: The template as it is now", "!dry run", "!Hosts")
}

func TestARelaunchedWorkflowTakesItsTemplateAsItIsNow(t *testing.T) {
	const tool, template = "workflow_jobs_relaunch_create", `{"inventory":2,"limit":null,"extra_vars":"a: new",%s}`
	nodes := list(stepRow(1, 3, "job", ""))
	s := newStage(t, map[string]any{
		"GET workflow_jobs/20/": `{"id":20,"workflow_job_template":10,"inventory":null,"limit":"canary",
			"extra_vars":"{\"a\":\"old\"}",` + atTheRun + `}`,
		"GET workflow_jobs/20/workflow_nodes/":          nodes,
		"GET workflow_job_templates/10/workflow_nodes/": nodes,
		"GET workflow_job_templates/10/":                fmt.Sprintf(template, afterTheRun),
		"GET job_templates/3/":                          `{"inventory":1,"ask_limit_on_launch":true,"ask_inventory_on_launch":true}`,
	}, tool)
	s.shows(tool, `{"id":20}`, "8 of 8 hosts in Prod", "Variables: a: new", "first run: inventory: ", "→ Prod (id 2)",
		"unless the first launch gave it: extra_vars.a: old → new | limit: canary →", "unknown: Which values")

	// It prompts for a limit, so the first run's is as likely to be kept as not.
	s.set("GET workflow_job_templates/10/", fmt.Sprintf(template, afterTheRun+`,"ask_limit_on_launch":true,"ask_variables_on_launch":true`))
	s.shows(tool, `{"id":20}`, "real run on hosts that are not known", "limit: canary →", "! of 8", "!Variables: a")

	// It was not edited, so whatever differs was given.
	s.set("GET workflow_job_templates/10/", `{"inventory":null,"limit":null,"extra_vars":"a: new",`+beforeTheRun+`}`)
	s.shows(tool, `{"id":20}`, "1 of 2 hosts in Test", "Variables: a: old", "!Differs", "!unknown:")
}

func TestAStoredOptionThatNoRunWouldUseIsRefused(t *testing.T) {
	const create, edit, node = "workflow_job_templates_schedules_create", "schedules_partial_update",
		"workflow_job_templates_workflow_nodes_create"
	s := newStage(t, map[string]any{
		"GET unified_job_templates/":                    list(`{"id":11,"type":"workflow_job_template"}`, `{"id":6,"type":"project"}`),
		"GET workflow_job_templates/11/":                `{"name":"Inner"}`,
		"GET workflow_job_templates/11/launch/":         `{}`,
		"GET workflow_job_templates/11/workflow_nodes/": list(stepRow(1, 3, "job", "")),
		"GET job_templates/3/":                          `{"inventory":1,"job_type":"run","ask_job_type_on_launch":true}`,
		"GET job_templates/3/launch/":                   `{"ask_job_type_on_launch":true,"defaults":{"limit":"web"}}`,
		"GET schedules/1/":                              stepRow(1, 11, "workflow_job", `"job_type":"check",`),
		"GET schedules/2/":                              stepRow(2, 3, "job", `"job_type":"check",`),
	}, create, edit, node)
	s.refusesCall(create, `{"id":11,"name":"a","rrule":"R","job_type":"check"}`, "job_type", "a workflow does not take it")
	s.refusesCall(node, `{"id":10,"unified_job_template":11,"job_type":"check"}`, "job_type")
	s.refusesCall(node, `{"id":10,"unified_job_template":6,"limit":"canary"}`, "limit", "only a job template")
	s.refusesCall(edit, `{"id":1,"diff_mode":true}`, "diff_mode")
	s.refusesCall(edit, `{"id":2,"limit":"canary"}`, "ask_limit_on_launch")
	s.refuses(t, `PATCH schedules/2/ {"unified_job_template":11}`, "job_type") // its dry runs would turn real

	s.shows(edit, `{"id":1,"name":"b","job_type":"check"}`, "IGNORES THE JOB TYPE", "real run", "!dry run")
	s.shows(edit, `{"id":2,"limit":"web","job_type":"run"}`, "real run")
	for _, call := range []string{`PATCH schedules/2/ {"unified_job_template":11,"job_type":null}`, `PUT schedules/2/ {"name":"a"}`} {
		contains(t, call, render(s.preview(t, call)), "real run", "!IGNORES", "!(dry run)")
	}
}

func TestAnApprovalInANestedWorkflowShowsTheOuterOne(t *testing.T) {
	const approve, deny = "workflow_approvals_approve_create", "workflow_approvals_deny_create"
	s := newStage(t, map[string]any{
		"GET workflow_approvals/31/":           `{"id":31,"status":"pending","summary_fields":{"source_workflow_job":{"id":30}}}`,
		"GET workflow_jobs/30/":                `{"id":30,"summary_fields":{"source_workflow_job":{"id":20}}}`,
		"GET workflow_jobs/30/workflow_nodes/": list(stepRow(5, 9, "workflow_approval", `"job":31,`)),
		"GET workflow_jobs/20/":                `{"id":20,"name":"Release","inventory":2}`,
		"GET workflow_jobs/20/workflow_nodes/": list(
			stepRow(1, 11, "workflow_job", `"job":30,"success_nodes":[2],"failure_nodes":[3],`),
			stepRow(2, 3, "job", ""), stepRow(3, 4, "job", "")),
		"GET job_templates/3/": `{"inventory":1,"playbook":"deploy.yml","ask_inventory_on_launch":true}`,
		"GET job_templates/4/": `{"inventory":1,"playbook":"undo.yml"}`,
	}, approve, deny)
	s.shows(approve, `{"id":31}`, "Outer workflow: Release (job 20)", "!ends here", "!unknown:",
		"1. if the inner workflow succeeds: T3 (deploy.yml), real run on 8 of 8", "2. if the inner workflow fails: T4")
	s.shows(deny, `{"id":31}`, "1. if the inner workflow fails: T4 (undo.yml)", "!deploy.yml")
	s.set("GET workflow_jobs/20/", http.StatusForbidden)
	s.shows(approve, `{"id":31}`, "unknown: What runs next", "!ends here")
}

func TestANestedWorkflowGetsOnlyTheVariablesThatItPromptsFor(t *testing.T) {
	const tool, call = "workflow_job_templates_launch_create", `{"id":10,"extra_vars":{"release":"2.0"}}`
	s := newStage(t, map[string]any{
		"GET workflow_job_templates/10/":        `{"name":"Outer"}`,
		"GET workflow_job_templates/10/launch/": `{"ask_variables_on_launch":true}`,
		"GET workflow_job_templates/10/workflow_nodes/": list(
			stepRow(1, 11, "workflow_job", ""), stepRow(2, 3, "job", `"extra_data":{"release":"0.9","a":1},`)),
		"GET workflow_job_templates/11/":                `{"extra_vars":"release: '1.0'"}`,
		"GET workflow_job_templates/11/workflow_nodes/": list(stepRow(3, 3, "job", "")),
		"GET workflow_job_templates/11/survey_spec/":    `{"spec":[{"variable":"release","type":"text"}]}`,
		"GET job_templates/3/":                          `{"inventory":1,"ask_variables_on_launch":true}`,
	}, tool)
	s.shows(tool, call, "IGNORES THE VARIABLES release; variables release: 1.0", "keep their own values", "risk: destructive",
		"the workflow replaces its own release; variables a: 1", "!0.9")
	for _, prompt := range []string{"ask_variables_on_launch", "survey_enabled"} {
		s.set("GET workflow_job_templates/11/", `{"extra_vars":"release: '1.0'","`+prompt+`":true}`)
		s.shows(tool, call, "!IGNORES", "!1.0", "risk: write")
	}
}

func TestAPasswordReachesANestedWorkflowStillEncrypted(t *testing.T) {
	const tool, call = "workflow_job_templates_launch_create", `{"id":10}`
	const survey = `{"spec":[{"variable":"unlock","type":"password","default":"$encrypted$"},` +
		`{"variable":"blank","type":"password","default":""},{"variable":"absent","type":"password"}]}`
	const plainJob, plainInner = `{"inventory":1}`, `{"ask_variables_on_launch":true}`
	s := newStage(t, map[string]any{
		"GET workflow_job_templates/10/":                `{"name":"Outer","survey_enabled":true}`,
		"GET workflow_job_templates/10/launch/":         `{"survey_enabled":true}`,
		"GET workflow_job_templates/10/survey_spec/":    survey,
		"GET workflow_job_templates/10/workflow_nodes/": list(stepRow(1, 11, "workflow_job", "")),
		"GET workflow_job_templates/11/":                plainInner,
		"GET workflow_job_templates/11/survey_spec/":    survey,
		"GET workflow_job_templates/11/workflow_nodes/": list(stepRow(3, 3, "job", "")),
		"GET job_templates/3/":                          plainJob,
		"GET job_templates/3/survey_spec/":              survey,
	}, tool)
	s.shows(tool, call, "CIPHERTEXT OF unlock", "!CIPHERTEXT OF absent", "!CIPHERTEXT OF blank", "still encrypted")

	for _, c := range []struct{ path, body string }{
		{"GET workflow_job_templates/11/", `{"survey_enabled":true}`},
		{"GET workflow_job_templates/11/", `{}`}, // which takes no variable at all
		{"GET job_templates/3/", `{"inventory":1,"survey_enabled":true}`},
		{"GET workflow_job_templates/10/workflow_nodes/", list(stepRow(1, 3, "job", ""))},
	} {
		s.set("GET workflow_job_templates/11/", plainInner)
		s.set("GET job_templates/3/", plainJob)
		s.set(c.path, c.body)
		s.shows(tool, call, "!CIPHERTEXT", "!still encrypted")
	}
}

func TestAWorkflowsValuesWinOverANodes(t *testing.T) {
	const create, edit = "workflow_job_templates_workflow_nodes_create", "workflow_job_template_nodes_partial_update"
	const prompts = `{"inventory":1,"ask_inventory_on_launch":true}`
	s := newStage(t, map[string]any{
		"GET unified_job_templates/":         list(`{"id":3,"name":"T3","type":"job_template"}`),
		"GET workflow_job_templates/10/":     `{"inventory":2}`,
		"GET workflow_job_template_nodes/1/": stepRow(1, 3, "job", ""),
		"GET job_templates/3/":               prompts,
		"GET job_templates/3/launch/":        prompts,
	}, create, edit)
	wins := []string{"8 of 8 hosts in Prod", "replaces its own inventory", "wins over this node's", "risk: destructive"}
	s.shows(create, `{"id":10,"unified_job_template":3,"inventory":1}`, wins...)
	const follow = `POST workflow_job_template_nodes/1/success_nodes/ {"unified_job_template":3,"inventory":1}`
	contains(t, follow, render(s.preview(t, follow)), wins[:3]...)
	s.shows(edit, `{"id":1,"inventory":1}`, wins...)
	s.set("GET workflow_job_templates/10/", `{"inventory":null}`)
	s.shows(edit, `{"id":1,"inventory":1}`, "2 of 2 hosts in Test", "!wins", "risk: write")
}

func TestASurveyTakesOnlyValidAnswersAndDefaults(t *testing.T) {
	const launch, bulk = "job_templates_launch_create", "bulk_job_launch_create"
	gateway := testenv.StartReplay(t, "gateway").URL // whose API document has the bulk launch
	s := newStageOn(t, gateway, map[string]any{
		"GET unified_job_templates/": list(`{"id":3,"name":"T3","type":"job_template"}`),
		"GET job_templates/3/":       `{"inventory":1,"survey_enabled":true}`,
		"GET job_templates/3/launch/": `{"survey_enabled":true,
			"defaults":{"inventory":{"id":1},"extra_vars":"only: web\nshort: own\nzones: own"}}`,
		"GET job_templates/3/survey_spec/": `{"spec":[{"variable":"only","type":"text","min":0,"default":""},
			{"variable":"short","type":"text","min":1,"max":3,"default":""},
			{"variable":"zones","type":"multiselect","choices":"a\nb","default":"a\nb"},
			{"variable":"env","type":"multiplechoice","choices":["test","1"]},
			{"variable":"batch","type":"integer","min":1,"max":9,"default":9}]}`,
	}, launch, bulk)
	s.shows(launch, `{"id":3}`, "default answers: batch: 9 | only:", "own variables: short: own | zones: own\n", "!only: web")

	job := func(answers string) string {
		return `{"jobs":[{"unified_job_template":3,"extra_data":{` + answers + `}}]}`
	}
	for _, answer := range []string{
		`"batch":"5"`, `"batch":5.5`, `"batch":10`, `"batch":null`, `"short":"long"`, `"short":1`,
		`"zones":"a"`, `"zones":["c"]`, `"env":1`, `"env":"prod"`,
	} {
		name, _, _ := strings.Cut(answer, ":")
		s.refusesCall(bulk, job(answer), "without these answers", strings.Trim(name, `"`))
	}
	s.shows(bulk, job(`"batch":5,"short":"äöü","zones":["b"],"env":"1"`), "variables batch: 5", "!IGNORES")
}

func TestStepsThatShareATemplateShareItsReads(t *testing.T) {
	var nodes []string
	for id := range 150 {
		nodes = append(nodes, stepRow(id+1, 3+id%2*8, []string{"job", "workflow_job"}[id%2], `"extra_data":{"a":1},`))
	}
	const surveyed, survey = `{"inventory":1,"survey_enabled":true}`, `{"spec":[{"variable":"a","type":"integer"}]}`
	a := start(t, "", map[string]any{
		"GET workflow_job_templates/10/":                `{}`,
		"GET workflow_job_templates/10/launch/":         `{"ask_variables_on_launch":true}`,
		"GET workflow_job_templates/10/workflow_nodes/": list(nodes...),
		"GET workflow_job_templates/11/":                surveyed,
		"GET workflow_job_templates/11/survey_spec/":    survey,
		"GET workflow_job_templates/11/workflow_nodes/": list(stepRow(200, 3, "job", "")),
		"GET job_templates/3/":                          surveyed,
		"GET job_templates/3/survey_spec/":              survey,
		"GET inventories/1/":                            `{"name":"Test"}`,
		"GET inventories/1/script/":                     fleet(2, "canary"),
	})
	shown := a.mustPlan(t, `POST workflow_job_templates/10/launch/ {"extra_vars":{"a":2}}`).Preview(t.Context())
	contains(t, "the preview", render(shown), "150.1. at its start", "!unknown:", "!IGNORES")
	if requests := a.take(); len(requests) > 15 {
		t.Errorf("%d requests: %q", len(requests), requests)
	}
}

func TestACopiedJobIsNotLimitedToItsFailedHosts(t *testing.T) {
	const tool, call = "jobs_relaunch_create", `{"id":21,"hosts":"failed"}`
	const job = `{"id":21,"job_template":%s,"job_type":"run","inventory":2,"limit":""}`
	s := newStage(t, map[string]any{
		"GET jobs/21/":                    fmt.Sprintf(job, "null"),
		"GET jobs/21/job_host_summaries/": list(`{"host_name":"canary"}`),
		"GET jobs/21/create_schedule/":    `{"prompts":{"all":"Unknown"}}`,
		"GET job_templates/3/":            `{"job_type":"run","inventory":2,"limit":""}`,
	}, tool)
	whole := []string{"Hosts: 8 of 8", "warning: AAP will not limit", "!only the hosts that failed"}
	s.shows(tool, call, append(whole, "risk: destructive")...)
	s.shows(tool, `{"id":21}`, "risk: write", "!warning")
	s.set("GET jobs/21/", fmt.Sprintf(job, "3"))
	s.shows(tool, call, whole...)
	s.set("GET jobs/21/create_schedule/", `{"prompts":{}}`)
	s.shows(tool, call, "Hosts: 1 of 8", "risk: write", "!warning")
}

// A relaunch hands on all that the first launch gave, but its slices record only what they used.
func TestSlicesThatWereARelaunchPromiseNoDryRun(t *testing.T) {
	const tool = "workflow_jobs_relaunch_create"
	const template = `{"job_type":"check","inventory":2,"limit":"","ask_job_type_on_launch":true,%s}`
	s := newStage(t, map[string]any{
		"GET workflow_jobs/20/": `{"id":20,"is_sliced_job":true,"job_template":3,"launch_type":"relaunch",` +
			atTheRun + `}`,
		"GET workflow_jobs/20/workflow_nodes/": list(stepRow(1, 3, "job", `"job":21,`)),
		"GET job_templates/3/":                 fmt.Sprintf(template, afterTheRun),
		"GET jobs/21/":                         `{"id":21,"job_template":3,"job_type":"check","inventory":2,"limit":""}`,
		"GET jobs/21/create_schedule/":         `{"prompts":{}}`,
	}, tool)
	s.shows(tool, `{"id":20}`, "may be a real run", "Hosts: 8 of 8", "!dry run")
	s.set("GET job_templates/3/", fmt.Sprintf(template, beforeTheRun))
	s.shows(tool, `{"id":20}`, "Mode: check run", "!unknown:")
}

func TestAMaskedAnswerIsNoChangeOfTheTemplate(t *testing.T) {
	const tool = "jobs_relaunch_create"
	newStage(t, map[string]any{
		"GET jobs/21/":                     `{"id":21,"job_template":3,"inventory":1,"extra_vars":"{\"pin\":\"$encrypted$\"}"}`,
		"GET jobs/21/create_schedule/":     `{"prompts":{}}`,
		"GET job_templates/3/":             `{"inventory":1,"survey_enabled":true}`,
		"GET job_templates/3/survey_spec/": `{"spec":[{"variable":"pin","type":"password","min":0,"default":""}]}`,
	}, tool).shows(tool, `{"id":21}`, "!has changed", "!Differs")
}

func TestAPutKeepsAStepsInventory(t *testing.T) {
	const prompts = `{"inventory":1,"ask_inventory_on_launch":true,"ask_limit_on_launch":true}`
	s := newStage(t, map[string]any{
		"GET schedules/2/":            stepRow(2, 3, "job", `"inventory":2,"limit":"canary",`),
		"GET job_templates/3/":        prompts,
		"GET job_templates/3/launch/": prompts,
	})
	for call, hosts := range map[string]string{
		`PUT schedules/2/ {"name":"a"}`:                  "8 of 8 hosts in Prod",
		`PUT schedules/2/ {"name":"a","inventory":null}`: "2 of 2 hosts in Test",
	} {
		contains(t, call, render(s.preview(t, call)), "real run on "+hosts)
	}
}

func TestAStoredOptionThatAsksForNothingPasses(t *testing.T) {
	const flow, job = "workflow_job_templates_schedules_create", "job_templates_schedules_create"
	s := newStage(t, map[string]any{
		"GET workflow_job_templates/11/":                `{"name":"Inner"}`,
		"GET workflow_job_templates/11/launch/":         `{}`,
		"GET workflow_job_templates/11/workflow_nodes/": list(stepRow(1, 3, "job", "")),
		"GET job_templates/3/":                          `{"inventory":1,"project":6,"scm_branch":""}`,
		"GET job_templates/3/launch/":                   `{"defaults":{"scm_branch":""}}`,
		"GET projects/6/":                               `{"scm_branch":"main"}`,
	}, flow, job)
	s.shows(flow, `{"id":11,"name":"a","rrule":"R","job_type":"run","verbosity":0,"diff_mode":false}`, "risk: write")
	s.shows(job, `{"id":3,"name":"a","rrule":"R","scm_branch":"main"}`, "risk: write")
	s.refusesCall(job, `{"id":3,"name":"a","rrule":"R","scm_branch":"next"}`, "ask_scm_branch_on_launch")
}

func TestALaunchShowsAVariableThatRepeatsTheTemplatesValue(t *testing.T) {
	const call = `POST job_templates/3/launch/ {"extra_vars":{"tier":"gold"}}`
	a := shop(t, `PATCH job_templates/3/ {"extra_vars":"tier: gold"}`)
	contains(t, call, render(a.preview(t, call)), "own variables: tier: gold")
}
