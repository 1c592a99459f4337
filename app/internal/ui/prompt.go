package ui

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
)

// armDelay is how long Allow stays disabled. A new window takes the keyboard,
// so a key or click that was meant for another must not answer it.
const armDelay = time.Second

const (
	promptWidth      = 640
	promptHeight     = 700
	leastPromptWidth = 600
	leastPaneHeight  = 70
)

// prompt is the approval window's content for one question.
type prompt struct {
	u *UI
	*question
	previewer

	position      *button         // among the questions that wait; it opens others
	others        *fyne.Container // the list of them all, while it is open
	timeLeft      *fyne.Container
	pane          *container.Scroll
	secrets       map[string]*entry
	grant         *toggle
	note          *entry
	denial        *fyne.Container // the note's row, once it is open
	allow, dryRun *button
	content       object

	delays int // running; Allow waits for the last
}

func newPrompt(u *UI, q *question) *prompt {
	p := &prompt{
		u: u, question: q, secrets: map[string]*entry{}, grant: newCheck(func(bool) {}),
		timeLeft: bandStyle(q.Request).word(""), others: column(0), denial: column(0),
		note: newEntry("A note for the model; Enter denies"),
	}
	p.resized = p.grow
	p.position = newButton("", p.toggleQueue)
	p.position.Icon = theme.MenuDropDownIcon()
	p.position.IconPlacement = widget.ButtonIconTrailingText
	p.showTimeLeft()
	pinned, overflow := warningsOf(q.Request)
	head := column(0, instanceBand(q.Request, u.snap.Demo, p.position, p.timeLeft), summaryOf(q.Request), pinned)
	p.pane = newPane(column(0, p.others, pad(12, 20, column(10,
		overflow,
		p.dryRunFinding(),
		p.secretFields(),
		p.body(q.Preview, p.maskedValues(),
			approval.Fact{Label: "Client", Value: q.Client}, approval.Fact{Label: "Tool", Value: q.Tool})))))
	p.pane.SetMinSize(fyne.NewSize(leastPromptWidth, leastPaneHeight))
	foot := p.foot()
	p.content = container.New(aroundPane{layout.NewBorderLayout(head, foot, nil, nil), p.pane}, head, p.pane, foot)
	return p
}

// dryRunFinding is what the newest dry run of the same launch found.
func (p *prompt) dryRunFinding() object {
	run := p.Preview.DryRun
	if run == nil {
		return nil
	}
	heading := fmt.Sprintf("Dry run %s, %s", run.ID, ago(run.Finished))
	line := column(2, spread(strong.line(heading), strong.in(info).word("Diffs")), plain.wrap(run.Summary))
	for _, doubt := range run.Doubts {
		line.Add(plain.in(caution).wrap(doubt))
	}
	finding := p.fold("Diffs", line, nil, func() object {
		return padSides(22, 0, padBelow(4, findings(strings.TrimPrefix(run.Text, run.Summary))))
	})
	return container.NewStack(newFill(colorCard, theme.ColorNameSeparator, 8), pad(4, 10, finding))
}

// maskedValues lets the person read what the client sent under a mask. Nothing records that they did.
func (p *prompt) maskedValues() object {
	if p.Unmask == nil {
		return nil
	}
	return p.fold("Show", muted.line("Show the masked values, as the client gave them"), nil, func() object {
		return quoted(p.Unmask())
	})
}

func (p *prompt) secretFields() object {
	if len(p.Secrets) == 0 {
		return nil
	}
	fields := column(8, caption.wrap("Type these here, never in the chat. They go to the server alone."))
	for _, secret := range p.Secrets {
		field := newSecretEntry()
		if secret.Multiline {
			field.MultiLine = true
			field.PlaceHolder = "Paste all its lines"
		}
		field.OnChanged = func(string) { p.updateAllow() }
		p.secrets[secret.Name] = field
		fields.Objects = append(fields.Objects, column(3, strong.wrap(secret.Name), field))
	}
	return card(fields)
}

func (p *prompt) foot() object {
	verb := shorten(cmp.Or(p.Preview.Verb, "Allow"), 32)
	p.allow = newButton(verb, func() { p.accept(false) }).as(looksOf(p.Request).button).enabled(false)
	p.dryRun = newButton("Dry run first", func() { p.accept(true) }).enabled(false)
	p.note.OnSubmitted = func(string) { p.deny() }
	p.note.OnChanged = func(string) { p.disarm() }

	const dryRunLimits = "In a dry run, a task marked check_mode: false still really runs, " +
		"and AAP stores diffs in clear."
	again := fmt.Sprintf("Allow this again for %.0f minutes", approval.GrantTime.Minutes())
	// The window's own calls have no model to read a note, and no client to pause or to trust with a grant.
	byClient := p.ClientID != server.OwnCaller
	grant := across(8, p.grant, plain.word(again), caption.word("same client, same arguments"))
	note := when(byClient, flush(newLink("Deny with a note…", p.openNote)))
	answers := across(8,
		when(p.CanDryRun, atLeast(0, 36, p.dryRun)),
		atLeast(84, 36, newButton("Deny", p.deny)),
		atLeast(140, 36, p.allow))
	return bar(column(0,
		when(p.CanGrant && byClient, padBelow(10, grant)),
		p.denial,
		when(p.CanDryRun || p.Preview.Mode == approval.DryRun, padBelow(8, caption.wrap(dryRunLimits))),
		container.NewHBox(present([]object{note, layout.NewSpacer(), answers})...)))
}

// shown is false for a click that arrives after its question has gone.
func (p *prompt) shown() bool { return p.u.queue.prompt == p }

func (p *prompt) openNote() {
	if !p.shown() {
		return
	}
	if len(p.denial.Objects) == 0 {
		p.denial.Objects = []object{padBelow(10, spread(p.note, newButton("Pause this client", p.pauseClient)))}
		p.grow()
	}
	p.u.queue.window.Canvas().Focus(p.note)
}

// fill puts the prompt in window, and fits the window to it.
func (p *prompt) fill(window fyne.Window) {
	window.SetContent(p.content)
	window.Canvas().Unfocus()
	window.Canvas().SetOnTypedRune(func(rune) { p.disarm() }) // somebody is still typing for another window
	window.Canvas().SetOnTypedKey(func(key *fyne.KeyEvent) {
		if key.Name == fyne.KeyEscape {
			p.deny()
		} else {
			scrollByKey(p.pane, key)
		}
	})
	fitWindow(window, p.pane, fyne.NewSize(promptWidth, 0))
}

// grow makes room for a part that has opened. The buttons may move under the pointer, so Allow waits again.
func (p *prompt) grow() {
	window := p.u.queue.window
	if !p.shown() {
		return
	}
	before := window.Content().Size()
	if fitWindow(window, p.pane, before) != before {
		window.CenterOnScreen()
		p.disarm()
	}
}

// fitWindow makes a small window as tall as what pane holds, up to a limit, but no smaller than least.
func fitWindow(window fyne.Window, pane *container.Scroll, least fyne.Size) fyne.Size {
	content := window.Content()
	offset := pane.Offset.Y
	size := least.Max(fyne.NewSize(0, promptHeight))
	content.Resize(size)
	settle(content)
	size.Height -= max(0, pane.Size().Height-pane.Content.MinSize().Height-2)
	size = size.Max(least).Max(content.MinSize())
	content.Resize(size)
	window.Resize(size)
	scrollTo(pane, offset)
	return size
}

// disarm disables Allow for armDelay.
func (p *prompt) disarm() {
	p.delays++
	p.updateAllow()
	p.u.after(armDelay, func() {
		p.delays--
		p.updateAllow()
	})
}

func (p *prompt) updateAllow() {
	ready := p.delays == 0
	for _, field := range p.secrets {
		ready = ready && field.Text != ""
	}
	p.allow.enabled(ready)
	p.dryRun.enabled(ready)
}

func (p *prompt) decide(decision approval.Decision) {
	p.u.answer(decision, func(q *question) bool { return q == p.question })
}

func (p *prompt) accept(dryRun bool) {
	decision := approval.Decision{
		Allow: true, DryRun: dryRun, Grant: p.CanGrant && p.grant.on && !dryRun, Secrets: map[string]string{},
	}
	for name, field := range p.secrets {
		decision.Secrets[name] = field.Text
	}
	p.decide(decision)
}

func (p *prompt) refusal() approval.Decision {
	return approval.Decision{Note: strings.TrimSpace(p.note.Text)}
}

func (p *prompt) deny() { p.decide(p.refusal()) }

// pauseClient also denies all that the client has waiting.
func (p *prompt) pauseClient() {
	p.u.pause(p.ClientID, true)
	p.u.answer(p.refusal(), func(q *question) bool { return q.ClientID == p.ClientID })
}
