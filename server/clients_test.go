package server_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// These tests hold what Claude Code, Codex and Gemini CLI need of a server.
// packaging/clients.sh runs the clients themselves.

func TestDefaultListIsSmall(t *testing.T) {
	for name, change := range map[string]func(*server.Options){
		"the tray": func(o *server.Options) { o.Approver = &servertest.Window{} },
		"serve": func(o *server.Options) {
			o.Settings.Skills.Path = "../skills"
			o.Settings.Confirm = config.ConfirmWrites // so that each write has confirm_token
		},
	} {
		listed := startDemo(t, change).Connect("/mcp", server.DemoToken).Listed()
		data, err := json.Marshal(listed)
		if err != nil {
			t.Fatal(err)
		}
		t.Logf("%s lists %d tools in %d bytes", name, len(listed), len(data))
		if len(listed) > 40 || len(data) > 20_000 {
			t.Errorf("%s is over the limit of 40 tools and 20 kB", name)
		}
		for _, want := range []string{"jobs_list", "jobs_retrieve", "job_templates_launch_create", "read_skill"} {
			if listed[want] == nil {
				t.Errorf("%s does not list %s", name, want)
			}
		}
	}
}

func TestEditToolsAreReachableByDefault(t *testing.T) {
	client := startDemo(t, nil).Connect("/mcp", server.DemoToken)
	for _, kind := range []string{"hosts", "groups", "inventories", "job_templates", "workflow_job_templates"} {
		first := gjson.Get(client.OK(kind+"_list", `{}`), "results.0.id").Raw
		client.OK(kind+"_partial_update", `{"id":`+first+`,"description":"edited"}`)
	}
}

func TestMainToolsAreFoundByTheProductsNames(t *testing.T) {
	client := startDemo(t, nil).Connect("/mcp", server.DemoToken)
	listed := client.Listed()
	for _, word := range []string{"Ansible", "AWX", "AAP"} {
		for _, name := range []string{
			"jobs_list", "diagnose_job", "job_templates_list", "job_templates_launch_create", "hosts_list", "search_tools",
		} {
			if !strings.Contains(listed[name].Description, word) {
				t.Errorf("%s does not say %s: %s", name, word, listed[name].Description)
			}
		}
		if found := client.OK("search_tools", `{"query":"`+word+`"}`); !strings.Contains(found, `"jobs_list"`) {
			t.Errorf("a search for %s gave %s", word, found)
		}
	}
}

// checkLikeGemini holds arguments against a listed schema, as Gemini CLI does before it sends them.
func checkLikeGemini(t *testing.T, listed *mcp.Tool, arguments string) {
	t.Helper()
	var schema jsonschema.Schema
	var values any
	data, err := json.Marshal(listed.InputSchema)
	if err != nil || json.Unmarshal(data, &schema) != nil || json.Unmarshal([]byte(arguments), &values) != nil {
		t.Fatalf("cannot read %s or %s", data, arguments)
	}
	resolved, err := schema.Resolve(nil)
	if err == nil {
		err = resolved.Validate(values)
	}
	if err != nil {
		t.Errorf("%s %s does not fit its schema: %v", listed.Name, arguments, err)
	}
}

func TestAnIDPassesAsANumberOrAName(t *testing.T) {
	client := startDemo(t, func(o *server.Options) {
		o.Approver = &servertest.Window{}
		o.Settings.ToolsetModes = map[string]config.Mode{"hosts_and_groups": config.Listed, "access_review": config.Listed}
	}).Connect("/mcp", servertest.Key)
	listed := client.Listed()
	for _, call := range [][2]string{
		{"jobs_retrieve", `{"id":4}`},
		{"jobs_retrieve", `{"id":"4"}`},
		{"hosts_retrieve", `{"id":"web01"}`},
		{"hosts_list", `{"inventory":1}`},
		{"hosts_list", `{"inventory":"Production"}`},
		{"role_user_assignments_list", `{"object_id":1}`},
		{"groups_hosts_create", `{"id":1,"requestBody":{"id":3}}`},
		{"groups_hosts_create", `{"id":1,"requestBody":{"id":"web01"}}`},
		{"job_templates_partial_update", `{"id":3,"requestBody":{"inventory":1}}`},
		{"job_templates_partial_update", `{"id":3,"requestBody":{"inventory":"Production"}}`},
	} {
		name, arguments := call[0], call[1]
		whole := gjson.Get(client.OK("discover", `{"tool_name":"`+name+`"}`), "inputSchema")
		checkLikeGemini(t, &mcp.Tool{Name: name, InputSchema: whole.Value()}, arguments)
		if listed[name] != nil {
			checkLikeGemini(t, listed[name], arguments)
		}
		client.OK("call_tool", `{"tool_name":"`+name+`","arguments":`+arguments+`}`)
	}
	checkLikeGemini(t, listed["job_templates_launch_create"],
		`{"id":3,"requestBody":{"inventory":"Production","credentials":[1,"Deploy key"]}}`)
}

func TestGeminisOwnArgumentIsDropped(t *testing.T) {
	client := startDemo(t, nil).Connect("/mcp", server.DemoToken)
	hosts := client.OK("hosts_list", `{}`)
	for _, call := range [][2]string{
		{"hosts_list", `{"wait_for_previous":true}`},
		{"call_tool", `{"tool_name":"hosts_list","wait_for_previous":false}`},
		{"call_tool", `{"tool_name":"hosts_list","arguments":{"wait_for_previous":true}}`},
		{"call_tool", `{"tool_name":"hosts_list","arguments":"{\"wait_for_previous\":true}"}`},
	} {
		if got := client.OK(call[0], call[1]); got != hosts {
			t.Errorf("%s %s gave %s", call[0], call[1], got)
		}
	}
	client.OK("diagnose_job", `{"id":4,"wait_for_previous":true}`)
	client.OK("search_tools", `{"query":"hosts","wait_for_previous":true}`)

	// Deeper down, the name is the user's own.
	edited := client.OK("call_tool", `{"tool_name":"hosts_partial_update","arguments":
		{"id":1,"wait_for_previous":true,"variables":{"wait_for_previous":"kept"}}}`)
	if !strings.Contains(client.OK("hosts_retrieve", `{"id":1}`), "kept") {
		t.Errorf("the variable was lost: %s", edited)
	}
}

func TestGeminisOwnArgumentIsNoPartOfAnApproval(t *testing.T) {
	client := startDemo(t, func(o *server.Options) { o.Settings.Confirm = config.ConfirmWrites }).
		Connect("/mcp", server.DemoToken)
	asked := client.Call("jobs_relaunch_create", `{"id":4,"wait_for_previous":true}`).Text
	token := gjson.Get(asked, "confirm_token").Str
	if token == "" {
		t.Fatalf("no token in %s", asked)
	}
	client.OK("jobs_relaunch_create", `{"id":4,"wait_for_previous":false,"confirm_token":"`+token+`"}`)
}

func TestOnDemandReadsHaveAReadOnlyWay(t *testing.T) {
	window := &servertest.Window{Answer: func(_ context.Context, r approval.Request) approval.Decision {
		t.Errorf("the window was asked about %s", r.Tool)
		return approval.Decision{}
	}}
	s := startDemo(t, func(o *server.Options) { o.Approver = window })
	client := s.Connect("/mcp", servertest.Key)
	listed := client.Listed()["call_read_tool"]
	if listed == nil || !listed.Annotations.ReadOnlyHint {
		t.Fatalf("listed as %+v", listed)
	}
	if found := client.OK("search_tools", `{"query":"credential types"}`); !strings.Contains(found, "call_read_tool") {
		t.Errorf("a search does not point to it: %s", found)
	}
	got := client.OK("call_read_tool", `{"tool_name":"credential_types_list","arguments":{"page_size":1}}`)
	if gjson.Get(got, "results.#").Int() != 1 {
		t.Errorf("got %s", got)
	}

	client.Fails("call_read_tool", `{"tool_name":"jobs_relaunch_create","arguments":{"id":4}}`, "only reads", "call_tool")
	client.Fails("call_read_tool", `{"tool_name":"call_tool","arguments":{"tool_name":"jobs_relaunch_create"}}`)
	client.Fails("call_read_tool", `{"tool_name":"call_read_tool"}`, "cannot run itself")
	s.Connect("/mcp/job_management", servertest.Key).
		Fails("call_read_tool", `{"tool_name":"credential_types_list"}`, "no toolset of this endpoint")

	// With writes off, call_tool is marked read-only itself, and one such tool is enough.
	settings := servertest.Settings("")
	settings.AllowWrites = false
	settings.ToolsetModes = map[string]config.Mode{"history": config.Off}
	if err := s.Apply(settings, server.Tokens{}); err != nil {
		t.Fatal(err)
	}
	if now := client.Listed(); now["call_read_tool"] != nil || !now["call_tool"].Annotations.ReadOnlyHint {
		t.Errorf("with writes off: %+v and %+v", now["call_read_tool"], now["call_tool"])
	}
	client.OK("call_read_tool", `{"tool_name":"credential_types_list"}`) // Codex keeps its first list
	client.Fails("call_read_tool", `{"tool_name":"jobs_credentials_list","arguments":{"id":4}}`, "switched off")
}
