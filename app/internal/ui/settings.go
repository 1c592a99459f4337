package ui

import (
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/server/config"
)

func (w *window) settings() object {
	s := w.snap
	return w.scrolling("Settings",
		card(
			w.confirmRow(),
			row("Port "+strconv.Itoa(s.Settings.Port), w.fixedNote(supervisor.KeyPort, "Only this computer can connect. Registered clients follow a change."),
				newButton("Change…", w.changePort).enabled(w.free(supervisor.KeyPort))),
			row("Start at login", "A registered client also starts the app when it needs it.",
				newToggle(s.AtLogin, !s.Demo, func(on bool) { w.act(func() error { return w.sup.SetAtLogin(on) }) }))),
		section("Files", card(
			row("Settings file", s.Files.Settings, newButton("Open", w.editSettings)),
			row("Log folder", s.Files.Logs, newButton("Open", func() { w.openPath(s.Files.Logs) })))),
		card(row("Quit "+Name, "Everything that waits for an answer is denied.", newButton("Quit", w.Quit))),
	)
}

func (w *window) confirmRow() object {
	const key = supervisor.KeyConfirm
	chosen, note := 0, "Launches, edits and deletes all wait for your yes."
	if w.snap.Settings.Confirm == config.ConfirmDestructive {
		chosen, note = 1, "Launches and edits run without a question."
	}
	return row("Ask before", w.fixedNote(key, note), choice([]string{"Every write", "Destructive ones"}, chosen, w.free(key), func(i int) {
		switch {
		case i == 0:
			w.set(key, string(config.ConfirmWrites))
		case chosen == 0:
			w.confirm("Ask only before destructive writes?",
				plain.wrap("While write access is on, clients will launch jobs and create and edit things without a question. "+
					"Deletes, ad hoc commands and changes of access will still ask."),
				"Ask less", func() { w.set(key, string(config.ConfirmDestructive)) })
		}
	}))
}

func (w *window) changePort() {
	var d *dialog
	field, hint := newEntry(""), caption.wrap("An HTTP config that you copied keeps the old port until you edit it.")
	field.Text = strconv.Itoa(w.snap.Settings.Port)
	save := func() {
		port, err := strconv.ParseUint(strings.TrimSpace(field.Text), 10, 16)
		if err != nil || port == 0 {
			caption.in(danger).set(hint, "Enter a number from 1 to 65535.")
			return
		}
		d.close()
		w.set(supervisor.KeyPort, int(port))
	}
	field.OnSubmitted = func(string) { save() }
	d = w.dialog("Change the port", 440, column(6, field, hint), "Cancel", newButton("Save", save).as(widget.HighImportance))
	w.Canvas().Focus(field)
	field.TypedShortcut(&fyne.ShortcutSelectAll{})
}

// editSettings opens the settings file, once there is one.
func (w *window) editSettings() {
	w.act(func() error {
		file, err := w.sup.SettingsFile()
		if err == nil {
			w.post(func() { w.openPath(file) })
		}
		return err
	})
}
