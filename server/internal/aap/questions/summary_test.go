package questions_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

type results = map[string]string

func TestTwoThousandRunsTakeFewRequests(t *testing.T) {
	m := newMock()
	for i := range 2300 {
		hosts := results{"web01": ""}
		switch {
		case i == 400:
			hosts = results{"db01": "the only failure of its template"}
		case i%2 == 0:
			hosts = results{fmt.Sprint("web", i%7): "cause " + strings.Repeat(string(rune('a'+i%26)), 300)}
		}
		template := i%23 + 1
		if i == 400 {
			template = 99
		}
		m.job(template, time.Duration(2300-i)*43*time.Second, hosts)
	}
	c := m.connect(t)
	m.requests.Store(0)
	got := c.ask("summarize_runs", `{"until":"2s"}`)
	t.Logf("%d requests and %d bytes: %s", m.requests.Load(), len(got.Raw), got.Get("summary"))
	runs := got.Get("statuses.failed").Int() + got.Get("statuses.successful").Int()
	if runs < 2000 || m.requests.Load() > 150 {
		t.Errorf("%d runs took %d requests", runs, m.requests.Load())
	}
	got.says("notes", "failed runs were not examined")
	got.says("@this", "401") // a rare template is examined before a common one's second run
}

func TestTrends(t *testing.T) {
	const disk = "No space left on device"
	for name, c := range map[string]struct {
		later func(*mock)
		want  string
	}{
		"no later run":         {func(*mock) {}, "new"},
		"again":                {func(m *mock) { m.job(1, time.Hour, results{"web02": disk}) }, "recurring"},
		"another template":     {func(m *mock) { m.job(2, time.Hour, results{"web01": disk}) }, "new"},
		"passed":               {func(m *mock) { m.job(1, time.Hour, results{"web01": ""}) }, "since fixed"},
		"passed on other host": {func(m *mock) { m.job(1, time.Hour, results{"web02": ""}) }, "new"},
		"passed elsewhere":     {func(m *mock) { m.job(2, time.Hour, results{"web01": ""}) }, "new"},
		"passed as a dry run": {func(m *mock) {
			m.job(1, time.Hour, results{"web01": ""}, fields{"job_type": "check"})
		}, "new"},
		"passed with tags":   {func(m *mock) { m.job(1, time.Hour, results{"web01": ""}, fields{"job_tags": "a"}) }, "new"},
		"passed after until": {func(m *mock) { m.job(1, time.Minute, results{"web01": ""}) }, "since fixed"},
		"passed in one of two": {func(m *mock) {
			m.job(2, 2*time.Hour, results{"web01": disk})
			m.job(1, time.Hour, results{"web01": ""})
		}, "new"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMock()
			m.job(1, 3*time.Hour, results{"web01": disk, "web02": ""})
			c.later(m)
			m.connect(t).ask("summarize_runs", `{"until":"30m"}`).is("causes.#.trend", `["`+c.want+`"]`)
		})
	}
}

func TestVagueMessagesAreNotOneCause(t *testing.T) {
	m := newMock()
	m.job(1, time.Hour, results{"web01": "Assertion failed", "web02": "web02 has 12 MB free"})
	m.job(2, time.Hour, results{"web01": "Assertion failed"})
	m.job(1, time.Hour, results{"web03": "web03 has 7 MB free"})
	m.connect(t).ask("summarize_runs", `{}`).is("causes.#.runs", `[[3,1],[2],[1]]`)
}

func TestWhatIsStuckOrWaits(t *testing.T) {
	m := newMock()
	active := func(template int, status string, age time.Duration, more fields) {
		m.job(template, age, nil, fields{"status": status, "finished": nil}, more)
	}
	m.job(1, 5*time.Hour, results{"web01": ""})
	active(1, "pending", 30*time.Hour, fields{"started": nil, "job_explanation": "Not enough capacity"})
	active(1, "running", 20*time.Minute, nil)
	active(2, "running", 20*time.Minute, nil) // nothing says that this is long
	active(2, "running", 3*time.Hour, nil)
	active(1, "pending", time.Minute, fields{"started": nil})
	active(3, "running", 3*time.Hour, fields{"type": "workflow_job"})
	m.add("workflow_approvals/", fields{"id": 50, "name": "Go on?", "status": "pending", "created": ago(time.Hour),
		"summary_fields": fields{"source_workflow_job": fields{"id": 7, "name": "Release"}}})
	c := m.connect(t)
	got := c.ask("summarize_runs", `{}`)
	got.is("stuck.#.id", `[2,3,5]`)
	got.says("stuck.0.reason", "30.0 h", "Not enough capacity")
	got.is("waiting_approvals.#.[id,workflow]", `[[50,"Release"]]`)

	m.refused = "workflow_approvals"
	c.ask("summarize_runs", `{}`).says("notes", "The approvals could not be read", "403")
	m.refused = "unified_jobs"
	c.Fails("summarize_runs", `{}`, "403")
}

func TestTimes(t *testing.T) {
	c := newMock().connect(t)
	for since, want := range map[string]string{
		"12h": "2027-03-09T12:00:00Z", "1d 6h": "2027-03-08T18:00:00Z", "90 minutes": "2027-03-09T22:30:00Z",
		"1.5h": "2027-03-09T22:30:00Z", "P1DT30M": "2027-03-08T23:30:00Z", "1w": "2027-03-03T00:00:00Z",
		"": "2027-03-09T00:00:00Z", "2027-03-01": "2027-03-01T00:00:00Z", "2027-03-01 06:30": "2027-03-01T06:30:00Z",
		"2027-03-01T06:30:00.25-05:00": "2027-03-01T11:30:00Z", "2027-03-01T06:30Z": "2027-03-01T06:30:00Z",
	} {
		c.ask("summarize_runs", `{"since":%q,"until":"2027-03-10"}`, since).is("since", `"`+want+`"`)
	}
	for _, since := range []string{"yesterday", "12", "-3h", "P1M", "3 months", "2027-02-30",
		"99999999999999999999d", "0001-01-01"} {
		c.Fails("summarize_runs", fmt.Sprintf(`{"since":%q}`, since), "ISO 8601", "12h")
	}
	c.Fails("summarize_runs", `{"since":"1h","until":"2h"}`, "since (", "must be before until")
	c.Fails("upcoming_runs", `{"from":"2h","until":"1h"}`, "from (", "must be before until")
}

func TestAnEmptyAnswerToAUserWithFewRightsSaysSo(t *testing.T) {
	m := newMock()
	m.lists["me/"] = []fields{{"username": "bob", "is_superuser": false}}
	c := m.connect(t)
	c.ask("summarize_runs", `{}`).says("@this", "Nothing ran", "no superuser")
	c.ask("upcoming_runs", `{"from":"2020-01-01"}`).says("notes", "no superuser", "what really ran")
}
