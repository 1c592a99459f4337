package effect

import (
	"context"
	"fmt"
	"maps"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/check"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// dryRunOf is Step.DryRun: the same launch in check mode. It is nil unless a real launch can be made so.
// plan plans the launch with another body.
func dryRunOf(
	r *lookup.Reader, w *check.Write, plan func(context.Context, map[string]any) (*tool.Step, error),
) func(context.Context) (*tool.Step, error) {
	launch := knownLaunch(r, w.Op)
	run := predict.Run(launch.Defaults.Options, w.Sent().Options())
	if !w.Op.Is(operation.JobLaunch) || !launch.AskJobType || run.JobType.Text == "check" {
		return nil
	}
	return func(ctx context.Context) (*tool.Step, error) {
		body := maps.Clone(w.Fields)
		body["job_type"] = "check"
		if launch.AskDiffMode {
			body["diff_mode"] = true
		}
		step, err := plan(ctx, body)
		if err != nil {
			return nil, err
		}
		send := step.Send
		step.Send = func(ctx context.Context, typed tool.Secrets) tool.Outcome {
			return announceDryRun(send(ctx, typed))
		}
		return step, nil
	}
}

// announceDryRun tells the model, before all else, that its launch was not the one that was sent.
func announceDryRun(outcome tool.Outcome) tool.Outcome {
	if outcome.Err != nil {
		return outcome
	}
	which := "It"
	if outcome.Run != nil {
		which = "Run " + outcome.Run.ID
	}
	notice := scrub.Quote(fmt.Sprintf("The user chose a dry run first, so the real launch was NOT sent. "+
		"%s is this launch in check mode. Call wait_for_job and job_changes with its id, tell the user what it "+
		"would change, and launch again only if they want that.", which))
	others := "}"
	if data := outcome.Result.Data; len(data) > len("{}") && data[0] == '{' {
		others = "," + string(data[1:])
	}
	outcome.Result.Data = []byte(`{"dry_run_instead":` + notice + others)
	return outcome
}
