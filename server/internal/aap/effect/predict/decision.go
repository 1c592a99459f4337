package predict

import (
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// A Path is what can still run in one workflow job.
type Path struct {
	Workflow model.WorkflowJob
	Steps    []Step
}

const maxOuterWorkflows = 10

// AfterDecision gives what follows an approval in its own workflow, and then in
// each workflow around that. With an error, the list ends early.
func AfterDecision(r *lookup.Reader, asked model.Approval, approves bool) ([]Path, error) {
	var paths []Path
	ending := asked.Object
	fails := !approves
	for len(paths) <= maxOuterWorkflows {
		workflow, err := lookup.ByID[model.WorkflowJob](r, "workflow_jobs", ending.Summary.SourceWorkflowJob.ID)
		if err != nil {
			return paths, err
		}
		nodes, err := r.Nodes("workflow_jobs/" + string(ending.Summary.SourceWorkflowJob.ID) + "/")
		if err != nil {
			return paths, err
		}
		at := slices.IndexFunc(nodes, func(node model.Node) bool { return node.Job == ending.ID })
		if at < 0 || ending.ID == "" {
			break
		}
		path := Path{Workflow: workflow}
		if len(paths) == 0 {
			path.Steps = StepsAfter(nodes, nodes[at], approves)
		} else {
			path.Steps = stepsAfterInner(nodes, nodes[at], fails)
		}
		paths = append(paths, path)
		if workflow.Summary.SourceWorkflowJob.ID == "" {
			return paths, nil
		}
		// A failed step that nothing follows fails its workflow. Otherwise that may end either way.
		fails = fails && len(path.Steps) == 0
		ending = workflow.Object
	}
	return paths, model.ErrUnexpected
}

func stepsAfterInner(nodes []model.Node, inner model.Node, sureToFail bool) []Step {
	if sureToFail {
		inner.OnSuccess = nil
	}
	return stepsFrom(nodes,
		branch{sortedIDs(inner.OnSuccess), Trigger{OnSuccess, Inner}},
		branch{sortedIDs(inner.OnFailure), Trigger{OnFailure, Inner}},
		branch{sortedIDs(inner.Always), Trigger{Always, Inner}})
}
