package ui

import (
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"github.com/aap-mcp/aap-mcp/server/activity"
)

func (w *window) metrics(s activity.Summary) object {
	if s.Calls == 0 {
		return empty("No calls yet", "Register a client, then ask it something like “Why did the last job fail?”",
			newButton("Set up a client", func() { w.goTo("Clients") }))
	}
	busiest := column(5, caption.line("Busiest tools"))
	for _, t := range s.Busiest[:min(5, len(s.Busiest))] {
		busiest.Objects = append(busiest.Objects,
			spread(plain.line(toolWords(t.Tool)), muted.word(english.Sprint(t.Calls))))
	}
	peak := slices.Max(append([]int{0}, s.PerMinute...))
	chart := container.NewBorder(
		spread(caption.line("Calls a minute"), caption.word(english.Sprintf("peak %d", peak))),
		spread(caption.line(count(len(s.PerMinute), "minute")+" ago"), caption.word("now")),
		nil, nil, barChart(s.PerMinute, peak))
	return section("Since the app started",
		w.figures(s),
		container.NewGridWithColumns(2, padSides(0, 2, card(chart)), padSides(2, 0, card(busiest))))
}

// figures is a table of the totals, with a line for each instance once there are several.
func (w *window) figures(total activity.Summary) object {
	inUse := w.instancesWhere(instance.InUse)
	several := len(inUse) > 1
	line := func(name object, cells ...object) object {
		cells = present(append([]object{when(several, name)}, cells...))
		return container.NewGridWithColumns(len(cells), cells...)
	}
	values := func(name string, s activity.Summary, look style) object {
		return line(middle(strong.line(name)),
			look.line(english.Sprint(s.Calls)),
			look.in(errorTone(s)).line(english.Sprint(s.Errors)),
			look.line(latency(s.Median)),
			look.line(latency(s.Slow)),
			look.line(byteSize(int64(s.Bytes))))
	}
	var headings []object
	for _, name := range []string{"Calls", "Errors", "Median", "Slowest 5%", "To the model"} {
		headings = append(headings, caption.line(name))
	}
	each := column(5)
	for _, i := range inUse {
		each.Objects = append(each.Objects, values(i.Label, w.sup.SummaryOf(i.ID), plain))
	}
	return card(column(1, line(caption.line("Instance"), headings...), values("All", total, title)),
		when(several, each))
}

// latency has a dash where no call has been timed.
func latency(d time.Duration) string {
	if d == 0 {
		return "–"
	}
	return duration(d)
}

func errorTone(s activity.Summary) tone {
	if s.Errors > 0 {
		return danger
	}
	return tone{}
}

func barChart(values []int, peak int) object {
	chart := container.New(bars{values, peak})
	for _, value := range values {
		ink := theme.ColorNamePrimary
		if value == 0 {
			ink = theme.ColorNameSeparator
		}
		chart.Objects = append(chart.Objects, newFill(ink, "", 1))
	}
	return keyed(fmt.Sprint(values), chart)
}

// bars lays its objects out as the bars of a chart.
type bars struct {
	values []int
	peak   int
}

func (bars) MinSize([]object) fyne.Size { return fyne.NewSize(120, 84) }

func (b bars) Layout(objects []object, size fyne.Size) {
	step := size.Width / float32(len(objects))
	for i, bar := range objects {
		height := max(2, size.Height*float32(b.values[i])/float32(max(1, b.peak)))
		bar.Move(fyne.NewPos(float32(i)*step, size.Height-height))
		bar.Resize(fyne.NewSize(step*0.7, height))
	}
}
