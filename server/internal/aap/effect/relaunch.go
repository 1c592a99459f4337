package effect

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/check"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// Relaunch is a job to run again with edits. AAP's own relaunch takes none, so it becomes a launch of the template.
type Relaunch struct {
	Job      model.ID
	OnFailed bool // only on the hosts that failed

	// Launch makes the launch of a template whose body is the edits.
	Launch func(template model.ID) (api.Request, error)
}

// PlanRelaunch returns the Step that launches a job's template with the job's prompts and the edits.
func PlanRelaunch(
	ctx context.Context, s *api.Session, again Relaunch, call *tool.Call, shape Shaper,
) (*tool.Step, error) {
	path := api.Controller + "jobs/" + string(again.Job) + "/relaunch/"
	op := operation.Parse("controller", http.MethodPost, api.Controller+"jobs/{id}/relaunch/", path)
	reader := lookup.New(ctx, s, op)
	job, err := lookup.ByID[model.Job](reader, "jobs", again.Job)
	if err != nil {
		return nil, fmt.Errorf("job %s cannot be read (for a sliced job, give the id of one slice; "+
			"for a workflow, launch its template): %w", again.Job, err)
	}
	if !job.Template.Numeric() {
		return nil, errors.New("the job's template is deleted, so it can be relaunched only as it was, with no edits")
	}
	job.ID = again.Job
	request, err := again.Launch(job.Template)
	if err != nil {
		return nil, err
	}
	edits, _ := request.Body.(map[string]any)
	prompts, err := predict.PromptsOf(reader, job)
	if err != nil {
		return nil, fmt.Errorf("what job %s was launched with is not known, so it cannot be relaunched with edits; "+
			"launch template %s with every option that is meant: %w", job.ID, job.Template, err)
	}
	// The caller has not seen these, so no error may show them either.
	for _, secret := range scrub.RulesOf(ctx).Secrets(scrub.Marshal(prompts)) {
		tool.Hide(ctx, secret)
	}
	if again.OnFailed {
		prompts["limit"], err = failedHosts(reader, job, edits)
		if err != nil {
			return nil, err
		}
	}
	request.Body, err = check.Edited(prompts, edits, call.Window)
	if err != nil {
		return nil, err
	}
	step, err := planWrite(ctx, s, request, call, shape, &job)
	if err != nil {
		return nil, fmt.Errorf("with edits this is a launch of template %s, with the prompts of job %s too, and %w",
			job.Template, job.ID, err)
	}
	return step, nil
}

// failedHosts is the limit that AAP's own relaunch on the failed hosts would have.
func failedHosts(r *lookup.Reader, job model.Job, edits map[string]any) (string, error) {
	if _, limited := edits["limit"]; limited {
		return "", errors.New(`give limit or hosts "failed", not both`)
	}
	names, err := predict.FailedHosts(r, "jobs/"+string(job.ID)+"/")
	if err != nil {
		return "", fmt.Errorf("cannot read which hosts failed: %w", err)
	}
	if len(names) == 0 {
		return "", check.ErrNoFailedHost
	}
	return strings.Join(names, ","), nil
}
