// Package runs supplies the tools that explain a run, wait for it, and read its changes and its output.
package runs

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/runlog"
	"github.com/aap-mcp/aap-mcp/server/internal/logtext"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const (
	maxWait = 45
	// callTime ends the work while there is still time to answer with what was found.
	callTime = 48 * time.Second
)

type service struct {
	instance *api.Instance
	poll     time.Duration
}

// Tools returns diagnose_job, wait_for_job, job_changes and job_output.
func Tools(in *api.Instance) []*tool.Tool { return service{in, time.Second}.tools() }

func integer(description string, least, most int64) *tool.Schema {
	s := &tool.Schema{Type: "integer", Description: description, Minimum: &least}
	if most > 0 {
		s.Maximum = &most
	}
	return s
}

func (s service) tools() []*tool.Tool {
	id := integer("The run's id", 1, 0)
	tools := []*tool.Tool{{
		Name: "diagnose_job",
		Description: "Say why an Ansible (AAP, AWX) run failed, or what it waits for: " +
			"the cause, the failed hosts and tasks, and what to do next. " +
			"Takes the id of a job, workflow, ad hoc command, project or inventory update, " +
			"never an EDA activation's. Use it before reading output.",
		Keywords: "why fail failure error broke wrong root cause explain troubleshoot debug stuck unreachable",
		Schema: tool.Object(map[string]*tool.Schema{
			"id": id, "skip": integer("Reasons to pass over, when an answer says that more exist", 0, 0),
		}, "id").JSON(),
		Plan: s.reading(diagnoseJob),
	}, {
		Name: "wait_for_job",
		Description: "Wait for a run of any kind to end. Gives its status, and the diagnosis if it failed. " +
			"If it still runs, gives its task; call again.",
		Keywords: "finish finished done complete until poll watch follow monitor",
		Schema: tool.Object(map[string]*tool.Schema{
			"id": id, "timeout": integer("Seconds; default 45", 0, maxWait),
		}, "id").JSON(),
		Plan: s.reading(waitForJob),
	}, {
		Name: "job_changes",
		Description: "What an Ansible job or workflow changed, or a dry run would change: " +
			"tasks, hosts, diffs, and what went unchecked.",
		Keywords: "diff check mode dry run drift files modified handlers preview",
		Schema: tool.Object(map[string]*tool.Schema{
			"id":        id,
			"task":      {Type: "string", Description: "Only the task with this exact name", MaxLength: 1024},
			"host":      {Type: "string", Description: "Only the host with this exact name", MaxLength: 1024},
			"skip":      integer("Changes to pass over, when an answer says that more exist", 0, 0),
			"from_line": integer("With skip, the line at which to go on with one long diff", 0, 0),
		}, "id").JSON(),
		ListSchema: tool.Object(map[string]*tool.Schema{
			"id": {Type: "integer"}, "task": {Type: "string"}, "host": {Type: "string"},
			"skip": {Type: "integer"}, "from_line": {Type: "integer"},
		}, "id").JSON(),
		Plan: s.reading(jobChanges),
	}, {
		Name: "job_output",
		Description: "Read an Ansible run's log, of any size: " +
			"its tail (the default), a range of lines, or the lines that match a search.",
		Keywords: "stdout log logs console print printed grep find text last lines",
		Schema: tool.Object(map[string]*tool.Schema{
			"id":         id,
			"tail":       integer("Lines from the end; default 200", 1, 0),
			"start_line": {Type: "integer", Description: "Counts from 0"},
			"end_line":   integer("Exclusive", 1, 0),
			"search":     {Type: "string", Description: "Plain text, any case", MaxLength: 200},
			"context":    integer("Lines around a match; default 2", 0, 20),
		}, "id").JSON(),
		Plan: s.reading(jobOutput),
	}}
	for _, t := range tools {
		t.Service, t.Risk = "controller", approval.Read
	}
	return tools
}

// answerer writes a tool's result about one run.
type answerer func(context.Context, *reader, *run, *tool.Call) ([]byte, error)

// reading finds the run that a call names, and hands it to answer.
func (s service) reading(answer answerer) func(context.Context, *tool.Call) (*tool.Step, error) {
	return tool.Reading(func(ctx context.Context, call *tool.Call) (tool.Result, error) {
		var args struct{ ID int64 }
		if call.Decode(&args) != nil {
			return tool.Result{}, errors.New("id is too large to be a run's")
		}
		ctx, cancel := context.WithTimeout(ctx, callTime)
		defer cancel()
		rd := &reader{Session: s.instance.As(call.Token), poll: s.poll, began: time.Now()}
		r, err := rd.find(ctx, args.ID)
		if err != nil {
			return tool.Result{}, err
		}
		data, err := answer(ctx, rd, r, call)
		return tool.Result{Data: data, Status: http.StatusOK, Link: runlog.Link(ctx, s.instance, r.Type, r.ID)}, err
	})
}

func diagnoseJob(ctx context.Context, rd *reader, r *run, call *tool.Call) ([]byte, error) {
	var args struct{ Skip int }
	if err := call.Decode(&args); err != nil {
		return nil, err
	}
	r, err := rd.settle(ctx, r)
	if err != nil {
		return nil, err
	}
	rep, err := rd.diagnose(ctx, r)
	if err != nil {
		return nil, err
	}
	return rep.json(args.Skip), nil
}

func jobOutput(ctx context.Context, _ *reader, r *run, call *tool.Call) ([]byte, error) {
	args := struct {
		logtext.Query
		Tail int
	}{Query: logtext.Query{Context: 2}}
	if err := call.Decode(&args); err != nil {
		return nil, err
	}
	switch {
	case r.Type == "workflow_job" || r.Type == "workflow_approval":
		return nil, fmt.Errorf("%s %d has no output of its own; diagnose_job lists a workflow's runs, which do",
			r.noun(), r.ID)
	case args.Tail > 0 && args.Start != nil:
		return nil, errors.New("give tail or start_line, not both")
	case args.Tail > 0:
		args.Start = new(-args.Tail)
	}
	excerpt, err := r.log.Read(ctx, args.Query)
	return scrub.Marshal(struct {
		ID       int64  `json:"id"`
		Status   string `json:"status"`
		Arriving bool   `json:"output_still_arriving,omitempty"`
		runlog.Excerpt
	}{r.ID, r.Status, r.arriving(), excerpt}), err
}
