package ui

import "time"

// Some clients ignore list_changed, and show a changed list of tools only after a restart.
// The notice of that goes where the person has just been looking.

// inTray is the place of every switch in the tray.
const inTray = "tray"

// lastSwitch is where and when the person last moved a switch.
type lastSwitch struct {
	place string
	at    time.Time
}

func (u *UI) switching(place string) { u.switched = lastSwitch{place, time.Now()} }

func (u *UI) needsRestart(place string) bool {
	return u.switched.place == place && !u.snap.ToolsChanged.Before(u.switched.at)
}

// restartNotice goes under its switch, so that the switch does not move.
func (u *UI) restartNotice(place string) object {
	const text = "Restart Claude Desktop, Cursor or Codex to see the changed tools. One that is off is refused already."
	return when(u.needsRestart(place), notice(info, plain.wrap(text)))
}
