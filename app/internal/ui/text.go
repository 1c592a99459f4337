package ui

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// escape spells out every character that would not show, or that would change
// how others show. That includes line breaks.
func escape(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError || !unicode.IsPrint(r) || r > unicode.MaxASCII && blank(r) {
			b.WriteString(strings.Trim(strconv.QuoteToASCII(s[:size]), `"`))
		} else {
			b.WriteRune(r)
		}
		s = s[size:]
	}
	return b.String()
}

func blank(r rune) bool {
	const brailleBlank = 0x2800
	return r == brailleBlank || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// shorten escapes s and keeps at most n characters, for where a name only has to be recognised.
func shorten(s string, n int) string {
	runes := []rune(escape(s))
	if len(runes) <= n {
		return string(runes)
	}
	return string(runes[:n-1]) + "…"
}

// style is how a text is drawn.
type style struct {
	size fyne.ThemeSizeName
	ink  fyne.ThemeColorName
	bold bool
}

var (
	plain   = style{size: theme.SizeNameText}
	strong  = style{size: theme.SizeNameText, bold: true}
	muted   = style{size: theme.SizeNameText, ink: colorMuted}
	caption = style{size: theme.SizeNameCaptionText, ink: colorMuted}
	heading = style{size: theme.SizeNameSubHeadingText, bold: true}
	leading = style{size: sizeLeading, bold: true}
	title   = style{size: theme.SizeNameHeadingText, bold: true}
)

func (s style) in(t tone) style {
	s.ink = t.ink
	return s
}

func (s style) segment(text string) []widget.RichTextSegment {
	return []widget.RichTextSegment{&widget.TextSegment{Text: escape(text), Style: widget.RichTextStyle{
		SizeName: s.size, ColorName: s.ink, TextStyle: fyne.TextStyle{Bold: s.bold},
	}}}
}

func (s style) text(text string, wrap fyne.TextWrap, cut fyne.TextTruncation) *fyne.Container {
	rich := widget.NewRichText(s.segment(text)...)
	rich.Wrapping, rich.Truncation = wrap, cut
	return pad(-inset, -inset, rich)
}

// wrap is text that takes as many lines as it needs.
func (s style) wrap(text string) *fyne.Container {
	return s.text(text, fyne.TextWrapWord, fyne.TextTruncateOff)
}

// line is text on one line, which ends in an ellipsis if there is no room.
func (s style) line(text string) *fyne.Container {
	return s.text(text, fyne.TextWrapOff, fyne.TextTruncateEllipsis)
}

// word is a short text that is as wide as it needs to be.
func (s style) word(text string) *fyne.Container {
	return s.text(text, fyne.TextWrapOff, fyne.TextTruncateOff)
}

// texts returns the texts in o, in order.
func texts(o object) []object {
	var found []object
	walk(o, func(o object) {
		if _, ok := o.(*widget.RichText); ok {
			found = append(found, o)
		}
	})
	return found
}

// set changes the first text in o.
func (s style) set(o object, text string) {
	rich := texts(o)[0].(*widget.RichText)
	rich.Segments = s.segment(text)
	rich.Refresh()
}

var english = message.NewPrinter(language.English)

// count writes "1 tool" or "1,200 tools".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return english.Sprintf("%d %s", n, noun)
}

func byteSize(n int64) string {
	switch {
	case n < 1000:
		return fmt.Sprintf("%d B", n)
	case n < 1e6:
		return fmt.Sprintf("%.1f kB", float64(n)/1e3)
	}
	return english.Sprintf("%.1f MB", float64(n)/1e6)
}

func duration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%d ms", d.Milliseconds())
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

// clock writes a time of day, with the date if it is not today's.
func clock(t time.Time) string {
	t = t.Local()
	if t.Format(time.DateOnly) != time.Now().Format(time.DateOnly) {
		return t.Format("2 Jan 15:04")
	}
	return t.Format("15:04")
}

// stopwatch writes a length of time as 4:12 or 1:04:12.
func stopwatch(d time.Duration) string {
	seconds := int(d.Round(time.Second).Seconds())
	if seconds >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

// ago writes how long ago t was, roughly.
func ago(t time.Time) string {
	switch d := time.Since(t); {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return count(int(d.Minutes()), "minute") + " ago"
	case d < 48*time.Hour:
		return count(int(d.Hours()), "hour") + " ago"
	default:
		return count(int(d.Hours()/24), "day") + " ago"
	}
}

// sentence starts s with a capital.
func sentence(s string) string {
	r, size := utf8.DecodeRuneInString(s)
	if size == 0 {
		return s
	}
	return string(unicode.ToUpper(r)) + s[size:]
}

// dotted joins the parts that are not empty.
func dotted(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, " · ")
}
