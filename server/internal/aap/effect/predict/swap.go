package predict

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// A Swap is a value of a schedule or a node, other than model.Options, that its
// template stops or starts taking. AAP goes on showing it either way.
type Swap struct {
	Of       model.Runnable // the schedule, or the node's workflow
	Option   string
	Variable string // for the option extra_vars
	Taken    bool   // from now on
}

// steers reports a value that may decide what a run reaches.
func (s Swap) steers() bool { return s.Option == "extra_vars" || s.Option == "credentials" }

var (
	listedOptions = []string{"credentials", "instance_groups", "labels"} // each is a sub-list
	plainOptions  = []string{"diff_mode", "execution_environment", "forks", "job_slice_count", "timeout", "verbosity"}
)

func promptSwaps(r *lookup.Reader, stored, edited holder) ([]Swap, error) {
	before, beforeErr := WithSurvey(r, stored.path(), stored.Template)
	after, afterErr := WithSurvey(r, stored.path(), edited.Template)
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return nil, err
	}
	return swaps(r, stored, before, after)
}

// surveyRipple is for a survey that is replaced by the one in the body, or deleted.
func surveyRipple(r *lookup.Reader, op operation.Operation, body map[string]any) (Ripple, error) {
	stored, err := readHolder(r, op.Kind, op.ID)
	if err != nil || !stored.SurveyEnabled {
		return Ripple{}, err
	}
	before, err := WithSurvey(r, stored.path(), stored.Template)
	if err != nil {
		return Ripple{}, err
	}
	sent, _ := model.Decode[model.Survey](scrub.Marshal(body)) // AAP refuses what is no survey
	after := before
	after.Survey = sent.Questions
	swapped, err := swaps(r, stored, before, after)
	return Ripple{Swaps: swapped}, err
}

func swaps(r *lookup.Reader, template holder, before, after Template) ([]Swap, error) {
	holders, err := launchers(r, template)
	if err != nil {
		return nil, err
	}
	found, err := lookup.Gather(holders, func(h holder) ([]Swap, error) { return h.swaps(r, before, after) })
	return slices.Concat(found...), err
}

func (h holder) swaps(r *lookup.Reader, before, after Template) (found []Swap, err error) {
	of := h.runnable()
	if h.collection == workflowNodes {
		workflow := h.Summary.Workflow
		of = model.Runnable{Collection: model.WorkflowTemplates, ID: workflow.ID, Name: workflow.Label()}
	}
	for _, option := range slices.Concat(listedOptions, plainOptions) {
		asked := before.Takes(option)
		asks := after.Takes(option)
		held := h.fields[option] != nil
		if asked != asks && slices.Contains(listedOptions, option) {
			_, total, err := lookup.Page[model.Named](r, h.path()+option+"/")
			if err != nil {
				return nil, err
			}
			held = total > 0
		}
		if asked != asks && held {
			found = append(found, Swap{Of: of, Option: option, Taken: asks})
		}
	}

	if before.AskVariables == after.AskVariables && reflect.DeepEqual(before.Survey, after.Survey) {
		return found, nil
	}
	own := Values{Variables: h.value("extra_data").Variables()}
	workflow, err := WorkflowValues(r, h.Summary.Workflow.ID)
	ignored := before.Start(own, workflow).IgnoredVariables
	ignoredAfter := after.Start(own, workflow).IgnoredVariables
	for _, name := range slices.Concat(ignored, ignoredAfter) {
		taken := !slices.Contains(ignoredAfter, name)
		if taken == slices.Contains(ignored, name) {
			found = append(found, Swap{Of: of, Option: "extra_vars", Variable: name, Taken: taken})
		}
	}
	return found, err
}
