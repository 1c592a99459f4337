package plan_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

func defaultToolsets(o *server.Options) { o.Settings.ToolsetModes = nil }

func TestAllErrorsComeBackTogetherBeforeAnyoneIsAsked(t *testing.T) {
	r := start(t, func(o *server.Options) { o.Settings.Shell.Enabled = true }, defaultToolsets)
	const edit = `{"tool":"hosts_partial_update","arguments":`
	cases := []struct{ step, problem string }{
		{`{"name":"g","tool":"groups_create","arguments":{"name":"fine","inventory":1}}`, ""},
		{`{"name":"many","tool":"groups_create","arguments":{"inventory":1},"each":[{"name":"a"},{"name":"b"}]}`, ""},
		{`{"name":"edit","tool":"hosts_partial_update","arguments":{"id":1,"enabled":false}}`, ""},
		{`{"tool":"hosts_partial_updat"}`, "did you mean"},
		{`{"tool":"hosts_list"}`, "no write tool"},
		{`{"tool":"call_tool"}`, "no write tool"},
		{`{"tool":"execute_command","arguments":{"command":"true"}}`, "cannot be a step"},
		{`{"tool":"apply_changes"}`, "cannot be a step"},
		{`{"tool":"labels_partial_update","arguments":{"id":1}}`, "switched off"},
		{`{"name":"misspelt","tool":"hosts_create","argument":{}}`, "unknown argument"},
		{edit + `{"id":"$id:misspelt"}}`, "which has an error"},
		{`{"tool":"undo_change","arguments":{"id":"chg-1"}}`, "cannot be a step"},
		{`{"tool":"hosts_partial_update","each":[]}`, "is empty"},
		{`{"tool":"hosts_partial_update","each":[4]}`, "must be objects"},
		{`{"name":"g","tool":"groups_create"}`, "a name of its own"},
		{edit + `{"id":999,"enabled":false}}`, "no host 999"},
		{edit + `{"id":"nobody","enabled":false}}`, "is named"},
		{edit + `{"id":1,"enabled":"perhaps"}}`, "true or false"},
		{edit + `{"id":1},"each":[{"aap_instance":"other"}]}`, "cannot set aap_instance"},
		{edit + `{"id":1,"enabled":true},"wait":true}`, "starts no run"},
		{edit + `{"id":"$id:g"}}`, "makes a group"},
		{edit + `{"id":"$id:later"}}`, "no earlier step"},
		{edit + `{"id":"$id:edit"}}`, "makes 0 objects"},
		{edit + `{"id":1,"description":"$id:g"}}`, "whole value of a field"},
		{edit + `{"id":1,"variables":"group: x$id:many"}}`, "whole value of a field"},
		{edit + `{"id":8877660000000001}}`, "keeps for its own use"},
		{`{"tool":"groups_partial_update","arguments":{"id":"$id:many"}}`, "several objects"},
		{`{"tool":"hosts_create","arguments":{"name":"web01","inventory":1}}`, "already a host"},
		{`{"tool":"groups_create","arguments":{"name":"fine","inventory":1}}`, "already a group"},
		{`{"tool":"job_templates_create","arguments":{"name":"Check the site","project":1,"playbook":"a"}}`, "already a job"},
		{`{"tool":"groups_create","arguments":{"name":"fine","inventory":2}}`, ""},
		{`{"tool":"groups_hosts_create","arguments":{"id":"fine","name":"x"}}`, "For a new one"},
		{`{"tool":"groups_hosts_create","arguments":{"id":"fine++Staging","name":"x"}}`, ""},
		{`{"tool":"groups_hosts_create","arguments":{"id":1,"requestBody":{"id":"$id:g"}}}`, "makes a group"},
		{`{"name":"later","tool":"job_templates_launch_create","arguments":{"id":7,"limit":"db"}}`, "Prompt on launch"},
	}
	var steps []string
	for _, c := range cases {
		steps = append(steps, c.step)
	}
	text := gjson.Get(r.Fails("apply_changes", planOf(steps...), "Nothing was changed"), "error").Str
	for i, c := range cases {
		line := regexp.MustCompile(fmt.Sprintf(`(?m)^Step %d(\.1)?: .*`, i+1)).FindString(text)
		if !strings.Contains(line, c.problem) || c.problem == "" && line != "" {
			t.Errorf("step %d gave %q, want %q", i+1, line, c.problem)
		}
	}
	r.Fails("apply_changes", planOf(edit+`{},`+each(`{"id":%d}`, make([]int, 501))+`}`), "at most 500")
	large := fmt.Sprintf(`{"description":%q},`, strings.Repeat("x", 10_000))
	r.Fails("apply_changes", planOf(edit+large+each(`{"id":%d}`, make([]int, 500))+`}`), "at most 4 MiB")
	r.expectQuestions(0)
	r.expectWrites()
}

func TestAStepCannotUseWhatAnEarlierOneDeletes(t *testing.T) {
	r := start(t)
	r.Fails("apply_changes", planOf(
		`{"tool":"inventories_destroy","arguments":{"id":2}}`,
		`{"tool":"hosts_partial_update","arguments":{"id":7,"enabled":false}}`,
	), "Step 2: an earlier step deletes the host 7")
	r.expectWrites()
}

func TestAStepNeedsTheToolsThatItStandsFor(t *testing.T) {
	r := start(t, func(o *server.Options) {
		o.Settings = servertest.Settings(o.Settings.BaseURL, "controller.apply_changes", "controller.me_list",
			"controller.edit_variables", "controller.groups_partial_update")
	})
	r.Fails("apply_changes", planOf(`{"tool":"edit_variables","arguments":{"id":1,"set":{"a":1}},
		"each":[{"kind":"group"},{"kind":"host"}]}`), "Step 1.2", "hosts_partial_update")
	r.expectWrites()
}

func TestThePlanToolIsListedWhileWritesAreOn(t *testing.T) {
	for _, writes := range []bool{true, false} {
		listed := start(t, func(o *server.Options) { o.Settings.AllowWrites = writes }).Listed()["apply_changes"]
		if size := len(scrub.Marshal(listed)); (listed != nil) != writes || size > 1100 {
			t.Errorf("with writes %t, it is listed in %d bytes", writes, size)
		}
	}
}

func TestSearchNamesToolsThatAreOff(t *testing.T) {
	const query = `{"query":"delete a label or an organization"}`
	off := start(t, defaultToolsets).OK("search_tools", query)
	has(t, gjson.Get(off, "off").Raw, `{"name":"organizations_destroy","toolset":"`)
	has(t, gjson.Get(off, "results").Raw, "!organizations_destroy")

	modes := func(o *server.Options) { o.Settings.ToolsetModes["workflows"] = config.Off }
	has(t, start(t, modes).OK("search_tools", `{"query":"deny a workflow approval"}`),
		`{"name":"workflow_approvals_deny_create","toolset":"workflows"}`)
	has(t, start(t).OK("search_tools", query), `!"off"`)
}
