package ui

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/aap-mcp/aap-mcp/app/internal/clients"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// refreshTray touches the tray only if it would look different, because a
// rebuild drops a click on the open menu.
func (u *UI) refreshTray() {
	if u.Tray == nil {
		return
	}
	if menu := u.trayMenu(); !sameMenu(u.menu, menu) {
		u.disableOnQuit(menu)
		*u.menu = *menu // Fyne shows the first menu that it got once more, when the tray is ready
		u.Tray.SetSystemTrayMenu(u.menu)
	}
	if name := u.trayState(); name != u.trayIcon {
		u.trayIcon = name
		u.Tray.SetSystemTrayIcon(icon("tray-" + name))
	}
}

// disableOnQuit is needed because the icon can outlast the windows.
func (u *UI) disableOnQuit(menu *fyne.Menu) {
	for _, item := range menu.Items {
		if item.Action != nil {
			item.Action = u.unlessQuitting(item.Action)
		}
		if item.ChildMenu != nil {
			u.disableOnQuit(item.ChildMenu)
		}
	}
}

func sameMenu(a, b *fyne.Menu) bool {
	if a == nil || b == nil {
		return a == b
	}
	return slices.EqualFunc(a.Items, b.Items, func(a, b *fyne.MenuItem) bool {
		return a.Label == b.Label && a.Checked == b.Checked && a.Disabled == b.Disabled && sameMenu(a.ChildMenu, b.ChildMenu)
	})
}

func (u *UI) trayState() string {
	switch s := u.snap; {
	case len(u.queue.waiting) > 0:
		return "waiting"
	case len(s.Problems) > 0 || s.FirstRun():
		return "trouble"
	case s.Paused:
		return "paused"
	case s.WritesOn():
		return "writes"
	}
	return "ready"
}

// item makes a menu item whose label is shown as it is. With no action it is disabled.
func item(label string, checked bool, action func()) *fyne.MenuItem {
	// These mark a shortcut key, unless they are doubled.
	switch label = shorten(label, 60); runtime.GOOS {
	case "windows":
		label = strings.ReplaceAll(label, "&", "&&")
	case "darwin":
	default:
		label = strings.ReplaceAll(label, "_", "__")
	}
	return &fyne.MenuItem{Label: label, Checked: checked, Action: action, Disabled: action == nil}
}

func submenu(label string, items ...*fyne.MenuItem) *fyne.MenuItem {
	parent := item(label, false, nil)
	if len(items) > 0 {
		parent.Disabled, parent.ChildMenu = false, fyne.NewMenu("", items...)
	}
	return parent
}

// trayMenu has no item that approves: any program on the session bus can click one.
func (u *UI) trayMenu() *fyne.Menu {
	s, rule := u.snap, fyne.NewMenuItemSeparator()
	state, _ := u.headline()
	items := []*fyne.MenuItem{item(u.titled(state), false, u.openPage("Overview"))}
	if !s.Demo && s.Settings.BaseURL != "" {
		items = append(items, item(s.Settings.BaseURL, false, nil))
	}
	if n := len(u.queue.waiting); n > 0 {
		items = append(items, item(count(n, "approval")+" waiting…", false, u.raiseQueue))
	}
	quit := item("Quit", false, u.Quit)
	quit.IsQuit = true
	return fyne.NewMenu(Name, append(items,
		rule, u.writesMenu(), submenu("Services", u.serviceItems()...), submenu("Toolsets", u.toolsetItems()...),
		item("Skills: "+s.SkillCount(), false, u.openPage("Skills")),
		rule, u.claudeItem(), item("Copy an HTTP client config", false, u.copyHTTPConfig),
		rule, item("Pause", s.Paused, func() { u.pause("", !s.Paused) }), item("Open "+Name, false, u.window.open), quit)...)
}

func (u *UI) openPage(name string) func() {
	return func() {
		u.window.open()
		u.window.goTo(name)
	}
}

func (u *UI) writesMenu() *fyne.MenuItem {
	now := u.snap.Instances[0].Writes
	label := "Write access: " + strings.ToLower(writeLabels[now])
	if now == supervisor.WritesForAnHour {
		label = "Write access: until " + clock(u.snap.Instances[0].WritesUntil)
	}
	if !u.free(supervisor.KeyWrites) {
		return submenu(label, item(u.fixedNote(supervisor.KeyWrites, ""), false, nil))
	}
	var items []*fyne.MenuItem
	for i, name := range writeLabels {
		to := supervisor.Writes(i)
		items = append(items, item(name, to == now, func() { u.trayWrites(to != supervisor.WritesOff, func() { u.setWrites(to) }) }))
	}
	return submenu(label, items...)
}

// trayWrites switches write access. If writes would then run unasked, the click
// would approve them all, so it takes a yes in the window.
func (u *UI) trayWrites(on bool, set func()) {
	if !on || u.snap.Settings.Confirm != config.ConfirmDestructive {
		set()
		return
	}
	u.window.confirm("Switch write access on?",
		plain.wrap("You chose to be asked only before destructive writes. Clients will launch, create and edit without a question."), "Switch on", set)
}

func (u *UI) serviceItems() []*fyne.MenuItem {
	var items []*fyne.MenuItem
	for _, s := range u.snap.Services {
		label := serviceLabels[s.Name]
		if s.Enabled && s.Absent {
			label += ": not on this instance"
		}
		items = append(items, item(label, s.Enabled, func() { u.setService(s.Name, !s.Enabled) }))
	}
	return append(items, u.optionalItems()...)
}

func (u *UI) toolsetItems() []*fyne.MenuItem {
	var items []*fyne.MenuItem
	for _, set := range u.snap.Toolsets {
		var choices []*fyne.MenuItem
		now := ""
		for i, mode := range modes {
			if mode == set.Mode {
				now = strings.ToLower(modeLabels[i])
			}
			choices = append(choices, item(modeLabels[i], mode == set.Mode, func() { u.setToolset(set.Name, mode) }))
		}
		items = append(items, submenu(fmt.Sprintf("%s: %s", shorten(set.Name, 40), now), choices...))
	}
	return items
}

func (u *UI) claudeItem() *fyne.MenuItem {
	const id = "claude-desktop"
	if slices.ContainsFunc(u.snap.Clients, func(c clients.Status) bool { return c.ID == id && c.State == clients.Registered }) {
		return item("Registered with Claude Desktop", true, u.openPage("Clients"))
	}
	return item("Register with Claude Desktop", false, func() { u.register(id) })
}
