package ui

import (
	"image/color"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Fyne gives keys to the focused widget alone. The controls here pass on those
// that they do not use, so that Escape works wherever the focus is.

func canvasOf(o object) fyne.Canvas { return fyne.CurrentApp().Driver().CanvasForObject(o) }

func passKey(from object, key *fyne.KeyEvent) {
	if c := canvasOf(from); c != nil && c.OnTypedKey() != nil {
		c.OnTypedKey()(key)
	}
}

func passRune(from object, r rune) {
	if c := canvasOf(from); c != nil && c.OnTypedRune() != nil {
		c.OnTypedRune()(r)
	}
}

// bringIntoView scrolls to a control that got the focus, which Fyne does not do.
func bringIntoView(control object) {
	c := canvasOf(control)
	if c == nil {
		return
	}
	root, position := c.Content(), fyne.CurrentApp().Driver().AbsolutePositionForObject
	if top, ok := c.Overlays().Top().(*widget.PopUp); ok {
		root = top.Content
	}
	walk(root, func(o object) {
		scroll, ok := o.(*container.Scroll)
		if !ok {
			return
		}
		walk(scroll.Content, func(inner object) {
			if inner == control {
				top := position(control).Y - position(scroll.Content).Y - 16
				least := top + control.Size().Height + 32 - scroll.Size().Height
				scrollTo(scroll, min(top, max(least, scroll.Offset.Y)))
			}
		})
	})
}

// button is Fyne's, with an outline and a focus ring.
type button struct {
	widget.Button
	focused  bool
	identity string // what it is for, where its text does not say or may change
	ownState bool   // its handler changes the button itself, so a new page leaves it alone
}

func newButton(text string, tapped func()) *button {
	b := &button{}
	b.Text, b.OnTapped = text, tapped
	b.ExtendBaseWidget(b)
	return b
}

// newLink is a button that looks like text.
func newLink(text string, tapped func()) *button {
	return newButton(text, tapped).as(widget.LowImportance)
}

// newArea is a button with no face of its own; see over.
func newArea(identity string, tapped func()) *button { return newLink("", tapped).known(identity) }

// over lays a face on an area.
func (b *button) over(face object) object { return container.NewStack(b, pad(5, 6, face)) }

func (b *button) known(identity string) *button {
	b.identity = identity
	return b
}

func (b *button) as(importance widget.Importance) *button {
	b.Importance = importance
	return b
}

func (b *button) enabled(on bool) *button {
	if on {
		b.Enable()
	} else {
		b.Disable()
	}
	return b
}

func (b *button) FocusGained() {
	b.focused = true
	b.Button.FocusGained()
	bringIntoView(b)
}

func (b *button) FocusLost() {
	b.focused = false
	b.Button.FocusLost()
}

// TypedRune presses the button on Space. Fyne sends the key and then its character, so
// acting on the key would type a space into a field that the button has just opened.
func (b *button) TypedRune(r rune) {
	if r == ' ' {
		b.Tapped(nil)
	} else {
		passRune(b, r)
	}
}

func (b *button) TypedKey(key *fyne.KeyEvent) { passKey(b, key) }

func (b *button) CreateRenderer() fyne.WidgetRenderer {
	r := &buttonRenderer{WidgetRenderer: b.Button.CreateRenderer(), button: b}
	r.paint()
	return r
}

type buttonRenderer struct {
	fyne.WidgetRenderer
	button *button
	ring   canvas.Rectangle
}

func (r *buttonRenderer) Objects() []object {
	return append(slices.Clip(r.WidgetRenderer.Objects()), &r.ring)
}

func (r *buttonRenderer) MinSize() fyne.Size {
	return r.WidgetRenderer.MinSize().AddWidthHeight(10, -2)
}

func (r *buttonRenderer) Layout(size fyne.Size) {
	r.WidgetRenderer.Layout(size)
	r.ring.Resize(size)
}

func (r *buttonRenderer) Refresh() {
	r.paint()
	r.ring.Refresh()
	r.WidgetRenderer.Refresh()
}

func (r *buttonRenderer) paint() {
	r.ring.CornerRadius, r.ring.FillColor = theme.InputRadiusSize(), color.Transparent
	r.ring.StrokeColor, r.ring.StrokeWidth = theme.Color(theme.ColorNameInputBorder), 1
	if r.button.focused {
		r.ring.StrokeColor, r.ring.StrokeWidth = theme.Color(theme.ColorNameForeground), 2
	}
	r.ring.Hidden = !r.button.focused && r.button.Importance != widget.MediumImportance
}

// choice shows options side by side. Like a toggle, it moves only when the state does.
func choice(options []string, chosen int, enabled bool, choose func(int)) object {
	buttons := across(2)
	for i, option := range options {
		b := newButton(option, func() { choose(i) }).as(widget.LowImportance).enabled(enabled)
		if i == chosen {
			b.Importance = widget.HighImportance
		}
		buttons.Objects = append(buttons.Objects, b)
	}
	return container.NewStack(newFill(colorQuote, "", 8), pad(2, 2, buttons))
}

// liveChoice is a choice that lives in the window alone, and so moves at once.
func liveChoice(options []string, chosen int, changed func(int)) object {
	var whole object
	whole = choice(options, chosen, true, func(to int) {
		for i, control := range focusables(whole) {
			b := control.(*button).as(widget.LowImportance)
			if i == to {
				b.Importance = widget.HighImportance
			}
			b.Refresh()
		}
		changed(to)
	})
	return whole
}

// entry is Fyne's, but leaves Escape, Tab and the page shortcuts to the window.
type entry struct{ widget.Entry }

func newEntry(placeholder string) *entry {
	e := &entry{}
	e.PlaceHolder, e.Wrapping = placeholder, fyne.TextWrap(fyne.TextTruncateClip)
	e.ExtendBaseWidget(e)
	return e
}

func newSecretEntry() *entry {
	e := newEntry("")
	e.Password = true
	return e
}

func (e *entry) AcceptsTab() bool { return false }

func (e *entry) FocusGained() {
	e.Entry.FocusGained()
	bringIntoView(e)
}

func (e *entry) TypedKey(key *fyne.KeyEvent) {
	if key.Name == fyne.KeyEscape {
		passKey(e, key)
	} else {
		e.Entry.TypedKey(key)
	}
}

func (e *entry) TypedShortcut(shortcut fyne.Shortcut) {
	e.Entry.TypedShortcut(shortcut)
	if _, custom := shortcut.(*desktop.CustomShortcut); custom {
		if c, ok := canvasOf(e).(fyne.Shortcutable); ok {
			c.TypedShortcut(shortcut)
		}
	}
}

// list is Fyne's, with Enter to open an item.
type list struct{ widget.List }

func newList(length func() int, create func() object, update func(int, object)) *list {
	l := &list{}
	l.Length, l.CreateItem, l.UpdateItem = length, create, update
	l.ExtendBaseWidget(l)
	return l
}

func (l *list) TypedKey(key *fyne.KeyEvent) {
	switch key.Name {
	case fyne.KeyEscape:
		passKey(l, key)
	case fyne.KeyReturn:
		l.List.TypedKey(&fyne.KeyEvent{Name: fyne.KeySpace})
	default:
		l.List.TypedKey(key)
	}
}
