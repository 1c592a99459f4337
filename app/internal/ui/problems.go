package ui

import (
	"slices"

	"fyne.io/fyne/v2/widget"

	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
)

func (w *window) problems() object {
	list := column(8)
	for _, p := range w.snap.Problems {
		if !w.inRow(p) {
			list.Objects = append(list.Objects, w.problem(p))
		}
	}
	if len(w.snap.Warnings) > 0 {
		words := column(3, strong.line(count(len(w.snap.Warnings), "warning")), quotedList(w.snap.Warnings))
		list.Objects = append(list.Objects, notice(caution, words, newButton("Open the file", w.editSettings)))
	}
	return when(len(list.Objects) > 0, list)
}

func (w *window) problem(p supervisor.Problem) object {
	words := column(3, strong.line(p.Name), plain.wrap(p.Advice), when(p.Detail != "", cause(p.Detail)))
	return notice(problemTone(p), words, w.remedy(p).as(widget.HighImportance))
}

func problemTone(p supervisor.Problem) tone {
	if p.Warning {
		return caution
	}
	return danger
}

func (u *UI) problemsOf(i instance) []supervisor.Problem {
	elsewhere := func(p supervisor.Problem) bool { return p.Instance != i.ID }
	return slices.DeleteFunc(slices.Clone(u.snap.Problems), elsewhere)
}

// inRow reports whether Home has a problem in its instance's row, and not in
// full. With several instances, one lost network would otherwise fill the page.
func (u *UI) inRow(p supervisor.Problem) bool {
	return len(u.servers()) > 1 && u.snap.Instance(p.Instance).InUse()
}

func (w *window) remedy(p supervisor.Problem) *button {
	switch p.Fix {
	case supervisor.EnterToken:
		return newButton("Connect…", func() { w.enterToken(p.Instance) })
	case supervisor.Unlock:
		return newButton("Open the keychain", func() { w.slowly(func() error { return w.sup.Unlock(p.Instance) }) })
	case supervisor.ChooseCA:
		return w.caButton(p.Instance)
	case supervisor.ChangePort:
		return newButton("Change the port…", w.changePort)
	case supervisor.EditSettings:
		return newButton("Open the file", w.editSettings)
	case supervisor.ReviewEdit:
		return newButton("Review…", w.reviewEdit)
	case supervisor.ReadCrash:
		return newButton("Open the folder", func() {
			w.openPath(w.snap.Files.Logs)
			w.act(w.sup.ForgetCrash)
		})
	}
	return newButton("Try again", func() { w.slowly(w.sup.Reload) })
}
