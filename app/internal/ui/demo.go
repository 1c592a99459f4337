package ui

import (
	"fyne.io/fyne/v2/widget"

	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/server"
)

// demoCalls lets a newcomer see an approval, a run and an undo with no client.
func (w *window) demoCalls() object {
	if !w.snap.Demo {
		return nil
	}
	const about = "Each makes the call that a client would, and switches write access on for an hour. " +
		"Afterwards, undo the plan under Changes."
	try := func(text string, call server.Call) object {
		return newButton(text, func() { w.callInDemo(call) }).as(widget.HighImportance)
	}
	return keyed("demo", card(row("Try it with no client", about,
		try("Launch a job", supervisor.DemoLaunch), try("Propose a plan", supervisor.DemoPlan))))
}

func (w *window) callInDemo(call server.Call) {
	w.act(func() error {
		// The demo may have been left since the click, and these calls are for nothing else.
		if !w.sup.Snapshot().Demo {
			return nil
		}
		return w.callWithWrites(call)
	})
}
