package ui

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2/container"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// rows shows the steps of a plan.
func (v previewer) rows(rows []approval.Row) object {
	numbers := float32(22)
	for _, row := range rows {
		numbers = max(numbers, min(86, 7*float32(len(row.Steps))+8))
	}
	return manyRows(len(rows), 2, func(i int) object { return v.row(rows[i], numbers) })
}

// row always shows what its steps do, to what, and with which values. The rest opens.
func (v previewer) row(row approval.Row, numbersWidth float32) object {
	p := row.Preview
	phrases := phrasesOf(p)
	line := headlineOf(phrases, plain)
	marks := present([]object{
		modeBadge(p.Mode),
		when(row.Risk == approval.Destructive, badge("Destructive", danger)),
	})
	numbers := atLeast(numbersWidth, 0, column(0, pad(1, 0, muted.wrap(row.Steps))))
	face := container.NewBorder(nil, nil, numbers, column(0, across(4, marks...)), column(0, line))

	// The options of a run are in view, since its sentence does not have them all.
	inView := func(f approval.Fact) bool { return !f.Minor && (p.Mode != "" || f.Code) }
	shown := slices.DeleteFunc(slices.Clone(p.Facts), func(f approval.Fact) bool { return !inView(f) })
	folded := slices.DeleteFunc(slices.Clone(p.Facts), inView)
	indented := func(parts ...object) object {
		return when(len(present(parts)) > 0, padSides(numbersWidth+26, 0, column(2, parts...)))
	}

	var targets object
	if len(row.Targets) > 1 || !namesInFull(phrases, strings.Join(row.Targets, ""), plain) {
		targets = v.items(row.Targets)
	}
	const waiting = "The plan waits for this run, and goes on only if it succeeds."
	waits := when(row.Waits, pad(quotePad, 0, muted.wrap(waiting)))
	always := indented(targets, cutNames(p, plain, shown), v.facts(shown), changeDiff(p.Changes), waits)
	return v.fold("step "+row.Steps, face, always, func() object {
		// The head of the window names only the first few steps that a warning is about.
		warnings := listWarnings(approval.Request{Risk: row.Risk, Preview: p})
		return indented(warningList(warnings), v.facts(folded), v.lost(p), quoted(p.Sends))
	})
}
