package ui

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
)

func (w *window) changes() object {
	w.live = true
	if len(w.snap.Changes) == 0 {
		const advice = "Every write that a client makes is listed here, with a way back where there is one."
		return frame("Changes", empty("No changes yet", advice))
	}
	return frame("Changes", card(w.changeRows(firstThose(w.snap.Changes, isOpen))...))
}

func isOpen(c server.Change) bool {
	return c.State == server.ChangeChecking || c.State == server.ChangeWaiting || c.State == server.ChangeRunning
}

func unexpectedOf(c server.Change) (all []string) {
	for _, step := range c.Steps {
		all = append(all, step.Unexpected...)
	}
	return all
}

// errorOf says why a change did not get to its end.
func errorOf(c server.Change) string {
	for _, step := range c.Steps {
		if step.Error != "" {
			return step.Error
		}
	}
	return c.Error
}

func changeState(c server.Change) (string, tone) {
	switch {
	case c.State == server.ChangeRunning:
		return "Running", info
	case c.State == server.ChangeWaiting:
		return "Waiting", caution
	case c.UndoneBy != "":
		return "Undone", neutral
	case len(unexpectedOf(c)) > 0:
		return "Unexpected", danger
	case c.State == server.ChangeDone:
		return "Done", good
	case c.State == server.ChangeFailed:
		return "Failed", danger
	case c.State == server.ChangeChecking:
		return "Checking", neutral
	}
	return sentence(string(c.State)), caution
}

// startedRuns says how the runs of a change stand, so that a launch that was sent does not pass for one that worked.
func (u *UI) startedRuns(changeID string) (words string, t tone) {
	runs := u.runsOf(changeID)
	some := func(match func(server.Run) bool) bool { return slices.ContainsFunc(runs, match) }
	// A run that is no longer listed may have failed.
	lacksSome := func(c server.Change) bool { return c.ID == changeID && c.Runs > len(runs) }
	unlisted := slices.ContainsFunc(u.snap.Changes, lacksSome)
	switch {
	case len(runs) == 0 && !unlisted:
		return "", tone{}
	case some(func(r server.Run) bool { return r.State == server.RunFailed }):
		return "Run failed", danger
	case some(func(r server.Run) bool { return r.State.Active() }):
		return "Running", info
	case some(func(r server.Run) bool { return r.State == server.RunCanceled }):
		return "Canceled", neutral
	case unlisted || some(func(r server.Run) bool { return r.State != server.RunSucceeded }):
		return "Started", neutral
	}
	return "Succeeded", good
}

func (w *window) changeRows(changes []server.Change) (rows []object) {
	for _, c := range changes {
		rows = append(rows, keyed(c.ID, w.changeRow(c)))
	}
	return rows
}

func (w *window) changeRow(c server.Change) object {
	state, t := changeState(c)
	if runs, runsTone := w.startedRuns(c.ID); runs != "" && t == good {
		state = runs
		t = runsTone
	}
	running := c.State == server.ChangeRunning
	var progress, wayBack string
	if c.Total > 1 && (running || c.Done < c.Total) {
		progress = english.Sprintf("%d of %d done", c.Done, c.Total)
	}
	if running {
		progress = dotted(progress, sentence(c.Progress))
	}
	if !isOpen(c) && c.UndoneBy == "" && c.Done > 0 && c.Undo.Extent != approval.Fully {
		wayBack, _ = undoWords(c.Undo)
	}
	what, purpose := splitSummary(c.Summary)
	details := when(len(c.Steps) > 0, newButton("Details", func() { w.showChange(c) }))
	first := spread(strong.wrap(shorten(what, 220)), w.changeAction(c), details)
	return stateRow(badge(state, t), first,
		when(purpose != "", plain.wrap("“"+shorten(purpose, 200)+"”")),
		when(running && c.Total > 1, progressBar(c.Done, c.Total)),
		when(progress != "", plain.wrap(shorten(progress, 200))),
		faults(unexpectedOf(c), errorOf(c)),
		w.footnote(c.InstanceID, c.Instance, sentence(ago(c.Time)), shorten(c.Client, 30), wayBack))
}

// splitSummary parts what a plan does from what its model said it was for, which follows in brackets and quotes.
func splitSummary(summary string) (what, purpose string) {
	phrases := parseHeadline(summary)
	n := len(phrases)
	if n < 3 || phrases[n-1].Text != ")" || !strings.HasSuffix(phrases[n-3].Text, " (") {
		return summary, ""
	}
	purpose = phrases[n-2].Text
	return strings.TrimSuffix(summary, " ("+strconv.Quote(purpose)+")"), purpose
}

func (w *window) changeAction(c server.Change) object {
	switch {
	case c.State == server.ChangeWaiting:
		return newButton("Review…", w.raiseQueue)
	case isOpen(c):
		return newButton("Stop", func() { w.act(func() error { return w.sup.StopChange(c.ID) }) })
	case c.UndoneBy == "" && canUndo(c.Undo):
		return newButton("Undo…", func() { w.undo(c) })
	}
	return nil
}

// undo only asks. The guard shows its preview, as for any call of the window's.
func (w *window) undo(c server.Change) {
	arguments, _ := json.Marshal(map[string]string{"id": c.ID})
	w.write(server.Call{Client: you, InstanceID: c.InstanceID, Tool: "undo_change", Arguments: string(arguments)})
}

// faults shows the first of what went wrong. Details has the rest.
func faults(unexpected []string, failure string) object {
	text := failure
	if len(unexpected) > 0 {
		text = strings.Join(unexpected, " ")
	}
	return when(text != "", plain.in(danger).wrap(shorten(sentence(inPlainWords(text)), 260)))
}

var stepStates = map[string]struct {
	word string
	tone tone
}{
	"done": {"Done", good}, "failed": {"Failed", danger},
	"not_sent": {"Not sent", neutral}, "unknown": {"No reply", caution},
}

func (w *window) showChange(c server.Change) {
	steps := manyRows(len(c.Steps), 4, func(i int) object {
		step := c.Steps[i]
		var troubles []object
		for _, text := range append(slices.Clone(step.Unexpected), inPlainWords(step.Error)) {
			if text != "" {
				troubles = append(troubles, plain.in(danger).wrap(sentence(text)))
			}
		}
		state := stepStates[step.Status]
		words := middle(plain.wrap(fmt.Sprintf("%d. %s", i+1, dotted(step.Title, step.Target))))
		return stateRow(badge(cmp.Or(state.word, step.Status), state.tone), words, troubles...)
	})
	wayBack, _ := undoWords(c.Undo)
	if c.UndoneBy != "" {
		wayBack = "It has been undone"
	}
	left := c.Total - len(c.Steps)
	what, purpose := splitSummary(c.Summary)
	w.dialog("One change", 720, column(10,
		headlineOf(parseHeadline(what), strong),
		column(0,
			when(purpose != "", labelled("The model said", value(purpose))),
			labelled("Made", value(dotted(clock(c.Time), c.Instance, c.Client, c.ID))),
			labelled("Undo", column(0, value(wayBack), lineList(c.Undo.Lost)))),
		steps,
		when(left > 0 && !isOpen(c), muted.wrap("Not tried: "+count(left, "more write")+"."))), "Close")
}

func progressBar(done, total int) object {
	bar := container.New(shareLayout(float32(done)/float32(total)), newFill(colorName, "", 3), newFill(info.ink, "", 3))
	return keyed(fmt.Sprint(done, total), pad(2, 0, bar))
}

// shareLayout lays a bar over that share of its track.
type shareLayout float32

func (shareLayout) MinSize([]object) fyne.Size { return fyne.NewSize(60, 6) }

func (share shareLayout) Layout(objects []object, size fyne.Size) {
	objects[0].Resize(size)
	objects[1].Resize(fyne.NewSize(size.Width*min(1, float32(share)), size.Height))
}
