package questions

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// With a few single reads, these keep a summary within 150 requests.
const (
	maxRunPages     = 15
	causeRequests   = 100 // to diagnose the period's failures
	earlierRequests = 14  // to diagnose those before it
	fixRequests     = 10  // to see which hosts a later run reached
)

// summary is the answer of summarize_runs.
type summary struct {
	lead
	Since     string            `json:"since"`
	Until     string            `json:"until"`
	Statuses  map[string]int    `json:"statuses"`
	Causes    []causeRow        `json:"causes,omitempty"`
	Hosts     []failingHost     `json:"repeatedly_failing_hosts,omitempty"`
	Stuck     []stuckRun        `json:"stuck,omitempty"`
	Approvals []waitingApproval `json:"waiting_approvals,omitempty"`
	Templates []templateRow     `json:"templates,omitempty"`
	Notes     notes             `json:"notes,omitempty"`
}

type templateRow struct {
	Name   string `json:"name"`
	Runs   int    `json:"runs"`
	Failed int    `json:"failed,omitempty"`
}

// scope is the runs that a summary is about.
type scope struct {
	since, until time.Time
	template     string // an id, or empty for all
}

func (s scope) filter(pairs ...string) url.Values {
	query := filter(pairs...)
	if s.template != "" {
		query.Set("unified_job_template", s.template)
	}
	return query
}

func summarizeRuns(ctx context.Context, rd *reader, call *tool.Call) (answer, error) {
	var args struct{ Since, Until, Template string }
	if err := call.Decode(&args); err != nil {
		return nil, err
	}
	var s scope
	var err error
	s.since, s.until, err = period(rd.now, -1, bound{"until", args.Until}, bound{"since", args.Since})
	if err == nil && args.Template != "" {
		s.template, err = rd.resolve(ctx, rd.session, "template", "unified_job_templates", args.Template)
	}
	if err != nil {
		return nil, err
	}

	var ended, active []run
	var approvals []waitingApproval
	together(
		func() { ended, err = rd.endedRuns(ctx, s) },
		func() { active = rd.activeRuns(ctx, s) },
		func() { approvals = rd.waitingApprovals(ctx, s) },
	)
	if err != nil {
		return nil, err
	}
	all := newestFirst(slices.Concat(ended, active))
	if len(all) == 0 && s.template != "" {
		rd.note("No run has the template %s. If that is unexpected, check its id with job_templates_list.", s.template)
	}
	causes := rd.findCauses(ctx, ended)
	rd.markTrends(ctx, s, causes, ended)

	full := summary{
		Since: stamp(s.since), Until: stamp(s.until), Statuses: map[string]int{}, Hosts: rd.failingHosts(causes),
		Stuck: rd.stuckRuns(active, ended), Approvals: approvals, Templates: rd.templateRows(all), Notes: rd.notes,
	}
	for _, r := range all {
		full.Statuses[rd.short(r.Status, 20)]++
	}
	full.Causes = each(causes, rd.causeRow)
	full.lead = rd.hedged(full.sentences(len(all)))
	return full.cut, nil
}

// endedRuns are those that were under way at some time in the period, newest first.
func (rd *reader) endedRuns(ctx context.Context, s scope) ([]run, error) {
	query := s.filter("finished__gte", exact(s.since), "created__lte", exact(s.until), "order_by", "-id")
	rows, total, err := list[run](ctx, rd, "unified_jobs/", query, maxRunPages)
	if len(rows) == 0 {
		return nil, err
	}
	rd.missed("Some of the runs", err)
	if len(rows) < total {
		rd.note("This covers only the newest %d of the period's %d runs. For the others, call again with since=%s "+
			"and until=%s.", len(rows), total, stamp(s.since), exact(rows[len(rows)-1].Created))
	}
	return newestFirst(where(rows, func(r run) bool { return r.Type != "workflow_approval" })), nil
}

// templateRows has those that failed most first.
func (rd *reader) templateRows(all []run) []templateRow {
	rows := each(byTemplate(all), func(runs []run) templateRow {
		return templateRow{Name: rd.name(runs[0].Name), Runs: len(runs), Failed: len(where(runs, run.failed))}
	})
	slices.SortStableFunc(rows, func(a, b templateRow) int { return cmp.Or(b.Failed-a.Failed, b.Runs-a.Runs) })
	return rows
}

func (s summary) sentences(runs int) lead {
	failed := s.Statuses["failed"] + s.Statuses["error"]
	ran := fmt.Sprintf("Of %s from %s to %s, %d failed.", headline.Count(runs, "run"), s.Since, s.Until, failed)
	if runs == 0 {
		ran = fmt.Sprintf("Nothing ran from %s to %s.", s.Since, s.Until)
	}
	sentences := []string{ran}
	if len(s.Causes) > 0 {
		top := s.Causes[0]
		which := "The cause"
		if len(s.Causes) > 1 {
			which = fmt.Sprintf("The most widespread of %d causes", len(s.Causes))
		}
		sentences = append(sentences, fmt.Sprintf("%s struck %s of %s and is %s: %q.",
			which, headline.Count(top.RunCount, "run"), headline.Count(len(top.Templates), "template"),
			top.Trend, fit.Phrase(top.Message, 120)))
	}
	var others []string
	mention := func(n int, noun string) {
		if n > 0 {
			others = append(others, headline.Count(n, noun))
		}
	}
	mention(len(s.Hosts), "repeatedly failing host")
	mention(len(s.Stuck), "stuck run")
	mention(len(s.Approvals), "waiting approval")
	if len(others) > 0 {
		sentences = append(sentences, "Also: "+strings.Join(others, ", ")+".")
	}
	return leadWith(sentences...)
}

func (s summary) cut(size int) any {
	if len(s.Causes) > size {
		ids := each(s.Causes[size:], func(c causeRow) string { return digits(c.Runs[0]) })
		s.Notes.add("%d rarer causes are left out. diagnose_job tells them, for the runs %v.", len(ids), some(ids, 30))
	}
	s.Causes = each(fit.Items(s.Causes, size, fit.Head), func(c causeRow) causeRow { return c.cut(size) })
	few := min(size/2+1, 25)
	s.Hosts = first(s.Hosts, few, &s.Notes, "%d more hosts failed repeatedly; give a template to see fewer.")
	s.Stuck = first(s.Stuck, few, &s.Notes, "%d more runs are stuck; unified_jobs_list has them, by status.")
	s.Approvals = first(s.Approvals, few, &s.Notes, "%d more approvals wait; workflow_approvals_list has them.")
	s.Templates = first(s.Templates, few, &s.Notes, "%d more templates ran; give one as template to see it.")
	return s
}
