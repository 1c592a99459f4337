package ui

import (
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/server/config"
)

func (w *window) instances() object {
	page := []object{spread(title.line("Instances"), newButton("Add an instance…", w.addInstance))}
	var optional []object
	for _, i := range w.snap.Instances {
		if i.Kind.Several {
			page = append(page, keyed(i.ID, w.instanceCard(i)))
		} else {
			optional = append(optional, keyed(i.ID, w.instanceCard(i)))
		}
	}
	return frame("", append(page, section("Optional services", optional...), w.parts())...)
}

// instanceCard has the state and the write switch. The rest folds away, so that many cards fit a page.
func (w *window) instanceCard(i instance) object {
	var power object
	if key := i.Key(config.FieldEnabled); key != "" {
		power = newToggle(i.Enabled, w.canEnable(i), func(on bool) {
			w.switching("service " + i.ID)
			w.setEnabled(i, on)
		})
	}
	if !i.Enabled || i.Kind.Local {
		head := spread(column(3, nameplate(i, heading), caption.wrap(w.serviceNote(i))), power)
		return card(column(10, head, w.restartNotice("service "+i.ID)))
	}

	about := whoAndWhere(i)
	if about == "" {
		about = i.Kind.Summary
	}
	needsToken := !i.HasToken && !w.snap.Demo
	var problems []object
	for _, p := range w.problemsOf(i) {
		saidByHead := needsToken && p.Fix == supervisor.EnterToken && p.Detail == ""
		problems = append(problems, when(!saidByHead, w.problem(p)))
	}
	connect := newButton("Connect…", func() { w.enterToken(i.ID) }).as(widget.HighImportance)
	words := column(3, nameplate(i, heading), caption.wrap(about))
	head := spread(words, when(needsToken, connect), w.foldButton(i), power)
	rows := []object{column(10, append([]object{head, w.restartNotice("service " + i.ID)}, problems...)...),
		w.writesRow(i)}
	if w.isUnfolded(i) {
		rows = append(rows,
			w.confirmRow(i), w.productionRow(i), w.tokenRow(i), w.certificateRow(i), w.proxyRow(i), w.nameRow(i))
	}
	return card(rows...)
}

// isUnfolded reports whether a card shows all its rows. Until the person chooses, a lone instance's does.
func (w *window) isUnfolded(i instance) bool {
	if unfolded, chosen := w.unfolded[i.ID]; chosen {
		return unfolded
	}
	return i.Kind.Several && len(w.snap.Settings.Instances) == 0
}

func (w *window) foldButton(i instance) *button {
	unfolded := w.isUnfolded(i)
	b := newButton("Details", nil).as(widget.LowImportance)
	b.Icon = theme.MenuExpandIcon()
	if unfolded {
		b.Icon = theme.MenuDropDownIcon()
	}
	b.identity = "details of " + i.ID
	b.OnTapped = func() {
		w.unfolded[i.ID] = !unfolded
		w.render()
	}
	return b
}
