// Package questions supplies the tools that answer an everyday question in one call:
// what ran, what differs, what a host is, what is scheduled, and what was slow.
package questions

import (
	"context"
	"net/http"
	"time"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// readingTime ends the reads while there is still time to answer with what they found.
const readingTime = 40 * time.Second

// Resolve gives the id that an argument's value, an id or a name, stands for in a collection.
type Resolve func(ctx context.Context, session *api.Session, arg, collection, value string) (string, error)

// Tools returns summarize_runs, compare_runs, describe_host, upcoming_runs and job_timing.
func Tools(instance *api.Instance, resolve Resolve) []*tool.Tool {
	answering := func(ask question) func(context.Context, *tool.Call) (*tool.Step, error) {
		return tool.Reading(func(ctx context.Context, call *tool.Call) (tool.Result, error) {
			ctx, cancel := context.WithTimeout(ctx, readingTime)
			defer cancel()
			rd := &reader{session: instance.As(call.Token), resolve: resolve, rules: scrub.RulesOf(ctx), now: time.Now()}
			if user, err := instance.User(ctx, call.Token); err == nil && user.Limited {
				rd.note("This user is no superuser, so AAP may silently leave out runs, edits and schedules.")
			}
			found, err := ask(ctx, rd, call)
			if err != nil {
				return tool.Result{}, err
			}
			return tool.Result{Data: fitted(rd.rules, found), Status: http.StatusOK}, nil
		})
	}
	text := func(description string) *tool.Schema { return &tool.Schema{Type: "string", Description: description} }
	id := func(description string) *tool.Schema { return &tool.Schema{Type: tool.ID, Description: description} }
	runID := id("A run's id, or a template's name for its last run")

	tools := []*tool.Tool{{
		Name: "summarize_runs",
		Description: "What ran and what failed, by cause: new, recurring or fixed. " +
			"Also hosts that keep failing, stuck runs and waiting approvals.",
		Keywords: "overnight yesterday today morning week report overview digest failures flaky repeatedly again",
		Schema: tool.Object(map[string]*tool.Schema{
			"since": text("ISO time, or a span back such as 12h; default 24h"), "until": text(""), "template": id(""),
		}).JSON(),
		Plan: answering(summarizeRuns),
	}, {
		Name: "compare_runs",
		Description: "What differs between a run and the last good one before it (or with): " +
			"variables, revision, hosts, speed, and who edited what in between.",
		Keywords: "difference diff regression worked broke changed since previous versus slower",
		Schema:   tool.Object(map[string]*tool.Schema{"id": runID, "with": id("")}, "id").JSON(),
		Plan:     answering(compareRuns),
	}, {
		Name:        "describe_host",
		Description: "A host's groups, effective inventory variables with their sources, main facts and recent results.",
		Keywords:    "hostvars precedence override inherited value comes from server machine about",
		Schema:      tool.Object(map[string]*tool.Schema{"id": id("Id or name")}, "id").JSON(),
		Plan:        answering(describeHost),
	}, {
		Name: "upcoming_runs",
		Description: "What is scheduled to run in a period: every firing in time order, " +
			"with its template, inventory and limit.",
		Keywords: "schedules tonight tomorrow weekend next calendar planned due maintenance window",
		Schema: tool.Object(map[string]*tool.Schema{
			"from":  text("ISO time, or a span ahead such as 12h; default now"),
			"until": text("The same; default 24h after from"),
		}).JSON(),
		Plan: answering(upcomingRuns),
	}, {
		Name:        "job_timing",
		Description: "Where a run spent its time: the slowest tasks and hosts, and the wait before it started.",
		Keywords:    "slow long duration took profile performance speed bottleneck queue",
		Schema:      tool.Object(map[string]*tool.Schema{"id": runID}, "id").JSON(),
		Plan:        answering(jobTiming),
	}}
	for _, t := range tools {
		t.Service = "controller"
		t.Risk = approval.Read
		t.Budget = maxAnswer
	}
	return tools
}
