package ui

import (
	"errors"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
)

func (w *window) settings() object {
	const portNote = "Only this computer can connect. Registered clients follow a change."
	const notificationsNote = "When a run ends, a plan stops, a write has an unexpected effect or a question expires."
	s := w.snap
	return frame("Settings",
		card(
			row("Port "+strconv.Itoa(s.Settings.Port), w.fixedNote(supervisor.KeyPort, portNote),
				newButton("Change…", w.changePort).enabled(w.free(supervisor.KeyPort))),
			row("Start at login", "A registered client also starts the app when it needs it.",
				newToggle(s.AtLogin, !s.Demo, func(on bool) { w.act(func() error { return w.sup.SetAtLogin(on) }) })),
			row("Notifications", notificationsNote,
				newToggle(s.Settings.Notifications, true, func(on bool) { w.set(supervisor.KeyNotifications, on) }))),
		section("Files", card(
			row("Settings file", s.Files.Settings, newButton("Open", w.editSettings)),
			row("Log folder", s.Files.Logs, newButton("Open", func() { w.openPath(s.Files.Logs) })))),
		card(row("Quit "+Name, "Everything that waits for an answer is denied.", newButton("Quit", w.Quit))),
	)
}

func (w *window) changePort() {
	number := newEntry("")
	number.Text = strconv.Itoa(w.snap.Settings.Port)
	body := field("Port", number, "An HTTP config that you copied keeps the old port until you edit it.")
	w.form("Change the port", "Save", body, func() submission {
		port, err := strconv.ParseUint(strings.TrimSpace(number.Text), 10, 16)
		return submission{save: func() error {
			if err != nil || port == 0 {
				return errors.New("enter a number from 1 to 65535")
			}
			return w.sup.Set(supervisor.KeyPort, int(port))
		}}
	})
	number.TypedShortcut(&fyne.ShortcutSelectAll{})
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
