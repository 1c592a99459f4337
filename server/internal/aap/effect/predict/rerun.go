package predict

import (
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// ReadRerun works out the relaunch of the job or the workflow job in an operation's path.
func ReadRerun(r *lookup.Reader, op operation.Operation) (Rerun, error) {
	if op.Is(operation.WorkflowRelaunch) {
		return readWorkflowRerun(r, op)
	}
	job, err := lookup.Get[model.Job](r, op.Object)
	if err != nil || job.Template == "" {
		return Copied(JobValues(job)), err
	}
	job.ID = op.ID
	template, err := templateByID(r, model.JobTemplates, job.Template)
	if err != nil {
		return Rerun{}, err
	}
	return template.Relaunch(r, job), nil
}

func readWorkflowRerun(r *lookup.Reader, op operation.Operation) (Rerun, error) {
	job, err := lookup.Get[model.WorkflowJob](r, op.Object)
	if err != nil || !job.Sliced && job.Template == "" {
		return Copied(WorkflowJobValues(job)), err
	}
	if !job.Sliced {
		template, err := templateByID(r, model.WorkflowTemplates, job.Template)
		return template.RelaunchWorkflow(job), err
	}
	template, err := templateByID(r, model.JobTemplates, job.JobTemplate)
	if err != nil {
		return Rerun{}, err
	}
	rerun, _ := template.RelaunchSlices(r, job)
	// The parent of the slices records all that the first launch gave, even what they no longer take.
	for _, name := range model.OptionNames {
		if !template.Takes(name) {
			rerun.Doubtful = append(rerun.Doubtful, name)
		}
	}
	return rerun, nil
}

func templateByID(r *lookup.Reader, collection string, id model.ID) (Template, error) {
	if !id.Numeric() {
		return Template{}, model.ErrUnexpected
	}
	return ReadTemplate(r, model.Runnable{Collection: collection, ID: id}.Path())
}
