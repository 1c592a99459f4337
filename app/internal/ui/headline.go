package ui

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// maxNameWidth keeps a name in a headline on one line of the narrowest window.
const maxNameWidth = 400

// phrasesOf is the sentence that leads a preview. One that has none is led by its title and its target.
func phrasesOf(p approval.Preview) []approval.Phrase {
	switch {
	case len(p.Phrases) > 0 && p.Local:
		return withoutCutCommand(p)
	case len(p.Phrases) > 0:
		return p.Phrases
	case p.Headline != "":
		return parseHeadline(p.Headline)
	case p.Target == "" || p.TargetLabel != "":
		return []approval.Phrase{{Text: p.Title}}
	}
	return []approval.Phrase{{Text: p.Title}, {Text: p.Target, Outside: true}}
}

// withoutCutCommand keeps half a command out of the headline, where it could pass for the whole.
func withoutCutCommand(p approval.Preview) []approval.Phrase {
	phrases := slices.Clone(p.Phrases)
	for i, phrase := range phrases {
		if phrase.Whole == p.Sends && phrase.Outside && !fits(p.Sends, leading) {
			phrases[i] = approval.Phrase{Text: "the command below"}
		}
	}
	return phrases
}

// parseHeadline takes apart a headline in plain text, whose names are quoted.
func parseHeadline(text string) (phrases []approval.Phrase) {
	for {
		start := strings.IndexByte(text, '"')
		quotedName, err := strconv.QuotedPrefix(text[max(start, 0):])
		if start < 0 || err != nil {
			return append(phrases, approval.Phrase{Text: text})
		}
		name, _ := strconv.Unquote(quotedName)
		phrases = append(phrases, approval.Phrase{Text: text[:start]}, approval.Phrase{Text: name, Outside: true})
		text = text[start+len(quotedName):]
	}
}

// inWords is a preview's sentence as plain text, for a list.
func inWords(p approval.Preview) string { return cmp.Or(p.Headline, dotted(p.Title, p.Target)) }

// unbroken is a word, or a number with the word that it counts.
var unbroken = regexp.MustCompile(`(\d+ )?\S+`)

// headlineOf sets our words as text, and each name from outside on a plate of its own.
func headlineOf(phrases []approval.Phrase, look style) object {
	line := container.New(&flowLayout{gap: theme.Size(look.size) * 0.28})
	afterName := false
	for _, phrase := range phrases {
		if phrase.Outside {
			name := look.word(cutToWidth(wholeOf(phrase), look))
			line.Objects = append(line.Objects, container.NewStack(newFill(colorName, "", 5), pad(1, 5, name)))
			afterName = true
			continue
		}
		for i, word := range unbroken.FindAllString(phrase.Text, -1) {
			text := pad(1, 0, look.word(word))
			if last := len(line.Objects) - 1; i == 0 && afterName && strings.Trim(word, ",.:;") == "" {
				line.Objects[last] = across(1, line.Objects[last], text)
			} else {
				line.Objects = append(line.Objects, text)
			}
		}
		afterName = false
	}
	return line
}

func wholeOf(phrase approval.Phrase) string { return cmp.Or(phrase.Whole, phrase.Text) }

// cutToWidth escapes a name, and takes out its middle if it is too wide. Names often differ only at the end.
func cutToWidth(name string, look style) string {
	const longest = 64
	letters := []rune(escape(name))
	for kept := longest; ; kept -= 2 {
		cut := string(letters[:min(kept, len(letters))])
		if end := kept / 3; len(letters) > kept {
			cut = string(letters[:kept-end]) + "…" + string(letters[len(letters)-end:])
		}
		if fyne.MeasureText(cut, theme.Size(look.size), fyne.TextStyle{Bold: look.bold}).Width <= maxNameWidth {
			return cut
		}
	}
}

func fits(name string, look style) bool { return cutToWidth(name, look) == escape(name) }

// namesInFull reports whether a headline shows all of a name.
func namesInFull(phrases []approval.Phrase, name string, look style) bool {
	isName := func(p approval.Phrase) bool {
		return wholeOf(p) == name || !p.Outside && strings.Contains(p.Text, name)
	}
	return slices.ContainsFunc(phrases, isName) && fits(name, look)
}

// flowLayout sets objects as words are set in a paragraph.
type flowLayout struct{ gap, width float32 }

func (l *flowLayout) MinSize(objects []object) fyne.Size {
	return fyne.NewSize(0, l.place(objects, func(object, fyne.Position) {}))
}

func (l *flowLayout) Layout(objects []object, size fyne.Size) {
	l.width = size.Width
	l.place(objects, func(o object, at fyne.Position) {
		o.Resize(o.MinSize())
		o.Move(at)
	})
}

// place gives each object its position, and returns the height of them all.
func (l *flowLayout) place(objects []object, put func(object, fyne.Position)) (height float32) {
	const leading = 3
	var tallest float32
	for _, o := range objects {
		tallest = max(tallest, o.MinSize().Height)
	}
	var x, y float32
	for _, o := range objects {
		size := o.MinSize()
		if x > 0 && l.width > 0 && x+size.Width > l.width {
			x = 0
			y += tallest + leading
		}
		put(o, fyne.NewPos(x, y+(tallest-size.Height)/2))
		x += size.Width + l.gap
	}
	return y + tallest
}
