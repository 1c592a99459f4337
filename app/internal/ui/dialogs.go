package ui

import (
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	chooser "fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"
)

// dialog lies over the main window. Escape closes it.
type dialog struct {
	w      *window
	name   string
	popup  *widget.PopUp
	scroll *container.Scroll
	width  float32
}

// dialog opens the window if need be. It replaces an open dialog of the same name.
func (w *window) dialog(name string, width float32, body object, dismiss string, actions ...object) *dialog {
	w.open()
	w.closeDialog(name)
	d := &dialog{w: w, name: name, width: width, scroll: newPane(pad(2, 16, body))}
	buttons := across(8, append([]object{newButton(dismiss, d.close)}, actions...)...)
	foot := pad(12, 16, container.NewHBox(layout.NewSpacer(), buttons))
	content := container.New(layout.NewBorderLayout(nil, foot, nil, nil),
		container.NewBorder(pad(12, 16, heading.wrap(name)), nil, nil, nil, d.scroll), foot)
	d.popup = widget.NewModalPopUp(content, w.Canvas())
	w.dialogs = append(w.dialogs, d)
	d.popup.Show()
	d.fit()
	return d
}

// fit makes the dialog as tall as its body, as far as the window allows.
func (d *dialog) fit() {
	room := d.w.Canvas().Size().SubtractWidthHeight(40, 40)
	offset := d.scroll.Offset.Y
	defer scrollTo(d.scroll, offset)
	d.popup.Resize(fyne.NewSize(d.width, room.Height).Min(room))
	settle(d.popup.Content)
	spare := d.scroll.Size().Height - d.scroll.Content.MinSize().Height
	d.popup.Resize(fyne.NewSize(d.width, room.Height-spare+1).Min(room))
}

func (d *dialog) isOpen() bool { return slices.Contains(d.w.dialogs, d) }

// close also closes what was opened over it, as Fyne does.
func (d *dialog) close() {
	if i := slices.Index(d.w.dialogs, d); i >= 0 {
		d.w.dialogs = d.w.dialogs[:i]
		d.popup.Hide()
		d.w.dropLostFocus()
	}
}

func (w *window) closeDialog(name string) {
	if i := slices.IndexFunc(w.dialogs, func(d *dialog) bool { return d.name == name }); i >= 0 {
		w.dialogs[i].close()
	}
}

func (w *window) showError(err error) {
	w.dialog("That did not work", 520, explanation(err.Error()), "Close")
}

// confirm asks for a yes. Like Allow, it cannot be given in the first moment.
func (w *window) confirm(question string, body object, verb string, yes func(), others ...object) {
	b := newButton(verb, func() {
		w.closeDialog(question)
		yes()
	}).as(widget.DangerImportance).enabled(false)
	w.dialog(question, 520, body, "Cancel", append(others, b)...)
	w.after(armDelay, b.Enable)
}

const editQuestion = "Accept this edit of the settings file?"

// reviewEdit asks about the edit that is held, if one still is.
func (w *window) reviewEdit() {
	held := w.snap.Held
	if len(held.Changes) == 0 {
		w.closeDialog(editQuestion)
		return
	}
	answer := func(yes bool) {
		w.closeDialog(editQuestion)
		w.act(func() error { return w.sup.Answer(held.ID, yes) })
	}
	w.confirm(editQuestion, column(10,
		plain.wrap("It allows more than before. If you did not make it, another program did."),
		quotedList(held.Changes),
		caption.wrap("Undoing keeps a copy of the edited file as undone.yaml, beside the settings.")),
		"Accept", func() { answer(true) }, newButton("Undo the edit", func() { answer(false) }))
}

// copyButton says for a moment that it worked.
func (u *UI) copyButton(text string) *button {
	b := newButton("Copy", nil).known("copy " + text)
	b.ownState = true
	b.OnTapped = func() {
		u.app.Clipboard().SetContent(text)
		b.SetText("Copied")
		u.after(2*armDelay, func() { b.SetText("Copy") })
	}
	return b
}

func (w *window) openPath(path string) {
	w.openURL(&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")})
}

// openLink opens only web pages, since the link was read from a file.
func (w *window) openLink(link string) {
	if u, err := url.Parse(link); err == nil && (u.Scheme == "https" || u.Scheme == "http") {
		w.openURL(u)
	} else {
		w.showError(errors.New("this is no web address: " + link))
	}
}

func (w *window) openURL(u *url.URL) {
	if err := w.app.OpenURL(u); err != nil {
		w.showError(errors.Join(errors.New("cannot open "+u.String()), err))
	}
}

func (w *window) choose(d *chooser.FileDialog) {
	d.Show()
	d.Resize(w.Canvas().Size().SubtractWidthHeight(120, 100))
}

func (w *window) chooseFile(chosen func(path string)) {
	w.choose(chooser.NewFileOpen(func(file fyne.URIReadCloser, err error) {
		if err != nil {
			w.showError(err)
		} else if file != nil {
			_ = file.Close()
			chosen(filepath.FromSlash(file.URI().Path()))
		}
	}, w.Window))
}
