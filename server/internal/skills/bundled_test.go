package skills_test

import (
	"fmt"
	"io/fs"
	"regexp"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
	builtin "github.com/aap-mcp/aap-mcp/skills"
)

var (
	example  = regexp.MustCompile("`([a-z_.]+) (\\{(?:\"[^`]*)?\\})`")
	toolName = regexp.MustCompile("`([a-z_.]+_(?:list|retrieve|create|job|output|tool|tools))`")
	blank    = regexp.MustCompile(`\b[A-Z]{3,}\b`)
)

// The values for the blanks in the skills' calls.
var (
	inDemo = map[string]string{
		"JOB": "7", "TEMPLATE": "3", "WORKFLOW": "8", "HOST": "3", "GROUP": "1", "INVENTORY": "1", "PROJECT": "1", "CREDENTIAL": "1",
		"USER": "2", "TEAM": "1", "ORGANIZATION": "1", "DEFINITION": "1", "ENTRY": "1", "WORDS": "deploy", "HOSTNAME": "web01",
		"SINCE": time.Now().AddDate(0, 0, -2).Format(time.DateOnly),
	}
	inReplay = map[string]string{"JOB": "4", "TEMPLATE": "22", "WORKFLOW": "29", "PROJECT": "6", "CREDENTIAL": "3", "HOSTNAME": "stage01"}
)

// eachSkill visits the bundled skills as a client reads them.
func eachSkill(t *testing.T, c *servertest.Client, visit func(name, text string)) {
	entries, err := fs.ReadDir(builtin.Bundled, ".")
	must(t, err)
	equal(t, "bundled skills", len(entries), 5)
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
				for _, call := range example.FindAllStringSubmatch(text, -1) {
					arguments := blank.ReplaceAllStringFunc(call[2], func(name string) string {
						if value, ok := values[name]; ok {
							return value
						}
						return inDemo[name]
					})
					got := c.Call("call_tool", fmt.Sprintf(`{"tool_name":%q,"arguments":%s}`, call[1], arguments))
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
	failed := call("unified_jobs_list", `{"status__in":"failed,error","order_by":"-id"}`).Get("results.0.id").Raw
	call("diagnose_job", `{"id":`+failed+`}`, "web03", "port 80")
	call("hosts_activity_stream_list", `{"id":"web03","order_by":"-id"}`, "http_port: 80", "demo-operator")
	call("credentials_access_list_list", `{"id":"Production SSH","select":["username","summary_fields.direct_access"]}`, "demo-contractor", `"Admin"`)
	call("instances_list", `{}`, "worker-2", "unavailable")

	call("hosts_partial_update", `{"id":3,"variables":"ansible_host: 192.0.2.13"}`)
	dry := call("job_templates_launch_create", `{"id":3,"job_type":"check"}`).Get("id").Raw
	wet := call("job_templates_launch_create", `{"id":3,"job_type":"run","limit":"web:!web01"}`).Get("id").Raw
	call("wait_for_job", `{"id":`+dry+`}`, `"successful"`)
	call("job_output", `{"id":`+dry+`,"search":"changed: ["}`, "Write the configuration")
	call("wait_for_job", `{"id":`+wet+`}`, `"successful"`)
	equal(t, "hosts", call("jobs_job_host_summaries_list", `{"id":`+wet+`}`).Get("results.#.host_name").Raw, `["web02","web03","web04"]`)
}
