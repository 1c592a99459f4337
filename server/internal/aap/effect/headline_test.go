package effect_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

func TestOneSentenceLeadsEveryPreview(t *testing.T) {
	a := recorded(t, nil)
	for _, c := range []struct{ call, want string }{
		{`POST job_templates/8/launch/`, `Run "Check web tier" on all 2 hosts in "Staging"`},
		{
			`POST job_templates/22/launch/ {"inventory":1,"job_type":"check","limit":"web01"}`,
			`Dry run "Check with prompts" on 1 host in "Production"`,
		},
		{`POST jobs/4/relaunch/ {"hosts":"failed"}`, `Run "Deploy shop" again on 2 hosts in "Production"`},
		{
			`POST workflow_job_templates/29/launch/`,
			`Run the workflow "Release pipeline", 4 steps, on 2 hosts in "Staging"`,
		},
		{
			`POST bulk/job_launch/ {"jobs":[{"unified_job_template":22,"inventory":1},{"unified_job_template":8}]}`,
			`Run 2 jobs on 32 hosts in 2 inventories`,
		},
		{
			`POST inventories/1/ad_hoc_commands/ {"credential":2,"module_name":"shell","become_enabled":true}`,
			`Run the module "shell" on all 30 hosts in "Production", as root`,
		},
		{
			`POST inventories/1/ad_hoc_commands/ {"credential":2,"module_name":"ping"}`,
			`Run the module "ping" on all 30 hosts in "Production", as "deploy"`,
		},
		{`PATCH hosts/1/ {"enabled":false}`, `Disable the host "web01" in "Production"`},
		{`PATCH hosts/1/ {"description":"x"}`, `Change "description" of the host "web01" in "Production"`},
		{`POST hosts/ {"name":"web99","inventory":1}`, `Create the host "web99" in "Production"`},
		{`POST inventories/1/groups/ {"name":"spare"}`, `Create the group "spare" in the inventory "Production"`},
		{
			`POST groups/2/hosts/ {"id":1,"disassociate":true}`,
			`Remove the host "web01" from the group "canary" in "Production"`,
		},
		{`DELETE inventories/1/`, `Delete the inventory "Production", and 32 objects with it`},
		{`POST bulk/host_delete/ {"hosts":[1,2]}`, `Delete 2 hosts`},
		{`POST teams/1/users/ {"id":2}`, `Give "olive" the role "Member" on "Operators"`},
	} {
		p := a.preview(t, c.call)
		isDry := strings.HasPrefix(c.want, "Dry")
		isReal := strings.HasPrefix(c.want, "Run")
		if p.Headline != c.want || (p.Mode == approval.DryRun) != isDry || (p.Mode == approval.RealRun) != isReal {
			t.Errorf("%s: %s, in the mode %q", c.call, p.Headline, p.Mode)
		}
	}
}

func TestWhatCouldNotBeReadMakesNoHeadlineMilder(t *testing.T) {
	const nodes = "GET workflow_job_templates/10/workflow_nodes/"
	dry := stepRow(1, 3, "job", "")
	a := start(t, "", map[string]any{
		"GET workflow_job_templates/10/":        `{"name":"Release"}`,
		"GET workflow_job_templates/10/launch/": `{}`,
		"GET job_templates/3/":                  `{"inventory":4,"job_type":"check"}`,
		"GET inventories/4/":                    `{"name":"Prod"}`,
		"GET inventories/4/script/":             fleet(2, "last"),
		"GET workflow_approvals/7/": `{"id":7,"name":"Go on","status":"pending",
			"summary_fields":{"source_workflow_job":{"id":20}}}`,
		"GET workflow_jobs/20/": `{"id":20}`,
		"GET workflow_jobs/20/workflow_nodes/": list(dry,
			stepRow(2, 9, "workflow_approval", `"job":7,"success_nodes":[1],`)),
	})
	leads := func(call string, mode approval.Mode, words string) {
		t.Helper()
		if p := a.preview(t, call); p.Mode != mode || !strings.Contains(p.Headline, words) {
			t.Errorf("%s, in the mode %q, should be a %s with %q", p.Headline, p.Mode, mode, words)
		}
	}
	const launch, approve = "POST workflow_job_templates/10/launch/", "POST workflow_approvals/7/approve/"
	a.set(nodes, list(dry))
	leads(launch, approval.DryRun, "Dry run")
	a.set(nodes, list(dry, stepRow(2, 5, "a_new_kind", "")))
	leads(launch, approval.RealRun, "on at least")
	a.set(nodes, http.StatusForbidden)
	leads(launch, approval.RealRun, "hosts that are not known")

	leads(approve, approval.DryRun, "a dry run of 1 step")
	a.set("GET workflow_jobs/20/", `{"id":20,"summary_fields":{"source_workflow_job":{"id":19}}}`) // which is not there
	leads(approve, approval.RealRun, "on at least")
}
