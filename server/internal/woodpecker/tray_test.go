package woodpecker_test

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

// tray is a stage with the tray app's server in front of it.
type tray struct {
	*stage
	server   *servertest.Server
	window   *servertest.Window
	settings config.Settings
	revealed []approval.Secret // by the last call
}

var trayTokens = server.Tokens{Woodpecker: testenv.Token}

func inTray(t *testing.T, answer func(context.Context, approval.Request) approval.Decision) *tray {
	s := &tray{stage: newStage(t), window: &servertest.Window{Answer: answer}, settings: config.Defaults()}
	s.lenient = true // previews read what they can
	s.settings.Woodpecker = config.Woodpecker{Enabled: true, URL: s.URL, AllowWrites: true}
	s.server = servertest.Start(t, server.Options{Settings: s.settings, Tokens: trayTokens, Approver: s.window})
	s.Client = s.server.Connect("/mcp", servertest.Key)
	return s
}

// call reaches any tool, and returns the one question that it raised.
func (s *tray) call(name, args string) (outcome, approval.Request) {
	s.t.Helper()
	got := s.do("call_tool", `{"tool_name":"`+name+`","arguments":`+args+`}`)
	asked, revealed := s.window.Take()
	if len(asked) != 1 || len(revealed) > 0 && name != "create_agent" {
		s.t.Fatalf("%s asked %d times and revealed %d secrets: %s", name, len(asked), len(revealed), got.Text)
	}
	s.revealed = revealed
	return got, asked[0]
}

// preview is what the window showed for a call, to check facts against.
func (s *tray) preview(name, args string) outcome {
	s.t.Helper()
	_, request := s.call(name, args)
	data, _ := json.Marshal(request.Preview)
	return outcome{Result: servertest.Result{Text: string(data)}, gjson: gjson.ParseBytes(data), t: s.t}
}

func (s *tray) auditHasNoSecret() {
	s.t.Helper()
	audit, err := os.ReadFile(s.server.AuditFile)
	if err != nil || !strings.Contains(string(audit), `"service":"woodpecker"`) {
		s.t.Fatalf("the audit log has no Woodpecker record: %v", err)
	}
	for _, fake := range fakeValue.FindAllString(string(audit), -1) {
		if !forgeClients.MatchString(fake) {
			s.t.Errorf("the audit log holds %s", fake)
		}
	}
}

func deny(context.Context, approval.Request) approval.Decision { return approval.Decision{} }

func TestWhatTheTrayOffers(t *testing.T) {
	s, peer := inTray(t, nil), peerTools(t)
	ours := func() []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Listed())), func(name string) bool {
			return peer[name].asks == "" && !strings.HasSuffix(name, "_pipeline")
		})
	}
	want := []string{"cancel_pipeline", "diagnose_pipeline", "get_pipeline", "get_repository", "get_step_logs", "list_pipelines", "list_repositories", "restart_pipeline", "trigger_pipeline", "wait_for_pipeline"}
	if diff := cmp.Diff(want, ours()); diff != "" {
		t.Errorf("listed (-want +got):\n%s", diff)
	}
	if found := s.OK("search_tools", `{"query":"pause the woodpecker queue"}`); !strings.Contains(found, "pause_queue") {
		t.Errorf("search_tools gave %s", found)
	}

	s.settings.AllowWrites, s.settings.Woodpecker.AllowWrites = true, false
	if err := s.server.Apply(s.settings, trayTokens); err != nil {
		t.Fatal(err)
	}
	s.Client = s.server.Connect("/mcp", servertest.Key)
	if got := ours(); len(got) != 7 {
		t.Errorf("with its own write switch off it lists %v", got)
	}
	s.Fails("call_tool", `{"tool_name":"resume_queue","arguments":{}}`, "writes are off")

	if err := s.server.Apply(config.Defaults(), trayTokens); err != nil {
		t.Fatal(err)
	}
	s.Client = s.server.Connect("/mcp", servertest.Key)
	if got := ours(); len(got) != 0 {
		t.Errorf("by default it lists %v", got)
	}
}

func TestEveryWriteHasAPreviewAndKeepsItsSecrets(t *testing.T) {
	s, peer := inTray(t, nil), peerTools(t)
	for _, c := range append(scopedCalls(), recordedCalls...) {
		if peer[c.tool].read || c.facts == "" {
			continue
		}
		s.playRecorded(c)
		got, request := s.call(c.tool, c.args)
		got.ok()
		s.played()
		p := request.Preview
		if p.Title == "" || p.Target == "" || p.Instance != s.URL || !strings.Contains(p.Sends, " /api/") ||
			(request.Risk == approval.Destructive) != (len(p.Warnings) > 0) {
			t.Errorf("%s (%s) has the preview %+v", c.tool, request.Risk, p)
		}
		shown, _ := json.Marshal(p)
		for _, fake := range fakeValue.FindAllString(string(shown), -1) {
			if !forgeClients.MatchString(fake) {
				t.Errorf("the preview of %s holds %s", c.tool, fake)
			}
		}
	}
	s.auditHasNoSecret()
}

func TestPreviewsNameTheRealThings(t *testing.T) {
	s := inTray(t, deny)
	s.play("repos:get", "pipelines:get_blocked", "pipelines:get_declined", "pipelines:get_failure", "crons:get",
		"secrets:repo_list /api/repos/1/secrets?page=1", "registries:repo_list /api/repos/1/registries?page=1",
		s.edited(org5, `"id":4`, `"id":5`, "acme", "oldco"), "repos:list_instance /api/repos?page=1", "repos:list_account_with_inactive",
		"users:get", "agents:get_created", "forges:get_shows_git_password_to_admin", "secrets:repo_get")

	s.preview("approve_pipeline", run(10)).has("target=acme/widget, pipeline 10", `facts~"From a fork","value":"patch-1"`, `facts~"Author","value":"cleo"`,
		`facts~"Commit","value":"9a7297c4e91cd748342184404371a933440368d0"`, "facts~note0.txt", "unknown=")
	s.preview("restart_pipeline", run(11)).has("warnings.0~was declined", "facts~patch-2")
	s.preview("delete_repository", repo1).has("target=acme/widget", "sends=DELETE /api/repos/1?remove=true", `facts.0.items=["deploy_key","plugin_key"]`,
		"facts.1.items.0=registry.example.test:5000", `unknown=["Cron jobs deleted: the list could not be read in full."]`)
	s.preview("delete_organization", `{"org_id":5}`).has("target=oldco", `facts.0.items=["oldco/legacy"]`, "warnings.0~repositories are deleted")
	s.preview("delete_user", `{"login":"bob","forge_id":1}`).has("target=bob", "facts.1.label=Repositories deleted", "facts.1.items.#=1", "facts.1.items.0~bob/")
	s.preview("delete_step_logs", step(2, 6, "")).has("target=acme/widget, pipeline 2, step test")
	s.preview("delete_cron", `{"repo_id":1,"cron_id":2}`).has("target=acme/widget, yearly")
	s.preview("delete_secret", `{"scope":"global","name":"a"}`).has("target=every repository, a")
	s.preview("activate_repository", `{"forge_remote_id":"3"}`).has("target=acme/dormant")
	s.preview("chown_repository", `{"repo_id":7}`).has("target=repository 7", "unknown.0=Could not look up repository 7.")
	s.preview("trigger_pipeline", `{"repo_id":1,"branch":"main","variables":{"TARGET":"prod"}}`).has("changes=", `sends~"TARGET": "prod"`)

	s.preview("update_repository", `{"repo_id":1,"timeout":5,"allow_pr":true,"trusted_volumes":true}`).
		has(`changes=[{"field":"timeout","old":"60","new":"5"},{"field":"trusted.volumes","old":"false","new":"true"}]`)
	s.preview("update_agent", `{"agent_id":2,"name":"new"}`).has("target=builder-2", `changes=[{"field":"name","old":"builder-2","new":"new"}]`, `sends~"no_schedule": true`)
	s.preview("update_forge", `{"forge_id":3,"skip_verify":true}`).has(`changes=[{"field":"skip_verify","new":"true"}]`, `sends~"git-password": "$masked$"`)
	s.preview("update_secret", `{"scope":"repository","repo_id":1,"name":"deploy_key","value":"FAKE-SECRET-VALUE"}`).has(`changes=[{"field":"value","new":"$masked$"}]`)
	s.auditHasNoSecret()
}

func TestAHeadlineIsASentenceWithTheNamesInIt(t *testing.T) {
	s := inTray(t, deny)
	s.play("repos:get", "pipelines:get_declined", "pipelines:get_failure", "crons:get")
	for _, c := range [][3]string{
		{"trigger_pipeline", `{"repo_id":1,"branch":"main"}`, `Start a pipeline of "acme/widget" on the branch "main"`},
		{"restart_pipeline", run(11), `Restart pipeline 11 of "acme/widget"`},
		{"delete_step_logs", step(2, 6, ""), `Delete the log of the step "test" in pipeline 2 of "acme/widget"`},
		{"delete_cron", `{"repo_id":1,"cron_id":2}`, `Delete the cron job "yearly" in "acme/widget"`},
		{"update_repository", `{"repo_id":1,"timeout":5}`, `Change the settings of the repository "acme/widget"`},
		{"chown_repository", repo1, `Take over the repository "acme/widget"`},
	} {
		s.preview(c[0], c[1]).has("headline=" + c[2])
	}
}

func TestTheOrganizationIsCheckedAgainAfterAllow(t *testing.T) {
	var s *tray
	s = inTray(t, func(context.Context, approval.Request) approval.Decision {
		s.play(vanished)
		return approval.Decision{Allow: true}
	})
	s.play("orgs:get")
	got, _ := s.call("delete_organization", org4)
	got.fails("does not exist")

	// A refused call has no preview, but its arguments are recorded.
	s.do("call_tool", `{"tool_name":"update_secret","arguments":{"scope":"organization","org_id":4,"name":"a","value":"FAKE-SECRET-VALUE"}}`).fails("does not exist")
	s.auditHasNoSecret()
}

func TestSecretsAreTypedInTheWindow(t *testing.T) {
	typed := map[string]string{"value": "FAKE-SECRET-VALUE-2", "password": "FAKE-REGISTRY-PASSWORD-2", "oauth_client_secret": "FAKE-OAUTH-CLIENT-SECRET"}
	s := inTray(t, func(_ context.Context, r approval.Request) approval.Decision {
		d := approval.Decision{Allow: true, Secrets: map[string]string{}}
		for _, field := range r.Secrets {
			d.Secrets[field.Name] = typed[field.Name]
		}
		return d
	})
	for _, c := range []recorded{
		{tool: "update_secret", args: `{"scope":"global","name":"plugin_key","value":"$ask"}`, script: "secrets:global_update_value"},
		{tool: "update_registry", args: `{"scope":"global","address":"registry.example.test:5000","password":"$ask"}`, script: "registries:global_update_password"},
		{tool: "create_forge", args: strings.Replace(newForge, "FAKE-OAUTH-CLIENT-SECRET", "$ask", 1), script: "forges:create"},
	} {
		s.playRecorded(c)
		got, _ := s.call(c.tool, c.args)
		got.ok()
		s.played()
	}
	s.auditHasNoSecret()
}

func TestANewAgentsTokenGoesToTheWindowOnly(t *testing.T) {
	s := inTray(t, nil)
	s.play("orgs:get", "agents:org_create")
	got, request := s.call("create_agent", `{"name":"acme-builder","org_id":4}`)
	if request.Risk != approval.Destructive || gjson.Get(got.Text, "agent.token").Str != "$masked$" || len(s.revealed) != 1 || s.revealed[0].Value != "FAKE-AGENT-TOKEN-2" {
		t.Errorf("risk %s, revealed %v, result %s", request.Risk, s.revealed, got.Text)
	}
	s.auditHasNoSecret()
}

func TestCheckingAToken(t *testing.T) {
	s, settings := newStage(t), config.Defaults()
	settings.Woodpecker.URL = s.URL + "/api"
	s.play("server:version", "account:user_admin", "account:user_bad_token")
	if c := server.CheckWoodpecker(t.Context(), settings, testenv.Token); c.State != server.Connected || c.User != "ada" || c.Version != "Woodpecker 3.18.0" {
		t.Errorf("a good token gave %+v", c)
	}
	if c := server.CheckWoodpecker(t.Context(), settings, testenv.Token); c.State != server.Rejected {
		t.Errorf("a bad token gave %+v", c)
	}
}
