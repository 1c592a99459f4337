package ui

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

var partLabels = map[string]string{"eda": "Event-Driven Ansible", "galaxy": "Automation hub (galaxy)"}

func partLabel(name string) string { return cmp.Or(partLabels[name], sentence(name)) }

// parts lists what a platform is made of. Each part has one switch for all instances.
func (w *window) parts() object {
	var rows []object
	for _, part := range w.snap.Services {
		words := column(2, strong.line(partLabel(part.Name)), when(part.Enabled, w.partStates(part)))
		place := "part " + part.Name
		power := newToggle(part.Enabled, true, func(on bool) {
			w.switching(place)
			w.setPart(part.Name, on)
		})
		rows = append(rows, column(8, spread(words, power), w.restartNotice(place)))
	}
	platform := w.snap.Instance(config.DefaultInstance).Kind.Title
	return when(len(rows) > 0, section("Parts of "+platform, card(rows...)))
}

// partStates has a line for each way in which a part stands. If there are several, each names its instances.
func (u *UI) partStates(part server.ServiceStatus) object {
	var states []server.ServiceStatus
	where := map[server.ServiceStatus][]instance{}
	for _, i := range u.servers() {
		for _, state := range i.Services {
			if state.Name != part.Name {
				continue
			}
			if where[state] == nil {
				states = append(states, state)
			}
			where[state] = append(where[state], i)
		}
	}
	lines := column(2)
	for _, state := range states {
		text, t := describePart(state)
		if len(states) > 1 {
			text = labels(where[state]) + ": " + text
		}
		lines.Objects = append(lines.Objects, caption.in(t).wrap(text))
	}
	return when(len(states) > 0, lines)
}

func describePart(s server.ServiceStatus) (string, tone) {
	switch {
	case s.Absent:
		return "Not installed", neutral
	case s.Source == "" && s.Error != "":
		return dotted("Not loaded", inPlainWords(s.Error)), danger
	case s.Source == "":
		return "Not loaded", neutral
	}
	return dotted(count(s.Tools, "tool"), "Source: "+s.Source, inPlainWords(s.Error)), neutral
}

func (u *UI) setPart(name string, on bool) {
	u.act(func() error { return u.sup.SetService(name, on) })
}

// partItems leaves out the parts that no instance has.
func (u *UI) partItems() []*fyne.MenuItem {
	var items []*fyne.MenuItem
	for _, part := range u.snap.Services {
		installed := func(s server.ServiceStatus) bool { return s.Name == part.Name && !s.Absent }
		has := func(i instance) bool { return slices.ContainsFunc(i.Services, installed) }
		if part.Absent && !slices.ContainsFunc(u.servers(), has) {
			continue
		}
		items = append(items, item(partLabel(part.Name), part.Enabled, func() { u.setPart(part.Name, !part.Enabled) }))
	}
	return items
}
