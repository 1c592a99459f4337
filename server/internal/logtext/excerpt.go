package logtext

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

const (
	// DefaultTail is the number of lines given when none are asked for.
	DefaultTail = 200
	// EarlierLines is the More of a tail that is not the whole log.
	EarlierLines = "This is the end of the output. For earlier lines give start_line and end_line, or search."
	// budget is for the content as JSON, and leaves room for the other fields.
	budget = 36000
	// wideLine is the most of a line that is shown among others.
	wideLine = 2000
)

// Query picks a part of a log. The zero value is its tail.
type Query struct {
	Start   *int   `json:"start_line"` // from 0; a negative one counts from the end
	End     *int   `json:"end_line"`   // exclusive
	Search  string `json:"search"`
	Context int    `json:"context"` // lines on each side of a match
	Most    int    `json:"-"`       // lines of a range or a search; 0 means as many as fit
}

// Excerpt is a part of a log.
type Excerpt struct {
	Total   int    `json:"total_lines"` // at least this many, if Unread
	Unread  bool   `json:"end_not_read,omitempty"`
	Start   int    `json:"start_line"`
	End     int    `json:"end_line"`
	Matches *int   `json:"matches,omitempty"`
	More    string `json:"more,omitempty"`
	Content string `json:"content"`
}

// Read returns a tail, a range, or the matches of a search within either.
func (l Log) Read(ctx context.Context, q Query) (Excerpt, error) {
	start, end := 0, math.MaxInt
	if q.End != nil {
		end = *q.End
	}
	if q.Start != nil {
		start = *q.Start
	} else if q.End == nil && q.Search == "" {
		start = -DefaultTail
	}
	switch {
	case end < 0 || end <= start:
		return Excerpt{}, errors.New("end_line must be above start_line and not negative: " +
			"lines count from 0, and end_line itself is left out")
	case start < 0 && (q.Search != "" || q.End != nil):
		return Excerpt{}, errors.New("a tail cannot be combined with search or end_line; give a start_line of 0 or more")
	case q.Search != "":
		return l.search(ctx, q, start, end)
	}
	width := wideLine
	if start == -1 || start >= 0 && end-start == 1 {
		width = budget
	}
	w := window{most: q.Most}
	var e Excerpt
	var err error
	if start < 0 {
		e, err = l.tail(ctx, -start, width)
	} else {
		e, err = l.between(ctx, &w, start, end, width)
	}
	switch {
	case start < 0 && e.Start > 0:
		e.More = EarlierLines
	case w.full:
		e.More = fmt.Sprintf("Cut to fit. Go on with start_line=%d.", e.End)
	case e.Total == 0:
		e.More = "There is no output."
	case start >= e.Total:
		e.More = "start_line is past the end of the output."
	}
	return e, err
}

func (l Log) search(ctx context.Context, q Query, start, end int) (Excerpt, error) {
	w := window{most: q.Most}
	var before []Line
	mostBefore := q.Context
	if q.Most > 0 {
		mostBefore = min(mostBefore, q.Most-1) // so that the first match has room
	}
	total, matches, after := l.First, 0, 0
	masked := false
	show := func(line Line, mark string) {
		text := line.Text
		if len(text) > wideLine/2 {
			text = cmp.Or(line.Match, shorten(text, aroundMatch)) + " [part of a long line]"
		}
		w.add(line.Number, fmt.Sprint(line.Number, mark, text))
	}
	err := l.Each(ctx, q.Search, func(line Line) {
		total++
		inRange := line.Number >= start && line.Number < end
		masked = masked || inRange && line.Masked
		switch {
		case !inRange:
		case line.Match != "":
			matches++
			if w.full {
				return
			}
			for _, earlier := range before {
				show(earlier, "- ")
			}
			show(line, ": ")
			before, after = nil, q.Context
		case after > 0:
			show(line, "- ")
			after--
		default:
			before = append(before, line)
			before = before[max(len(before)-mostBefore, 0):]
		}
	})
	e := w.excerpt(total)
	e.Matches = &matches
	switch {
	case w.full:
		e.More = fmt.Sprintf("Cut to fit. For later matches search again with start_line=%d.", e.End)
	case matches == 0 && masked:
		// This must not depend on what the masks hide, or it would confirm a guess at a secret.
		e.More = "Nothing matched, but parts of this output are masked as secrets, and a search cannot see into them. " +
			"Search for " + scrub.Mask + " to find those lines."
	}
	return e, err
}

// shorten keeps both ends of a line, within width bytes of JSON.
func shorten(text string, width int) string {
	if cost(text) <= width {
		return text
	}
	var short string
	fit.Tighten(width, func(keep int) bool {
		short = strings.ReplaceAll(fit.Text(text, keep), "\n", " ")
		return cost(short) <= width
	})
	return short
}

// cost is the size of a clean line within a JSON string.
func cost(text string) int {
	return len(text) + len(`\n`) + strings.Count(text, `"`) + strings.Count(text, `\`) + strings.Count(text, "\t")
}

// window holds the lines that fit the budget.
type window struct {
	lines []Line
	most  int
	size  int
	full  bool
}

// add takes lines until one does not fit.
func (w *window) add(number int, text string) {
	w.full = w.full || w.size+cost(text) > budget || w.most > 0 && len(w.lines) == w.most
	if !w.full {
		w.lines = append(w.lines, Line{Number: number, Text: strings.Clone(text)})
		w.size += cost(text)
	}
}

// slide takes every line, and lets the oldest go.
func (w *window) slide(number int, text string, most int) {
	w.lines = append(w.lines, Line{Number: number, Text: strings.Clone(text)})
	for w.size += cost(text); w.size > budget || len(w.lines) > most; w.lines = w.lines[1:] {
		w.size -= cost(w.lines[0].Text)
	}
}

func (w *window) excerpt(total int) Excerpt {
	e := Excerpt{Total: total}
	var content strings.Builder
	for _, line := range w.lines {
		content.WriteString(line.Text + "\n")
		e.Start, e.End = w.lines[0].Number, line.Number+1
	}
	e.Content = content.String()
	return e
}
