package runs

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/runlog"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/poll"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// progress is the answer of wait_for_job when there is no failure to explain.
type progress struct {
	Untrusted   string         `json:"untrusted"`
	ID          int64          `json:"id"`
	Type        string         `json:"type"`
	Name        string         `json:"name"`
	Status      string         `json:"status"`
	Finished    bool           `json:"finished"`
	Elapsed     float64        `json:"elapsed"`
	HostCounts  map[string]int `json:"host_status_counts,omitempty"`
	Explanation string         `json:"job_explanation,omitempty"`
	Cause       string         `json:"cause,omitempty"` // what it waits for, or left undone
	Activity
	Next string `json:"next,omitempty"`
	Link string `json:"link"`
}

func waitForJob(ctx context.Context, rd *reader, r *run, call *tool.Call) ([]byte, error) {
	args := struct{ Timeout int }{maxWait}
	if err := call.Decode(&args); err != nil {
		return nil, err
	}
	waiting, cancel := context.WithDeadline(ctx, rd.began.Add(time.Duration(args.Timeout)*time.Second))
	defer cancel()

	const unfinished = "It is not finished. Call wait_for_job again."
	next := unfinished
	held := false
	settling := 0
	changing := func() bool {
		return model.IsActive(r.Status) || r.arriving() && (broke(r.Status) || settling <= settleLooks)
	}
	busy := func() bool {
		if !changing() {
			return false
		}
		held = rd.heldByApproval(waiting, r)
		if !held {
			call.Progress(fmt.Sprintf("%s %d is %s", r.noun(), r.ID, r.short(r.Status, 20)))
		}
		return !held
	}
	pause := func(look int) time.Duration { return rd.poll * time.Duration(min(look, 3)) }
	err := poll.While(waiting, busy, pause, func() error {
		latest, err := rd.get(waiting, r.Type, r.ID)
		switch status := rest.Status(err); {
		case err == nil:
			r = latest
			next = unfinished
			if r.arriving() {
				settling++
			}
		case status/100 == 4 && status != http.StatusTooManyRequests:
			return err
		case waiting.Err() == nil: // AAP may be back in a moment
			next = "AAP has stopped answering, so this status may be old (" + gist(err.Error()) + "). " +
				"Call wait_for_job again."
		}
		return nil
	})
	if changing() {
		err = cmp.Or(err, ctx.Err())
	}
	if err != nil {
		return nil, err
	}

	if broke(r.Status) || held {
		rep, err := rd.diagnose(ctx, r)
		if err == nil {
			return rep.json(0), nil
		}
		next = "Call diagnose_job for the cause, which could not be read just now (" + gist(err.Error()) + ")."
	} else if !model.IsActive(r.Status) {
		next = ""
	}
	answer := progress{
		Untrusted: runlog.Untrusted, ID: r.ID, Type: r.Type, Name: r.short(r.Name, 150), Status: r.Status,
		Finished: !model.IsActive(r.Status), Elapsed: r.Elapsed, HostCounts: r.HostCounts, Explanation: r.short(r.Explanation, 400),
		Next: next, Link: runlog.Link(ctx, rd.Instance, r.Type, r.ID),
	}
	rd.addDetail(ctx, &answer, r)
	return scrub.Marshal(answer), nil
}

// addDetail says what a run is doing, what it waits for, or what it left undone. The status stands without it.
func (rd *reader) addDetail(ctx context.Context, answer *progress, r *run) {
	switch {
	case r.Status == "running":
		answer.Activity, _ = rd.activity(ctx, r, true)
		answer.RunningHosts = fit.Items(answer.RunningHosts, 10, fit.Head)
		answer.Next = sentences(answer.advice(), answer.Next)
	case !broke(r.Status):
		rep, err := rd.diagnose(ctx, r)
		// AAP may lack the counts even once it has stored every event.
		if err == nil && answer.HostCounts == nil && rep.recap != nil {
			answer.HostCounts = rep.recap.hostCounts()
		}
		if err == nil && (rep.hollow || model.IsActive(r.Status)) {
			answer.Cause = fit.Phrase(rep.Cause, 700)
			answer.Next = cmp.Or(sentences(rep.remedy, answer.Next), rep.Next)
		}
	}
}

// heldByApproval reports a workflow that cannot move until a person decides,
// for which waiting would only use up the call.
func (rd *reader) heldByApproval(ctx context.Context, r *run) bool {
	// If the workflow has started since it was read, its old status would be reported. The next look mends that.
	if r.Type != "workflow_job" || r.Status != "running" {
		return false
	}
	nodes, err := rd.nodes(ctx, r)
	return err == nil && slices.ContainsFunc(nodes, node.waitsForPerson) &&
		!slices.ContainsFunc(nodes, func(n node) bool { return model.IsActive(n.Summary.Job.Status) && !n.waitsForPerson() })
}
