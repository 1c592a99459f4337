package runs_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

func TestARecordedWeek(t *testing.T) {
	settings := servertest.Settings(testenv.StartReplay(t, "week").URL)
	c := servertest.Start(t, server.Options{Settings: settings}).Connect("/mcp", testenv.Token)
	limits := map[string]int{"job_changes": 8000, "diagnose_job": 4000, "wait_for_job": 4000}
	// A text that starts with ! must not be in the answer.
	for _, want := range []struct {
		tool  string
		id    int
		texts []string
	}{
		{"job_changes", 44, []string{
			`"change_count":1`, `"host_count":4`, `-version=1.1.0\n+version=2.0.0`, `"task":"Warm cache"`, "1 handler would fire",
		}},
		{"job_changes", 45, []string{"This run changed 4 hosts", "diffs were off"}},
		{"job_changes", 62, []string{"still to come is unchecked", `+state: directory`}},
		{"job_changes", 64, []string{
			"in 14 tasks", "3 tasks could not be checked", "1 task really ran", "no_log hides the changes of 1 task",
			`-db_password=$masked$`, `+db_password=$masked$`, "too large", "is binary", "diff: false", "!copy unchanged",
		}},
		{"job_changes", 65, []string{"in 14 tasks", "diffs were off", "!+version"}},
		{"job_changes", 66, []string{"changed 1 host in 17 tasks", "!unchecked", "!really"}},
		{"job_changes", 84, []string{`"run":85`, "Roll back"}},
		{"job_changes", 37, []string{"no hosts matched"}},
		{"diagnose_job", 29, []string{
			`"stopped_hosts":[{"host":"stg-web03","last_task":"Stop service"},{"host":"stg-web08","last_task":"Stop service"}]`,
			`"unreached_hosts":["stg-web05","stg-web07"]`, `"resume_limit":"stg-web01,stg-web03,stg-web05,stg-web07,stg-web08"`,
			"!only the failed hosts",
		}},
		{"diagnose_job", 10, []string{"4 of 8 hosts failed", "only the failed hosts", "!stopped"}},
		{"diagnose_job", 12, []string{"it did nothing"}},
		{"wait_for_job", 37, []string{"it did nothing"}},
		{"wait_for_job", 84, []string{"only because a failure path ran"}},
		{"diagnose_job", 13, []string{"future feature annotations"}},
		{"diagnose_job", 15, []string{"free_mb > 2048"}},
		{"diagnose_job", 16, []string{"The reason: Failed to parse", "unknown plugin 'cloudx'"}},
		{"diagnose_job", 24, []string{"A role is missing", `"stopped_hosts":[{"host":"stg-web01"`, `!"last_task":"Apply monitoring"`}},
		{"diagnose_job", 33, []string{"Look at the delegate stg-lb02"}},
		{"diagnose_job", 34, []string{"collections/requirements.yml"}},
		{"diagnose_job", 35, []string{"Add a Vault credential"}},
		{"diagnose_job", 36, []string{"vault password is wrong"}},
		{"diagnose_job", 38, []string{"replica lag 900s"}},
	} {
		answer := c.OK(want.tool, fmt.Sprintf(`{"id":%d}`, want.id))
		for _, text := range want.texts {
			text, unwanted := strings.CutPrefix(text, "!")
			if strings.Contains(answer, text) == unwanted || len(answer) > limits[want.tool] {
				t.Errorf("%s %d is wrong about %s, or too long: %s", want.tool, want.id, text, answer)
			}
		}
	}
}
