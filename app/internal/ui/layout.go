package ui

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

type object = fyne.CanvasObject

// present drops the nil objects, so that callers can pass parts that may be absent.
func present(objects []object) []object {
	var kept []object
	for _, o := range objects {
		if o != nil {
			kept = append(kept, o)
		}
	}
	return kept
}

// when returns o, or nothing.
func when(wanted bool, o object) object {
	if wanted {
		return o
	}
	return nil
}

func column(gap float32, objects ...object) *fyne.Container {
	return container.New(layout.NewCustomPaddedVBoxLayout(gap), present(objects)...)
}

// across sets objects side by side, each centred on the line.
func across(gap float32, objects ...object) *fyne.Container {
	c := container.New(layout.NewCustomPaddedHBoxLayout(gap))
	for _, o := range present(objects) {
		c.Objects = append(c.Objects, container.NewCenter(o))
	}
	return c
}

func pad(vertical, horizontal float32, o object) *fyne.Container {
	return container.New(layout.NewCustomPaddedLayout(vertical, vertical, horizontal, horizontal), o)
}

func padSides(left, right float32, o object) *fyne.Container {
	return container.New(layout.NewCustomPaddedLayout(0, 0, left, right), o)
}

func padBelow(gap float32, o object) *fyne.Container {
	return container.New(layout.NewCustomPaddedLayout(0, gap, 0, 0), o)
}

// atLeast gives o a least size.
func atLeast(width, height float32, o object) *fyne.Container {
	space := canvas.NewRectangle(color.Transparent)
	space.SetMinSize(fyne.NewSize(width, height))
	return container.NewStack(space, o)
}

func middle(o object) *fyne.Container {
	return column(0, layout.NewSpacer(), o, layout.NewSpacer())
}

// spread gives main the room that the controls on its right leave.
func spread(main object, controls ...object) *fyne.Container {
	right := padSides(10, 0, across(8, controls...))
	return container.NewBorder(nil, nil, nil, right, middle(main))
}

// row is a line of a card: a name, a note under it, and controls.
func row(name, note string, controls ...object) object {
	return spread(column(2, strong.line(name), when(note != "", caption.wrap(note))), controls...)
}

// labelled sets a value beside its label, as a line of a table.
func labelled(label string, value object) object {
	left := atLeast(132, 0, column(0, pad(quotePad, 0, padSides(0, 6, muted.wrap(label)))))
	return container.NewBorder(nil, nil, left, nil, column(0, value))
}

// card groups rows, with a rule between them. A row is known by its key, or else its first text.
func card(rows ...object) object {
	list := column(0)
	for i, r := range present(rows) {
		if i > 0 {
			list.Objects = append(list.Objects, widget.NewSeparator())
		}
		list.Objects = append(list.Objects, keyed(keyOf(r), pad(11, 14, r)))
	}
	return container.NewStack(newFill(colorCard, theme.ColorNameSeparator, 10), list)
}

func section(name string, content ...object) object {
	return column(8, append([]object{strong.in(neutral).line(name)}, content...)...)
}

func badge(text string, t tone) object {
	label := style{size: theme.SizeNameCaptionText, ink: t.ink, bold: true}.word(text)
	return container.NewStack(newFill(t.paper, "", 10), pad(2, 9, label))
}

// notice is a tinted box with an icon.
func notice(t tone, content object, controls ...object) object {
	symbol := theme.WarningIcon()
	if t == info || t == neutral {
		symbol = theme.InfoIcon()
	}
	left := padSides(0, 6, widget.NewIcon(theme.NewColoredResource(symbol, t.ink)))
	body := container.NewBorder(nil, nil, container.NewCenter(left), nil, spread(content, controls...))
	return container.NewStack(newFill(t.paper, "", 8), pad(9, 12, body))
}

// empty says why a list has nothing in it, and what to do.
func empty(name, advice string, controls ...object) object {
	return card(pad(10, 4, spread(column(4, heading.wrap(name), muted.wrap(advice)), controls...)))
}

// settle lays o out until wrapped texts have their heights, which follow from their widths.
func settle(o object) {
	o.Refresh()
	o.Refresh()
}

// walk visits o and what its containers hold, in the order of the Tab key.
func walk(o object, visit func(object)) {
	visit(o)
	switch o := o.(type) {
	case *fyne.Container:
		for _, child := range o.Objects {
			walk(child, visit)
		}
	case *container.Scroll:
		walk(o.Content, visit)
	}
}

// fill is a rounded rectangle whose colours follow the theme.
type fill struct {
	widget.BaseWidget
	paper, edge fyne.ThemeColorName
	shape       canvas.Rectangle
}

func newFill(paper, edge fyne.ThemeColorName, radius float32) *fill {
	f := &fill{paper: paper, edge: edge}
	f.shape.CornerRadius = radius
	f.ExtendBaseWidget(f)
	return f
}

func (f *fill) CreateRenderer() fyne.WidgetRenderer {
	f.paint()
	return widget.NewSimpleRenderer(&f.shape)
}

func (f *fill) Refresh() {
	f.paint()
	f.BaseWidget.Refresh()
}

func (f *fill) paint() {
	f.shape.FillColor = color.Transparent
	if f.paper != "" {
		f.shape.FillColor = theme.Color(f.paper)
	}
	if f.edge != "" {
		f.shape.StrokeColor, f.shape.StrokeWidth = theme.Color(f.edge), 1
	}
}
