package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// preview previews each part on its own stage, and keeps that for the part's turn.
func (s *sequence) preview(ctx context.Context) approval.Preview {
	sideBySide(s.first, len(s.parts), func(n int) { s.parts[n].preview = new(s.parts[n].previewNow(ctx)) })
	rows := s.rows()
	whole := approval.Preview{
		Title: s.plan.Title, Target: s.plan.Summary, Instance: rows[0].Preview.Instance,
		Headline: s.headline(rows), Undo: undoOf(rows), Rows: rows,
	}
	if s.first > 0 {
		const paused = "The plan has paused after %d of its %d writes, since step %s is not as it was shown. " +
			"Deny leaves those that are done as they are."
		whole.Warnings = []string{fmt.Sprintf(paused, s.first, len(s.parts), s.parts[s.first].Label())}
	}
	whole.Warnings = append(whole.Warnings, gather(rows, func(p approval.Preview) []string { return p.Warnings })...)
	whole.Unknown = gather(rows, func(p approval.Preview) []string { return p.Unknown })
	var requests []string
	for _, row := range rows {
		whole.Facts = append(whole.Facts, factsOf(row)...)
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

const (
	maxHeadline        = 160
	maxHeadlineSummary = 50
)

// headline counts the writes by their kind, the riskiest first, for as long as there is room.
func (s *sequence) headline(rows []approval.Row) string {
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b approval.Row) int { return weight(b) - weight(a) })
	var kinds []string
	counts := map[string]int{}
	for _, row := range rows {
		kind := kindOf(row)
		if counts[kind] == 0 {
			kinds = append(kinds, kind)
		}
		counts[kind] += len(row.Targets)
	}
	for i, kind := range kinds {
		if counts[kind] > 1 {
			kinds[i] = fmt.Sprintf("%s (%d times)", kind, counts[kind])
		}
	}

	lead := s.plan.Title + " of " + count(len(s.parts)-s.first, "write")
	if summary := strings.Join(strings.Fields(scrub.Clean(s.plan.Summary)), " "); summary != "" {
		lead += `, "` + shorten(summary, maxHeadlineSummary) + `"`
	}
	headline := lead + ": " + strings.Join(kinds, ", ")
	for named := len(kinds) - 1; named > 0 && utf8.RuneCountInString(headline) > maxHeadline; named-- {
		headline = lead + ": " + strings.Join(kinds[:named], ", ") + " and more"
	}
	return shorten(headline, maxHeadline)
}

// modeOf is the mode of a row that starts a run, and otherwise empty.
func modeOf(row approval.Row) string {
	at := slices.IndexFunc(row.Preview.Facts, func(f approval.Fact) bool { return f.Label == "Mode" })
	if at < 0 {
		return ""
	}
	return row.Preview.Facts[at].Value
}

func isDryRun(row approval.Row) bool { return strings.Contains(modeOf(row), "dry run") }

// weight puts a real run before other writes of its risk, so that a headline never names a dry run alone.
func weight(row approval.Row) int {
	if modeOf(row) != "" && !isDryRun(row) {
		return 2*int(row.Risk) + 1
	}
	return 2 * int(row.Risk)
}

func kindOf(row approval.Row) string {
	title := row.Preview.Title
	kind := strings.ToLower(title[:min(len(title), 1)]) + title[min(len(title), 1):]
	if isDryRun(row) {
		kind += " as a dry run"
	}
	return kind
}

func shorten(text string, most int) string {
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return fmt.Sprintf("%.*s…", most-1, text)
}
