package predict

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

const (
	schedules     = "schedules"
	workflowNodes = "workflow_job_template_nodes"

	// maxChains bounds the work, since nested workflows multiply their ways.
	maxChains = 5000
)

var errTooManyRuns = fmt.Errorf("the runs that it has a say in are %w", lookup.ErrTooMany)

// A holder stores options for later runs. It is a template, a schedule or a workflow node.
type holder struct {
	model.Template // only a template has prompts
	collection     string
	fields         map[string]any
}

func decodeHolder(collection string, data []byte) (holder, error) {
	template, err := model.Decode[model.Template](data)
	fields, _ := vars.Decode(string(data)).(map[string]any)
	return holder{template, collection, fields}, err
}

func readHolder(r *lookup.Reader, collection string, id model.ID) (holder, error) {
	data, err := lookup.ByID[json.RawMessage](r, collection, id)
	if err != nil {
		return holder{}, err
	}
	h, err := decodeHolder(collection, data)
	h.ID = id
	return h, err
}

func findHolders(r *lookup.Reader, collection string, query ...string) ([]holder, error) {
	rows, err := lookup.All[json.RawMessage](r, collection+"/", query...)
	return decodeHolders(collection, rows, err)
}

func decodeHolders(collection string, rows []json.RawMessage, err error) ([]holder, error) {
	holders := make([]holder, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		holders[i], err = decodeHolder(collection, rows[i])
	}
	return holders, err
}

func (h holder) path() string { return h.collection + "/" + string(h.ID) + "/" }

func (h holder) value(field string) model.Value { return model.ValueOf(h.fields[field]) }

// runs is what a schedule or a node launches, as it was read. runsID also follows an edit.
func (h holder) runs() model.Runnable { return model.StoredLaunch{Object: h.Object}.Runs() }

func (h holder) runsID() model.ID { return h.value("unified_job_template").ID() }

func (h holder) isTemplate() bool { return model.Runnable{Collection: h.collection}.TakesOptions() }

// launchers are what hands options to h: a template's schedules and nodes, or a node's workflow.
func launchers(r *lookup.Reader, h holder) ([]holder, error) {
	switch h.collection {
	case schedules:
		return nil, nil
	case workflowNodes:
		workflow, err := readHolder(r, model.WorkflowTemplates, h.value("workflow_job_template").ID())
		return []holder{workflow}, err
	}
	timed, timedErr := findHolders(r, schedules, "unified_job_template", string(h.ID))
	steps, stepsErr := findHolders(r, workflowNodes, "unified_job_template", string(h.ID))
	return append(timed, steps...), cmp.Or(timedErr, stepsErr)
}

// launched is the reverse of launchers.
func launched(r *lookup.Reader, h holder) ([]holder, error) {
	if h.collection == model.WorkflowTemplates {
		rows, err := lookup.All[json.RawMessage](r, h.path()+"workflow_nodes/")
		return decodeHolders(workflowNodes, rows, err)
	}
	runs := h.runs()
	if !runs.TakesOptions() {
		return nil, nil
	}
	template, err := readHolder(r, runs.Collection, runs.ID)
	return []holder{template}, err
}

// A chain is one way in which a job comes about. It goes from a schedule, or from
// a template that someone launches, through any workflows to a job template.
type chain []holder

func (c chain) last() holder { return c[len(c)-1] }

// run gives the job's options, once each holder has passed through change.
func (c chain) run(change func(holder) holder) model.Options {
	var own, run Values
	for _, h := range c {
		h = change(h)
		if h.isTemplate() {
			run.Options = Template{Template: h.Template}.Start(own, run).Options
		} else {
			own.Options = h.Options
		}
	}
	return run.Options
}

// chainsThrough finds every chain of which h is a part.
func chainsThrough(r *lookup.Reader, h holder) ([]chain, error) {
	tails, err := follow(r, h, launched)
	tails = slices.DeleteFunc(tails, func(c chain) bool { return c.last().collection != model.JobTemplates })
	if err != nil || len(tails) == 0 {
		return nil, err
	}
	heads, err := follow(r, h, launchers)
	heads = slices.DeleteFunc(heads, func(c chain) bool { return c.last().collection == workflowNodes })
	if len(heads)*len(tails) > maxChains {
		return nil, errTooManyRuns
	}
	var chains []chain
	for _, head := range heads {
		slices.Reverse(head)
		for _, tail := range tails {
			chains = append(chains, slices.Concat(head, tail[1:]))
		}
	}
	return chains, err
}

// follow lists every way, of any length, that next leads from a holder. As in AWX,
// a workflow does not run inside itself.
func follow(r *lookup.Reader, from holder, next func(*lookup.Reader, holder) ([]holder, error)) ([]chain, error) {
	ways := []chain{{from}}
	for done := 0; done < len(ways); {
		open := ways[done:]
		done = len(ways)
		found, err := lookup.Gather(open, func(way chain) ([]holder, error) { return next(r, way.last()) })
		if err != nil {
			return nil, err
		}
		for i, way := range open {
			for _, h := range found[i] {
				if !slices.ContainsFunc(way, func(earlier holder) bool { return earlier.path() == h.path() }) {
					ways = append(ways, slices.Concat(way, chain{h}))
				}
			}
			if len(ways) > maxChains {
				return nil, errTooManyRuns
			}
		}
	}
	return ways, nil
}
