package preview

import (
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
)

func (v *view) workflowLaunch() {
	template, _ := subject[model.Template](v)
	v.fact("Organization", template.Summary.Organization.Label())
	surveyed, _ := predict.WithSurvey(v.reader, v.op.Object, template) // launchVariables names a failure
	v.nodes(v.op.Object, surveyed.Launch(predict.Given(v.sent)))
	v.launchVariables(template.ExtraVars, template.SurveyEnabled)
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
	v.target(headline.Count(len(steps), "job"))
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

	approves := v.op.Is(operation.Approve)
	paths, err := predict.AfterDecision(v.reader, asked, approves)
	v.known(err, "What runs next")
	v.lead.steps.unknownIf(err != nil)
	for i, path := range paths {
		if i == 0 {
			v.nextSteps(path, len(paths) > 1 || err != nil)
		} else {
			v.outerSteps(path)
		}
	}
}

func (v *view) nextSteps(path predict.Path, nested bool) {
	v.fact("Started by", path.Workflow.LaunchedBy.Name)
	switch {
	case len(path.Steps) > 0:
		v.listSteps("Runs next", "next", path.Steps, predict.WorkflowJobValues(path.Workflow))
	case nested:
		v.fact("Runs next", "nothing in this workflow, which is a step of another")
	default:
		v.fact("Runs next", "nothing: this path ends here")
	}
	v.variables("Variables", path.Workflow.ExtraVars.Variables())
}

// outerSteps lists what follows in a workflow that holds the one with the approval.
func (v *view) outerSteps(path predict.Path) {
	name := path.Workflow.Label() + " (job " + string(path.Workflow.ID) + ")"
	if len(path.Steps) == 0 {
		v.fact("Outer workflow", name+": nothing more runs on this path")
		return
	}
	v.warn("This workflow is a step of another, which goes on when it ends.")
	v.fact("Outer workflow", name)
	v.listSteps("Then it runs", "the inner workflow", path.Steps, predict.WorkflowJobValues(path.Workflow))
	v.variables("Its variables", path.Workflow.ExtraVars.Variables())
}

// storedLaunch previews what a schedule or a node will run. before is the object
// that the request edits, if any.
func (v *view) storedLaunch(before model.Schedule) {
	v.when(before)
	v.inBackground(func(v *view) {
		stored, err := predict.Stored(v.reader, v.op, v.sent)
		runs := &stored.Step.Runs
		if !v.known(err, "What it runs") || runs.ID == "" {
			return
		}
		if runs.Name == "" {
			runs.Name = v.nameByID(runs.Collection, runs.ID)
		}
		workflow, err := predict.WorkflowValues(v.reader, stored.Workflow)
		if !v.known(err, "What its workflow puts in place of its own values") {
			workflow.Unsure = []string{"inventory", "limit"}
		}
		lines, err := v.stepLines(stored.Step, "", level{outer: workflow, opens: true})
		v.known(err, "Where or with what it runs")
		v.add(func(p *approval.Preview) {
			p.Facts = append(p.Facts, approval.Fact{Label: "Runs", Value: lines[0], Items: lines[1:]})
		})
	})
}
