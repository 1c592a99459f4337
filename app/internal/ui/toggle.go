package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// toggle is an on/off switch. A click only asks for the other position, so it
// cannot show one that is not in force.
type toggle struct {
	widget.DisableableWidget
	on, focused bool
	flip        func(on bool)
	track       canvas.Rectangle
	knob        canvas.Circle
}

func newToggle(on, enabled bool, flip func(on bool)) *toggle {
	t := &toggle{on: on, flip: flip}
	t.ExtendBaseWidget(t)
	if !enabled {
		t.Disable()
	}
	return t
}

func (t *toggle) MinSize() fyne.Size { return fyne.NewSize(40, 22) }

func (t *toggle) CreateRenderer() fyne.WidgetRenderer {
	t.paint()
	return widget.NewSimpleRenderer(container.NewWithoutLayout(&t.track, &t.knob))
}

func (t *toggle) Refresh() {
	t.paint()
	t.BaseWidget.Refresh()
}

func (t *toggle) paint() {
	track, knob, x := theme.ColorNameInputBorder, theme.ColorNameForegroundOnPrimary, float32(3)
	if t.on {
		track, x = theme.ColorNamePrimary, 21
	}
	if t.Disabled() {
		track, knob = theme.ColorNameDisabledButton, theme.ColorNameDisabled
	}
	t.track.FillColor, t.track.CornerRadius = theme.Color(track), 11
	t.track.StrokeColor, t.track.StrokeWidth = theme.Color(theme.ColorNameForeground), 0
	if t.focused {
		t.track.StrokeWidth = 2
	}
	t.track.Resize(t.MinSize())
	t.knob.FillColor = theme.Color(knob)
	t.knob.Position1, t.knob.Position2 = fyne.NewPos(x, 3), fyne.NewPos(x+16, 19)
}

func (t *toggle) Tapped(*fyne.PointEvent) {
	if !t.Disabled() {
		t.flip(!t.on)
	}
}

func (t *toggle) FocusGained() {
	t.focused = true
	t.Refresh()
	bringIntoView(t)
}

func (t *toggle) FocusLost() {
	t.focused = false
	t.Refresh()
}

// TypedRune acts on Space, as a button does.
func (t *toggle) TypedRune(r rune) {
	if r == ' ' {
		t.Tapped(nil)
	} else {
		passRune(t, r)
	}
}

func (t *toggle) TypedKey(key *fyne.KeyEvent) { passKey(t, key) }

// newCheck is a toggle for a choice that lives in the window alone.
func newCheck(changed func(on bool)) *toggle {
	var t *toggle
	t = newToggle(false, true, func(on bool) {
		t.on = on
		t.Refresh()
		changed(on)
	})
	return t
}
