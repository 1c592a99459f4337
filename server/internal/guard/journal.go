package guard

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/journal"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// maxLine bounds a title or the like, in the journal and in the list of changes.
const maxLine = 300

// prepare takes a write's snapshot, and puts the write in the journal and the audit log.
// The journal comes first, so that a line "sending" is not left for a write that it refused.
func (r *run) prepare(ctx context.Context, w write) (journal.Step, error) {
	if err := r.mayGoOn(ctx); err != nil {
		return journal.Step{}, err
	}
	snapshot := r.snapshot(ctx, w.step)
	if err := r.mayGoOn(ctx); err != nil {
		return journal.Step{}, err
	}
	promised := w.shown.Undo.Extent == approval.Fully || w.shown.Undo.Extent == approval.Partly
	if promised && w.step.Keep != nil && snapshot.Undo.Extent == approval.NotAtAll {
		return journal.Step{}, errNoSnapshot
	}

	mask := r.recordMask()
	entry := journal.Step{
		Tool: w.tool, Title: mask.line(cmp.Or(w.shown.Title, w.step.Prompt)), Target: mask.line(targetOf(w)),
		Status: tool.Unknown, Undo: approval.Undo{Extent: snapshot.Undo.Extent}, Touches: w.step.Touches,
		Before: snapshot.Before,
	}
	if json.Valid(w.step.Request) {
		entry.Request = w.step.Request
	}
	for _, lost := range snapshot.Undo.Lost {
		entry.Undo.Lost = append(entry.Undo.Lost, mask.line(lost))
	}
	if err := r.journalSending(entry); err != nil {
		return journal.Step{}, fmt.Errorf("a write must be in the journal first: %w", err)
	}
	entry.Request = nil // the journal has them now
	entry.Before = nil
	if err := r.recordSending(entry.Title, entry.Target); err != nil {
		r.journalOutcome(entry, tool.Outcome{Status: tool.NotSent, Err: err})
		return journal.Step{}, err
	}
	return entry, nil
}

func (r *run) snapshot(ctx context.Context, step *tool.Step) tool.Snapshot {
	if step.Keep == nil {
		return tool.Snapshot{Undo: approval.Undo{Extent: approval.NotAtAll}}
	}
	ctx, cancel := context.WithTimeout(ctx, stepTime)
	defer cancel()
	return step.Keep(tool.WithHide(rest.ReadOnly(ctx), func(secret string) { r.unrecordable.add(secret) }))
}

func targetOf(w write) string {
	if w.shown.Target == "" && len(w.step.Touches) > 0 {
		return w.step.Touches[0].Name
	}
	return w.shown.Target
}

func (r *run) journalSending(entry journal.Step) error {
	if !r.tally.begun {
		if err := r.guard.Journal.Begin(r.journalChange()); err != nil {
			return err
		}
		r.tally.begun = true
	}
	if err := r.guard.Journal.SetStep(r.change.id, r.tally.tried, entry); err != nil {
		return err
	}
	r.tally.tried++
	return nil
}

func (r *run) journalChange() journal.Change {
	r.guard.mu.Lock()
	listed := r.change.listed
	r.guard.mu.Unlock()
	summary := strings.TrimSuffix(listed.Title+": "+listed.Target, ": ")
	if shown := r.record.Preview; shown != nil && shown.Headline != "" {
		summary = shown.Headline
		if shown.TargetLabel != "" && r.tally.undoes == "" { // a plan's headline leaves out what it is for
			summary += fmt.Sprintf(" (%q)", shown.Target)
		}
	}
	return journal.Change{
		ID: r.change.id, Time: wallClock(), Owner: r.call.CallerID, Client: r.call.Caller,
		Service: r.call.Service, Instance: r.target.Instance.ID, InstanceName: r.target.Instance.Label,
		Address: r.target.Address, User: r.target.User, Credential: journal.Fingerprint(r.target.Token),
		Tool: r.target.Tool.ConfigName(), Summary: r.maskedLine(cmp.Or(summary, r.call.Name)),
		Planned: r.tally.planned, Undoes: r.tally.undoes, Needs: r.needs(),
	}
}

// needs are the call's tool, and those that it stands for.
func (r *run) needs() []string {
	t := r.target.Tool
	if t.Needs == nil {
		return append(r.tally.needs, t.ConfigName())
	}
	return append(t.Needs(r.call.Args), t.ConfigName())
}

// journalOutcome completes the entry of the latest write. If that fails, the entry goes on saying "unknown".
func (r *run) journalOutcome(entry journal.Step, outcome tool.Outcome) {
	entry.Status = outcome.Status
	entry.Unexpected = outcome.Unexpected
	entry.Made = outcome.Made
	entry.Run = outcome.Run
	entry.Link = outcome.Result.Link
	entry.After = outcome.After
	if outcome.Err != nil {
		entry.Error = r.maskedLine(outcome.Err.Error())
	}
	if err := r.guard.Journal.SetStep(r.change.id, r.tally.tried-1, entry); err != nil {
		r.guard.Logger.Error("the journal lacks the outcome of a write", "change", r.change.id, "error", err)
	}
}

func (r *run) endJournal(succeeded, stopped bool) {
	if !r.tally.begun {
		return
	}
	state := journal.Failed
	switch {
	case r.tally.faulty:
	case succeeded:
		state = journal.Done
	case stopped:
		state = journal.Stopped
	}
	if err := r.guard.Journal.End(r.change.id, state); err != nil {
		r.guard.Logger.Error("the journal lacks the end of a change", "change", r.change.id, "error", err)
	}
}

func (m recordMask) line(text string) string { return fit.Text(m.text(text), maxLine) }

func (r *run) maskedLine(text string) string { return r.recordMask().line(text) }
