package predict

import (
	"cmp"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// A Step is one thing that a workflow, a bulk launch or a schedule runs, with its own settings.
type Step struct {
	Runs      model.Runnable
	Options   model.Options
	Variables model.Value
	When      []Trigger // in a workflow
	Converges bool      // it waits for all of When, and not just for one

	// Its credentials are listed at a path, or else given by id.
	CredentialsPath string
	Credentials     []model.ID
}

// A Trigger is one way in which a step of a workflow is reached.
type Trigger struct {
	Edge  Edge
	After int // the index of the earlier step, or Inner, unless Edge is First
}

// Inner stands for a step that is under way: the workflow that holds an approval.
const Inner = -1

// Edge says on which end of an earlier step a later one runs.
type Edge int

// The edges. First is that of a step that waits for no other.
const (
	First Edge = iota
	OnSuccess
	OnFailure
	Always
)

// Own is what the step itself gives its template.
func (s Step) Own() Values { return Values{Options: s.Options, Variables: s.Variables.Variables()} }

// EditedStep is a schedule or a node as a write leaves it. For a new one, and
// for a job of a bulk launch, stored is zero.
func EditedStep(runs model.Runnable, stored model.StoredLaunch, sent model.Body) Step {
	step := Step{
		Runs: runs, Options: sent.Edit(stored.Options), Variables: stored.ExtraData,
		CredentialsPath: stored.CredentialsPath(), Credentials: sent.Credentials.IDs(),
	}
	if sent.ExtraData.Present {
		step.Variables = sent.ExtraData
	}
	return step
}

// Steps orders all the nodes of a workflow.
func Steps(nodes []model.Node) []Step {
	follows := map[model.ID]bool{}
	for _, node := range nodes {
		for _, id := range slices.Concat(node.OnSuccess, node.OnFailure, node.Always) {
			follows[id] = true
		}
	}
	var first []model.ID
	for _, node := range nodes {
		if !follows[node.ID] {
			first = append(first, node.ID)
		}
	}
	return stepsFrom(nodes, branch{first, Trigger{Edge: First}})
}

// StepsAfter orders the nodes that can follow once one has ended.
func StepsAfter(nodes []model.Node, ended model.Node, succeeded bool) []Step {
	next := ended.OnFailure
	if succeeded {
		next = ended.OnSuccess
	}
	return stepsFrom(nodes, branch{sortedIDs(slices.Concat(next, ended.Always)), Trigger{Edge: First}})
}

// A branch is some nodes, and the way to them.
type branch struct {
	ids     []model.ID
	trigger Trigger
}

func stepsFrom(nodes []model.Node, first ...branch) []Step {
	byID := map[model.ID]model.Node{}
	for _, node := range nodes {
		byID[node.ID] = node
	}
	var steps []Step
	var order []model.ID
	index := map[model.ID]int{}
	reach := func(ids []model.ID, trigger Trigger) {
		for _, id := range ids {
			if _, reached := index[id]; !reached {
				node := byID[id]
				index[id] = len(steps)
				order = append(order, id)
				steps = append(steps, EditedStep(node.Runs(), node.StoredLaunch, model.Body{}))
				steps[index[id]].Converges = node.Converges
			}
			steps[index[id]].When = append(steps[index[id]].When, trigger)
		}
	}
	for _, start := range first {
		reach(start.ids, start.trigger)
	}
	for i := 0; i < len(order); i++ { // order grows on the way
		node := byID[order[i]]
		reach(sortedIDs(node.OnSuccess), Trigger{OnSuccess, i})
		reach(sortedIDs(node.OnFailure), Trigger{OnFailure, i})
		reach(sortedIDs(node.Always), Trigger{Always, i})
	}
	return steps
}

// sortedIDs puts ids in numeric order, since AAP gives a node's children in no fixed one.
func sortedIDs(ids []model.ID) []model.ID {
	return slices.SortedFunc(slices.Values(ids), func(a, b model.ID) int {
		return cmp.Or(len(a)-len(b), cmp.Compare(a, b))
	})
}
