package ui

import (
	"errors"
	"os"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	chooser "fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/activity"
)

// activityLimit bounds the list. Filters and the export reach the whole log.
const activityLimit = 1000

// activityView lists the audit log. It reads in the background, one read at a time.
type activityView struct {
	w       *window
	filter  activity.Filter
	records []activity.Record
	shown   logView
	reading bool
	runs    []server.Run // as the rows tell of them

	client  *widget.Select
	list    *list
	body    *fyne.Container
	footer  *fyne.Container
	content object
}

// logView tells whether a read would give anything new.
type logView struct {
	file     string
	size     int64
	modified int64
	filter   activity.Filter
}

func (w *window) activity() object {
	if w.activityView == nil {
		w.activityView = newActivityView(w)
	}
	w.live = true
	w.activityView.followRuns()
	w.activityView.read()
	return w.activityView.content
}

func newActivityView(w *window) *activityView {
	v := &activityView{w: w, body: container.NewStack(), footer: caption.line("Reading the audit log…")}
	search := newEntry("Filter by any word")
	search.OnChanged = func(text string) {
		v.filter.Text = text
		v.read()
	}
	v.client = v.selector([]string{"All clients"}, func(i int) {
		v.filter.Client = ""
		if i > 0 {
			v.filter.Client = v.client.Options[i]
		}
	})
	outcome := v.selector([]string{"Any outcome", "Done", "Failed", "Not run"}, func(i int) {
		v.filter.Outcome = []string{"", activity.OK, activity.Failed, activity.NotRun}[i]
	})
	writes := newCheck(func(on bool) {
		v.filter.WritesOnly = on
		v.read()
	})
	v.list = newList(func() int { return len(v.records) }, newRecordRow,
		func(i int, o object) { w.fillRecordRow(o, v.records[i]) })
	v.list.OnSelected = func(i int) {
		v.list.UnselectAll()
		w.showRecord(v.records[i])
	}
	top := pad(4, 0, column(12, spread(title.line("Activity"), newButton("Export…", v.export)),
		spread(search, outlined(140, v.client), outlined(130, outcome), writes, plain.word("Writes only"))))
	v.content = pad(14, 22, container.New(layout.NewBorderLayout(top, v.footer, nil, nil), top, pad(4, 0, v.body),
		v.footer))
	return v
}

func outlined(width float32, o object) object {
	return atLeast(width, 0, container.NewStack(o, newFill("", theme.ColorNameInputBorder, 6)))
}

func (v *activityView) selector(options []string, choose func(int)) *widget.Select {
	s := widget.NewSelect(options, nil)
	s.Selected = options[0]
	s.OnChanged = func(string) {
		choose(s.SelectedIndex())
		v.read()
	}
	return s
}

// followRuns redraws the rows when a run that a call started has moved on.
func (v *activityView) followRuns() {
	sameState := func(a, b server.Run) bool { return a.ID == b.ID && a.State == b.State }
	if !slices.EqualFunc(v.runs, v.w.snap.Runs, sameState) {
		v.runs = v.w.snap.Runs
		v.list.Refresh()
	}
}

func (v *activityView) read() {
	want := logView{file: v.w.snap.Files.Audit, filter: v.filter}
	if file, err := os.Stat(want.file); err == nil {
		want.size, want.modified = file.Size(), file.ModTime().UnixNano()
	}
	if v.reading || want == v.shown {
		return
	}
	v.reading = true
	go func() {
		records, err := activity.Read(want.file, want.filter, activityLimit)
		v.w.post(func() {
			v.reading, v.shown = false, want
			v.show(records, err)
			if v.filter != want.filter {
				v.read()
			}
		})
	}()
}

func (v *activityView) show(records []activity.Record, err error) {
	v.records = records
	for _, r := range records {
		if r.Client != "" && r.Client == escape(r.Client) && !slices.Contains(v.client.Options, r.Client) {
			v.client.Options = append(v.client.Options, r.Client)
		}
	}
	note := count(len(records), "call") + ", newest first. Choose one to see it whole."
	v.body.Objects = []object{newFill(colorCard, theme.ColorNameSeparator, 10), pad(4, 4, v.list)}
	var instead object
	switch {
	case err != nil:
		instead = notice(danger, column(4, strong.line("The audit log cannot be read"), explanation(err.Error())))
	case len(records) == 0 && v.shown.filter != activity.Filter{}:
		instead = empty("No call matches", "Try fewer filters.")
	case len(records) == 0:
		instead = empty("No calls yet", "Each call appears here, with what you were shown and what you answered.")
	case len(records) == activityLimit:
		note = "The newest " + count(activityLimit, "call") + ". Filter or export to reach older ones."
	}
	if instead != nil {
		note = ""
		v.body.Objects = []object{column(0, instead)}
	}
	caption.set(v.footer, note)
	settle(v.body)
}

func (v *activityView) export() {
	file, filter := v.w.snap.Files.Audit, v.filter
	save := chooser.NewFileSave(func(out fyne.URIWriteCloser, err error) {
		v.w.slowly(func() error {
			if out == nil {
				return err
			}
			return errors.Join(activity.Export(out, file, filter), out.Close())
		})
	}, v.w.Window)
	save.SetFileName("aap-mcp-activity.jsonl")
	v.w.choose(save)
}
