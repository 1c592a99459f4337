package ui

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// changeDiff shows edits as lines that go and lines that come.
func changeDiff(changes []approval.Change) object {
	var lines []codeLine
	for _, change := range changes {
		if strings.Contains(change.Old+change.New, "\n") {
			lines = append(lines, codeLine{text: "  " + change.Field + ":"})
			lines = append(lines, textDiff(change.Old, change.New)...)
			continue
		}
		if change.Old != "" {
			lines = append(lines, codeLine{"- " + change.Field + ": " + change.Old, danger})
		}
		if change.New != "" || change.Old == "" {
			lines = append(lines, codeLine{"+ " + change.Field + ": " + change.New, good})
		}
	}
	return when(len(lines) > 0, quotedLines(lines))
}

// isMasked reports a line that may have changed though it looks the same.
func isMasked(line string) bool { return strings.Contains(line, "$masked$") }

// textDiff compares two texts line by line. An empty one is absent.
func textDiff(before, after string) (lines []codeLine) {
	const context = 3
	ended := func(text string) string {
		if text == "" {
			return ""
		}
		return text + "\n"
	}
	old := ended(before)
	// The edits were made from these very texts, so they apply.
	diff, _ := udiff.ToUnifiedDiff("", "", old, udiff.Lines(old, ended(after)), context)
	oldLines := strings.Split(old, "\n")
	next := 1 // the first old line that is not shown yet
	skipTo := func(line int) {
		switch {
		case line <= next:
		case slices.ContainsFunc(oldLines[next-1:line-1], isMasked):
			note := "… " + count(line-next, "line") + ", where only a masked value may differ"
			lines = append(lines, codeLine{note, caution})
		default:
			lines = append(lines, codeLine{"… " + count(line-next, "unchanged line"), neutral})
		}
		next = line
	}
	for _, hunk := range diff.Hunks {
		skipTo(hunk.FromLine)
		for _, line := range hunk.Lines {
			text := strings.TrimSuffix(line.Content, "\n")
			switch line.Kind {
			case udiff.Insert:
				lines = append(lines, codeLine{"+   " + text, good})
			case udiff.Delete:
				lines = append(lines, codeLine{"-   " + text, danger})
				next++
			default:
				lines = append(lines, codeLine{text: "    " + text})
				next++
			}
		}
	}
	skipTo(len(oldLines))
	return lines
}

// findings shows what a run changed. Each paragraph of text is a task, some notes, and perhaps a unified diff.
func findings(text string) object {
	paragraphs := strings.Split(strings.TrimSpace(text), "\n\n")
	return manyRows(len(paragraphs), 10, func(i int) object {
		words, hunks, hasDiff := strings.Cut(paragraphs[i], "\n@@")
		task, notes, hasNotes := strings.Cut(words, "\n")
		if !hasDiff && !hasNotes {
			return plain.wrap(task)
		}
		lines := column(3, strong.wrap(task))
		for note := range strings.Lines(notes) {
			lines.Add(muted.wrap(strings.TrimSuffix(note, "\n")))
		}
		if hasDiff {
			lines.Add(quotedDiff("@@" + hunks))
		}
		return lines
	})
}

func quotedDiff(text string) *quote {
	var lines []codeLine
	for line := range strings.SplitSeq(text, "\n") {
		var t tone
		switch {
		case strings.HasPrefix(line, "@@"):
			t = neutral
		case strings.HasPrefix(line, "+"):
			t = good
		case strings.HasPrefix(line, "-"):
			t = danger
		}
		lines = append(lines, codeLine{line, t})
	}
	return quotedLines(lines)
}
