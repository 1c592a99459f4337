package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/server"
)

// connectForm takes an address and a token, and tests them before it keeps them.
type connectForm struct {
	w              *window
	service        supervisor.Service
	address, token *entry
	submit         *button
	outcome        *fyne.Container
	fields         object
	resized        func()
	connected      func()
}

func (w *window) newConnectForm(service supervisor.Service) *connectForm {
	example, where := "https://aap.example.com", "In AAP or AWX, open your user, then Tokens. Its scope is the most that a client can ever do."
	if service == supervisor.Woodpecker {
		example, where = "https://ci.example.com", "In Woodpecker, open your user settings, then CLI & API."
	}
	f := &connectForm{
		w: w, service: service, address: newEntry(example), token: newSecretEntry(""), outcome: column(0),
		resized: func() { settle(w.body) }, connected: func() {},
	}
	f.address.Text = service.URL(w.snap.Settings)
	fixed := w.fixedNote(service.Key(), "")
	if fixed != "" {
		f.address.Disable()
	}
	f.submit = newButton("Connect", f.connect).as(widget.HighImportance)
	f.address.OnSubmitted = func(string) { w.Canvas().Focus(f.token) }
	f.token.OnSubmitted = func(string) { f.connect() }
	f.fields = column(12,
		column(5, strong.line("Address"), f.address, when(fixed != "", caption.wrap(fixed))),
		column(5, strong.line("Token"), f.token, caption.wrap(where)),
		f.outcome)
	return f
}

func (f *connectForm) say(outcome object) {
	f.outcome.Objects = present([]object{outcome})
	f.resized()
}

func (f *connectForm) connect() {
	if f.submit.Disabled() {
		return
	}
	f.submit.Disable()
	f.say(muted.line("Testing the connection…"))
	address, token := f.address.Text, f.token.Text
	go func() {
		connection, err := f.w.sup.Connect(f.service.ID(), address, token)
		f.w.post(func() { f.finish(connection.Connection, err) })
	}()
}

func (f *connectForm) finish(c server.Connection, err error) {
	f.submit.Enable()
	switch {
	case err != nil:
		f.say(notice(danger, plain.wrap(sentence(err.Error())+".")))
	case c.State == server.Connected:
		f.token.SetText("")
		f.say(nil)
		f.connected()
	default:
		f.say(notice(danger, column(5, strong.line(sentence(string(c.State))), when(c.Detail != "", quoted(c.Detail))),
			when(c.State == server.Untrusted, newButton("Choose a CA file…", f.w.chooseCA)),
			when(c.State == server.Unreachable, f.w.proxyButton())))
	}
}

// enterToken asks for a service's address and token.
func (w *window) enterToken(service supervisor.Service) {
	f := w.newConnectForm(service)
	d := w.dialog("Connect to "+string(service), 520, f.fields, "Cancel", f.submit)
	f.resized, f.connected = d.fit, d.close
	if f.address.Text == "" {
		w.Canvas().Focus(f.address)
	} else {
		w.Canvas().Focus(f.token)
	}
}

func (w *window) chooseCA() {
	w.chooseFile(func(path string) { w.set(supervisor.KeyCAFile, path) })
}

// welcome stands in for the overview until an instance is set up.
func (w *window) welcome() object {
	if w.welcomeForm == nil {
		w.welcomeForm = w.newConnectForm(supervisor.AAP)
	}
	f := w.welcomeForm
	return w.scrolling("",
		column(6, title.wrap("Connect to Ansible Automation Platform"),
			muted.wrap("Your AI client gets to read jobs and inventories. The token stays in your keychain, and nothing changes without your yes.")),
		w.problems(),
		card(pad(6, 2, column(4, f.fields, across(0, f.submit)))),
		card(row("No instance at hand?", "The demo has made-up data, a failed job among it. It leaves your settings and keychain alone.",
			newButton("Try the demo", func() { w.act(func() error { return w.sup.SetDemo(true) }) }))),
	)
}
