package woodpecker

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker/model"
)

// start sends a request that starts a pipeline, and says what came of it.
func start(ctx context.Context, c *call) (object, error) {
	pipeline, err := c.send(ctx)
	if err != nil {
		return nil, err
	}
	if c.result.Status == http.StatusNoContent {
		c.note("Nothing ran, and no pipeline was created: the branch has no config, or no workflow in it accepts this event.")
		return object{"started": false}, nil
	}
	data, err := c.present(pipeline)
	if err != nil {
		return nil, err
	}
	started := loosely[model.Pipeline](pipeline)
	n := started.Number
	c.result.Link = c.root + fmt.Sprintf("/repos/%s/pipeline/%d", c.arg("repo_id"), n)
	data["started"] = started.Status != "error" && started.Status != "blocked"
	switch started.Status {
	case "error":
		c.note("Nothing ran: pipeline %d was created, but its config has errors.", n)
	case "blocked":
		c.note("Nothing ran yet: pipeline %d waits for approval.", n)
	default:
		c.note("Pipeline %d has started but not finished. Follow it with wait_for_pipeline or get_pipeline.", n)
	}
	return data, nil
}

// trigger looks into a 500, which is all that Woodpecker says of an unknown branch.
func trigger(ctx context.Context, c *call) (object, error) {
	data, err := start(ctx, c)
	if rest.Status(err) != http.StatusInternalServerError {
		return data, err
	}
	repo, failed := read[model.Repository](ctx, c, repositoryRoute)
	if failed == nil && !repo.Active {
		return nil, explain(err, "Nothing ran: the repository is deactivated; activate_repository turns it on again.")
	}
	branches, failed := readAll[string](ctx, c, "/repos/{repo_id}/branches")
	if failed == nil && !slices.Contains(branches, c.arg("branch")) {
		const finding = `Nothing ran: the branch "{branch}" does not exist; see list_repository_branches.`
		return nil, explain(err, c.say(finding))
	}
	return nil, err
}

// prepareRestart closes a way round approval: Woodpecker runs a restart at once,
// whatever became of the original.
func prepareRestart(ctx context.Context, c *call) error {
	pipeline, err := read[model.Pipeline](ctx, c, pipelineRoute)
	if err != nil {
		return err
	}
	switch event := c.arg("event"); {
	case event == "deployment", event == "" && c.has("deploy_to"):
		c.request.query.Set("event", "deployment")
	case c.has("deploy_to"), event != "" && event != pipeline.Event:
		return errors.New("a restart keeps the pipeline's event or becomes a deployment; leave event out, or use deployment")
	default:
		c.request.query.Del("event")
	}
	// On its own the server asks no more here than the one that it replaces.
	c.escalate(c.window && c.deploys(pipeline), "This is a deployment, so it may change a live environment.")
	status := pipeline.Status
	if status == "blocked" {
		return errors.New("the pipeline is blocked and cannot be restarted; it needs approve_pipeline or decline_pipeline")
	}
	c.escalate(status == "declined",
		"This pipeline was declined. A restart runs its code, which may come from a fork, with no approval.")
	// Canceling a blocked pipeline takes it out of that state just as declining does.
	if pipeline.ReviewedBy != "" || slices.Contains([]string{"declined", "success", "failure"}, status) {
		return nil
	}
	if pipeline.FromFork {
		c.escalate(true,
			"This pipeline comes from a fork and nobody approved it. A restart runs its code with no approval.")
		return nil
	}
	held, err := c.mayHaveBeenBlocked(ctx, pipeline)
	c.escalate(held, "The repository requires approval for this pipeline, and nobody approved it. "+
		"A restart runs its code all the same.")
	return err
}

// deploys reports a call about a pipeline that is a deployment, or is to become one.
func (c *call) deploys(pipeline model.Pipeline) bool {
	return pipeline.Event == "deployment" || c.request.query.Get("event") == "deployment"
}

// mayHaveBeenBlocked reports a pipeline that never started, on an event for
// which its repository requires approval. Manual and cron runs never need one.
func (c *call) mayHaveBeenBlocked(ctx context.Context, pipeline model.Pipeline) (bool, error) {
	event := pipeline.Event
	if pipeline.Started != 0 || event == "manual" || event == "cron" {
		return false, nil
	}
	repo, err := read[model.Repository](ctx, c, repositoryRoute)
	mode := repo.RequireApproval
	return mode == "all_events" || mode == "pull_requests" && strings.HasPrefix(event, "pull_request"), err
}

// restart looks into a 500, after which a broken config still leaves a new pipeline.
func restart(ctx context.Context, c *call) (object, error) {
	data, err := start(ctx, c)
	if rest.Status(err) != http.StatusInternalServerError {
		return data, err
	}
	newest, _ := decode[[]model.Pipeline](c.fetch(ctx, c.build("GET /repos/{repo_id}/pipelines?perPage=1")))
	if len(newest) > 0 && newest[0].Parent == c.id("number") && newest[0].Status == "error" {
		const finding = "Nothing ran, but the restart was added as pipeline %d, " +
			"with a config error that diagnose_pipeline shows. Another restart would add another."
		return nil, explain(err, fmt.Sprintf(finding, newest[0].Number))
	}
	return nil, err
}
