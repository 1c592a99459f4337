package woodpecker_test

import (
	"context"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// The stage fails a test on any request that its script lacks, so each refusal
// here also shows that nothing was sent.

const vanished = "orgs:get_unknown_is_200 /api/orgs/4"

func TestNoCallReachesAnUnknownOrganization(t *testing.T) {
	s := onStdio(t)
	tried := map[string]bool{}
	for _, c := range append(scopedCalls(), recordedCalls...) {
		if id := gjson.Get(c.args, "org_id"); id.Exists() {
			tried[c.tool] = true
			s.play("orgs:get_unknown_is_200")
			s.do(c.tool, strings.Replace(c.args, `"org_id":`+id.Raw, `"org_id":9999`, 1)).fails("organization 9999 does not exist").asked()
		}
	}
	for name, peer := range peerTools(t) {
		if strings.Contains(strings.Join(peer.args, ","), "org_id") && !tried[name] {
			t.Errorf("%s was not tried", name)
		}
	}
}

func TestTheOrganizationIsCheckedAgainAfterAToken(t *testing.T) {
	s := onStdio(t)
	s.play("orgs:get", vanished)
	s.do("delete_organization", org4).asked("org_id 4").fails("does not exist")
}

func TestElicitation(t *testing.T) {
	for _, revision := range []string{servertest.Legacy, servertest.Modern} {
		s := newStage(t)
		questions, confirm := make(chan string, 9), make(chan bool, 9)
		s.Client = alone(t, s.URL, revision, &mcp.ClientOptions{
			ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				questions <- r.Params.Message
				return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": <-confirm}}, nil
			},
		})
		confirm <- true
		s.play("pipelines:delete")
		s.do("delete_pipeline", run(8)).ok("deleted=true").asked()
		if question := <-questions; !strings.Contains(question, "repo_id 1, number 8") {
			t.Errorf("the question is %q", question)
		}
		confirm <- false
		s.play()
		s.do("delete_pipeline", run(8)).fails("denied")

		confirm <- true
		s.play("orgs:get", vanished)
		s.do("delete_organization", org4).fails("does not exist")
	}
}

func TestDeletesSayWhatGoesWithThemBeforeAsking(t *testing.T) {
	s := onStdio(t)
	s.play(s.edited(org5, `"id":4`, `"id":5`), "orgs:delete")
	if got := s.do("delete_organization", `{"org_id":5}`).ok().asked("repositories are deleted", "tokens keep working"); strings.Contains(got.prompt, "acme") {
		t.Errorf("the question quotes the server: %s", got.prompt)
	}
	s.play("users:delete")
	s.do("delete_user", `{"login":"cleo","forge_id":1}`).ok().asked("login cleo", "repositories of their personal account are deleted")
}

func TestARestartIsNoWayRoundApproval(t *testing.T) {
	s := onStdio(t)
	s.play("pipelines:get_declined", "pipelines:restart_declined")
	s.do("restart_pipeline", run(11)).asked("was declined").ok("pipeline.number=13")

	for _, status := range []string{"canceled", "killed", "error"} {
		s.play(s.edited("pipelines:get_blocked", "blocked", status), "pipelines:restart /api/repos/1/pipelines/10")
		s.do("restart_pipeline", run(10)).asked("nobody approved it").ok()
	}
	s.play("pipelines:get_blocked")
	s.do("restart_pipeline", run(10)).fails("approve_pipeline")
	s.play("pipelines:get_unknown")
	s.do("restart_pipeline", run(9999)).fails("404")

	s.play("pipelines:get_approved", "pipelines:restart /api/repos/1/pipelines/10")
	s.do("restart_pipeline", run(10)).asked().ok()
	s.play("pipelines:get_cancelled_while_pending", "pipelines:restart /api/repos/1/pipelines/15")
	s.do("restart_pipeline", run(15)).asked().ok()
}

func TestARestartAsksWhereApprovalIsNotOnlyForForks(t *testing.T) {
	s := onStdio(t)
	for _, c := range []struct {
		event, mode string
		question    []string
	}{
		{"pull_request", "pull_requests", []string{"nobody approved it"}},
		{"push", "all_events", []string{"nobody approved it"}},
		{"push", "pull_requests", nil},
		{"pull_request", "none", nil},
	} {
		s.play(s.edited("pipelines:get_cancelled_while_pending", `"manual"`, `"`+c.event+`"`),
			s.edited("repos:get", `"forks"`, `"`+c.mode+`"`), "pipelines:restart /api/repos/1/pipelines/15")
		s.do("restart_pipeline", run(15)).asked(c.question...).ok()
	}
}

func TestAMaskIsNeverSentAsAValue(t *testing.T) {
	s := onStdio(t)
	s.do("trigger_pipeline", `{"repo_id":1,"branch":"main","variables":{"API_TOKEN":"$masked$"}}`).fails("variables holds $masked$")
	s.do("create_secret", `{"scope":"global","name":"db","events":["push"],"value":"pg://u:$masked$@h"}`).fails("give the real value")
	s.do("update_secret", `{"scope":"global","name":"db","note":"was token=$masked$"}`).fails("give the real value")
}

func TestPatchesKeepWhatIsLeftOut(t *testing.T) {
	s := onStdio(t)
	s.play("agents:get_created", `agents:update_full {"name":"builder-two","no_schedule":true}`)
	s.do("update_agent", `{"agent_id":2,"name":"builder-two"}`).ok()
	s.play("agents:get_created", `agents:update_full {"name":"builder-2","no_schedule":false}`)
	s.do("update_agent", `{"agent_id":2,"no_schedule":false}`).ok()
	s.play("orgs:get", "agents:org_list /api/orgs/4/agents?page=1")
	s.do("update_agent", `{"agent_id":1,"org_id":4,"name":"x"}`).fails("has no agent 1")
	s.play("agents:get_non_admin")
	s.do("update_agent", `{"agent_id":2,"name":"x"}`).fails("403")

	s.play("forges:get_shows_git_password_to_admin", `forges:update_full /api/forges/3 {"type":"bitbucket-dc","url":"https://forge.example.test","client":"new",
		"additional_options":{"git-username":"robot","git-password":"FAKE-GIT-PASSWORD"}}`)
	s.do("update_forge", `{"forge_id":3,"client":"new"}`).ok()
	s.played()
}

func TestOnlyAnEscalationAsks(t *testing.T) {
	s := onStdio(t)
	strict := func() *exchange {
		return s.edited("repos:get", `"visibility":"public"`, `"visibility":"private"`, `"forks"`, `"pull_requests"`)
	}
	for change, question := range map[string][]string{
		`"require_approval":"forks"`:         {"before anyone has approved"},
		`"require_approval":"pull_requests"`: nil,
		`"require_approval":"all_events"`:    nil,
		`"visibility":"public"`:              {"Anyone will be able to read"},
		`"visibility":"internal"`:            nil,
	} {
		s.play(strict(), "repos:update /api/repos/1 {"+change+"}")
		s.do("update_repository", `{"repo_id":1,`+change+`}`).ok().asked(question...)
	}
	s.play(s.edited("repos:get", `"forks"`, `"something_new"`), `repos:update /api/repos/1 {"require_approval":"all_events"}`)
	s.do("update_repository", `{"repo_id":1,"require_approval":"all_events"}`).ok().asked("approved")
	s.play("repos:get", `repos:update /api/repos/1 {"visibility":"public"}`)
	s.do("update_repository", `{"repo_id":1,"visibility":"public"}`).ok().asked()
	s.play("repos:update_trusted")
	s.do("update_repository", `{"repo_id":2,"trusted_network":true}`).ok("trusted.network=true").asked("agent's host")
	s.play(`repos:update_trusted {"trusted":{"volumes":false,"security":false}}`)
	s.do("update_repository", `{"repo_id":2,"trusted_volumes":false,"trusted_security":false}`).ok().asked()

	for change, question := range map[string][]string{
		`"events":["tag","pull_request_closed"]`: {"from forks"},
		`"events":["push","pull_request"]`:       nil,
		`"images":[]`:                            {"Any step"},
		`"images":["a","b"]`:                     nil,
		`"value":" FAKE-SECRET-VALUE\n"`:         {"overwritten"},
		`"note":""`:                              nil,
	} {
		s.play(s.edited("secrets:global_get", `"manual"`, `"pull_request"`, `"images":null`, `"images":["a"]`), "secrets:global_update_widen /api/secrets/shared_token {"+change+"}")
		s.do("update_secret", `{"scope":"global","name":"shared_token",`+change+`}`).ok().asked(question...)
	}

	asks := map[string]string{
		"repos:repair_all": "every repository", "registries:global_update_password": "overwritten", "server:log_level_set_disabled": "no longer record",
		"users:create_admin_flag_ignored": "administrator", "users:update_grant_admin": "administrator",
	}
	const login = `{"scope":"global","address":"registry.example.test:5000",`
	for _, c := range []recorded{
		{tool: "repair_repository", args: repo1, script: "repos:repair"},
		{tool: "repair_repository", args: `{"scope":"instance"}`, script: "repos:repair_all"},
		{tool: "update_registry", args: login + `"username":"robot2"}`, script: "registries:global_get | registries:global_update_username"},
		{tool: "update_registry", args: login + `"password":"FAKE-REGISTRY-PASSWORD-2"}`, script: "registries:global_update_password"},
		{tool: "set_log_level", args: `{"level":"warn"}`, script: "server:log_level_set"},
		{tool: "set_log_level", args: `{"level":"disabled"}`, script: "server:log_level_set_disabled"},
		{tool: "create_user", args: `{"login":"emil"}`, script: "users:create_second_precreated_fails"},
		{tool: "create_user", args: `{"login":"dora","email":"dora@example.test","admin":true}`, script: "users:create_admin_flag_ignored | users:update_precreated | users:get_after_update_precreated"},
		{tool: "update_user", args: `{"login":"bob","forge_id":1,"admin":true}`, script: "users:get | users:update_grant_admin"},
		{tool: "update_user", args: `{"login":"bob","forge_id":1,"admin":false}`, script: "users:get | users:update_revoke_admin"},
	} {
		var question []string
		for name, words := range asks {
			if strings.Contains(c.script, name) {
				question = append(question, words)
			}
		}
		s.playRecorded(c)
		s.do(c.tool, c.args).asked(question...)
		s.played()
	}
}

func TestATokenFitsOneCallOnce(t *testing.T) {
	s := onStdio(t)
	s.play("pipelines:delete")
	token := gjson.Get(s.Call("delete_pipeline", run(8)).Text, "confirm_token").Str
	s.Fails("delete_pipeline", withToken(`{"repo_id":8,"number":1}`, token), "other arguments")
	s.Fails("delete_pipeline_logs", withToken(run(8), token), "other arguments")
	s.OK("delete_pipeline", withToken(run(8), token))
	s.Fails("delete_pipeline", withToken(run(8), token), "used")
}

// These are the places where a real server does not do what its API suggests.
func TestWhatReallyHappenedIsReported(t *testing.T) {
	s := onStdio(t)

	s.play("repos:delete_only_deactivates /api/repos/3?remove=true", "repos:get_deactivated")
	s.do("delete_repository", `{"repo_id":3}`).asked("deleted for good").ok("removed=false", "message~only deactivated", "deleted_repo_id=")
	s.play("repos:delete_with_remove", "repos:get_after_move")
	s.do("delete_repository", `{"repo_id":3}`).ok("removed=", "message~did not confirm")

	s.play(`crons:create_duplicate_name {"name":"nightly","schedule":"@daily","enabled":true}`)
	s.do("create_cron", `{"repo_id":1,"name":"nightly","schedule":"@daily"}`).fails("409", "update_cron")

	s.play("users:create_second_precreated_fails")
	s.do("create_user", `{"login":"emil"}`).fails("has not signed in yet")
	s.play("users:create_admin_flag_ignored", s.edited("users:update_precreated", `"id":4`, `"id":0`))
	s.do("create_user", `{"login":"dora","email":"dora@example.test","admin":true}`).fails("was created, but", "changed nothing")
	s.play("users:get", "users:update_grant_admin", "users:get_after_update_without_remote_id")
	s.do("update_user", `{"login":"bob","forge_id":1,"admin":true}`).ok("user.admin=", "note~does not have it")
	s.play("users:get_unknown")
	s.do("update_user", `{"login":"absent","forge_id":1,"admin":true}`).fails("404")
	s.play("users:get_remote_id_wins_over_login")
	s.do("get_user", `{"login":"cleo","forge_id":1,"forge_remote_id":"2"}`).fails("belongs to another user")

	s.play("pipelines:trigger_unknown_branch", "repos:get", "repos:branches /api/repos/1/branches?page=1")
	s.do("trigger_pipeline", `{"repo_id":1,"branch":"absent"}`).fails(`branch "absent" does not exist`).has("status=500")
	s.play(`pipelines:trigger_unknown_branch {"branch":"main"}`, "repos:get", "repos:branches /api/repos/1/branches?page=1")
	s.do("trigger_pipeline", `{"repo_id":1,"branch":"main"}`).fails("500").has("error!~does not exist")
	s.play("repos:trigger_on_deactivated", "repos:get_deactivated")
	s.do("trigger_pipeline", `{"repo_id":3,"branch":"main"}`).fails("deactivated")
	for branch, recording := range map[string]string{"push-only": "trigger_push_only", "no-config": "trigger_no_config", "broken-yaml": "trigger_broken_yaml"} {
		s.play("pipelines:" + recording)
		s.do("trigger_pipeline", `{"repo_id":1,"branch":"`+branch+`"}`).ok("started=false", "note~Nothing ran")
	}

	s.play("pipelines:get_success")
	s.do("restart_pipeline", `{"repo_id":1,"number":1,"event":"push"}`).fails("use deployment")
	s.play("pipelines:get_success", "pipelines:restart")
	s.do("restart_pipeline", `{"repo_id":1,"number":1,"event":"manual"}`).ok("pipeline.number=7")
	s.play("pipelines:get_success", "pipelines:restart_deployment")
	s.do("restart_pipeline", `{"repo_id":1,"number":1,"deploy_to":"staging"}`).ok("pipeline.event=deployment")
	s.play("pipelines:get_success", "pipelines:restart_deployment_not_allowed")
	s.do("restart_pipeline", `{"repo_id":1,"number":1,"event":"deployment","deploy_to":"staging"}`).fails("allow_deploy")
	s.play("pipelines:get_broken_yaml", "pipelines:restart_config_error", "pipelines:list_after_restart_config_error")
	s.do("restart_pipeline", run(3)).fails("added as pipeline 9")

	s.play("repos:list_account", "repos:list_account_with_inactive", "repos:list_instance /api/repos?page=1")
	s.do("list_repositories", `{"name":"WID"}`).ok(`repositories.#.name=["widget"]`)
	s.do("list_repositories", `{"name":"wid","scope":"instance"}`).ok(`repositories.#.name=["widget"]`)
	s.do("list_repositories", `{"name":"dorm","include_inactive":true}`).ok(`repositories.#.forge_remote_id=["3"]`, "repositories.0.id=")
	s.do("list_repositories", `{"page":2,"per_page":1}`).ok(`repositories.#.name=["vault"]`)
	s.do("list_repositories", `{"page":9}`).ok("repositories=[]")

	s.play("agents:delete_busy")
	s.do("delete_agent", `{"agent_id":1}`).fails("still has work")
	s.play("repos:activate_again", "repos:activate_unknown_id")
	s.do("activate_repository", `{"forge_remote_id":"1"}`).fails("nothing to do")
	s.do("activate_repository", `{"forge_remote_id":99999}`).fails("no repository with this id")
}

func TestACheckRefusesAFieldOfAnotherType(t *testing.T) {
	s := onStdio(t)
	s.play(s.edited("pipelines:get_blocked", "blocked", "canceled", `"from_fork":true`, `"from_fork":"yes"`))
	s.do("restart_pipeline", run(10)).asked().fails("unexpected type for from_fork")
}
