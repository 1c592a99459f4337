package skills_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

func TestReadSkill(t *testing.T) {
	// The scrubber would change the first of these, and three-byte letters straddle the pages' edges.
	text := strings.ReplaceAll(good("a"), "\n", "\r\n") + "password: example \x1b[1m <b>&"
	long := "x" + strings.Repeat("語", 25_000)
	settings := servertest.Settings("")
	settings.Skills.Path = folder(t, map[string]string{"a/SKILL.md": text, "a/long.md": long, "a/empty": "", "a/image": "\xff", "secret": "no"})
	s := servertest.Start(t, server.Options{Settings: settings, Demo: true})
	for _, route := range []string{"/mcp", "/mcp/discover", "/mcp/job_management", "/inventory_management/mcp"} {
		c := s.Connect(route, server.DemoToken)
		listed := c.Listed()["read_skill"]
		if listed == nil || !listed.Annotations.ReadOnlyHint {
			t.Fatalf("%s lists %+v", route, listed)
		}
		contains(t, listed.Description, "a: Does a.")
		contains(t, c.InitializeResult().Instructions, "skill://aap/a/SKILL.md")
		equal(t, route, c.OK("read_skill", `{"name":"a"}`), text)
	}

	c := servertest.Dial(t, s.URL+"/mcp", server.DemoToken, servertest.Legacy, nil)
	equal(t, "by URI", c.OK("read_skill", `{"name":"skill://aap/a/SKILL.md"}`), text)
	contains(t, c.OK("read_skill", `{}`), "a: Does a.", "long.md")
	contains(t, c.OK("read_skill", `{"name":"a","file":"empty"}`), "empty")
	var joined string
	for page := 1; page <= 3; page++ {
		part := c.OK("read_skill", fmt.Sprintf(`{"name":"a","file":"long.md","page":%d}`, page))
		if page < 3 {
			var note string
			note, part, _ = strings.Cut(part, "\n")
			contains(t, note, fmt.Sprintf("page %d", page+1))
		}
		joined += part
	}
	equal(t, "the pages make the file", joined == long, true)
	c.Fails("read_skill", `{"name":"a","file":"long.md","page":4}`, "last page is 3")
	c.Fails("read_skill", `{"name":"a","file":"image"}`, "not text")
	c.Fails("read_skill", `{"name":"a","file":"../secret"}`, "no such file", "long.md")
	c.Fails("read_skill", `{"name":"b"}`, "no skill")

	settings.Skills.Disabled = []string{"a"}
	must(t, s.Apply(settings, server.Tokens{}))
	c.Fails("read_skill", `{"name":"a"}`, "no skill")
	equal(t, "status", s.Status().Skills[0].Disabled, true)

	settings.Skills.Path += "-absent"
	must(t, s.Apply(settings, server.Tokens{}))
	equal(t, "listed while off", c.Listed()["read_skill"], nil)
	contains(t, s.Status().SkillsErr, "skills_path")
	c.OK("me_list", `{}`)
}
