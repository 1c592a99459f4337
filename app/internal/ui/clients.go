package ui

import (
	"slices"

	"fyne.io/fyne/v2/widget"

	"github.com/aap-mcp/aap-mcp/app/internal/clients"
)

func (w *window) clients() object {
	var known, http []object
	for _, c := range w.snap.Clients {
		known = append(known, w.clientRow(c))
	}
	for _, c := range w.snap.HTTPClients {
		http = append(http, spread(column(2, strong.line(c.Name),
			w.callsOf(c.ID, c.Name, "Key made "+clock(c.Created))),
			w.pauseButton(c.ID),
			newButton("Revoke", func() { w.act(func() error { return w.sup.RevokeKey(c.ID) }) })))
	}
	http = append(http, row("Any other client",
		"Each copy holds a new key, which you can revoke here. It never holds your token.",
		newButton("Copy an HTTP config", w.copyHTTPConfig)))
	return frame("Clients",
		muted.wrap("Registering adds one entry, with no secret in it, to the client's config."),
		card(known...),
		section("Over HTTP", card(http...)),
	)
}

func (w *window) clientRow(c clients.Status) object {
	register := func() { w.register(c.ID) }
	remove := newButton("Remove", func() { w.act(func() error { return w.sup.Unregister(c.ID) }) })
	var controls []object
	var note, next object
	note = caption.line(c.Path)
	switch c.State {
	case clients.Registered:
		controls = []object{badge("Registered", good), w.pauseButton(c.ID), remove}
		if w.snap.FirstUsed[c.ID].IsZero() {
			next = notice(info, plain.wrap("Registered. Restart "+c.Name+", and it shows here as connected."))
		} else {
			controls[0] = badge("Connected", good)
			note = w.callsOf(c.ID, c.Name, "")
		}
	case clients.Stale:
		controls = []object{badge("Stale", caution), newButton("Repair", register).as(widget.HighImportance), remove}
	case clients.Broken:
		controls = []object{badge("Config unreadable", danger),
			newButton("Open the file", func() { w.openPath(c.Path) })}
	case clients.Found:
		controls = []object{badge("Found", info), newButton("Register", register).as(widget.HighImportance)}
	default:
		controls, note = []object{badge("Not installed", neutral), newButton("Register", register)}, nil
	}
	detail := when(c.Detail != "", caption.wrap(sentence(inPlainWords(c.Detail))))
	return column(8, spread(column(2, strong.line(c.Name), note, detail), controls...), next)
}

func (u *UI) register(id string) {
	u.act(func() error { return u.sup.Register(id) })
}

// callsOf says when a client first connected, and when it last called.
func (w *window) callsOf(id, name, more string) object {
	w.live = true
	first := w.snap.FirstUsed[id]
	if first.IsZero() {
		return caption.wrap(dotted("Not connected yet", more))
	}
	last := "No call since the app started"
	if at := w.sup.Summary().LastCall[name]; !at.IsZero() {
		last = "Last call " + clock(at)
	}
	return caption.wrap(dotted("First connected "+clock(first), last, more))
}

func (w *window) pauseButton(id string) object {
	if slices.Contains(w.snap.PausedIDs, id) {
		return newButton("Resume", func() { w.pause(id, false) }).known("pause").as(widget.HighImportance)
	}
	return newButton("Pause", func() { w.pause(id, true) }).known("pause")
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
