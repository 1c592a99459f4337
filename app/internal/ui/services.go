package ui

import (
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/server"
)

var serviceLabels = map[string]string{
	"controller": "Controller", "gateway": "Gateway", "eda": "Event-Driven Ansible",
	"galaxy": "Automation hub (galaxy)", "lightspeed": "Lightspeed",
}

func (w *window) services() object {
	var parts []object
	for _, service := range w.snap.Services {
		parts = append(parts, w.serviceRow(service))
	}
	return w.scrolling("Services",
		section("Ansible Automation Platform",
			card(w.tokenRow(supervisor.AAP, w.snap.AAP), w.writesRow(), w.certificateRow(), w.proxyRow()),
			when(len(parts) > 0, card(parts...))),
		section("Optional", w.woodpeckerCard(), w.shellCard()),
		w.restartNotice(),
	)
}

func (w *window) serviceRow(s server.ServiceStatus) object {
	state, t, note := "Loaded", good, dotted(count(s.Tools, "tool"), "Source: "+s.Source, s.Error)
	switch {
	case !s.Enabled:
		state, t, note = "Off", neutral, ""
	case s.Absent:
		state, t, note = "Not on this instance", neutral, ""
	case s.Source == "" && s.Error != "":
		state, t, note = "Not loaded", danger, s.Error
	case s.Source == "":
		state, t, note = "Not loaded", neutral, ""
	}
	return row(serviceLabels[s.Name], note, badge(state, t), newToggle(s.Enabled, true, func(on bool) { w.setService(s.Name, on) }))
}

func (u *UI) setService(name string, on bool) {
	u.act(func() error { return u.sup.SetService(name, on) })
}

func (w *window) tokenRow(service supervisor.Service, c server.Connection) object {
	if w.snap.Demo {
		return w.connectionRow(service, c)
	}
	enter := func() { w.enterToken(service) }
	if c.State == server.NotSetUp || c.State == server.NoToken || c.State == "" {
		return w.connectionRow(service, c, newButton("Connect…", enter))
	}
	return w.connectionRow(service, c, newButton("Replace token…", enter), newButton("Forget…", func() {
		w.confirm("Forget the "+string(service)+" token?",
			plain.wrap("It is removed from the keychain, and registered clients lose access. It stays valid until you revoke it in "+string(service)+"."),
			"Forget", func() { w.slowly(func() error { return w.sup.Forget(service.ID()) }) })
	}))
}

func (w *window) certificateRow() object {
	s := w.snap.Settings
	if s.IgnoreCertificateErrors {
		const key = supervisor.KeyIgnoreCertificates
		return row("Certificates", w.fixedNote(key, "Anyone on the network could read the token."), badge("Not checked", danger),
			newButton("Check them", func() { w.set(key, false) }).enabled(w.free(key)))
	}
	note, free := "Checked against the system's authorities.", w.free(supervisor.KeyCAFile)
	if s.CAFile != "" {
		note = "Checked against the system's authorities and " + s.CAFile
	}
	return row("Certificates", w.fixedNote(supervisor.KeyCAFile, note),
		when(w.snap.Instances[0].CAInFile, newButton("Remove", func() { w.set(supervisor.KeyCAFile, "") }).enabled(free)),
		newButton("Choose a CA file…", w.chooseCA).enabled(free))
}
