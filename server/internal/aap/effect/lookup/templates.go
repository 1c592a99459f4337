package lookup

import (
	"cmp"
	"errors"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

var errNoID = errors.New("it must be a numeric id")

// Runnable finds out what kind of template an id is.
func (r *Reader) Runnable(id model.ID) (model.Runnable, error) {
	if !id.Numeric() {
		return model.Runnable{}, errNoID
	}
	rows, _, err := Page[model.Object](r, "unified_job_templates/", "id", string(id))
	for _, row := range rows {
		if row.ID == id {
			return row.Runnable(), nil
		}
	}
	return model.Runnable{}, cmp.Or(err, errors.New("this user sees no template with that id"))
}

// StoredRunnable is what a schedule or a node will run once the write is through.
func (r *Reader) StoredRunnable(sent model.Body) (model.Runnable, error) {
	switch {
	case r.op.Sub == "schedules" && r.op.Object != "":
		return model.Runnable{Collection: r.op.Kind, ID: r.op.ID}, nil
	case sent.Template.ID() != "":
		return r.Runnable(sent.Template.ID())
	case r.op.Edits():
		stored, err := Get[model.StoredLaunch](r, r.op.Object)
		return stored.Runs(), err
	case sent.ID.Present: // an existing node, put on another path
		node, err := ByID[model.Node](r, "workflow_job_template_nodes", sent.ID.ID())
		return node.Runs(), err
	}
	return model.Runnable{}, nil
}

// Launch reads what the template at a path takes at launch.
func (r *Reader) Launch(template string) (model.Launch, error) {
	return Get[model.Launch](r, template+"launch/")
}

// Survey reads the questions of the template at a path.
func (r *Reader) Survey(template string) ([]model.Question, error) {
	survey, err := Get[model.Survey](r, template+"survey_spec/")
	return survey.Questions, err
}

// Nodes reads the steps of the workflow template or the workflow job at a path.
func (r *Reader) Nodes(workflow string) ([]model.Node, error) {
	nodes, err := All[model.Node](r, workflow+"workflow_nodes/")
	templates := map[string][]model.ID{}
	for _, node := range nodes {
		if runs := node.Runs(); runs.TakesOptions() && runs.ID.Numeric() {
			templates[runs.Collection] = append(templates[runs.Collection], runs.ID)
		}
	}
	for collection, ids := range templates {
		r.expect(collection, ids)
	}
	return nodes, err
}
