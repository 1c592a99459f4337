package ui

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

const (
	fewNames  = 12  // shown before "Show all"
	fewRows   = 6   // a longer list goes after the changes
	longValue = 400 // bytes; a longer value gets a box, which draws only what is in view
)

// previewer draws what a preview holds below its headline and its warnings.
type previewer struct {
	resized func() // called when a part has opened or closed
}

// body has what a person must weigh first, then last, and then Details, which ends with more.
func (v previewer) body(p approval.Preview, last object, more ...approval.Fact) object {
	if len(p.Rows) > 0 {
		own := slices.DeleteFunc(slices.Clone(p.Facts), func(f approval.Fact) bool { return f.Minor })
		return column(12, fullTarget(p), cutNames(p, leading, own),
			v.facts(own), v.rows(p.Rows), v.lost(p), last, v.details(more, ""))
	}
	var short, long, minor []approval.Fact
	for _, fact := range p.Facts {
		switch {
		case isMinor(fact, p):
			minor = append(minor, fact)
		case len(fact.Items) > fewRows && !areNames(fact.Items):
			long = append(long, fact)
		default:
			short = append(short, fact)
		}
	}
	// With no changes to show and no run, as when something is created, only the request has the values.
	requestTells := p.Mode == "" && len(p.Changes) == 0 && strings.Contains(p.Sends, "\n")
	var command, request object
	folded := ""
	switch {
	case p.Local:
		command = quoted(p.Sends)
	case requestTells:
		request = labelled("Request", quoted(p.Sends))
	default:
		folded = p.Sends
	}
	// An edit is read for what it changes, and a run for where it goes.
	first, second := v.changes(p), v.facts(short)
	if p.Mode != "" {
		first, second = second, first
	}
	return column(8, command, fullTarget(p), cutNames(p, leading, slices.Concat(short, long)),
		first, second, v.lost(p), v.facts(long), request, last, v.details(append(minor, more...), folded))
}

// isMinor folds a fact away if the headline says it, and brings it out if the headline cuts it.
func isMinor(f approval.Fact, p approval.Preview) bool {
	for _, phrase := range p.Phrases {
		if !phrase.Outside || phrase.Whole == "" || len(f.Items) > 0 || !strings.HasPrefix(f.Value, phrase.Whole) {
			continue
		}
		if !fits(phrase.Whole, leading) {
			return false
		}
		// Another fact, such as a limit, may have the same value by chance.
		if f.Value == phrase.Whole && (f.Label == "Inventory" || f.Label == "Folder") {
			return true
		}
	}
	return f.Minor
}

// fullTarget is for a target that the headline leaves out or cuts.
func fullTarget(p approval.Preview) object {
	phrases := phrasesOf(p)
	isCut := func(phrase approval.Phrase) bool { return phrase.Outside && !fits(wholeOf(phrase), leading) }
	saidWhole := len(p.Phrases) > 0 && !slices.ContainsFunc(phrases, isCut) || namesInFull(phrases, p.Target, leading)
	if p.Target == "" || p.TargetLabel == "" && saidWhole {
		return nil
	}
	return labelled(cmp.Or(p.TargetLabel, "Target"), value(p.Target))
}

// cutNames gives whole the other names that the sentence cuts, unless a fact in view does.
func cutNames(p approval.Preview, look style, inView []approval.Fact) object {
	var names []string
	for _, phrase := range phrasesOf(p) {
		name := phrase.Whole
		gives := func(f approval.Fact) bool { return strings.HasPrefix(f.Value, name) }
		if name != p.Target && !fits(name, look) && !slices.ContainsFunc(inView, gives) {
			names = append(names, name)
		}
	}
	return when(len(names) > 0, labelled("In full", lineList(names)))
}

// lost says what an undo would not bring back. That a run or a command cannot be undone needs no reason.
func (v previewer) lost(p approval.Preview) object {
	if len(p.Undo.Lost) == 0 || p.Undo.Extent == approval.NotAtAll && (p.Mode != "" || p.Local) {
		return nil
	}
	label := "An undo loses"
	if p.Undo.Extent == approval.NotAtAll {
		label = "Why no undo"
	}
	return labelled(label, lineList(p.Undo.Lost))
}

func (v previewer) changes(p approval.Preview) object {
	if len(p.Changes) == 0 {
		return nil
	}
	return labelled("Changes", changeDiff(p.Changes))
}

func (v previewer) facts(facts []approval.Fact) object {
	if len(facts) == 0 {
		return nil
	}
	return manyRows(len(facts), 2, func(i int) object {
		f := facts[i]
		if len(f.Items) > 0 && f.Value == strconv.Itoa(len(f.Items)) { // a bare count needs no line of its own
			f.Label += " (" + f.Value + ")"
			f.Value = ""
		}
		return labelled(f.Label, v.fact(f))
	})
}

func (v previewer) fact(f approval.Fact) object {
	switch {
	case f.Code && len(f.Items) == 0:
		return quoted(f.Value)
	case f.Code:
		return column(0, when(f.Value != "", value(f.Value)), quotedList(f.Items))
	case len(f.Items) == 0:
		return value(f.Value)
	}
	return column(-quotePad, when(f.Value != "", value(f.Value)), v.items(f.Items))
}

// value is plain text, unless it has several lines or is very long.
func value(text string) object {
	if len(text) > longValue || strings.Contains(text, "\n") {
		return quoted(text)
	}
	return pad(quotePad, 0, plain.wrap(text))
}

// areNames reports whether items can share a line and still be told apart.
func areNames(items []string) bool {
	isPhrase := func(item string) bool { return len(item) > 100 || strings.ContainsAny(item, " ,") }
	return !slices.ContainsFunc(items, isPhrase)
}

func (v previewer) items(items []string) object {
	if !areNames(items) {
		return lineList(items)
	}
	paragraph := func(names []string) object { return plain.wrap(strings.Join(names, ", ")) }
	if len(items) <= fewNames {
		return pad(quotePad, 0, paragraph(items))
	}
	shown := container.NewStack(paragraph(append(items[:fewNames:fewNames], "…")))
	open := false
	all := english.Sprintf("Show all %d", len(items))
	show := newLink(all, nil)
	few := shown.Objects
	show.OnTapped = func() {
		open = !open
		shown.Objects = few
		show.SetText(all)
		if open {
			lines := packLines(items)
			shown.Objects = []object{manyRows(len(lines), 1, func(i int) object { return plain.wrap(lines[i]) })}
			show.SetText("Show fewer")
		}
		v.resized()
	}
	return pad(quotePad, 0, column(0, shown, flush(show)))
}

// packLines sets names on lines that seldom need wrapping, which Fyne is slow at.
func packLines(names []string) (lines []string) {
	const lineLength = 58
	for _, name := range names {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(name) < lineLength {
			lines[last] += ", " + name
		} else {
			lines = append(lines, name)
		}
	}
	return lines
}

// lineList gives each item a row of its own, such as each step of a workflow.
func lineList(items []string) object {
	return manyRows(len(items), 0, func(i int) object {
		return column(0, when(i > 0 && len(items) > 2, widget.NewSeparator()), value(items[i]))
	})
}

// details folds away the lesser facts and the request.
func (v previewer) details(facts []approval.Fact, request string) object {
	label := "Details"
	if request != "" {
		label = "Details, and the whole request"
	} else if len(facts) == 0 {
		return nil
	}
	return v.fold("Details", muted.line(label), nil, func() object {
		return column(2, v.facts(facts), when(request != "", labelled("Request", quoted(request))))
	})
}

// fold is a line that opens to show more, below what it always shows. name says what it is for.
func (v previewer) fold(name string, line, always object, build func() object) object {
	arrow := widget.NewIcon(theme.NewColoredResource(theme.MenuExpandIcon(), colorMuted))
	opened := column(0)
	opener := newArea(name, func() {
		icon := theme.MenuExpandIcon()
		if len(opened.Objects) == 0 {
			opened.Objects = []object{pad(4, 0, build())}
			icon = theme.MenuDropDownIcon()
		} else {
			opened.Objects = nil
		}
		arrow.SetResource(theme.NewColoredResource(icon, colorMuted))
		v.resized()
	})
	face := container.NewBorder(nil, nil, column(0, pad(1, 0, arrow)), nil, middle(line))
	return column(0, padSides(-6, -6, opener.over(face)), always, opened)
}

// flush sets a link at the left edge, in line with the text above it.
func flush(link *button) *fyne.Container { return padSides(-inset-5, 0, across(0, link)) }
