package ui

import "github.com/aap-mcp/aap-mcp/server/config"

// welcome stands in for Home until an instance is set up.
func (w *window) welcome() object {
	if w.welcomeForm == nil {
		w.welcomeForm = w.newConnectForm(w.snap.Instance(config.DefaultInstance))
	}
	f := w.welcomeForm
	f.showWarning() // the certificate setting may have changed
	const promise = "Your AI client gets to read jobs and inventories. " +
		"The token stays in your keychain, and nothing changes without your yes."
	const demo = "The demo has made-up data, a failed job among it. It leaves your settings and keychain alone."
	return frame("",
		column(6, title.wrap("Connect to Ansible Automation Platform"), muted.wrap(promise)),
		w.problems(),
		keyed("connect", card(keyed("form", pad(6, 2, column(10, f.fields, across(0, f.submit)))))),
		card(row("No instance at hand?", demo,
			newButton("Try the demo", func() { w.act(func() error { return w.sup.SetDemo(true) }) }))),
	)
}
