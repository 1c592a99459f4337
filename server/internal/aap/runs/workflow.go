package runs

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
)

// generatedName matches the identifier of a node that nobody named.
var generatedName = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

type node struct {
	ID         int64   `json:"id"`
	Identifier string  `json:"identifier"`
	DoNotRun   bool    `json:"do_not_run"`
	OnFailure  []int64 `json:"failure_nodes"`
	Always     []int64 `json:"always_nodes"`
	Summary    struct {
		Job      Related `json:"job"`
		Template struct {
			Name string `json:"name"`
		} `json:"unified_job_template"`
	} `json:"summary_fields"`
}

func (n node) handled() bool { return len(n.OnFailure)+len(n.Always) > 0 }

func (n node) waitsForPerson() bool {
	return n.Summary.Job.Type == "workflow_approval" && model.IsActive(n.Summary.Job.Status)
}

func (n node) step(r *run) Related {
	s := n.Summary.Job
	s.Node = n.Identifier
	if s.Node == "" || generatedName.MatchString(s.Node) {
		s.Node = cmp.Or(n.Summary.Template.Name, s.Name, fmt.Sprint("node ", n.ID))
	}
	s.Node, s.Name = r.short(s.Node, 80), r.short(s.Name, 80)
	return s
}

func (rd *reader) nodes(ctx context.Context, r *run) (nodes []node, err error) {
	for number := 1; ; number++ {
		var page api.Page[node]
		query := url.Values{"order_by": {"id"}, "page_size": {strconv.Itoa(pageSize)}, "page": {strconv.Itoa(number)}}
		if err := rd.Get(ctx, r.path()+"workflow_nodes/", query, &page); err != nil {
			return nil, err
		}
		nodes = append(nodes, page.Results...)
		if page.Next == "" || len(page.Results) == 0 || len(nodes) >= page.Count {
			return nodes, nil
		}
	}
}

func (rd *reader) explainWorkflow(ctx context.Context, rep *Report, r *run) error {
	nodes, err := rd.nodes(ctx, r)
	if err != nil {
		return err
	}
	var waiting, fatal, handled []node
	var others []Related
	for _, n := range nodes {
		switch job := n.Summary.Job; {
		case job.ID == 0 && (n.DoNotRun || !model.IsActive(r.Status)):
			rep.NotRun = append(rep.NotRun, n.step(r).Node)
		case job.ID == 0:
		case n.waitsForPerson() || job.Type == "workflow_job" && model.IsActive(job.Status):
			waiting = append(waiting, n)
		case broke(job.Status) && n.handled():
			handled = append(handled, n)
		case broke(job.Status):
			fatal = append(fatal, n)
		default:
			others = append(others, n.step(r))
		}
	}

	rep.hollow = r.Status == "successful" && len(handled) > 0
	told := []string{workflowOutcome(r, len(waiting)+len(fatal), len(others))}
	if rep.hollow {
		told[0] = "AAP counts it as successful, but only because a failure path ran: " +
			"the work of the node that failed was not done."
	} else if r.Status == "successful" {
		rd.findIdleJobs(ctx, rep, r, others)
		told[0] = cmp.Or(rep.Cause, told[0])
	}
	skipped := 0
	for i, n := range slices.Concat(waiting, fatal, handled) {
		s := n.step(r)
		if rd.followed >= maxFollowed && i > 0 {
			skipped++
			rep.Related = append(rep.Related, s)
			continue
		}
		what := "failed and has no failure path"
		switch {
		case model.IsActive(s.Status):
			what = "is not finished"
		case s.Status == "canceled":
			what = "was canceled"
		case n.handled():
			what = "failed, and its failure path" + names(r, nodes, slices.Concat(n.OnFailure, n.Always)) + " took over"
		}
		cause := rd.follow(ctx, rep, s)
		if i < 2 {
			told = append(told, fmt.Sprintf("Node %q (run %d) %s. %s", s.Node, s.ID, what, cause))
		}
	}
	if skipped > 0 {
		rep.Notes = append(rep.Notes, fmt.Sprintf("Of this workflow's nodes, %d are not examined, "+
			"nor are their hosts counted. Call diagnose_job with their runs' ids.", skipped))
	}
	rep.Related = append(rep.Related, others...)
	rep.Cause = sentences(told...)
	switch {
	case model.IsActive(r.Status) && len(waiting) == 0:
		rep.Next = "Call wait_for_job."
	case r.Status == "successful" && len(handled) > 0:
		rep.Next = sentences(rep.remedy, fmt.Sprintf("Fix what made run %d fail, and check what the failure path did, "+
			"before you launch the workflow again.", handled[0].Summary.Job.ID))
	case r.Status == "failed" && len(fatal) > 0 && fatal[0].Summary.Job.Type != "workflow_approval":
		rep.Next = sentences(cmp.Or(rep.remedy, "Fix the cause."),
			"Then relaunch the workflow, which starts again from its first node.",
			fmt.Sprintf("job_output with id %d has the log.", fatal[0].Summary.Job.ID))
	}
	rep.resumeWorkflow(r, skipped == 0)
	return nil
}

// findIdleJobs looks among a successful workflow's jobs for those whose plays matched no host.
func (rd *reader) findIdleJobs(ctx context.Context, rep *Report, r *run, steps []Related) {
	var idle []string
	for _, s := range steps {
		if s.Type != "job" || rd.followed >= maxFollowed {
			continue
		}
		rd.followed++
		job := &run{ID: s.ID, Type: s.Type, secrets: r.secrets}
		var course outline
		_, err := rd.scan(ctx, job, search{kinds: []string{noneMatched}}, func(e *record) { course.add(job, e) })
		if err == nil && len(course.unmatched) > 0 {
			idle = append(idle, fmt.Sprintf("In node %q (run %d), %s.", s.Node, s.ID, course.undone()))
		}
	}
	// It is usual for a limit to leave some slices without a host.
	if len(idle) > 0 && (!r.Sliced || len(idle) == len(steps)) {
		rep.hollow = true
		rep.Cause = "AAP counts it as successful. " + sentences(fit.Items(idle, 2, fit.Head)...)
	}
}

func workflowOutcome(r *run, explained, others int) string {
	switch {
	case model.IsActive(r.Status):
		return "It has not failed: it is still running."
	case r.Status == "successful" && r.Sliced:
		return fmt.Sprintf("It succeeded, in %s.", headline.Count(others, "slice"))
	case r.Status == "successful":
		return "It succeeded."
	case r.Status == "canceled":
		return "It was canceled."
	case explained == 0:
		return strings.TrimSpace("It failed, though no node's run is to blame; " +
			"a node's template may be deleted or unable to start. " + r.short(r.Explanation, 300))
	}
	return ""
}

// names lists the nodes with these ids, after a space.
func names(r *run, nodes []node, ids []int64) string {
	var found []string
	for _, n := range nodes {
		if slices.Contains(ids, n.ID) && len(found) < 3 {
			found = append(found, " "+strconv.Quote(n.step(r).Node))
		}
	}
	return strings.Join(found, ",")
}
