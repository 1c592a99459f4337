package questions

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/recur"
	"github.com/aap-mcp/aap-mcp/server/internal/distinct"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const (
	maxSchedulePages = 10
	// A schedule that fires more often than this in the period is one row.
	often = 12
	// maxCounted is where the counting of one schedule's firings stops.
	maxCounted = 3000
)

// agenda is the answer of upcoming_runs.
type agenda struct {
	lead
	From  string   `json:"from"`
	Until string   `json:"until"`
	Runs  []firing `json:"runs"`
	Notes notes    `json:"notes,omitempty"`
}

// firing is one row: a time at which a schedule fires, or the first of many.
type firing struct {
	Time        string `json:"time"`
	Local       string `json:"local_time,omitempty"` // in the schedule's own zone
	Count       int    `json:"count,omitempty"`
	Last        string `json:"last,omitempty"`
	Repeats     string `json:"repeats,omitempty"`
	Approximate bool   `json:"approximate,omitempty"`
	Schedule    int64  `json:"schedule"`
	Name        string `json:"name"`
	Template    string `json:"template"`
	Inventory   string `json:"inventory,omitempty"`
	Limit       string `json:"limit,omitempty"`
	DryRun      bool   `json:"dry_run,omitempty"`

	at time.Time
}

// launchOptions are in a template, and in a schedule that overrides them.
type launchOptions struct {
	Inventory int64   `json:"inventory"`
	Limit     *string `json:"limit"`
	JobType   string  `json:"job_type"`
	Summary   struct {
		Inventory named `json:"inventory"`
		Template  named `json:"unified_job_template"`
	} `json:"summary_fields"`
}

type schedule struct {
	named
	launchOptions
	Template int64     `json:"unified_job_template"`
	Rule     string    `json:"rrule"`
	NextRun  time.Time `json:"next_run"`
}

type scheduledTemplate struct {
	named
	launchOptions
	AsksInventory bool `json:"ask_inventory_on_launch"`
	AsksLimit     bool `json:"ask_limit_on_launch"`
	AsksJobType   bool `json:"ask_job_type_on_launch"`
}

func upcomingRuns(ctx context.Context, rd *reader, call *tool.Call) (answer, error) {
	var args struct{ From, Until string }
	if err := call.Decode(&args); err != nil {
		return nil, err
	}
	from, until, err := period(rd.now, 1, bound{"from", args.From}, bound{"until", args.Until})
	if err != nil {
		return nil, err
	}
	if from.Before(rd.now) {
		rd.note("Times that have passed are what today's rules give; summarize_runs tells what really ran.")
	}
	query := filter("enabled", "true", "order_by", "next_run,id")
	schedules, total, err := list[schedule](ctx, rd, "schedules/", query, maxSchedulePages)
	if len(schedules) == 0 && err != nil {
		return nil, err
	}
	if rd.missed("Some of the schedules", err) || len(schedules) < total {
		rd.note("Only the %d schedules that are due first were read, of %d; schedules_list has the rest.",
			len(schedules), total)
	}

	templates := rd.templatesOf(ctx, schedules)
	full := agenda{From: stamp(from), Until: stamp(until), Runs: []firing{}}
	var unknown []string
	for _, s := range schedules {
		rows, known := s.firings(ctx, from, until)
		if !known {
			unknown = append(unknown, digits(s.ID))
		}
		for _, row := range rows {
			full.Runs = append(full.Runs, rd.withLaunch(row, s, templates[s.Template]))
		}
	}
	if len(unknown) > 0 {
		rd.note("The rules of the schedules %v could not be worked out, so only their next run is considered. "+
			"schedules_retrieve has each rule.", some(unknown, 20))
	}
	if slices.ContainsFunc(full.Runs, func(row firing) bool { return row.Approximate }) {
		rd.note("AAP counts an approximate row's rule anew from a week before each run, so its times can shift.")
	}
	slices.SortStableFunc(full.Runs, func(a, b firing) int {
		return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.Schedule, b.Schedule))
	})
	full.lead = rd.hedged(full.sentences(len(schedules)))
	full.Notes = rd.notes
	return full.cut, nil
}

func (rd *reader) templatesOf(ctx context.Context, schedules []schedule) map[int64]scheduledTemplate {
	ids := each(schedules, func(s schedule) int64 { return s.Template })
	chunks := slices.Collect(slices.Chunk(distinct.Sorted(ids), pageSize))
	found, err := lookup.Gather(chunks, func(chunk []int64) ([]scheduledTemplate, error) {
		templates, _, err := list[scheduledTemplate](ctx, rd, "unified_job_templates/", filter("id__in", joined(chunk)), 1)
		return templates, err
	})
	rd.missed("The templates, which give a run its limit unless the schedule does,", err)
	byID := map[int64]scheduledTemplate{}
	for _, template := range slices.Concat(found...) {
		byID[template.ID] = template
	}
	return byID
}

// firings gives a schedule's rows with their times. If known is false, there is at most its next run.
func (s schedule) firings(ctx context.Context, from, until time.Time) (rows []firing, known bool) {
	var times []time.Time
	rule, err := recur.Parse(s.Rule)
	if err == nil && ctx.Err() == nil {
		times, known = rule.Between(from, until, s.NextRun, maxCounted)
	}
	if !known {
		if s.NextRun.Before(from) || s.NextRun.After(until) {
			return nil, false
		}
		return []firing{{at: s.NextRun, Time: stamp(s.NextRun)}}, false
	}
	for _, at := range times {
		row := firing{at: at, Time: stamp(at), Approximate: rule.Drifts()}
		if zone := at.Location().String(); zone != "UTC" {
			row.Local = at.Format("2006-01-02 15:04 ") + zone
		}
		if len(times) <= often {
			rows = append(rows, row)
			continue
		}
		row.Count = len(times)
		row.Repeats = rule.String()
		if len(times) < maxCounted {
			row.Last = stamp(times[len(times)-1])
		} else {
			row.Repeats += "; more often than was counted"
		}
		return []firing{row}, true
	}
	return rows, true
}

// withLaunch adds what runs. AAP ignores a schedule's option for which the template no longer prompts.
func (rd *reader) withLaunch(row firing, s schedule, template scheduledTemplate) firing {
	unseen := template.ID == 0
	inventory, limit, jobType := template.Summary.Inventory, template.Limit, template.JobType
	if unseen || template.AsksInventory && s.Inventory != 0 {
		inventory = s.Summary.Inventory
	}
	if unseen || template.AsksLimit && s.Limit != nil {
		limit = s.Limit
	}
	if unseen || template.AsksJobType && s.JobType != "" {
		jobType = s.JobType
	}
	row.Schedule = s.ID
	row.Name = rd.name(s.Name)
	row.Template = rd.name(s.Summary.Template.Name)
	row.Inventory = rd.name(inventory.Name)
	row.DryRun = jobType == "check"
	row.Repeats = rd.short(row.Repeats, 300)
	if limit != nil {
		row.Limit = rd.short(*limit, 200)
	}
	return row
}

func (a agenda) sentences(schedules int) lead {
	if len(a.Runs) == 0 {
		return leadWith(fmt.Sprintf("No run is due from %s to %s, of %s that this user can see.",
			a.From, a.Until, headline.Count(schedules, "enabled schedule")))
	}
	firings := 0
	due := map[int64]bool{}
	for _, row := range a.Runs {
		firings += max(row.Count, 1)
		due[row.Schedule] = true
	}
	return leadWith(fmt.Sprintf("From %s to %s, %s will start %s. The first is %q, at %s.",
		a.From, a.Until, headline.Count(len(due), "schedule"), headline.Count(firings, "run"),
		a.Runs[0].Template, a.Runs[0].Time))
}

func (a agenda) cut(size int) any {
	if len(a.Runs) <= size {
		return a
	}
	// It ends between two times if it can, so that the next call repeats nothing.
	next := a.Runs[size].at
	kept := slices.IndexFunc(a.Runs, func(row firing) bool { return row.at.Equal(next) })
	if kept == 0 {
		kept = size
		a.Notes.add("More schedules fire at %s than fit; schedules_list has them, by next_run.", stamp(next))
		next = next.Add(time.Second)
	}
	a.Notes.add("%d more rows are left out. Call again with from=%s and until=%s.", len(a.Runs)-kept, stamp(next), a.Until)
	a.Runs = a.Runs[:kept]
	return a
}
