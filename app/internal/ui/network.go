package ui

import (
	"fyne.io/fyne/v2/container"

	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// This file has how an instance is reached: its certificates and its proxy.

func (w *window) certificateRow(i instance) object {
	if i.IgnoreCertificateErrors {
		const ignore = config.FieldIgnoreCertificates
		return row("Certificates", w.fieldNote(i, ignore, "Anyone on the network could read the token."),
			badge("Not checked", danger),
			newButton("Check them", func() { w.setField(i.ID, ignore, false) }).enabled(w.free(i.Key(ignore))))
	}
	note := "Checked against the system's authorities."
	if i.CAFile != "" {
		note = "Checked against the system's authorities and " + i.CAFile + "."
	}
	free := w.free(i.Key(config.FieldCAFile))
	remove := newButton("Remove", func() { w.setField(i.ID, config.FieldCAFile, "") })
	return row("Certificates", w.fieldNote(i, config.FieldCAFile, note),
		when(i.CAInFile, remove.enabled(free)), w.caButton(i.ID).enabled(free))
}

func (w *window) caButton(id string) *button {
	return newButton("Choose a CA file…", func() {
		w.chooseFile(func(path string) { w.setField(id, config.FieldCAFile, path) })
	})
}

func (w *window) proxyRow(i instance) object {
	note := "None is named. HTTPS_PROXY is read, but not the system's proxy settings."
	if i.Proxy != "" {
		note = "Requests go through " + supervisor.ShownProxy(i.Proxy) + "."
	}
	remove := newButton("Remove", func() { w.setField(i.ID, config.FieldProxy, "") })
	return row("Proxy", w.fieldNote(i, config.FieldProxy, note), when(i.Proxy != "", remove), w.proxyButton(i))
}

func (w *window) proxyButton(i instance) *button {
	label := "Change the proxy…"
	if i.Proxy == "" {
		label = "Set a proxy…"
	}
	return newButton(label, func() { w.changeProxy(w.snap.Instance(i.ID)) })
}

func (w *window) changeProxy(i instance) {
	address, user, password := newEntry("proxy.example.com:3128"), newEntry(""), newSecretEntry()
	address.Text = supervisor.ShownProxy(i.Proxy)
	affected := append([]instance{i}, w.sharing(i, config.FieldProxy)...)
	body := column(12,
		field("Address", address, "Requests to "+labels(affected)+" will go through it, tokens included."),
		column(5,
			container.NewGridWithColumns(2, field("User name", user, ""), field("Password", password, "")),
			caption.wrap("Leave these empty unless the proxy asks for them. They are saved in the settings file.")))
	w.form("Connect through a proxy", "Save", body, func() submission {
		proxy, err := supervisor.JoinProxy(address.Text, user.Text, password.Text)
		return submission{save: func() error {
			if err != nil {
				return err
			}
			return w.sup.SetField(i.ID, config.FieldProxy, proxy)
		}}
	})
}
