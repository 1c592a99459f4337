package woodpecker

import (
	"context"
	"fmt"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker/model"
)

// verdict says in our own words where a pipeline stands. It takes a scrubbed pipeline.
func verdict(pipeline model.Pipeline) string {
	words := standing(pipeline)
	failed, ignored := 0, 0
	for _, f := range findFailures(pipeline) {
		if f.Ignored {
			ignored++
		} else {
			failed++
		}
	}
	if failed > 0 {
		words += fmt.Sprintf(" Failed steps: %d.", failed)
	}
	if ignored > 0 {
		words += fmt.Sprintf(` Steps whose failure is ignored, as with "failure: ignore": %d.`, ignored)
	}
	return words
}

func standing(pipeline model.Pipeline) string {
	switch pipeline.Status {
	case "success":
		return "The pipeline succeeded."
	case "failure":
		return "The pipeline failed."
	case "error":
		if len(pipeline.Workflows) == 0 {
			return "Nothing ran: the pipeline has a config error."
		}
		return "The pipeline ended with an error."
	case "blocked":
		return "Nothing failed: the pipeline is only blocked, until someone approves or declines it."
	case "declined":
		return "Nothing failed: the pipeline was declined, and never ran."
	case "canceled", "killed":
		return cancellation(pipeline)
	case "skipped":
		return "Nothing failed: the pipeline was skipped."
	case "created", "pending":
		return "The pipeline has not started."
	case "running":
		return "The pipeline is still running."
	}
	return "The pipeline has a status that this program does not know."
}

// cancellation does not go by the status alone: a pipeline that is canceled while blocked is called killed.
func cancellation(pipeline model.Pipeline) string {
	info := pipeline.CancelInfo
	words := "The pipeline was canceled while it ran."
	switch {
	case pipeline.Status == "killed" && pipeline.Started == 0:
		words = "The pipeline was canceled while it waited for approval, and never ran."
	case pipeline.Started == 0:
		words = "The pipeline was canceled before it ran."
	case info == nil:
		words = "The pipeline was stopped while it ran, and no cancel is recorded."
	}
	switch {
	case info == nil:
	case info.SupersededBy != 0:
		words += fmt.Sprintf(" It was superseded by pipeline %d.", info.SupersededBy)
	case info.Step != "":
		words += fmt.Sprintf(` The step %.60q failed, and has "failure: cancel".`, info.Step)
	case info.User != "":
		words += fmt.Sprintf(" The user %.60q canceled it.", info.User)
	}
	return words
}

// whyKilled is a further sentence for a verdict. Woodpecker does not record a timeout, so it goes by the times.
func (c *call) whyKilled(ctx context.Context, pipeline model.Pipeline) string {
	const slack = 5 // seconds
	repo, err := read[model.Repository](ctx, c, repositoryRoute)
	if err != nil || repo.Timeout == 0 {
		return " A step was killed: it reached the repository's timeout, or its agent was stopped."
	}
	ranOut := func(w model.Workflow) bool {
		return w.State != "success" && w.Started != 0 && w.Finished-w.Started >= repo.Timeout*60-slack
	}
	if slices.ContainsFunc(pipeline.Workflows, ranOut) {
		return fmt.Sprintf(" It reached the repository's timeout of %d min.", repo.Timeout)
	}
	return fmt.Sprintf(" It was killed before the repository's present timeout of %d min, "+
		"so its agent may have been stopped.", repo.Timeout)
}
