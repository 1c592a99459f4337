package woodpecker

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker/model"
)

const (
	logRoute    = "/repos/{repo_id}/logs/{number}/{step_id}"
	logLines    = 200
	logBytes    = 40_000
	keyMargin   = 200 // lines beyond a window that masking sees, so that it knows a private key by its first
	lastLogType = 1   // 0 is stdout and 1 stderr; the others are not output
)

var stepID = id("step_id", "The step's id, from get_pipeline.")

var logOps = []op{
	{
		name:  "get_step_logs",
		about: "Read a pipeline step's log as text, by default its last 200 lines, with the step's exit code.",
		args: []arg{
			repoID, number, stepID,
			integer("limit", 5000, "Lines to return. Default 200."),
			choice("from", "Which end of the log. Default tail.", "head", "tail"),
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
	// The step comes first: if it has ended by then, the log read next is whole.
	pipeline, stepErr := read[model.Pipeline](ctx, c, pipelineRoute)
	entries, err := wantList(c.send(ctx))
	if err != nil {
		return nil, err
	}
	end, which := fit.Tail, "last"
	if c.arg("from") == "head" {
		end, which = fit.Head, "first"
	}
	lines, total := c.lines(entries, c.count("limit", logLines), end)
	joined := strings.Join(lines, "\n")
	output := fit.Lines(joined, logBytes, end)
	shown := min(strings.Count(output, "\n")+1, len(lines))
	data := object{
		"repo_id": c.args["repo_id"], "pipeline": c.args["number"], "step_id": c.args["step_id"],
		"lines": shown, "total_lines": total, "output": output,
	}

	header := c.say("Repository {repo_id}, pipeline {number}, step {step_id}")
	step := pipeline.Step(c.id("step_id"))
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
	if len(output) < len(joined) {
		c.note("These are the %s %d of %d lines, cut at %d bytes. Change from to read the other end.",
			which, shown, total, logBytes)
	} else if total > c.count("limit", logLines) {
		c.note("These are the %s %d of %d lines. Raise limit for more, or change from to read the other end.",
			which, shown, total)
	}
	if gap := logGap(pipeline, step, total); gap != "" {
		c.note("%s", gap)
	}
	c.result.Text = strings.Join(append([]string{header + "."}, c.notes...), " ") + "\n" + output
	return data, nil
}

// lines returns one end of a log, ordered, decoded and scrubbed, and the log's length.
func (c *call) lines(entries []gjson.Result, limit int, end fit.End) (lines []string, total int) {
	type entry struct {
		line int64
		gjson.Result
	}
	var output []entry
	for _, e := range entries {
		if e.Get("type").Int() <= lastLogType {
			output = append(output, entry{e.Get("line").Int(), e})
		}
	}
	if len(output) == 0 {
		return nil, 0
	}
	slices.SortStableFunc(output, func(a, b entry) int { return cmp.Compare(a.line, b.line) })
	for _, e := range fit.Items(output, limit+keyMargin, end) {
		lines = append(lines, scrub.Clean(strings.TrimRight(fromBase64(e.Result), "\r\n")))
	}
	// Stream keeps every line, so that the window never slides into its margin.
	var masked strings.Builder
	log := strings.NewReader(strings.Join(lines, "\n"))
	_ = c.rules.Stream(log, c.secrets(), func(piece string) { masked.WriteString(piece) }) // a string can always be read
	return fit.Items(strings.Split(masked.String(), "\n"), limit, end), len(output)
}

// fromBase64 reads the bytes of a log entry or a config file.
func fromBase64(v gjson.Result) string {
	data, err := base64.StdEncoding.DecodeString(v.Get("data").Str)
	if err != nil {
		return "[not valid base64]"
	}
	return strings.ToValidUTF8(string(data), "\uFFFD")
}

// logGap says why a log may be less than what the step printed.
func logGap(pipeline model.Pipeline, step model.Step, lines int) string {
	switch state := step.State; {
	case state == "running":
		return "The step is still running, so its log is not complete."
	case lines == 0 && state == "failure":
		return "The log was lost or deleted. " +
			"Woodpecker can drop the log of a step that fails quickly, so the step may well have printed something."
	case lines == 0 && step.ID != 0 && step.Started == 0:
		return "There is no log, because the step has not run."
	case lines == 0:
		return "Woodpecker has no log for this step. It may have been deleted or lost."
	case state == "failure" && pipeline.Status == "failure" && pipeline.Finished == 0:
		return "The end of the log may be lost: Woodpecker closed the pipeline early, and then refuses an agent's last lines."
	}
	return ""
}
