package runs

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/distinct"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const (
	// maxJobs bounds the jobs of one workflow that are read.
	maxJobs = 50
	// showingTime is kept back from a call's time, to answer with what was read.
	showingTime = 6 * time.Second
)

// selection is the part of a run's changes that is wanted.
type selection struct {
	Task     string `json:"task"`
	Host     string `json:"host"`
	Skip     int    `json:"skip"`
	FromLine int    `json:"from_line"`

	most int // changes to write out
}

func (s selection) filters(job *run) url.Values {
	filters := url.Values{}
	if s.Task != "" && job.Type == "job" { // a command has one task, and no such filter
		filters.Set("task", s.Task)
	}
	if s.Host != "" {
		filters.Set("host_name", s.Host)
	}
	return filters
}

func (s selection) whole() bool { return s.Task == "" && s.Host == "" }

func jobChanges(ctx context.Context, rd *reader, r *run, call *tool.Call) ([]byte, error) {
	wanted := selection{most: 40}
	if err := call.Decode(&wanted); err != nil {
		return nil, err
	}
	if wanted.FromLine > 0 {
		wanted.most = 1
	}
	r, err := rd.settle(ctx, r)
	if err != nil {
		return nil, err
	}
	report, err := rd.changes(ctx, r, wanted)
	if err != nil {
		return nil, err
	}
	return report.json(scrub.RulesOf(ctx)), nil
}

// gathering collects the changes of a job, or of a workflow's jobs.
type gathering struct {
	rd        *reader
	selection selection

	jobs        []*run
	variants    *variants
	tasks       map[string]bool // that changed something
	hidden      map[string]bool // those of them with no_log
	forced      map[string]bool // those of them that a dry run really ran
	hosts       map[string]bool // that took part
	failed      map[string]bool
	unchecked   mentions
	conditional mentions
	handlers    mentions
	notes       []string
	gaps        []string // sentences on why the changes found may not be all
	partlyRead  bool     // of the skipped results
}

func (g *gathering) note(text string) { g.notes = distinct.Append(g.notes, text) }

func (g *gathering) gap(text string) { g.gaps = distinct.Append(g.gaps, text) }

func (rd *reader) changes(ctx context.Context, r *run, wanted selection) (*ChangeReport, error) {
	if !r.hasHosts() && r.Type != "workflow_job" {
		return nil, fmt.Errorf("%s %d changes no host; give the id of a job, a workflow job or an ad hoc command",
			r.noun(), r.ID)
	}
	g := &gathering{
		rd: rd, selection: wanted, variants: newVariants(),
		tasks: map[string]bool{}, hidden: map[string]bool{}, forced: map[string]bool{},
		hosts: map[string]bool{}, failed: map[string]bool{},
		unchecked: mentions{}, conditional: mentions{}, handlers: mentions{},
	}
	reading := ctx
	if deadline, bounded := ctx.Deadline(); bounded && time.Until(deadline) > 2*showingTime {
		var cancel context.CancelFunc
		reading, cancel = context.WithDeadline(ctx, deadline.Add(-showingTime))
		defer cancel()
	}
	if err := g.read(reading, r, r.ID); err != nil {
		if len(g.tasks) == 0 {
			return nil, err
		}
		g.gap("Not all of it could be read (" + gist(err.Error()) + "); give a task or a host to read less.")
	}
	return g.report(ctx, r)
}

// read takes in a run. The slices of one job share a scope, in which like changes are joined.
func (g *gathering) read(ctx context.Context, r *run, scope int64) error {
	if r.hasHosts() {
		return g.readJob(ctx, r, scope)
	}
	nodes, err := g.rd.nodes(ctx, r)
	if err != nil {
		return err
	}
	if model.IsActive(r.Status) {
		g.gap("The workflow has not finished.")
	}
	slices.SortStableFunc(nodes, func(a, b node) int { return cmp.Compare(a.Summary.Job.ID, b.Summary.Job.ID) })
	for _, n := range nodes {
		step := n.step(r)
		switch {
		case step.ID == 0 && broke(r.Status):
			g.gap("Some of its nodes never ran.")
		case step.Type != "job" && step.Type != "workflow_job":
		case g.rd.followed >= maxJobs:
			g.gap(fmt.Sprintf("Only %d of its runs were read; workflow_jobs_workflow_nodes_list has the others.",
				maxJobs))
		default:
			g.rd.followed++
			inner, err := g.rd.get(ctx, step.Type, step.ID)
			if err != nil {
				g.gap(fmt.Sprintf("Run %d could not be read (%s).", step.ID, gist(err.Error())))
				continue
			}
			if !r.Sliced {
				scope = inner.ID
			}
			if err := g.read(ctx, inner, scope); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *gathering) readJob(ctx context.Context, job *run, scope int64) error {
	g.jobs = append(g.jobs, job)
	changed := search{
		kinds: []string{taskOK, itemOK, taskFailed, itemFailed}, filters: g.selection.filters(job), pages: allPages,
	}
	changed.filters.Set("changed", "true")
	counted := 0 // as the recap counts
	_, err := g.rd.scan(ctx, job, changed, func(e *record) {
		if e.Kind == taskOK || e.Kind == taskFailed && e.Data.IgnoreErrors {
			counted++
		}
		if result := gjson.ParseBytes(e.Data.Result); !closesLoop(e, result) {
			g.addChange(job, scope, e, result)
		}
	})
	if err != nil {
		return err
	}

	var course outline
	endings := search{kinds: []string{notified, noneMatched, noneLeft, recapEvent}, newestFirst: true, pages: allPages}
	_, err = g.rd.scan(ctx, job, endings, func(e *record) {
		course.add(job, e)
		if e.Kind == notified && g.selection.Task == "" && cmp.Or(g.selection.Host, e.host()) == e.host() {
			g.handlers.add(job, e, e.Data.Handler, "")
		}
	})
	if err != nil {
		return err
	}
	if course.recap == nil || !g.selection.whole() || course.recap.changes() > counted {
		counted += g.readHidden(ctx, job, scope)
	}
	g.addCourse(job, course, counted)
	if job.JobType == "check" {
		return g.readSkipped(ctx, job)
	}
	return nil
}

// readHidden finds the changes under no_log that AAP did not mark as changes, and counts them as the recap does.
// With ansible-core 2.20, only the line that was printed tells.
func (g *gathering) readHidden(ctx context.Context, job *run, scope int64) int {
	const printed = "changed: ["
	hidden := search{kinds: []string{taskOK, itemOK}, filters: g.selection.filters(job), pages: allPages}
	hidden.filters.Set("changed", "false")
	hidden.filters.Set("stdout__contains", printed)
	found := map[[2]string]bool{}
	// If this fails, the recap still shows that changes are missing.
	_, _ = g.rd.scan(ctx, job, hidden, func(e *record) {
		if result := gjson.ParseBytes(e.Data.Result); result.Get("censored").Exists() && strings.Contains(e.Stdout, printed) {
			found[[2]string{e.host(), e.Data.TaskID}] = true
			g.addChange(job, scope, e, result)
		}
	})
	return len(found)
}

func (g *gathering) addChange(job *run, scope int64, e *record, result gjson.Result) {
	task := fmt.Sprint(scope, e.source(), e.task())
	g.tasks[task] = true
	if result.Get("censored").Exists() {
		g.hidden[task] = true
	}
	if job.JobType == "check" && reallyRan(result) {
		g.forced[task] = true
	}
	g.variants.add(job, scope, e, result)
}

// addCourse notes how a job ended, and what that hides. counted is how many changed results were read.
func (g *gathering) addCourse(job *run, course outline, counted int) {
	switch {
	case model.IsActive(job.Status):
		g.gap(fmt.Sprintf("Run %d has not finished.", job.ID))
	case job.arriving():
		g.gap(fmt.Sprintf("AAP is still storing the events of run %d; call again in a few seconds.", job.ID))
	case broke(job.Status) && job.JobType == "check":
		g.gap(fmt.Sprintf("Run %d ended with the status %s, so what was still to come is unchecked; "+
			"diagnose_job says why.", job.ID, job.Status))
		g.note("A dry run may fail merely because an earlier task was not really done.")
	case broke(job.Status):
		g.gap(fmt.Sprintf("Run %d ended with the status %s; diagnose_job says where it left its hosts.",
			job.ID, job.Status))
	}
	if undone := course.undone(); undone != "" && job.Slices <= 1 {
		g.gap(fmt.Sprintf("In run %d, %s.", job.ID, undone))
	}
	if course.recap == nil {
		return
	}
	for host := range course.recap.Processed {
		g.hosts[host] = true
		if course.recap.Failures[host]+course.recap.Dark[host] > 0 {
			g.failed[host] = true
		}
	}
	if inRecap := course.recap.changes(); g.selection.whole() && inRecap > counted {
		g.gap(fmt.Sprintf("The recap of run %d counts %s more than AAP has results for; it drops very large ones. "+
			"job_output may have them.", job.ID, headline.Count(inRecap-counted, "change")))
	}
}
