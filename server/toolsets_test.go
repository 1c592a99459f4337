package server_test

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

func names(c *servertest.Client) string {
	return strings.Join(slices.Sorted(maps.Keys(c.Listed())), " ")
}

func TestWritesOff(t *testing.T) {
	client := startDemo(t, func(o *server.Options) { o.Settings.AllowWrites = false }).Connect("/mcp", server.DemoToken)
	for name, tool := range client.Listed() {
		if !tool.Annotations.ReadOnlyHint {
			t.Errorf("%s is listed, and is no read", name)
		}
	}
	client.Fails("job_templates_launch_create", `{"id":1}`, "writes are off")
	client.Fails("hosts_destroy", `{"id":1}`, "writes are off")
	client.Fails("call_tool", `{"tool_name":"hosts_create","arguments":{}}`, "writes are off")
}

func TestListedOnDemandAndOff(t *testing.T) {
	s := startDemo(t, nil)
	client := s.Connect("/mcp", server.DemoToken)
	if listed := client.Listed(); listed["call_tool"].Annotations.ReadOnlyHint || listed["job_templates_launch_create"].Annotations.ReadOnlyHint {
		t.Error("a tool that can write says that it only reads")
	}
	client.OK("call_tool", `{"tool_name":"credential_types_list"}`)
	client.OK("call_tool", `{"toolset_name":"security_compliance","tool_name":"credential_types_list","arguments":"{\"page\":1}"}`)
	client.Fails("call_tool", `{"toolset_name":"job_management","tool_name":"credential_types_list"}`, "not in the toolset")
	client.Fails("call_tool", `{"tool_name":"credential_types_list","arguments":{"page":"x"}}`, "page must be a number")
	client.Fails("call_tool", `{"tool_name":"call_tool"}`, "cannot run itself")
	client.Fails("jobs_lst", `{}`, `did you mean "jobs_list"`)
	for _, call := range [][2]string{
		{"projects_destroy", `{"id":1}`}, {"call_tool", `{"tool_name":"projects_destroy","arguments":{"id":1}}`}, {"discover", `{"tool_name":"projects_destroy"}`},
	} {
		client.Fails(call[0], call[1], "switched off")
	}
	client.Fails("projects_destroy", `{"id":1}`, "toolset", "everything")
	found := client.OK("search_tools", `{"query":"delete a project"}`)
	if !strings.Contains(found, "projects_destroy") || !strings.Contains(found, "everything") {
		t.Errorf("search does not name the tool that is off, with its toolset: %s", found)
	}

	confined := s.Connect("/mcp/inventory_management", server.DemoToken)
	confined.OK("hosts_list", `{}`)
	confined.Fails("jobs_list", `{}`, "no toolset of this endpoint")
	confined.Fails("call_tool", `{"tool_name":"jobs_list"}`, "no toolset of this endpoint")
}

func TestOnDemandToolAnswersByName(t *testing.T) {
	s := startDemo(t, nil)
	for _, path := range []string{"/mcp", "/mcp/all"} {
		client := s.Connect(path, server.DemoToken)
		if client.Listed()["credential_types_list"] != nil {
			t.Fatal("this test needs a tool that is not listed")
		}
		byName := client.OK("credential_types_list", `{}`)
		if relayed := client.OK("call_tool", `{"tool_name":"credential_types_list"}`); byName != relayed {
			t.Errorf("by name: %s\nthrough call_tool: %s", byName, relayed)
		}
		client.Fails("projects_destroy", `{"id":1}`, "switched off")
	}
	for _, path := range []string{"/mcp/essentials", "/mcp/discover"} {
		s.Connect(path, server.DemoToken).Fails("credential_types_list", `{}`, "through call_tool")
	}
}

func TestDiscover(t *testing.T) {
	client := startDemo(t, nil).Connect("/mcp/discover", server.DemoToken)
	row := gjson.Get(client.OK("discover", `{}`), `#(name=="job_management")`)
	definitions := gjson.Parse(client.OK("discover", `{"toolset_name":"job_management"}`))
	if row.Get("endpoint").Str != "/mcp/job_management" || row.Get("tool_count").Int() != definitions.Get("#").Int() || !definitions.Get("0.inputSchema").Exists() {
		t.Errorf("the row %s does not describe %.200s", row, definitions)
	}
	if one := client.OK("discover", `{"tool_name":"credentials_create"}`); !gjson.Get(one, "inputSchema.properties").IsObject() || strings.Contains(one, "$masked$") {
		t.Errorf("one tool: %s", one)
	}
	client.Fails("discover", `{"toolset_name":"all"}`, "not a toolset")
	client.Fails("discover", `{"toolset_name":"nope"}`, "job_management")
}

func TestOnlyListedToolsRenameEachOther(t *testing.T) {
	gateway := testenv.StartReplay(t, "gateway")
	const long = "ansible_content_collections_index_versions_get_distro_base_pa"
	settings := servertest.Settings(gateway.URL)
	settings.Toolsets = []config.Toolset{
		{Name: "a", Tools: []config.ToolName{{Name: "gateway.users_list"}}},
		{Name: "b", Tools: []config.ToolName{{Name: "controller.users_list"}}},
		{Name: "c", Tools: []config.ToolName{{Name: "galaxy." + long}}},
		{Name: "empty"},
	}
	settings.ToolsetModes = map[string]config.Mode{"c": config.OnDemand}
	s := servertest.Start(t, server.Options{Settings: settings})
	client := s.Connect("/mcp", testenv.Token)
	// On a busy machine the first load runs out of time, and the rest of the documents come later.
	galaxy := s.Connect("/mcp/c", testenv.Token)
	eventually(t, "galaxy is loaded", func() bool { return names(galaxy) != "" })
	if got := names(client); got != "call_tool controller-users_list discover gateway-users_list search_tools" {
		t.Errorf("both listed: %s", got)
	}
	client.Fails("users_list", `{}`, "several tools")

	settings.ToolsetModes = map[string]config.Mode{"b": config.OnDemand, "c": config.OnDemand}
	_ = s.Apply(settings, server.Tokens{})
	if got := names(client); got != "call_tool discover search_tools users_list" {
		t.Errorf("one on demand: %s", got)
	}
	gateway.Take()
	client.OK("users_list", `{}`)
	client.OK("call_tool", `{"tool_name":"controller-users_list"}`)
	s.Connect("/mcp/b", testenv.Token).OK("users_list", `{}`)
	var paths []string
	for _, request := range gateway.Take() {
		if strings.HasSuffix(request.Path, "/users/") {
			paths = append(paths, request.Path)
		}
	}
	if want := []string{"/api/gateway/v1/users/", "/api/controller/v2/users/", "/api/controller/v2/users/"}; !slices.Equal(paths, want) {
		t.Errorf("requests went to %v", paths)
	}

	short := names(galaxy)
	if len(short) != 54 {
		t.Errorf("%s is listed as %s", long, short)
	}
	galaxy.Fails(short, `{}`, "missing argument")
	galaxy.Fails(long, `{}`, "missing argument")
	if got := names(s.Connect("/mcp/empty", testenv.Token)); got != "" {
		t.Errorf("an empty toolset lists %s", got)
	}
}

func TestUnknownToolNameIsReported(t *testing.T) {
	var log bytes.Buffer
	s := startDemo(t, func(o *server.Options) {
		o.Logger = slog.New(slog.NewTextHandler(&log, nil))
		o.Settings.Toolsets = []config.Toolset{{Name: "mine", Tools: []config.ToolName{
			{Name: "controller.job_list", Line: 7}, {Name: "Controller.Hosts_List"}, {Name: "controller.jobs_read"}, {Name: "eda.users_list"},
		}}}
	})
	if got := names(s.Connect("/mcp", server.DemoToken)); got != "hosts_list jobs_retrieve" {
		t.Errorf("listed: %s", got)
	}
	warnings := s.Status().Warnings
	s.Close()
	if len(warnings) != 1 || !strings.Contains(warnings[0], "line 7") || !strings.Contains(warnings[0], `"controller.jobs_list"`) || !strings.Contains(log.String(), "line 7") {
		t.Errorf("warnings %q, log %s", warnings, &log)
	}
}

func TestSwitchesActAtOnce(t *testing.T) {
	for _, generation := range generations {
		s := startDemo(t, nil)
		changed := make(chan bool, 10)
		client := servertest.Dial(t, s.URL+"/mcp", servertest.Key, generation, &mcp.ClientOptions{
			ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changed <- true },
		})
		client.OK("jobs_list", `{}`)
		settings := servertest.Settings("")
		eventually(t, "list_changed in "+generation, func() bool {
			// The client opens its stream in the background, so one notice may come too early.
			settings.AllowWrites = !settings.AllowWrites
			_ = s.Apply(settings, server.Tokens{})
			client.OK("jobs_list", `{}`)
			return len(changed) > 0
		})
		settings.ToolsetModes = map[string]config.Mode{"essentials": config.Off}
		_ = s.Apply(settings, server.Tokens{})
		client.Fails("jobs_list", `{}`, "switched off")
	}
}

func TestStatus(t *testing.T) {
	awx := testenv.StartReplay(t, "awx")
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	status := server.Inspect(t.Context(), servertest.Settings(awx.URL), server.Tokens{AAP: testenv.Token})
	if status.AAP.State != server.Connected || status.AAP.User != "admin" || status.AAP.Version != "AWX 24.6.1" || status.Services[0].Tools == 0 || !status.Services[1].Absent {
		t.Errorf("status: %+v %+v", status.AAP, status.Services)
	}
	if set := status.Toolsets[0]; set.Name != "essentials" || set.Mode != config.Listed || len(set.Tools) > 40 || set.Bytes == 0 {
		t.Errorf("the first toolset is %s, %s, with %d tools", set.Name, set.Mode, len(set.Tools))
	}
	for token, want := range map[string]server.State{"": server.NoToken, "wrong": server.Rejected, servertest.Key: server.Rejected} {
		if got := server.CheckAAP(t.Context(), servertest.Settings(awx.URL), token); got.State != want {
			t.Errorf("token %q: %+v", token, got)
		}
	}
	pasted := servertest.Start(t, server.Options{Settings: servertest.Settings(awx.URL), Tokens: server.Tokens{AAP: servertest.Key}})
	pasted.Connect("/mcp", servertest.Key).Fails("jobs_list", `{}`, "no AAP token")
	if seen, _ := json.Marshal(awx.Take()); bytes.Contains(seen, []byte(server.KeyPrefix)) {
		t.Error("a client key went upstream")
	}
}
