package runs

import (
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/runlog"
)

func TestAProjectsKeyIsNotMaskedInOutput(t *testing.T) {
	c := (&mock{
		detail: with(fields{"name": "Deploy shop", "extra_vars": "jira_project_key: shop\nteam_key: north\ndb_password: orange"}),
		output: printing("shop is up in the north\nsaid orange\n"),
	}).connect(t)
	var got runlog.Excerpt
	text := c.call("job_output", `{"id":1,"search":"shop"}`, &got)
	if got.Content != "0: shop is up in the north\n1- said $masked$\n" {
		t.Errorf("the search gave %s", text)
	}
	contains(t, c.call("diagnose_job", `{"id":1}`, new(fields)), "Deploy shop")
}

func TestASearchThatMasksMayDefeatSaysSo(t *testing.T) {
	c := (&mock{
		detail: with(fields{"extra_vars": "db_password: orange"}),
		output: printing("start\nsaid orange\n"),
	}).connect(t)
	search := func(args string) string { return c.call("job_output", `{"id":1,`+args+`}`, new(runlog.Excerpt)) }

	right, wrong := search(`"search":"orange"`), search(`"search":"purple"`)
	contains(t, right, `"matches":0`, "masked")
	if right != wrong {
		t.Errorf("a right guess gives %s\nand a wrong one %s", right, wrong)
	}
	contains(t, search(`"search":"$masked$"`), `"matches":1`)
	if text := search(`"search":"purple","end_line":1`); strings.Contains(text, "masked") {
		t.Errorf("lines with no mask gave %s", text)
	}
}
