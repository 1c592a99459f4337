package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Started with the command's name, the test binary is the program.
func init() {
	if len(os.Args) == 2 && os.Args[1] == "woodpecker" {
		main()
		os.Exit(0)
	}
}

func woodpeckerProcess(t *testing.T, env ...string) *exec.Cmd {
	cmd, home := exec.Command(os.Args[0], "woodpecker"), t.TempDir()
	cmd.Env = append([]string{"HOME=" + home, "XDG_CONFIG_HOME=" + home, "AppData=" + home, "GORACE=atexit_sleep_ms=0"}, env...)
	return cmd
}

func woodpeckerSession(t *testing.T, options *mcp.ClientOptions, env ...string) *mcp.ClientSession {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, options).Connect(t.Context(), &mcp.CommandTransport{Command: woodpeckerProcess(t, env...)}, nil)
	if err != nil {
		t.Fatalf("%v: %v", env, err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func wantWoodpeckerReply(t *testing.T, session *mcp.ClientSession, name, want string) {
	t.Helper()
	var got string
	if result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name}); err != nil {
		got = err.Error()
	} else {
		got = result.Content[0].(*mcp.TextContent).Text
	}
	if !strings.Contains(got, want) {
		t.Errorf("%s gave %s, want %q in it", name, got, want)
	}
}

func TestWoodpeckerChoosesItsTools(t *testing.T) {
	const allow, deny, readOnly = "WOODPECKER_ALLOW_TOOLS=", "WOODPECKER_DENY_TOOLS=", "WOODPECKER_READ_ONLY="
	for _, c := range []struct {
		env   []string
		count int
		names string
	}{
		{env: nil, count: 73},
		{env: []string{allow + " , ", deny, readOnly + "false"}, count: 73},
		{env: []string{readOnly + " Yes\r"}, count: 36},
		{env: []string{deny + "delete_*,pause_queue"}, count: 61},
		{env: []string{allow + "essential"}, names: "cancel_pipeline get_pipeline get_repository get_step_logs list_pipelines list_repositories restart_pipeline trigger_pipeline"},
		{env: []string{allow + "essential", readOnly + "1"}, names: "get_pipeline get_repository get_step_logs list_pipelines list_repositories"},
		{env: []string{allow + " GET_Pipeline* , diagnose_pipeline", deny + "get_pipeline_*"}, names: "diagnose_pipeline get_pipeline"},
		{env: []string{allow + "delete_*,get_cron", deny + "run_cron", readOnly + "true"}, names: "get_cron"},
	} {
		session := woodpeckerSession(t, nil, c.env...)
		var names []string
		for tool, err := range session.Tools(t.Context(), nil) {
			if err != nil {
				t.Fatal(err)
			}
			names = append(names, tool.Name)
		}
		if slices.Sort(names); len(names) != c.count && strings.Join(names, " ") != c.names || len(names) == 0 {
			t.Errorf("%q lists %d tools: %v", c.env, len(names), names)
		}
		if slices.Contains(names, "pause_queue") {
			wantWoodpeckerReply(t, session, "get_server_info", "Set WOODPECKER_URL")
		} else {
			wantWoodpeckerReply(t, session, "pause_queue", "nknown tool")
		}
	}
}

func TestWoodpeckerStartUpMessages(t *testing.T) {
	const pasted = "eyJhbGciOiJIUzI1NiJ9.hunter2"
	for _, c := range []struct {
		env, want string
		starts    bool
	}{
		{"WOODPECKER_ALLOW_TOOLS=get_pipline", `"get_pipline", which matches no tool`, false},
		{"WOODPECKER_DENY_TOOLS=essential", "WOODPECKER_DENY_TOOLS has", false},
		{"WOODPECKER_ALLOW_TOOLS=*_pipeline", "may only end an entry", false},
		{"WOODPECKER_ALLOW_TOOLS=" + pasted, "an entry of 28 characters", false},
		{"WOODPECKER_ALLOW_TOOLS=run_cron,get_cron WOODPECKER_READ_ONLY=true", "write tool run_cron", false},
		{"WOODPECKER_DENY_TOOLS=*", "leave no tool", false},
		{`WOODPECKER_READ_ONLY="true"`, "without quotes", false},
		{"ELICITATION=no", "true or false", false},
		{"WOODPECKER_URL=" + pasted, "http or https address", false},
		{"WOODPECKER_URL=https://me:hunter2@ci.example.test", "must not hold a user name", false},
		{"WOODPECKER_URL=http://ci.example.test WOODPECKER_TOKEN=" + pasted, "unencrypted", true},
		{"WOODPECKER_ALLOW_TOOLS=run_*,get_cron WOODPECKER_READ_ONLY=true", "matches only write tools", true},
		{"ELICITATION=False", "no person is asked", true},
	} {
		out, err := woodpeckerProcess(t, strings.Fields(c.env)...).CombinedOutput()
		if (err == nil) != c.starts || !strings.Contains(string(out), c.want) || strings.Contains(string(out), "hunter2") {
			t.Errorf("%s ended with %v: %s", c.env, err, out)
		}
	}
}

func TestWoodpeckerConnectsAsItsVariablesSay(t *testing.T) {
	ci := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"login":"%s as %v"}`, r.URL, r.Header.Get("Authorization") == "Bearer a-token")
	}))
	defer ci.Close()
	url, token, insecure := "WOODPECKER_URL="+ci.URL+"/ci/api/?a=b#c", "WOODPECKER_TOKEN=a-token\n", "WOODPECKER_INSECURE_TLS=true"
	accepting := &mcp.ClientOptions{ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": true}}, nil
	}}

	session := woodpeckerSession(t, accepting, url, token, insecure)
	wantWoodpeckerReply(t, session, "get_current_user", "/ci/api/user as true")
	wantWoodpeckerReply(t, session, "pause_queue", "The queue is paused")
	wantWoodpeckerReply(t, woodpeckerSession(t, accepting, url, token, insecure, "ELICITATION=false"), "pause_queue", `"confirm_token":`)
	wantWoodpeckerReply(t, woodpeckerSession(t, nil, url, token, "WOODPECKER_INSECURE_TLS=1"), "get_current_user", "not trusted")

	session = woodpeckerSession(t, nil, url, insecure)
	wantWoodpeckerReply(t, session, "get_server_info", "/ci/version as false")
	wantWoodpeckerReply(t, session, "get_current_user", "WOODPECKER_TOKEN")
}
