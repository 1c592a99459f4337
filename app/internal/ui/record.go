package ui

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
)

// This file shows one call of the audit log.

func newRecordRow() object {
	what := column(1, strong.line(""), caption.line(""))
	outcome := atLeast(150, 0, column(1, strong.line(""), caption.line("")))
	return pad(5, 8, container.NewBorder(nil, nil, nil, padSides(12, 0, outcome), what))
}

func (u *UI) fillRecordRow(o object, r activity.Record) {
	lines := texts(o)
	what := toolWords(r.Tool)
	arguments := strings.TrimPrefix(string(r.Arguments), "{}")
	if r.Preview != nil {
		what = cmp.Or(inWords(*r.Preview), what)
		arguments = ""
	}
	outcome, t := u.outcomeOf(r)
	strong.set(lines[0], shorten(what, 160))
	caption.set(lines[1], shorten(dotted(r.InstanceName, r.Client, r.Tool, arguments), 160))
	strong.in(t).set(lines[2], outcome)
	caption.set(lines[3], dotted(clock(r.Time), duration(r.Duration)))
}

// toolWords turns a tool's name into words: "List jobs" for jobs_list.
func toolWords(name string) string {
	words := strings.ReplaceAll(name[strings.LastIndexByte(name, '.')+1:], "_", " ")
	for _, ending := range [][2]string{
		{" launch create", "Launch "}, {" relaunch create", "Relaunch "}, {" cancel create", "Cancel "},
		{" update create", "Update "}, {" partial update", "Edit "}, {" destroy", "Delete "},
		{" list", "List "}, {" retrieve", "Read "},
	} {
		if object, found := strings.CutSuffix(words, ending[0]); found {
			return ending[1] + object
		}
	}
	return sentence(words)
}

func (u *UI) outcomeOf(r activity.Record) (string, tone) {
	runs, runsTone := u.startedRuns(r.Change)
	switch {
	case r.Joined:
		return "Joined a change", neutral
	case len(r.Unexpected) > 0:
		return "Unexpected effect", danger
	case r.Outcome == activity.OK && runs != "":
		return runs, runsTone
	case r.Outcome == activity.OK && r.Link != "" && r.Risk != "read":
		return "Started", neutral // how the run ended is not known here
	case r.Outcome == activity.OK && r.Decision == activity.Allowed:
		return "Allowed, done", good
	case r.Outcome == activity.OK:
		return "Done", good
	case r.Outcome == activity.Failed:
		return "Failed", danger
	case r.Outcome == activity.Sending && u.stillRuns(r.Change):
		return "Running", info
	case r.Outcome == activity.Sending:
		return "Sent, no reply", caution
	case r.Decision == activity.Denied:
		return "Denied", caution
	case r.Decision == activity.Pending:
		return "Not answered", neutral
	}
	return "Not run", neutral
}

func (u *UI) stillRuns(changeID string) bool {
	return slices.ContainsFunc(u.snap.Changes, func(c server.Change) bool { return c.ID == changeID && isOpen(c) })
}

// deciders puts the audit log's words for who decided into a person's.
var deciders = map[string]string{
	"window": "you, in the window", "grant": "an earlier yes that covered repeats", "stop": "Stop, in the window",
	"elicitation": "you, in the client", "timeout": "the time limit", "quit": "quitting the app",
	"hang-up": "the client hanging up", "client-cancel": "the client canceling", "switch-off": "a switch",
}

// indented sets JSON out on several lines, unless it is short.
func indented(arguments []byte) string {
	var text bytes.Buffer
	if len(arguments) <= 60 || json.Indent(&text, arguments, "", "  ") != nil {
		return string(arguments)
	}
	return text.String()
}

func (w *window) showRecord(r activity.Record) {
	fact := func(label, text string) object { return when(text != "", labelled(label, value(text))) }
	outcome, _ := w.outcomeOf(r)
	if r.Status != 0 {
		outcome = dotted(outcome, english.Sprintf("HTTP %d", r.Status))
	}
	decision := sentence(r.Decision)
	if r.DecidedBy != "" {
		decision += " by " + cmp.Or(deciders[r.DecidedBy], r.DecidedBy)
	}
	address := r.Instance
	var shown, warnings object
	var d *dialog
	lead := heading.wrap(toolWords(r.Tool))
	if p := r.Preview; p != nil {
		address = cmp.Or(address, p.Instance)
		lead = column(0, headlineOf(phrasesOf(*p), heading))
		shown = section("What was shown", previewer{func() { d.fit() }}.body(*p, nil))
		warnings = warningList(listWarnings(approval.Request{Preview: *p}))
	}
	body := column(10, lead,
		when(len(r.Unexpected) > 0, notice(danger,
			column(0, strong.line("Unexpected effect"), lineList(r.Unexpected)))),
		warnings,
		column(0,
			fact("Outcome", dotted(outcome, duration(r.Duration), byteSize(int64(r.Bytes))+" to the model")),
			fact("Error", inPlainWords(r.Error)),
			fact("Decision", decision),
			fact("Instance", dotted(r.InstanceName, address)),
			fact("Client", r.Client),
			fact("Time", r.Time.Local().Format(time.DateTime))),
		shown,
		column(0,
			fact("Tool", dotted(r.Tool, r.Service, r.Risk)),
			when(len(r.Arguments) > 0, labelled("Arguments", quoted(indented(r.Arguments)))),
			fact("Link", r.Link),
			fact("Record", dotted(r.ID, r.Change))))
	open := newButton("Open in the browser", func() { w.openLink(r.Link) }).as(widget.HighImportance)
	d = w.dialog("One call", 720, body, "Close", when(r.Link != "", open))
}
