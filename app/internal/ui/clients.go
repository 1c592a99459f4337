package ui

import (
	"slices"
	"time"

	"fyne.io/fyne/v2/widget"

	"github.com/aap-mcp/aap-mcp/app/internal/clients"
)

func (w *window) clients() object {
	var known, http []object
	for _, c := range w.snap.Clients {
		known = append(known, w.clientRow(c))
	}
	for _, c := range w.snap.HTTPClients {
		http = append(http, spread(column(2, strong.line(c.Name), w.lastCall(c.Name, "Key made "+clock(c.Created))), w.pauseButton(c.ID),
			newButton("Revoke", func() { w.act(func() error { return w.sup.RevokeKey(c.ID) }) })))
	}
	http = append(http, row("Any other client", "Each copy holds a new key, which you can revoke here. It never holds your token.",
		newButton("Copy an HTTP config", w.copyHTTPConfig)))
	return w.scrolling("Clients",
		muted.wrap("Registering adds one entry, with no secret in it, to the client's config. Restart the client afterwards."),
		card(known...),
		section("Over HTTP", card(http...)),
		w.restartNotice(),
	)
}

func (w *window) clientRow(c clients.Status) object {
	register := func() { w.register(c.ID) }
	remove := newButton("Remove", func() { w.act(func() error { return w.sup.Unregister(c.ID) }) })
	var controls []object
	var note object = caption.line(c.Path)
	switch c.State {
	case clients.Registered:
		controls, note = []object{badge("Registered", good), w.pauseButton(c.ID), remove}, w.lastCall(c.Name, "")
	case clients.Stale:
		controls = []object{badge("Stale", caution), newButton("Repair", register).as(widget.HighImportance), remove}
	case clients.Broken:
		controls = []object{badge("Config unreadable", danger), newButton("Open the file", func() { w.openPath(c.Path) })}
	case clients.Found:
		controls = []object{badge("Found", info), newButton("Register", register).as(widget.HighImportance)}
	default:
		controls, note = []object{badge("Not installed", neutral), newButton("Register", register)}, nil
	}
	return spread(column(2, strong.line(c.Name), note, when(c.Detail != "", caption.wrap(sentence(c.Detail)))), controls...)
}

func (u *UI) register(id string) {
	u.act(func() error { return u.sup.Register(id) })
}

func (w *window) lastCall(client, more string) object {
	return watched(w, func() time.Time { return w.sup.Summary().LastCall[client] }, func(last time.Time) object {
		if last.IsZero() {
			return caption.line(dotted("No call since the app started", more))
		}
		return caption.line(dotted("Last call "+clock(last), more))
	})
}

func (w *window) pauseButton(id string) object {
	if slices.Contains(w.snap.PausedIDs, id) {
		return newButton("Resume", func() { w.pause(id, false) }).as(widget.HighImportance)
	}
	return newButton("Pause", func() { w.pause(id, true) })
}

func (u *UI) copyHTTPConfig() {
	u.act(func() error {
		text, err := u.sup.NewHTTPConfig()
		if err == nil {
			u.post(func() { u.app.Clipboard().SetContent(text) })
		}
		return err
	})
}

// restartNotice is for the clients that ignore list_changed. It goes last on a
// page, so that the switch that caused it does not move.
func (w *window) restartNotice() object {
	return when(!w.snap.ToolsChanged.IsZero(), notice(info, plain.wrap("The list of tools changed at "+clock(w.snap.ToolsChanged)+
		". Restart Claude Desktop, Cursor or Codex to see it. A tool that is off is refused either way.")))
}
