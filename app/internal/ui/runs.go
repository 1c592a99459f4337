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
	name := plate(cmp.Or(r.Name, sentence(r.Number)), strong, when(r.DryRun, modeBadge(approval.DryRun)), w.productionMark(r.InstanceID))
	var now string
	switch {
	case r.State == server.RunWaiting && r.Task != "":
		now = "Waits for " + r.Task
	case r.State == server.RunRunning && r.Task != "":
		now = "Task: " + r.Task
	case !r.State.Active():
		now = r.Summary
	}
	words := column(2, name,
		when(now != "", plain.wrap(shorten(now, 220))),
		when(r.Hosts != "", caption.wrap(r.Hosts)),
		caption.wrap(dotted(runTime(r), shorten(r.Instance, 30), r.Number, shorten(r.Client, 30))),
		when(r.Trouble != "", caption.in(caution).wrap("This may be out of date: "+inPlainWords(r.Trouble))))

	var action object
	switch {
	case r.State.Active():
		action = newButton("Cancel", func() {
			w.call(server.Call{Client: you, InstanceID: r.InstanceID, Tool: r.CancelTool, Arguments: r.CancelArguments})
		})
	case r.State == server.RunSucceeded:
		action = newButton("Details", func() { w.explainRun(r) })
	case r.State == server.RunFailed || r.State == server.RunCanceled:
		action = newButton("Why?", func() { w.explainRun(r) })
	}
	return stateRow(badge(state, t), words, action, w.openButton(r))
}

func (w *window) openButton(r server.Run) object {
	return when(r.Link != "", newButton("Open in "+r.Service, func() { w.openLink(r.Link) }))
}

func (u *UI) productionMark(instanceID string) object {
	return when(u.snap.Instance(instanceID).Production, badge("Production", alarm))
}

// stateRow is a line of the Runs or the Changes page.
func stateRow(state, words object, controls ...object) object {
	left := atLeast(92, 0, column(0, across(0, state)))
	right := column(0, padSides(10, 0, across(6, controls...)))
	return container.NewBorder(nil, nil, left, right, column(0, words))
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
	d := w.dialog(dotted(shorten(r.Name, 80), r.Number), 760, body, "Close", open)
	go func() {
		found, err := w.sup.ExplainRun(r.ID)
		w.post(func() {
			body.Objects = present([]object{plain.wrap(found.Summary), when(found.Text != "", quotedDiff(found.Text))})
			if err != nil {
				body.Objects = []object{refusal(err)}
			}
			if d.isOpen() {
				d.fit()
			}
		})
	}()
}
