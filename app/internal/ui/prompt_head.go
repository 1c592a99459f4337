package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
)

// This file has the part of an approval that never scrolls: where, what, and the warnings.

// looks are the colours that tell one kind of approval from another.
type looks struct {
	paper  fyne.ThemeColorName
	button widget.Importance
}

func looksOf(r approval.Request) looks {
	switch {
	case r.Preview.Local:
		return looks{caution.paper, widget.WarningImportance}
	case r.Risk == approval.Destructive:
		return looks{danger.paper, widget.DangerImportance}
	case r.Preview.Mode == approval.DryRun:
		return looks{good.paper, widget.SuccessImportance}
	}
	return looks{colorCard, widget.HighImportance}
}

func bandStyle(r approval.Request) style {
	if r.Production {
		return plain.in(alarm)
	}
	return muted
}

// instanceBand leads a small window with where the call goes. The name cannot push the word
// for production, or the controls, out of sight.
func instanceBand(r approval.Request, demo bool, controls ...object) object {
	name := strong
	paper := colorSidebar
	if r.Production {
		name = strong.in(alarm)
		paper = alarm.paper
	}
	name.size = theme.SizeNameSubHeadingText
	address := bandStyle(r)
	address.size = theme.SizeNameCaptionText
	words := column(0, name.wrap(shorten(r.Instance, 80)), address.wrap(shorten(r.Preview.Instance, 200)))
	production := badge("PRODUCTION", tone{ink: alarm.paper, paper: alarm.ink})
	marks := []object{when(r.Production, production), when(demo, badge("Demo", info))}
	return container.NewStack(newFill(paper, "", 0), pad(8, 20, spread(words, append(marks, controls...)...)))
}

// summaryOf is the headline, and under it the mode, the way back and who asks.
func summaryOf(r approval.Request) object {
	p := r.Preview
	undo, undoTone := undoWords(p.Undo)
	wayBack := strong.in(undoTone).word(undo)
	asker := shorten(r.Client, 26)
	if r.ClientID == server.OwnCaller && r.Client == you {
		asker = "you"
	}
	var purpose object
	if p.Mode == approval.DryRun && !canUndo(p.Undo) {
		purpose = strong.in(good).word("Reports what would change")
		wayBack = muted.word(undo)
	}
	facts := container.New(&flowLayout{gap: 12}, present([]object{
		modeBadge(p.Mode),
		purpose,
		wayBack,
		muted.word("Asked by " + asker),
	})...)
	words := column(9, headlineOf(phrasesOf(p), leading), facts)
	return container.NewStack(pad(0, -1, newFill(looksOf(r).paper, theme.ColorNameSeparator, 0)), pad(16, 20, words))
}

func modeBadge(mode approval.Mode) object {
	switch mode {
	case approval.DryRun:
		return badge("DRY RUN", tone{theme.ColorNameForegroundOnSuccess, good.ink})
	case approval.RealRun:
		return badge("REAL RUN", tone{theme.ColorNameBackground, theme.ColorNameForeground})
	}
	return nil
}

// undoWords says whether a change can be undone. A preview that promises nothing cannot be.
func undoWords(undo approval.Undo) (string, tone) {
	switch undo.Extent {
	case approval.Fully:
		return "Can be undone", good
	case approval.Partly:
		return "Can be partly undone", caution
	}
	return "Cannot be undone", tone{}
}

func canUndo(undo approval.Undo) bool {
	return undo.Extent == approval.Fully || undo.Extent == approval.Partly
}

type warning struct {
	text string
	tone tone
}

func listWarnings(r approval.Request) (all []warning) {
	if r.Changed {
		const changed = "The target changed after you allowed this, so it was not sent. This is how it stands now."
		all = append(all, warning{changed, caution})
	}
	severe := caution
	if r.Risk == approval.Destructive && !r.Preview.Local {
		severe = danger
	}
	for _, text := range r.Preview.Warnings {
		all = append(all, warning{text, severe})
	}
	for _, text := range r.Preview.Unknown {
		all = append(all, warning{"Not known: " + text, caution})
	}
	if r.CanDryRun && r.Preview.DryRun == nil {
		all = append(all, warning{"No dry run of this launch was found.", caution})
	}
	return all
}

// warningsOf gives the warnings that stay in view. Where they would fill the
// window, the last of those counts the rest, which then lead the pane.
func warningsOf(r approval.Request) (pinned, overflow object) {
	const mostLines, lineLength = 9, 76
	all := listWarnings(r)
	fit, lines := 0, 0
	for _, w := range all {
		lines += len(escape(w.text))/lineLength + 1
		if lines <= mostLines {
			fit++
		}
	}
	shown := all[:fit:fit]
	if rest := all[fit:]; len(rest) > 0 {
		shown = append(shown, warning{count(len(rest), "more warning") + " below. Read them before you allow this.",
			danger})
		overflow = warningList(rest)
	}
	if len(shown) > 0 {
		pinned = container.NewStack(pad(-0.5, -1, newFill(colorCard, theme.ColorNameSeparator, 0)),
			pad(9, 20, warningList(shown)))
	}
	return pinned, overflow
}

func warningList(warnings []warning) object {
	return manyRows(len(warnings), 5, func(i int) object {
		w := warnings[i]
		icon := widget.NewIcon(theme.NewColoredResource(theme.WarningIcon(), w.tone.ink))
		return container.NewBorder(nil, nil, column(0, padSides(0, 3, icon)), nil, plain.in(w.tone).wrap(w.text))
	})
}

// bar is the head or the foot of a small window.
func bar(content object) object {
	return container.NewStack(pad(0, -1, newFill(colorCard, theme.ColorNameSeparator, 0)), pad(14, 20, content))
}
