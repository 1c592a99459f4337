package ui

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// This file has what the pages and the tray all ask about an instance.

type instance = supervisor.InstanceView

func (u *UI) instancesWhere(wanted func(instance) bool) []instance {
	return slices.DeleteFunc(slices.Clone(u.snap.Instances), func(i instance) bool { return !wanted(i) })
}

// servers returns the instances in use that have an address.
func (u *UI) servers() []instance {
	return u.instancesWhere(func(i instance) bool { return i.InUse() && !i.Kind.Local })
}

// sharing returns the other instances, of those that are on, whose field is the same setting as i's.
func (u *UI) sharing(i instance, field config.Field) []instance {
	return u.instancesWhere(func(other instance) bool {
		return other.ID != i.ID && other.Enabled && !other.Kind.Local && other.Key(field) == i.Key(field)
	})
}

// fieldNote returns note with who else the setting is for, unless a variable fixes it.
func (u *UI) fieldNote(i instance, field config.Field, note string) string {
	if others := u.sharing(i, field); len(others) > 0 {
		note += " Shared with " + labels(others) + "."
	}
	return u.fixedNote(i.Key(field), note)
}

func (u *UI) setField(id string, field config.Field, value any) {
	u.act(func() error { return u.sup.SetField(id, field, value) })
}

func labels(instances []instance) string {
	var names []string
	for _, i := range instances {
		names = append(names, i.Label)
	}
	return strings.Join(names, ", ")
}

// stateOf is how an instance stands, in a word or two.
func stateOf(i instance) (string, tone) {
	state := i.Connection.State
	switch {
	case i.Kind.Local:
		return "on", good
	case state == server.Connected:
		return string(state), good
	case state == "":
		return "not started", neutral
	case state == server.NotSetUp, state == server.Connecting:
		return string(state), neutral
	}
	return string(state), danger
}

// whoAndWhere is an instance's address, after its user and version once they are known.
func whoAndWhere(i instance) string {
	if i.Connection.State != server.Connected {
		return i.URL
	}
	return dotted("Signed in as "+shorten(i.Connection.User, 60), i.Connection.Version, i.URL)
}

// nameplate is an instance's name, with its mark and its state beside it.
func nameplate(i instance, look style) object {
	state, t := stateOf(i)
	return plate(i.Label, look, when(i.Production, badge("Production", alarm)),
		when(i.Enabled, badge(sentence(state), t)))
}

// plate is a name on one line, with badges just after it.
func plate(name string, look style, badges ...object) object {
	name = shorten(name, 120)
	width := fyne.MeasureText(name, theme.Size(look.size), fyne.TextStyle{Bold: look.bold}).Width
	return container.New(nameLayout{width}, middle(look.line(name)), across(6, badges...))
}

// nameLayout sets badges just after a name, and cuts the name where both do not fit.
type nameLayout struct{ nameWidth float32 }

func (nameLayout) MinSize(objects []object) fyne.Size {
	name, badges := objects[0].MinSize(), objects[1].MinSize()
	return fyne.NewSize(name.Width+badges.Width, max(name.Height, badges.Height))
}

func (l nameLayout) Layout(objects []object, size fyne.Size) {
	const gap = 8
	name, badges := objects[0], objects[1]
	badgesWidth := badges.MinSize().Width
	width := min(l.nameWidth+gap, size.Width-badgesWidth)
	name.Resize(fyne.NewSize(width, size.Height))
	badges.Move(fyne.NewPos(width, 0))
	badges.Resize(fyne.NewSize(badgesWidth, size.Height))
}
