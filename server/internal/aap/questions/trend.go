package questions

import (
	"context"
	"slices"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
)

const (
	// lookBack is how far before the period a cause is looked for.
	lookBack = 7 * day
	// proofsTried is how many later runs may together show that a template is mended.
	proofsTried = 2
)

func (c *cause) trend() string {
	switch {
	case c.fixedBy != 0:
		return "since fixed"
	case c.recurring:
		return "recurring"
	}
	return "new"
}

// markTrends finds out which causes have struck before, and which are mended.
func (rd *reader) markTrends(ctx context.Context, s scope, causes []*cause, ended []run) {
	for _, c := range causes {
		c.recurring = slices.ContainsFunc(byTemplate(c.runs()), func(runs []run) bool {
			return runs[0].launch() != runs[len(runs)-1].launch()
		})
	}
	together(
		func() { rd.markSeenBefore(ctx, s, where(causes, func(c *cause) bool { return !c.recurring })) },
		func() { rd.markFixed(ctx, causes, slices.Concat(rd.goodRunsAfter(ctx, s, causes), ended)) },
	)
}

// templatesOf gives the ids of the templates that causes struck, for a filter.
func templatesOf(causes []*cause) string {
	var ids []int64
	for _, c := range causes {
		for _, s := range c.strikes {
			if s.run.Template != 0 {
				ids = append(ids, s.run.Template)
			}
		}
	}
	return joined(ids)
}

// markSeenBefore compares causes with their templates' last failures before the period.
func (rd *reader) markSeenBefore(ctx context.Context, s scope, causes []*cause) {
	templates := templatesOf(causes)
	if templates == "" {
		return
	}
	earlier, _, err := list[run](ctx, rd, "unified_jobs/", filter(
		"unified_job_template__in", templates, "status__in", "failed,error", "order_by", "-id",
		"finished__lt", exact(s.since), "finished__gte", exact(s.since.Add(-lookBack)),
	), 1)
	if rd.missed("Earlier failures, which tell a new cause from a recurring one,", err) {
		return
	}
	strikes, unread := rd.diagnose(ctx, inTurns(earlier), earlierRequests)
	seen := map[string]bool{}
	for _, s := range strikes {
		for _, mark := range s.marks() {
			seen[mark] = true
		}
	}
	doubtful := false
	for _, c := range causes {
		for _, s := range c.strikes {
			c.recurring = c.recurring || slices.ContainsFunc(s.marks(), func(mark string) bool { return seen[mark] })
		}
		sameTemplate := func(r run) bool { return r.Template == c.strikes[0].run.Template }
		doubtful = doubtful || !c.recurring && slices.ContainsFunc(unread, sameTemplate)
	}
	if doubtful {
		rd.note("Not all failures of the week before were examined, so a cause marked new may have struck then.")
	}
}

// goodRunsAfter reads the successes since a period that is over.
func (rd *reader) goodRunsAfter(ctx context.Context, s scope, causes []*cause) []run {
	templates := templatesOf(causes)
	if templates == "" || rd.now.Sub(s.until) < time.Second {
		return nil
	}
	later, _, err := list[run](ctx, rd, "unified_jobs/", filter(
		"unified_job_template__in", templates, "status", "successful", "created__gt", exact(s.until), "order_by", "-id",
	), 1)
	rd.missed("Later runs, which tell what is fixed,", err)
	return later
}

// A trial asks whether later runs of one template passed where a cause had struck.
type trial struct {
	hosts  []string
	proofs []run
}

// trials has one for each template, or is nil if one of them has had no good run since.
func (c *cause) trials(known []run) (trials []trial) {
	for _, struck := range byTemplate(c.runs()) {
		last := struck[0]
		var t trial
		for _, s := range c.strikes {
			if s.run.series() == last.series() && last.Type == "job" {
				t.hosts = append(t.hosts, s.Hosts...)
			}
		}
		t.proofs = where(known, func(r run) bool { return r.couldMend(last) })
		if len(t.proofs) == 0 {
			return nil
		}
		t.proofs = fit.Items(t.proofs, proofsTried, fit.Head)
		trials = append(trials, t)
	}
	return trials
}

// couldMend reports a later success that ran all the tasks of a failed run, and ran them for real.
func (r run) couldMend(failed run) bool {
	return r.Status == "successful" && r.ID > failed.ID && r.Template != 0 && r.Template == failed.Template &&
		r.Type == failed.Type && r.Inventory == failed.Inventory && r.Slice == failed.Slice &&
		(!r.isDry() || failed.isDry()) && (r.Tags == "" || r.Tags == failed.Tags) &&
		(r.SkipTags == "" || r.SkipTags == failed.SkipTags)
}

// markFixed marks the causes after which every template has succeeded, on the very hosts that failed.
func (rd *reader) markFixed(ctx context.Context, causes []*cause, known []run) {
	trials := each(causes, func(c *cause) []trial { return c.trials(known) })
	var toRead []run
	for turn := range proofsTried {
		for _, t := range slices.Concat(trials...) {
			if len(t.hosts) > 0 && turn < len(t.proofs) && !slices.Contains(toRead, t.proofs[turn]) {
				toRead = append(toRead, t.proofs[turn])
			}
		}
	}
	passed := rd.passedHosts(ctx, fit.Items(toRead, fixRequests, fit.Head))

	unsure := false
	for i, c := range causes {
		for _, t := range trials[i] {
			mendedBy, sure := t.mendingRun(passed)
			unsure = unsure || !sure
			if mendedBy == 0 {
				c.fixedBy = 0
				break
			}
			c.fixedBy = max(c.fixedBy, mendedBy)
		}
	}
	if unsure {
		rd.note("Not all later runs were examined, so a cause that is not marked as fixed may be. describe_host has " +
			"a host's latest results.")
	}
}

// hostSet is the hosts on which a run passed.
type hostSet struct {
	names    map[string]bool
	complete bool
}

func (rd *reader) passedHosts(ctx context.Context, runs []run) map[int64]hostSet {
	sets := make([]hostSet, len(runs))
	lookup.SideBySide(len(runs), func(i int) {
		results, total, err := list[hostResult](ctx, rd, runs[i].path()+"job_host_summaries/", filter("order_by", "id"), 1)
		sets[i] = hostSet{names: map[string]bool{}, complete: err == nil && len(results) == total}
		for _, result := range results {
			sets[i].names[result.Host] = !result.Failed && result.OK > 0
		}
	})
	byRun := map[int64]hostSet{}
	for i, r := range runs {
		byRun[r.ID] = sets[i]
	}
	return byRun
}

// mendingRun gives the newest run that a pass of every host rests on, or 0.
func (t trial) mendingRun(passed map[int64]hostSet) (mendedBy int64, sure bool) {
	if len(t.hosts) == 0 {
		return t.proofs[0].ID, true
	}
	for _, host := range t.hosts {
		at := slices.IndexFunc(t.proofs, func(r run) bool { return passed[r.ID].names[host] })
		if at < 0 {
			return 0, !slices.ContainsFunc(t.proofs, func(r run) bool { return !passed[r.ID].complete })
		}
		mendedBy = max(mendedBy, t.proofs[at].ID)
	}
	return mendedBy, true
}
