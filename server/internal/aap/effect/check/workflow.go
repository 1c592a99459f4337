package check

import (
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// CleanupWarning is for a write that runs a cleanup job, now or later.
const CleanupWarning = "This runs a cleanup job, which deletes old records for good."

const (
	cleanupUnknown = "What this runs could not be read, so it may be a cleanup job, which deletes old records."
	maxNesting     = 5
)

// An inspection looks through a workflow and those inside it for a cleanup job,
// and for a step that would ignore an option that narrows the run, or a variable.
type inspection struct {
	write     *Write
	reader    *lookup.Reader
	narrowing []string // the names of such options
	variables map[string]any
	seen      map[string]bool
}

func (c checker) inspect(given predict.Values) inspection {
	in := inspection{write: c.write, reader: c.reader, variables: given.Variables, seen: map[string]bool{}}
	for _, field := range narrowing {
		if given.Option(field).Text != "" {
			in.narrowing = append(in.narrowing, field)
		}
	}
	return in
}

func (in inspection) runnable(runs model.Runnable, depth int) {
	switch runs.Collection {
	case model.CleanupTemplates:
		in.write.escalate(CleanupWarning)
	case model.WorkflowTemplates:
		in.passesVariables(runs.Path())
		in.workflow(runs.Path(), depth+1)
	case "":
		in.write.escalate(cleanupUnknown)
	}
}

// passesVariables is for a workflow that is itself a step. Unlike a job, it gets
// only the variables that it prompts for.
func (in inspection) passesVariables(workflow string) {
	if len(in.variables) == 0 {
		return
	}
	template, err := predict.ReadTemplate(in.reader, workflow)
	run := template.Start(predict.Values{}, predict.Values{Variables: in.variables})
	if err != nil || len(run.IgnoredVariables) > 0 {
		in.write.escalate("A workflow that this runs is not known to accept all of these variables. " +
			"Its jobs will keep their own values for those that it does not.")
	}
}

// workflow takes the path of a workflow template or a workflow job.
func (in inspection) workflow(workflow string, depth int) {
	if in.seen[workflow] {
		return
	}
	in.seen[workflow] = true
	nodes, err := in.reader.Nodes(workflow)
	if err != nil || depth > maxNesting {
		in.write.escalate(cleanupUnknown)
		return
	}
	templates := make([]model.Template, len(nodes))
	lookup.SideBySide(len(nodes), func(i int) {
		runs := nodes[i].Runs()
		if runs.Collection == model.WorkflowTemplates {
			_, _ = in.reader.Nodes(runs.Path()) // ahead of the loop below, which would wait for each in turn
		}
		if len(in.variables) > 0 && runs.Collection == model.WorkflowTemplates {
			_, _ = predict.ReadTemplate(in.reader, runs.Path()) // ahead of passesVariables
		}
		if len(in.narrowing) > 0 && runs.TakesOptions() {
			// One that cannot be read counts as not prompting.
			templates[i], _ = lookup.Get[model.Template](in.reader, runs.Path())
		}
	})
	for i, node := range nodes {
		for _, field := range in.narrowing {
			if asks, _ := templates[i].Asks(field); !asks && node.Runs().TakesOptions() {
				in.write.escalate("Not every step is known to prompt for " + field +
					". Those that do not will ignore it and use their own.")
			}
		}
		if node.Template.Raw != nil {
			in.runnable(node.Runs(), depth)
		}
	}
}
