package woodpecker

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/logtext"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker/model"
)

const (
	diagnosisBudget = 8000
	diagnosisRoom   = diagnosisBudget - 600 // the rest is for the marking and notes
	maxFailures     = 8                     // of steps, and of config errors
	tailLines       = 40
	wideLine        = 1000 // characters kept of a line of the tail
	maxClues        = 5
	keptClues       = 200 // while a log is read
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
	Workflow string            `json:"workflow"`
	Environ  map[string]string `json:"environ,omitempty"` // of a matrix
	Step     string            `json:"step,omitempty"`
	StepID   int64             `json:"step_id,omitempty"`
	ExitCode *int64            `json:"exit_code,omitempty"`
	Killed   bool              `json:"killed,omitempty"`
	Ignored  bool              `json:"ignored,omitempty"` // its workflow succeeded all the same
	Error    string            `json:"error,omitempty"`
	Earlier  []string          `json:"earlier_errors,omitempty"`
	Log      string            `json:"log,omitempty"`
	Lines    int               `json:"total_lines,omitempty"`
	Note     string            `json:"note,omitempty"`

	end logEnd
}

func diagnose(ctx context.Context, c *call) (object, error) {
	reply, err := c.scrubbedPipeline(ctx)
	if err != nil {
		return nil, err
	}
	c.result.Status = http.StatusOK
	pipeline := loosely[model.Pipeline](reply)
	about := only("number", "status", "event", "cancel_info")(reply)
	about["branch"] = fit.Start(pipeline.Branch, 100)
	about["author"] = fit.Start(pipeline.Author, 100)
	about["commit"] = fmt.Sprintf("%.12s", pipeline.Commit)
	about["message"] = firstLine(pipeline.Message)

	failures := findFailures(pipeline)
	summary := verdict(pipeline)
	switch {
	case pipeline.Active():
		summary += c.whyWaiting(ctx, pipeline)
	case slices.ContainsFunc(failures, func(f *failure) bool { return f.Killed }):
		summary += c.whyKilled(ctx, pipeline)
	}
	data := object{"pipeline": about, "summary": summary}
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
			f.Log, f.Earlier = f.end.within(share)
		}
		return len(indented(scrub.Marshal(data))) <= diagnosisRoom
	})
	return data, nil
}

// findFailures lists the failures of a pipeline, with the ignored ones last.
func findFailures(pipeline model.Pipeline) []*failure {
	var ignored []*failure
	failures := []*failure{}
	for _, workflow := range pipeline.Workflows {
		if workflow.State == "success" {
			ignored = append(ignored, failuresOf(pipeline, workflow)...)
		} else {
			failures = append(failures, failuresOf(pipeline, workflow)...)
		}
	}
	return append(failures, ignored...)
}

func failuresOf(pipeline model.Pipeline, workflow model.Workflow) (failures []*failure) {
	common := failure{
		Workflow: fit.Start(workflow.Name, 60), Environ: workflow.Environ, Ignored: workflow.State == "success",
	}
	// What is killed though nobody canceled it has run out of time, or lost its agent.
	cutOff := pipeline.CancelInfo == nil && (workflow.State == "killed" || workflow.State.Failed())
	for _, step := range workflow.Steps {
		f := common
		f.Killed = cutOff && step.State == "killed" && step.Started != 0 && step.Type != "service"
		if !step.State.Failed() && !f.Killed {
			continue
		}
		f.Step = fit.Start(step.Name, 60)
		f.StepID = step.ID
		f.Error = fit.Start(step.Error, 200)
		if step.Exited() {
			f.ExitCode = new(step.ExitCode)
		}
		failures = append(failures, &f)
	}
	if len(failures) == 0 && (workflow.State.Failed() || cutOff && workflow.Started != 0) {
		common.Killed = workflow.State == "killed"
		common.Error = fit.Start(workflow.Error, 200)
		common.Note = "The workflow failed outside its steps."
		failures = append(failures, &common)
	}
	return failures
}

func (c *call) addLog(ctx context.Context, pipeline model.Pipeline, f *failure) {
	c.args["step_id"] = f.StepID
	step := pipeline.Step(f.StepID)
	err := c.awaitLog(ctx, step, func(log logtext.Log) (int, error) {
		var end logEnd
		if err := log.Each(ctx, "", end.add); err != nil {
			return 0, err
		}
		f.end = end
		return end.lines, nil
	})
	f.Lines = f.end.lines
	f.Note = logGap(pipeline, step, f.Lines)
	if err != nil {
		f.Note = "The log could not be read: " + fit.Start(c.rules.Text(err.Error(), c.secrets()...), 120)
	}
}

// logEnd keeps the last lines of a log, and the earlier ones that name some
// trouble: a test run often prints its failure long before its end.
type logEnd struct {
	tail, clues []string
	lines       int
}

func (end *logEnd) add(line logtext.Line) {
	end.lines++
	text := line.Text
	if len(text) > wideLine {
		text = logtext.AroundTrouble(text, wideLine)
	}
	end.tail = append(end.tail, strings.Clone(text))
	if len(end.tail) <= tailLines {
		return
	}
	end.clues = append(end.clues, cluesIn(end.tail[:1])...)
	end.tail = end.tail[1:]
	if len(end.clues) > keptClues {
		end.clues = logtext.Pick(end.clues, maxClues)
	}
}

// within gives the end of the log in that many bytes, and the most telling of the lines before it.
func (end *logEnd) within(room int) (log string, earlier []string) {
	const roomPerClue = 400
	log = fit.Lines(strings.Join(end.tail, "\n"), room, fit.Tail)
	cut := max(len(end.tail)-strings.Count(log, "\n")-1, 0)
	clues := slices.Concat(end.clues, cluesIn(end.tail[:cut]))
	return log, logtext.Pick(clues, min(room/roomPerClue, maxClues))
}

func cluesIn(lines []string) (clues []string) {
	for _, line := range lines {
		isCommand := strings.HasPrefix(line, "+ ")
		if !isCommand && logtext.Weigh(line) == logtext.Trouble {
			clues = append(clues, logtext.AroundTrouble(line, 200))
		}
	}
	return clues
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
