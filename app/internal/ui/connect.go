package ui

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/aap-mcp/aap-mcp/app/internal/doctor"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// The two ways to connect, in the order in which the form offers them.
const (
	byToken = iota
	byPassword
)

var scopes = []string{server.ScopeRead, server.ScopeWrite}

// connectForm takes an address and a token, or a password with which to make
// one. Nothing is kept unless it works.
type connectForm struct {
	w  *window
	id string

	address, token, user, password *entry
	scope                          int // in scopes
	way                            int

	submit               *button
	credentials, outcome *fyne.Container
	warning              *fyne.Container
	fields               object
	resized              func()
	connected            func()
}

func (w *window) newConnectForm(i instance) *connectForm {
	f := &connectForm{
		w: w, id: i.ID, address: newEntry("https://" + i.Kind.Name + ".example.com"),
		token: newSecretEntry(), user: newEntry(""), password: newSecretEntry(),
		credentials: column(12), outcome: column(0), warning: column(0),
		resized: func() { settle(w.body) }, connected: func() {},
	}
	f.address.Text = i.URL
	fixed := w.fixedNote(i.Key(config.FieldURL), "")
	if fixed != "" {
		f.address.Disable()
	}
	if i.Token.Made { // renew it in the way that it was made
		f.way = byPassword
		f.user.Text = i.Connection.User
		f.scope = max(0, slices.Index(scopes, i.Token.Scope))
	}
	f.submit = newButton("Connect", f.connect).as(widget.HighImportance)
	f.address.OnSubmitted = func(string) { f.focusFirstEmpty() }
	f.address.OnChanged = func(string) {
		f.showWarning()
		f.resized()
	}
	f.user.OnSubmitted = func(string) { f.focusFirstEmpty() }
	f.token.OnSubmitted = func(string) { f.connect() }
	f.password.OnSubmitted = func(string) { f.connect() }

	ways := liveChoice([]string{"With a token", "With a password"}, f.way, f.switchWay)
	f.fields = column(12,
		when(server.CanSignIn(i.Kind), across(0, ways)),
		field("Address", f.address, fixed), f.warning, f.credentials, f.outcome)
	f.showCredentials()
	return f
}

func (f *connectForm) switchWay(way int) {
	f.way = way
	f.password.SetText("")
	f.showCredentials()
	f.say(nil)
	f.focusFirstEmpty()
}

// showWarning says, before anything is sent, if others could read it on its way to the address typed.
func (f *connectForm) showWarning() {
	secret := "token"
	if f.way == byPassword {
		secret = "password"
	}
	target := f.w.snap.Instance(f.id).Instance
	var err error
	target.URL, err = supervisor.CleanAddress(f.address.Text)
	exposure := doctor.Exposure(target, secret)
	f.warning.Objects = []object{notice(caution, plain.wrap(sentence(exposure)+"."))}
	f.warning.Hidden = err != nil || exposure == ""
}

func (f *connectForm) showCredentials() {
	f.showWarning()
	page := newButton("Open the token page", f.openTokenPage).as(widget.LowImportance)
	page.Icon = theme.Icon(theme.IconNameNavigateNext)
	page.IconPlacement = widget.ButtonIconTrailingText
	if f.way == byToken {
		hint := caption.wrap("What the token allows is the most that a client can ever do.")
		f.credentials.Objects = []object{column(5, field("Token", f.token, ""), spread(hint, page))}
		return
	}
	hint := caption.wrap("The password is used once, to make a token, and is not kept.")
	scope := liveChoice([]string{"Read", "Read and write"}, f.scope, func(chosen int) { f.scope = chosen })
	f.credentials.Objects = []object{
		container.NewGridWithColumns(2, field("User name", f.user, ""), field("Password", f.password, "")),
		row("Scope of the token", "The most that a client can ever do.", scope),
		spread(hint, page),
	}
}

func (f *connectForm) focusFirstEmpty() {
	entries := []*entry{f.address, f.token}
	if f.way == byPassword {
		entries = []*entry{f.address, f.user, f.password}
	}
	for len(entries) > 1 && entries[0].Text != "" {
		entries = entries[1:]
	}
	f.w.Canvas().Focus(entries[0])
}

func (f *connectForm) openTokenPage() {
	address := f.address.Text
	go func() {
		page, err := f.w.sup.TokenPage(f.id, address)
		f.w.post(func() {
			if err != nil {
				f.say(refusal(err))
				return
			}
			f.w.openLink(page)
		})
	}()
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
	try := func() (supervisor.Entered, error) { return f.w.sup.Connect(f.id, address, token) }
	if f.way == byPassword {
		login := server.Login{User: strings.TrimSpace(f.user.Text), Password: f.password.Text, Scope: scopes[f.scope]}
		f.password.SetText("") // so that a second click cannot send a wrong one again, and lock the account
		try = func() (supervisor.Entered, error) { return f.w.sup.SignIn(f.id, address, login) }
	}
	go func() {
		entered, err := try()
		f.w.post(func() { f.finish(entered, err) })
	}()
}

func (f *connectForm) finish(c supervisor.Entered, err error) {
	f.submit.Enable()
	var remedy object
	switch c.State {
	case server.Untrusted:
		remedy = f.w.caButton(f.id)
	case server.Unreachable:
		remedy = f.w.proxyButton(f.w.snap.Instance(f.id))
	}
	switch {
	case err != nil:
		f.say(refusal(err, remedy))
	case c.State == server.Connected:
		f.token.SetText("")
		f.say(nil)
		f.connected()
		f.w.showNotes(c.Notes)
	default:
		cause := column(5, strong.line(sentence(string(c.State))), when(c.Detail != "", explanation(c.Detail)))
		f.say(notice(danger, cause, remedy))
	}
}

// showNotes tells what else connecting did, or could not do.
func (w *window) showNotes(notes []string) {
	if len(notes) == 0 {
		return
	}
	body := column(10)
	for _, note := range notes {
		body.Objects = append(body.Objects, plain.wrap(note))
	}
	w.dialog("Connected", 520, body, "Close")
}

// enterToken asks for an instance's address and credentials.
func (w *window) enterToken(id string) {
	i := w.snap.Instance(id)
	f := w.newConnectForm(i)
	d := w.dialog("Connect to "+i.Label, 560, f.fields, "Cancel", f.submit)
	f.resized = d.fit
	f.connected = d.close
	f.focusFirstEmpty()
}
