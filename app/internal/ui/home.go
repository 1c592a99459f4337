package ui

import (
	"fmt"
	"slices"
	"strings"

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

func (w *window) home() object {
	if w.snap.FirstRun() {
		return w.welcome()
	}
	w.welcomeForm = nil
	w.live = true
	s := w.snap
	var rows []object
	for _, i := range w.instancesWhere(instance.InUse) {
		rows = append(rows, keyed(i.ID, w.instanceRow(i)))
	}
	resume := newButton("Resume", func() { w.pause("", false) })
	listed := dotted(s.Address, count(s.Listed, "tool")+" listed")
	return frame("",
		w.problems(),
		when(s.Paused, notice(caution, plain.wrap("Paused. Every call is refused."), resume)),
		when(len(rows) > 0, keyed("instances", card(rows...))),
		w.demoCalls(),
		w.latestRuns(),
		w.latestChanges(),
		w.grants(),
		keyed("metrics", w.metrics(w.sup.Summary())),
		keyed("server", card(
			when(s.Address != "", row("MCP server", listed, w.copyButton(s.Address))),
			w.skillsRow())),
	)
}

// onHome is how many runs and changes Home lists.
const onHome = 3

func (w *window) latestRuns() object {
	runs := firstThose(w.snap.Runs, func(r server.Run) bool { return r.State.Active() })
	return w.latest("Runs", w.runRows(runs[:min(len(runs), onHome)]))
}

// latestChanges leaves out a plain launch, which the runs above it tell of.
func (w *window) latestChanges() object {
	changes := slices.DeleteFunc(slices.Clone(w.snap.Changes), func(c server.Change) bool {
		return c.Total == 1 && c.State == server.ChangeDone && len(w.runsOf(c.ID)) > 0
	})
	changes = firstThose(changes, isOpen)
	return w.latest("Changes", w.changeRows(changes[:min(len(changes), onHome)]))
}

// latest is the top of a page's list, with a link to that page.
func (w *window) latest(page string, rows []object) object {
	if len(rows) == 0 {
		return nil
	}
	all := newLink("All "+strings.ToLower(page), func() { w.goTo(page) })
	return keyed(page, column(2, spread(strong.in(neutral).line(page), all), card(rows...)))
}

// firstThose moves the items that match to the front, and otherwise keeps their order.
func firstThose[T any](items []T, matches func(T) bool) []T {
	others := slices.DeleteFunc(slices.Clone(items), matches)
	return append(slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !matches(item) }), others...)
}

func (w *window) skillsRow() object {
	note := caption.wrap(w.snap.SkillCount())
	skipped := slices.ContainsFunc(w.snap.Skills, func(s server.SkillStatus) bool { return s.Skipped != "" })
	switch {
	case w.snap.SkillsErr != "":
		note = caption.in(danger).wrap(w.snap.SkillCount() + "; your own folder cannot be read")
	case skipped:
		note = caption.in(caution).wrap(w.snap.SkillCount())
	}
	return spread(column(2, strong.line("Skills"), note), newButton("Open", func() { w.goTo("Skills") }))
}

func (w *window) instanceRow(i instance) object {
	if i.Kind.Local {
		return spread(column(3, nameplate(i, strong), caption.in(caution).wrap(w.localNote(i))))
	}
	note := caption.wrap(w.writesNote(i))
	var remedy object
	if problems := w.problemsOf(i); len(problems) > 0 && w.inRow(problems[0]) {
		note = caption.in(problemTone(problems[0])).wrap(problems[0].Name)
		remedy = w.remedy(problems[0])
	}
	words := column(3, nameplate(i, strong), caption.line(whoAndWhere(i)), note)
	return column(8, spread(words, remedy, muted.word("Writes"), w.writesSwitch(i)), w.restartNotice("writes "+i.ID))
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
		rows = append(rows, keyed(g.ID,
			row(dotted(g.Title, g.Target), dotted(g.Instance, g.Client, g.Tool, "until "+clock(g.Expires)),
				newButton("Revoke", func() { w.act(func() error { return w.sup.RevokeGrant(g.ID) }) }))))
	}
	name := fmt.Sprintf("Allowed again for %.0f minutes", approval.GrantTime.Minutes())
	return when(len(rows) > 0, section(name, card(rows...)))
}
