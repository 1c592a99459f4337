package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// Once a step has been played, every read is answered by the rehearsal. It must then still give what AAP gives.
func TestAnUnrelatedStepChangesNoPreview(t *testing.T) {
	r := start(t)
	r.answerWith(func(approval.Request) bool { return false })
	const unrelated = `{"tool":"labels_create","arguments":{"name":"unrelated","organization":1}}`
	lastPreview := func(steps ...string) string {
		refusal := r.Fails("apply_changes", planOf(steps...))
		if asked, _ := r.window.Take(); len(asked) > 0 {
			return told(lastRow(asked[0]).Preview)
		}
		return strings.Replace(refusal, fmt.Sprint("Step ", len(steps)), "Step", 1)
	}
	compare := func(tool, arguments string) {
		step := fmt.Sprintf(`{"tool":%q,"arguments":{%s}}`, tool, arguments)
		if alone, second := lastPreview(step), lastPreview(unrelated, step); alone != second {
			t.Errorf("%s\nalone:  %s\nsecond: %s", step, alone, second)
		}
	}
	for _, kind := range []string{
		"hosts", "groups", "inventories", "inventory_sources", "projects", "credentials", "schedules", "job_templates",
		"workflow_job_templates", "workflow_job_template_nodes", "notification_templates", "teams",
	} {
		rows := r.direct("GET "+kind+"/", "").Get("results").Array()
		for _, row := range rows[:min(len(rows), 3)] {
			id := `"id":` + row.Get("id").Raw
			compare(kind+"_destroy", id)
			if name := row.Get("name").Raw; name != "" {
				compare(kind+"_partial_update", `"name":"renamed","id":`+name)
			}
			switch kind {
			case "job_templates", "workflow_job_templates":
				compare(kind+"_launch_create", id)
				compare(kind+"_copy_create", id+`,"name":"copied"`)
				compare(kind+"_partial_update", id+`,"inventory":2,"limit":"db"`)
			case "projects", "inventory_sources":
				compare(kind+"_update_create", id)
			}
		}
	}
	r.expectWrites()
}
