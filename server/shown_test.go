package server_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// The window shows a secret that could be a command. Each piece of these has a
// tilde, and nothing else in a record has.
func TestASecretThatTheWindowShowsIsInNoRecord(t *testing.T) {
	for name, secret := range map[string]string{
		"plain":    "~salt & ~pepper 42~",
		"quotes":   `~it's "~a" & b c~`,
		"escapes":  `~a\n <~b>; \u0026 ~`,
		"lines":    "~a; b c\n~\n  ~d | e f\n~the last line",
		"template": "{{ '~a' }}~",
		"short":    "; ~",
		"long":     strings.Repeat("~a & b", 1000) + "~end",
	} {
		t.Run(name, func(t *testing.T) {
			window := &servertest.Window{Answer: func(context.Context, approval.Request) approval.Decision {
				return approval.Decision{Allow: true, Grant: true}
			}}
			s := demoWithWindow(t, window, "controller.hosts_partial_update")
			client := s.Connect("/mcp", servertest.Key)
			quoted := scrub.Quote(secret)
			for _, variables := range []string{
				fmt.Sprintf("db_password: %s\napp:\n  api_token: %[1]s\nport: 1", quoted), // new
				"db_password: $masked$\napp:\n  api_token: $masked$\nport: 2",             // unchanged beside an edit
				"db_password: another-one\napp:\n  api_token: $masked$\nport: 2",          // the old value
				"port: 3", // dropped with the object that holds it
			} {
				client.OK("hosts_partial_update", setVariables(variables))
			}

			if asked, _ := window.Take(); !strings.Contains(fmt.Sprint(asked), "~") {
				t.Errorf("the window did not show the secret, so this test shows nothing: %+v", asked)
			}
			kept := auditText(t, s) + fmt.Sprint(s.Status().Grants)
			if at := strings.Index(kept, "~"); at >= 0 {
				t.Errorf("the secret is kept in %s", kept[max(0, at-150):min(len(kept), at+100)])
			}
		})
	}
}

func TestNoPreviewOfARunLeavesASecretInARecord(t *testing.T) {
	quoted := scrub.Quote("~it's \"~a\" & b c~ # ~d\n~second; line e")
	stored := fmt.Sprintf("db_password: %s\nusers:\n  - {login: a, password: %[1]s}", quoted)
	const template = `"id":"Deploy to staging"`
	const command = `report --password "~a & ~b c" --weekly`
	calls := []struct{ tool, arguments string }{
		{"job_templates_partial_update", fmt.Sprintf(`{%s,"extra_vars":%q}`, template, stored)},
		{"job_templates_launch_create", `{` + template + `,"extra_vars":{"db_password":"another-one"}}`},
		{"job_templates_launch_create", `{` + template + `}`},
		{"ad_hoc_commands_create", fmt.Sprintf(`{"inventory":2,"credential":2,"module_name":"shell","module_args":%q}`, command)},
	}
	settings := servertest.Settings("",
		"controller.job_templates_partial_update", "controller.job_templates_launch_create", "controller.ad_hoc_commands_create")

	for _, showNames := range [][]string{nil, {"*password"}} {
		settings.ShowNames = showNames
		window := &servertest.Window{}
		s := servertest.Start(t, server.Options{Demo: true, Settings: settings, Approver: window})
		client := s.Connect("/mcp", servertest.Key)
		for _, call := range calls {
			before := len(auditText(t, s))
			client.OK(call.tool, call.arguments)
			if asked, _ := window.Take(); !strings.Contains(fmt.Sprint(asked), "~") {
				t.Errorf("the window did not show the secret for %s: %+v", call.tool, asked)
			}
			if added := auditText(t, s)[before:]; strings.Contains(added, "~") {
				t.Errorf("with show_names %q, %s left the secret in %s", showNames, call.tool, added)
			}
		}
		if !strings.Contains(auditText(t, s), "--weekly") {
			t.Error("the log does not say which command was run")
		}
	}
}
