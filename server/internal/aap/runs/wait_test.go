package runs

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

// passing is a job that has the next of these statuses at each look.
func passing(statuses ...string) *mock {
	var looks atomic.Int32
	return &mock{detail: func() fields { return fields{"status": statuses[min(int(looks.Add(1)), len(statuses))-1]} }}
}

func TestWaitGivesTheDiagnosis(t *testing.T) {
	m := passing("pending", "running", "failed")
	m.fail("failures", "db", "task", fields{"msg": "disk is full"})
	c := m.connect(t)
	contains(t, c.call("wait_for_job", `{"id":1}`, &Report{}), `"status":"failed"`, "disk is full")
	if len(c.progress) != 2 || c.progress[1] != "job 1 is running" {
		t.Errorf("progress: %q", c.progress)
	}
}

func TestWaitOutlastsAFailedLook(t *testing.T) {
	m := passing("running", "successful")
	var requests atomic.Int32
	m.broken = func(*http.Request) bool { return requests.Add(1) == 3 }
	contains(t, m.connect(t).call("wait_for_job", `{"id":1}`, &progress{}), `"status":"successful","finished":true`)
}

func TestWaitCountsTheHostsWhereAAPHasNot(t *testing.T) {
	m := passing("successful")
	m.recap = map[string]map[string]int{"processed": {"a": 1, "b": 1}, "ok": {"a": 2, "b": 2}, "changed": {"a": 1}}
	contains(t, m.connect(t).call("wait_for_job", `{"id":1}`, &progress{}), `"host_status_counts":{"changed":1,"ok":1}`)
}

func TestWaitEndsOnTime(t *testing.T) {
	c := passing("running").connect(t)
	for _, args := range []string{`{"id":1,"timeout":0}`, `{"id":1,"timeout":1}`} {
		contains(t, c.call("wait_for_job", args, &progress{}), `"status":"running","finished":false`, "Call wait_for_job again")
	}
	if _, err := c.try("wait_for_job", `{"id":1,"timeout":46}`); err == nil {
		t.Error("a wait beyond the limit was accepted")
	}
}

func TestWaitDoesNotWaitForAPerson(t *testing.T) {
	c := connect(t, testenv.StartReplay(t, "awx").URL)
	contains(t, c.call("wait_for_job", `{"id":47}`, &Report{}), `"status":"running"`, "approval 49")
	if len(c.progress) > 0 {
		t.Errorf("it waited: %q", c.progress)
	}
}

func TestWaitNamesAnApprovalThatBeganAfterItsFirstLook(t *testing.T) {
	const workflow = "workflow_jobs/2/"
	gate := fields{"id": 3, "name": "Go ahead", "type": "workflow_approval", "status": "pending"}
	m := &mock{other: map[string]any{
		"unified_jobs/":              fields{"count": 1, "results": []fields{{"id": 2, "type": "workflow_job"}}},
		workflow:                     fields{"status": "pending"},
		workflow + "workflow_nodes/": fields{"count": 1, "results": []fields{{"summary_fields": fields{"job": gate}}}},
		"workflow_approvals/3/":      gate,
	}}
	m.broken = func(r *http.Request) bool { // it is asked once a reply has been picked
		if strings.HasSuffix(r.URL.Path, workflow) {
			m.other[workflow] = fields{"status": "running"}
		}
		return false
	}
	contains(t, m.connect(t).call("wait_for_job", `{"id":2}`, &Report{}), `"status":"running"`, "approval 3")
}
