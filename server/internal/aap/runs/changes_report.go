package runs

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/runlog"
	"github.com/aap-mcp/aap-mcp/server/internal/diff"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// fewChanges are listed in the order of the playbook, since they all fit.
const fewChanges = 15

// ChangeReport is what a run changed, or as a dry run would change.
// All its text is scrubbed, but for the names of hosts.
type ChangeReport struct {
	Summary   string `json:"summary"`
	Untrusted string `json:"untrusted"`
	ID        int64  `json:"id"`
	Name      string `json:"name"`
	Status    string `json:"status"`
	DryRun    bool   `json:"dry_run"` // every job of it was

	ChangeCount int      `json:"change_count"` // on this page and the others
	Changes     []Change `json:"changes"`
	More        string   `json:"more,omitempty"`

	UncheckedCount int       `json:"unchecked_count,omitempty"`
	Unchecked      []Mention `json:"unchecked,omitempty"`
	HandlerCount   int       `json:"handler_count,omitempty"`
	Handlers       []Mention `json:"handlers,omitempty"`
	Notes          []string  `json:"notes,omitempty"`
	Link           string    `json:"link"`

	selection selection
}

// Change is one thing that a task changed, alike on all of its hosts.
type Change struct {
	Run       int64    `json:"run,omitempty"`     // within a workflow
	DryRun    bool     `json:"dry_run,omitempty"` // where other jobs of the workflow were real
	Task      string   `json:"task"`
	Module    string   `json:"module,omitempty"`
	Source    string   `json:"source,omitempty"`
	HostCount int      `json:"host_count"`
	Hosts     []string `json:"hosts"` // the first is the one whose path and diff are shown
	Varies    string   `json:"varies,omitempty"`
	Path      string   `json:"path,omitempty"`
	Item      string   `json:"item,omitempty"`
	Diff      string   `json:"diff,omitempty"`
	DiffRest  string   `json:"diff_rest,omitempty"`
	Detail    string   `json:"detail,omitempty"`
	NoDiff    string   `json:"no_diff,omitempty"`
	Failed    bool     `json:"failed,omitempty"`
	ReallyRan bool     `json:"really_ran,omitempty"` // although this was a dry run
}

func (g *gathering) dryRuns() int {
	return len(slices.DeleteFunc(slices.Clone(g.jobs), func(job *run) bool { return job.JobType != "check" }))
}

func (g *gathering) report(ctx context.Context, r *run) (*ChangeReport, error) {
	all := g.variants.grouped()
	if len(all) > fewChanges {
		rareFirst(all)
	}
	if g.selection.Skip > 0 && g.selection.Skip >= len(all) {
		return nil, fmt.Errorf("skip is past the end: there are %s", headline.Count(len(all), "change"))
	}
	shown := fit.Items(all[g.selection.Skip:], g.selection.most, fit.Head)
	if err := g.readExamples(ctx, shown); err != nil {
		return nil, err
	}
	rep := &ChangeReport{
		Untrusted: runlog.Untrusted, ID: r.ID, Name: r.short(r.Name, 150), Status: r.Status,
		DryRun: len(g.jobs) > 0 && g.dryRuns() == len(g.jobs), ChangeCount: len(all), Changes: []Change{},
		Unchecked: g.unchecked.list(), UncheckedCount: len(g.unchecked),
		Handlers: g.handlers.list(), HandlerCount: len(g.handlers),
		Link: runlog.Link(ctx, g.rd.Instance, r.Type, r.ID), selection: g.selection,
	}
	for _, v := range shown {
		change := g.change(scrub.RulesOf(ctx), v)
		if r.Type == "workflow_job" && !r.Sliced {
			change.Run = v.job.ID
			change.DryRun = v.job.JobType == "check" && !rep.DryRun
		}
		rep.Changes = append(rep.Changes, change)
	}
	g.addNotes(rep)
	rep.Summary = g.summary(rep)
	rep.Notes = slices.Concat(g.gaps[min(len(g.gaps), 1):], g.notes)
	return rep, nil
}

// readExamples reads again the results that are to be shown and were not kept.
func (g *gathering) readExamples(ctx context.Context, shown []*variant) error {
	for _, job := range g.jobs {
		var counters []string
		for _, v := range shown {
			if v.job == job && g.variants.examples[v.example()] == nil {
				counters = append(counters, strconv.FormatInt(v.counter, 10))
			}
		}
		if len(counters) == 0 {
			continue
		}
		again := search{filters: url.Values{"counter__in": {strings.Join(counters, ",")}}}
		_, err := g.rd.scan(ctx, job, again, func(e *record) { g.variants.examples[eventID{job.ID, e.Counter}] = e })
		if err != nil {
			return err
		}
	}
	return nil
}

var variations = map[difference]string{
	inOwnName: "only in each host's own name",
	inValues:  "in its values; the first host's are shown",
}

// change writes out a variant, scrubbed.
func (g *gathering) change(rules *scrub.Rules, v *variant) Change {
	job := v.job
	change := Change{
		HostCount: len(v.hosts), Hosts: append([]string{v.host}, without(v.hosts, []string{v.host})...),
		Varies: variations[v.differs],
	}
	e := cmp.Or(g.variants.examples[v.example()], &record{})
	change.Task = job.short(e.task(), 150)
	change.Module = job.short(moduleOf(e), 60)
	change.Source = job.short(e.source(), 150)
	result := gjson.ParseBytes(e.Data.Result)
	parts := alterations(result, job.DiffMode)
	if !result.Exists() || v.part >= len(parts) {
		change.NoDiff = "its result could not be read"
		return change
	}
	a := parts[v.part]
	change.Path = job.short(a.path, 200)
	if v.differs == identical && len(v.hosts) > 1 && withoutHost(a.path, v.host) != a.path {
		change.Varies = variations[inOwnName]
	}
	if a.path == "" {
		change.Item = job.item(result)
	}
	known := runlog.Known(rules, job.log.Detail)
	change.Diff = a.file.Unified(rules, known) + diff.Prepared(a.prepared, rules, known)
	change.Detail = job.short(a.detail, 600)
	change.NoDiff = a.noDiff
	change.Failed = e.failed()
	change.ReallyRan = job.JobType == "check" && reallyRan(result)
	return change
}

var maskGoes = regexp.MustCompile(`(?m)^-.*` + regexp.QuoteMeta(scrub.Mask))

func (g *gathering) addNotes(rep *ChangeReport) {
	if g.dryRuns() > 0 && len(g.failed) > 0 {
		failed := slices.Sorted(maps.Keys(g.failed))
		if g.selection.Host == "" || g.failed[g.selection.Host] {
			rep.Unchecked = slices.Insert(rep.Unchecked, 0, Mention{
				Task: "all later tasks", HostCount: len(failed), Hosts: failed, Why: "the host failed or could not be reached",
			})
			rep.UncheckedCount++
		}
	}
	if slices.ContainsFunc(rep.Changes, func(c Change) bool { return c.ReallyRan }) {
		g.note("A task marked really_ran has check_mode: false, and was carried out even in this dry run.")
	}
	if len(g.conditional) > 0 {
		var names []string
		for _, task := range fit.Items(g.conditional.list(), 5, fit.Head) {
			names = append(names, strconv.Quote(fit.Phrase(task.Task, 60)))
		}
		g.note(fmt.Sprintf("A false condition skipped %s, such as %s. "+
			"Where it rests on the mode, or on an unchecked task's result, a real run may differ.",
			headline.Count(len(g.conditional), "task"), strings.Join(names, ", ")))
	}
	if slices.ContainsFunc(rep.Changes, func(c Change) bool { return maskGoes.MatchString(c.Diff) }) {
		g.note("A masked line that is marked - and + has changed, though both look alike.")
	}
}

func (g *gathering) summary(rep *ChangeReport) string {
	subject, did, didNothing := "This run", "changed", "reported no change"
	switch dry := g.dryRuns(); {
	case len(g.jobs) == 0:
		return sentences(append([]string{"This workflow has run no job, so there are no changes to show."}, g.gaps...)...)
	case g.selection.Host != "" && len(g.hosts) > 0 && !g.hosts[g.selection.Host] && len(g.tasks) == 0:
		const absent = "No host of exactly that name is in this run's recap, so the run says nothing about it."
		return sentences(append([]string{absent}, fit.Items(g.gaps, 1, fit.Head)...)...)
	case rep.DryRun:
		subject, did, didNothing = "This dry run", "would change", "found nothing to change in what it could check"
	case dry > 0:
		subject = fmt.Sprintf("This workflow, in which %d of %d jobs were dry runs,", dry, len(g.jobs))
		did = "changed or would change"
	}
	finding := didNothing
	if changed := len(g.variants.names); changed > 0 {
		where := headline.Count(changed, "host")
		if len(g.hosts) > changed && g.selection.Host == "" {
			where = fmt.Sprintf("%d of %d hosts", changed, len(g.hosts))
		}
		finding = fmt.Sprintf("%s %s in %s", did, where, headline.Count(len(g.tasks), "task"))
	}
	if !g.selection.whole() {
		finding += ", counting only the task or host of exactly that name"
	}
	clauses := []string{subject + " " + finding}
	if len(g.unchecked) > 0 || g.partlyRead {
		count := headline.Count(len(g.unchecked), "task")
		if g.partlyRead {
			count = "at least " + count
		}
		clauses = append(clauses, count+" could not be checked")
	}
	if len(g.conditional) > 0 {
		clauses = append(clauses, "a condition skipped "+headline.Count(len(g.conditional), "task"))
	}
	if len(g.forced) > 0 {
		clauses = append(clauses, headline.Count(len(g.forced), "task")+" really ran (check_mode: false)")
	}
	if len(g.hidden) > 0 {
		clauses = append(clauses, "no_log hides the changes of "+headline.Count(len(g.hidden), "task"))
	}
	if len(g.handlers) > 0 && rep.DryRun {
		clauses = append(clauses, headline.Count(len(g.handlers), "handler")+" would fire")
	} else if len(g.handlers) > 0 {
		clauses = append(clauses, "it notified "+headline.Count(len(g.handlers), "handler"))
	}
	if slices.ContainsFunc(g.jobs, func(job *run) bool { return !job.DiffMode }) && len(g.tasks) > 0 {
		clauses = append(clauses, "diffs were off (diff_mode), so it does not show what changes inside files")
	}
	return sentences(append([]string{strings.Join(clauses, "; ") + "."}, fit.Items(g.gaps, 1, fit.Head)...)...)
}
