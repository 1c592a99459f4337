// Package predict works out, as data, what AAP will do: what a run will use, in
// which order a workflow goes, and what a deletion takes with it. A check, a
// preview and a Step's expectations all ask here, so that they cannot disagree.
package predict

import (
	"cmp"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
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

// Relaunch gives the options of a job that is made anew from its template as that
// is now. Where the two differ, the job was either given the value, which it keeps,
// or the template has changed. If that cannot be told, the error says why, and
// the options are the likeliest.
func Relaunch(r *lookup.Reader, jobPath string, job model.Job, template model.Template) (model.Options, error) {
	likely := Run(template.Options, job.Only(template.Takes))
	if sameReach(template.Options, job.Options) {
		return likely, nil
	}
	saved, err := lookup.Get[model.SavedLaunch](r, jobPath+"create_schedule/")
	if saved.Given != nil && !saved.Given.Unknown.Present {
		return Run(template.Options, saved.Given.Options), nil
	}
	if sameReach(likely, job.Options) {
		return likely, nil
	}
	return likely, cmp.Or(err, model.ErrUnexpected)
}

func sameReach(a, b model.Options) bool {
	return a.Limit.Text == b.Limit.Text && a.Inventory == b.Inventory && a.JobType.Text == b.JobType.Text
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
