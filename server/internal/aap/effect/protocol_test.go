package effect_test

import (
	"context"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

// connect puts a real server in front of a. With no window it is headless.
func connect(t testing.TB, a *aap, window *servertest.Window, tools ...string) (*servertest.Server, *servertest.Client) {
	for i := range tools {
		tools[i] = "controller." + tools[i]
	}
	options, bearer := server.Options{Settings: servertest.Settings(a.session.Base, tools...)}, testenv.Token
	for i, service := range options.Settings.Services {
		options.Settings.Services[i].Enabled = service.Name == "controller"
	}
	if window != nil {
		options.Approver, options.Tokens.AAP, bearer = window, testenv.Token, servertest.Key
	}
	s := servertest.Start(t, options)
	return s, s.Connect("/mcp", bearer)
}

func (a *aap) writes() string {
	var writes []string
	for _, request := range a.take() {
		if !strings.HasPrefix(request, "GET ") {
			writes = append(writes, request)
		}
	}
	return strings.Join(writes, "\n")
}

// Only the survey says that this answer is a password.
func TestASurveyPasswordGivenInTheChatIsNotAudited(t *testing.T) {
	a := start(t, testenv.StartReplay(t, "gateway").URL, map[string]any{
		"GET job_templates/21/survey_spec/": `{"spec":[{"variable":"env","type":"text","required":true},{"variable":"magic","type":"password"}]}`,
	})
	s, client := connect(t, a, nil, "job_templates_launch_create", "job_templates_schedules_create")
	client.Fails("job_templates_launch_create", `{"id":21,"extra_vars":{"magic":"open-sesame"}}`, "env")
	client.OK("job_templates_launch_create", `{"id":21,"extra_vars":"env: staging\nmagic: open-sesame"}`)
	client.OK("job_templates_schedules_create", `{"id":21,"name":"a","rrule":"R","extra_data":{"env":"staging","magic":"open-sesame"}}`)
	audit, _ := os.ReadFile(s.AuditFile)
	contains(t, "the audit log", string(audit), "staging", "!open-sesame")
}

func TestSecretsThroughTheProtocol(t *testing.T) {
	const secret = `FAKE-ty"ped`
	a := start(t, testenv.StartReplay(t, "awx").URL, map[string]any{"POST job_templates/8/webhook_key/": `{"webhook_key":"FAKE-minted"}`})
	window := &servertest.Window{Answer: func(_ context.Context, r approval.Request) approval.Decision {
		d := approval.Decision{Allow: true, Secrets: map[string]string{}}
		for _, field := range r.Secrets {
			d.Secrets[field.Name] = secret
		}
		return d
	}}
	s, client := connect(t, a, window, "credentials_create", "hosts_partial_update", "job_templates_launch_create", "job_templates_webhook_key_create")

	// The replay echoes what it is sent.
	for _, c := range []struct{ tool, arguments, sent string }{
		{"credentials_create", `{"name":"a","credential_type":1,"inputs":{"password":"$ask"}}`, `"password":"FAKE-ty\"ped"`},
		{"hosts_partial_update", `{"id":2,"variables":{"db_password":"$ask"}}`, `FAKE-ty\\\"ped`},
		{"hosts_partial_update", `{"id":1,"variables":"ansible_become_password: $masked$\nport: 1"}`, "FAKE-host-secret"},
		{"job_templates_launch_create", `{"id":23}`, `{"credential_passwords":{"ssh_password":"FAKE-ty\"ped"}}`},
		{"job_templates_launch_create", `{"id":21,"extra_vars":{"env":"staging","db_password":"$ask"}}`, "FAKE-ty"},
	} {
		contains(t, c.arguments+": the result", client.OK(c.tool, c.arguments), "!FAKE-")
		contains(t, c.arguments+": the request", a.writes(), c.sent, "!$ask", "!$masked$")
	}
	contains(t, "minting", client.OK("job_templates_webhook_key_create", `{"id":8}`), "shown to the user", "!FAKE-")

	asked, revealed := window.Take()
	contains(t, "the window", asJSON(asked), "Rotate passwords", "!FAKE-")
	if len(revealed) != 1 || revealed[0].Value != "FAKE-minted" {
		t.Errorf("revealed %v", revealed)
	}
	audit, err := os.ReadFile(s.AuditFile)
	if err != nil {
		t.Fatal(err)
	}
	contains(t, "the audit log", string(audit), "Rotate passwords", "!FAKE-")
}

func TestAHostAddedBeforeAllowAsksAgain(t *testing.T) {
	a := start(t, "", map[string]any{
		"GET me/":                     list(`{"username":"admin"}`),
		"GET job_templates/8/launch/": `{"defaults":{"inventory":{"id":2}}}`,
		"GET inventories/2/script/":   fleet(2, "old"),
	})
	var questions atomic.Int32
	window := &servertest.Window{Answer: func(context.Context, approval.Request) approval.Decision {
		a.set("GET inventories/2/script/", fleet(3, "new"))
		return approval.Decision{Allow: questions.Add(1) == 1}
	}}
	_, client := connect(t, a, window, "job_templates_launch_create")
	client.Fails("job_templates_launch_create", `{"id":8}`, "denied")

	asked, _ := window.Take()
	if len(asked) != 2 || !asked[1].Changed || a.writes() != "" {
		t.Fatalf("asked %+v", asked)
	}
	contains(t, "the second preview", render(asked[1].Preview), "Hosts: 3 of 3")
}

func TestChecksWithNoDesktop(t *testing.T) {
	a := start(t, testenv.StartReplay(t, "gateway").URL, nil)
	_, client := connect(t, a, nil, "job_templates_launch_create", "inventories_hosts_create", "groups_hosts_create", "credentials_create", "job_templates_webhook_key_create")

	client.Fails("job_templates_launch_create", `{"id":8,"limit":"stage01"}`, "ask_limit_on_launch", "Nothing was changed")
	client.Fails("job_templates_launch_create", `{"id":21}`, "staging", "production")
	client.Fails("credentials_create", `{"name":"a","credential_type":1,"inputs":{"password":"$ask"}}`, "no window")
	client.Fails("job_templates_webhook_key_create", `{"id":8}`, "no window")
	client.Fails("groups_hosts_create", `{"id":1,"requestBody":{"id":1,"disassociate":"no"}}`, "disassociate")
	contains(t, "an empty limit", client.Fails("job_templates_launch_create", `{"id":37,"limit":""}`, "confirm_token", "whole inventory"), "!Check one host", "!stage01")
	contains(t, "a disassociation", client.Fails("inventories_hosts_create", `{"id":1,"requestBody":{"id":1,"disassociate":true}}`, "confirm_token", "host is deleted"), "!web01")
	if sent := a.writes(); sent != "" {
		t.Errorf("sent %s", sent)
	}

	client.OK("groups_hosts_create", `{"id":1,"requestBody":{"id":1,"disassociate":false}}`)
	client.OK("job_templates_launch_create", `{"id":22,"limit":"stage01","scm_branch":null}`)
	if sent := a.writes(); sent != "POST groups/1/hosts/ {\"id\":1}\nPOST job_templates/22/launch/ {\"limit\":\"stage01\"}" {
		t.Errorf("sent %s", sent)
	}
}

func TestEverydayWritesGoThrough(t *testing.T) {
	for _, layout := range []string{"awx", "gateway"} {
		a := start(t, testenv.StartReplay(t, layout).URL, nil)
		_, client := connect(t, a, &servertest.Window{}, "jobs_relaunch_create", "job_templates_launch_create", "hosts_partial_update", "job_templates_credentials_create")
		for _, c := range [][3]string{
			{"jobs_relaunch_create", `{"id":4,"hosts":"failed"}`, `POST jobs/4/relaunch/ {"hosts":"failed"}`},
			{"job_templates_launch_create", `{"id":"Rotate passwords","extra_vars":{"env":"staging","db_password":"given","batch":5}}`,
				`POST job_templates/21/launch/ {"extra_vars":{"batch":5,"db_password":"given","env":"staging"}}`},
			{"hosts_partial_update", `{"id":"web01","variables":"---\nhttp_port: 81\nansible_become_password: $masked$"}`,
				`PATCH hosts/1/ {"variables":"---\nhttp_port: 81\nansible_become_password: FAKE-host-secret"}`},
			{"job_templates_credentials_create", `{"id":22,"requestBody":{"id":"Deploy login"}}`, `POST job_templates/22/credentials/ {"id":2}`},
		} {
			client.OK(c[0], c[1])
			if sent := a.writes(); sent != c[2] {
				t.Errorf("%s: %s sent %s", layout, c[0], sent)
			}
		}
	}
}
