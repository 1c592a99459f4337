package woodpecker

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/poll"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

const (
	diagnosisBudget = 8000
	diagnosisRoom   = diagnosisBudget - 600 // the rest is for the marking and notes
	maxFailures     = 8                     // of steps, and of config errors
	tailLines       = 40
	searchedLines   = 5000
	maxClues        = 5

	maxWait = 45 // seconds, so that the reply beats a client's timeout
)

var diagnoseOps = []op{
	{
		name:  "diagnose_pipeline",
		about: "Find out why a Woodpecker CI pipeline failed, in one call: its failed steps with exit codes and the end of each log, or its config errors.",
		args:  []arg{repoID, number}, route: "GET " + pipelineRoute, run: diagnose, untrusted: true, budget: diagnosisBudget,
	},
	{
		name:  "wait_for_pipeline",
		about: "Wait until a pipeline ends or is blocked, 45 seconds at most. If finished is false, call again.",
		args:  []arg{repoID, number, integer("timeout_seconds", maxWait, "How long to wait. Default 45.")},
		route: "GET " + pipelineRoute, run: wait, untrusted: true,
	},
}

// failure is a failed step, or a workflow that failed outside its steps.
type failure struct {
	Workflow string   `json:"workflow"`
	Step     string   `json:"step,omitempty"`
	StepID   int64    `json:"step_id,omitempty"`
	ExitCode *int64   `json:"exit_code,omitempty"`
	Error    string   `json:"error,omitempty"`
	Earlier  []string `json:"earlier_errors,omitempty"`
	Log      string   `json:"log,omitempty"`
	Lines    int      `json:"total_lines,omitempty"`
	Note     string   `json:"note,omitempty"`
}

var errorLine = regexp.MustCompile(`(?i)\b(error|fail|failed|fatal|panic|exception|traceback)\b`)

func diagnose(ctx context.Context, c *call) (object, error) {
	pipeline, err := wantObject(c.send(ctx))
	if err != nil {
		return nil, err
	}
	pipeline = c.scrubbed(pipeline)
	about := only("number", "status", "event")(pipeline)
	for _, field := range []string{"branch", "author"} {
		about[field] = fit.Start(pipeline.Get(field).Str, 100)
	}
	about["commit"], about["message"] = fmt.Sprintf("%.12s", pipeline.Get("commit").Str), firstLine(pipeline.Get("message").Str)

	failures := findFailures(pipeline)
	data := object{"pipeline": about, "summary": verdict(pipeline, len(failures))}
	c.addConfigErrors(data, pipeline)
	if len(failures) > maxFailures {
		c.note("Only %d of %d failures are shown; get_pipeline has all.", maxFailures, len(failures))
		failures = failures[:maxFailures]
	}
	for _, f := range failures {
		if f.StepID != 0 {
			c.addLog(ctx, pipeline, f)
		}
	}
	data["failed_steps"] = failures

	// The logs share what room is left.
	fit.Tighten(diagnosisRoom, func(share int) bool {
		for _, f := range failures {
			f.Log = fit.Lines(f.Log, share, fit.Tail)
			f.Earlier = fit.Items(f.Earlier, share/400, fit.Head)
		}
		return len(indented(scrub.Marshal(data))) <= diagnosisRoom
	})
	return data, nil
}

func findFailures(pipeline gjson.Result) []*failure {
	failures := []*failure{}
	for _, workflow := range pipeline.Get("workflows").Array() {
		name, before := fit.Start(workflow.Get("name").Str, 60), len(failures)
		for _, step := range workflow.Get("children").Array() {
			if failed(step) {
				f := &failure{Workflow: name, Step: fit.Start(step.Get("name").Str, 60), StepID: step.Get("id").Int(), Error: fit.Start(step.Get("error").Str, 200)}
				if exited(step) {
					f.ExitCode = new(step.Get("exit_code").Int())
				}
				failures = append(failures, f)
			}
		}
		if len(failures) == before && failed(workflow) {
			failures = append(failures, &failure{Workflow: name, Error: fit.Start(workflow.Get("error").Str, 200), Note: "The workflow failed outside its steps."})
		}
	}
	return failures
}

func failed(v gjson.Result) bool {
	return v.Get("state").Str == "failure" || v.Get("state").Str == "error"
}

func (c *call) addLog(ctx context.Context, pipeline gjson.Result, f *failure) {
	c.args["step_id"] = f.StepID
	entries, err := wantList(c.fetch(ctx, c.build("GET "+logRoute)))
	if err != nil {
		f.Note = "The log could not be read: " + fit.Start(c.rules.Text(err.Error(), c.secrets()...), 120)
		return
	}
	lines, total := c.lines(entries, searchedLines, fit.Tail)
	tail := fit.Items(lines, tailLines, fit.Tail)
	f.Log, f.Lines, f.Note = strings.Join(tail, "\n"), total, logGap(pipeline, findStep(pipeline, c.arg("step_id")), total)
	// A test run often prints its failure long before its last line.
	for _, line := range lines[:len(lines)-len(tail)] {
		if len(f.Earlier) < maxClues && !strings.HasPrefix(line, "+ ") && errorLine.MatchString(line) {
			f.Earlier = append(f.Earlier, fit.Lines(line, 200, fit.Head))
		}
	}
}

// addConfigErrors keeps errors apart from warnings, which a good run has too.
func (c *call) addConfigErrors(data object, pipeline gjson.Result) {
	found := map[bool][]string{}
	for _, e := range pipeline.Get("errors").Array() {
		message := e.Get("message").Str
		if place := strings.TrimSpace(e.Get("data.file").Str + " " + e.Get("data.field").Str); place != "" {
			message = place + " - " + message
		}
		warning := e.Get("is_warning").Bool()
		found[warning] = append(found[warning], fit.Lines(c.rules.Text(message), 400, fit.Head))
	}
	if errs := found[false]; len(errs) > 0 {
		data["config_errors"] = fit.Items(errs, maxFailures, fit.Head)
	}
	if warnings := found[true]; len(warnings) > 0 {
		data["config_warnings"] = fit.Items(warnings, maxClues, fit.Head)
	}
	if len(found[false]) > maxFailures || len(found[true]) > maxClues {
		c.note("get_pipeline has more config errors or warnings.")
	}
}

// verdict says in our own words where a pipeline stands.
func verdict(pipeline gjson.Result, failures int) string {
	var words string
	switch pipeline.Get("status").Str {
	case "success":
		words = "The pipeline succeeded."
	case "failure":
		words = "The pipeline failed."
	case "error":
		if words = "The pipeline ended with an error."; !pipeline.Get("workflows.0").Exists() {
			words = "Nothing ran: the pipeline has a config error."
		}
	case "blocked":
		words = "Nothing failed: the pipeline is only blocked, until someone approves or declines it."
	case "declined":
		words = "Nothing failed: the pipeline was declined, and never ran."
	case "canceled":
		words = "The pipeline was canceled before it ran."
	case "killed":
		if words = "The pipeline was canceled while it ran."; !pipeline.Get("cancel_info").IsObject() {
			words = "The pipeline was stopped while it ran: it was canceled, or reached the repository's timeout."
		}
	case "skipped":
		words = "Nothing failed: the pipeline was skipped."
	case "created", "pending":
		words = "The pipeline has not started. If that lasts, the queue is paused or no agent is free and matches its labels."
	case "running":
		words = "The pipeline is still running."
	default:
		words = "The pipeline has a status that this program does not know."
	}
	if failures > 0 {
		words += fmt.Sprintf(" Failed steps: %d.", failures)
	}
	return words
}

// wait goes by status, since a failed pipeline can keep finished at 0 for ever.
func wait(ctx context.Context, c *call) (object, error) {
	waiting, cancel := context.WithTimeout(ctx, time.Duration(c.count("timeout_seconds", maxWait))*time.Second)
	defer cancel()
	pipeline, err := wantObject(c.send(ctx))
	if err != nil {
		return nil, err
	}
	active := func() bool {
		return slices.Contains([]string{"created", "pending", "running"}, pipeline.Get("status").Str)
	}
	busy := func() bool {
		if active() {
			c.progress(c.say("Pipeline {number} is ") + pipeline.Get("status").Str)
		}
		return active()
	}
	// From a quarter of a second, the pauses double up to three seconds.
	pause := func(look int) time.Duration { return min(time.Second/8<<min(look, 5), 3*time.Second) }
	err = poll.While(waiting, busy, pause, func() error {
		latest, err := c.get(waiting, pipelineRoute)
		if err == nil {
			pipeline = latest
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	failures := len(findFailures(pipeline))
	c.note("%s", verdict(pipeline, failures))
	if active() {
		c.note("Call again to wait longer.")
	} else if failures > 0 || pipeline.Get("status").Str == "error" {
		c.note("diagnose_pipeline tells why.")
	}
	return object{"pipeline": pipelineSummary(c.scrubbed(pipeline)), "finished": !active() && pipeline.Get("status").Str != "blocked"}, ctx.Err()
}
