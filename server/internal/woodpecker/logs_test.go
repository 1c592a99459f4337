package woodpecker_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

type fields = map[string]any

func step(number, id int, more string) string {
	return fmt.Sprintf(`{"repo_id":1,"number":%d,"step_id":%d%s}`, number, id, more)
}

// logOf is the reply for a log, with its entries in reverse.
func logOf(number, id int, lines ...string) *exchange {
	var entries []fields
	for i, line := range slices.Backward(lines) {
		entries = append(entries, fields{"line": i, "data": []byte(line), "type": i % 2})
	}
	return answering(fmt.Sprintf("/api/repos/1/logs/%d/%d", number, id), append(entries, fields{"line": 0, "data": []byte("7"), "type": 2}))
}

func TestStepLogs(t *testing.T) {
	for version, older := range map[string]bool{"3.18": false, "3.17": true} {
		t.Run(version, func(t *testing.T) {
			s := onStdio(t)
			s.older = older
			readsEnds(t, s)
			searchesAndReadsRanges(s)
		})
	}
}

func searchesAndReadsRanges(s *stage) {
	var lines []string
	for i := range 12_005 {
		lines = append(lines, fmt.Sprint("line ", i))
	}
	lines[3002] = "fatal: no such ref"
	lines[9000] = "token: FAKE-hidden"
	s.play("pipelines:get_failure", logOf(2, 6, lines...))
	read := func(args string) outcome { return s.do("get_step_logs", step(2, 6, ","+args)) }

	read(`"search":"FATAL:","context":1`).ok("output=3001- line 3001\n3002: fatal: no such ref\n3003- line 3003",
		"matches=1", "lines=3", "total_lines=12005", "exit_code=3", "repo_id=1", "pipeline=2", "step_id=6")
	read(`"search":"fatal"`).ok("lines=5")
	read(`"search":"fatal","limit":1`).ok("output=3002: fatal: no such ref")
	read(`"search":"fatal","start_line":3003`).ok("matches=0", "output=")
	read(`"search":"line 1 "`).ok("matches=0")
	read(`"search":"line","context":0,"limit":2,"from":"tail"`).
		ok("output=0: line 0\n1: line 1", "matches=12003", "note~start_line=2", "note~from has no effect")
	read(`"search":"fake-hid"`).ok("matches=0", "note~cannot see into them")
	read(`"search":"$masked$","context":0`).ok("output=9000: token: $masked$")

	read(`"start_line":3002,"end_line":3004`).ok("output=fatal: no such ref\nline 3003", "start_line=3002", "end_line=3004")
	read(`"start_line":3002,"limit":1`).ok("output=fatal: no such ref", "note~start_line=3003")
	read(`"start_line":100`).ok("lines=200")
	read(`"end_line":300`).ok("lines=300")
	read(`"start_line":20000`).ok("lines=0", "note~past the end")
	read(`"start_line":5,"end_line":5`).fails("end_line must be above start_line")
}

func TestALargeLogIsStreamedFromTheDownload(t *testing.T) {
	s := onStdio(t)
	download := s.recording("logs:download /api/repos/1/logs/2/6/download")
	download.text = append(bytes.Repeat([]byte("\n"+strings.Repeat("x", 999)), 20_000), "\nthe needle"...)
	s.play("pipelines:get_failure", download)
	s.do("get_step_logs", step(2, 6, `,"search":"needle","context":0`)).ok("output=20004: the needle")
}

func readsEnds(t *testing.T, s *stage) {
	s.play("pipelines:get_failure", "logs-long:failing_step", "logs:control_characters", "logs:one_wide_line", "logs:skipped_step")

	got := s.do("get_step_logs", step(2, 6, "")).ok("lines=200", "total_lines=3005", "exit_code=3", "note~last 200 of 3005",
		"output~\n✗ FAIL TestCheckout wanted 42 €, got 41 € (注文)\n+ exit 3", "output!~\x1b", "output!~case 2804")
	if header := strings.Split(got.Text, "\n")[1]; !strings.Contains(header, "exit code 3") || !strings.Contains(header, "last 200 of 3005") {
		t.Errorf("the header is %q", header)
	}
	s.do("get_step_logs", step(2, 6, `,"from":"head","limit":2`)).ok("lines=2", "output~\n✓ case 0001 größe 検査 🚀", "note~first 2 of 3005")

	for args, want := range map[string]string{
		step(2, 6, `,"limit":5000`):               `^✓ case \d{4} (?s:.*)\+ exit 3$`,
		step(2, 6, `,"limit":5000,"from":"head"`): `^\+ for i (?s:.*)🚀$`,
	} {
		output := s.do("get_step_logs", args).ok("note~of 3005 lines").gjson.Get("output").Str
		if len(output) > 36_000 || len(output) < 34_000 || !regexp.MustCompile(want).MatchString(output) {
			t.Errorf("%s gave %d bytes that do not match %s", args, len(output), want)
		}
	}
	// One wide line crowds out none of the others, and there is more of it when it is asked for alone.
	s.do("get_step_logs", step(2, 5, "")).ok("output~+ for i", "output~\ngröße-1 ", "output~left out", "output!~größe-500 ",
		"output~größe-5000 \n", "output~after the wide line", "output!~\uFFFD")
	s.do("get_step_logs", step(2, 5, `,"start_line":1,"end_line":2`)).ok("output~größe-500 ")

	s.do("get_step_logs", step(2, 4, "")).ok("lines=25", "output~\nfirst\n\nthird after", "output~\nwindows line\n", "output~\ndownload 100%\n",
		"output~\nafter a title sequence\n", "output~\na link\n", "output~\nbidi reversed zerowidth\n", "output~\ntab\tseparated\n", "output!~\x00", "output!~\a")
	s.do("get_step_logs", step(2, 7, "")).ok("lines=0", "exit_code=", "state=skipped", "note~has not run")

	s.play("pipelines:get_failure_with_lost_log", "logs:lost_log_of_failed_step")
	s.do("get_step_logs", step(17, 38, "")).ok("exit_code=3", "note~log was lost")
	s.play("pipelines:get_failure_with_lost_log", logOf(17, 38, "one", "two\n", "three"))
	s.do("get_step_logs", step(17, 38, "")).ok("output=one\ntwo\nthree", "exit_code=3", "note~end of the log may be lost")
	s.play("pipelines:get_cancelled_while_running", "logs:cancelled_step")
	s.do("get_step_logs", step(14, 30, "")).ok("state=killed", "exit_code=", "lines=3")
	s.play("pipelines:get_running", "logs:running_step")
	s.do("get_step_logs", step(14, 30, "")).ok("exit_code=", "note~still running")
	s.play("pipelines:get_unknown /api/repos/1/pipelines/1", "logs:success_step")
	s.do("get_step_logs", step(1, 1, "")).ok("lines=4", "exit_code=", "note~could not be read")
}

func TestAWindowCannotCutASecretLoose(t *testing.T) {
	s := onStdio(t)
	key := slices.Repeat([]string{"FAKE-" + strings.Repeat("Ab3", 20)}, 30)
	lines := slices.Concat([]string{"using FAKE-token", "-----BEGIN OPENSSH PRIVATE KEY-----"}, key, []string{"-----END OPENSSH PRIVATE KEY-----", "done"})
	s.play("pipelines:get_failure", logOf(2, 6, lines...))
	s.do("get_step_logs", step(2, 6, `,"limit":5`)).ok("output~done")
	s.do("get_step_logs", step(2, 6, `,"limit":5,"from":"head"`)).ok("output~using $masked$")

	// Masked keys must not shrink the window into its margin, which starts inside one.
	s.play("pipelines:get_failure", logOf(2, 6, slices.Repeat(lines, 20)...))
	s.do("get_step_logs", step(2, 6, "")).ok("lines=200", "output~done")
}

func (s *stage) diagnose(number int, facts ...string) {
	s.t.Helper()
	got := s.do("diagnose_pipeline", run(number)).ok(append(facts, "untrusted=true")...)
	if len(got.Text) > 8000 {
		s.t.Errorf("the diagnosis of %d has %d bytes", number, len(got.Text))
	}
}

func TestDiagnosis(t *testing.T) {
	s := onStdio(t)
	s.play("pipelines:get_success", "pipelines:get_failure", "logs-long:failing_step", "pipelines:get_broken_yaml", "pipelines:get_bad_schema",
		"pipelines:get_missing_secret", "pipelines:get_lint_warning", "pipelines:get_blocked", "pipelines:get_declined",
		"pipelines:get_cancelled_while_running", "pipelines:get_cancelled_while_pending", "pipelines:get_failure_with_lost_log",
		"logs:lost_log_of_failed_step", "pipelines:get_unknown")
	s.diagnose(1, "summary=The pipeline succeeded.", "failed_steps=[]")
	s.diagnose(2, "failed_steps.#=1", "failed_steps.0.step=test", "failed_steps.0.step_id=6", "failed_steps.0.exit_code=3", "failed_steps.0.log~wanted 42 €, got 41 €", "failed_steps.0.note=")
	s.diagnose(3, "summary~config error", "config_errors.0~did not find expected")
	s.diagnose(4, `config_errors=["build steps.run - Invalid or missing image"]`, "config_warnings.#=2")
	s.diagnose(5, `config_errors.0=secret "absent" not found`)
	s.diagnose(6, "summary~succeeded", "config_errors=", "config_warnings.#=1")
	s.diagnose(10, "summary~only blocked", "failed_steps=[]")
	s.diagnose(11, "summary~declined")
	s.diagnose(14, "summary~canceled while it ran", "failed_steps=[]")
	s.diagnose(15, "summary~canceled before it ran", "failed_steps=[]")
	s.diagnose(17, "failed_steps.#=1", "failed_steps.0.exit_code=3", "failed_steps.0.note~log was lost")
	s.do("diagnose_pipeline", run(9999)).fails("404")
	s.played()

	s.play("pipelines:get_failure", logOf(2, 6, append([]string{"+ make fail", "--- FAIL: TestEarly"}, slices.Repeat([]string{"ok"}, 500)...)...))
	s.diagnose(2, `failed_steps.0.earlier_errors=["--- FAIL: TestEarly"]`)
	s.play("pipelines:get_failure", "logs:unknown_step /api/repos/1/logs/2/6")
	s.diagnose(2, "failed_steps.0.exit_code=3", "failed_steps.0.note~could not be read")
	s.play(s.edited("pipelines:get_failure", `"name":"build"`, `"name":"build","error":"no such image"`, `"state":"failure","exit_code":3`, `"state":"skipped"`))
	s.diagnose(2, "failed_steps.0.error=no such image", "failed_steps.0.step=")
}

func TestADiagnosisOfManyNoisyStepsFits(t *testing.T) {
	s := onStdio(t)
	var steps []fields
	var script []any
	for id := 1; id <= 30; id++ {
		steps = append(steps, fields{"id": id, "name": "step", "state": "failure", "exit_code": id})
		script = append(script, logOf(2, id, append(slices.Repeat([]string{strings.Repeat(`error "検査"`, 30)}, 60), fmt.Sprint("the end of ", id))...))
	}
	s.play(append(script, answering("/api/repos/1/pipelines/2", fields{"status": "failure", "finished": 1, "workflows": []fields{{"children": steps}}}))...)
	s.diagnose(2, "summary~30", "note~8 of 30", "failed_steps.7.exit_code=8", "failed_steps.7.log~the end of 8", "truncated=")
}

func TestWaiting(t *testing.T) {
	s := onStdio(t)
	s.play("pipelines:get_running", "pipelines:get_cancelled_while_running")
	s.do("wait_for_pipeline", run(14)).ok("finished=true", "pipeline.status=killed")
	s.play("pipelines:get_failure_with_lost_log", "pipelines:get_blocked", "pipelines:get_pending")
	s.do("wait_for_pipeline", run(17)).ok("finished=true", "pipeline.finished=0", "note~diagnose_pipeline")
	s.do("wait_for_pipeline", run(10)).ok("finished=false", "note~only blocked")
	s.do("wait_for_pipeline", `{"repo_id":1,"number":15,"timeout_seconds":1}`).ok("finished=false", "note~Call again")
	s.do("wait_for_pipeline", `{"repo_id":1,"number":15,"timeout_seconds":46}`).fails("at most 45")
	s.play("pipelines:get_running", "pipelines:get_unknown /api/repos/1/pipelines/14")
	s.do("wait_for_pipeline", run(14)).fails("404")
}

func TestResultBudgets(t *testing.T) {
	s := onStdio(t)
	listed := s.Listed()
	fits := func(name, args string, untrusted bool, facts ...string) {
		t.Helper()
		got := s.do(name, args).ok(facts...)
		got.isComplete(untrusted, listed[name].OutputSchema)
		var indented bytes.Buffer
		if err := json.Indent(&indented, got.Structured, "", "  "); err != nil || indented.Len() > 100_000 {
			t.Errorf("%s gave %d bytes of indented JSON: %v", name, indented.Len(), err)
		}
	}
	s.play(answering("/api/user/repos", slices.Repeat([]fields{{"id": 1, "full_name": strings.Repeat("検", 100)}}, 1000)))
	fits("list_repositories", `{}`, false, "repositories.#=250", "truncated.shown=250", "truncated.total=1000")

	s.play(answering("/api/repos/1/pipelines/2/metadata", fields{"id": 7, "text": strings.Repeat("検", 90_000), "list": slices.Repeat([]int{1}, 30_000)}))
	fits("get_pipeline_metadata", run(2), true, "id=7", "truncated.note~cut")

	files := slices.Repeat([]fields{{"name": "small", "data": []byte("a: \x1b[31m1\r\n")}}, 25)
	s.play(answering("/api/repos/1/pipelines/2/config", files))
	fits("get_pipeline_config", run(2), true, "configs.#=20", "configs.0.content=a: 1\n", "note~first 20 of 25")
	s.play(answering("/api/repos/1/pipelines/2/config", []fields{{"name": "large", "data": bytes.Repeat([]byte("a: 1\n"), 50_000)}, files[0]}))
	fits("get_pipeline_config", run(2), true, "configs.0.name=large", "configs.1.name=small", "note~cut at 200000")
}

// Woodpecker hides only its own secrets in a log, and not those that a run was given in clear.
func TestAPipelinesVariablesAreMaskedInItsLogs(t *testing.T) {
	s := onStdio(t)
	leg := workflowOf("failure", stepOf(6, "failure", 1, longAgo))
	leg["environ"] = fields{"API_TOKEN": "FAKE-in-matrix", "GO": "1.26.0"}
	pipeline := answering("/api/repos/1/pipelines/2", fields{
		"number": 2, "status": "failure", "variables": fields{"DB_PASSWORD": "FAKE-given"}, "workflows": []fields{leg},
	})
	s.play(pipeline, logOf(2, 6, "go 1.26.0 sent FAKE-given and FAKE-in-matrix"))
	const masked = "go 1.26.0 sent $masked$ and $masked$"
	s.do("get_step_logs", step(2, 6, "")).ok("output=" + masked)
	s.do("get_step_logs", step(2, 6, `,"search":"fake-giv"`)).ok("matches=0")
	s.diagnose(2, "failed_steps.0.log="+masked)
}

func TestTheStartOfALongLogComesWithItsTrueLength(t *testing.T) {
	s := onStdio(t)
	s.play("pipelines:get_failure", logOf(2, 6, slices.Repeat([]string{strings.Repeat(".", 999)}, 1000)...))
	s.do("get_step_logs", step(2, 6, `,"from":"head","limit":2`)).ok("total_lines=1000", "note~first 2 of 1000")
}
