package plan

import (
	"context"
	"fmt"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// preview previews each part on its own stage, and keeps that for the part's turn.
func (s *sequence) preview(ctx context.Context) approval.Preview {
	s.sideBySide(s.first, len(s.parts), func(n int) {
		s.parts[n].preview = new(s.parts[n].previewNow(ctx))
	})
	rows := s.rows()
	whole := approval.Preview{
		Title: s.plan.Title, Target: s.plan.Summary, Instance: rows[0].Preview.Instance,
		Mode: modeOf(rows), Undo: undoOf(rows), Rows: rows,
	}
	s.lead(&whole)
	if s.first > 0 {
		const paused = "The plan has paused after %d of its %d writes, since step %s is not as it was shown. " +
			"Deny leaves those that are done as they are."
		whole.Warnings = []string{fmt.Sprintf(paused, s.first, len(s.parts), s.parts[s.first].Label())}
	}
	whole.Warnings = append(whole.Warnings, gather(rows, func(p approval.Preview) []string { return p.Warnings })...)
	whole.Unknown = gather(rows, func(p approval.Preview) []string { return p.Unknown })
	var requests []string
	for _, row := range rows {
		for _, fact := range factsOf(row) {
			fact.Minor = true // its row has it
			whole.Facts = append(whole.Facts, fact)
		}
		for _, change := range row.Preview.Changes {
			change.Field = "step " + row.Steps + "." + change.Field
			whole.Changes = append(whole.Changes, change)
		}
		requests = append(requests, "Step "+row.Steps+":\n"+row.Preview.Sends)
	}
	whole.Sends = strings.Join(requests, "\n\n")
	return whole
}

func (p rehearsed) previewNow(ctx context.Context) approval.Preview {
	if p.step.Preview == nil {
		return approval.Preview{Title: p.Prompt, Sends: string(scrub.RulesOf(ctx).JSON(p.step.Request))}
	}
	return p.step.Preview(p.stage.Enter(ctx))
}

// factsOf tells a row to a window that knows no rows.
func factsOf(row approval.Row) []approval.Fact {
	step := "Step " + row.Steps + ": "
	heading := approval.Fact{Label: step + row.Preview.Title, Value: row.Targets[0]}
	if len(row.Targets) > 1 {
		heading.Value = fmt.Sprintf("%d times", len(row.Targets))
		heading.Items = row.Targets
	}
	facts := []approval.Fact{heading}
	for _, fact := range row.Preview.Facts {
		fact.Label = step + fact.Label
		facts = append(facts, fact)
	}
	if row.Waits {
		facts = append(facts, approval.Fact{Label: step + "Then", Value: waitWords})
	}
	return facts
}

// gather gives each sentence of the rows once, after the steps that it is about.
func gather(rows []approval.Row, of func(approval.Preview) []string) []string {
	var sentences []string
	steps := map[string][]string{}
	for _, row := range rows {
		for _, sentence := range of(row.Preview) {
			if steps[sentence] == nil {
				sentences = append(sentences, sentence)
			}
			steps[sentence] = append(steps[sentence], row.Steps)
		}
	}
	const named = 8 // the rows tell the rest
	for i, sentence := range sentences {
		about := steps[sentence]
		if len(about) > named {
			about = append(about[:named], fmt.Sprintf("and %d more", len(about)-named))
		}
		sentences[i] = "Step " + strings.Join(about, ", ") + ": " + sentence
	}
	return sentences
}

func undoOf(rows []approval.Row) approval.Undo {
	var each []approval.Undo
	for _, row := range rows {
		each = append(each, approval.Undo{Extent: row.Preview.Undo.Extent})
	}
	undo := tool.UndoOfAll(each)
	undo.Lost = gather(rows, func(p approval.Preview) []string { return p.Undo.Lost })
	return undo
}
