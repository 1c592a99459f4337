package runs

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

func TestWellKnownCausesHaveTheirOwnAdvice(t *testing.T) {
	for message, want := range map[string]string{
		"Error creating pod: container failed to start, ImagePullBackOff":               "image could not be pulled",
		"couldn't resolve module/action 'acme.db.user'":                                 "collections/requirements.yml",
		"the role 'acme.web' was not found in /runner/project/roles":                    "roles/requirements.yml",
		"Attempting to decrypt but no vault secrets found":                              "Add a Vault credential",
		"Failed to connect to the host via ssh: al@web: Permission denied (publickey).": "SSH refused the sign-in",
		"Failed to connect to the host via ssh: Host key verification failed.":          "does not trust the host's key",
		"Missing sudo password": "sudo wants a password",
		"kerberos: authGSSClientStep() failed: Server not found in Kerberos database":   "user@REALM",
		"fatal: Authentication failed for 'https://git.example.com/ops.git/'":           "Git could not open",
		"Failed to resolve the requested dependencies map":                              "Galaxy",
		"A worker was found in a dead state":                                            "out of memory",
		"This job is not ready to start because there is not enough available capacity": "no capacity",
		"the shop is closed": "Fix the cause.",
	} {
		m := &mock{}
		m.fail("failures", "web", "task", fields{"msg": message})
		rep, _ := m.connect(t).diagnose(1)
		contains(t, rep.Next, want)
	}
}

func TestAFailedUpdateIsNoFailedHost(t *testing.T) {
	c := connect(t, testenv.StartReplay(t, "awx").URL)
	for _, id := range []int64{21, 31} {
		if rep, text := c.diagnose(id); rep.FailedHostCount != 0 || strings.Contains(text, `["localhost"]`) {
			t.Error(text)
		}
	}
}

func TestAWorkerThatIsLostInMidPlay(t *testing.T) {
	m := &mock{
		detail: with(fields{"status": "error", "job_explanation": "Failed to JSON parse a line from worker stream."}),
		output: printing("TASK [Copy data] ***\n"),
	}
	_, text := m.connect(t).diagnose(1)
	contains(t, text, `"interrupted_task":"Copy data"`, "partly changed", "out of memory", "rotated its log")
}

func TestARunThatIsSilent(t *testing.T) {
	m := &mock{detail: with(fields{"status": "running"})}
	m.add(taskStarted, "", "Copy data", nil)
	m.add(hostStarted, "web1", "Copy data", nil)
	m.add(hostStarted, "web2", "Copy data", nil)
	m.add(taskOK, "web1", "Copy data", nil)
	m.events[3]["created"] = time.Now().Add(-6 * time.Hour).Format(time.RFC3339)
	m.other = map[string]any{"jobs/2/": fields{"status": "pending", "job_explanation": "waiting for job-1 to finish"}}
	c := m.connect(t)
	contains(t, c.call("wait_for_job", `{"id":1,"timeout":0}`, &progress{}),
		`"running_task":"Copy data"`, `"running_on":["web2"]`, `"quiet_seconds":21`, "6 hours of silence")
	for _, id := range []int64{1, 2} {
		rep, _ := c.diagnose(id)
		contains(t, rep.Cause, `"Copy data" runs on web2`, "silent for 6 hours")
	}
}

func TestRealFailuresAreReadBeforeIgnoredOnes(t *testing.T) {
	m := &mock{}
	for i := range 300 {
		m.fail("failures", fmt.Sprint("web", i), "check", fields{"msg": "disk is full"})
	}
	for range 5000 {
		m.add(taskFailed, "db", "probe", fields{"msg": "no"})["ignore_errors"] = true
		m.events[len(m.events)-1]["failed"] = false
	}
	rep, text := m.connect(t).diagnose(1)
	if rep.FailedHostCount != 300 || rep.IgnoredCount != 5000 || m.requests.Load() > 9 {
		t.Errorf("%d requests: %s", m.requests.Load(), text)
	}
	contains(t, rep.Cause, "disk is full")
}
