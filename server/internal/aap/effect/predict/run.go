// Package predict works out, as data, what AAP will do: what a run will use, in
// which order a workflow goes, and what a deletion takes with it. A check, a
// preview and a Step's expectations all ask here, so that they cannot disagree.
package predict

import (
	"cmp"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// Run gives the options of a run, from layers of which the later ones win.
func Run(layers ...model.Options) model.Options {
	var run model.Options
	for _, layer := range layers {
		run = model.Options{
			Inventory: cmp.Or(layer.Inventory, run.Inventory),
			JobType:   cmp.Or(layer.JobType, run.JobType),
			Limit:     cmp.Or(layer.Limit, run.Limit),
			Branch:    cmp.Or(layer.Branch, run.Branch),
			JobTags:   cmp.Or(layer.JobTags, run.JobTags),
			SkipTags:  cmp.Or(layer.SkipTags, run.SkipTags),
		}
	}
	return run
}

// Variables are those of a launch, by where they come from.
type Variables struct {
	Given    map[string]any
	Replaced map[string]any // the template's values of those given
	Defaults map[string]any // the survey's, for the questions that were not answered
	Kept     map[string]any // the rest of the template's
}

// LaunchVariables lays the given variables over a survey's defaults, and those over the
// template's own. A default counts if it is a valid answer, which empty text may be.
func LaunchVariables(own map[string]any, survey []model.Question, given map[string]any) Variables {
	v := Variables{Given: given, Replaced: map[string]any{}, Defaults: map[string]any{}, Kept: map[string]any{}}
	for _, question := range survey {
		_, answered := given[question.Variable]
		if !answered && question.Default.Raw != nil && ValidAnswer(question, question.Default.Raw) {
			v.Defaults[question.Variable] = question.Default.Raw
		}
	}
	for name, value := range own {
		if _, replaced := given[name]; replaced {
			v.Replaced[name] = value
		} else if v.Defaults[name] == nil {
			v.Kept[name] = value
		}
	}
	return v
}

// All is what the run gets.
func (v Variables) All() map[string]any { return overlay(v.Kept, v.Defaults, v.Given) }
