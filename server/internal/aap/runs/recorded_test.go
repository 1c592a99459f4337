package runs

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

type client struct {
	t        testing.TB
	tools    []*tool.Tool
	progress []string
}

func connect(t testing.TB, url string) *client {
	http, err := rest.New(rest.Options{Timeout: 5 * time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	return &client{t: t, tools: service{api.New(url, http), time.Millisecond}.tools()}
}

// try runs a tool and scrubs its result, as the guard would.
func (c *client) try(name, args string) ([]byte, error) {
	chosen := c.tools[slices.IndexFunc(c.tools, func(t *tool.Tool) bool { return t.Name == name })]
	parsed, err := tool.ParseArgs([]byte(args))
	if err == nil {
		parsed, err = tool.CheckArgs(chosen.Schema, parsed)
	}
	if err != nil {
		return nil, err
	}
	action, err := chosen.Plan(c.t.Context(), &tool.Call{Args: parsed, Token: testenv.Token, Progress: func(m string) { c.progress = append(c.progress, m) }})
	if err != nil {
		return nil, err
	}
	outcome := action.Send(c.t.Context(), nil)
	result, err := outcome.Result, outcome.Err
	return new(scrub.Rules).JSON(result.Data), err
}

func (c *client) call(name, args string, into any) string {
	c.t.Helper()
	data, err := c.try(name, args)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		c.t.Fatalf("%s %s: %v", name, args, err)
	}
	return string(data)
}

func (c *client) diagnose(id int64) (rep Report, text string) {
	c.t.Helper()
	text = c.call("diagnose_job", fmt.Sprintf(`{"id":%d}`, id), &rep)
	if len(text) > 4000 || strings.Contains(text, "FAKE-") {
		c.t.Errorf("the diagnosis of %d has %d bytes, or a secret: %s", id, len(text), text)
	}
	return rep, text
}

type expectedError struct {
	Host, Task, Source, Kind, Message, Item string
	Hosts                                   []string
	RC                                      *int64
	Attempts                                int64
	Censored                                bool
	RescueSucceeded                         *bool `json:"rescue_succeeded"`
}

func (want expectedError) matches(e Failure) bool {
	hosts := want.Hosts
	if want.Host != "" {
		hosts = []string{want.Host}
	}
	return !slices.ContainsFunc(hosts, func(host string) bool { return !slices.Contains(e.Hosts, host) }) &&
		(want.Task == "" || e.Task == want.Task) && (want.Source == "" || e.Source == want.Source) &&
		strings.Contains(e.Message, want.Message) && e.Item == want.Item && e.NoLog == want.Censored && e.Attempts == want.Attempts &&
		(want.Kind == "" || e.Unreachable == (want.Kind == "unreachable")) && (want.RC == nil || e.RC != nil && *e.RC == *want.RC)
}

type expected struct {
	ID                         int64
	Status, Cause              string
	Task, Message              string
	RC                         *int64
	HostsInRecap               int      `json:"hosts_in_recap"`
	FailedHosts                []string `json:"failed_hosts"`
	Failures, Ignored, Rescued []expectedError
	OutputContains             []string `json:"output_contains"`
	InterruptedTask            string   `json:"interrupted_task"`
	Explanation                string   `json:"job_explanation"`
	Dependency                 *struct {
		ID            int64
		Task, Message string
	}
	FailedNode string   `json:"failed_node"`
	FailedJob  int64    `json:"failed_job"`
	NotRun     []string `json:"not_run"`
	Approval   int64
	SliceJobs  []int64 `json:"slice_jobs"`
}

func TestRecordedDiagnoses(t *testing.T) {
	data, err := os.ReadFile(testenv.Shared(t, "awx/expected-diagnoses.json"))
	if err != nil {
		t.Fatal(err)
	}
	var cases struct {
		Jobs      []expected
		Workflows []expected `json:"workflow_jobs"`
		Commands  []expected `json:"ad_hoc_commands"`
		Updates   []expected `json:"project_updates"`
	}
	if err := json.Unmarshal(data, &cases); err != nil || len(cases.Jobs) == 0 {
		t.Fatal("no cases: ", err)
	}
	for _, layout := range []string{"awx", "gateway"} {
		c := connect(t, testenv.StartReplay(t, layout).URL)
		check := func(all []expected, right func(expected, Report) bool) {
			for _, want := range all {
				got, text := c.diagnose(want.ID)
				t.Log(text)
				if got.Status != want.Status || !right(want, got) || !strings.Contains(got.Link, fmt.Sprintf("/%d/", want.ID)) ||
					got.Next == "" && got.Status != "successful" {
					t.Errorf("%s: run %d is diagnosed wrongly: %s", layout, want.ID, text)
				}
			}
		}
		check(cases.Jobs, rightJob)
		check(cases.Workflows, rightWorkflow)
		check(slices.Concat(cases.Commands, cases.Updates), func(want expected, got Report) bool {
			return want.Message == "" && len(got.Failures) == 0 ||
				len(got.Failures) == 1 && expectedError{Hosts: want.FailedHosts, Task: want.Task, Message: want.Message, RC: want.RC}.matches(got.Failures[0])
		})
	}
}

func rightJob(want expected, got Report) bool {
	if d := want.Dependency; d != nil {
		return len(got.Failures) == 1 && got.Failures[0].Run == d.ID && expectedError{Task: d.Task, Message: d.Message}.matches(got.Failures[0])
	}
	same := func(want []expectedError, got []Failure) bool {
		return !slices.ContainsFunc(want, func(w expectedError) bool { return !slices.ContainsFunc(got, w.matches) }) && len(got) <= len(want)
	}
	right := got.FailedHostCount == len(want.FailedHosts) && got.HostCount == want.HostsInRecap && got.InterruptedTask == want.InterruptedTask &&
		same(want.Failures, got.Failures) && same(want.Ignored, got.Ignored) && same(want.Rescued, got.Rescued)
	for _, e := range slices.Concat(want.Ignored, want.Rescued) {
		ledToFailure := e.RescueSucceeded != nil
		right = right && strings.Contains(got.Cause, e.Task) == ledToFailure
	}
	for _, text := range want.OutputContains {
		right = right && strings.Contains(got.Output, text)
	}
	return right && strings.Contains(got.Cause, map[string]string{
		"none": "succeeded", "task_failed": "failed on", "unreachable": "could not be reached", "before_first_task": "before any task",
		"timeout": "timeout", "canceled": "canceled", "not_finished": want.Explanation,
	}[want.Cause])
}

func rightWorkflow(want expected, got Report) bool {
	right := slices.Equal(got.NotRun, want.NotRun) && strings.Contains(got.Cause, want.FailedNode)
	for _, id := range append(want.SliceJobs, want.FailedJob, want.Approval) {
		right = right && (id == 0 || slices.ContainsFunc(got.Related, func(s Related) bool { return s.ID == id }))
	}
	switch {
	case want.FailedJob != 0:
		return right && strings.Contains(got.Cause, "no snapshot") && strings.Contains(got.Cause, "price already exists")
	case want.Approval != 0:
		return right && len(got.Failures) == 0 && strings.Contains(got.Cause, map[string]string{"failed": "denied by admin", "running": "waits"}[want.Status])
	}
	return right
}

func TestLongJobTakesFewRequests(t *testing.T) {
	replay := testenv.StartReplay(t, "awx")
	c := connect(t, replay.URL)
	c.diagnose(3) // learns the layout
	replay.Take()
	c.diagnose(14)
	// The job, its failures, and whether the other hosts went on.
	if requests := replay.Take(); len(requests) != 3 {
		t.Errorf("a job with one failure should take three requests: %v", requests)
	}
}
