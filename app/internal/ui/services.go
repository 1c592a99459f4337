package ui

import (
	"fyne.io/fyne/v2"

	"github.com/aap-mcp/aap-mcp/server/config"
)

// This file has the switches of whole services, for the Instances page and the tray.

// canEnable reports whether a service's switch works. The demo has no made-up server for those that need one.
func (u *UI) canEnable(i instance) bool {
	return u.free(i.Key(config.FieldEnabled)) && (i.Kind.Local || !u.snap.Demo)
}

func (u *UI) serviceNote(i instance) string {
	note := i.Kind.Summary
	unasked, _ := u.snap.Settings.Unasked(i.Instance)
	switch {
	case u.snap.Demo && !i.Kind.Local:
		note = "Not part of the demo."
	case len(unasked) > 0:
		note += " Each call waits for your yes, but for those that the settings file lists."
	case i.Kind.Local:
		note += " Each call waits for your yes."
	}
	return u.fixedNote(i.Key(config.FieldEnabled), note)
}

// localNote says in a few words that a service acts on this computer.
func (u *UI) localNote(i instance) string {
	if unasked, _ := u.snap.Settings.Unasked(i.Instance); len(unasked) > 0 {
		return i.Label + " is on: some commands run unasked"
	}
	return i.Label + " is on: every command asks"
}

// setEnabled switches a service. Wherever the click came from, it takes a yes in the
// window to switch on one that acts on this computer, or whose writes would run unasked.
func (u *UI) setEnabled(i instance, on bool) {
	set := func() {
		u.setField(i.ID, config.FieldEnabled, on)
		if on && !i.Kind.Local && i.URL == "" {
			u.window.enterToken(i.ID)
		}
	}
	question := "Switch " + i.Label + " on?"
	switch {
	case on && i.Kind.Local:
		u.window.confirm(question, u.localWarning(i), "Switch on", set)
	case on && i.AllowWrites && writesUnasked(i):
		u.window.confirm(question, plain.wrap("Its write access is on. "+unaskedWarning), "Switch on", set)
	default:
		set()
	}
}

func (u *UI) localWarning(i instance) object {
	const reach = " It acts as you, with all your files in reach. You see each call before it runs. " +
		"There is no sandbox."
	commands, folders := u.snap.Settings.Unasked(i.Instance)
	return column(10,
		plain.wrap(i.Kind.Summary+reach),
		when(u.snap.Demo, notice(caution, plain.wrap(i.Label+" is real, in the demo too."))),
		when(len(commands) > 0, column(6,
			labelled("These run unasked", quotedList(commands)),
			labelled("In these folders", quotedList(folders)))))
}

func (u *UI) serviceItems() []*fyne.MenuItem {
	items := append(u.partItems(), fyne.NewMenuItemSeparator())
	for _, i := range u.snap.Instances {
		if i.Key(config.FieldEnabled) != "" && u.canEnable(i) {
			items = append(items, item(i.Label, i.Enabled, func() { u.setEnabled(u.snap.Instance(i.ID), !i.Enabled) }))
		}
	}
	return items
}
