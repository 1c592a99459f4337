package runs

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/runlog"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// kinds of run share one sequence of ids. Each lives at its plural.
var kinds = []string{
	"job", "workflow_job", "workflow_approval", "ad_hoc_command", "project_update", "inventory_update", "system_job",
}

// run is the detail of a job, a workflow, an approval, a command or an update.
type run struct {
	ID           int64          `json:"id"`
	Type         string         `json:"type"`
	Name         string         `json:"name"`
	Status       string         `json:"status"`
	Elapsed      float64        `json:"elapsed"`
	Timeout      int            `json:"timeout"`
	Limit        string         `json:"limit"`
	Explanation  string         `json:"job_explanation"`
	Traceback    string         `json:"result_traceback"`
	EventsStored *bool          `json:"event_processing_finished"`
	HostCounts   map[string]int `json:"host_status_counts"`
	TimedOut     bool           `json:"timed_out"`
	Sliced       bool           `json:"is_sliced_job"`
	JobType      string         `json:"job_type"`
	DiffMode     bool           `json:"diff_mode"`
	Template     int64          `json:"job_template"`
	Inventory    int64          `json:"inventory"`
	Playbook     string         `json:"playbook"`
	Revision     string         `json:"scm_revision"`
	Tags         string         `json:"job_tags"`
	SkipTags     string         `json:"skip_tags"`
	Slice        int            `json:"job_slice_number"`
	Slices       int            `json:"job_slice_count"`
	Started      string         `json:"started"`
	Summary      struct {
		Inventory struct {
			TotalHosts int `json:"total_hosts"`
		} `json:"inventory"`
		DecidedBy struct {
			Username string `json:"username"`
		} `json:"approved_or_denied_by"`
	} `json:"summary_fields"`

	readAt  time.Time // by AAP's clock
	log     runlog.Log
	secrets *scrub.Scrubber
}

func (r *run) path() string { return fmt.Sprintf("%ss/%d/", r.Type, r.ID) }

func (r *run) noun() string { return strings.ReplaceAll(strings.TrimSuffix(r.Type, "_job"), "_", " ") }

func (r *run) hasHosts() bool { return model.HasHosts(r.Type) }

func broke(status string) bool { return !model.IsActive(status) && status != "successful" }

// arriving reports a finished run whose events are not all stored yet.
func (r *run) arriving() bool {
	return !model.IsActive(r.Status) && r.EventsStored != nil && !*r.EventsStored
}

// short scrubs a text of the run's and then cuts it.
func (r *run) short(text string, limit int) string {
	return fit.Text(strings.TrimSpace(r.secrets.Text(text)), limit)
}

// reader reads runs as one user.
type reader struct {
	*api.Session
	poll     time.Duration // between two looks at a run that is changing
	began    time.Time
	followed int // runs examined so far, beyond the one asked about

	causeOnly bool // do not look for where a play that was cut short left its hosts
}

// find reads a run of any kind. Most are jobs, so that is tried first.
func (rd *reader) find(ctx context.Context, id int64) (*run, error) {
	r, err := rd.get(ctx, "job", id)
	if rest.Status(err) != http.StatusNotFound {
		return r, err
	}
	var page api.Page[run]
	if err := rd.Get(ctx, "unified_jobs/", url.Values{"id": {strconv.FormatInt(id, 10)}}, &page); err != nil {
		return nil, err
	}
	if len(page.Results) == 0 {
		return nil, &rest.Error{Status: http.StatusNotFound, Message: fmt.Sprintf(
			"no run has id %d, or this user may not see it. Give the id of a run, not of its template; jobs_list finds one", id)}
	}
	return rd.get(ctx, page.Results[0].Type, id)
}

func (rd *reader) get(ctx context.Context, kind string, id int64) (*run, error) {
	if !slices.Contains(kinds, kind) {
		return nil, fmt.Errorf("run %d is of the unknown type %.40q", id, kind)
	}
	r := &run{ID: id, Type: kind}
	path := api.Controller + r.path()
	reply, err := rd.Do(ctx, api.Request{Service: "controller", Path: path})
	if err != nil {
		return nil, err
	}
	if json.Unmarshal(reply.Body, r) != nil || r.Status == "" {
		return nil, fmt.Errorf("AAP's reply for %s %d is not a run", kind, id)
	}
	r.ID, r.Type = id, kind
	r.readAt, err = http.ParseTime(reply.Header.Get("Date"))
	if err != nil {
		r.readAt = time.Now()
	}
	r.log = runlog.Log{Session: rd.Session, Path: path, Detail: reply.Body}
	rules := scrub.RulesOf(ctx)
	r.secrets = rules.New(runlog.Known(rules, reply.Body)...)
	return r, nil
}
