// Package await waits for the run that a write has started, and judges whether a plan may go on.
package await

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/poll"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

var (
	startsRun = operation.AnyOf(`controller POST (\w+/#/(launch|relaunch|update)|bulk/job_launch)`)
	// A project syncs by itself when it is new, or its source has changed.
	savesProject = operation.AnyOf(
		`controller POST (organizations/#/)?projects`, `controller (PUT|PATCH) projects/#`)
	syncsInventory = operation.AnyOf(`controller POST inventories/#/update_inventory_sources`)
)

// For gives the tool.Step.Await of a write, which is nil if that starts no run.
func For(session *api.Session, op operation.Operation) func(context.Context, tool.Outcome) error {
	w := waiter{session}
	switch {
	case op.Is(startsRun, operation.AdHoc):
		return func(ctx context.Context, sent tool.Outcome) error {
			if sent.Run == nil {
				return errors.New("AAP did not say which run it started")
			}
			return w.succeeds(ctx, *sent.Run)
		}
	case op.Is(savesProject):
		return func(ctx context.Context, sent tool.Outcome) error {
			if len(sent.Made) > 0 {
				return w.projectSyncs(ctx, "projects/"+sent.Made[0].ID+"/")
			}
			return w.projectSyncs(ctx, op.Object)
		}
	case op.Is(syncsInventory):
		return func(ctx context.Context, _ tool.Outcome) error { return w.sourcesSync(ctx, op.Object) }
	}
	return nil
}

type waiter struct{ session *api.Session }

func (w waiter) projectSyncs(ctx context.Context, path string) error {
	var project model.Project
	if err := w.read(ctx, path, nil, &project); err != nil || project.SCMType == "" {
		return err // a folder on the controller has nothing to sync
	}
	return w.latestSucceeds(ctx, path, "project_updates")
}

func (w waiter) sourcesSync(ctx context.Context, inventory string) error {
	sources, err := readAll[model.Named](ctx, w, inventory+"inventory_sources/")
	for i := 0; i < len(sources) && err == nil; i++ {
		err = w.latestSucceeds(ctx, "inventory_sources/"+string(sources[i].ID)+"/", "inventory_updates")
	}
	return err
}

func (w waiter) latestSucceeds(ctx context.Context, object, runs string) error {
	var page api.Page[model.Named]
	if err := w.read(ctx, object+runs+"/", url.Values{"order_by": {"-id"}, "page_size": {"1"}}, &page); err != nil {
		return err
	}
	if len(page.Results) == 0 {
		return errors.New("AAP has started no sync")
	}
	return w.succeeds(ctx, tool.Ref{Kind: runs, ID: string(page.Results[0].ID)})
}

// run is a job, a workflow job, a command or an update.
type run struct {
	ID           model.ID       `json:"id"`
	Type         string         `json:"type"`
	Status       string         `json:"status"`
	EventsStored *bool          `json:"event_processing_finished"`
	HostCounts   map[string]int `json:"host_status_counts"`
}

func (r run) String() string { return operation.Noun(r.Type+"s") + " " + string(r.ID) }

func (r run) path() string { return r.Type + "s/" + string(r.ID) + "/" }

func (r run) active() bool { return model.IsActive(r.Status) }

func (r run) runsOnHosts() bool { return model.HasHosts(r.Type) }

// countsMayCome reports a run whose hosts are not counted yet. AAP does that after it has stored the events.
func (r run) countsMayCome() bool {
	arriving := r.EventsStored != nil && !*r.EventsStored
	return r.runsOnHosts() && (r.HostCounts == nil || arriving && len(r.HostCounts) == 0)
}

// tally counts the playbooks and commands of a run, with those of its steps.
type tally struct{ plays, reachedHosts int }

func (w waiter) succeeds(ctx context.Context, started tool.Ref) error {
	first := run{ID: model.ID(started.ID), Type: strings.TrimSuffix(started.Kind, "s")}
	var all tally
	if err := w.requireSuccess(ctx, first, &all); err != nil {
		return fmt.Errorf("%w. Call diagnose_job with the id %s for the cause", err, started.ID)
	}
	if all.plays > 0 && all.reachedHosts == 0 {
		return fmt.Errorf("%s succeeded, but reached no host", first)
	}
	return nil
}

// requireSuccess waits for a run's end.
// AAP calls a workflow successful though a step failed, if that has a failure path.
func (w waiter) requireSuccess(ctx context.Context, r run, all *tally) error {
	if !r.ID.Numeric() {
		return model.ErrUnexpected
	}
	r, err := w.ended(ctx, r)
	switch {
	case err != nil:
		return err
	case r.Status != "successful":
		return fmt.Errorf("%s ended as %.20q", r, r.Status)
	case r.runsOnHosts():
		all.plays++
		if len(r.HostCounts) > 0 {
			all.reachedHosts++
		}
	case r.Type == "workflow_job":
		return w.requireSuccessOfSteps(ctx, r, all)
	}
	return nil
}

func (w waiter) requireSuccessOfSteps(ctx context.Context, workflow run, all *tally) error {
	type node struct {
		Template model.ID `json:"unified_job_template"`
		Skipped  bool     `json:"do_not_run"`
		Summary  struct {
			Job run `json:"job"`
		} `json:"summary_fields"`
	}
	nodes, err := readAll[node](ctx, w, workflow.path()+"workflow_nodes/")
	if err != nil {
		return err
	}
	for _, n := range nodes {
		switch step := n.Summary.Job; {
		case step.ID == "" && n.Template == "" && !n.Skipped:
			return fmt.Errorf("a step of %s failed, since it has no template", workflow)
		case step.ID == "":
		case step.Status != "successful":
			return fmt.Errorf("a step of %s failed: %s ended as %.20q", workflow, step, step.Status)
		case step.Type == "workflow_job", step.runsOnHosts() && all.reachedHosts == 0:
			if err := w.requireSuccess(ctx, step, all); err != nil {
				return err
			}
		}
	}
	return nil
}

// patience is how long AAP may take to count a run's hosts.
const patience = 3 * time.Minute

var pauseBefore = poll.Doubling(4 * time.Second)

func (w waiter) ended(ctx context.Context, r run) (run, error) {
	look := func() error { return w.read(ctx, r.path(), nil, &r) }
	if err := look(); err != nil {
		return r, err
	}
	lastActive := time.Now()
	busy := func() bool {
		if r.active() {
			lastActive = time.Now()
		}
		return r.active() || r.Status == "successful" && r.countsMayCome() && time.Since(lastActive) < patience
	}
	err := poll.While(ctx, busy, pauseBefore, look)
	return r, cmp.Or(context.Cause(ctx), err)
}

// read outlasts a short outage, which is no reason to give up a long plan.
func (w waiter) read(ctx context.Context, path string, query url.Values, into any) error {
	err := poll.Outlast(ctx, pauseBefore, func() error { return w.session.Get(ctx, path, query, into) })
	if err != nil {
		return fmt.Errorf("how its run ended is not known: %w", err)
	}
	return nil
}

func readAll[T any](ctx context.Context, w waiter, path string) (rows []T, err error) {
	for number := 1; ; number++ {
		var page api.Page[T]
		query := url.Values{"order_by": {"id"}, "page_size": {"200"}, "page": {strconv.Itoa(number)}}
		if err := w.read(ctx, path, query, &page); err != nil {
			return nil, err
		}
		rows = append(rows, page.Results...)
		if page.Next == "" || len(page.Results) == 0 {
			return rows, nil
		}
	}
}
