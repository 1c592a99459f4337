package predict

import (
	"reflect"
	"slices"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// A Rerun is a relaunch. AAP makes one from the template as it is now, under what
// the first launch gave, whether or not the template still prompts for that.
type Rerun struct {
	Values
	First       Values        // what the first run went by
	Credentials []model.Named // given at first; each replaces the template's of its type
	Copy        bool          // AAP copies the first run, and does not look at the template

	// By name, what has the template's value here, but keeps the first run's if that was given.
	Doubtful          []string
	DoubtfulVariables []string
	UnsureVariables   []string // those of them that may as well have been given as not
}

// JobValues are what a job went by.
func JobValues(job model.Job) Values {
	return Values{Options: job.Options, Variables: job.ExtraVars.Variables()}
}

// Copied is the relaunch of a run that has no template.
func Copied(first Values) Rerun { return Rerun{Values: first, First: first, Copy: true} }

// Relaunch works out the relaunch of a job.
func (t Template) Relaunch(r *lookup.Reader, job model.Job) Rerun {
	rerun := t.givenToJob(r, job)
	if !rerun.Copy {
		rerun.Values = t.Launch(rerun.Values)
	}
	rerun.PassOverMasked()
	return rerun
}

// PassOverMasked counts as unchanged what cannot be compared: a job masks every
// password of its survey, even one that was left empty.
func (rerun *Rerun) PassOverMasked() {
	for name, value := range rerun.First.Variables {
		now, has := rerun.Variables[name]
		if has && value == scrub.Encrypted && !slices.Contains(rerun.DoubtfulVariables, name) {
			rerun.First.Variables[name] = now
		}
	}
}

// RelaunchWorkflow works out the relaunch of a workflow job.
func (t Template) RelaunchWorkflow(job model.WorkflowJob) Rerun {
	rerun := t.inferGiven(WorkflowJobValues(job), job.Created)
	rerun.Values = t.Launch(rerun.Values)
	return rerun
}

// RelaunchSlices works out the relaunch of all the slices of a job template, and
// also gives one of those that ran, if any. Only a slice tells the job type.
func (t Template) RelaunchSlices(r *lookup.Reader, job model.WorkflowJob) (Rerun, model.Job) {
	var slice model.Job
	nodes, _ := r.Nodes("workflow_jobs/" + string(job.ID) + "/") // without a slice, more is left open
	if at := slices.IndexFunc(nodes, func(node model.Node) bool { return node.Job != "" }); at >= 0 {
		slice, _ = lookup.ByID[model.Job](r, "jobs", nodes[at].Job)
	}
	var rerun Rerun
	if slice.ID != "" {
		rerun = t.givenToJob(r, slice)
	}
	if slice.ID == "" || rerun.Copy {
		rerun = t.inferGiven(WorkflowJobValues(job), job.Created)
		rerun.Unsure = append(rerun.Unsure, "job_type")
	} else if job.LaunchType == "relaunch" && !isBefore(t.Modified, job.Created) {
		// A relaunch keeps all that the first launch gave, but its slices record only what they took of it.
		for _, name := range model.OptionNames {
			if !rerun.Option(name).Set {
				rerun.Unsure = append(rerun.Unsure, name)
				rerun.Doubtful = append(rerun.Doubtful, name)
			}
		}
	}
	// The slices start as the steps of a workflow, so they get only what is still prompted for.
	rerun.Values = t.Start(Values{}, rerun.Values).Values
	rerun.PassOverMasked()
	rerun.Doubtful = slices.DeleteFunc(rerun.Doubtful, func(name string) bool { return !t.Takes(name) })
	if !t.AskCredentials {
		rerun.Credentials = nil
	}
	return rerun, slice
}

// givenToJob is inferGiven for a job, of which AAP can tell.
func (t Template) givenToJob(r *lookup.Reader, job model.Job) Rerun {
	first := JobValues(job)
	saved, _ := lookup.Get[model.SavedLaunch](r, "jobs/"+string(job.ID)+"/create_schedule/")
	switch {
	case saved.Given == nil:
		rerun := t.inferGiven(first, job.Created)
		rerun.Doubtful = append(rerun.Doubtful, "credentials")
		return rerun
	case saved.Given.Unknown.Present:
		return Copied(first)
	}
	given := Values{Options: saved.Given.Options, Variables: saved.Given.ExtraVars.Variables()}
	return Rerun{Values: given, First: first, Credentials: saved.Given.Credentials}
}

// inferGiven has as its Values what a run must have been given. A value that is not
// the template's was given, unless the template was edited after the run started.
func (t Template) inferGiven(first Values, started string) Rerun {
	rerun := Rerun{First: first}
	unedited := isBefore(t.Modified, started)
	differs := func(name string) bool { return first.Option(name).Set && first.Option(name) != t.Option(name) }
	if unedited {
		rerun.Options = first.Only(differs)
	}
	for _, name := range model.OptionNames {
		if !unedited && differs(name) {
			rerun.Doubtful = append(rerun.Doubtful, name)
			// With no prompt for it now, it was given only if that was turned off too. That is
			// unlikely enough to go on with the template's value, but not to promise a dry run.
			if t.Takes(name) || name == "job_type" {
				rerun.Unsure = append(rerun.Unsure, name)
			}
		}
	}

	rerun.Variables = map[string]any{}
	own := LaunchVariables(t.ExtraVars.Variables(), t.Survey, nil)
	now := own.All()
	for name, value := range first.Variables {
		present, has := now[name]
		_, isDefault := own.Defaults[name] // a change to a survey leaves no date
		switch {
		case has && reflect.DeepEqual(present, value):
		case unedited && !isDefault, t.requires(name):
			rerun.Variables[name] = value
		default:
			rerun.DoubtfulVariables = append(rerun.DoubtfulVariables, name)
			if t.TakesVariable(name, value) {
				rerun.UnsureVariables = append(rerun.UnsureVariables, name)
			}
		}
	}
	return rerun
}

func (t Template) requires(variable string) bool {
	return slices.ContainsFunc(t.Survey, func(q model.Question) bool {
		return q.Variable == variable && q.Required.Raw == true
	})
}

// isBefore is false if either time cannot be read.
func isBefore(earlier, later string) bool {
	a, errA := time.Parse(time.RFC3339, earlier)
	b, errB := time.Parse(time.RFC3339, later)
	return errA == nil && errB == nil && a.Before(b)
}
