package effect_test

import (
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
