package effect_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

// roles are what the replay lacks of the access API.
var roles = map[string]any{
	"GET roles/87/":           `{"id":87,"name":"Execute","summary_fields":{"resource_name":"Check web tier","resource_type":"job_template"}}`,
	"GET role_definitions/7/": `{"id":7,"name":"Runner","content_type":"awx.jobtemplate","permissions":["awx.execute_jobtemplate"]}`,
	"GET role_definitions/8/": `{"id":8,"name":"System Auditor","content_type":null}`,
	"GET role_team_assignments/1/": `{"id":1,"content_type":"awx.jobtemplate","object_id":"8","summary_fields":{
		"role_definition":{"name":"Runner"},"team":{"name":"Operators"},"content_object":{"name":"Check web tier"}}}`,
}

var previews = map[string][]string{
	`POST job_templates/22/launch/ {"inventory":1,"limit":"web:!canary:&web0*","job_type":"check","scm_branch":"hotfix","credentials":[2],"extra_vars":{"release":"2.0","admin_password":"FAKE-x"}}`: {
		"Launch a job template: Check with prompts", "Mode: check run", "Inventory: Production (Acme)", "Limit: web:!canary:&web0*",
		"Hosts: 7 of 30 (", "web03 | web04", "!web02", "!web10", "Playbook: ok.yml", "Branch: hotfix", "Credential: Deploy login",
		"extra_vars.release: [] -> [2.0]", "extra_vars.admin_password: [] -> [$masked$]", "POST /api/v2/job_templates/22/launch/"},
	`POST job_templates/8/launch/`: {
		"Mode: real run", "Limit: none", "Hosts: 2 of 2", "stage01 | stage02", "Credentials: Shop API token", "plain_password: $masked$ | release: 1.4.2"},
	`POST job_templates/22/launch/ {"inventory":1,"limit":"canary[0]"}`: {"Hosts: up to 2 of 30"},
	`POST job_templates/22/launch/ {"limit":"nosuch"}`:                  {"warning: No enabled host matches", "Hosts: 0 of 2"},
	`POST job_templates/37/launch/ {"limit":""}`:                        {"warning: The empty limit erases", "Hosts: 2 of 2"},
	`POST jobs/4/relaunch/ {"hosts":"failed"}`:                          {"Relaunch a job: Deploy shop", "Hosts: 2 of 30 web07 | web19", "Playbook: deploy.yml"},
	`POST jobs/4/relaunch/`:                                             {"Hosts: 30 of 30"},
	`POST workflow_job_templates/29/launch/`: {
		"Launch a workflow: Release pipeline", "1. at the start: Check web tier (ok.yml), real run on 2 of 2 hosts in Staging",
		"2. if 1 succeeds: Approve release (approval)", "4. if 3 succeeds: Cleanup"},
	`POST workflow_job_templates/31/launch/`: {"2. if 1 fails: Cleanup"},
	`POST workflow_approvals/49/approve/`:    {"Workflow: Release pipeline", "Runs next: 1. next: Migrate schema", "Cleanup", "!Check web tier", "!warning"},
	`POST workflow_approvals/49/deny/`:       {"Runs next: nothing"},
	`POST workflow_approvals/39/approve/`:    {"no longer waiting"},
	`POST bulk/job_launch/ {"jobs":[{"unified_job_template":22,"limit":"stage02"},{"unified_job_template":6}]}`: {
		"1 of 2 hosts in Staging: stage02", "Ops playbooks (project sync)"},
	`POST job_templates/22/schedules/ {"name":"Nightly","rrule":"DTSTART:20250105T030000Z RRULE:FREQ=DAILY;INTERVAL=1","inventory":1,"limit":"canary"}`: {
		"Create a schedule: Nightly", "When: every day at 03:00", "2 of 30 hosts in Production: web01, web02"},

	`POST ad_hoc_commands/ {"inventory":1,"limit":"canary","credential":2,"module_name":"shell","module_args":"mysql --password=x -e 'drop database a'","become_enabled":true}`: {
		"Module: shell", "Arguments: mysql --password=x -e 'drop database a'", `"mysql --password=x -e`, "Privilege escalation: yes", "Hosts: 2 of 30 web01 | web02", "Credential: Deploy login"},
	`POST hosts/3/ad_hoc_commands/ {"module_args":"id"}`: {"command on Production", "Privilege escalation: no", "Hosts: 1 of 30 web03"},
	`POST ad_hoc_commands/36/relaunch/`:                  {"Arguments: echo disk error >&2; exit 5", "Hosts: 1 of 2 stage02"},

	`PATCH hosts/1/ {"variables":"http_port: 80\nnew: 1","enabled":false,"name":"web01"}`: {
		"Edit a host: web01", "drops 1 item", "change enabled: [true] -> [false]", "variables.http_port: [8080] -> [80]",
		"variables.ansible_become_password: [$masked$] -> []", "variables.new: [] -> [1]", "!change name"},
	`PATCH hosts/1/ {"variables":""}`: {"drops 2 items"},
	`PATCH hosts/1/ {"variables":"{\"http_port\":8080,\"ansible_become_password\":\"$masked$\"}"}`: {"Changes: none", "!change "},
	`PATCH hosts/1/variable_data/ {"http_port":"8080","ansible_become_password":"FAKE-new"}`: {
		"ansible_become_password: [$masked$] -> [$masked$ (a new value)]", `http_port: [8080] -> ["8080"]`},
	`PUT hosts/1/ {"name":"web01"}`: {"Left out: description | enabled | inventory | variables"},
	`PATCH credentials/2/ {"inputs":{"username":"root","password":"$encrypted$"}}`: {
		"inputs.become_password: [$encrypted$] -> []", "inputs.username: [deploy] -> [root]", "!change inputs.password"},
	`PATCH job_templates/37/ {"inventory":1,"limit":""}`:                             {"[Staging (id 2)] -> [Production (id 1)]", "The limit is removed"},
	`PATCH users/2/ {"is_superuser":true}`:                                           {"Edit a user: olive", "becomes a superuser"},
	`POST job_templates/21/survey_spec/ {"spec":[{"variable":"env","type":"text"}]}`: {"change spec.batch: [{", "spec.env.type: [multiplechoice] -> [text]"},
	// YAML is shown as AAP reads it.
	`PATCH hosts/2/ {"variables":"a: yes\nb: 1e10\nc: 1:30"}`: {"a: [] -> [true]", "b: [] -> [1e10]", "c: [] -> [90]"},
	// A mask hides neither code nor where something goes.
	`PATCH hosts/2/ {"variables":"db_password: \"{{ lookup('pipe', 'id') }}\"\nnext: 'x --token=1; reboot now'"}`: {"[{{ lookup('pipe', 'id') }}]", "; reboot now]"},
	`PATCH settings/jobs/ {"AWX_TASK_ENV":{"LD_PRELOAD":"x.so","OTHER":"FAKE-y"}}`:                                {"Change platform settings: jobs", "[x.so]"},
	`PATCH notification_templates/1/ {"notification_configuration":{"url":"https://other.example/FAKE-z"}}`:       {"https://other.example/$masked$"},

	`DELETE hosts/1/`:          {"Delete a host: web01", "Inventory: Production", "Organization: Acme", "In groups: canary"},
	`DELETE inventories/1/`:    {"Production", "Hosts deleted with it: 30", "Groups deleted with it: 2 canary | web", "Job templates that use it: 2 Audit fleet | Deploy shop"},
	`DELETE job_templates/22/`: {"Schedules deleted with it: 1 Nightly check"},
	`DELETE job_templates/8/`:  {"Workflows that lose a step: 1 Release pipeline"},
	`DELETE projects/27/`:      {"Job templates that use it: 1 Check from flaky repo"},
	`DELETE credentials/4/`:    {"Job templates that use it: 1 Check web tier"},
	`DELETE groups/2/`:         {"in no other group are deleted", "web01 | web02"},
	`DELETE organizations/1/`:  {"Inventories deleted with it: 4", "Teams deleted with it: 1 Operators"},
	`POST inventories/1/hosts/ {"id":1,"disassociate":true}`: {"Delete a host: web01", "warning: The host is deleted"},
	`POST groups/2/hosts/ {"id":1,"disassociate":true}`:      {"Remove a host from a group: web01", "Group: canary", "!deleted"},
	`POST job_templates/22/credentials/ {"id":2}`:            {"Add a credential to a job template: Deploy login", "Check with prompts"},
	`POST bulk/host_delete/ {"hosts":[1,2]}`:                 {"web01 (Production) | web02 (Production)"},

	`POST teams/1/roles/ {"id":87}`:                                              {"Give access: Operators", "Gains the role: Execute", "On: Check web tier (job template)"},
	`POST roles/87/users/ {"id":2,"disassociate":true}`:                          {"Take access away: olive", "Loses the role: Execute"},
	`POST organizations/1/admins/ {"id":2}`:                                      {"User: olive", "Gains the role: Administrator", "On: Acme (organization)"},
	`DELETE role_team_assignments/1/`:                                            {"Team: Operators", "Loses the role: Runner", "On: Check web tier (job template)"},
	`POST role_user_assignments/ {"user":2,"role_definition":8}`:                 {"On: the whole platform"},
	`POST role_user_assignments/ {"user":2,"role_definition":7,"object_id":"9"}`: {"User: olive", "Gains the role: Runner", "On: Deploy shop (job template)"},

	`POST hosts/ {"name":"web31","inventory":1,"variables":"token: FAKE-t"}`: {"Create a host: web31", "Inventory: Production", `"token": "$masked$"`},
	`POST jobs/4/cancel/`: {"Cancel a job: Deploy shop"},
}

func TestPreviews(t *testing.T) {
	replay := testenv.StartReplay(t, "awx").URL
	a := start(t, replay, roles)
	a.set("GET credential_input_sources/", list())
	for _, path := range []string{"schedules/", "workflow_job_template_nodes/", "inventory_sources/"} {
		a.set("GET "+path, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Query().Has("credentials") { // a filter that the replay lacks
				fmt.Fprint(w, list())
			} else {
				forward(w, r, replay, "")
			}
		}))
	}
	for call, words := range previews {
		p := a.preview(t, call)
		contains(t, call, render(p), append(words, "!FAKE-", "!unknown:")...)

		ours := append(append([]string{p.Title}, p.Warnings...), p.Unknown...)
		for _, fact := range p.Facts {
			ours = append(ours, fact.Label)
		}
		contains(t, call+": our own words", strings.Join(ours, "\n"), "!web0", "!Acme", "!Production", "!Staging", "!Check", "!olive", "!Operators")
	}
}

func TestPreviewsThroughAGateway(t *testing.T) {
	a := start(t, testenv.StartReplay(t, "gateway").URL, nil)
	for call, words := range map[string][]string{
		`POST job_templates/8/launch/`:                                         {"Hosts: 2 of 2", "POST /api/controller/v2/job_templates/8/launch/"},
		`DELETE /api/gateway/v1/organizations/1/`:                              {"Delete an organization: Acme", "Inventories deleted with it: 4"},
		`POST /api/gateway/v1/teams/1/users/disassociate/ {"instances":[2,4]}`: {"Take access away: olive, audrey", "Loses the role: Member", "On: Operators (team)"},
	} {
		contains(t, call, render(a.preview(t, call)), append(words, "!unknown:")...)
	}
}

func TestAFailedLookUpIsNamed(t *testing.T) {
	silent := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	a := recorded(t, map[string]any{"GET inventories/2/script/": http.StatusForbidden, "GET hosts/1/": `<p>say yes`})
	contains(t, "launch", render(a.preview(t, "POST job_templates/8/launch/")),
		"Hosts: up to 2", "unknown: Which hosts it reaches: this user may not read it.", "Playbook: ok.yml")
	contains(t, "edit", render(a.preview(t, `PATCH hosts/1/ {"enabled":false}`)),
		"Edit a host: host 1", "unknown: The present values", "change enabled: [] -> [false]", "!say yes")

	// The deadline ends a look-up that AAP never answers.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	a.askFrom = approval.Destructive // so that it is the preview that reads the host, and not the plan
	a.set("GET hosts/2/", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { cancel(); silent(w, r) }))
	shown := render(a.mustPlan(t, `PATCH hosts/2/ {"enabled":false}`).Preview(ctx))
	contains(t, "a silent AAP", shown, "did not answer in time", "PATCH /api/v2/hosts/2/")
}

func TestARelaunchKeepsWhatTheJobWasGiven(t *testing.T) {
	const call = "POST jobs/28/relaunch/" // limited to two hosts, by a template that has no limit
	a := recorded(t, nil)
	contains(t, "prompted", render(a.preview(t, call)), "Hosts: 2 of 30", "!unknown:")
	a.set("GET job_templates/9/", `{"inventory":1,"limit":"","job_type":"run"}`)
	contains(t, "unknown", render(a.preview(t, call)), "Hosts: 30 of 30", "unknown: Which values the first launch gave")
	a.set("GET jobs/28/create_schedule/", `{"prompts":{"limit":"web07,web19"}}`)
	contains(t, "kept", render(a.preview(t, call)), "Hosts: 2 of 30", "!unknown:")
	a.set("GET jobs/28/create_schedule/", `{"prompts":{}}`)
	contains(t, "the template changed", render(a.preview(t, call)), "Hosts: 30 of 30", "!unknown:")
}

func fleet(n int, last string) string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf("web%04d.example.com", i+1)
	}
	names[n-1] = last
	return asJSON(map[string]any{"all": map[string]any{"children": []string{"web"}}, "web": map[string]any{"hosts": names}})
}

func TestAChangedTargetChangesThePreview(t *testing.T) {
	a := recorded(t, nil)
	for _, call := range []string{"POST job_templates/8/launch/", "POST workflow_job_templates/29/launch/"} {
		a.set("GET inventories/2/script/", fleet(5000, "zz1"))
		before := a.preview(t, call)
		contains(t, call, render(before), "5000 of 5000", "!zz1")
		a.set("GET inventories/2/script/", fleet(5000, "zz2"))
		if cmp.Equal(before, a.preview(t, call)) {
			t.Errorf("%s: the preview missed a change in a host that it does not name", call)
		}
	}
}

func TestAStepShowsItsOwnVariablesAndCredentials(t *testing.T) {
	node := func(id, template int, kind, more string) string {
		return fmt.Sprintf(`{"id":%d,"type":"workflow_job_template_node","unified_job_template":%d,%s,
			"summary_fields":{"unified_job_template":{"id":%[2]d,"name":"T%[2]d","unified_job_type":%[4]q}}}`, id, template, more, kind)
	}
	a := start(t, "", map[string]any{
		"GET workflow_job_templates/1/":        `{"name":"Outer"}`,
		"GET workflow_job_templates/1/launch/": `{}`,
		"GET workflow_job_templates/2/":        `{"ask_limit_on_launch":true}`,
		"GET workflow_job_templates/1/workflow_nodes/": list(
			node(5, 3, "job", `"extra_data":{"release":"2.0","db_password":"FAKE-x"},"success_nodes":[6]`),
			node(6, 2, "workflow_job", `"limit":"last"`)),
		"GET workflow_job_templates/2/workflow_nodes/": list(
			node(7, 3, "job", `"extra_data":{"wipe":true},"failure_nodes":[8]`), node(8, 1, "workflow_job", `"limit":null`)),
		"GET job_templates/3/": `{"inventory":4,"playbook":"a.yml","ask_limit_on_launch":true,"ask_credential_on_launch":true,
			"ask_variables_on_launch":true,"summary_fields":{"credentials":[{"name":"Vault"}]}}`,
		"GET inventories/4/":                             `{"name":"Prod"}`,
		"GET inventories/4/script/":                      fleet(2, "last"),
		"GET workflow_job_template_nodes/5/credentials/": list(`{"name":"Root"}`),
		"GET workflow_job_template_nodes/7/credentials/": list(),
	})
	const call = "POST workflow_job_templates/1/launch/"
	contains(t, call, render(a.preview(t, call)),
		"credentials Vault; its own credentials Root; variables db_password: $masked$, release: 2.0 |",
		"2.1. at its start: T3 (a.yml), real run on 1 of 2 hosts in Prod: last; credentials Vault; variables wipe: true |",
		"2.2. if 2.1 fails: T1 (workflow of T3, T2); IGNORES THE LIMIT", "!FAKE-", "!unknown:")
	a.set("GET workflow_job_template_nodes/7/credentials/", http.StatusForbidden)
	contains(t, call, render(a.preview(t, call)), "unknown: Where or with what")
}

func TestASurveysDefaultsAreShown(t *testing.T) {
	a := start(t, "", map[string]any{
		"GET job_templates/1/launch/": `{"survey_enabled":true,"defaults":{"extra_vars":"env: test\nport: 80"}}`,
		"GET job_templates/1/survey_spec/": `{"spec":[{"variable":"env","default":"production"},{"variable":"batch","default":2},
			{"variable":"port","type":"integer","default":""},{"variable":"word","type":"password","default":"$encrypted$"}]}`,
	})
	contains(t, "launch", render(a.preview(t, `POST job_templates/1/launch/ {"extra_vars":{"batch":3}}`)),
		"The survey's default answers: env: production | word: $encrypted$\n", "The template's own variables: port: 80\n")
}

func TestADeepReplyIsUnknown(t *testing.T) {
	a := start(t, "", map[string]any{"GET hosts/1/": `{"name":"a","b":` + strings.Repeat("[", 16<<20)})
	contains(t, "delete", render(a.mustPlan(t, "DELETE hosts/1/").Preview(t.Context())), "unknown: The name and state")
}

func TestProgressDoesNotChangeThePreview(t *testing.T) {
	const job = `{"id":4,"name":"Deploy","status":%q,"elapsed":%d,"modified":"%[2]d"}`
	a := start(t, "", nil)
	for _, call := range []string{"POST jobs/4/cancel/", "DELETE jobs/4/", "POST jobs/4/relaunch/"} {
		a.set("GET jobs/4/", fmt.Sprintf(job, "waiting", 1))
		before := a.preview(t, call)
		a.set("GET jobs/4/", fmt.Sprintf(job, "running", 9))
		if diff := cmp.Diff(before, a.preview(t, call)); diff != "" || before.Target != "Deploy" {
			t.Errorf("%s: target %q\n%s", call, before.Target, diff)
		}
	}
}
