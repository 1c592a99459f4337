package ui

import (
	"strings"

	"fyne.io/fyne/v2/widget"
)

// field is a control under its label, with a hint if there is one.
func field(label string, control object, hint string) object {
	return column(5, strong.line(label), control, when(hint != "", caption.wrap(hint)))
}

// refusal shows why what was typed did not work.
func refusal(err error, remedies ...object) object {
	lines := column(4)
	for line := range strings.SplitSeq(strings.TrimSuffix(inPlainWords(err.Error()), ".")+".", "\n") {
		lines.Objects = append(lines.Objects, plain.wrap(sentence(line)))
	}
	return notice(danger, lines, remedies...)
}

// submission is what a form does with what was typed.
type submission struct {
	save func() error // runs off the main goroutine
	then func()       // runs once it is saved, on a snapshot that has it; may be nil
}

// form is a dialog that stays open, with what was typed and the reason, until saving works.
func (w *window) form(name, verb string, body object, read func() submission) {
	outcome := column(0)
	submit := newButton(verb, nil).as(widget.HighImportance)
	d := w.dialog(name, 520, column(12, body, outcome), "Cancel", submit)
	finish := func(s submission, err error) {
		submit.Enable()
		switch {
		case err != nil && d.isOpen():
			outcome.Objects = []object{refusal(err)}
			d.fit()
		case err != nil:
			w.showError(err)
		default:
			d.close()
			w.update(w.sup.Snapshot())
			if s.then != nil {
				s.then()
			}
		}
	}
	submit.OnTapped = func() {
		submit.Disable()
		s := read()
		go func() {
			err := s.save()
			w.post(func() { finish(s, err) })
		}()
	}
	controls := focusables(body)
	for _, control := range controls {
		if e, ok := control.(*entry); ok {
			e.OnSubmitted = func(string) { submit.Tapped(nil) }
		}
	}
	w.Canvas().Focus(controls[0])
}
