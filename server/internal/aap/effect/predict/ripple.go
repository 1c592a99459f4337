package predict

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/distinct"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// Ripple is what a write does to later runs.
type Ripple struct {
	Shifts []Shift
	Swaps  []Swap
	Order
}

// Harm is a way in which later runs do more than before, or may.
type Harm int

// The harms.
const (
	RunsForReal Harm = iota
	OtherInventory
	NoLimit
	OtherHosts
	MaybeOtherHosts // the limits could not be compared
	MoreTasks
	OtherInputs // variables or credentials
	NoApproval
	StartsAtOnce
)

// Harms lists each once. A write with any is destructive.
func (p Ripple) Harms() []Harm {
	var harms []Harm
	for _, shift := range p.Shifts {
		harms = append(harms, shift.Harms...)
	}
	if slices.ContainsFunc(p.Swaps, Swap.steers) {
		harms = append(harms, OtherInputs)
	}
	if len(p.Ungated) > 0 {
		harms = append(harms, NoApproval)
	}
	if len(p.Starting) > 0 {
		harms = append(harms, StartsAtOnce)
	}
	return distinct.Sorted(harms)
}

var (
	inventoryDeletion    = operation.AnyOf(`controller DELETE (constructed_)?inventories/#`)
	organizationDeletion = operation.AnyOf(`(controller|gateway) DELETE organizations/#`)
	nodeDeletion         = operation.AnyOf(`controller DELETE workflow_job_template_nodes/#`)
	surveyDeletion       = operation.AnyOf(`controller DELETE \w+/#/survey_spec`)
)

// RippleOf works out the Ripple of any write. One that cannot change a later run costs no request.
func RippleOf(r *lookup.Reader, op operation.Operation, body map[string]any) (Ripple, error) {
	switch {
	case op.Is(operation.HolderEdit):
		return editRipple(r, op, body)
	case op.Is(operation.SurveyEdit, surveyDeletion):
		return surveyRipple(r, op, body)
	case op.Is(operation.NodeLink) && body["id"] != nil:
		return reorder(r, model.ValueOf(body["id"]).ID(), func(g graph, child model.ID) {
			g.link(op.ID, child, linkEdges[op.Sub], body["disassociate"] != true)
		})
	case op.Is(nodeDeletion):
		return reorder(r, op.ID, graph.remove)
	case op.Is(inventoryDeletion):
		return inventoryRipple(r, op.ID)
	case op.Is(organizationDeletion):
		organization, err := lookup.Get[model.Object](r, op.Object)
		if err != nil {
			return Ripple{}, err
		}
		r = r.InController()
		inventories, err := lookup.All[model.Named](r, "inventories/", "organization__name", organization.Name)
		if err != nil {
			return Ripple{}, err
		}
		return inventoryRipple(r, model.IDs(inventories)...)
	}
	return Ripple{}, nil
}

// inventoryRipple is for deleted inventories. What named one falls back on the next in line.
func inventoryRipple(r *lookup.Reader, gone ...model.ID) (Ripple, error) {
	type search struct{ collection, inventory string }
	var searches []search
	for _, collection := range []string{schedules, workflowNodes, model.WorkflowTemplates} {
		for _, inventory := range gone {
			searches = append(searches, search{collection, string(inventory)})
		}
	}
	found, err := lookup.Gather(searches, func(s search) ([]holder, error) {
		return findHolders(r, s.collection, "inventory", s.inventory)
	})
	if err != nil {
		return Ripple{}, err
	}
	shifted, err := shifts(r, slices.Concat(found...), func(h holder) holder {
		if slices.Contains(gone, h.Inventory) {
			h.Inventory = ""
		}
		return h
	})
	return Ripple{Shifts: shifted}, err
}

const converges = "all_parents_must_converge"

func isSteeringFlag(field string) bool {
	return strings.HasPrefix(field, "ask_") || field == "survey_enabled" || field == converges
}

// steers reports a field of a holder that a Ripple rests on.
func steers(field string) bool {
	return isSteeringFlag(field) || field == "unified_job_template" || slices.Contains(model.OptionNames, field)
}

func editRipple(r *lookup.Reader, op operation.Operation, body map[string]any) (ripple Ripple, err error) {
	if op.Method != http.MethodPut && !slices.ContainsFunc(slices.Collect(maps.Keys(body)), steers) {
		return ripple, nil
	}
	before, err := readHolder(r, op.Kind, op.ID)
	if err != nil {
		return ripple, err
	}
	after, err := before.edited(body, op.Method == http.MethodPut)
	if err != nil {
		return ripple, err
	}

	repointed := after.runsID() != before.runsID()
	if op.Kind == workflowNodes && (repointed || after.fields[converges] != before.fields[converges]) {
		ripple, err = reorder(r, op.ID, func(g graph, id model.ID) {
			step := g[id]
			step.converges = after.fields[converges] == true
			step.approval = step.approval && !repointed
			step.empty = after.runsID() == ""
			g[id] = step
		})
	}
	if err == nil && (repointed || after.Options != before.Options || after.Prompts != before.Prompts) {
		ripple.Shifts, err = editShifts(r, before, after)
	}
	if err == nil && (after.Prompts != before.Prompts || after.SurveyEnabled != before.SurveyEnabled) {
		ripple.Swaps, err = promptSwaps(r, before, after)
	}
	return ripple, err
}

func editShifts(r *lookup.Reader, before, after holder) ([]Shift, error) {
	edited := map[string]holder{before.path(): after}
	if id := after.runsID(); id != before.runsID() {
		// One job is compared with another. Anything else is a new run, like that of a new schedule.
		if before.runs().Collection != model.JobTemplates || id == "" {
			return nil, nil
		}
		next, err := r.Runnable(id)
		if err != nil || next.Collection != model.JobTemplates {
			return nil, err
		}
		edited[before.runs().Path()], err = readHolder(r, next.Collection, next.ID)
		if err != nil {
			return nil, err
		}
	}
	return shifts(r, []holder{before}, func(h holder) holder {
		if next, isEdited := edited[h.path()]; isEdited {
			return next
		}
		return h
	})
}

// edited gives h with those fields of a body that steer. A PUT resets the ones
// that it leaves out, unless they point to another object.
func (h holder) edited(body map[string]any, whole bool) (holder, error) {
	fields := maps.Clone(h.fields)
	for field := range fields {
		sent, given := body[field]
		resets := whole && field != "inventory" && field != "unified_job_template"
		if !steers(field) || !given && !resets {
			continue
		}
		switch {
		case isSteeringFlag(field):
			fields[field] = model.ValueOf(sent).IsTrue()
		case sent != nil:
			fields[field] = strings.TrimSpace(model.ValueOf(sent).Text()) // AAP takes a number for text too
		case field == "job_type" && h.isTemplate():
			fields[field] = "run"
		default:
			fields[field] = nil
		}
	}
	after, err := decodeHolder(h.collection, scrub.Marshal(fields))
	after.ID = h.ID
	return after, err
}
