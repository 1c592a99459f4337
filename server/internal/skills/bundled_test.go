package skills_test

import (
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
	builtin "github.com/aap-mcp/aap-mcp/skills"
)

var (
	example  = regexp.MustCompile("`([a-z_.]+) (\\{(?:\"[^`]*)?\\})`")
	toolName = regexp.MustCompile(
		"`([a-z_.]+_(?:list|retrieve|create|job|output|tool|tools|runs|host|changes|change|update))`")
	// The replay keeps no write, lacks two filters, and has no run with a good one before it.
	demoOnly = regexp.MustCompile(`apply_changes|undo_change|host_filter|summarize_runs \{"template"|compare_runs`)
	blank    = regexp.MustCompile(`\b[A-Z]{3,}\b`)
)

// The values for the blanks in the skills' calls.
var (
	inDemo = map[string]string{
		"JOB": "7", "TEMPLATE": "3", "WORKFLOW": "8", "HOST": "3", "GROUP": "1", "INVENTORY": "1",
		"PROJECT": "1", "CREDENTIAL": "1",
		"USER": "2", "TEAM": "1", "ORGANIZATION": "1", "DEFINITION": "1", "ENTRY": "1", "WORDS": "deploy",
		"HOSTNAME": "web01", "RESUME": "web03,web04",
		"SINCE": time.Now().AddDate(0, 0, -2).Format(time.DateOnly),
	}
	inReplay = map[string]string{"JOB": "4", "TEMPLATE": "22", "WORKFLOW": "29", "PROJECT": "6", "CREDENTIAL": "3",
		"HOSTNAME": "stage01"}
)

// eachSkill visits the bundled skills as a client reads them.
func eachSkill(t *testing.T, c *servertest.Client, visit func(name, text string)) {
	entries, err := fs.ReadDir(builtin.Bundled, ".")
	must(t, err)
	equal(t, "bundled skills", len(entries), 7)
	for _, entry := range entries {
		written, err := fs.ReadFile(builtin.Bundled, entry.Name()+"/SKILL.md")
		must(t, err)
		text := c.OK("read_skill", fmt.Sprintf(`{"name":%q}`, entry.Name()))
		equal(t, entry.Name(), text, string(written))
		if len(example.FindAllString(text, -1)) < 5 {
			t.Errorf("%s has too few calls; has their form changed?", entry.Name())
		}
		references, _ := fs.Glob(builtin.Bundled, entry.Name()+"/references/*")
		for _, file := range references {
			text += c.OK("read_skill", fmt.Sprintf(`{"name":"skill://aap/%s"}`, file))
		}
		visit(entry.Name(), text)
	}
}

func tray(t *testing.T, kind string) *servertest.Client {
	ownHome(t)
	options := server.Options{Settings: servertest.Settings(""), Approver: &servertest.Window{}, Demo: kind == "demo"}
	if !options.Demo {
		options.Settings.BaseURL, options.Tokens.AAP = testenv.StartReplay(t, kind).URL, testenv.Token
	}
	return servertest.Start(t, options).Connect("/mcp", servertest.Key)
}

func TestBundledSkillsNameOnlyRealTools(t *testing.T) {
	c := tray(t, "demo")
	eachSkill(t, c, func(_, text string) {
		for _, name := range toolName.FindAllStringSubmatch(text, -1) {
			c.OK("discover", fmt.Sprintf(`{"tool_name":%q}`, name[1]))
		}
		for _, name := range regexp.MustCompile(`skill ([a-z]+-[a-z-]+)`).FindAllStringSubmatch(text, -1) {
			c.OK("read_skill", fmt.Sprintf(`{"name":%q}`, name[1]))
		}
	})
}

// The server refuses an unknown tool or argument, and the demo an unknown filter.
func TestEveryCallInTheBundledSkillsWorks(t *testing.T) {
	for kind, values := range map[string]map[string]string{"demo": nil, "awx": inReplay, "gateway": inReplay} {
		t.Run(kind, func(t *testing.T) {
			c := tray(t, kind)
			eachSkill(t, c, func(skill, text string) {
				var lastChange string
				for _, call := range example.FindAllStringSubmatch(text, -1) {
					arguments := blank.ReplaceAllStringFunc(call[2], func(name string) string {
						if name == "CHANGE" {
							return lastChange
						}
						if value, ok := values[name]; ok {
							return value
						}
						return inDemo[name]
					})
					if kind != "demo" && demoOnly.MatchString(call[0]) {
						continue
					}
					got := c.Call("call_tool", fmt.Sprintf(`{"tool_name":%q,"arguments":%s}`, call[1], arguments))
					if call[1] == "apply_changes" {
						lastChange = gjson.Get(got.Text, "change_id").Str
					}
					status := gjson.Get(got.Text, "status").Int()
					unrecorded := kind != "demo" && status == 404 // the recording lacks roles and most sub-lists
					tooLate := call[1] == "jobs_cancel_create" && status == 405
					if got.IsError && !unrecorded && !tooLate {
						t.Errorf("%s: %s %s: %s", skill, call[1], arguments, got.Text)
					}
				}
			})
		})
	}
}

// The demo's failed deploy, followed through the skills to its cause, and a staged launch after the fix.
func TestTheSkillsLeadToTheAnswers(t *testing.T) {
	c := tray(t, "demo")
	call := func(name, arguments string, words ...string) gjson.Result {
		t.Helper()
		text := c.OK("call_tool", fmt.Sprintf(`{"tool_name":%q,"arguments":%s}`, name, arguments))
		contains(t, text, words...)
		return gjson.Parse(text)
	}
	failed := call("summarize_runs", `{"template":"Deploy web shop"}`, "port 80").Get("causes.0.runs.0").Raw
	call("diagnose_job", `{"id":`+failed+`}`, "web03", "port 80")
	call("hosts_activity_stream_list", `{"id":"web03","order_by":"-id"}`,
		`"field":"http_port","new":"80"`, "demo-operator")
	call("compare_runs", `{"id":`+failed+`}`, `"field":"variables.http_port","new":"80"`, "demo-operator")
	call("describe_host", `{"id":"web03"}`, `"name":"http_port","value":8080`)
	call("credentials_access_list_list", `{"id":"Production SSH","select":["username","summary_fields.direct_access"]}`,
		"demo-contractor", `"Admin"`)
	call("instances_list", `{}`, "worker-2", "unavailable")

	call("hosts_partial_update", `{"id":3,"variables":"ansible_host: 192.0.2.13"}`)
	dry := call("job_templates_launch_create", `{"id":3,"job_type":"check"}`).Get("id").Raw
	wet := call("job_templates_launch_create", `{"id":3,"job_type":"run","limit":"web:!web01"}`).Get("id").Raw
	call("wait_for_job", `{"id":`+dry+`}`, `"successful"`)
	call("job_output", `{"id":`+dry+`,"search":"changed: ["}`, "Write the configuration")
	call("wait_for_job", `{"id":`+wet+`}`, `"successful"`)
	equal(t, "hosts", call("jobs_job_host_summaries_list", `{"id":`+wet+`}`).Get("results.#.host_name").Raw,
		`["web02","web03","web04"]`)
}

func TestTheOnboardingPlanWorks(t *testing.T) {
	t.Parallel()
	settings := servertest.Settings("")
	window := &servertest.Window{Answer: func(_ context.Context, r approval.Request) approval.Decision {
		return approval.Decision{Allow: true, Secrets: map[string]string{r.Secrets[0].Name: "made-up-password"}}
	}}
	c := servertest.Start(t, server.Options{Settings: settings, Approver: window, Demo: true}).
		Connect("/mcp", servertest.Key)
	plan := regexp.MustCompile("(?s)```json\n(.*?)```").
		FindStringSubmatch(c.OK("read_skill", `{"name":"onboard-an-app"}`))[1]
	c.OK("apply_changes", strings.NewReplacer("ORGANIZATION", "1", "NOTIFIER", "1", "TEAM", "1").Replace(plan))
	contains(t, c.OK("describe_host", `{"id":"pay02"}`), `"name":"Payments"`, `"groups":["web"]`)
	contains(t, c.OK("job_templates_launch_retrieve", `{"id":"Deploy Payments"}`), "Payments login", "release")
}
