package questions

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/runlog"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// named is an object as another one's summary gives it.
type named struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
}

// run is a row of any list of runs.
type run struct {
	named
	Type        string    `json:"type"`
	Status      string    `json:"status"`
	Explanation string    `json:"job_explanation"`
	Template    int64     `json:"unified_job_template"` // 0 for a command, or once the template is deleted
	Inventory   int64     `json:"inventory"`
	Project     int64     `json:"project"`
	JobType     string    `json:"job_type"`
	Tags        string    `json:"job_tags"`
	SkipTags    string    `json:"skip_tags"`
	Slice       int64     `json:"job_slice_number"` // from 1, or 0 if it is no slice
	Created     time.Time `json:"created"`
	Started     time.Time `json:"started"`
	Finished    time.Time `json:"finished"`
	Elapsed     float64   `json:"elapsed"`
	Summary     struct {
		Workflow named `json:"source_workflow_job"`
	} `json:"summary_fields"`
}

func (r run) failed() bool   { return r.Status == "failed" || r.Status == "error" }
func (r run) isDry() bool    { return r.hasHosts() && r.JobType == "check" }
func (r run) hasHosts() bool { return model.HasHosts(r.Type) }
func (r run) path() string   { return fmt.Sprintf("%ss/%d/", r.Type, r.ID) }

// series is the same for the runs of one template, also of one that is deleted.
func (r run) series() string {
	if r.Template != 0 {
		return digits(r.Template)
	}
	return "named " + r.Name
}

// launch is the same for the slices of one job.
func (r run) launch() int64 {
	if r.Slice > 0 {
		return cmp.Or(r.Summary.Workflow.ID, r.ID)
	}
	return r.ID
}

// detailedRun is a run with all its fields.
type detailedRun struct {
	run
	raw      json.RawMessage
	scrubber *scrub.Scrubber // knows its secrets, which its tasks' names may repeat
}

// findRun reads the run that an argument names: by its id, or as the last run of that name.
func (rd *reader) findRun(ctx context.Context, arg, value string) (*detailedRun, error) {
	id, notNumber := strconv.ParseInt(strings.TrimSpace(value), 10, 64)
	query := filter("name", value, "order_by", "-id", "page_size", "50")
	if notNumber == nil {
		// Most runs are jobs.
		found, err := rd.detail(ctx, run{named: named{ID: id}, Type: "job"})
		if rest.Status(err) != http.StatusNotFound {
			return found, err
		}
		query = filter("id", digits(id))
	}
	rows, _, err := list[run](ctx, rd, "unified_jobs/", query, 1)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, &rest.Error{Status: http.StatusNotFound, Message: fmt.Sprintf(
			"%s: no run that this user can see has the id or the name %.80q. Give one run's id, "+
				"or the exact name of a template that has run; jobs_list finds both", arg, value)}
	}
	latest := byTemplate(where(rows, func(r run) bool { return r.Slice == 0 }))
	if len(latest) > 1 {
		ids := each(latest, func(runs []run) int64 { return runs[0].ID })
		return nil, fmt.Errorf("%s: several templates are named %.80q. Call again with the id of a run; their last are %s",
			arg, value, joined(ids))
	}
	if len(latest) == 1 {
		return rd.detail(ctx, latest[0][0])
	}
	return rd.detail(ctx, rows[0])
}

func (rd *reader) detail(ctx context.Context, row run) (*detailedRun, error) {
	if !(model.Object{Type: row.Type}).IsRun() {
		return nil, fmt.Errorf("run %d is a %.40q, which runs nothing; diagnose_job describes it", row.ID, row.Type)
	}
	r := &detailedRun{}
	if err := rd.session.Get(ctx, row.path(), nil, &r.raw); err != nil {
		return nil, err
	}
	var err error
	r.run, err = model.Decode[run](r.raw)
	r.ID, r.Type = row.ID, row.Type
	r.scrubber = rd.rules.New(runlog.Known(rd.rules, r.raw)...)
	return r, err
}

// byTemplate parts runs by their template, and keeps their order.
func byTemplate(runs []run) (groups [][]run) {
	index := map[string]int{}
	for _, r := range runs {
		at, seen := index[r.series()]
		if !seen {
			at = len(groups)
			index[r.series()] = at
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], r)
	}
	return groups
}

// newestFirst also drops a row that came on two pages.
func newestFirst(runs []run) []run {
	slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(b.ID, a.ID) })
	return slices.CompactFunc(runs, func(a, b run) bool { return a.ID == b.ID })
}

// hostResult is how a job ended on one host.
type hostResult struct {
	Job         int64     `json:"job"`
	Host        string    `json:"host_name"`
	Created     time.Time `json:"created"`
	Failed      bool      `json:"failed"`
	Unreachable int       `json:"dark"`
	Changed     int       `json:"changed"`
	OK          int       `json:"ok"`
	Summary     struct {
		Job named `json:"job"`
	} `json:"summary_fields"`
}

func (h hostResult) outcome() string {
	switch {
	case h.Unreachable > 0:
		return "unreachable"
	case h.Failed:
		return "failed"
	case h.Changed > 0:
		return "changed"
	case h.OK > 0:
		return "ok"
	}
	return "skipped"
}
