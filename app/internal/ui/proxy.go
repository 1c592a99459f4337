package ui

import (
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
)

func (w *window) proxyRow() object {
	proxy := w.snap.Settings.Proxy
	if proxy == "" {
		return row("Proxy", "None is named. HTTPS_PROXY is read, but not the system's proxy settings.", w.proxyButton())
	}
	return row("Proxy", "Requests go through "+supervisor.ShownProxy(proxy),
		newButton("Remove", func() { w.set(supervisor.KeyProxy, "") }), w.proxyButton())
}

func (w *window) proxyButton() *button {
	if w.snap.Settings.Proxy == "" {
		return newButton("Set a proxy…", w.changeProxy)
	}
	return newButton("Change the proxy…", w.changeProxy)
}

func (w *window) changeProxy() {
	var d *dialog
	address, user, password := newEntry("proxy.example.com:3128"), newEntry(""), newSecretEntry("")
	address.Text = supervisor.ShownProxy(w.snap.Settings.Proxy)
	hint := caption.wrap("Requests to AAP and Woodpecker will go through it, with their tokens.")
	save := func() {
		proxy, err := supervisor.JoinProxy(address.Text, user.Text, password.Text)
		if err != nil {
			caption.in(danger).set(hint, sentence(err.Error())+".")
			d.fit()
			return
		}
		d.close()
		w.set(supervisor.KeyProxy, proxy)
	}
	for _, field := range []*entry{address, user, password} {
		field.OnSubmitted = func(string) { save() }
	}
	login := container.NewGridWithColumns(2,
		column(5, strong.line("User name"), user),
		column(5, strong.line("Password"), password))
	body := column(12,
		column(5, strong.line("Address"), address, hint),
		column(5, login, caption.wrap("Leave these empty unless the proxy asks for them. They are saved in the settings file.")))
	d = w.dialog("Connect through a proxy", 520, body, "Cancel", newButton("Save", save).as(widget.HighImportance))
	w.Canvas().Focus(address)
}
