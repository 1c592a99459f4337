package effect_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/demo"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

// shop is the demo, after some requests such as `PATCH hosts/1/ {"name":"a"}`. In it, workflow 8 has the
// nodes 1 (template 4), 2 (an approval) and 3 (template 3, limit canary), and schedule 1 runs template 5.
func shop(t *testing.T, setup ...string) *aap {
	handler := demo.Handler()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Authorization", "Bearer "+demo.Token)
		r.Header.Set("Content-Type", "application/json")
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	for _, call := range setup {
		parts := strings.SplitN(call, " ", 3)
		reply := httptest.NewRecorder()
		server.Config.Handler.ServeHTTP(reply, httptest.NewRequest(parts[0], "/api/v2/"+parts[1], strings.NewReader(parts[2])))
		if reply.Code >= http.StatusMultipleChoices {
			t.Fatalf("%s: %d %s", call, reply.Code, reply.Body)
		}
	}
	return start(t, server.URL, nil)
}

// denied makes a call such as `hosts_destroy {"id":1}`, and gives its risk and what the window showed.
func denied(t *testing.T, a *aap, call string) string {
	t.Helper()
	name, arguments, _ := strings.Cut(call, " ")
	window := &servertest.Window{Answer: func(context.Context, approval.Request) approval.Decision { return approval.Decision{} }}
	_, client := connect(t, a, window, name)
	refusal := client.Fails(name, arguments)
	asked, _ := window.Take()
	if len(asked) != 1 {
		t.Fatalf("%s asked %d times: %s", call, len(asked), refusal)
	}
	return "risk: " + asked[0].Risk.String() + "\n" + render(asked[0].Preview)
}

const (
	widens = "risk: destructive"
	plain  = "risk: write"

	limitSchedule = `PATCH schedules/1/ {"limit":"db01"}`
	askInventory  = `PATCH job_templates/5/ {"ask_inventory_on_launch":true}`
	weekly        = `"rrule":"DTSTART:20250105T030000Z RRULE:FREQ=WEEKLY;INTERVAL=1"`
	regionSurvey  = `{"name":"","description":"","spec":[{"question_name":"Region","variable":"region","type":"multiplechoice","choices":["eu","us"],"required":false}]}`
)

func TestTheWindowShowsWhatAWriteDoesToOtherObjects(t *testing.T) {
	answered := []string{
		`POST job_templates/5/survey_spec/ ` + regionSurvey,
		`PATCH job_templates/5/ {"survey_enabled":true}`,
		`PATCH schedules/1/ {"extra_data":{"region":"eu"}}`,
	}
	commented := []string{`PATCH hosts/1/ {"variables":"# one\nport: 1 # two\nnote: |\n  # text\n# three\nuser: a\n"}`}
	lookedUp := []string{`POST credential_input_sources/ {"input_field_name":"password","target_credential":2,"source_credential":1}`}
	for _, c := range []struct {
		name  string
		setup []string
		call  string
		want  []string
	}{
		{"a schedule loses its limit", []string{limitSchedule}, `job_templates_partial_update {"id":5,"ask_limit_on_launch":false}`,
			[]string{widens, "schedule Weekly patching > job template Patch servers: limit from db01 to (none); was 1 of 6 hosts, will be 6 of 6"}},
		{"no schedule has a limit", nil, `job_templates_partial_update {"id":5,"ask_limit_on_launch":false}`, []string{plain, "!Later runs"}},
		{"a node loses its limit", nil, `job_templates_partial_update {"id":3,"ask_limit_on_launch":false}`,
			[]string{widens, "Release > job template Deploy web shop: limit from canary to web", "hosts that their limit left out"}},
		{"a workflow's schedule loses its limit", []string{
			`PATCH workflow_job_templates/8/ {"ask_limit_on_launch":true}`,
			`POST schedules/ {"name":"Late","unified_job_template":8,"limit":"web02",` + weekly + `}`,
		}, `workflow_job_templates_partial_update {"id":8,"ask_limit_on_launch":false}`,
			[]string{widens, "schedule Late > ", "limit from web02 to canary", "!Deploy to staging"}},
		{"a prompt lets a workflow's limit in", []string{`PATCH workflow_job_templates/8/ {"limit":"all"}`},
			`job_templates_partial_update {"id":4,"ask_limit_on_launch":true}`, []string{widens, "limit from web to all"}},
		{"a dry run becomes real", []string{`PATCH schedules/1/ {"job_type":"check"}`},
			`job_templates_partial_update {"id":5,"ask_job_type_on_launch":false}`, []string{widens, "become real", "job_type from check to run"}},
		{"tags are lost", []string{`PATCH job_templates/5/ {"ask_tags_on_launch":true}`, `PATCH schedules/1/ {"job_tags":"kernel"}`},
			`job_templates_partial_update {"id":5,"ask_tags_on_launch":false}`, []string{widens, "job_tags from kernel to (none)"}},
		{"fewer tags", []string{`PATCH job_templates/7/ {"job_tags":"a,b"}`}, `job_templates_partial_update {"id":7,"job_tags":"b"}`, []string{plain}},
		{"fewer skipped tags", []string{`PATCH job_templates/7/ {"skip_tags":"a,b"}`}, `job_templates_partial_update {"id":7,"skip_tags":"b"}`, []string{widens}},
		{"a node's variable is lost", nil, `job_templates_partial_update {"id":3,"ask_variables_on_launch":false}`,
			[]string{widens, "Release: its variable release will be ignored"}},
		{"a schedule's credential is lost", []string{`PATCH job_templates/5/ {"ask_credential_on_launch":true}`, `POST schedules/1/credentials/ {"id":2}`},
			`job_templates_partial_update {"id":5,"ask_credential_on_launch":false}`, []string{widens, "its credentials will be ignored"}},
		{"verbosity is lost", []string{`PATCH job_templates/5/ {"ask_verbosity_on_launch":true}`, `PATCH schedules/1/ {"verbosity":2}`},
			`job_templates_partial_update {"id":5,"ask_verbosity_on_launch":false}`, []string{plain, "its verbosity will be ignored"}},
		{"a survey is turned off", answered, `job_templates_partial_update {"id":5,"survey_enabled":false}`, []string{widens, "variable region will be ignored"}},
		{"a survey loses the answer's choice", answered, `job_templates_survey_spec_create {"id":5,` + strings.Replace(regionSurvey[1:], `"eu",`, "", 1),
			[]string{widens, "variable region will be ignored", "!stays off"}},
		{"a schedule's limit is taken away", []string{limitSchedule}, `schedules_partial_update {"id":1,"limit":null}`, []string{widens, "whole inventory"}},
		{"a dry run becomes real, on an inventory that is given at launch", []string{`PATCH job_templates/7/ {"job_type":"check"}`},
			`job_templates_partial_update {"id":7,"job_type":"run","inventory":null,"ask_inventory_on_launch":true}`,
			[]string{widens, "become real", "!another inventory"}},
		{"a narrower limit", nil, `job_templates_partial_update {"id":7,"limit":"canary"}`, []string{plain, "was 4 of 6 hosts, will be 1 of 6"}},
		{"a workflow's empty limit", nil, `workflow_job_templates_partial_update {"id":8,"limit":""}`,
			[]string{widens, "Deploy web shop: limit from canary to (none)", "!Deploy to staging"}},

		{"a schedule's inventory is deleted", []string{askInventory, `PATCH schedules/1/ {"inventory":2}`}, `inventories_destroy {"id":2}`,
			[]string{"move to another inventory", "Weekly patching > job template Patch servers: inventory from Staging to Production; was 2 of 2 hosts, will be 6 of 6"}},
		{"a workflow's inventory is deleted", []string{`PATCH job_templates/3/ {"ask_inventory_on_launch":true}`, `PATCH workflow_job_templates/8/ {"inventory":2}`},
			`inventories_destroy {"id":2}`, []string{"Deploy web shop: inventory from Staging to Production", "Deploy to staging: inventory from Staging to (none); it cannot start"}},
		{"the inventory goes with its organization", []string{
			`POST organizations/ {"name":"Lab"}`, `POST inventories/ {"name":"Bench","organization":2}`, askInventory, `PATCH schedules/1/ {"inventory":3}`,
		}, `organizations_destroy {"id":2}`, []string{"inventory from Bench to Production"}},

		{"an approval is deleted", nil, `workflow_job_template_nodes_destroy {"id":2}`,
			[]string{"Steps that will start at once: Deploy web shop", "Deploy web shop (was behind Release to production)", "waiting now are denied"}},
		{"the step before an approval is deleted", nil, `workflow_job_template_nodes_destroy {"id":1}`,
			[]string{"start at once: Release to production", "!lose an approval"}},
		{"an approval is unlinked", nil, `workflow_job_template_nodes_success_nodes_create {"id":2,"requestBody":{"id":3,"disassociate":true}}`,
			[]string{"start at once: Deploy web shop", "can run without it"}},
		{"an approval is replaced", nil, `workflow_job_template_nodes_partial_update {"id":2,"unified_job_template":7}`, []string{
			widens, "can run without it", "Approval that is deleted: Release to production", "waiting now are denied",
			"[Release to production (id 9)] -> [", " (id 7)]",
		}},
		{"a link goes round an approval", nil, `workflow_job_template_nodes_success_nodes_create {"id":1,"requestBody":{"id":3}}`, []string{widens, "can run without it"}},
		{"a link to a converging step", []string{`PATCH workflow_job_template_nodes/3/ {"all_parents_must_converge":true}`},
			`workflow_job_template_nodes_success_nodes_create {"id":1,"requestBody":{"id":3}}`, []string{plain}},
		{"a step stops converging", []string{
			`PATCH workflow_job_template_nodes/3/ {"all_parents_must_converge":true}`, `POST workflow_job_template_nodes/1/success_nodes/ {"id":3}`,
		}, `workflow_job_template_nodes_partial_update {"id":3,"all_parents_must_converge":false}`, []string{widens, "can run without it"}},
		{"a step's template is deleted", nil, `job_templates_destroy {"id":4}`, []string{"failure and always paths"}},

		{"a project is deleted", nil, `projects_destroy {"id":1}`, []string{"Inventory sources deleted with it: 1 Staging from Git"}},
		{"a project's templates lose their playbook", nil, `projects_destroy {"id":1}`, []string{"lose their playbook", "schedules of its sources"}},
		{"a schedule and a node name the inventory", []string{
			askInventory, `PATCH schedules/1/ {"inventory":1}`,
			`PATCH job_templates/3/ {"ask_inventory_on_launch":true}`, `PATCH workflow_job_template_nodes/3/ {"inventory":1}`,
		}, `inventories_destroy {"id":1}`, []string{"Schedules that use it: 1 Weekly patching", "steps that use it: 1 Deploy web shop in Release"}},
		{"a template has labels", nil, `job_templates_destroy {"id":3}`, []string{"Labels deleted unless something else has them: production"}},
		{"a label is taken off", nil, `job_templates_labels_create {"id":3,"requestBody":{"id":1,"disassociate":true}}`, []string{"label is deleted if"}},
		{"an organization is deleted", nil, `organizations_destroy {"id":1}`,
			[]string{"Notification templates deleted with it: 1 On-call chat", "Labels deleted with it: 1 production", "Workflows left without an organization: 1 Release"}},
		{"a secret's source is deleted", lookedUp, `credentials_destroy {"id":1}`, []string{"look up a secret through it: 1 Staging SSH", "lose that input"}},
		{"a credential with a source is deleted", lookedUp, `credentials_destroy {"id":2}`, []string{"Input sources deleted with it: 1 from Production SSH", "!lose that input"}},

		{"comments are dropped", commented, `hosts_partial_update {"id":1,"variables":"port: 2\nnote: |\n  # text\nuser: a\n"}`, []string{"drops 3 comment lines"}},
		{"only a comment is dropped", commented, `hosts_partial_update {"id":1,"variables":"# one\nport: 1\nnote: |\n  # text\n# three\nuser: a\n"}`,
			[]string{"drops 1 comment line ", "!repeats the present"}},
		{"comments are kept", commented, `hosts_partial_update {"id":1,"variables":"# one\nport: 2 # two\nnote: b\n# three\nuser: a\n"}`, []string{"!comment"}},

		{"a template is copied", []string{`POST schedules/ {"name":"Late","unified_job_template":3,` + weekly + `}`}, `job_templates_copy_create {"id":3,"name":"Twin"}`,
			[]string{"granted roles", "Schedules not copied: 1 Late", "Notifications on failure not copied: 1 On-call chat"}},
		{"a survey is made", nil, `job_templates_survey_spec_create {"id":5,` + regionSurvey[1:], []string{plain, "survey is off and stays off"}},

		{"a schedule's times", nil, `schedules_partial_update {"id":1,"rrule":"DTSTART;TZID=Europe/Berlin:22000103T090000 RRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=FR"}`,
			[]string{"When: every 2 weeks on Friday at 09:00; from 3 Jan 2200 09:00, time zone Europe/Berlin",
				"Next runs: Fri 3 Jan 2200 09:00 CET | Fri 17 Jan 2200 09:00 CET | Fri 31 Jan 2200 09:00 CET"}},
		{"a schedule is paused", nil, `schedules_partial_update {"id":1,"enabled":false}`, []string{"every week on Sunday at 03:00", "does not run", "!Next runs"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			contains(t, c.call, denied(t, shop(t, c.setup...), c.call), append(c.want, "!unknown:")...)
		})
	}
}

func TestAWideningEditNeedsAYesWithNoWindow(t *testing.T) {
	const edit, off = "job_templates_partial_update", `{"id":5,"ask_limit_on_launch":false`
	a := shop(t, limitSchedule)
	_, client := connect(t, a, nil, edit)

	for _, status := range []int{http.StatusForbidden, http.StatusNotFound} {
		a.set("GET schedules/", status)
		client.Fails(edit, off+"}", "confirm_token", "may widen")
	}
	a.set("GET schedules/", nil)

	question := client.Fails(edit, off+"}", "confirm_token", "whole inventory")
	contains(t, "the question", question, "!db01", "!Weekly")
	for _, read := range []string{"GET job_templates/5/", "GET schedules/", "GET workflow_job_template_nodes/"} {
		a.set(read, http.StatusInternalServerError)
		client.Fails(edit, off+"}", "cannot check whether this widens", "Nothing was changed")
		a.set(read, nil)
	}
	a.set("GET job_templates/5/", http.StatusForbidden)
	client.Fails(edit, off+"}", "cannot check whether this widens", "Nothing was changed")
	a.set("GET job_templates/5/", nil)
	if sent := a.writes(); sent != "" {
		t.Errorf("sent %s", sent)
	}

	token := regexp.MustCompile(`confirm_token\W+([\w-]{16,})`).FindStringSubmatch(question)
	if token == nil {
		t.Fatalf("no token in %s", question)
	}
	client.OK(edit, off+`,"confirm_token":"`+token[1]+`"}`)
	contains(t, "the confirmed edit", a.writes(), `PATCH job_templates/5/ {"ask_limit_on_launch":false}`)

	client.OK(edit, `{"id":5,"forks":3}`)
	if requests := a.take(); len(requests) != 2 { // its snapshot, and the edit
		t.Errorf("an edit that steers nothing made the requests %q", requests)
	}

	a.set("GET inventories/1/script/", http.StatusForbidden)
	client.Fails(edit, `{"id":7,"limit":"canary"}`, "confirm_token", "not known whether")
}

func TestAnEditThatCanNeverBeCheckedIsAskedAbout(t *testing.T) {
	// A workflow's admin needs no role on the templates of its steps.
	a := shop(t)
	a.set("GET job_templates/3/", http.StatusForbidden)
	contains(t, "the edit", denied(t, a, `workflow_job_templates_partial_update {"id":8,"ask_limit_on_launch":true}`),
		widens, "may widen", "unknown: What it does to later runs: this user may not read it")

	a = shop(t)
	a.set("GET schedules/", `{"count":9000,"results":[{"id":1}]}`)
	contains(t, "the edit", denied(t, a, `job_templates_partial_update {"id":5,"ask_limit_on_launch":false}`),
		widens, "may widen", "unknown: What it does to later runs")
}

func TestAPutTurnsAPausedScheduleOn(t *testing.T) {
	a := shop(t, `PATCH schedules/1/ {"enabled":false}`)
	contains(t, "the PUT", render(a.preview(t, `PUT schedules/1/ {"name":"a",`+weekly+`}`)), "Next runs", "!does not run")
	contains(t, "the PATCH", render(a.preview(t, `PATCH schedules/1/ {"name":"a"}`)), "does not run")
}

func TestEveryWayToSendAWideningEditCounts(t *testing.T) {
	a := shop(t, limitSchedule)
	for call, want := range map[string]approval.Risk{
		`PATCH job_templates/5/ {"ask_limit_on_launch":"no"}`:                          approval.Destructive,
		`PATCH job_templates/5/ {"ask_limit_on_launch":0}`:                             approval.Destructive,
		`PATCH job_templates/5/ {"ask_limit_on_launch":"yes"}`:                         approval.Write,
		`PUT job_templates/5/ {"name":"a","inventory":1}`:                              approval.Destructive,
		`PUT job_templates/5/ {"name":"a","ask_limit_on_launch":true}`:                 approval.Write,
		`PUT schedules/1/ {"name":"a","unified_job_template":5,` + weekly + `}`:        approval.Destructive,
		`PUT schedules/1/ {"name":"a","limit":"db01",` + weekly + `}`:                  approval.Write,
		`PUT schedules/1/ {"name":"a",` + weekly + `}`:                                 approval.Destructive,
		`PATCH workflow_job_template_nodes/3/ {"unified_job_template":5,"limit":null}`: approval.Destructive,
		`PATCH workflow_job_template_nodes/3/ {"unified_job_template":5}`:              approval.Write,
	} {
		if got := a.mustPlan(t, call).Risk; got != want {
			t.Errorf("%s is %s, want %s", call, got, want)
		}
	}
}

func TestAnEmptyLimitReachesIntoNestedWorkflows(t *testing.T) {
	a := shop(t, `PATCH workflow_job_templates/8/ {"ask_limit_on_launch":true}`)
	a.set("GET workflow_job_templates/99/", `{"id":99,"name":"Outer","limit":null}`)
	a.set("GET workflow_job_templates/99/schedules/", list())
	step := func(id, workflow string) string {
		return `{"id":` + id + `,"unified_job_template":` + workflow + `,"summary_fields":{"unified_job_template":{"id":` + workflow + `,"unified_job_type":"workflow_job"}}}`
	}
	a.set("GET workflow_job_templates/99/workflow_nodes/", list(step("20", "8"), step("21", "99"))) // the second is a loop
	contains(t, "the edit", denied(t, a, `workflow_job_templates_partial_update {"id":99,"limit":""}`),
		widens, "Later runs that change: 1 ", "Outer > ", "Release > job template Deploy web shop: limit from canary to (none)")
}

func TestVariableDataDropsEveryComment(t *testing.T) {
	a := shop(t, `PATCH hosts/1/ {"variables":"# one\nport: 1 # two\n"}`)
	contains(t, "the edit", render(a.preview(t, `PATCH hosts/1/variable_data/ {"port":1}`)), "drops 2 comment lines")
}

func TestAnOrganizationTakesItsEDAObjects(t *testing.T) {
	const call = "DELETE /api/gateway/v1/organizations/7/"
	a := shop(t)
	a.set("GET /api/gateway/v1/organizations/7/", `{"id":7,"name":"Example Shop"}`)
	contains(t, "with no EDA", render(a.preview(t, call)), "Labels deleted", "!EDA", "!unknown:")

	a.set("GET /api/eda/v1/organizations/", list(`{"id":2,"name":"Example Shop 2"}`, `{"id":3,"name":"Example Shop"}`))
	a.set("GET /api/eda/v1/activations/", list(`{"id":1,"name":"Ours","organization_id":3}`, `{"id":2,"name":"Theirs","organization_id":2}`))
	a.set("GET /api/eda/v1/event-streams/", list(`{"id":1,"name":"Hooks","organization":{"id":3}}`))
	contains(t, "with EDA", render(a.preview(t, call)),
		"EDA activations deleted with it: 1 Ours", "!Theirs", "EDA event streams deleted with it: 1 Hooks", "unknown: EDA projects")
}

// With that approval deleted, a real AWX left the step behind it with no parent.
func TestADeletedNodeAgreesWithAWX(t *testing.T) {
	data, err := os.ReadFile(testenv.Shared(t, "awx/week/undo.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	record := func(name string) gjson.Result { return gjson.GetBytes(data, `..#(name=="`+name+`")`) }
	path := func(name string) string {
		withoutQuery, _, _ := strings.Cut(record(name).Get("request.path").Str, "?")
		return strings.TrimPrefix(withoutQuery, "/api/v2/")
	}
	nodes := record("workflow.nodes.before_node_delete").Get("response.body")
	a := start(t, "", map[string]any{"GET " + path("workflow.nodes.before_node_delete"): nodes.Raw})
	var behind string
	for _, node := range nodes.Get("results").Array() {
		nodePath := "workflow_job_template_nodes/" + node.Get("id").Raw + "/"
		a.set("GET "+nodePath, node.Raw)
		if nodePath == path("workflow.node.delete_middle") {
			behind = nodes.Get(`results.#(id==` + node.Get("success_nodes.0").Raw + `).summary_fields.unified_job_template.name`).Str
		}
	}
	contains(t, "the deletion", render(a.preview(t, "DELETE "+path("workflow.node.delete_middle"))),
		"Steps that will start at once: "+behind+"\n", behind+" (was behind")
}

func TestARunThatPassesDuringTheQuestionAsksNoMore(t *testing.T) {
	soon := time.Now().UTC().Add(3 * time.Second).Truncate(time.Second)
	window := &servertest.Window{Answer: func(context.Context, approval.Request) approval.Decision {
		time.Sleep(time.Until(soon) + 10*time.Millisecond)
		return approval.Decision{Allow: true}
	}}
	_, client := connect(t, shop(t), window, "schedules_partial_update")
	rule, _ := json.Marshal("DTSTART:" + soon.Format("20060102T150405Z") + " RRULE:FREQ=DAILY;INTERVAL=1")
	client.OK("schedules_partial_update", `{"id":1,"rrule":`+string(rule)+`}`)
	if asked, _ := window.Take(); len(asked) != 1 {
		t.Errorf("asked %d times", len(asked))
	}
}

func TestARuleThatCannotBeReadIsUnknown(t *testing.T) {
	shown := denied(t, shop(t), `schedules_partial_update {"id":1,"rrule":"DTSTART;TZID=Mars/Base:20300101T000000 RRULE:FREQ=DAILY;INTERVAL=1"}`)
	contains(t, "the edit", shown, "unknown: The times that its rule gives", "!Next runs")
}
