package woodpecker

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker/model"
)

const (
	diagnosisBudget = 8000
	diagnosisRoom   = diagnosisBudget - 600 // the rest is for the marking and notes
	maxFailures     = 8                     // of steps, and of config errors
	tailLines       = 40
	searchedLines   = 5000
	maxClues        = 5
)

var diagnoseOps = []op{
	{
		name: "diagnose_pipeline",
		about: "Find out why a Woodpecker CI pipeline failed, in one call: " +
			"its failed steps with exit codes and the end of each log, or its config errors.",
		args: []arg{repoID, number}, route: "GET " + pipelineRoute, run: diagnose, untrusted: true, budget: diagnosisBudget,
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
	reply, err := wantObject(c.send(ctx))
	if err != nil {
		return nil, err
	}
	reply = c.scrubbed(reply)
	pipeline := loosely[model.Pipeline](reply)
	about := only("number", "status", "event")(reply)
	about["branch"] = fit.Start(pipeline.Branch, 100)
	about["author"] = fit.Start(pipeline.Author, 100)
	about["commit"] = fmt.Sprintf("%.12s", pipeline.Commit)
	about["message"] = firstLine(pipeline.Message)

	failures := findFailures(pipeline)
	data := object{"pipeline": about, "summary": verdict(pipeline, len(failures))}
	c.addConfigErrors(data, loosely[model.ConfigErrors](reply))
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

func findFailures(pipeline model.Pipeline) []*failure {
	failures := []*failure{}
	for _, workflow := range pipeline.Workflows {
		name := fit.Start(workflow.Name, 60)
		before := len(failures)
		for _, step := range workflow.Steps {
			if !step.State.Failed() {
				continue
			}
			f := &failure{Workflow: name, Step: fit.Start(step.Name, 60), StepID: step.ID, Error: fit.Start(step.Error, 200)}
			if step.Exited() {
				f.ExitCode = new(step.ExitCode)
			}
			failures = append(failures, f)
		}
		if len(failures) == before && workflow.State.Failed() {
			const note = "The workflow failed outside its steps."
			failures = append(failures, &failure{Workflow: name, Error: fit.Start(workflow.Error, 200), Note: note})
		}
	}
	return failures
}

func (c *call) addLog(ctx context.Context, pipeline model.Pipeline, f *failure) {
	c.args["step_id"] = f.StepID
	entries, err := wantList(c.fetch(ctx, c.build("GET "+logRoute)))
	if err != nil {
		f.Note = "The log could not be read: " + fit.Start(c.rules.Text(err.Error(), c.secrets()...), 120)
		return
	}
	lines, total := c.lines(entries, searchedLines, fit.Tail)
	tail := fit.Items(lines, tailLines, fit.Tail)
	f.Log = strings.Join(tail, "\n")
	f.Lines = total
	f.Note = logGap(pipeline, pipeline.Step(f.StepID), total)
	// A test run often prints its failure long before its last line.
	for _, line := range lines[:len(lines)-len(tail)] {
		if len(f.Earlier) < maxClues && !strings.HasPrefix(line, "+ ") && errorLine.MatchString(line) {
			f.Earlier = append(f.Earlier, fit.Lines(line, 200, fit.Head))
		}
	}
}

// addConfigErrors keeps errors apart from warnings, which a good run has too.
func (c *call) addConfigErrors(data object, config model.ConfigErrors) {
	var errs, warnings []string
	for _, e := range config.Errors {
		message := e.Message
		if place := strings.TrimSpace(e.Data.File + " " + e.Data.Field); place != "" {
			message = place + " - " + message
		}
		message = fit.Lines(c.rules.Text(message), 400, fit.Head)
		if e.IsWarning {
			warnings = append(warnings, message)
		} else {
			errs = append(errs, message)
		}
	}
	if len(errs) > 0 {
		data["config_errors"] = fit.Items(errs, maxFailures, fit.Head)
	}
	if len(warnings) > 0 {
		data["config_warnings"] = fit.Items(warnings, maxClues, fit.Head)
	}
	if len(errs) > maxFailures || len(warnings) > maxClues {
		c.note("get_pipeline has more config errors or warnings.")
	}
}

// verdict says in our own words where a pipeline stands.
func verdict(pipeline model.Pipeline, failures int) string {
	var words string
	switch pipeline.Status {
	case "success":
		words = "The pipeline succeeded."
	case "failure":
		words = "The pipeline failed."
	case "error":
		words = "The pipeline ended with an error."
		if len(pipeline.Workflows) == 0 {
			words = "Nothing ran: the pipeline has a config error."
		}
	case "blocked":
		words = "Nothing failed: the pipeline is only blocked, until someone approves or declines it."
	case "declined":
		words = "Nothing failed: the pipeline was declined, and never ran."
	case "canceled":
		words = "The pipeline was canceled before it ran."
	case "killed":
		words = "The pipeline was canceled while it ran."
		if pipeline.CancelInfo == nil {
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
