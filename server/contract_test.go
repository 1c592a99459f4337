package server_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

var update = flag.Bool("update", false, "rewrite docs/tools.md, and add what is new to testdata/released.txt")

// startEverything serves every built-in tool, as the tray app does.
func startEverything(t *testing.T, modes map[string]config.Mode) (*servertest.Server, *servertest.Client) {
	s := startDemo(t, func(o *server.Options) {
		o.Approver, o.Settings.Metrics, o.Settings.ToolsetModes = &servertest.Window{}, true, modes
		o.Settings.Woodpecker, o.Settings.Shell.Enabled = config.Woodpecker{Enabled: true, AllowWrites: true}, true
	})
	return s, s.Connect("/mcp", servertest.Key)
}

// released.txt has a line for each tool, route and metric that a release had.
// Each word of a line must stay, and a tool may not come to require more.
func TestReleasedNamesKeepWorking(t *testing.T) {
	const file = "testdata/released.txt"
	s, client := startEverything(t, map[string]config.Mode{"everything": config.OnDemand})
	now := map[string][]string{}
	describe := func(name string) {
		schema := gjson.Get(client.OK("discover", fmt.Sprintf(`{"tool_name":%q}`, name)), "inputSchema")
		var words []string
		for _, prefix := range []string{"", "requestBody."} {
			required := schema.Get("required").Raw
			for _, argument := range slices.Sorted(maps.Keys(schema.Get("properties").Map())) {
				if strings.Contains(required, `"`+argument+`"`) {
					argument += "*"
				}
				words = append(words, prefix+argument)
			}
			schema = schema.Get("properties.requestBody")
		}
		now["tool "+name] = words
	}
	describe("read_skill")
	for _, set := range s.Status().Toolsets {
		now["toolset "+set.Name] = nil
		for _, tool := range set.Tools {
			describe(tool.Name)
		}
	}
	client.OK("jobs_list", `{}`)
	client.Fails("jobs_retrieve", `{"id":987654}`)
	series := regexp.MustCompile(`(?m)^((?:mcp|http|aap|telemetry)_\w+)(?:\{(.*)\})? `)
	for _, match := range series.FindAllStringSubmatch(send(t, "GET", s.URL+"/metrics", "").body, -1) {
		now["metric "+match[1]] = strings.Fields(regexp.MustCompile(`=".*?",?`).ReplaceAllString(match[2], " "))
	}
	for _, path := range []string{"/", "/api/v1/health", "/metrics", "/mcp", "/mcp/all", "/mcp/discover", "/discover/mcp", "/mcp/essentials", "/essentials/mcp"} {
		if send(t, "POST", s.URL+path, listTools, asDemo).status == 200 {
			now["route "+path] = nil
		}
	}

	stored, _ := os.ReadFile(file)
	for line := range strings.Lines(string(stored)) {
		name, list, _ := strings.Cut(line, ":")
		have, exists := now[name]
		was := strings.Fields(list)
		if !exists {
			t.Errorf("the %s is gone", name)
		}
		for _, word := range was {
			if exists && !slices.Contains(have, word) && !slices.Contains(have, strings.TrimSuffix(word, "*")) {
				t.Errorf("the %s no longer takes %s as it did", name, word)
			}
		}
		for _, word := range have {
			if strings.HasSuffix(word, "*") && !slices.Contains(was, word) {
				t.Errorf("the %s now requires %s", name, word)
			}
		}
	}
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(now)) {
		fmt.Fprintln(&out, strings.Join(append([]string{name + ":"}, now[name]...), " "))
	}
	expectFile(t, file, out.String())
}

func expectFile(t *testing.T, file, want string) {
	t.Helper()
	if have, _ := os.ReadFile(file); string(have) == want || t.Failed() {
		return
	}
	if !*update {
		t.Fatalf("%s is out of date; run go test ./server -update", file)
	}
	if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
		t.Fatal(err)
	}
}

const toolsIntro = `# Tools

<!-- Generated from the declarations by: go test ./server -update -->

A toolset is **listed** (in the client's tool list), **on demand** (reached through ~search_tools~, ~discover~ and ~call_tool~) or **off**. The window's Tools page or ~toolset_modes~ changes that. With ~toolsets~ in the [settings](settings.md), those are listed and AAP's built-in ones are off.

On ~/mcp~, a tool that is on demand also answers a direct call by its name, unless the toolset that holds ~call_tool~ has been switched off. A tool that is off never answers. ~call_read_tool~ is a ~call_tool~ that refuses everything but reads, so that a client can run it without asking. It is listed only while ~call_tool~ can reach a write, and is not on ~/mcp/discover~. The default list has at most 40 tools and 20 kB.

An argument that holds an id takes a number or, where its description says so, an exact name. Where it takes both, its type is declared as ~["integer", "string"]~.

This page has the tools that the program carries. An AAP gateway's own OpenAPI documents add more, for the gateway, EDA, galaxy and lightspeed too. A toolset in the settings names a tool with its service: ~controller.jobs_list~, ~woodpecker.get_pipeline~, ~aap.search_tools~.

Risk is the least that a call has; [some arguments raise it](approvals.md#risks). ~discover {"tool_name": ...}~ gives a tool's arguments. While [skills](skills.md) are on, ~read_skill~ is listed as well.
`

func TestToolsPageIsCurrent(t *testing.T) {
	s, client := startEverything(t, nil)
	client.Listed() // waits for the load
	var page strings.Builder
	page.WriteString(strings.ReplaceAll(toolsIntro, "~", "`"))
	described := map[string]bool{}
	for _, set := range s.Status().Toolsets {
		fmt.Fprintf(&page, "\n## %s\n\n%s. By default: %s.\n", set.Name, strings.TrimSuffix(set.Description, "."), strings.ReplaceAll(string(set.Mode), "_", " "))
		var rows, repeats []string
		for _, tool := range set.Tools {
			if described[tool.Name] {
				repeats = append(repeats, "`"+tool.Name+"`")
				continue
			}
			described[tool.Name] = true
			rows = append(rows, fmt.Sprintf("| `%s` | %s | %s |\n", tool.Name, tool.Risk, strings.NewReplacer("|", `\|`, "\n", " ").Replace(tool.Description)))
		}
		if rows != nil {
			page.WriteString("\n| Tool | Risk | Does |\n|---|---|---|\n" + strings.Join(rows, ""))
		}
		if repeats != nil {
			page.WriteString("\nAlso, from above: " + strings.Join(repeats, ", ") + ".\n")
		}
	}
	expectFile(t, "../docs/tools.md", page.String())
}
