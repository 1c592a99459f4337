package ui

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

const (
	quoteSize  = 13
	quoteLine  = 18
	quotePad   = 4
	quoteSide  = 8
	quoteLines = 12   // shown at once; more scroll
	wrapMark   = "↪ " // tells a wrapped line from a new one, which matters in a command
)

var mono = fyne.TextStyle{Monospace: true}

// quote shows text from a model or a server: escaped, set apart from our own
// words, and whole. It draws only the lines in view, so any length stays quick.
type quote struct {
	widget.BaseWidget
	source []string // escaped
	lines  []string // source, wrapped to width
	most   int      // lines shown at once
	width  float32

	paper  *fill
	sheet  *fyne.Container
	scroll *container.Scroll
	more   *fyne.Container
	frame  *fyne.Container
}

// quoted shows a value, which may have several lines.
func quoted(value string) *quote { return quotedList(strings.Split(value, "\n")) }

// quotedList shows one item a line.
func quotedList(items []string) *quote {
	q := &quote{most: quoteLines, paper: newFill(colorQuote, "", 6), more: caption.line("")}
	for _, item := range items {
		q.source = append(q.source, escape(item))
	}
	q.lines = q.source
	q.sheet = container.New(sheetLayout{q})
	q.scroll = container.NewVScroll(q.sheet)
	q.scroll.OnScrolled = func(fyne.Position) { q.sheet.Refresh() }
	q.frame = container.NewStack()
	q.ExtendBaseWidget(q)
	return q
}

// brief scrolls sooner, so that a long list leaves room for what follows it.
func (q *quote) brief() *quote {
	q.most = quoteLines / 2
	return q
}

func (q *quote) tinted(t tone) *quote {
	q.paper.paper = t.paper
	return q
}

func (q *quote) CreateRenderer() fyne.WidgetRenderer {
	q.arrange()
	return widget.NewSimpleRenderer(q.frame)
}

func (q *quote) Resize(size fyne.Size) {
	if size.Width != q.width && size.Width > 8*quoteSide {
		q.width, q.lines = size.Width, nil
		for _, line := range q.source {
			q.lines = wrapLine(q.lines, line, size.Width-2*quoteSide-4)
		}
		q.arrange()
	}
	q.BaseWidget.Resize(size)
}

// arrange adds the scroller only where it is needed, as it would take the wheel from the page.
func (q *quote) arrange() {
	q.frame.Objects = []object{q.paper, q.sheet}
	if q.Disabled() {
		q.scroll.Offset = fyne.Position{}
		return
	}
	q.scroll.SetMinSize(fyne.NewSize(0, (float32(q.most)-0.5)*quoteLine+quotePad))
	caption.set(q.more, count(len(q.lines), "line")+"; scroll to read them all")
	q.frame.Objects = []object{column(3, container.NewStack(q.paper, q.scroll), q.more)}
}

// runeWidths is used on the main goroutine alone.
var runeWidths = map[rune]float32{}

func runeWidth(r rune) float32 {
	width, known := runeWidths[r]
	if !known {
		width = fyne.MeasureText(string(r), quoteSize, mono).Width
		runeWidths[r] = width
	}
	return width
}

// wrapLine appends line to lines, in pieces that fit. It breaks after a space where one is near.
func wrapLine(lines []string, line string, room float32) []string {
	for mark := ""; ; mark = wrapMark {
		var used float32
		for _, r := range mark {
			used += runeWidth(r)
		}
		end := len(line)
		for i, r := range line {
			if used += runeWidth(r); used > room && i > 0 {
				end = i
				break
			}
		}
		if end == len(line) {
			return append(lines, mark+line)
		}
		if space := strings.LastIndexByte(line[:end], ' '); space > end/2 {
			end = space + 1
		}
		lines, line = append(lines, mark+line[:end]), line[end:]
	}
}

// sheetLayout is as tall as all of a quote's lines, and holds those in view.
type sheetLayout struct{ q *quote }

func (l sheetLayout) MinSize([]object) fyne.Size {
	return fyne.NewSize(8*quoteSide, float32(len(l.q.lines))*quoteLine+2*quotePad)
}

func (l sheetLayout) Layout([]object, fyne.Size) {
	q := l.q
	first := min(len(q.lines), int(q.scroll.Offset.Y/quoteLine))
	shown := q.lines[first:min(len(q.lines), first+q.most+1)]
	for len(q.sheet.Objects) < len(shown) {
		q.sheet.Objects = append(q.sheet.Objects, &canvas.Text{TextSize: quoteSize, TextStyle: mono})
	}
	q.sheet.Objects = q.sheet.Objects[:len(shown)]
	for i, line := range shown {
		text := q.sheet.Objects[i].(*canvas.Text)
		text.Text, text.Color = line, theme.Color(theme.ColorNameForeground)
		text.Move(fyne.NewPos(quoteSide, quotePad+float32(first+i)*quoteLine))
		text.Resize(fyne.NewSize(q.width-2*quoteSide, quoteLine))
	}
}

// Disabled keeps the Tab key away from a quote that has nothing to scroll.
func (q *quote) Disabled() bool { return len(q.lines) <= q.most }
func (q *quote) Enable()        {}
func (q *quote) Disable()       {}

func (q *quote) FocusGained() {
	q.paper.edge = theme.ColorNameForeground
	q.paper.Refresh()
	bringIntoView(q)
}

func (q *quote) FocusLost() {
	q.paper.edge = q.paper.paper
	q.paper.Refresh()
}

func (q *quote) TypedRune(r rune) { passRune(q, r) }

func (q *quote) TypedKey(key *fyne.KeyEvent) {
	if scrollByKey(q.scroll, key) {
		q.sheet.Refresh()
	} else {
		passKey(q, key)
	}
}

// scrollByKey reports whether key is one that scrolls.
func scrollByKey(scroll *container.Scroll, key *fyne.KeyEvent) bool {
	page, whole := scroll.Size().Height-quoteLine, scroll.Content.MinSize().Height
	step, ok := map[fyne.KeyName]float32{
		fyne.KeyUp: -2 * quoteLine, fyne.KeyDown: 2 * quoteLine,
		fyne.KeyPageUp: -page, fyne.KeyPageDown: page,
		fyne.KeyHome: -whole, fyne.KeyEnd: whole,
	}[key.Name]
	if ok {
		scroll.ScrollToOffset(fyne.NewPos(0, max(0, min(scroll.Offset.Y+step, whole-scroll.Size().Height))))
	}
	return ok
}
