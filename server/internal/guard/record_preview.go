package guard

import (
	"slices"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
)

const (
	previewCut   = "The window showed more than this record holds."
	leastText    = 200 // what a text keeps even when no room is left
	textOverhead = 20  // about what the JSON around a text takes
)

// recordPreview masks a preview and cuts it to the size of a record.
func recordPreview(shown approval.Preview, mask recordMask) *approval.Preview {
	// The request has room of its own, so that a long list of hosts cannot crowd it out.
	sends := fit.Text(mask.text(shown.Sends), maxAudited)
	p := approval.Preview{Title: shown.Title, Instance: shown.Instance, Mode: shown.Mode, Sends: sends, Local: shown.Local}
	w := previewWriter{mask: mask, room: maxAudited}
	p.Target = w.text(shown.Target)
	p.TargetLabel = shown.TargetLabel
	p.Headline = w.take(headline.Masked(shown, mask.text))
	p.Undo = approval.Undo{Extent: shown.Undo.Extent, Lost: w.list(shown.Undo.Lost)}
	if run := shown.DryRun; run != nil { // its diffs stay out of the log
		p.DryRun = &approval.DryRunReport{
			ID: run.ID, Finished: run.Finished, Summary: w.text(run.Summary), Doubts: run.Doubts,
		}
	}
	p.Warnings = w.list(shown.Warnings)
	p.Unknown = w.list(shown.Unknown)
	for _, fact := range shown.Facts {
		fact.Value = w.text(fact.Value)
		fact.Items = w.list(fact.Items)
		p.Facts = append(p.Facts, fact)
	}
	for _, change := range shown.Changes {
		if w.full() {
			break
		}
		p.Changes = append(p.Changes, approval.Change{
			Field: w.text(change.Field),
			Old:   w.take(mask.field(change.Field, change.Old)),
			New:   w.take(mask.field(change.Field, change.New)),
		})
	}
	if w.full() {
		p.Unknown = slices.Insert(p.Unknown, 0, previewCut)
	}
	return &p
}

// previewWriter shares a record's room among the texts of a preview.
type previewWriter struct {
	mask recordMask
	room int
}

func (w *previewWriter) full() bool { return w.room <= 0 }

// take cuts a masked text to the room that is left, and uses that room up.
func (w *previewWriter) take(masked string) string {
	masked = fit.Text(masked, max(w.room, leastText))
	w.room -= len(masked) + textOverhead
	return masked
}

func (w *previewWriter) text(text string) string { return w.take(w.mask.text(text)) }

func (w *previewWriter) list(texts []string) (kept []string) {
	for _, text := range texts {
		if w.full() {
			break
		}
		kept = append(kept, w.take(w.mask.item(text)))
	}
	return kept
}
