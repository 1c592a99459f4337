package guard

import (
	"fmt"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// These bound a record, so that a few calls cannot push the history out of the log.
const (
	maxAudited      = 100_000 // the arguments, and each of the two halves of the preview
	maxBrief        = 2_000   // the arguments, and the preview, of a call that changed nothing
	maxAuditedName  = 100
	maxAuditedError = 500
)

// The values of activity.Record.DecidedBy, beside the name of a user's rule.
const (
	byWindow        = "window"
	byGrant         = "grant"
	byElicitation   = "elicitation"
	byConfirmToken  = tool.ConfirmToken
	byClientDecline = "client-decline"
	byClientCancel  = "client-cancel"
	byHangUp        = "hang-up"
	bySwitchOff     = "switch-off"
	byStop          = "stop"
	byTimeout       = "timeout"
	byQuit          = "quit"
	byFault         = "fault"
	byCheck         = "wider-than-shown"
)

func (r *run) decided(decision, by string) {
	r.record.Decision = decision
	r.record.DecidedBy = by
}

// show notes what the window is asked, and records its preview masked.
func (r *run) show(request approval.Request) {
	r.shown = request
	r.recordedWhole = false
	r.recordArguments() // the preview may have found more secrets
	if r.isUndo {
		request.Preview.Changes = nil
		request.Preview.Sends = ""
	}
	r.record.Preview = recordPreview(request.Preview, r.recordMask())
	r.describe(r.record.Preview.Title, r.record.Preview.Target)
}

// brief cuts a record down, for a call that a client can repeat at no cost.
func brief(record activity.Record) activity.Record {
	if len(record.Arguments) > maxBrief {
		record.Arguments = fit.JSON(record.Arguments, maxBrief)
	}
	if p := record.Preview; p != nil && len(scrub.Marshal(p)) > maxBrief {
		record.Preview = &approval.Preview{
			Title: p.Title, Target: fit.Text(p.Target, maxBrief), Instance: p.Instance,
			Unknown: []string{previewCut},
		}
	}
	return record
}

// recordWaiting leaves a trace of a question, in case the program is killed before its answer.
func (r *run) recordWaiting() error {
	record := brief(r.record)
	record.Decision = activity.Pending
	record.DecidedBy = ""
	return r.guard.recordFirst(record)
}

// recordSending records a write that is about to go out. Only the first after a question
// has the arguments and the preview, or a plan of many steps would fill the log.
func (r *run) recordSending(title, target string) error {
	record := r.record
	record.Outcome = activity.Sending
	if r.recordedWhole {
		record.Arguments = nil
		record.Preview = &approval.Preview{Title: title, Target: target, Instance: record.Instance}
	}
	r.recordedWhole = true
	return r.guard.recordFirst(record)
}

// recordFirst records a step of a write, which must not be taken if that fails.
func (g *Guard) recordFirst(record activity.Record) error {
	if err := g.Audit(record); err != nil {
		return fmt.Errorf("a write must be recorded first, and the audit log cannot be written: %w", err)
	}
	return nil
}

// recordEnd writes a call's last record. It is whole only if a write was sent, or a person had time to look at it.
func (r *run) recordEnd() {
	if r.record.Arguments == nil && r.call.Args != nil {
		r.recordArguments()
	}
	record := r.record
	if r.call.Unknown {
		record.Tool = fmt.Sprintf("%.*s", maxAuditedName, r.recordMask().text(r.call.Name))
	}
	sent := record.Outcome != activity.NotRun && record.Risk != approval.Read.String()
	seen := record.Preview != nil && record.Decision != "" && record.DecidedBy != byHangUp
	if !sent && !seen {
		record = brief(record)
	}
	r.guard.audit(record)
}

// audit records what can no longer be refused. Whoever supplies Options.Audit reports its failure.
func (g *Guard) audit(record activity.Record) { _ = g.Audit(record) }
