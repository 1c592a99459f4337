package woodpecker

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/logtext"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker/model"
)

const (
	logRoute     = "/repos/{repo_id}/logs/{number}/{step_id}"
	mostLines    = 5000
	contextLines = 2
)

var stepID = id("step_id", "The step's id, from get_pipeline.")

var logOps = []op{
	{
		name: "get_step_logs",
		about: "Read a pipeline step's log as text, with the step's exit code: " +
			"its last 200 lines (the default), a range of lines, or the lines that match a search.",
		args: []arg{
			repoID, number, stepID,
			integer("limit", mostLines, "Lines to return. Default 200."),
			choice("from", "Which end of the log. Default tail.", "head", "tail"),
			text("search", 1, 200, "Give only the lines that hold this plain text, in any case.").asGiven(),
			integer("context", 20, "Lines around each match. Default 2.").fromZero(),
			integer("start_line", math.MaxInt32, "The first line to read or search, from 0.").fromZero(),
			integer("end_line", math.MaxInt32, "The line to stop before. A long line is cut, unless asked for alone."),
		},
		route: "GET " + logRoute, run: readStepLog, untrusted: true,
	},
	{
		name:  "delete_step_logs",
		about: "Delete one finished step's log, as after it printed a secret, which still needs replacing. Asks a person.",
		args:  []arg{repoID, number, stepID}, route: "DELETE " + logRoute, title: "Delete a step's log", asks: always,
		warning: "The log is deleted for good.",
		done:    "The log of step {step_id} in pipeline {number} of repository {repo_id} was deleted.",
		fields:  object{"deleted": true},
	},
	{
		name:  "delete_pipeline_logs",
		about: "Delete all logs of a finished pipeline. Its step results stay. Asks a person.",
		args:  []arg{repoID, number}, route: "DELETE /repos/{repo_id}/logs/{number}",
		title: "Delete a pipeline's logs", asks: always,
		warning: "The logs of all its steps are deleted for good.",
		done:    "The logs of pipeline {number} of repository {repo_id} were deleted.", fields: object{"deleted": true},
	},
}

func readStepLog(ctx context.Context, c *call) (object, error) {
	// The step comes first, so that its state is never newer than its log.
	pipeline, stepErr := decode[model.Pipeline](c.scrubbedPipeline(ctx))
	step := pipeline.Step(c.id("step_id"))
	query := c.logQuery()
	var part logtext.Excerpt
	err := c.awaitLog(ctx, step, func(log logtext.Log) (int, error) {
		latest, err := log.Read(ctx, query)
		if err == nil {
			part = latest
		}
		return latest.Total, err
	})
	if err != nil {
		return nil, err
	}
	c.result.Status = http.StatusOK
	output := strings.TrimSuffix(part.Content, "\n")
	data := object{
		"repo_id": c.args["repo_id"], "pipeline": c.args["number"], "step_id": c.args["step_id"],
		"lines": strings.Count(part.Content, "\n"), "total_lines": part.Total, "output": output,
		"start_line": part.Start, "end_line": part.End,
	}
	if part.Matches != nil {
		data["matches"] = *part.Matches
	}

	header := c.say("Repository {repo_id}, pipeline {number}, step {step_id}")
	if stepErr != nil || step.ID == 0 {
		c.note("The step's state and exit code could not be read.")
	} else {
		data["state"] = step.State
		header += ", state " + string(step.State)
	}
	if step.Exited() {
		data["exit_code"] = step.ExitCode
		header += fmt.Sprintf(", exit code %d", step.ExitCode)
	}
	if part.Total > 0 {
		c.describePart(part)
	}
	if gap := logGap(pipeline, step, part.Total); gap != "" {
		c.note("%s", gap)
	}
	c.result.Text = strings.Join(append([]string{header + "."}, c.notes...), " ") + "\n" + output
	return data, nil
}

// readsAnEnd reports a call with no search and no range, where from and limit choose the lines.
func (c *call) readsAnEnd() bool {
	return !c.has("search") && !c.has("start_line") && !c.has("end_line")
}

func (c *call) logQuery() logtext.Query {
	q := logtext.Query{
		Start: new(int(c.id("start_line"))), Most: c.count("limit", logtext.DefaultTail),
		Search: c.arg("search"), Context: c.count("context", contextLines),
	}
	switch {
	case c.has("end_line"):
		q.End = new(int(c.id("end_line")))
		q.Most = c.count("limit", mostLines)
	case c.readsAnEnd() && c.arg("from") != "head":
		q.Start = new(-q.Most)
	}
	return q
}

// describePart says which lines these are, and how to reach the others.
func (c *call) describePart(part logtext.Excerpt) {
	shown := part.End - part.Start
	total := strconv.Itoa(part.Total)
	if part.Unread {
		total = "at least " + total
	}
	switch {
	case part.Matches != nil:
		c.note("Of %s lines, %d matched.", total, *part.Matches)
	case !c.readsAnEnd() && shown > 0:
		c.note("These are lines %d to %d of %s, counted from 0.", part.Start, part.End-1, total)
	case c.readsAnEnd() && shown < part.Total:
		which := "last"
		if c.arg("from") == "head" {
			which = "first"
		}
		c.note("These are the %s %d of %s lines. For others, give search, or start_line and end_line.", which, shown, total)
	}
	if !c.readsAnEnd() && part.More != "" {
		c.note("%s", part.More)
	}
	if !c.readsAnEnd() && c.has("from") {
		c.note("from has no effect on a search or a range.")
	}
}
