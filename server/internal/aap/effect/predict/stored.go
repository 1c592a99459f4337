package predict

import (
	"cmp"
	"net/http"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// A StoredStep is a schedule or a workflow node that is written.
type StoredStep struct {
	Step     Step               // as the write leaves it
	Before   model.StoredLaunch // zero for a new one
	Workflow model.ID           // the template that a node is in
}

// Stored works out what a write to a schedule or a node leaves.
func Stored(r *lookup.Reader, op operation.Operation, sent model.Body) (StoredStep, error) {
	runs, err := r.StoredRunnable(sent)
	if err != nil {
		return StoredStep{}, err
	}
	var before, parent model.StoredLaunch
	var holder model.ID
	switch {
	case op.Edits():
		before, err = lookup.Get[model.StoredLaunch](r, op.Object)
	case op.Sub == "schedules", op.Kind == "schedules":
		return StoredStep{Step: EditedStep(runs, before, sent)}, nil
	case op.Kind == model.WorkflowTemplates:
		holder = op.ID
	case op.Object != "": // a new node, after this one
		parent, err = lookup.Get[model.StoredLaunch](r, op.Object)
		holder = parent.Summary.Workflow.ID
	}
	if op.Kind != "schedules" {
		holder = cmp.Or(holder, sent.Workflow.ID(), before.Summary.Workflow.ID)
	}
	kept := before
	if op.Method == http.MethodPut { // which resets what it leaves out, but for the related objects
		kept = model.StoredLaunch{Object: before.Object}
		kept.Inventory = before.Inventory
	}
	return StoredStep{Step: EditedStep(runs, kept, sent), Before: before, Workflow: holder}, err
}
