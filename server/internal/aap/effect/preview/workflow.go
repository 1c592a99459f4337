package preview

import (
	"cmp"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

func (v *view) workflowLaunch() {
	template, _ := subject[model.Template](v)
	v.fact("Organization", template.Summary.Organization.Label())
	surveyed, _ := predict.WithSurvey(v.reader, v.op.Object, template) // launchVariables names a failure
	v.nodes(v.op.Object, surveyed.Launch(predict.Given(v.sent)))
	v.launchVariables(template.ExtraVars, template.SurveyEnabled)
}

func (v *view) workflowRelaunch() {
	job, _ := subject[model.WorkflowJob](v)
	v.fact("Organization", job.Summary.Organization.Label())
	if job.Template.Numeric() {
		v.nodes(job.TemplatePath(), predict.Running(job)) // a relaunch takes the template's present nodes
	} else {
		v.nodes(v.op.Object, predict.Running(job))
	}
	v.variables("Variables", job.ExtraVars.Variables())
}

// nodes lists the steps of the workflow at a path, which runs with the given values.
func (v *view) nodes(workflow string, run predict.Values) {
	v.sharedOptions(run.Only(run.Knows))
	nodes, err := v.reader.Nodes(workflow)
	if v.known(err, "The workflow's nodes") {
		v.listSteps("Nodes", "at the start", predict.Steps(nodes), run)
	}
}

// sharedOptions shows those that a workflow hands to its steps.
func (v *view) sharedOptions(run model.Options) {
	if run.Inventory != "" {
		v.inventory(run.Inventory)
	}
	v.fact("Limit", run.Limit.Text)
	v.fact("Branch", run.Branch.Text)
	v.fact("Only tags", run.JobTags.Text)
	v.fact("Skipped tags", run.SkipTags.Text)
}

func (v *view) bulkLaunch() {
	var steps []predict.Step
	for _, job := range v.sent.Jobs.Rows() {
		runs, _ := v.reader.Runnable(job.Template.ID()) // the checks have read it
		steps = append(steps, predict.EditedStep(runs, model.StoredLaunch{}, job))
	}
	v.target(count(len(steps), "job"))
	v.sharedOptions(v.sent.Options())
	v.listSteps("Jobs", "", steps, predict.Given(v.sent))
	v.variables("Variables for all", v.sent.ExtraVars.Variables())
}

// decision says what runs once an approval is given or denied.
func (v *view) decision() {
	asked, found := subject[model.Approval](v)
	if !found {
		return
	}
	if asked.Status != "pending" {
		v.warn("This step is no longer waiting for a decision.")
	}
	source := asked.Summary.SourceWorkflowJob
	v.fact("Workflow", source.Label()+" (job "+string(source.ID)+")")
	v.fact("Description", asked.Description)

	workflow, err := lookup.ByID[model.WorkflowJob](v.reader, "workflow_jobs", source.ID)
	var nodes []model.Node
	if err == nil {
		nodes, err = v.reader.Nodes("workflow_jobs/" + string(source.ID) + "/")
	}
	at := slices.IndexFunc(nodes, func(node model.Node) bool { return node.Job == asked.ID })
	if err == nil && (at < 0 || asked.ID == "") {
		err = model.ErrUnexpected
	}
	if !v.known(err, "What runs next") {
		return
	}
	v.fact("Started by", workflow.LaunchedBy.Name)
	next := predict.StepsAfter(nodes, nodes[at], v.op.Is(operation.Approve))
	if len(next) == 0 {
		v.fact("Runs next", "nothing: this path ends here")
	}
	v.listSteps("Runs next", "next", next, predict.Running(workflow))
	v.variables("Variables", workflow.ExtraVars.Variables())
}

// storedLaunch previews what a schedule or a node will run. before is the object
// that the request edits, if any.
func (v *view) storedLaunch(before model.Schedule) {
	v.fact("When", cmp.Or(v.sent.Rule.Text(), before.Rule))
	v.inBackground(func(v *view) {
		runs, err := v.reader.StoredRunnable(v.sent)
		if !v.known(err, "What it runs") || runs.ID == "" {
			return
		}
		if runs.Name == "" {
			runs.Name = v.nameByID(runs.Collection, runs.ID)
		}
		lines, err := v.stepLines(predict.EditedStep(runs, before.StoredLaunch, v.sent), "", level{opens: true})
		v.known(err, "Where or with what it runs")
		v.add(func(p *approval.Preview) {
			p.Facts = append(p.Facts, approval.Fact{Label: "Runs", Value: lines[0], Items: lines[1:]})
		})
	})
}
