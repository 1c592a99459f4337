package woodpecker_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker"
)

// plan gives a call's Step, which no client gets to see.
func (s *stage) plan(name, args string) *tool.Step {
	s.t.Helper()
	client, err := rest.New(rest.Options{})
	if err != nil {
		s.t.Fatal(err)
	}
	parsed, err := tool.ParseArgs([]byte(args))
	if err != nil {
		s.t.Fatal(err)
	}
	tools := woodpecker.New(s.URL, client).Tools()
	i := slices.IndexFunc(tools, func(t *tool.Tool) bool { return t.Name == name })
	call := &tool.Call{Args: parsed, Token: testenv.Token, Window: true}
	step, err := tools[i].Plan(rest.ReadOnly(s.t.Context()), call)
	if err != nil {
		s.t.Fatalf("%s: %v", name, err)
	}
	return step
}

func refs(list ...tool.Ref) string {
	var words []string
	for _, ref := range list {
		words = append(words, ref.Kind+":"+ref.ID+":"+ref.Name)
	}
	return strings.Join(words, " ")
}

func TestAStepSaysWhatItDoes(t *testing.T) {
	type data struct{ Request, Touches, Before, Expects string }
	s := newStage(t)
	for _, c := range []struct {
		tool, args, script string
		want               data
	}{
		{"update_repository", `{"repo_id":1,"timeout":5,"trusted_volumes":true}`, "repos:get", data{
			Request: `{"method":"PATCH","path":"/api/repos/1","body":{"timeout":5,"trusted":{"volumes":true}}}`,
			Touches: "repository:1:acme/widget",
			Before:  `{"timeout":60,"trusted":{"volumes":false}}`,
			Expects: `{"timeout":5,"trusted":{"volumes":true}}`,
		}},
		{"update_agent", `{"agent_id":2,"name":"new"}`, "agents:get_created", data{
			Request: `{"method":"PATCH","path":"/api/agents/2","body":{"name":"new","no_schedule":true}}`,
			Touches: "agent:2:builder-2",
			Before:  `{"name":"builder-2"}`,
			Expects: `{"name":"new"}`,
		}},
		{"create_secret", `{"scope":"organization","org_id":4,"name":"a","value":"$ask","events":["tag"]}`, "orgs:get", data{
			Request: `{"method":"POST","path":"/api/orgs/4/secrets","body":{"events":["tag"],"name":"a","value":"$ask"}}`,
			Touches: "organization:4:acme secret::a",
			Expects: `{"events":["tag"],"name":"a"}`,
		}},
		{"delete_organization", org4, "orgs:get", data{
			Request: `{"method":"DELETE","path":"/api/orgs/4"}`,
			Touches: "organization:4:acme",
			Before:  `{"forge_id":1,"id":4,"is_user":false,"name":"acme"}`,
			Expects: "null",
		}},
		{"delete_cron", `{"repo_id":1,"cron_id":9999}`, "crons:get_unknown", data{
			Request: `{"method":"DELETE","path":"/api/repos/1/cron/9999"}`,
			Touches: "repository:1: cron:9999:",
			Expects: "null",
		}},
		{"restart_pipeline", `{"repo_id":1,"number":1,"deploy_to":"staging"}`, "pipelines:get_success", data{
			Request: `{"method":"POST","path":"/api/repos/1/pipelines/1","query":{"deploy_to":["staging"],"event":["deployment"]}}`,
			Touches: "repository:1: pipeline:1:",
		}},
	} {
		s.play(c.script)
		step := s.plan(c.tool, c.args)
		got := data{string(step.Request), refs(step.Touches...), string(step.Before), string(step.Expects)}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.tool, diff)
		}
	}
}

func TestAStepChangesOnlyWithWhatAPersonShouldSee(t *testing.T) {
	s := newStage(t)
	for _, c := range []struct {
		tool, args, read, old, new string
		same                       bool
	}{
		{"delete_agent", `{"agent_id":1}`, "agents:get", `"last_contact":17`, `"last_contact":18`, true},
		{"update_agent", `{"agent_id":1,"name":"x"}`, "agents:get", `"last_contact":17`, `"last_contact":18`, true},
		{"delete_cron", `{"repo_id":1,"cron_id":2}`, "crons:get", `"next_exec":17`, `"next_exec":18`, true},
		{"update_repository", `{"repo_id":1,"allow_pr":false}`, "repos:get", `"timeout":60`, `"timeout":9`, true},
		{"update_repository", `{"repo_id":1,"timeout":5}`, "repos:get", `"timeout":60`, `"timeout":9`, false},
		{"delete_cron", `{"repo_id":1,"cron_id":2}`, "crons:get", `"main"`, `"other"`, false},
		// No preview line tells of a field that is only sent along, nor shows a secret.
		{"update_forge", `{"forge_id":3,"skip_verify":true}`, "forges:get_shows_git_password_to_admin",
			"FAKE-GIT-PASSWORD", "FAKE-OTHER", false},
	} {
		s.play(c.read)
		first, _ := json.Marshal(s.plan(c.tool, c.args))
		s.play(s.edited(c.read, c.old, c.new))
		second, _ := json.Marshal(s.plan(c.tool, c.args))
		if same := string(first) == string(second); same != c.same {
			t.Errorf("%s, with %s in place of %s:\n%s\n%s", c.tool, c.new, c.old, first, second)
		}
	}
}

func TestAnOutcomeSaysWhatCameOfIt(t *testing.T) {
	s := newStage(t)
	replying := func(spec string, status int, body string) *exchange {
		e := s.recording(spec)
		e.Response.Status = status
		e.Response.Body = json.RawMessage(body)
		return e
	}
	const (
		dora     = `{"login":"dora","email":"dora@example.test","admin":true}`
		registry = `{"scope":"repository","repo_id":1,"address":"registry.example.test:5000","username":"robot",`
	)
	for _, c := range []struct {
		tool, args string
		script     []any
		status     tool.Status
		made, run  string
	}{
		{"restart_pipeline", run(1), []any{"pipelines:get_success", "pipelines:restart"},
			tool.Done, "pipeline:7:", "pipeline:7:"},
		{"approve_pipeline", run(10), []any{"pipelines:approve"}, tool.Done, "", "pipeline:10:"},
		{"trigger_pipeline", `{"repo_id":1,"branch":"no-config"}`, []any{"pipelines:trigger_no_config"}, tool.Done, "", ""},
		{"create_registry", registry + `"password":"FAKE-REGISTRY-PASSWORD"}`,
			[]any{"registries:repo_create", "registries:repo_get"}, tool.Done, "registry:1:registry.example.test:5000", ""},
		{"create_registry", registry + `"password":"$ask"}`, nil, tool.NotSent, "", ""},
		{"approve_pipeline", run(10), []any{"pipelines:approve_not_blocked"}, tool.Failed, "", ""},
		{"approve_pipeline", run(10), []any{replying("pipelines:approve", http.StatusOK, "[]")}, tool.Unknown, "", ""},
		{"create_user", dora, []any{"users:create_admin_flag_ignored", replying("users:update_precreated", 403, `""`)},
			tool.Failed, "user:4:dora", ""},
		{"create_user", dora, []any{"users:create_admin_flag_ignored", replying("users:update_precreated", 502, `""`)},
			tool.Unknown, "user:4:dora", ""},
	} {
		s.play(c.script...)
		got := s.plan(c.tool, c.args).Send(t.Context(), nil)
		started := ""
		if got.Run != nil {
			started = refs(*got.Run)
		}
		if got.Status != c.status || refs(got.Made...) != c.made || started != c.run {
			t.Errorf("%s: status %d, made %q, run %q, error %v", c.tool, got.Status, refs(got.Made...), started, got.Err)
		}
	}
}
