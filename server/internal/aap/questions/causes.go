package questions

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/runs"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
)

const (
	// requestsPerRun is the most that one diagnosis may take. Most take two.
	requestsPerRun = 8
	runsAtOnce     = 8
)

// strike is one reason for which one run failed.
type strike struct {
	runs.Failure
	run    run
	common string // Failure.Common
}

// cause is the strikes that have one reason, newest first.
type cause struct {
	strikes   []strike
	recurring bool
	fixedBy   int64 // the run that showed it to be mended
}

// findCauses diagnoses as many failed runs as it may, and gives the most widespread cause first.
func (rd *reader) findCauses(ctx context.Context, ended []run) []*cause {
	failed := where(ended, run.failed)
	// A workflow fails of what its step failed of, and that step is counted already.
	explained := map[int64]bool{}
	for _, r := range failed {
		explained[r.Summary.Workflow.ID] = true
	}
	failed = where(failed, func(r run) bool { return !explained[r.ID] })

	strikes, unread := rd.diagnose(ctx, inTurns(failed), causeRequests)
	if len(unread) > 0 {
		names := each(byTemplate(unread), func(runs []run) string { return rd.short(runs[0].Name, 60) })
		rd.note("%d of %d failed runs were not examined, so causes and hosts are undercounted. They are of %s. "+
			"Give a template or a shorter period, or call diagnose_job on one such as %d.",
			len(unread), len(failed), strings.Join(some(names, 4), ", "), unread[0].ID)
	}
	slices.SortStableFunc(strikes, func(a, b strike) int { return cmp.Compare(b.run.ID, a.run.ID) })
	causes := groupByCause(strikes)
	slices.SortStableFunc(causes, func(a, b *cause) int { return b.spread() - a.spread() })
	return causes
}

// inTurns orders runs so that every template's newest comes before any template's second.
func inTurns(all []run) (ordered []run) {
	for groups := byTemplate(all); len(groups) > 0; {
		for i, runs := range groups {
			ordered = append(ordered, runs[0])
			groups[i] = runs[1:]
		}
		groups = where(groups, func(runs []run) bool { return len(runs) > 0 })
	}
	return ordered
}

// diagnose explains runs in order, while its requests and the time last.
func (rd *reader) diagnose(ctx context.Context, failed []run, requests int) (strikes []strike, unread []run) {
	var partly []string
	for len(failed) > 0 && requests >= requestsPerRun && ctx.Err() == nil {
		batch := failed[:min(len(failed), requests/requestsPerRun, runsAtOnce)]
		failed = failed[len(batch):]
		found := make([][]runs.Failure, len(batch))
		spent := make([]int, len(batch))
		lookup.SideBySide(len(batch), func(i int) {
			limited, used := api.WithAllowance(ctx, requestsPerRun)
			found[i] = rd.failures(limited, batch[i])
			spent[i] = used()
		})
		for i, r := range batch {
			requests -= max(spent[i], 1)
			if found[i] == nil {
				unread = append(unread, r)
			}
			if spent[i] == requestsPerRun {
				partly = append(partly, digits(r.ID))
			}
			for _, failure := range found[i] {
				strikes = append(strikes, strike{failure, r, failure.Common()})
			}
		}
	}
	if len(partly) > 0 {
		rd.note("The runs %v have too many failures to read here; diagnose_job reads them all.", some(partly, 10))
	}
	return strikes, append(unread, failed...)
}

// failures has at least one, or is nil if the run cannot be read.
func (rd *reader) failures(ctx context.Context, r run) []runs.Failure {
	report, err := runs.Cause(ctx, rd.session, r.Type, r.ID)
	switch {
	case err != nil || ctx.Err() != nil:
		return nil
	case len(report.Failures) == 0: // no host is to blame
		return []runs.Failure{{Message: report.Cause}}
	}
	return report.Failures
}

var (
	number = regexp.MustCompile(`\d+`)
	// vague matches the messages that mean nothing without their task.
	vague = regexp.MustCompile(`(?i)^(\S*$|assertion failed$|non-zero return|it gave the|` +
		`the command exited|failed as requested|the task|the recap|one or more items|module failure|it failed|` +
		`it was stopped)`)
)

// marks are what a strike may share with another. Those that share any have one cause.
func (s strike) marks() []string {
	marks := []string{"task\x00" + s.Task + "\x00" + number.ReplaceAllString(s.common, "#")}
	if !s.NoLog && !vague.MatchString(s.common) {
		marks = append(marks, "text\x00"+s.common)
	}
	if s.Unreachable { // one dead host gives several messages
		marks = append(marks, "down\x00"+strings.Join(s.Hosts, "\x00"))
	}
	return marks
}

func groupByCause(strikes []strike) (causes []*cause) {
	byMark := map[string]*cause{}
	for _, s := range strikes {
		marks := s.marks()
		c := cmp.Or(each(marks, func(mark string) *cause { return byMark[mark] })...)
		if c == nil {
			c = &cause{}
			causes = append(causes, c)
		}
		c.strikes = append(c.strikes, s)
		for _, mark := range marks {
			byMark[mark] = cmp.Or(byMark[mark], c)
		}
	}
	return causes
}

// spread counts each host that it struck in each run.
func (c *cause) spread() (n int) {
	for _, s := range c.strikes {
		n += max(len(s.Hosts), 1)
	}
	return n
}

func (c *cause) runs() []run {
	return newestFirst(each(c.strikes, func(s strike) run { return s.run }))
}

// causeRow is a cause as the answer shows it.
type causeRow struct {
	Message     string   `json:"message"`
	Varies      bool     `json:"message_varies,omitempty"`
	Task        string   `json:"task,omitempty"`
	Unreachable bool     `json:"unreachable,omitempty"`
	Trend       string   `json:"trend"`
	FixedBy     int64    `json:"fixed_by,omitempty"`
	RunCount    int      `json:"run_count"`
	Runs        []int64  `json:"runs"`
	Templates   []string `json:"templates"`
	Hosts       []string `json:"hosts,omitempty"`
	Last        string   `json:"last"`
}

func (rd *reader) causeRow(c *cause) causeRow {
	latest, struck := c.strikes[0], c.runs()
	row := causeRow{
		Message: strings.Join(strings.Fields(latest.Message), " "), Task: latest.Task, Unreachable: latest.Unreachable,
		Trend: c.trend(), FixedBy: c.fixedBy, Last: stamp(latest.run.Finished),
		RunCount: len(struck), Runs: each(struck, func(r run) int64 { return r.ID }),
		Templates: each(byTemplate(struck), func(runs []run) string { return rd.name(runs[0].Name) }),
	}
	hosts := map[string]bool{}
	for _, s := range c.strikes {
		row.Varies = row.Varies || s.common != latest.common
		for _, host := range s.Hosts {
			hosts[host] = true
		}
	}
	row.Hosts = slices.Sorted(maps.Keys(hosts))
	return row
}

func (c causeRow) cut(size int) causeRow {
	few := min(size/3+1, 20)
	c.Message = fit.Phrase(c.Message, width(size))
	c.Runs = fit.Items(c.Runs, few, fit.Head)
	c.Templates = some(c.Templates, few)
	c.Hosts = some(c.Hosts, few)
	return c
}

// failingHost is one that failed in several launches.
type failingHost struct {
	Host      string   `json:"host"`
	Failures  int      `json:"failures"`
	Runs      []int64  `json:"runs"` // the newest
	Templates []string `json:"templates"`
}

func (rd *reader) failingHosts(causes []*cause) (rows []failingHost) {
	type host struct {
		name      string
		inventory int64
	}
	struck := map[host][]run{}
	for _, c := range causes {
		for _, s := range c.strikes {
			for _, name := range s.Hosts {
				// A sync's localhost is no host of an inventory, and a delegate's trouble is not its hosts'.
				if (name != "localhost" || s.run.hasHosts()) && (s.Delegate == "" || !s.Unreachable) {
					key := host{name, s.run.Inventory}
					struck[key] = append(struck[key], s.run)
				}
			}
		}
	}
	for key, failed := range struck {
		failed = newestFirst(failed)
		if len(failed) > 1 {
			rows = append(rows, failingHost{
				Host: key.name, Failures: len(failed),
				Runs:      each(fit.Items(failed, 5, fit.Head), func(r run) int64 { return r.ID }),
				Templates: some(each(byTemplate(failed), func(runs []run) string { return rd.name(runs[0].Name) }), 3),
			})
		}
	}
	slices.SortFunc(rows, func(a, b failingHost) int {
		return cmp.Or(b.Failures-a.Failures, cmp.Compare(a.Host, b.Host), cmp.Compare(a.Runs[0], b.Runs[0]))
	})
	return rows
}
