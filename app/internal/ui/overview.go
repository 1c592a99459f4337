package ui

import (
	"fmt"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
)

// inTrouble relies on warnings coming last.
func (u *UI) inTrouble() bool { return len(u.snap.Problems) > 0 && !u.snap.Problems[0].Warning }

// headline is the state in a few words.
func (u *UI) headline() (string, tone) {
	servers := u.servers()
	connected := u.instancesWhere(func(i instance) bool {
		return i.InUse() && !i.Kind.Local && i.Connection.State == server.Connected
	})
	switch {
	case u.inTrouble():
		return u.snap.Problems[0].Name, danger
	case u.snap.Paused:
		return "Paused", caution
	case u.snap.FirstRun():
		return "Not set up", neutral
	case len(servers) == 0:
		return "Running with no server", good
	case len(connected) == 0:
		return "Connecting…", neutral
	case len(servers) == 1:
		return "Connected as " + shorten(servers[0].Connection.User, 32), good
	case len(connected) < len(servers):
		return fmt.Sprintf("%d of %d instances connected", len(connected), len(servers)), neutral
	}
	return count(len(servers), "instance") + " connected", good
}

func (w *window) overview() object {
	if w.snap.FirstRun() {
		return w.welcome()
	}
	w.welcomeForm = nil
	s := w.snap
	var rows []object
	for _, i := range w.instancesWhere(instance.InUse) {
		rows = append(rows, w.instanceRow(i))
	}
	listed := dotted(s.Address, count(s.Listed, "tool")+" listed")
	rows = append(rows, when(s.Address != "", row("MCP server", listed, w.copyButton(s.Address))))
	resume := newButton("Resume", func() { w.pause("", false) })
	return w.scrolling("Overview",
		w.problems(),
		when(s.Paused, notice(caution, plain.wrap("Paused. Every call is refused."), resume)),
		card(rows...),
		w.grants(),
		watched(w, w.sup.Summary, w.metrics),
	)
}

func (w *window) instanceRow(i instance) object {
	if i.Kind.Local {
		return column(3, nameplate(i, strong), caption.wrap(w.serviceNote(i)))
	}
	note := caption.wrap(w.writesNote(i))
	var remedy object
	if problems := w.problemsOf(i); len(problems) > 0 && w.inRow(problems[0]) {
		note = caption.in(problemTone(problems[0])).wrap(problems[0].Name)
		remedy = w.remedy(problems[0])
	}
	words := column(3, nameplate(i, strong), caption.wrap(whereAndWho(i)), note)
	return spread(words, remedy, muted.word("Writes"), w.writesSwitch(i))
}

// fixedNote returns note, unless a variable fixes the setting.
func (u *UI) fixedNote(key, note string) string {
	if variable := u.snap.Fixed[key]; variable != "" {
		return "Fixed by the variable " + variable + "."
	}
	return note
}

func (u *UI) free(key string) bool { return u.snap.Fixed[key] == "" }

func (w *window) grants() object {
	var rows []object
	for _, g := range w.snap.Grants {
		rows = append(rows, row(dotted(g.Title, g.Target), dotted(g.Instance, g.Client, g.Tool, "until "+clock(g.Expires)),
			newButton("Revoke", func() { w.act(func() error { return w.sup.RevokeGrant(g.ID) }) })))
	}
	name := fmt.Sprintf("Allowed again for %.0f minutes", approval.GrantTime.Minutes())
	return when(len(rows) > 0, section(name, card(rows...)))
}
