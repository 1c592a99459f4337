package guard

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const (
	cancelTime = 10 * time.Second
	cancelTool = "cancel_run" // what the audit log calls our own cancel

	maxDifferences    = 20
	maxDifferenceText = 400
)

// check acts on what a write came to. It cancels a run that is wider than was shown, and
// puts each difference in the record and the result. The Unexpected that it returns is masked.
func (r *run) check(ctx context.Context, outcome tool.Outcome) tool.Outcome {
	if len(outcome.Unexpected) == 0 {
		return outcome
	}
	found := outcome.Unexpected
	if extra := len(found) - maxDifferences; extra > 0 {
		found = append(slices.Clone(found[:maxDifferences]), fmt.Sprintf("There are %d more differences.", extra))
	}
	if outcome.Cancel != nil {
		found = slices.Insert(found, 0, r.cancelRun(ctx, outcome.Cancel))
	}

	mask := r.recordMask()
	outcome.Unexpected = nil
	for _, sentence := range found {
		outcome.Unexpected = append(outcome.Unexpected, fit.Text(mask.text(sentence), maxDifferenceText))
	}
	r.record.Unexpected = append(r.record.Unexpected, outcome.Unexpected...)
	if outcome.Err != nil {
		outcome.Err = fmt.Errorf("%w. Also unexpected: %s", outcome.Err, strings.Join(outcome.Unexpected, " "))
	}
	outcome.Result = withUnexpected(outcome.Result, outcome.Unexpected)
	return outcome
}

// cancelRun sends the one write that is never asked about, and says how that went.
// It only takes back what we have just started, so neither a switch, nor the end
// of the call, nor a log that cannot be written holds it up.
func (r *run) cancelRun(ctx context.Context, cancel *tool.Step) string {
	ctx, done := context.WithTimeout(context.WithoutCancel(ctx), cancelTime)
	defer done()
	record := activity.Record{
		ID: rand.Text(), Time: time.Now(), Client: r.record.Client,
		Service: r.record.Service, Instance: r.record.Instance, InstanceName: r.record.InstanceName,
		Tool: cancelTool, Arguments: cancel.Request, Risk: approval.Write.String(),
		Decision: activity.Allowed, DecidedBy: byCheck, Outcome: activity.Sending, Change: r.record.Change,
	}
	r.guard.audit(record)

	outcome := cancel.Send(ctx, nil)
	report := "The run was wider than shown, so aap-mcp has canceled it. Its first tasks may have run."
	record.Outcome = activity.OK
	record.Status = outcome.Result.Status
	if outcome.Status != tool.Done {
		record.Outcome = activity.Failed
		record.Error = fmt.Sprintf("%.*s", maxAuditedError, r.recordMask().text(fmt.Sprint(outcome.Err)))
		report = "The run is wider than shown, and aap-mcp COULD NOT CANCEL it. Tell the user now: " + record.Error
	}
	record.Duration = time.Since(record.Time)
	r.guard.audit(record)
	return report
}

// withUnexpected puts the differences first in a result, where no cut takes them.
func withUnexpected(result tool.Result, differences []string) tool.Result {
	member := fmt.Sprintf(`"unexpected":%s`, scrub.Marshal(differences))
	if result.Text != "" {
		result.Text = "{" + member + "}\n" + result.Text
	}
	data := gjson.ParseBytes(result.Data)
	switch {
	case !data.Exists(), data.IsObject() && len(data.Map()) == 0:
		result.Data = fmt.Appendf(nil, "{%s}", member)
	case data.IsObject() && !result.Document:
		result.Data = fmt.Appendf(nil, "{%s,%s", member, data.Raw[len("{"):])
	default:
		result.Data = fmt.Appendf(nil, "{%s,%q:%s}", member, tool.WrappedResult, data.Raw)
	}
	result.Document = false
	return result
}
