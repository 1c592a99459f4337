package predict

import (
	"maps"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// Order is how a write changes when the steps of a workflow run. Each is given by name.
type Order struct {
	Starting []string // they waited for another step, and now start with the workflow
	Sooner   []string // they wait for fewer steps
	Ungated  []Ungated
}

// Ungated is a step that could run only once an approval was given, and now can without.
type Ungated struct{ Step, Approval string }

// A graph is the steps of one workflow.
type graph map[model.ID]vertex

type vertex struct {
	name      string
	approval  bool
	empty     bool // it has no template, which counts as a failure
	converges bool // it needs every parent to lead to it, and not just one
	parents   map[model.ID]Edge
}

var linkEdges = map[string]Edge{"success_nodes": OnSuccess, "failure_nodes": OnFailure, "always_nodes": Always}

func graphOf(nodes []model.Node) graph {
	g := graph{}
	for _, node := range nodes {
		g[node.ID] = vertex{
			name: node.Label(), approval: node.Runs().Collection == model.Approvals,
			empty: node.Template.IsNull(), converges: node.Converges, parents: map[model.ID]Edge{},
		}
	}
	for _, node := range nodes {
		edges := map[Edge][]model.ID{OnSuccess: node.OnSuccess, OnFailure: node.OnFailure, Always: node.Always}
		for edge, children := range edges {
			for _, child := range children {
				g.link(node.ID, child, edge, true)
			}
		}
	}
	return g
}

// link adds or removes an edge. AWX allows only one between two steps.
func (g graph) link(parent, child model.ID, edge Edge, linked bool) {
	parents := g[child].parents
	present, exists := parents[parent]
	switch {
	case linked && !exists && parents != nil:
		parents[parent] = edge
	case !linked && present == edge:
		delete(parents, parent)
	}
}

// remove does as AWX, which does not join a step's children to its parents.
func (g graph) remove(id model.ID) {
	delete(g, id)
	for _, step := range g {
		delete(step.parents, id)
	}
}

// canRun finds the steps that some course of the workflow reaches, if one approval is denied.
func (g graph) canRun(denied model.ID) map[model.ID]bool {
	reached := map[model.ID]bool{}
	var visit func(id model.ID) bool
	visit = func(id model.ID) bool {
		if result, visited := reached[id]; visited {
			return result
		}
		reached[id] = false // ends a cycle, which AWX refuses anyway
		step := g[id]
		leading := 0
		for parent, edge := range step.parents {
			// A converging step passes over a parent with no template.
			fails := parent == denied && g[parent].approval || g[parent].empty && !step.converges
			if visit(parent) && (edge != OnSuccess || !fails) {
				leading++
			}
		}
		reached[id] = leading == len(step.parents) || leading > 0 && !step.converges
		return reached[id]
	}
	for _, id := range g.ids() {
		visit(id)
	}
	return reached
}

func (g graph) ids() []model.ID { return sortedIDs(slices.Collect(maps.Keys(g))) }

// reorder compares the workflow of a node before and after a change to that node.
func reorder(r *lookup.Reader, id model.ID, change func(graph, model.ID)) (Ripple, error) {
	node, err := readHolder(r, workflowNodes, id)
	if err != nil {
		return Ripple{}, err
	}
	workflow := node.value("workflow_job_template").ID()
	if !workflow.Numeric() {
		return Ripple{}, model.ErrUnexpected
	}
	nodes, err := r.Nodes(model.Runnable{Collection: model.WorkflowTemplates, ID: workflow}.Path())
	if err != nil {
		return Ripple{}, err
	}
	before, after := graphOf(nodes), graphOf(nodes)
	change(after, id)

	var order Order
	remaining := after.ids()
	for _, id := range remaining {
		switch step := after[id]; {
		case len(step.parents) >= len(before[id].parents):
		case len(step.parents) == 0:
			order.Starting = append(order.Starting, step.name)
		default:
			order.Sooner = append(order.Sooner, step.name)
		}
	}
	live := before.canRun("")
	for _, gate := range before.ids() {
		if !before[gate].approval {
			continue
		}
		could, can := before.canRun(gate), after.canRun(gate)
		for _, id := range remaining {
			if live[id] && !could[id] && can[id] {
				order.Ungated = append(order.Ungated, Ungated{Step: after[id].name, Approval: before[gate].name})
			}
		}
	}
	return Ripple{Order: order}, nil
}
