package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// Reveal implements approval.Approver. It is called from the server's goroutines.
func (u *UI) Reveal(r approval.Request, secrets []approval.Secret) {
	u.post(func() {
		window := u.app.NewWindow(u.titled("New secret – " + Name))
		const once = "Copy it now. It is shown only this once, and the model does not see it."
		body := column(12, notice(caution, plain.wrap(once)))
		for _, secret := range secrets {
			line := spread(quoted(secret.Value), atLeast(84, 0, u.copyButton(secret.Value)))
			body.Objects = append(body.Objects, section(sentence(secret.Label), line))
		}
		// Done starts disabled: a second click on Allow would lose the secret for good.
		done := newButton("Done", func() { u.dismiss(window) }).as(widget.HighImportance).enabled(false)
		window.SetCloseIntercept(done.OnTapped)
		head := column(0, instanceBand(r, u.snap.Demo), bar(headlineOf(phrasesOf(r.Preview), leading)))
		pane := newPane(pad(14, 20, body))
		foot := bar(container.NewHBox(layout.NewSpacer(), atLeast(110, 36, done)))
		window.SetPadded(false)
		window.SetContent(container.NewBorder(head, foot, nil, nil, pane))
		fitWindow(window, pane, fyne.NewSize(promptWidth, 0))
		window.CenterOnScreen()
		u.ShowOnTop(window)
		u.after(armDelay, done.Enable)
	})
}
