package ui

import (
	"image/color"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

const (
	quoteSize = 12.5
	quoteLine = 18
	quotePad  = 4
	quoteSide = 8
	wrapMark  = "↪ " // tells a wrapped line from a new one, which matters in a command
)

var mono = fyne.TextStyle{Monospace: true}

// codeLine is a line of a quote. The zero tone is plain.
type codeLine struct {
	text string
	tone tone
}

// quote is a box for a command, variables or a diff: escaped, in the fixed-width font, and whole.
type quote struct {
	widget.BaseWidget
	source []codeLine // escaped
	lines  []codeLine // source, wrapped to width
	width  float32

	first, end int // the lines that are drawn
	sheet      *fyne.Container
}

// quoted shows a value, which may have several lines.
func quoted(value string) *quote { return quotedList(strings.Split(value, "\n")) }

// quotedList shows one item a line.
func quotedList(items []string) *quote {
	lines := make([]codeLine, len(items))
	for i, item := range items {
		lines[i].text = item
	}
	return quotedLines(lines)
}

func quotedLines(lines []codeLine) *quote {
	q := &quote{end: (leastView + nearView) / quoteLine}
	for _, line := range lines {
		q.source = append(q.source, codeLine{escape(line.text), line.tone})
	}
	q.lines = q.source
	q.sheet = container.New(sheetLayout{q})
	q.ExtendBaseWidget(q)
	return q
}

func (q *quote) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.NewStack(newFill(colorQuote, "", 6), q.sheet))
}

func (q *quote) Resize(size fyne.Size) {
	if size.Width != q.width && size.Width > 8*quoteSide {
		q.width = size.Width
		q.lines = nil
		for _, line := range q.source {
			for _, piece := range wrapLine(line.text, size.Width-2*quoteSide-4) {
				q.lines = append(q.lines, codeLine{piece, line.tone})
			}
		}
	}
	q.BaseWidget.Resize(size)
}

// drawBetween moves in steps of many lines, so that most turns of the wheel draw nothing anew.
func (q *quote) drawBetween(top, bottom float32) {
	const step = 16
	first := max(0, int(top/quoteLine)/step*step)
	end := max(0, (int(bottom/quoteLine)/step+1)*step)
	if first != q.first || end != q.end {
		q.first = first
		q.end = end
		q.sheet.Refresh()
	}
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

// wrapLine cuts line into pieces that fit. It breaks after a space where one is near.
func wrapLine(line string, room float32) (pieces []string) {
	for mark := ""; ; mark = wrapMark {
		var used float32
		for _, r := range mark {
			used += runeWidth(r)
		}
		end := len(line)
		for i, r := range line {
			used += runeWidth(r)
			if used > room && i > 0 {
				end = i
				break
			}
		}
		if end == len(line) {
			return append(pieces, mark+line)
		}
		if space := strings.LastIndexByte(line[:end], ' '); space > end/2 {
			end = space + 1
		}
		pieces = append(pieces, mark+line[:end])
		line = line[end:]
	}
}

// sheetLayout is as tall as all of a quote's lines, and holds a band and a text for each that is drawn.
type sheetLayout struct{ q *quote }

func (l sheetLayout) MinSize([]object) fyne.Size {
	return fyne.NewSize(8*quoteSide, float32(len(l.q.lines))*quoteLine+2*quotePad)
}

func (l sheetLayout) Layout([]object, fyne.Size) {
	q := l.q
	first := min(len(q.lines), q.first)
	drawn := q.lines[first:min(len(q.lines), q.end)]
	for len(q.sheet.Objects) < 2*len(drawn) {
		q.sheet.Objects = append(q.sheet.Objects, new(canvas.Rectangle),
			&canvas.Text{TextSize: quoteSize, TextStyle: mono})
	}
	q.sheet.Objects = q.sheet.Objects[:2*len(drawn)]
	for i, line := range drawn {
		y := quotePad + float32(first+i)*quoteLine
		band := q.sheet.Objects[2*i].(*canvas.Rectangle)
		band.FillColor = color.Transparent
		band.Move(fyne.NewPos(0, y))
		band.Resize(fyne.NewSize(q.width, quoteLine))

		text := q.sheet.Objects[2*i+1].(*canvas.Text)
		text.Text = line.text
		text.Color = theme.Color(theme.ColorNameForeground)
		text.Move(fyne.NewPos(quoteSide, y+1))
		text.Resize(fyne.NewSize(q.width-2*quoteSide, quoteLine))
		switch line.tone {
		case tone{}:
		case neutral:
			text.Color = theme.Color(neutral.ink)
		default:
			band.FillColor = theme.Color(line.tone.paper)
		}
	}
}
