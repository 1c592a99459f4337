package ui

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// This file has what decides whether an instance's writes run: its switch, confirm and the production mark.

var writeLabels = []string{
	supervisor.WritesOff:       "Off",
	supervisor.WritesForAnHour: "For an hour",
	supervisor.WritesOn:        "On",
}

const unaskedWarning = "Clients will launch, create and edit there without a question. Destructive writes still ask."

// writesUnasked reports whether some writes would need no yes, with write access on.
func writesUnasked(i instance) bool { return i.Confirm == config.ConfirmDestructive && !i.Production }

func (u *UI) writesNote(i instance) string {
	note := "Every change waits for your yes."
	switch {
	case i.Writes == supervisor.WritesOff && u.snap.WritesOn():
		note = "Clients cannot change anything here."
	case i.Writes == supervisor.WritesOff:
		note = "Clients can only read."
	case i.Token.Scope == server.ScopeRead:
		note = "The token is for reading, so every change is refused. Replace it on Instances."
	case writesUnasked(i):
		note = "Only destructive changes wait for your yes."
	}
	if i.Writes == supervisor.WritesForAnHour {
		note = "On until " + clock(i.WritesUntil) + ". " + note
	}
	return u.fixedNote(i.Key(config.FieldWrites), note)
}

func (w *window) writesRow(i instance) object {
	return column(8, row("Write access", w.writesNote(i), w.writesSwitch(i)), w.restartNotice("writes "+i.ID))
}

func (u *UI) writesSwitch(i instance) object {
	free := u.free(i.Key(config.FieldWrites))
	return choice(writeLabels, int(i.Writes), free, func(to int) {
		u.switching("writes " + i.ID)
		u.setWrites(i.ID, supervisor.Writes(to))
	})
}

func (u *UI) setWrites(id string, to supervisor.Writes) {
	u.act(func() error { return u.sup.SetWrites(id, to) })
}

// writesPosition is "off", "on" or "until 14:30".
func writesPosition(i instance) string {
	if i.Writes == supervisor.WritesForAnHour {
		return "until " + clock(i.WritesUntil)
	}
	return strings.ToLower(writeLabels[i.Writes])
}

func (u *UI) writesItems(i instance) []*fyne.MenuItem {
	if key := i.Key(config.FieldWrites); !u.free(key) {
		return []*fyne.MenuItem{item(u.fixedNote(key, ""), false, nil)}
	}
	var items []*fyne.MenuItem
	for position, label := range writeLabels {
		to := supervisor.Writes(position)
		items = append(items, item(label, to == i.Writes, func() { u.trayWrites(i.ID, to) }))
	}
	return items
}

// trayWrites switches write access. If writes would then run unasked, the click
// would approve them all, so it takes a yes in the window. It looks the instance
// up afresh, because a menu is kept for as long as its labels hold.
func (u *UI) trayWrites(id string, to supervisor.Writes) {
	i := u.snap.Instance(id)
	set := func() { u.setWrites(id, to) }
	if to == supervisor.WritesOff || !writesUnasked(i) {
		set()
		return
	}
	u.window.confirm("Switch write access to "+i.Label+" on?", plain.wrap(unaskedWarning), "Switch on", set)
}

func (w *window) confirmRow(i instance) object {
	const field = config.FieldConfirm
	chosen, note := 0, "Launches, edits and deletes all wait for your yes."
	if writesUnasked(i) {
		chosen, note = 1, "Launches and edits run without a question."
	}
	note = w.fieldNote(i, field, note)
	if i.Production {
		note = "Production always asks before every write."
	}
	free := w.free(i.Key(field)) && !i.Production
	return row("Ask before", note, choice([]string{"Every write", "Destructive ones"}, chosen, free, func(to int) {
		switch {
		case to == 0:
			w.setField(i.ID, field, string(config.ConfirmWrites))
		case chosen == 0:
			w.confirmAskingLess(i)
		}
	}))
}

func (w *window) confirmAskingLess(i instance) {
	affected := append([]instance{i}, w.sharing(i, config.FieldConfirm)...)
	affected = slices.DeleteFunc(affected, func(other instance) bool { return other.Production })
	w.confirm("Ask only before destructive writes?",
		plain.wrap("This is for "+labels(affected)+", while write access is on. "+unaskedWarning),
		"Ask less", func() { w.setField(i.ID, config.FieldConfirm, string(config.ConfirmDestructive)) })
}

const productionMeaning = "Every write asks, each time, in an approval that is marked in red."

func (w *window) productionRow(i instance) object {
	key := i.Key(config.FieldProduction)
	if key == "" {
		return nil
	}
	note := w.fixedNote(key, productionMeaning)
	if i.MarkedBy != "" {
		note = "The mark comes from " + w.snap.Instance(i.MarkedBy).Label +
			", which has the same address. Change it there."
	}
	return row("Production", note, newToggle(i.Production, w.free(key) && i.MarkedBy == "", func(on bool) {
		set := func() { w.setField(i.ID, config.FieldProduction, on) }
		if on {
			set()
			return
		}
		effect := "Its approvals will no longer be marked in red, and a yes can cover repeats of a call."
		if i.Confirm == config.ConfirmDestructive {
			effect += " While write access is on, only destructive writes will ask."
		}
		marked := w.markedBy(i)
		others := "The mark on " + labels(marked) + ", at the same address, comes from this one and goes with it."
		body := column(10, plain.wrap(effect), when(len(marked) > 0, notice(caution, plain.wrap(others))))
		w.confirm("Take the production mark off "+i.Label+"?", body, "Take it off", set)
	}))
}

// markedBy returns the instances that are production because i is.
func (u *UI) markedBy(i instance) []instance {
	return u.instancesWhere(func(other instance) bool { return other.MarkedBy == i.ID })
}

// write makes a call that changes something. If write access is off, it first offers to switch that on.
func (w *window) write(call server.Call) {
	i := w.snap.Instance(call.InstanceID)
	key := i.Key(config.FieldWrites)
	if i.AllowWrites || !i.InUse() {
		w.call(call)
		return
	}
	off := "Write access to " + i.Label + " is off"
	if !w.free(key) {
		w.dialog(off, 520, plain.wrap(w.fixedNote(key, "")), "Close")
		return
	}
	body := column(10,
		plain.wrap("This needs it, and shows its preview next. Clients have write access for that hour too."),
		when(writesUnasked(i), notice(caution, plain.wrap(unaskedWarning))))
	w.confirm(off, body, "Switch on for an hour", func() {
		w.act(func() error { return w.callWithWrites(call) })
	})
}

// callWithWrites switches write access on for an hour, if it is off, and makes the call. It runs in an action.
func (u *UI) callWithWrites(call server.Call) error {
	if !u.sup.Snapshot().Instance(call.InstanceID).AllowWrites {
		if err := u.sup.SetWrites(call.InstanceID, supervisor.WritesForAnHour); err != nil {
			return err
		}
	}
	u.call(call)
	return nil
}
