package woodpecker_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

type peerTool struct {
	read, untrusted bool
	asks            string
	args            []string // a required one ends in *
}

// peerTools is the contract of woodpecker-ci-mcp, with the two tools that ask here and not there,
// and the optional arguments that are added here.
func peerTools(t *testing.T) map[string]peerTool {
	data, err := os.ReadFile(testenv.Shared(t, "woodpecker/tools.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	tools := map[string]peerTool{}
	for _, line := range strings.Split(strings.TrimRight(string(data), "\n"), "\n")[1:] {
		f := strings.Split(line, "\t")
		if asks := map[string]string{"create_agent": "always", "restart_pipeline": "escalating"}[f[0]]; asks != "" {
			f[3], f[5] = asks, f[5]+",confirm_token"
		}
		f[5] += map[string]string{
			"get_step_logs": ",search,context,start_line,end_line", "create_cron": ",variables", "update_cron": ",variables",
		}[f[0]]
		args := strings.FieldsFunc(f[5], func(r rune) bool { return r == ',' })
		tools[f[0]] = peerTool{read: f[1] == "read", asks: f[3], untrusted: f[4] == "yes", args: slices.Sorted(slices.Values(args))}
	}
	if len(tools) != 71 {
		t.Fatalf("the contract has %d tools", len(tools))
	}
	return tools
}

func TestNamesArgumentsAndAnnotationsAreThePeers(t *testing.T) {
	listed := onStdio(t).Listed()
	if len(listed) != 73 || listed["diagnose_pipeline"] == nil || listed["wait_for_pipeline"] == nil {
		t.Errorf("%d tools are listed, want the 71 and our two", len(listed))
	}
	for name, want := range peerTools(t) {
		if listed[name] == nil {
			t.Errorf("%s is missing", name)
			continue
		}
		data, _ := json.Marshal(listed[name])
		got := gjson.ParseBytes(data)
		var args []string
		for arg, schema := range got.Get("inputSchema.properties").Map() {
			if schema.Get("description").Str == "" && arg != "confirm_token" {
				t.Errorf("%s does not describe %s", name, arg)
			}
			if got.Get(`inputSchema.required.#(=="` + arg + `")`).Exists() {
				arg += "*"
			}
			args = append(args, arg)
		}
		if diff := cmp.Diff(want.args, slices.Sorted(slices.Values(args))); diff != "" {
			t.Errorf("the arguments of %s (-peer +ours):\n%s", name, diff)
		}

		verb, _, _ := strings.Cut(name, "_")
		builds := slices.Contains([]string{"trigger", "restart", "approve", "run"}, verb)
		for hint, value := range map[string]bool{
			"readOnlyHint":    want.read,
			"destructiveHint": builds || slices.Contains([]string{"delete", "update", "move", "chown"}, verb),
			"idempotentHint":  !builds && verb != "create",
			"openWorldHint":   false,
		} {
			if is := got.Get("annotations." + hint); !is.Exists() || is.Bool() != value {
				t.Errorf("%s has %s %q, want %v", name, hint, is.Raw, value)
			}
		}
	}
}

func TestBadArgumentsAreRefusedBeforeAnyRequest(t *testing.T) {
	s := onStdio(t)
	s.play()
	for _, c := range [][3]string{
		{"get_repository", `{"repo_id":0}`, "at least 1"},
		{"get_repository", `{"repo_id":9007199254740992}`, "at most"},
		{"get_repository", `{"repo_id":"1/secrets"}`, "must be a number"},
		{"list_users", `{"per_page":51}`, "at most 50"},
		{"lookup_repository", `{"full_name":"acme"}`, "owner/name"},
		{"lookup_repository", `{"full_name":"../user"}`, "owner/name"},
		{"get_secret", `{"scope":"global","name":".."}`, "name must be"},
		{"delete_secret", `{"scope":"repository","repo_id":1,"name":"."}`, "name must be"},
		{"get_secret", `{"scope":"global","name":"a?b"}`, "name must be"},
		{"get_secret", `{"scope":"global","name":"  "}`, "blank"},
		{"get_registry", `{"scope":"global","address":"https://docker.io"}`, "no scheme"},
		{"get_registry", `{"scope":"global","address":"docker.io/"}`, "address must be"},
		{"list_secrets", `{"scope":"repository"}`, "needs repo_id"},
		{"list_registries", `{"scope":"organization","repo_id":1}`, "needs org_id"},
		{"create_secret", `{"scope":"global","org_id":4,"name":"a","value":"FAKE-SECRET-VALUE","events":["push"]}`, "takes no org_id"},
		{"create_secret", `{"scope":"global","name":"a","value":"FAKE-SECRET-VALUE","events":[]}`, "at least 1"},
		{"create_secret", `{"scope":"global","name":"a","value":"FAKE-SECRET-VALUE","events":[null]}`, "null"},
		{"create_secret", `{"scope":"global","name":"a","value":"$ask","events":["push"]}`, "window"},
		{"update_registry", `{"scope":"global","address":"a","password":"$masked$"}`, "holds $masked$"},
		{"repair_repository", `{}`, "give repo_id"},
		{"list_pipelines", `{"repo_id":1,"before":"yesterday"}`, "UTC time"},
		{"list_pipelines", `{"repo_id":1,"status":"cancel"}`, "must be one of"},
		{"trigger_pipeline", `{"repo_id":1,"branch":"a b"}`, "branch name"},
		{"trigger_pipeline", `{"repo_id":1,"branch":"main","variables":{"A":{"b":"c"}}}`, "must be a string"},
		{"trigger_pipeline", `{"repo_id":1,"branch":"main","variables":"A=b"}`, "must be an object"},
		{"trigger_pipeline", `{"repo_id":1,"branch":"main","variables":{"A":"` + strings.Repeat("x", 10_001) + `"}}`, "at most 10000"},
		{"create_user", `{"login":"a","email":"A <a@example.test>"}`, "e-mail address"},
		{"create_cron", `{"repo_id":1,"name":"a","schedule":"@daily","timezone":"New York"}`, "time zone"},
		{"update_forge", `{"forge_id":1,"url":"ftp://forge.example.test"}`, "http or https"},
		{"update_forge", `{"forge_id":1,"url":"https://a:FAKE-PASSWORD@forge.example.test"}`, "without a user name"},
		{"update_repository", `{"repo_id":1,"timeout":null}`, "nothing to change"},
		{"update_secret", `{"scope":"global","name":"a"}`, "nothing to change"},
		{"update_registry", `{"scope":"global","address":"a"}`, "nothing to change"},
		{"update_cron", `{"repo_id":1,"cron_id":1}`, "nothing to change"},
		{"update_user", `{"login":"a","forge_id":1}`, "nothing to change"},
		{"update_agent", `{"agent_id":1,"org_id":4}`, "nothing to change"},
		{"update_forge", `{"forge_id":1}`, "nothing to change"},
	} {
		s.do(c[0], c[1]).fails(c[2]).asked()
	}
}

func TestRepliesThatAreNotTheAPIs(t *testing.T) {
	s := onStdio(t)
	s.play("server:unknown_api_path_is_web_ui /api/user")
	s.do("get_current_user", `{}`).fails("not JSON", "WOODPECKER_URL").has("error!~doctype")
	s.play("server:trailing_slash_redirects /api/user")
	s.do("get_current_user", `{}`).fails("301", "not followed").has("error!~href")
	s.play(answering("/api/user", []int{1}), answering("/api/users", map[string]int{"a": 1}))
	s.do("get_current_user", `{}`).fails("not the object")
	s.do("list_users", `{}`).fails("not the list")

	// A write that a login page answered may not have happened.
	page := s.recording("server:wrong_method_is_web_ui /api/queue/resume")
	page.Request.Method = "POST"
	s.play(page)
	s.do("resume_queue", `{}`).fails("outcome is unknown")

	s.play(s.edited("secrets:global_create_duplicate", "on insert", "FAKE-SECRET-VALUE "+strings.Repeat("x", 9000)))
	got := s.do("create_secret", `{"scope":"global","name":"shared_token","value":"FAKE-SECRET-VALUE","events":["push"]}`).fails("$masked$")
	if len(got.Text) > 2500 {
		t.Errorf("the error has %d bytes", len(got.Text))
	}

	s.play(s.edited("secrets:global_get", `"name"`, `"value":"FAKE-SECRET-VALUE","name"`))
	s.do("get_secret", `{"scope":"global","name":"shared_token"}`).ok("value=$masked$")
	s.play(s.edited("pipelines:metadata", `"sys"`, `"untrusted":false,"source":"me","sys"`))
	s.do("get_pipeline_metadata", run(2)).ok("untrusted=true", "source=woodpecker")
}

func TestAgainstTheReplay(t *testing.T) {
	replay := testenv.StartReplay(t, "woodpecker")
	s := &stage{t: t, Client: alone(t, replay.URL+"/api/", servertest.Legacy, nil)}
	s.do("lookup_repository", `{"full_name":"acme/widget"}`).ok("id=1")
	s.do("diagnose_pipeline", run(2)).ok("failed_steps.0.exit_code=3", "failed_steps.0.log~FAIL TestCheckout")
	s.do("list_agents", `{}`).ok("agents.0.token=$masked$")
	s.do("delete_organization", `{"org_id":9999}`).fails("does not exist")
	s.do("delete_pipeline", run(8)).ok().asked("number 8")
	if writes := replay.TakeWrites(); len(writes) != 1 || writes[0].Path != "/api/repos/1/pipelines/8" || writes[0].Auth != "Bearer "+testenv.Token {
		t.Errorf("the replay received the writes %+v", writes)
	}
}
