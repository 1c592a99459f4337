package undo_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

const (
	deploy   = `"id":<job_templates undo-deploy>`
	check    = `"id":<job_templates undo-check>`
	flow     = `"id":<workflow_job_templates undo-flow>`
	inOrg    = `"organization":<organizations undo-org>`
	inInv    = `"inventory":<inventories undo-inv>`
	template = `"project":<projects undo-project>,"playbook":"deploy.yml",`
	survey   = `"requestBody":{"name":"s","description":"","spec":[{"question_name":"W","variable":"v","type":"text","required":false}]}`
)

// planOf makes one call of apply_changes of several. A call that starts with "name=" has that name.
func planOf(calls ...string) string {
	var steps []string
	for _, call := range calls {
		tool, arguments, _ := strings.Cut(call, " ")
		step := `{"arguments":` + arguments
		if name, rest, isNamed := strings.Cut(tool, "="); isNamed {
			step += `,"name":"` + name + `"`
			tool = rest
		}
		steps = append(steps, step+`,"tool":"`+tool+`"}`)
	}
	return `apply_changes {"summary":"A test","steps":[` + strings.Join(steps, ",") + `]}`
}

func edge(list, from, to, more string) string {
	return `workflow_job_template_nodes_` + list + `_nodes_create {"id":` + from + `,"requestBody":{"id":` + to + more + `}}`
}

const off = `,"disassociate":true`

// reversible are changes that an undo takes back whole.
var reversible = map[string]string{
	"edit host":       `hosts_partial_update {"id":"undo-a","name":" undo-z ","enabled":false,"variables":"rack: 5\n"}`,
	"edit host port":  `hosts_partial_update {"id":"undo-b","name":"undo-b:2222"}`,
	"edit variables":  `edit_variables {"kind":"host","id":"undo-a","set":{"db_password":"other"},"unset":["rack"]}`,
	"edit template":   `job_templates_partial_update {` + deploy + `,"limit":"","forks":3,"inventory":<inventories undo-spare>}`,
	"edit workflow":   `workflow_job_templates_partial_update {` + flow + `,"limit":"undo-a"}`,
	"edit schedule":   `schedules_partial_update {"id":"undo-nightly","limit":null,"enabled":false}`,
	"edit node":       `workflow_job_template_nodes_partial_update {"id":<nodes undo-last>,"limit":"undo-b"}`,
	"edit gate":       `workflow_job_template_nodes_partial_update {"id":<nodes undo-gate>,"unified_job_template":<job_templates undo-check>}`,
	"edit to gate":    `workflow_job_template_nodes_create_approval_template_create {"id":<nodes undo-first>,"name":"undo-second"}`,
	"edit credential": `credentials_partial_update {"id":"undo-ssh","inputs":{"username":"c","password":"$encrypted$"}}`,

	"create host":         `hosts_create {"name":"undo-new",` + inInv + `}`,
	"create hosts":        `bulk_host_create_create {` + inInv + `,"hosts":[{"name":"undo-n1"},{"name":"undo-n2","variables":"a: 1"}]}`,
	"create schedule":     `job_templates_schedules_create {` + check + `,"name":"undo-new",` + rule + `}`,
	"create template":     `job_templates_create {"name":"undo-new",` + template + inInv + `}`,
	"create credential":   `credentials_create {"name":"undo-new",` + inOrg + `,"credential_type":<credential_types Machine>,"inputs":{"password":"made-up"}}`,
	"create team":         `teams_create {"name":"undo-new",` + inOrg + `}`,
	"create notification": `notification_templates_create {"name":"undo-new",` + inOrg + `,"notification_type":"webhook","notification_configuration":{"url":"http://127.0.0.1:9/","headers":{}}}`,
	"create copy":         `job_templates_copy_create {` + deploy + `,"name":"undo-copy"}`,

	"link host":         `hosts_groups_create {"id":"undo-c","requestBody":{"id":<groups undo_other>}}`,
	"link off child":    `groups_children_create {"id":"undo_web","requestBody":{"id":<groups undo_leaf>` + off + `}}`,
	"link off label":    `job_templates_labels_create {` + deploy + `,"requestBody":{"id":<labels undo-label>` + off + `}}`,
	"link label":        `job_templates_labels_create {` + check + `,"requestBody":{"id":<labels undo-label>}}`,
	"link notification": `workflow_job_templates_notification_templates_approvals_create {` + flow + `,"requestBody":{"id":<notification_templates undo-chat>}}`,
	"link off edge":     edge("success", "<nodes undo-gate>", "<nodes undo-last>", off),

	"survey new":      `job_templates_survey_spec_create {` + check + `,` + survey + `}`,
	"survey replaced": `job_templates_survey_spec_create {` + deploy + `,` + survey + `}`,
	"survey tidied": `job_templates_survey_spec_create {` + deploy + `,"name":"s","description":"","spec":[` +
		`{"question_name":"W","variable":"v","type":"multiplechoice","required":false,"choices":"a\r\n\nb\n"}]}`,
	"survey deleted": `job_templates_survey_spec_destroy {` + deploy + `}`,

	"grant":         `role_user_assignments_create {"user":<users undo-user>,"role_definition":<role_definitions JobTemplate Execute>,"object_id":"<job_templates undo-check>"}`,
	"grant by role": `roles_teams_create {"id":<role undo-check execute_role>,"requestBody":{"id":<teams undo-team>}}`,
	"grant revoked": `teams_roles_create {"id":"undo-team","requestBody":{"id":<role undo-deploy execute_role>` + off + `}}`,
	"grant by user": `users_roles_create {"id":"undo-user","requestBody":{"id":<role undo-check read_role>}}`,
	"grant member":  `teams_users_create {"id":"undo-team","requestBody":{"id":<users undo-user>}}`,

	"delete host":      `hosts_destroy {"id":"undo-a"}`,
	"delete hosts":     `bulk_host_delete_create {"hosts":[<hosts undo-a>,<hosts undo-c>]}`,
	"delete host off":  `inventories_hosts_create {"id":"undo-inv","requestBody":{"id":<hosts undo-b>` + off + `}}`,
	"delete group":     `groups_destroy {"id":"undo_web"}`,
	"delete schedule":  `schedules_destroy {"id":"undo-nightly"}`,
	"delete gate":      `workflow_job_template_nodes_destroy {"id":<nodes undo-gate>}`,
	"delete node":      `workflow_job_template_nodes_destroy {"id":<nodes undo-last>}`,
	"delete template":  `job_templates_destroy {` + deploy + `}`,
	"delete workflow":  `workflow_job_templates_destroy {` + flow + `}`,
	"delete inventory": `inventories_destroy {"id":"undo-inv"}`,

	"plan rack": planOf(
		`out=groups_create {"name":"undo_out",`+inInv+`}`,
		`groups_hosts_create {"id":"$id:out","requestBody":{"id":<hosts undo-c>}}`,
		`groups_hosts_create {"id":"undo_leaf","requestBody":{"id":<hosts undo-c>`+off+`}}`,
		`hosts_partial_update {"id":"undo-c","enabled":false}`),
	"plan onboarding": planOf(
		`inv=inventories_create {"name":"undo-app",`+inOrg+`}`,
		`group=groups_create {"name":"undo_app","inventory":"$id:inv"}`,
		`host=hosts_create {"name":"undo-app1","inventory":"$id:inv"}`,
		`groups_hosts_create {"id":"$id:group","requestBody":{"id":"$id:host"}}`,
		`app=job_templates_create {"name":"undo-app",`+template+`"inventory":"$id:inv"}`,
		`job_templates_partial_update {"id":"$id:app","forks":2}`,
		`job_templates_survey_spec_create {"id":"$id:app",`+survey+`}`,
		`job_templates_credentials_create {"id":"$id:app","requestBody":{"id":<credentials undo-ssh>}}`,
		`job_templates_schedules_create {"id":"$id:app","name":"undo-app",`+rule+`}`,
		`role_team_assignments_create {"team":<teams undo-team>,"role_definition":<role_definitions JobTemplate Execute>,"object_id":"$id:app"}`),
	"plan edit then delete": planOf(
		`hosts_partial_update {"id":"undo-c","description":"soon gone"}`,
		`groups_hosts_create {"id":"undo_other","requestBody":{"id":<hosts undo-c>}}`,
		`groups_hosts_create {"id":"undo_leaf","requestBody":{"id":<hosts undo-c>`+off+`}}`,
		`hosts_destroy {"id":"undo-c"}`,
		`groups_destroy {"id":"undo_leaf"}`),
	"plan swap names": planOf(
		`hosts_partial_update {"id":<hosts undo-b>,"name":"undo-x"}`,
		`hosts_partial_update {"id":<hosts undo-c>,"name":"undo-b"}`,
		`hosts_partial_update {"id":<hosts undo-b>,"name":"undo-c"}`),
	"plan swap credentials": planOf(
		`job_templates_credentials_create {`+deploy+`,"requestBody":{"id":<credentials undo-ssh>`+off+`}}`,
		`new=credentials_create {"name":"undo-new",`+inOrg+`,"credential_type":<credential_types Machine>}`,
		`job_templates_credentials_create {`+deploy+`,"requestBody":{"id":"$id:new"}}`),
	"plan replace template": planOf(
		`job_templates_destroy {`+check+`}`,
		`new=job_templates_create {"name":"undo-check","forks":9,`+template+inInv+`}`,
		`workflow_job_template_nodes_partial_update {"id":<nodes undo-first>,"unified_job_template":"$id:new"}`),
	"plan turn edges": planOf(
		edge("success", "<nodes undo-first>", "<nodes undo-gate>", off),
		edge("always", "<nodes undo-last>", "<nodes undo-first>", ""),
		edge("success", "<nodes undo-gate>", "<nodes undo-last>", off),
		edge("failure", "<nodes undo-gate>", "<nodes undo-last>", "")),
	"plan add steps": planOf(
		`one=workflow_job_templates_workflow_nodes_create {`+flow+`,"identifier":"undo-one","unified_job_template":<job_templates undo-check>}`,
		`two=workflow_job_templates_workflow_nodes_create {`+flow+`,"identifier":"undo-two","unified_job_template":<job_templates undo-check>}`,
		edge("success", `"$id:one"`, `"$id:two"`, ""),
		edge("success", "<nodes undo-gate>", `"$id:one"`, "")),
	"plan retire": planOf(
		`inventories_destroy {"id":"undo-inv"}`,
		`job_templates_destroy {`+check+`}`,
		`job_templates_destroy {`+deploy+`}`,
		`workflow_job_templates_destroy {`+flow+`}`),
}

var (
	// The undo of these deletes what cannot come back.
	notRedone = []string{"create credential", "create team", "create notification", "plan swap credentials"}
	// A step of these could not be undone if it stood alone, and the preview says so.
	doubted = []string{"plan retire", "plan replace template"}
)

func TestAChangeIsUndoneAndSoIsItsUndo(t *testing.T) {
	for name, call := range reversible {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := start(t, &servertest.Window{})
			before := w.dump()
			change := w.change(call)
			if !slices.Contains(doubted, name) {
				if promise := w.asked().Preview.Undo; promise.Extent != approval.Fully {
					t.Errorf("the preview says %v", promise)
				}
			}
			after := w.dump()
			if slices.Equal(before, after) {
				t.Fatal("the change changed nothing")
			}
			undo := w.undo(change)
			w.is("after the undo", before)
			w.refuses(change, "has been undone")
			if slices.Contains(notRedone, name) {
				return
			}
			redo := w.undo(undo)
			w.is("after the undo of the undo", after)
			w.undo(redo)
			w.is("after the second undo", before)
			w.toldNoSecret()
		})
	}
}
