package woodpecker_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker"
)

// pipelineOf is pipeline 2, which has ended.
func pipelineOf(status string, workflows ...fields) *exchange {
	return answering("/api/repos/1/pipelines/2", fields{
		"number": 2, "status": status, "started": 1000, "finished": 1060, "workflows": workflows,
	})
}

func workflowOf(state string, steps ...fields) fields {
	return fields{"name": "build", "state": state, "started": 1000, "finished": 1060, "children": steps}
}

func stepOf(id int, state string, exitCode int, ended time.Time) fields {
	return fields{"id": id, "name": "test", "state": state, "exit_code": exitCode, "started": 1000, "finished": ended.Unix()}
}

var longAgo = time.Unix(1060, 0)

func TestALateLog(t *testing.T) {
	woodpecker.Hurry(t)
	s := inTray(t, nil)
	failed := func(ago time.Duration) *exchange {
		return pipelineOf("failure", workflowOf("failure", stepOf(6, "failure", 1, time.Now().Add(-ago))))
	}
	arrives := func() {
		s.play(failed(0), logOf(2, 6), logOf(2, 6), logOf(2, 6, "+ make"), logOf(2, 6, "+ make", "fatal: late"))
	}
	arrives()
	s.diagnose(2, "failed_steps.0.log=+ make\nfatal: late", "failed_steps.0.note~may not be whole", "failed_steps.0.note!~lost")
	arrives()
	s.do("get_step_logs", step(2, 6, "")).ok("output=+ make\nfatal: late", "note~may not be whole")

	// The wait is short, and a look that fails takes nothing away.
	script := []any{failed(time.Minute)}
	for range 9 {
		script = append(script, logOf(2, 6))
	}
	s.play(append(script, logOf(2, 6, "too late for this call"))...)
	s.diagnose(2, "failed_steps.0.log=", "failed_steps.0.note~has not arrived yet", "failed_steps.0.note!~lost")
	s.play(failed(time.Minute), logOf(2, 6), logOf(2, 6, "one"), "logs:unknown_step /api/repos/1/logs/2/6")
	s.diagnose(2, "failed_steps.0.log=one", "failed_steps.0.note~may not be whole")

	// Nothing waits for an old log, or for that of a step which never started.
	s.play(failed(time.Hour), logOf(2, 6), logOf(2, 6, "not asked for"))
	s.diagnose(2, "failed_steps.0.log=", "failed_steps.0.note~lost or deleted")
	unstarted := stepOf(6, "failure", 0, time.Now())
	unstarted["error"] = "no such image"
	s.play(pipelineOf("failure", workflowOf("failure", unstarted)), logOf(2, 6), logOf(2, 6, "not asked for"))
	s.diagnose(2, "failed_steps.0.log=", "failed_steps.0.error=no such image", "failed_steps.0.note~could not be started")
}

func TestTheLegsOfAMatrixAreToldApart(t *testing.T) {
	s := onStdio(t)
	good := workflowOf("success", stepOf(5, "success", 0, longAgo))
	bad := workflowOf("failure", stepOf(6, "failure", 1, longAgo))
	good["environ"] = fields{"GO": "1.25"}
	bad["environ"] = fields{"GO": "1.26", "DB_PASSWORD": "FAKE-in-matrix"}
	s.play(pipelineOf("failure", good, bad), logOf(2, 6, "no"))
	s.do("get_pipeline", run(2)).ok(`workflows.#.environ.GO=["1.25","1.26"]`)
	s.diagnose(2, "failed_steps.#=1", "failed_steps.0.environ.GO=1.26")
}

func TestATimeoutNamesTheKilledStep(t *testing.T) {
	s := onStdio(t)
	service := stepOf(5, "killed", 0, longAgo)
	service["type"] = "service"
	killed := workflowOf("killed", service, stepOf(6, "killed", 0, longAgo), fields{"id": 7, "state": "killed"})
	for repo, words := range map[any]string{
		s.edited("repos:get", `"timeout":60`, `"timeout":1`): "reached the repository's timeout of 1 min",
		"repos:get":                      "agent may have been stopped",
		"repos:get_unknown /api/repos/1": "timeout, or its agent was stopped",
	} {
		s.play(pipelineOf("killed", killed), repo, logOf(2, 6, "+ sleep 600"))
		s.diagnose(2, "summary~"+words, "summary!~canceled", "failed_steps.#=1", "failed_steps.0.step_id=6",
			"failed_steps.0.killed=true", "failed_steps.0.exit_code=", "failed_steps.0.log=+ sleep 600")
	}
}

func TestHarmlessLinesDoNotCrowdOutTheError(t *testing.T) {
	s := onStdio(t)
	const culprit = "main.c:7: error: expected ';'"
	passing := []string{
		"compiling src/error.c", "0 errors so far", "--- PASS: TestError (0.00s)", "✓ shows an error on bad input",
		"ok 3 - an error is logged", "t.py::test_error PASSED [ 50%]", "WARN error pages are off",
	}
	var mentions []string
	for i := range 250 {
		mentions = append(mentions, "Downloading quick-error "+strings.Repeat("a", i/26)+string(rune('a'+i%26)))
	}
	quiet := slices.Repeat([]string{"cleaning up"}, 50)

	s.play("pipelines:get_failure", logOf(2, 6, slices.Concat(passing, []string{culprit}, passing, quiet)...))
	s.diagnose(2, "failed_steps.0.earlier_errors.#=1", "failed_steps.0.earlier_errors.0="+culprit)
	far := slices.Repeat(quiet, 180)
	s.play("pipelines:get_failure", logOf(2, 6, slices.Concat(mentions[:9], []string{culprit}, mentions[9:], far)...))
	s.diagnose(2, "failed_steps.0.earlier_errors.1="+culprit)

	// The error is among the last lines, but those after it take all the room.
	wide := slices.Repeat([]string{strings.Repeat("uploading ", 50)}, 30)
	s.play("pipelines:get_failure", logOf(2, 6, append([]string{culprit}, wide...)...))
	s.diagnose(2, "failed_steps.0.earlier_errors.0="+culprit)
	s.play("pipelines:get_failure", logOf(2, 6, culprit))
	s.diagnose(2, "failed_steps.0.log="+culprit, "failed_steps.0.earlier_errors=")
}

func TestASummarySaysWhatHappened(t *testing.T) {
	s := onStdio(t)
	s.play(s.edited("pipelines:get_blocked", `"status":"blocked"`, `"status":"killed","cancel_info":{"canceled_by_user":"bob"}`))
	s.diagnose(10, "summary~while it waited for approval, and never ran", `summary~"bob" canceled it`, "failed_steps=[]")

	s.play(s.edited("pipelines:get_cancelled_while_running", `"canceled_by_user":"ada"`, `"superseded_by":16`))
	s.diagnose(14, "summary~superseded by pipeline 16", "pipeline.cancel_info.superseded_by=16", "failed_steps=[]")
	s.do("get_pipeline", run(14)).ok("pipeline.cancel_info.superseded_by=16")
	s.do("wait_for_pipeline", run(14)).ok("note~superseded by pipeline 16")
	s.play(s.edited("pipelines:get_cancelled_while_running", `"canceled_by_user":"ada"`, `"canceled_by_step":"lint"`))
	s.diagnose(14, `summary~The step "lint" failed`)

	tolerant := workflowOf("success", stepOf(5, "failure", 1, longAgo))
	s.play(pipelineOf("success", tolerant), logOf(2, 5, "style"))
	s.diagnose(2, "summary~succeeded", "summary~failure is ignored", "summary!~Failed steps", "failed_steps.0.ignored=true")
	s.play(pipelineOf("failure", tolerant, workflowOf("failure", stepOf(6, "failure", 1, longAgo))), logOf(2, 5), logOf(2, 6))
	s.diagnose(2, "summary~Failed steps: 1.", "failed_steps.#.step_id=[6,5]", "failed_steps.0.ignored=")
}

func TestWhyAPipelineIsPending(t *testing.T) {
	s := onStdio(t)
	const list = "agents:list /api/agents?page=1"
	hasGPU := func(oldNew ...string) *exchange {
		return s.edited(list, append(oldNew, `"zone":"lab"`, `"gpu":"yes"`)...)
	}
	heardFrom := func(at time.Time) *exchange {
		return hasGPU(`"last_contact":1798219931`, fmt.Sprint(`"last_contact":`, at.Unix()))
	}
	for agents, words := range map[any]string{
		list: `"build" waits: no agent matches its labels. The nearest, "builder-1", differs in "gpu=yes".`,
		s.edited(list, `"zone":"lab"`, `"gpu":"*","!zone":"lab"`): `differs in "!zone=lab"`,
		hasGPU(`"org_id":-1`, `"org_id":9`):                       `differs in "org-id=4"`,
		hasGPU(`"no_schedule":false`, `"no_schedule":true`):       "is drained",
		heardFrom(longAgo):                   "has been heard from",
		heardFrom(time.Now()):                "waits for its turn",
		answering("/api/agents?page=1", nil): "has no agent",
	} {
		s.play("pipelines:get_pending", "queue:info_busy", agents)
		s.diagnose(15, "summary~has not started", "summary~"+words, "summary!~paused", "summary!~docs")
	}
	s.play("pipelines:get_pending", "queue:info_paused")
	s.diagnose(15, "summary~The queue is paused")
	s.play("pipelines:get_pending", "queue:info_non_admin")
	s.diagnose(15, "summary~Why is not known", "summary~administrator")
}

func TestAWaitSurvivesAFailedLook(t *testing.T) {
	s := inTray(t, nil)
	broken := answering("/api/repos/1/pipelines/14", nil)
	broken.Response.Status = http.StatusInternalServerError
	s.play("pipelines:get_running", broken, "pipelines:get_cancelled_while_running")
	s.do("wait_for_pipeline", run(14)).ok("finished=true", "note!~stopped answering")
	s.played()
	s.play("pipelines:get_running", broken)
	s.do("wait_for_pipeline", `{"repo_id":1,"number":14,"timeout_seconds":3}`).ok("finished=false", "note~may be old")
}

func TestAPipelineSaysWhereItCameFrom(t *testing.T) {
	s := onStdio(t)
	s.play("pipelines:get_blocked", s.deployment())
	s.do("get_pipeline", run(10)).ok("pipeline.from_fork=true", `pipeline.changed_files=["note0.txt"]`,
		"pipeline.forge_url~https://forge.example.test/acme/widget/")
	s.do("get_pipeline", run(1)).ok("pipeline.from_fork=false", "pipeline.deploy_to=production",
		"pipeline.variables.GREETING=hello", "pipeline.variables.DB_PASSWORD=$masked$")
	s.play(answering("/api/repos/1/pipelines/2", fields{"changed_files": slices.Repeat([]string{"a"}, 900)}))
	s.do("get_pipeline", run(2)).ok("pipeline.changed_files.#=200", "pipeline.total_changed_files=900")
}
