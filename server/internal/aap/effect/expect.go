package effect

import (
	"encoding/json"
	"net/http"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/check"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/verify"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/distinct"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// expectation is Step.Expects. What it leaves out is not known beforehand.
type expectation struct {
	Fields map[string]any `json:"fields,omitempty"` // of the object that is made or edited
	Run    *verify.Run    `json:"run,omitempty"`
	Gone   bool           `json:"gone,omitempty"`
	Linked *bool          `json:"linked,omitempty"` // whether the object is on the sub-list

	// Single variables of the object, by dotted name.
	Set   map[string]any `json:"set,omitempty"`
	Unset []string       `json:"unset,omitempty"`
}

func (e expectation) encode() json.RawMessage {
	data := scrub.Marshal(e)
	if string(data) == "{}" {
		return nil
	}
	return data
}

func expects(r *lookup.Reader, w *check.Write) expectation {
	op := w.Op
	switch {
	case op.Is(operation.JobLaunch, operation.WorkflowLaunch, operation.BulkLaunch),
		op.Is(operation.JobRelaunch, operation.WorkflowRelaunch, operation.AdHoc):
		return expectation{Run: runOf(r, w)}
	case w.DeletesMember(), op.Method == http.MethodDelete && op.Kind != "settings", op.Is(operation.BulkDelete):
		return expectation{Gone: true}
	case w.Attaches():
		return expectation{Linked: new(!w.Detaches())}
	case op.Subject() == "associate", op.Subject() == "disassociate":
		return expectation{Linked: new(op.Subject() == "associate")}
	case op.Replaces(), op.Creates(), op.Is(operation.BulkCreate):
		return expectation{Fields: predict.EditOf(op, w.Fields, nil).After}
	}
	return expectation{}
}

func runOf(r *lookup.Reader, w *check.Write) *verify.Run {
	var run verify.Run
	switch op := w.Op; {
	case op.Is(operation.JobRelaunch, operation.WorkflowRelaunch):
		// A read that fails leaves the run unknown, here and in the preview alike.
		r.ForPreview(func(r *lookup.Reader) { run = relaunched(r, w) })
	case op.Is(operation.AdHoc) && op.Kind == "ad_hoc_commands":
		r.ForPreview(func(r *lookup.Reader) {
			if command, err := lookup.Get[model.Command](r, op.Object); err == nil {
				run = commanded(op, command)
			}
		})
	case op.Is(operation.AdHoc):
		run = commanded(op, w.Sent().Command())
	default:
		run = launched(r, w)
	}
	run.Credentials = distinct.Sorted(run.Credentials) // AAP lists them in no fixed order
	return &run
}

func launched(r *lookup.Reader, w *check.Write) verify.Run {
	sent := w.Sent()
	launch := knownLaunch(r, w.Op)
	run := verify.Run{
		Options:        predict.Run(launch.Defaults.Options, sent.Options()),
		Credentials:    model.IDs(launch.Defaults.Credentials),
		AllCredentials: w.Op.Is(operation.JobLaunch),
		Variables:      sent.ExtraVars.Variables(),
	}
	run.NoInventory = run.Inventory == "" && w.Op.Is(operation.WorkflowLaunch)
	if sent.Credentials.Present {
		run.Credentials = sent.Credentials.IDs()
	}
	// A survey's defaults win over the template's own variables, so those are known only with it.
	survey, surveyErr := model.Decode[model.Survey](r.Known(w.Op.Object + "survey_spec/"))
	if launch.Defaults.ExtraVars.Present && (!launch.SurveyEnabled || surveyErr == nil) {
		if !launch.SurveyEnabled {
			survey.Questions = nil
		}
		own := launch.Defaults.ExtraVars.Variables()
		run.Variables = predict.LaunchVariables(own, survey.Questions, run.Variables).All()
		run.AllVariables = true
	}
	return run
}

// knownLaunch is what the checks read of a template that is launched, and otherwise zero.
func knownLaunch(r *lookup.Reader, op operation.Operation) model.Launch {
	if !op.Is(operation.JobLaunch, operation.WorkflowLaunch) {
		return model.Launch{}
	}
	launch, _ := r.Launch(op.Object) // a failure would have refused the write
	return launch
}

func commanded(op operation.Operation, command model.Command) verify.Run {
	run := verify.Run{
		Options:   command.Options,
		Variables: command.ExtraVars.Variables(), AllVariables: true,
		Limited: op.Kind == "hosts" || op.Kind == "groups",
	}
	if command.Credential != "" {
		run.Credentials = []model.ID{command.Credential}
		run.AllCredentials = true
	}
	if op.Kind == "inventories" {
		run.Inventory = op.ID
	}
	if run.Limited { // AAP takes both from the host or the group
		run.Inventory = ""
		run.Limit = model.Optional{}
	}
	return run
}

func relaunched(r *lookup.Reader, w *check.Write) verify.Run {
	rerun, err := predict.ReadRerun(r, w.Op)
	if err != nil {
		return verify.Run{}
	}
	isSure := func(name string) bool { return rerun.Knows(name) && !slices.Contains(rerun.Doubtful, name) }
	run := verify.Run{Options: rerun.Only(isSure), Variables: map[string]any{}}
	for name, value := range rerun.Variables {
		if !slices.Contains(rerun.DoubtfulVariables, name) {
			run.Variables[name] = value
		}
	}
	if w.Op.Is(operation.JobRelaunch) && isSure("credentials") {
		run.Credentials, run.AllCredentials = credentialsAgain(r, w.Op, rerun)
	}
	if w.Sent().Hosts.Raw == "failed" && !rerun.Copy {
		run.Limit = model.Optional{}
		run.Limited = true
	}
	return run
}

// credentialsAgain gives those that a job's relaunch is sure to have, and whether it has no others.
func credentialsAgain(r *lookup.Reader, op operation.Operation, rerun predict.Rerun) (ids []model.ID, all bool) {
	if len(rerun.Credentials) > 0 { // each replaces the template's of its type
		return model.IDs(rerun.Credentials), false
	}
	job, err := lookup.Get[model.Job](r, op.Object)
	if err != nil || rerun.Copy {
		return model.IDs(job.Summary.Credentials), err == nil
	}
	template, err := lookup.ByID[model.Template](r, model.JobTemplates, job.Template)
	return model.IDs(template.Summary.Credentials), err == nil
}
