package woodpecker_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"
)

const (
	repo1     = `{"repo_id":1}`
	org4      = `{"org_id":4}`
	forgeBody = `"type":"forgejo","url":"https://forge.example.test","oauth_client_secret":"FAKE-OAUTH-CLIENT-SECRET","oauth_host":"https://forge.example.test","skip_verify":true`
	newForge  = `{"client":"FAKE-OAUTH-CLIENT-ID-2",` + forgeBody + `}`
	org5      = "orgs:get /api/orgs/5" // its own reply was not recorded, so the test changes the id
)

func run(n int) string { return `{"repo_id":1,"number":` + strconv.Itoa(n) + `}` }

// A recorded call lists its exchanges, and facts about its result, with " | "
// between them. It must fail if the last exchange does, unless it has facts.
type recorded struct{ tool, args, script, facts string }

var recordedCalls = []recorded{
	{"list_repositories", `{}`, "repos:list_account", "repositories.0.full_name=acme/scratch | repositories.0.clone_url="},
	{"list_repositories", `{"scope":"instance","page":2,"per_page":2}`, "repos:list_instance_page_2", "repositories.0.id=1"},
	{"list_repositories", `{}`, "repos:list_account_no_token", ""},
	{"list_repositories", `{"scope":"instance"}`, "repos:list_instance_non_admin", ""},
	{"get_repository", repo1, "repos:get", "require_approval=forks | trusted.network=false"},
	{"get_repository", `{"repo_id":99999}`, "repos:get_unknown", ""},
	{"lookup_repository", `{"full_name":" acme/widget "}`, "repos:lookup_escaped_slash", "id=1"},
	{"lookup_repository", `{"full_name":"acme/dormant"}`, "repos:lookup_never_activated", ""},
	{"get_repository_permissions", repo1, "repos:permissions_member", "push=true | admin=false"},
	{"list_repository_branches", `{"repo_id":1,"page":2,"per_page":3}`, "repos:branches_page_2", "branches.#=3 | branches.0=push-only"},
	{"list_repository_branches", `{"repo_id":3}`, "repos:branches_of_deactivated", ""},
	{"list_pull_requests", repo1, "repos:pull_requests", "pull_requests.1.title=Añadir traducción"},
	{"activate_repository", `{"forge_remote_id":"1"}`, "repos:activate", "active=true"},
	{"activate_repository", `{"forge_remote_id":"1"}`, "repos:activate_without_forge_admin", ""},
	{"update_repository", `{"repo_id":2,"timeout":30,"config_file":".woodpecker/","allow_pr":false,"allow_deploy":true,"visibility":"internal","require_approval":"all_events","cancel_previous_pipeline_events":["push"]}`,
		"repos:get /api/repos/2 | repos:update", "timeout=30"},
	{"update_repository", `{"repo_id":1,"timeout":10}`, "repos:update_without_repo_admin", ""},
	{"repair_repository", repo1, "repos:repair", "repaired=1"},
	{"repair_repository", `{"scope":"instance"}`, "repos:repair_all", "repaired=instance"},
	{"repair_repository", repo1, "repos:repair_without_repo_admin", ""},
	{"repair_repository", `{"scope":"instance"}`, "repos:repair_all_non_admin", ""},
	{"move_repository", `{"repo_id":3,"to":"acme/playground"}`, "repos:move", "repo_id=3 | moved=true"},
	{"move_repository", `{"repo_id":3,"to":"acme/absent"}`, "repos:move_target_not_in_forge", ""},
	{"chown_repository", repo1, "repos:chown", "id=1"},
	{"chown_repository", repo1, "repos:chown_without_repo_admin", ""},
	{"delete_repository", `{"repo_id":3}`, "repos:delete_with_remove | repos:get_removed", "deleted_repo_id=3 | removed=true | message~not merely deactivated"},
	{"delete_repository", `{"repo_id":3}`, "repos:delete_without_repo_admin /api/repos/3?remove=true", ""},

	{"list_pipelines", `{"repo_id":1,"branch":"fix/checkout"}`, "pipelines:list_by_branch", "pipelines.0.commit=6aecf5c2310c | pipelines.0.message=Rework checkout: größe & 検査 🚀 | pipelines.0.id="},
	{"list_pipelines", `{"repo_id":1,"after":"2020-01-01T00:00:00.000Z","per_page":1}`, "pipelines:list_after", "pipelines.#=1"},
	{"list_pipelines", `{"repo_id":1,"before":"2020-01-01T00:00:00Z"}`, "pipelines:list_before", "pipelines=[]"},
	{"list_pipelines", `{"repo_id":1,"status":"blocked"}`, "pipelines:list_by_status", "pipelines.0.number=12"},
	{"list_pipelines", `{"repo_id":1,"event":"cron"}`, "pipelines:list_by_event", "pipelines.0.number=19"},
	{"list_pipelines", `{"repo_id":1,"ref":"refs/pull/1/head"}`, "pipelines:list_by_ref", "pipelines.0.number=10"},
	{"list_pipelines", `{"repo_id":99999}`, "pipelines:list_unknown_repo", ""},
	{"get_pipeline", run(2), "pipelines:get_failure", "pipeline.status=failure | workflows.0.steps.2.exit_code=3 | workflows.0.steps.2.id=6 | workflows.0.steps.2.uuid="},
	{"get_pipeline", run(3), "pipelines:get_broken_yaml", "workflows=[] | pipeline.errors.0.type=compiler"},
	{"get_pipeline", run(9999), "pipelines:get_unknown", ""},
	{"get_pipeline_config", run(2), "pipelines:config_failure", "configs.0.name=build | configs.0.content~from_secret: deploy_key | configs.0.data="},
	{"get_pipeline_config", run(9999), "pipelines:config_unknown", ""},
	{"get_pipeline_metadata", run(2), "pipelines:metadata", "curr.commit.message~with colour and a bidi mark"},
	{"get_pipeline_metadata", run(9999), "pipelines:metadata_unknown", ""},
	{"list_queued_pipelines", `{}`, "queue:queued", "queued.0.full_name=acme/widget"},
	{"list_queued_pipelines", `{}`, "queue:queued_non_admin", ""},
	{"trigger_pipeline", `{"repo_id":1,"branch":"main","message":"smoke test","variables":{"GREETING":"hello"}}`, "pipelines:trigger", "pipeline.number=1 | started=true"},
	{"trigger_pipeline", `{"repo_id":1,"branch":"main"}`, "pipelines:trigger_without_push", ""},
	{"restart_pipeline", run(1), "pipelines:get_success | pipelines:restart", "pipeline.number=7"},
	{"restart_pipeline", run(1), "pipelines:get_success | pipelines:restart_without_push", ""},
	{"cancel_pipeline", run(14), "pipelines:cancel_running", "number=14 | canceled=true"},
	{"cancel_pipeline", run(1), "pipelines:cancel_finished", ""},
	{"approve_pipeline", run(10), "pipelines:approve", "pipeline.status=pending"},
	{"approve_pipeline", run(10), "pipelines:approve_not_blocked", ""},
	{"decline_pipeline", run(11), "pipelines:decline", "pipeline.status=declined"},
	{"decline_pipeline", run(11), "pipelines:decline_not_blocked", ""},
	{"delete_pipeline", run(8), "pipelines:delete", "number=8 | deleted=true"},
	{"delete_pipeline", run(14), "pipelines:delete_running", ""},

	{"get_step_logs", `{"repo_id":1,"number":1,"step_id":1}`, "pipelines:get_success | logs:success_step", "repo_id=1 | pipeline=1 | step_id=1 | lines=4 | exit_code=0 | output~\ncompiling widget\n | note="},
	{"get_step_logs", `{"repo_id":1,"number":1,"step_id":99999}`, "pipelines:get_success | logs:unknown_step", ""},
	{"delete_step_logs", `{"repo_id":1,"number":7,"step_id":9}`, "logs:delete_step", "step_id=9 | deleted=true"},
	{"delete_step_logs", `{"repo_id":1,"number":14,"step_id":30}`, "logs:delete_step_running", ""},
	{"delete_pipeline_logs", run(7), "logs:delete_pipeline", "number=7 | deleted=true"},
	{"delete_pipeline_logs", run(14), "logs:delete_pipeline_running", ""},

	{"list_crons", repo1, "crons:list", "crons.0.name=nightly | crons.0.enabled=false | crons.0.repo_id="},
	{"list_crons", repo1, "crons:list_empty", "crons=[]"},
	{"list_crons", repo1, "crons:list_without_push", ""},
	{"get_cron", `{"repo_id":1,"cron_id":2}`, "crons:get", "variables.GREETING=from cron"},
	{"get_cron", `{"repo_id":1,"cron_id":9999}`, "crons:get_unknown", ""},
	{"create_cron", `{"repo_id":1,"name":"yearly","schedule":"@yearly","branch":"main","timezone":"Europe/Berlin","variables":{"GREETING":"from cron"}}`,
		"crons:create_full", "cron.enabled=true | cron.variables.GREETING=from cron"},
	{"create_cron", `{"repo_id":1,"name":"x","schedule":"0 0 4 * * *"}`, `crons:create_six_fields {"name":"x","schedule":"0 0 4 * * *","enabled":true}`, ""},
	{"update_cron", `{"repo_id":1,"cron_id":1,"enabled":false}`, "crons:update_disable", "cron.enabled=false"},
	{"update_cron", `{"repo_id":1,"cron_id":1,"schedule":"0 0 4 * * *"}`, "crons:get /api/repos/1/cron/1 | crons:update_six_fields", ""},
	{"run_cron", `{"repo_id":1,"cron_id":2}`, "crons:run", "pipeline.id=21 | pipeline.event=cron"},
	{"run_cron", `{"repo_id":1,"cron_id":9999}`, "crons:run_unknown", ""},
	{"delete_cron", `{"repo_id":1,"cron_id":1}`, "crons:delete", "deleted_cron_id=1"},
	{"delete_cron", `{"repo_id":1,"cron_id":1}`, "crons:delete_again", ""},

	{"list_organizations", `{}`, "orgs:list", "organizations.#=2 | note~Personal accounts are not listed"},
	{"list_organizations", `{}`, "orgs:list_non_admin", ""},
	{"get_organization", org4, "orgs:get", "name=acme"},
	{"get_organization", org4, "orgs:get_as_outsider", ""},
	{"lookup_organization", `{"name":"bob"}`, "orgs:lookup_personal_account", "is_user=true"},
	{"lookup_organization", `{"name":"absent"}`, "orgs:lookup_unknown", ""},
	{"get_organization_permissions", org4, "orgs:get | orgs:permissions_member", "member=true | admin=false"},
	{"get_organization_permissions", org4, "orgs:get_as_outsider | orgs:permissions_outsider", "member=false"},
	{"get_organization_permissions", org4, "orgs:get_no_token", ""},
	{"delete_organization", `{"org_id":5}`, org5 + " | orgs:delete", "deleted_org_id=5"},
	{"delete_organization", `{"org_id":5}`, org5 + " | orgs:delete_non_admin", ""},

	{"get_current_user", `{}`, "account:user_admin", "login=ada | admin=true | avatar_url="},
	{"get_current_user", `{}`, "account:user_bad_token", ""},
	{"get_pipeline_feed", `{}`, "account:feed_latest", "feed.#=4 | feed.0.commit=d440be7f0102 | feed.1.full_name=acme/vault | feed.1.number="},
	{"get_pipeline_feed", `{}`, "account:feed_no_token /api/user/feed?latest=true", ""},
	{"list_users", `{}`, "users:list", "users.0.login=ada | users.0.avatar_url="},
	{"list_users", `{}`, "users:list_non_admin", ""},
	{"get_user", `{"login":"bob","forge_id":1}`, "users:get", "id=2"},
	{"get_user", `{"login":"bob","forge_id":9}`, "users:get_wrong_forge_id", ""},
	{"create_user", `{"login":"dora","email":"dora@example.test","admin":true}`,
		"users:create_admin_flag_ignored | users:update_precreated | users:get_after_update_precreated", "user.admin=true | note="},
	{"create_user", `{"login":"dora"}`, "users:create_duplicate", ""},
	{"update_user", `{"login":"bob","forge_id":1,"admin":true}`, "users:get | users:update_grant_admin | users:get_after_grant", "user.admin=true | note="},
	{"update_user", `{"login":"bob","forge_id":1,"admin":false}`, "users:get_after_grant | users:update_revoke_admin | users:get_after_revoke", "user.admin= | note="},
	{"update_user", `{"login":"bob","forge_id":1,"admin":false}`, "users:get | users:update_non_admin", ""},
	{"delete_user", `{"login":"cleo","forge_id":1}`, "users:delete", "login=cleo | deleted=true"},
	{"delete_user", `{"login":"cleo","forge_id":1}`, "users:delete_again", ""},

	{"list_agents", `{}`, "agents:list_with_created", "agents.0.token=$masked$ | agents.1.token=$masked$"},
	{"list_agents", org4, "orgs:get | agents:org_list", "agents.0.name=acme-builder"},
	{"list_agents", `{}`, "agents:list_non_admin", ""},
	{"list_agents", org4, "orgs:get | agents:org_list_as_member", ""},
	{"get_agent", `{"agent_id":1}`, "agents:get", "name=builder-1 | token=$masked$"},
	{"get_agent", `{"agent_id":9999}`, "agents:get_unknown", ""},
	{"list_agent_tasks", `{"agent_id":1}`, "agents:tasks_busy", "tasks.0.name=build"},
	{"list_agent_tasks", `{"agent_id":9999}`, "agents:tasks_unknown", ""},
	{"create_agent", `{"name":"builder-2","no_schedule":true,"custom_labels":{"gpu":"yes"}}`, "agents:create", "agent.token=FAKE-AGENT-TOKEN | note~ignored custom_labels"},
	{"create_agent", `{"name":"acme-builder","org_id":4}`, "orgs:get | agents:org_create", "agent.token=FAKE-AGENT-TOKEN-2 | note!~custom_labels"},
	{"create_agent", `{"name":"x"}`, "agents:create_non_admin", ""},
	{"update_agent", `{"agent_id":2,"custom_labels":{"gpu":"yes"}}`, "agents:get_created | agents:update_full", "name=builder-2 | note~ignored custom_labels"},
	{"update_agent", `{"agent_id":3,"org_id":4,"no_schedule":true}`, "orgs:get | agents:org_list /api/orgs/4/agents?page=1 | agents:org_update", "name=acme-builder | no_schedule=true"},
	{"update_agent", `{"agent_id":2,"name":"x"}`, `agents:get_created | agents:update_non_admin {"name":"x","no_schedule":true}`, ""},
	{"delete_agent", `{"agent_id":2}`, "agents:delete", "deleted_agent_id=2"},
	{"delete_agent", `{"agent_id":3,"org_id":4}`, "orgs:get | agents:org_delete", "deleted_agent_id=3"},
	{"delete_agent", `{"agent_id":3,"org_id":4}`, "orgs:get | agents:org_delete_again", ""},

	{"list_forges", `{}`, "forges:list_shows_git_password_to_admin", "forges.2.additional_options.git-password=$masked$ | forges.0.client=FAKE-OAUTH-CLIENT-ID"},
	{"get_forge", `{"forge_id":3}`, "forges:get_shows_git_password_to_admin", "additional_options.git-username=robot"},
	{"get_forge", `{"forge_id":9999}`, "forges:get_unknown", ""},
	{"create_forge", newForge, "forges:create", "forge.id=2"},
	{"create_forge", newForge, "forges:create_non_admin", ""},
	{"update_forge", `{"forge_id":2,"client":"FAKE-OAUTH-CLIENT-ID-3",` + forgeBody + `}`, "forges:get_after_partial_update | forges:update_full", "forge.client=FAKE-OAUTH-CLIENT-ID-3"},
	{"update_forge", `{"forge_id":2,` + newForge[1:], "forges:get_after_partial_update | forges:update_non_admin", ""},
	{"delete_forge", `{"forge_id":2}`, "forges:delete", "deleted_forge_id=2"},
	{"delete_forge", `{"forge_id":2}`, "forges:delete_again", ""},

	{"get_server_info", `{}`, "server:version | server:healthz", "version.version=3.18.0 | healthy=true | server~http://127.0.0.1"},
	{"get_server_info", `{}`, "server:version | server:api_healthz_is_web_ui /healthz", "healthy=false"},
	{"get_queue_info", `{}`, "queue:info_busy", "stats.running_count=1"},
	{"get_queue_info", `{}`, "queue:info_non_admin", ""},
	{"get_log_level", `{}`, "server:log_level_get", "log-level=info"},
	{"get_log_level", `{}`, "server:log_level_get_non_admin", ""},
	{"pause_queue", `{}`, "queue:pause", "queue_paused=true"},
	{"pause_queue", `{}`, "queue:pause_non_admin", ""},
	{"resume_queue", `{}`, "queue:resume", "queue_paused=false"},
	{"resume_queue", `{}`, "queue:resume_non_admin", ""},
	{"set_log_level", `{"level":"warn"}`, "server:log_level_set", "log-level=warn"},
	{"set_log_level", `{"level":"debug"}`, "server:log_level_set_non_admin", ""},
}

// scopedCalls are those of secrets and registries, at each of their three scopes.
func scopedCalls() (calls []recorded) {
	const login = `"address":"registry.example.test:5000"`
	for _, s := range []struct{ args, prefix, name, label string }{
		{`"scope":"repository","repo_id":1`, "repo", "deploy_key", "repository 1"},
		{`"scope":"organization","org_id":4`, "org", "org_token", "organization 4"},
		{`"scope":"global"`, "global", "shared_token", "the whole server"},
	} {
		readBack, listError := "", "registries:@_list_as_outsider"
		switch s.prefix {
		case "repo":
			readBack = " | registries:repo_get"
		case "global":
			listError = "secrets:global_list_no_token /api/registries"
		}
		for _, c := range []recorded{
			{"list_secrets", ``, "secrets:@_list", "secrets.#=2 | secrets~" + s.name + " | scope=" + s.label},
			{"list_secrets", ``, "secrets:@_list_no_token", ""},
			{"get_secret", `"name":"` + s.name + `"`, "secrets:@_get", "note=Schlüssel für staging"},
			{"get_secret", `"name":"absent"`, "secrets:@_get_unknown", ""},
			{"create_secret", `"name":"plugin_key","value":"FAKE-SECRET-VALUE","events":["tag"],"images":["registry.example.test/acme/publisher"]`,
				"secrets:@_create_with_images", "secret.name=plugin_key | secret.events.0=tag | secret.images.0=registry.example.test/acme/publisher"},
			{"create_secret", `"name":"` + s.name + `","value":"FAKE-SECRET-VALUE","events":["push"]`, "secrets:@_create_duplicate", ""},
			{"update_secret", `"name":"plugin_key","value":"FAKE-SECRET-VALUE-2"`, "secrets:@_update_value", "secret.name=plugin_key"},
			{"update_secret", `"name":"absent","note":"x"`, "secrets:@_get_unknown", ""},
			{"delete_secret", `"name":"plugin_key"`, "secrets:@_delete", "name=plugin_key | deleted=true | scope=" + s.label},
			{"delete_secret", `"name":"plugin_key"`, "secrets:@_delete_again", ""},
			{"list_registries", ``, "registries:@_list", "registries.0.username=robot"},
			{"list_registries", ``, listError, ""},
			{"get_registry", login, "registries:@_get", "username=robot"},
			{"get_registry", `"address":"absent.example.test"`, "registries:@_get_unknown", ""},
			{"create_registry", login + `,"username":"robot","password":"FAKE-REGISTRY-PASSWORD"`, "registries:@_create" + readBack, "registry.id!~0"},
			{"create_registry", login + `,"username":"robot","password":"FAKE-REGISTRY-PASSWORD"`, "registries:@_create_duplicate", ""},
			{"update_registry", login + `,"password":"FAKE-REGISTRY-PASSWORD-2"`, "registries:@_update_password" + readBack, "registry.address=registry.example.test:5000"},
			{"update_registry", `"address":"absent.example.test","username":"x"`, "registries:@_get_unknown", ""},
			{"delete_registry", login, "registries:@_delete", "deleted=true"},
			{"delete_registry", login, "registries:@_delete_again", ""},
		} {
			c.args, c.script = "{"+strings.TrimSuffix(s.args+","+c.args, ",")+"}", strings.ReplaceAll(c.script, "@", s.prefix)
			if s.prefix == "org" {
				c.script = "orgs:get | " + c.script
			}
			calls = append(calls, c)
		}
	}
	return append(calls, recorded{"get_registry", `{"scope":"repository","repo_id":1,"address":"images.example.test/acme"}`, "registries:repo_get_address_escaped_slash", "id=4"})
}

func (s *stage) playRecorded(c recorded) (last *exchange) {
	var script []any
	for spec := range strings.SplitSeq(c.script, " | ") {
		if last = s.recording(spec); spec == org5 {
			last = s.edited(spec, `"id":4`, `"id":5`, "acme", "oldco")
		}
		script = append(script, last)
	}
	s.play(script...)
	return last
}

func TestEveryToolAgainstItsRecordings(t *testing.T) {
	s, peer := onStdio(t), peerTools(t)
	listed := s.Listed()
	succeeded, failed := map[string]bool{}, map[string]bool{}
	for _, c := range append(scopedCalls(), recordedCalls...) {
		before := t.Failed()
		last := s.playRecorded(c)
		var allowed []string
		if c.tool == "create_agent" {
			allowed = []string{gjson.GetBytes(last.Response.Body, "token").Str}
		}
		got := s.do(c.tool, c.args, allowed...)
		s.played()
		if asks := peer[c.tool].asks; asks != "escalating" && (got.prompt != "") != (asks == "always") {
			t.Errorf("it should ask %s, and its question was %q", asks, got.prompt)
		}
		if c.facts == "" {
			failed[c.tool] = true
			path, _, _ := strings.Cut(last.Request.Path, "?")
			words, _, _ := strings.Cut(gjson.ParseBytes(last.Response.Body).Str, `"`)
			got.fails(last.Request.Method+" "+path, strings.Split(words, `\`)[0]).has("status=" + strconv.Itoa(last.Response.Status))
		} else {
			succeeded[c.tool] = true
			got.ok(strings.Split(c.facts, " | ")...).isComplete(peer[c.tool].untrusted, listed[c.tool].OutputSchema)
		}
		if !before && t.Failed() {
			t.Logf("the first failure is in %s %s", c.tool, c.args)
		}
	}
	noRecordedError := map[string]bool{"get_repository_permissions": true, "list_pull_requests": true, "list_forges": true, "get_server_info": true}
	for name := range peer {
		if !succeeded[name] || !failed[name] && !noRecordedError[name] {
			t.Errorf("%s: has a success %v, has an error %v", name, succeeded[name], failed[name])
		}
	}
}

// isComplete checks that both forms of a result say the same, under the right marking and schema.
func (o outcome) isComplete(untrusted bool, outputSchema any) {
	o.t.Helper()
	text := o.Text
	if untrusted {
		var warning string
		if warning, text, _ = strings.Cut(text, "\n"); !strings.Contains(warning, "untrusted data") {
			o.t.Errorf("the text starts with no warning: %.200s", o.Text)
		}
		o.has("untrusted=true", "source=woodpecker")
	} else {
		o.has("untrusted=")
	}
	switch {
	case gjson.Valid(text):
		if diff := cmp.Diff(o.gjson.Value(), gjson.Parse(text).Value()); diff != "" {
			o.t.Errorf("the two forms differ (-structured +text):\n%s", diff)
		}
	case o.gjson.Get("output").Exists():
		if _, log, _ := strings.Cut(text, "\n"); log != o.gjson.Get("output").Str {
			o.t.Errorf("the text has another log: %.200s", text)
		}
	default:
		o.has("message=" + text)
	}
	var schema jsonschema.Schema
	data, _ := json.Marshal(outputSchema)
	if err := json.Unmarshal(data, &schema); err != nil || schema.Type != "object" {
		o.t.Fatalf("bad output schema %s: %v", data, err)
	}
	resolved, err := schema.Resolve(nil)
	if err == nil {
		err = resolved.Validate(o.gjson.Value())
	}
	if err != nil {
		o.t.Errorf("the result breaks its schema: %v", err)
	}
}
