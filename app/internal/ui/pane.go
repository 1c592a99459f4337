package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

// A window has one area that scrolls, the pane. Long things in it draw only
// what is near the view, so any length stays quick.

const (
	nearView  = 400  // how far beyond the view things are drawn
	leastView = 1200 // so that a window can grow without a scroll
	chunkRows = 20
)

func newPane(content object) *container.Scroll {
	pane := container.NewVScroll(content)
	pane.OnScrolled = func(fyne.Position) { drawInView(pane) }
	return pane
}

// aroundPane is the layout of what holds a pane. In a very tall window, rows come into view with no scroll.
type aroundPane struct {
	inner fyne.Layout
	pane  *container.Scroll
}

func (l aroundPane) MinSize(objects []object) fyne.Size { return l.inner.MinSize(objects) }

func (l aroundPane) Layout(objects []object, size fyne.Size) {
	l.inner.Layout(objects, size)
	if l.pane.Size().Height > leastView {
		drawInView(l.pane)
	}
}

func scrollTo(pane *container.Scroll, y float32) {
	end := pane.Content.MinSize().Height - pane.Size().Height
	pane.ScrollToOffset(fyne.NewPos(0, max(0, min(y, end))))
	drawInView(pane)
}

// drawInView is called whenever a pane has scrolled, or its content has moved.
func drawInView(pane *container.Scroll) {
	for {
		top := pane.Offset.Y - nearView
		bottom := pane.Offset.Y + max(pane.Size().Height, leastView) + nearView
		if !drawBetween(pane.Content, top, bottom) {
			return
		}
		settle(pane)
	}
}

// drawBetween tells o which part of it is wanted, and reports whether that has brought in new rows.
func drawBetween(o object, top, bottom float32) (grown bool) {
	switch o := o.(type) {
	case *quote:
		o.drawBetween(top, bottom)
	case *fyne.Container:
		if chunk, ok := o.Layout.(*chunkLayout); ok {
			grown = chunk.keep(o, top < o.Size().Height && bottom > 0)
		}
		for _, child := range o.Objects {
			y := child.Position().Y
			grown = drawBetween(child, top-y, bottom-y) || grown
		}
	}
	return grown
}

// manyRows is a column of n rows, each of which is built when it comes near the view.
func manyRows(n int, gap float32, build func(int) object) object {
	const guessedHeight = 40
	chunks := column(gap)
	for first := 0; first < n; first += chunkRows {
		end := min(n, first+chunkRows)
		chunk := &chunkLayout{height: float32(end-first) * guessedHeight, build: func() object {
			rows := column(gap)
			for i := first; i < end; i++ {
				rows.Add(build(i))
			}
			return rows
		}}
		holder := container.New(chunk)
		chunk.keep(holder, first == 0)
		chunks.Objects = append(chunks.Objects, holder)
	}
	return chunks
}

// chunkLayout holds some rows, or the room for them.
type chunkLayout struct {
	build  func() object
	rows   object // nil until they are first wanted
	height float32
}

// keep puts the rows in holder or takes them out, and reports whether they came in.
func (l *chunkLayout) keep(holder *fyne.Container, wanted bool) bool {
	held := len(holder.Objects) > 0
	if !wanted {
		holder.Objects = nil
		return false
	}
	if l.rows == nil {
		l.rows = l.build()
	}
	holder.Objects = []object{l.rows}
	return !held
}

func (l *chunkLayout) MinSize(objects []object) fyne.Size {
	if len(objects) > 0 {
		l.height = l.rows.MinSize().Height
	}
	return fyne.NewSize(0, l.height)
}

func (l *chunkLayout) Layout(objects []object, size fyne.Size) {
	if len(objects) > 0 {
		l.rows.Resize(size)
	}
}

// scrollByKey scrolls, if key is one that does.
func scrollByKey(pane *container.Scroll, key *fyne.KeyEvent) {
	page := pane.Size().Height - quoteLine
	switch key.Name {
	case fyne.KeyUp:
		scrollTo(pane, pane.Offset.Y-2*quoteLine)
	case fyne.KeyDown:
		scrollTo(pane, pane.Offset.Y+2*quoteLine)
	case fyne.KeyPageUp:
		scrollTo(pane, pane.Offset.Y-page)
	case fyne.KeyPageDown:
		scrollTo(pane, pane.Offset.Y+page)
	case fyne.KeyHome:
		scrollTo(pane, 0)
	case fyne.KeyEnd:
		for range 2 { // the last rows get their true height once they are in view
			scrollTo(pane, pane.Content.MinSize().Height)
		}
	}
}
