package ui

import (
	"fmt"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// armDelay is how long Allow stays disabled. A new window takes the keyboard,
// so a key or click that was meant for another must not answer it.
const armDelay = time.Second

const promptWidth, promptHeight = 600, 700

// prompt is the approval window's content for one question.
type prompt struct {
	u *UI
	*question
	secrets map[string]*entry
	note    *entry
	grant   *toggle
	allow   *button
	counter *fyne.Container
	scroll  *container.Scroll
	content object
	delays  int // running; Allow waits for the last
}

func newPrompt(u *UI, q *question) *prompt {
	p := &prompt{
		u: u, question: q, secrets: map[string]*entry{}, counter: container.NewStack(),
		note: newEntry("A note for the model, if you deny"), grant: newCheck(func(bool) {}),
	}
	p.allow = newButton("Allow", p.accept).as(widget.HighImportance).enabled(false)
	if q.Risk == approval.Destructive {
		p.allow.Importance = widget.DangerImportance
	}
	p.note.OnSubmitted = func(string) { p.deny() }
	p.note.OnChanged = func(string) { p.disarm() }
	asker := muted.wrap(shorten(q.Client, 60) + " wants to use " + q.Tool)
	action := spread(title.wrap(q.Preview.Title), p.counter, when(u.snap.Demo, badge("Demo", info)), badge(sentence(q.Risk.String()), riskTones[q.Risk]))
	what := container.NewBorder(nil, nil, container.NewCenter(logo(40)), nil, padSides(8, 0, column(2, action, asker)))
	head := column(0, instanceBand(q.Request), bar(what))
	p.scroll = container.NewVScroll(pad(14, 20, column(12,
		when(q.Changed, notice(caution, plain.wrap("The target changed after you allowed this, so nothing was sent. This is how it stands now."))),
		preview(q.Preview, p.secretFields()))))
	foot := bar(column(10,
		when(q.CanGrant, across(8, p.grant, plain.word(fmt.Sprintf("Allow this again for %.0f minutes", approval.GrantTime.Minutes())),
			caption.word("same client, same arguments"))),
		p.note,
		container.NewHBox(newButton("Pause this client", p.pauseClient).as(widget.LowImportance), layout.NewSpacer(),
			across(8, atLeast(110, 36, newButton("Deny", p.deny)), atLeast(110, 36, p.allow)))))
	p.content = container.New(layout.NewBorderLayout(head, foot, nil, nil), head, p.scroll, foot)
	return p
}

// instanceBand leads a small window with where the call goes. It is outside
// what scrolls, and the name cannot push the word for production out of sight.
func instanceBand(r approval.Request) object {
	name, address, paper := strong, muted, colorSidebar
	var mark object
	if r.Production {
		name, address, paper = strong.in(alarm), plain.in(alarm), alarm.paper
		mark = badge("PRODUCTION", danger)
	}
	name.size = theme.SizeNameSubHeadingText
	words := column(1, name.wrap(shorten(r.Instance, 80)), address.wrap(shorten(r.Preview.Instance, 200)))
	return container.NewStack(newFill(paper, "", 0), pad(9, 20, spread(words, mark)))
}

// bar is the head or the foot of a small window.
func bar(content object) object {
	return container.NewStack(pad(0, -1, newFill(colorCard, theme.ColorNameSeparator, 0)), pad(14, 20, content))
}

func (p *prompt) secretFields() object {
	fields := []object{caption.wrap("Type these here, never in the chat. They go to the server alone.")}
	for _, secret := range p.Secrets {
		field := newSecretEntry()
		if secret.Multiline {
			field.MultiLine, field.PlaceHolder = true, "Paste all its lines"
		}
		field.OnChanged = func(string) { p.updateAllow() }
		p.secrets[secret.Name] = field
		fields = append(fields, column(4, quotedList([]string{secret.Name}), field))
	}
	return when(len(p.Secrets) > 0, section("Secrets", card(column(10, fields...))))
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
			scrollByKey(p.scroll, key)
		}
	})
	fitWindow(window, p.scroll)
}

// fitWindow makes a small window as tall as what scroll holds, up to a limit.
func fitWindow(window fyne.Window, scroll *container.Scroll) {
	window.Content().Resize(fyne.NewSize(promptWidth, promptHeight))
	settle(window.Content())
	spare := max(0, scroll.Size().Height-scroll.Content.MinSize().Height-2)
	size := fyne.NewSize(promptWidth, promptHeight-spare)
	window.Content().Resize(size)
	window.Resize(size)
}

func (p *prompt) setCount(n int) {
	p.counter.Objects = present([]object{when(n > 1, badge(fmt.Sprintf("1 of %d", n), neutral))})
	p.content.Refresh()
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
}

func (p *prompt) decide(decision approval.Decision) {
	p.u.answer(decision, func(q *question) bool { return q == p.question })
}

func (p *prompt) accept() {
	decision := approval.Decision{Allow: true, Grant: p.CanGrant && p.grant.on, Secrets: map[string]string{}}
	for name, field := range p.secrets {
		decision.Secrets[name] = field.Text
	}
	p.decide(decision)
}

func (p *prompt) deny() { p.decide(approval.Decision{Note: strings.TrimSpace(p.note.Text)}) }

// pauseClient also denies all that the client has waiting.
func (p *prompt) pauseClient() {
	p.u.pause(p.ClientID, true)
	p.u.answer(approval.Decision{Note: strings.TrimSpace(p.note.Text)}, func(q *question) bool { return q.ClientID == p.ClientID })
}

// Reveal implements approval.Approver. It is called from the server's goroutines.
func (u *UI) Reveal(r approval.Request, secrets []approval.Secret) {
	u.post(func() {
		window := u.app.NewWindow(u.titled("New secret – " + Name))
		body := column(12,
			notice(caution, plain.wrap("Copy it now. It is shown only this once, and the model does not see it.")),
			target(r.Preview))
		for _, secret := range secrets {
			body.Objects = append(body.Objects, section(sentence(secret.Label), spread(quoted(secret.Value), atLeast(84, 0, u.copyButton(secret.Value)))))
		}
		// Done starts disabled: a second click on Allow would lose the secret for good.
		done := newButton("Done", func() { u.dismiss(window) }).as(widget.HighImportance).enabled(false)
		window.SetCloseIntercept(done.OnTapped)
		head := column(0, instanceBand(r), bar(title.wrap(r.Preview.Title)))
		scroll := container.NewVScroll(pad(14, 20, body))
		foot := bar(container.NewHBox(layout.NewSpacer(), atLeast(110, 36, done)))
		window.SetPadded(false)
		window.SetContent(container.NewBorder(head, foot, nil, nil, scroll))
		fitWindow(window, scroll)
		window.CenterOnScreen()
		u.ShowOnTop(window)
		u.after(armDelay, done.Enable)
	})
}
