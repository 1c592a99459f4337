package runs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/runlog"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/watch"
)

// storingTime is how long after its end a run still counts as running, while AAP stores its last events.
const storingTime = 30 * time.Second

// Source follows the runs of an instance. A key is a kind and an id, as in "job/12".
type Source struct{ Instance *api.Instance }

// Key implements watch.Source.
func (Source) Key(run tool.Ref, _ []tool.Ref) string {
	return strings.TrimSuffix(run.Kind, "s") + "/" + run.ID
}

func (s Source) open(ctx context.Context, token, key string) (*reader, *run, error) {
	kind, number, _ := strings.Cut(key, "/")
	id, err := strconv.ParseInt(number, 10, 64)
	if err != nil {
		return nil, nil, fmt.Errorf("%.40q is not the id of a run", number)
	}
	rd := newReader(s.Instance.As(token))
	r, err := rd.get(ctx, kind, id)
	return rd, r, err
}

// lifetime is when a run was made, began and ended.
type lifetime struct{ Created, Started, Finished time.Time }

// Look implements watch.Source.
func (s Source) Look(ctx context.Context, token, key string, detail bool) (watch.Sighting, error) {
	rd, r, err := s.open(ctx, token, key)
	if err != nil {
		return watch.Sighting{}, err
	}
	seen := s.sighting(ctx, r, r.log.Detail)
	if r.arriving() && r.readAt.Sub(seen.Ended) < storingTime {
		seen.State = watch.Running
	}
	if detail && r.Status == "running" {
		rd.addProgress(ctx, r, &seen)
	}
	return seen, nil
}

func (s Source) sighting(ctx context.Context, r *run, detail []byte) watch.Sighting {
	var times lifetime
	_ = json.Unmarshal(detail, &times) // a time that cannot be read is not shown
	dryRun := r.JobType == "check" && r.hasHosts()
	seen := watch.Sighting{
		Key: fmt.Sprintf("%s/%d", r.Type, r.ID), Name: r.oneLine(r.Name), Number: fmt.Sprintf("%s %d", r.noun(), r.ID),
		Link: runlog.Link(ctx, s.Instance, r.Type, r.ID), DryRun: dryRun,
		State: watch.Failed, Started: cmp.Or(times.Started, times.Created), Ended: times.Finished,
		Hosts:      hostCounts(r.HostCounts, dryRun),
		CancelTool: "controller." + r.Type + "s_cancel_create", CancelArguments: fmt.Sprintf(`{"id":%d}`, r.ID),
	}
	switch {
	case r.Status == "running":
		seen.State = watch.Running
	case model.IsActive(r.Status):
		seen.State = watch.Waiting
	case r.Status == "successful":
		seen.State = watch.Succeeded
	case r.Status == "canceled":
		seen.State = watch.Canceled
	}
	return seen
}

// oneLine is a name for a row of the window, which has no room for a note of what was cut.
func (r *run) oneLine(name string) string { return fit.Phrase(r.secrets.Text(name), 150) }

// hostCounts puts AAP's counts in words. AAP counts each host once, under the worst that befell it.
func hostCounts(counts map[string]int, dryRun bool) string {
	changed := "changed"
	if dryRun {
		changed = "would change"
	}
	var parts []string
	total := 0
	for _, count := range [][2]string{
		{"failures", "failed"}, {"dark", "unreachable"}, {"changed", changed}, {"ok", "ok"}, {"skipped", "skipped"},
	} {
		if n := counts[count[0]]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, count[1]))
			total += n
		}
	}
	if total == 0 {
		return ""
	}
	return headline.Count(total, "host") + ": " + strings.Join(parts, ", ")
}

// addProgress finds the task of a running run, and counts hosts by its events, since AAP's own counts
// come only at the end. What cannot be read is left out.
func (rd *reader) addProgress(ctx context.Context, r *run, seen *watch.Sighting) {
	if rd.heldByApproval(ctx, r) {
		seen.State = watch.Waiting
		seen.Task = "an approval in AAP"
		return
	}
	if r.Type != "job" {
		now, _ := rd.activity(ctx, r, false)
		seen.Task = now.Task
		return
	}
	start, _ := rd.newest(ctx, r, taskStarted)
	if start == nil {
		return
	}
	seen.Task = r.oneLine(start.task())
	count := func(s search) int {
		s.size = 1
		covered, _ := rd.scan(ctx, r, s, func(*record) {})
		return covered.total
	}
	var parts []string
	if n := count(search{kinds: []string{hostStarted}, after: start.Counter}); n > 0 {
		parts = append(parts, headline.Count(n, "host")+" at this task")
	}
	if n := count(search{kinds: []string{taskFailed, unreachable}, filters: url.Values{"failed": {"true"}}}); n > 0 {
		parts = append(parts, headline.Count(n, "failure")+" so far")
	}
	seen.Hosts = strings.Join(parts, ", ")
}

// Explain implements watch.Source.
func (s Source) Explain(ctx context.Context, token, key string) (watch.Finding, error) {
	rd, r, err := s.open(ctx, token, key)
	if err != nil {
		return watch.Finding{}, err
	}
	if r.Status == "successful" && (r.hasHosts() || r.Type == "workflow_job") {
		changes, err := rd.changes(ctx, r, forWindow)
		if err != nil {
			return watch.Finding{}, err
		}
		return finding(ctx, token, changes.Summary, strings.TrimPrefix(changes.Text(), changes.Summary)), nil
	}
	report, err := rd.diagnose(ctx, r)
	if err != nil {
		return watch.Finding{}, err
	}
	found := finding(ctx, token, report.Cause, report.text())
	found.Advice = report.remedy
	return found, nil
}

func finding(ctx context.Context, token, summary, text string) watch.Finding {
	mask := scrub.RulesOf(ctx).New(token)
	return watch.Finding{Summary: mask.Text(summary), Text: mask.Text(strings.TrimSpace(text))}
}

// text is a diagnosis for a person. It leaves out the cause, and the advice on which tool to call.
func (rep *Report) text() string {
	var blocks []string
	for _, failure := range rep.Failures {
		lines := []string{cmp.Or(failure.Task, "It") + " failed" + onHosts(failure.Hosts), failure.Source, failure.Message}
		blocks = append(blocks, strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n"))
	}
	var stopped []string
	for _, host := range rep.StoppedHosts {
		stopped = append(stopped, host.Host)
	}
	if len(stopped) > 0 {
		blocks = append(blocks, "It stopped half way"+onHosts(stopped))
	}
	if len(rep.UnreachedHosts) > 0 {
		blocks = append(blocks, "It never began"+onHosts(rep.UnreachedHosts))
	}
	if rep.ResumeLimit != "" {
		blocks = append(blocks, "To resume, use the limit "+rep.ResumeLimit)
	}
	blocks = slices.Concat(blocks, []string{rep.Output}, rep.Notes)
	return strings.Join(slices.DeleteFunc(blocks, func(block string) bool { return block == "" }), "\n\n")
}

// Recent implements watch.Source. It leaves out what another run or a schedule started.
func (s Source) Recent(ctx context.Context, token string) ([]watch.Sighting, error) {
	user, err := s.Instance.User(ctx, token)
	if err != nil {
		return nil, err
	}
	var page api.Page[json.RawMessage]
	query := url.Values{
		"created_by__username": {user.Name}, "launch_type__in": {"manual,relaunch"},
		"order_by": {"-id"}, "page_size": {"20"},
	}
	if err := s.Instance.As(token).Get(ctx, "unified_jobs/", query, &page); err != nil {
		return nil, err
	}
	var recent []watch.Sighting
	rules := scrub.RulesOf(ctx)
	for _, row := range page.Results {
		r := &run{secrets: rules.New(append(runlog.Known(rules, row), token)...)}
		if json.Unmarshal(row, r) != nil || !slices.Contains(kinds, r.Type) {
			return recent, errors.New("AAP's list of runs holds something else")
		}
		recent = append(recent, s.sighting(ctx, r, row))
	}
	return recent, nil
}
