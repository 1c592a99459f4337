package ui

import (
	"fyne.io/fyne/v2"

	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
)

// This file has the services that are off by default, for the Services page and the tray.

func (w *window) woodpeckerCard() object {
	s := w.snap.Settings.Woodpecker
	note := "Pipelines, logs and repositories, with an address and a token of its own."
	if w.snap.Demo {
		note = "Not part of the demo."
	}
	rows := []object{row("Woodpecker CI", note, newToggle(s.Enabled, !w.snap.Demo, w.setWoodpecker))}
	if s.Enabled {
		rows = append(rows, w.tokenRow(supervisor.Woodpecker, w.snap.Woodpecker),
			row("Write access", w.writesNote(s.AllowWrites), newToggle(s.AllowWrites, true, func(on bool) { w.set(supervisor.KeyWoodpeckerWrites, on) })))
	}
	return card(rows...)
}

func (u *UI) setWoodpecker(on bool) {
	u.set(supervisor.KeyWoodpecker, on)
	if on && u.snap.Settings.Woodpecker.URL == "" {
		u.window.enterToken(supervisor.Woodpecker)
	}
}

func (w *window) shellCard() object {
	s := w.snap.Settings.Shell
	note := "Commands on this computer, run as you. Each one waits for your yes"
	if len(s.UnaskedCommands) > 0 && len(s.UnaskedFolders) > 0 {
		note += ", but for those that the settings file lists"
	}
	return card(row("Shell", note+".", newToggle(s.Enabled, true, w.setShell)))
}

// setShell takes a yes in the window to switch on, wherever the click came from.
func (u *UI) setShell(on bool) {
	if !on {
		u.set(supervisor.KeyShell, false)
		return
	}
	s := u.snap.Settings.Shell
	u.window.confirm("Switch the shell on?", column(10,
		plain.wrap("Registered clients can then ask to run commands on this computer, as you, with all your files in reach. "+
			"You see each command before it runs. There is no sandbox."),
		when(u.snap.Demo, notice(caution, plain.wrap("The shell is real, in the demo too."))),
		when(len(s.UnaskedCommands) > 0 && len(s.UnaskedFolders) > 0, column(6,
			labelled("These run unasked", quotedList(s.UnaskedCommands)), labelled("In these folders", quotedList(s.UnaskedFolders))))),
		"Switch on", func() { u.set(supervisor.KeyShell, true) })
}

func (u *UI) optionalItems() []*fyne.MenuItem {
	woodpecker, shell := u.snap.Settings.Woodpecker, u.snap.Settings.Shell
	items := []*fyne.MenuItem{fyne.NewMenuItemSeparator()}
	if !u.snap.Demo {
		items = append(items, item("Woodpecker CI", woodpecker.Enabled, func() { u.setWoodpecker(!woodpecker.Enabled) }))
	}
	if on := !woodpecker.AllowWrites; woodpecker.Enabled {
		items = append(items, item("Woodpecker write access", !on, func() {
			u.trayWrites(on, func() { u.set(supervisor.KeyWoodpeckerWrites, on) })
		}))
	}
	return append(items, item("Shell", shell.Enabled, func() { u.setShell(!shell.Enabled) }))
}
