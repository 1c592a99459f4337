//go:build linux && cgo

package e2e

import (
	"fmt"
	"strings"

	"github.com/godbus/dbus/v5"
	"github.com/godbus/dbus/v5/prop"
)

// startPanel plays a panel that shows tray icons.
func (d *desktop) startPanel() {
	const watcher, path = "org.kde.StatusNotifierWatcher", "/StatusNotifierWatcher"
	check(d.t, d.Bus.ExportMethodTable(map[string]any{"RegisterStatusNotifierItem": func(string) *dbus.Error { return nil }}, path, watcher))
	_, err := prop.Export(d.Bus, path, prop.Map{watcher: {"IsStatusNotifierHostRegistered": {Value: true}}})
	check(d.t, err)
	_, err = d.Bus.RequestName(watcher, dbus.NameFlagDoNotQueue)
	check(d.t, err)
}

type menuNode struct {
	ID         int32
	Properties map[string]dbus.Variant
	Children   []dbus.Variant
}

func (d *desktop) menu() dbus.BusObject {
	return d.Bus.Object(fmt.Sprintf("org.kde.StatusNotifierItem-%d-1", d.app.Process.Pid), "/StatusNotifierMenu")
}

// trayItem follows labels, by their beginnings, down the menu.
func (d *desktop) trayItem(path ...string) (id int32, found bool) {
	var node menuNode
	var revision uint32
	if d.menu().Call("com.canonical.dbusmenu.GetLayout", 0, int32(0), int32(-1), []string{}).Store(&revision,
		&node) != nil {
		return 0, false
	}
next:
	for _, start := range path {
		for i, child := range node.Children {
			var item menuNode
			check(d.t, dbus.Store([]any{child.Value()}, &item))
			label, _ := item.Properties["label"].Value().(string)
			if i == 0 && node.ID == 0 {
				d.state = label
			}
			if strings.HasPrefix(label, start) {
				node = item
				continue next
			}
		}
		return 0, false
	}
	return node.ID, true
}

func (d *desktop) trayHas(path ...string) bool {
	_, found := d.trayItem(path...)
	return found
}

func (d *desktop) waitTray(path ...string) {
	d.t.Helper()
	eventually(d.t, fmt.Sprintf("the tray to show %q", path), func() bool { return d.trayHas(path...) })
}

// clickTray clicks once the menu has stopped changing, since a rebuild gives every item a new id.
func (d *desktop) clickTray(path ...string) {
	d.t.Helper()
	var last int32
	steady := 0
	eventually(d.t, fmt.Sprintf("the tray to show %q", path), func() bool {
		id, found := d.trayItem(path...)
		steady++
		if !found || id != last {
			steady = 0
		}
		last = id
		return steady == 6
	})
	// Quit may end the app before it replies.
	_ = d.menu().Call("com.canonical.dbusmenu.Event", 0, last, "clicked", dbus.MakeVariant(""), uint32(0))
}

// switchTray clicks an item until the tray shows its effect, in case a rebuild drops a click.
func (d *desktop) switchTray(item []string, effect ...string) {
	d.t.Helper()
	d.waitTray(item...)
	d.untilTray(func() {
		if d.trayHas(item...) {
			d.clickTray(item...)
		}
	}, effect...)
}

// untilTray repeats act, seconds apart, until the tray shows its effect.
func (d *desktop) untilTray(act func(), effect ...string) {
	d.t.Helper()
	polls := 0
	eventually(d.t, fmt.Sprintf("the tray to show %q", effect), func() bool {
		if d.trayHas(effect...) {
			return true
		}
		if polls%100 == 0 {
			act()
		}
		polls++
		return false
	})
}
