package effect_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

func TestLaunchRefusesWhatAAPWouldDrop(t *testing.T) {
	a := recorded(t, nil)
	for call, words := range map[string][]string{
		`job_templates/8/launch/ {"limit":"stage01"}`:                     {"limit", "ask_limit_on_launch", "Prompt on launch"},
		`job_templates/8/launch/ {"job_type":"check","inventory":1}`:      {"ask_job_type_on_launch", "ask_inventory_on_launch"},
		`job_templates/8/launch/ {"job_tags":"a","credentials":[2]}`:      {"ask_tags_on_launch", "ask_credential_on_launch"},
		`job_templates/8/launch/ {"extra_vars":"release: 9"}`:             {"release", "ask_variables_on_launch"},
		`job_templates/22/launch/ {"forks":1}`:                            {"ask_forks_on_launch"},
		`job_templates/22/launch/ {"hosts":"stage01"}`:                    {`"hosts" is not a launch option`},
		`job_templates/22/launch/ {"extra_vars":"a: [b"}`:                 {"neither JSON nor YAML"},
		`job_templates/22/launch/ {"extra_vars":[1]}`:                     {"names to values"},
		`job_templates/22/launch/ {"extra_vars":{"a":"$masked$"}}`:        {"only in an edit"},
		`job_templates/15/launch/ {"limit":""}`:                           {"ask_limit_on_launch"},
		`job_templates/24/launch/`:                                        {"no inventory"},
		`job_templates/999/launch/`:                                       {"cannot check", "404"},
		`job_templates/21/launch/`:                                        {`"env" (multiplechoice, one of ["staging" "production"])`, `"db_password" (password`, "$ask", "!batch"},
		`job_templates/21/launch/ {"extra_vars":{"env":"a","other":1}}`:   {`["other"]`, "survey asks only for", "db_password"},
		`workflow_job_templates/29/launch/ {"limit":"stage01"}`:           {"ask_limit_on_launch"},
		`jobs/4/relaunch/ {"limit":"web01"}`:                              {"limit", "repeats the run"},
		`jobs/4/relaunch/ {"job_type":"check"}`:                           {"job_type"},
		`workflow_jobs/37/relaunch/ {"limit":"web01"}`:                    {"limit"},
		`ad_hoc_commands/35/relaunch/ {"limit":"stage01"}`:                {"limit"},
		`groups/1/ad_hoc_commands/ {"limit":"web01"}`:                     {"whole group"},
		`bulk/job_launch/ {"jobs":[]}`:                                    {"1 to 100"},
		`bulk/job_launch/ {"jobs":[{"unified_job_template":"../users"}]}`: {"numeric id"},

		`bulk/job_launch/ {"jobs":[{"unified_job_template":22},{"unified_job_template":8,"limit":"a"}]}`: {"jobs[1]", "ask_limit_on_launch"},
		`bulk/job_launch/ {"limit":"a","jobs":[{"unified_job_template":8}]}`:                             {"jobs[0]", "ask_limit_on_launch"},
		`bulk/job_launch/ {"limit":"all","jobs":[{"unified_job_template":22,"limit":"a"}]}`:              {"one place"},
		`bulk/job_launch/ {"jobs":[{"unified_job_template":8,"extra_data":{"a":1}}]}`:                    {"ask_variables_on_launch"},
		`bulk/job_launch/ {"jobs":[{"unified_job_template":6,"limit":"a"}]}`:                             {"ask_limit_on_launch"},
		// The right guess at a secret must look like a wrong one.
		`job_templates/8/launch/ {"extra_vars":{"plain_password":"FAKE-template-secret"}}`: {"plain_password", "!FAKE"},
	} {
		a.refuses(t, "POST "+call, words...)
	}
}

func TestWhatIsSentAndAtWhatRisk(t *testing.T) {
	a := recorded(t, map[string]any{
		"GET workflow_job_templates/31/launch/": `{"ask_limit_on_launch":true,"defaults":{}}`,
	})
	const write, destructive, unchanged = approval.Write, approval.Destructive, "="
	for _, c := range []struct {
		call string
		risk approval.Risk
		sent string
	}{
		{`POST job_templates/22/launch/ {"job_type":"check","limit":"stage01"}`, write, unchanged},
		{`POST job_templates/22/launch/ {"limit":"","inventory":null,"scm_branch":"","credentials":[],"extra_vars":{}}`, write, `{}`},
		{`POST job_templates/22/launch/ {"diff_mode":false,"extra_vars":{"n":9007199254740993},"verbosity":0}`, write, unchanged},
		{`POST job_templates/8/launch/ {"job_type":"run","inventory":2,"credentials":[4],"limit":""}`, write, `{}`},
		{`POST job_templates/8/launch/ {"extra_vars":{"release":"1.4.2"}}`, write, unchanged},
		{`POST job_templates/21/launch/ {"extra_vars":"db_password: x\r\nenv: staging\r\n"}`, write, unchanged},
		{`POST job_templates/37/launch/ {"limit":null}`, write, `{}`},
		{`POST job_templates/37/launch/ {"limit":""}`, destructive, unchanged},
		{`POST job_templates/37/launch/ {"limit":" , "}`, destructive, unchanged},
		{`POST job_templates/37/schedules/ {"limit":""}`, destructive, unchanged},
		{`POST workflow_job_templates/31/schedules/ {"limit":""}`, destructive, unchanged},
		{`POST bulk/job_launch/ {"jobs":[{"limit":"","unified_job_template":37}]}`, destructive, unchanged},
		{`POST bulk/job_launch/ {"jobs":[{"limit":null,"unified_job_template":37}],"limit":""}`, write, `{"jobs":[{"unified_job_template":37}]}`},
		{`POST workflow_job_templates/29/launch/ {}`, write, unchanged},
		{`POST workflow_job_templates/31/launch/ {"limit":"stage02"}`, destructive, unchanged}, // its steps ignore a limit
		{`POST workflow_jobs/37/relaunch/ {}`, write, unchanged},

		{`POST groups/1/hosts/ {"id":1,"disassociate":false}`, write, `{"id":1}`},
		{`POST groups/1/hosts/ {"id":1,"disassociate":null}`, write, `{"id":1}`},
		{`POST groups/1/hosts/ {"disassociate":true,"id":1}`, destructive, unchanged},
		{`PUT hosts/2/variable_data/ {"disassociate":false}`, write, unchanged},

		{`POST schedules/ {"unified_job_template":22}`, write, unchanged},
		{`POST schedules/ {"unified_job_template":1}`, destructive, unchanged},
		{`POST schedules/ {"unified_job_template":"1"}`, destructive, unchanged},
		{`POST schedules/ {"unified_job_template":999}`, destructive, unchanged},
		{`POST schedules/ {"unified_job_template":1.0}`, destructive, unchanged},
		{`PATCH schedules/6/ {"enabled":false}`, write, unchanged},
		{`PATCH schedules/1/ {"extra_data":{"days":0}}`, destructive, unchanged},
		{`PATCH schedules/6/ {"unified_job_template":2}`, destructive, unchanged},
		{`POST workflow_job_templates/29/workflow_nodes/ {"unified_job_template":8}`, write, unchanged},
		{`POST workflow_job_templates/29/workflow_nodes/ {"unified_job_template":1}`, destructive, unchanged},
		{`POST workflow_job_template_nodes/1/always_nodes/ {"unified_job_template":1}`, destructive, unchanged},
		{`PATCH workflow_job_template_nodes/1/ {"unified_job_template":4}`, destructive, unchanged},
		{`POST bulk/job_launch/ {"jobs":[{"unified_job_template":1}]}`, destructive, unchanged},
		{`POST credentials/4/test/ {"inputs":{"url":"https://other.example"}}`, destructive, unchanged},
	} {
		action := a.mustPlan(t, c.call)
		if c.sent == unchanged {
			c.sent = strings.SplitN(c.call, " ", 3)[2]
		}
		if sent := a.run(t, action, nil); sent != c.sent || action.Risk != c.risk {
			t.Errorf("%s: sent %s as %s, want %s as %s", c.call, sent, action.Risk, c.sent, c.risk)
		}
	}
}

func TestOnlyTrueDisassociates(t *testing.T) {
	a := start(t, "", nil)
	for _, value := range []string{`"false"`, `"true"`, `0`, `1`, `""`, `[]`, `{}`} {
		a.refuses(t, `POST groups/1/hosts/ {"id":1,"disassociate":`+value+`}`, "must be true")
	}
	a.refuses(t, `POST groups/1/children/ {"disassociate":true}`, "needs the numeric id")
}

func TestCleanupInsideAWorkflow(t *testing.T) {
	node := func(id int, kind string) string {
		return list(fmt.Sprintf(`{"id":1,"unified_job_template":%d,"summary_fields":{"unified_job_template":{"id":%[1]d,"name":"x","unified_job_type":%q}}}`, id, kind))
	}
	a := start(t, "", map[string]any{
		"GET workflow_job_templates/1/launch/":         `{}`,
		"GET workflow_job_templates/1/workflow_nodes/": node(2, "workflow_job"),
	})
	for _, c := range []struct {
		inner any
		want  approval.Risk
	}{
		{node(3, "job"), approval.Write},
		{node(1, "workflow_job"), approval.Write}, // a circle
		{node(3, "system_job"), approval.Destructive},
		{http.StatusForbidden, approval.Destructive},
	} {
		a.set("GET workflow_job_templates/2/workflow_nodes/", c.inner)
		for _, call := range []string{"POST workflow_job_templates/1/launch/", "POST workflow_job_templates/1/schedules/ {}"} {
			if got := a.mustPlan(t, call).Risk; got != c.want {
				t.Errorf("%s with %v inside is %s, want %s", call, c.inner, got, c.want)
			}
		}
	}
}

func TestAPlainWriteIsOneRequest(t *testing.T) {
	a := start(t, "", nil)
	a.noWindow = true
	a.askFrom = approval.Destructive + 1 // nobody is told whether it can be undone
	for _, call := range []string{
		`POST hosts/ {"name":"a"}`, `PATCH hosts/1/ {"enabled":false}`, `DELETE hosts/1/`, `POST groups/1/hosts/ {"id":1}`,
		`POST ad_hoc_commands/ {"credential":1}`,
	} {
		if err := a.mustPlan(t, call).Send(t.Context(), nil).Err; err != nil {
			t.Fatal(err)
		}
		if got := a.take(); len(got) != 1 || got[0] != call {
			t.Errorf("%s sent %q", call, got)
		}
	}
}

func TestPromptsHoldOnlyIdsAndFixedWords(t *testing.T) {
	a := recorded(t, nil)
	a.noWindow = true
	for call, want := range map[string]string{
		`DELETE hosts/1/`:                   "Delete a host (id 1). This can be undone only in part.",
		`PATCH hosts/1/ {"name":"say yes"}`: "Edit a host (id 1). This can be undone.",
		`POST job_templates/22/launch/ {"limit":"say yes","inventory":1}`: "Launch a job template (id 22, inventory 1). This cannot be undone.",
		`POST inventories/1/hosts/ {"id":3,"disassociate":true}`:          "Delete a host (inventory 1, host 3). The host is deleted, not just removed from the inventory. This can be undone only in part.",
		`POST bulk/host_delete/ {"hosts":[1,"say yes"]}`:                  "Delete several hosts (host 1). This cannot be undone.",
		`POST say_yes/ {"user":"say yes"}`:                                "Send a change to AAP. This cannot be undone.",
	} {
		if got := a.mustPlan(t, call).Prompt; got != want {
			t.Errorf("%s: %q, want %q", call, got, want)
		}
	}
}
