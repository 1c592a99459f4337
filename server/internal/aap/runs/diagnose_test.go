package runs

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

// letters writes a number as a word, which no rule about digits can blur.
func letters(n int) string {
	return strings.Map(func(r rune) rune { return r - '0' + 'g' }, fmt.Sprint(n))
}

func TestRareReasonAmongThousands(t *testing.T) {
	for name, common := range map[string]func(i int) string{
		"one message":   func(int) string { return "got status 502" },
		"host's name":   func(i int) string { return fmt.Sprintf("web%d (10.0.%d.%d) got status 502", i, i/250, i%250) },
		"a number":      func(i int) string { return fmt.Sprintf("only %d MB are free", i) },
		"a quoted word": func(i int) string { return fmt.Sprintf("no user '%s' here", letters(i)) },
		"a bare word":   func(i int) string { return "the lock is held by " + letters(i) },
	} {
		t.Run(name, func(t *testing.T) {
			m := &mock{}
			for i := range 2500 {
				message := common(i)
				if i == 2345 {
					message = "got status 404"
				}
				m.fail("failures", fmt.Sprint("web", i), "check", fields{"msg": message})
			}
			rep, text := m.connect(t).diagnose(1)
			if rep.FailedHostCount != 2500 || len(rep.Failures) != 2 || rep.Failures[0].HostCount != 2499 {
				t.Fatal(text)
			}
			contains(t, text, `{"host_count":1,"hosts":["web2345"],"task":"check","source":"check.yml:3","message":"got status 404"}`)
		})
	}
}

func TestEveryReasonCanBeReached(t *testing.T) {
	m := &mock{}
	for i := range 100 {
		m.fail("failures", fmt.Sprint("web", i), letters(max(i-60, 0)), fields{"msg": strings.Repeat("長い ", 500)})
	}
	c, seen := m.connect(t), map[string]int{}
	for more := true; more; {
		var rep Report
		text := c.call("diagnose_job", fmt.Sprintf(`{"id":1,"skip":%d}`, len(seen)), &rep)
		if len(text) > 4000 || len(rep.Failures) == 0 {
			t.Fatalf("%d bytes: %s", len(text), text)
		}
		for _, e := range rep.Failures {
			seen[e.Task] += e.HostCount
		}
		if more = rep.MoreFailures != ""; more {
			contains(t, rep.MoreFailures, fmt.Sprintf("skip=%d ", len(seen)))
		}
	}
	if len(seen) != 40 || seen["g"] != 61 {
		t.Errorf("saw %d reasons, the commonest on %d hosts", len(seen), seen["g"])
	}
}

func TestFailureInAlwaysSection(t *testing.T) {
	m := &mock{}
	m.fail("failures", "db", "migrate", fields{"msg": "table is locked"})
	m.fail("failures", "db", "unlock", fields{"msg": "no lock file"})
	rep, text := m.connect(t).diagnose(1)
	if rep.FailedHostCount != 1 || len(rep.Failures) != 2 || rep.RescuedCount != 0 || rep.Failures[0].Task != "migrate" {
		t.Fatal(text)
	}
	contains(t, rep.Failures[1].After, "table is locked")
	contains(t, rep.Cause, "table is locked", "no lock file")
}

func TestEarlierRescueIsNotTheCause(t *testing.T) {
	m := &mock{}
	m.fail("rescued", "db", "mirror", fields{"msg": "mirror is down"})
	m.add("runner_on_ok", "db", "fallback", nil)
	m.fail("failures", "db", "install", fields{"msg": "disk is full"})
	rep, text := m.connect(t).diagnose(1)
	if len(rep.Failures) != 1 || rep.Failures[0].After != "" || strings.Contains(rep.Cause, "mirror") || rep.Rescued[0].Task != "mirror" {
		t.Fatal(text)
	}
}

func TestMessages(t *testing.T) {
	for want, res := range map[string]fields{
		`"message":"login as $masked$ refused"`:                {"msg": "login as FAKE-value refused"},
		`"message":"$masked$"`:                                 {"msg": "FAKE-value"},
		`"item":"{\"name\":\"al\",\"password\":\"$masked$\"}"`: {"msg": "no", "item": fields{"name": "al", "password": "FAKE-other"}},
		`"message":"[\"one\",\"two\"]"`:                        {"msg": []string{"one", "two"}},
		`Failed to install\n[\"No package x\"]`:                {"msg": "Failed to install", "failures": []string{"No package x"}},
		`python: not found`:                                    {"msg": "MODULE FAILURE\nSee stdout/stderr", "module_stderr": "Shared connection to h closed.", "module_stdout": "python: not found"},
		`tests failed"`:                                        {"msg": "non-zero return code", "stderr": "WARNING: old flag", "stdout": "a\nb\n2 tests failed"},
		`failed_when`:                                          {"failed_when_result": true, "changed": false},
		`"message":"second","item":"b"`:                        {"msg": "One or more items failed", "results": []fields{{"item": "a"}, {"item": "b", "failed": true, "msg": "second"}}},
		`"message":"password: $masked$"`:                       {"stderr": "password: " + strings.Repeat("FAKE-long ", 900)},
	} {
		m := &mock{detail: with(fields{"extra_vars": `{"db_password": "FAKE-value"}`})}
		m.fail("failures", "db", "task", res)
		_, text := m.connect(t).diagnose(1)
		contains(t, text, want)
	}
}

func TestEventsStillArriving(t *testing.T) {
	var looks atomic.Int32
	m := &mock{detail: func() fields { return fields{"event_processing_finished": looks.Add(1) > settleLooks+2} }}
	c := m.connect(t)
	rep, text := c.diagnose(1)
	contains(t, text, "not stored yet", "may be incomplete")
	if strings.Contains(rep.Cause, "before any task") {
		t.Error(text)
	}
	m.fail("failures", "db", "task", fields{"msg": "disk is full"})
	if rep, text = c.diagnose(1); len(rep.Notes) > 0 || len(rep.Failures) != 1 {
		t.Error("it did not wait for the last events: ", text)
	}
}

func TestLostPageIsAdmitted(t *testing.T) {
	m := &mock{broken: func(r *http.Request) bool { return r.FormValue("page") == "2" }}
	for i := range 450 {
		m.fail("failures", fmt.Sprint("web", i), "check", fields{"msg": "no"})
	}
	_, text := m.connect(t).diagnose(1)
	contains(t, text, `"failed_host_count":450`, "Not every page", `"host_count":200`, "no event that was read")
}

func TestRunsThatStopped(t *testing.T) {
	timedOut := &mock{detail: with(fields{"job_explanation": "Job terminated due to timeout"}), output: printing("TASK [a]\nTASK [r : slow] ***\n")}
	timedOut.add(taskFailed, "db", "a", fields{"msg": "early failure"})
	update := func(kind string, detail fields) map[string]any {
		return map[string]any{"unified_jobs/": fields{"results": []fields{{"type": kind}}}, kind + "s/2/": detail}
	}
	for _, c := range []struct {
		mock *mock
		id   int64
		want []string
	}{
		{timedOut, 1, []string{`"interrupted_task":"r : slow"`, "early failure", "no recap"}},
		{&mock{detail: with(fields{"status": "error", "result_traceback": "Traceback:\n  File x\nError: image not found\n"})}, 1, []string{"complete it: Error: image not found"}},
		{&mock{detail: with(fields{"status": "canceled"})}, 1, []string{"canceled before any task ran"}},
		{&mock{detail: with(fields{"status": "running"})}, 1, []string{"still running"}},
		{&mock{detail: with(fields{"job_explanation": `Previous Task Failed: {"job_type": "project_update", "job_id": "9"}`})}, 1, []string{"project update 9", "could not be read"}},
		{&mock{other: update("inventory_update", fields{"status": "failed"}), output: printing("[WARNING]: * Failed to parse aws.yml:\nAuthFailure\nERROR! No inventory was parsed\n")},
			2, []string{"stopped: No inventory was parsed", "AuthFailure", "/#/jobs/inventory/2/"}},
		{&mock{other: update("system_job", fields{"status": "failed", "result_stdout": "database is locked"})}, 2, []string{"database is locked"}},
		{&mock{other: update("workflow_approval", fields{"status": "failed", "timed_out": true})}, 2, []string{"timed out"}},
	} {
		_, text := c.mock.connect(t).diagnose(c.id)
		contains(t, text, c.want...)
	}
}

func TestWorkflowThatContainsItself(t *testing.T) {
	var nodes []fields
	for i := range 30 {
		nodes = append(nodes, fields{"id": i, "summary_fields": fields{"job": fields{"id": 2, "type": "workflow_job", "status": "failed"}}})
	}
	var requests atomic.Int32
	m := &mock{broken: func(*http.Request) bool { return requests.Add(1) > 100 }, other: map[string]any{
		"unified_jobs/": fields{"results": []fields{{"type": "workflow_job"}}}, "workflow_jobs/2/": fields{"status": "failed"},
		"workflow_jobs/2/workflow_nodes/": fields{"count": len(nodes), "results": nodes},
	}}
	_, text := m.connect(t).diagnose(2)
	if contains(t, text, "not examined"); requests.Load() > 50 {
		t.Errorf("%d requests", requests.Load())
	}
}

func TestSlicesThatFailAlike(t *testing.T) {
	m := &mock{other: map[string]any{"unified_jobs/": fields{"results": []fields{{"type": "workflow_job"}}}, "workflow_jobs/2/": fields{"status": "failed"}}}
	var nodes []fields
	for id := 10; id < 22; id++ {
		slice, host := &mock{}, fmt.Sprint("web", id)
		slice.fail("failures", host, "check", fields{"msg": map[bool]string{false: host + " is full", true: "rare"}[id == 21]})
		m.other[fmt.Sprintf("jobs/%d/", id)] = fields{"status": "failed"}
		m.other[fmt.Sprintf("jobs/%d/job_events/", id)] = fields{"results": append(slice.events, fields{"event": recapEvent, "event_data": slice.recap})}
		nodes = append(nodes, fields{"id": id, "summary_fields": fields{"job": fields{"id": id, "type": "job", "status": "failed"}}})
	}
	m.other["workflow_jobs/2/workflow_nodes/"] = fields{"count": len(nodes), "results": nodes}
	rep, text := m.connect(t).diagnose(2)
	if rep.FailedHostCount != 12 || len(rep.Failures) != 2 || rep.Failures[0].HostCount != 11 || rep.Failures[1].Run != 21 {
		t.Error(text)
	}
}

func TestUnknownRun(t *testing.T) {
	m := &mock{other: map[string]any{"unified_jobs/": fields{"results": []fields{}}}}
	_, err := m.connect(t).try("diagnose_job", `{"id":7}`)
	contains(t, fmt.Sprint(err), "no run has id 7")
}
