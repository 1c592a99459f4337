package woodpecker_test

import (
	"net/http"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// deployment is pipeline 1, as a deployment to production.
func (s *stage) deployment() *exchange {
	return s.edited("pipelines:get_success", `"event":"manual"`, `"event":"deployment"`,
		`"deploy_to":""`, `"deploy_to":"production"`, `"GREETING":`, `"DB_PASSWORD":"FAKE-variable","GREETING":`)
}

func TestARunShowsItsTargetAndVariables(t *testing.T) {
	s := inTray(t, deny)
	const staging = `{"repo_id":1,"number":1,"deploy_to":"staging"}`
	s.play("repos:get", s.deployment(), "crons:get")
	s.preview("restart_pipeline", run(1)).has(`facts~"Deploys to","value":"production"`,
		`facts~"items":["DB_PASSWORD=$masked$","GREETING=hello"]`, "warnings.0~deployment")
	s.preview("restart_pipeline", staging).has(`facts~"Deploys to","value":"staging"`, "facts!~production")
	s.preview("run_cron", `{"repo_id":1,"cron_id":2}`).has(`facts~"Branch","value":"main"`, "facts~GREETING=from cron")
	s.play("repos:get", s.edited("crons:get", `"branch":"main"`, `"branch":""`))
	s.preview("run_cron", `{"repo_id":1,"cron_id":2}`).has(`facts~"Branch","value":"main"`)

	for _, c := range []struct {
		pipeline any
		args     string
		want     approval.Risk
	}{
		{s.deployment(), run(1), approval.Destructive},
		{"pipelines:get_success", staging, approval.Destructive},
		{"pipelines:get_success", run(1), approval.Write},
	} {
		s.play(c.pipeline)
		if _, request := s.call("restart_pipeline", c.args); request.Risk != c.want {
			t.Errorf("%s is %s, want %s", c.args, request.Risk, c.want)
		}
	}
	s.auditHasNoSecret()
}

func TestNewVariablesReplaceAllOfACronJobs(t *testing.T) {
	s := inTray(t, nil)
	stored := s.edited("crons:get", `"GREETING":`, `"DB_PASSWORD":"FAKE-old","GREETING":`)
	const variables = `"variables":{"DB_PASSWORD":"FAKE-new","TARGET":"eu"}}`
	s.play(stored, "crons:update_enable /api/repos/1/cron/2 {"+variables)
	s.preview("update_cron", `{"repo_id":1,"cron_id":2,`+variables).has(
		`changes.#.field=["variables.DB_PASSWORD","variables.GREETING","variables.TARGET"]`,
		"changes.1.old=from cron", "changes.1.new=", "changes.2.new=eu", "@this!~FAKE")
	s.played()
	s.play(stored, `crons:update_enable /api/repos/1/cron/2 {"variables":{}}`)
	s.preview("update_cron", `{"repo_id":1,"cron_id":2,"variables":{}}`).has("changes~GREETING", "@this!~FAKE")
	s.played()
	s.auditHasNoSecret()
}

func TestADeleteSaysWhatTakesItsPlace(t *testing.T) {
	s := onStdio(t)
	const (
		secret = `{"scope":"repository","repo_id":1,"name":"plugin_key"}`
		inOrg  = "secrets:org_get /api/orgs/4/secrets/plugin_key"
		global = "secrets:global_get /api/secrets/plugin_key"
	)
	s.play("repos:get", inOrg, global, "secrets:repo_delete")
	s.do("delete_secret", secret).asked("will use the organization's secret").ok("note~will use the organization's")
	s.play("repos:get", global, "secrets:repo_delete")
	s.do("delete_secret", secret).asked("will use the global secret").ok()
	s.play("repos:get", "secrets:repo_delete")
	s.do("delete_secret", secret).asked("Pipelines that name it will fail.").ok("note=")

	refused := s.recording(inOrg)
	refused.Response.Status = http.StatusForbidden
	s.play("repos:get", refused, global, "secrets:repo_delete")
	s.do("delete_secret", secret).asked("could not be checked").ok()

	s.play("orgs:get", "secrets:org_delete")
	s.do("delete_secret", `{"scope":"organization","org_id":4,"name":"plugin_key"}`).asked("unless a narrower scope").ok()
	s.play("repos:get", "registries:org_get", "registries:repo_delete")
	s.do("delete_registry", `{"scope":"repository","repo_id":1,"address":"registry.example.test:5000"}`).
		asked("will use the organization's login").ok()

	window := inTray(t, deny)
	window.play("repos:get", inOrg)
	window.preview("delete_secret", secret).has("warnings~will use the organization's", "warnings!~fail")
}
