package woodpecker

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/watch"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker/model"
)

// Source follows pipelines. A key is a repository's id and a pipeline's number, as in "3/17".
type Source struct{ *Service }

// listedPipeline is a pipeline as the feed has it. Elsewhere it lacks its repository.
type listedPipeline struct {
	model.Pipeline
	Created    int64  `json:"created"`
	RepoID     int64  `json:"repo_id"`
	Repository string `json:"full_name"`
}

// Key implements watch.Source.
func (Source) Key(run tool.Ref, touched []tool.Ref) string {
	repository, _ := find(touched, func(ref tool.Ref) bool { return ref.Kind == "repository" })
	return repository.ID + "/" + run.ID
}

func (s Source) about(ctx context.Context, token, key string) *call {
	repository, pipeline, _ := strings.Cut(key, "/")
	repoID, _ := strconv.ParseInt(repository, 10, 64) // Woodpecker has nothing under 0
	number, _ := strconv.ParseInt(pipeline, 10, 64)
	args := object{"repo_id": repoID, "number": number}
	return &call{Service: s.Service, token: token, args: args, rules: scrub.RulesOf(ctx)}
}

// Look implements watch.Source.
func (s Source) Look(ctx context.Context, token, key string, _ bool) (watch.Sighting, error) {
	c := s.about(ctx, token, key)
	reply, err := c.get(ctx, pipelineRoute)
	if err != nil {
		return watch.Sighting{}, err
	}
	pipeline := loosely[listedPipeline](c.scrubbed(reply))
	pipeline.RepoID = c.id("repo_id")
	repository, err := read[model.Repository](ctx, c, repositoryRoute)
	pipeline.Repository = repository.FullName
	return c.sighting(pipeline), err
}

func (c *call) sighting(p listedPipeline) watch.Sighting {
	seen := watch.Sighting{
		Key: fmt.Sprintf("%d/%d", p.RepoID, p.Number), Number: fmt.Sprint("pipeline ", p.Number),
		Name:  fit.Phrase(c.rules.Text(strings.TrimSuffix(p.Repository+", "+p.Branch, ", "), c.secrets()...), 150),
		Link:  fmt.Sprintf("%s/repos/%d/pipeline/%d", c.root, p.RepoID, p.Number),
		State: watch.Canceled, Started: time.Unix(cmp.Or(p.Started, p.Created), 0),

		CancelTool:      Name + ".cancel_pipeline",
		CancelArguments: fmt.Sprintf(`{"repo_id":%d,"number":%d}`, p.RepoID, p.Number),
	}
	if p.Finished != 0 {
		seen.Ended = time.Unix(p.Finished, 0)
	}
	switch p.Status {
	case "created", "pending":
		seen.State = watch.Waiting
	case "blocked":
		seen.State = watch.Waiting
		seen.Task = "an approval in Woodpecker"
	case "running":
		seen.State = watch.Running
	case "success":
		seen.State = watch.Succeeded
	case "failure", "error":
		seen.State = watch.Failed
	}
	done, all := 0, 0
	for _, workflow := range p.Workflows {
		for _, step := range workflow.Steps {
			all++
			if step.State == "success" {
				done++
			} else if step.State == "running" && seen.State == watch.Running {
				seen.Task = fit.Phrase(step.Name, 60)
			}
		}
	}
	if all > 0 {
		seen.Hosts = fmt.Sprintf("%d of %d steps passed", done, all)
	}
	return seen
}

// Explain implements watch.Source.
func (s Source) Explain(ctx context.Context, token, key string) (watch.Finding, error) {
	c := s.about(ctx, token, key)
	reply, err := c.scrubbedPipeline(ctx)
	if err != nil {
		return watch.Finding{}, err
	}
	pipeline := loosely[model.Pipeline](reply)
	failures := findFailures(pipeline)
	var blocks []string
	for _, e := range loosely[model.ConfigErrors](reply).Errors {
		if !e.IsWarning {
			blocks = append(blocks, fit.Lines(e.Message, 400, fit.Head))
		}
	}
	for _, f := range failures[:min(len(failures), maxFailures)] {
		if f.StepID != 0 {
			c.addLog(ctx, pipeline, f)
		}
		block := cmp.Or(f.Step, f.Workflow) + " failed"
		if f.Killed {
			block = cmp.Or(f.Step, f.Workflow) + " was killed"
		}
		if f.Ignored {
			block += ", which its workflow ignores"
		}
		log, earlier := f.end.within(diagnosisRoom)
		for _, part := range []string{f.Error, strings.Join(earlier, "\n"), log, f.Note} {
			block = strings.TrimSpace(block + "\n" + part)
		}
		blocks = append(blocks, block)
	}
	text := c.rules.Text(strings.Join(blocks, "\n\n"), c.secrets()...)
	return watch.Finding{Summary: verdict(pipeline), Text: text}, nil
}

// Recent implements watch.Source. It lists the pipelines of the user's repositories.
func (s Source) Recent(ctx context.Context, token string) ([]watch.Sighting, error) {
	c := s.about(ctx, token, "")
	feed, err := wantList(c.fetch(ctx, c.build("GET /user/feed")))
	var recent []watch.Sighting
	for _, entry := range feed[:min(len(feed), 20)] {
		recent = append(recent, c.sighting(loosely[listedPipeline](c.scrubbed(entry))))
	}
	return recent, err
}
