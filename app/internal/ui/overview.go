package ui

import (
	"fmt"

	"fyne.io/fyne/v2/widget"

	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// headline is the state in a few words.
func (u *UI) headline() (string, tone) {
	s := u.snap
	switch {
	case len(s.Problems) > 0:
		return s.Problems[0].Name, danger
	case s.Paused:
		return "Paused", caution
	case s.AAP.State == server.Connected:
		return "Connected as " + shorten(s.AAP.User, 32), good
	case s.FirstRun():
		return "Not set up", neutral
	case s.Settings.BaseURL == "" && !s.Demo:
		return "Running without AAP", good
	}
	return "Connecting…", neutral
}

func (w *window) overview() object {
	if w.snap.FirstRun() {
		return w.welcome()
	}
	w.welcomeForm = nil
	s := w.snap
	return w.scrolling("Overview",
		w.problems(),
		when(s.Paused, notice(caution, plain.wrap("Paused. Every call is refused."), newButton("Resume", func() { w.pause("", false) }))),
		card(w.connectionRow(supervisor.AAP, s.AAP), w.writesRow(),
			when(s.Address != "", row("MCP server", dotted(s.Address, count(s.Listed, "tool")+" listed"), w.copyButton(s.Address)))),
		w.grants(),
		watched(w, w.sup.Summary, w.metrics),
	)
}

func (w *window) connectionRow(service supervisor.Service, c server.Connection, controls ...object) object {
	name, t := c.URL, danger
	switch {
	case w.snap.Demo && service == supervisor.AAP:
		name = "Demo instance"
	case name == "":
		name = "No " + string(service) + " address"
	}
	note := ""
	switch c.State {
	case server.Connected:
		t, note = good, dotted("Signed in as "+shorten(c.User, 60), c.Version)
	case server.NotSetUp, server.Connecting, "":
		t = neutral
	}
	return row(name, note, append([]object{when(c.State != "", badge(sentence(string(c.State)), t))}, controls...)...)
}

// fixedNote returns note, unless a variable fixes the setting.
func (u *UI) fixedNote(key, note string) string {
	if variable := u.snap.Fixed[key]; variable != "" {
		return "Fixed by the variable " + variable + "."
	}
	return note
}

func (u *UI) free(key string) bool { return u.snap.Fixed[key] == "" }

var writeLabels = []string{supervisor.WritesOff: "Off", supervisor.WritesForAnHour: "For an hour", supervisor.WritesOn: "On"}

func (w *window) writesRow() object {
	s := w.snap
	note := w.writesNote(s.Settings.AllowWrites)
	if s.Instances[0].Writes == supervisor.WritesForAnHour {
		note = "On until " + clock(s.Instances[0].WritesUntil) + ". " + note
	}
	return row("Write access", w.fixedNote(supervisor.KeyWrites, note),
		choice(writeLabels, int(s.Instances[0].Writes), w.free(supervisor.KeyWrites), func(i int) { w.setWrites(supervisor.Writes(i)) }))
}

func (u *UI) writesNote(on bool) string {
	switch {
	case !on:
		return "Clients can only read."
	case u.snap.Settings.Confirm == config.ConfirmDestructive:
		return "Only destructive changes wait for your yes."
	}
	return "Every change waits for your yes."
}

func (u *UI) setWrites(to supervisor.Writes) {
	u.act(func() error { return u.sup.SetWrites(supervisor.AAP.ID(), to) })
}

func (w *window) problems() object {
	list := column(8)
	for _, p := range w.snap.Problems {
		words := column(3, strong.line(p.Name), plain.wrap(p.Advice), when(p.Detail != "", quoted(p.Detail)))
		list.Objects = append(list.Objects, notice(danger, words, w.remedy(p).as(widget.HighImportance)))
	}
	if len(w.snap.Warnings) > 0 {
		list.Objects = append(list.Objects, notice(caution,
			column(3, strong.line(count(len(w.snap.Warnings), "warning")), quotedList(w.snap.Warnings)), newButton("Open the file", w.editSettings)))
	}
	return when(len(list.Objects) > 0, list)
}

func (w *window) remedy(p supervisor.Problem) *button {
	switch p.Fix {
	case supervisor.EnterToken:
		return newButton("Enter a token…", func() { w.enterToken(supervisor.Service(w.snap.Instance(p.Instance).Kind.Title)) })
	case supervisor.Unlock:
		return newButton("Open the keychain", func() { w.slowly(func() error { return w.sup.Unlock(p.Instance) }) })
	case supervisor.ChooseCA:
		return newButton("Choose a CA file…", w.chooseCA)
	case supervisor.ChangePort:
		return newButton("Change the port…", w.changePort)
	case supervisor.EditSettings:
		return newButton("Open the file", w.editSettings)
	case supervisor.ReviewEdit:
		return newButton("Review…", w.reviewEdit)
	case supervisor.ReadCrash:
		return newButton("Open the folder", func() {
			w.openPath(w.snap.Files.Logs)
			w.act(w.sup.ForgetCrash)
		})
	}
	return newButton("Try again", func() { w.slowly(w.sup.Reload) })
}

func (w *window) grants() object {
	var rows []object
	for _, g := range w.snap.Grants {
		rows = append(rows, row(dotted(g.Title, g.Target), dotted(g.Instance, g.Client, g.Tool, "until "+clock(g.Expires)),
			newButton("Revoke", func() { w.act(func() error { return w.sup.RevokeGrant(g.ID) }) })))
	}
	return when(len(rows) > 0, section(fmt.Sprintf("Allowed again for %.0f minutes", approval.GrantTime.Minutes()), card(rows...)))
}
