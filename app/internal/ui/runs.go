package ui

import (
	"cmp"
	"slices"
	"time"

	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
)

func (w *window) runs() object {
	w.live = true
	chosen := 0
	if w.allRuns {
		chosen = 1
	}
	whose := choice([]string{"Started by clients", "All of mine"}, chosen, true, func(to int) {
		w.allRuns = to == 1
		w.render()
	})
	list := empty("No runs yet", "A job, a workflow or a pipeline that a client starts is followed here until it ends.")
	if runs := firstThose(w.snap.Runs, func(r server.Run) bool { return r.State.Active() }); len(runs) > 0 {
		const most = 60 // a plan may start hundreds
		list = column(8, card(w.runRows(runs[:min(len(runs), most)])...),
			when(len(runs) > most, caption.line("And "+count(len(runs)-most, "earlier run")+".")))
	}
	return frame("", spread(title.line("Runs"), whose), list)
}

// attend tells the server which runs are in view.
func (w *window) attend() {
	attention := server.Away
	switch {
	case !w.visible:
	case w.page == "Runs" && w.allRuns:
		attention = server.AtAllRuns
	case slices.Contains([]string{"Home", "Runs", "Changes", "Activity"}, w.page):
		attention = server.AtClientRuns
	}
	if attention != w.attention {
		w.attention = attention
		w.act(func() error { return w.sup.Attend(attention) })
	}
}

// runsOf returns the runs that a change started.
func (u *UI) runsOf(changeID string) (runs []server.Run) {
	for _, r := range u.snap.Runs {
		if changeID != "" && r.Change == changeID {
			runs = append(runs, r)
		}
	}
	return runs
}

func runState(r server.Run) (string, tone) {
	switch r.State {
	case server.RunRunning:
		return "Running", info
	case server.RunWaiting:
		return "Waiting", caution
	case server.RunSucceeded:
		return "Succeeded", good
	case server.RunFailed:
		return "Failed", danger
	case "":
		return "Started", neutral
	}
	return sentence(string(r.State)), neutral
}

func (w *window) runRows(runs []server.Run) (rows []object) {
	for _, r := range runs {
		rows = append(rows, keyed(r.ID, w.runRow(r)))
	}
	return rows
}

func (w *window) runRow(r server.Run) object {
	state, t := runState(r)
	name := plate(cmp.Or(r.Name, sentence(r.Number)), strong, when(r.DryRun, modeBadge(approval.DryRun)))
	var now string
	switch {
	case r.State == server.RunWaiting && r.Task != "":
		now = "Waits for " + r.Task
	case r.State == server.RunRunning && r.Task != "":
		now = "Task: " + r.Task
	case !r.State.Active():
		now = r.Summary
	}

	var action object
	switch {
	case r.State.Active():
		action = newButton("Cancel", func() {
			w.write(server.Call{Client: you, InstanceID: r.InstanceID, Tool: r.CancelTool,
				Arguments: r.CancelArguments})
		})
	case r.State == server.RunSucceeded:
		action = newButton("Details", func() { w.explainRun(r) })
	case r.State == server.RunFailed || r.State == server.RunCanceled:
		action = newButton("Why?", func() { w.explainRun(r) })
	}
	return stateRow(badge(state, t), spread(name, action, w.openButton(r)),
		when(now != "", plain.wrap(shorten(now, 320))),
		w.footnote(r.InstanceID, r.Instance, runTime(r), r.Hosts, r.Number, shorten(r.Client, 30)),
		when(r.Trouble != "", caption.in(caution).wrap("This may be out of date: "+inPlainWords(r.Trouble))))
}

func (w *window) openButton(r server.Run) object {
	return when(r.Link != "", newButton("Open in "+r.Service, func() { w.openLink(r.Link) }))
}

// footnote is the last line of a row. It begins with the instance, which is red for production.
func (u *UI) footnote(instanceID, name string, notes ...string) object {
	look := caption
	if i := u.snap.Instance(instanceID); i.Production {
		name = trayName(i)
		look = caption.in(danger)
	}
	look.bold = true
	where := column(0, padSides(0, 4, look.word(shorten(name, 40))))
	return container.NewBorder(nil, nil, where, nil, caption.wrap(dotted(notes...)))
}

// stateRow is a row of the Runs or the Changes page. Its first line is as tall as a button, and holds any.
func stateRow(state, first object, rest ...object) object {
	const lineHeight = 30
	left := column(0, atLeast(92, lineHeight, across(0, state)))
	lines := column(2, append([]object{atLeast(0, lineHeight, first)}, rest...)...)
	return pad(-2, 0, container.NewBorder(nil, nil, left, nil, lines))
}

// runTime is how long a run has gone on, or how long it took and when.
func runTime(r server.Run) string {
	switch {
	case r.Started.IsZero():
		return ago(r.Since)
	case r.State.Active():
		return stopwatch(max(0, time.Since(r.Started)))
	case r.Ended.IsZero():
		return ago(r.Started)
	}
	return sentence(ago(r.Ended)) + ", after " + stopwatch(max(0, r.Ended.Sub(r.Started)))
}

// explainRun opens at once, and fills in when the server has answered.
func (w *window) explainRun(r server.Run) {
	body := column(10, muted.line("Reading the run…"))
	open := w.openButton(r)
	if b, ok := open.(*button); ok {
		b.as(widget.HighImportance)
	}
	d := w.dialog(dotted(shorten(r.Name, 60), r.Number), 760, body, "Close", open)
	go func() {
		found, err := w.sup.ExplainRun(r.ID)
		w.post(func() {
			body.Objects = findingParts(found, r.State == server.RunSucceeded)
			if err != nil {
				body.Objects = []object{refusal(err)}
			}
			if d.isOpen() {
				d.fit()
			}
		})
	}()
}

// findingParts keeps a diagnosis in a box, since it is mostly a run's own output.
func findingParts(found server.Finding, succeeded bool) []object {
	parts := []object{plain.wrap(found.Summary), when(found.Advice != "", notice(info, plain.wrap(found.Advice)))}
	switch {
	case found.Text == "":
	case succeeded:
		parts = append(parts, findings(found.Text))
	default:
		parts = append(parts, quoted(found.Text))
	}
	return present(parts)
}
