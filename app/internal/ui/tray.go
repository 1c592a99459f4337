package ui

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/aap-mcp/aap-mcp/app/internal/clients"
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
	case u.inTrouble() || s.FirstRun():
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
	label = shorten(label, 84)
	// These mark a shortcut key, unless they are doubled.
	switch runtime.GOOS {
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
	if servers := u.servers(); len(servers) == 1 {
		items = append(items, item(trayName(servers[0])+": "+servers[0].URL, false, nil))
	}
	for _, p := range s.Problems {
		if p.Warning {
			items = append(items, item(p.Name+"…", false, u.openPage("Overview")))
		}
	}
	if n := len(u.queue.waiting); n > 0 {
		items = append(items, item(count(n, "approval")+" waiting…", false, u.raiseQueue))
	}
	items = append(items, rule)
	items = append(items, u.instanceMenus()...)
	quit := item("Quit", false, u.Quit)
	quit.IsQuit = true
	return fyne.NewMenu(Name, append(items,
		rule, submenu("Services", u.serviceItems()...), submenu("Toolsets", u.toolsetItems()...),
		item("Skills: "+s.SkillCount(), false, u.openPage("Skills")),
		rule, u.claudeItem(), item("Copy an HTTP client config", false, u.copyHTTPConfig),
		rule, item("Pause", s.Paused, func() { u.pause("", !s.Paused) }),
		item("Open "+Name, false, u.window.open), quit)...)
}

func (u *UI) openPage(name string) func() {
	return func() {
		u.window.open()
		u.window.goTo(name)
	}
}

// instanceMenus has each server's state and write switch. A lone one's state is already the menu's first line.
func (u *UI) instanceMenus() []*fyne.MenuItem {
	servers := u.servers()
	if len(servers) < 2 {
		lone := u.snap.Instance(config.DefaultInstance)
		if len(servers) == 1 {
			lone = servers[0]
		}
		return []*fyne.MenuItem{submenu("Write access: "+writesPosition(lone), u.writesItems(lone)...)}
	}
	var menus []*fyne.MenuItem
	for _, i := range servers {
		state, _ := stateOf(i)
		label := trayName(i) + ": " + state + ", writes " + writesPosition(i)
		about := []*fyne.MenuItem{item(i.URL, false, nil), fyne.NewMenuItemSeparator(), item("Write access", false, nil)}
		menus = append(menus, submenu(label, append(about, u.writesItems(i)...)...))
	}
	return menus
}

// trayName has the production mark in words, since a menu has no colours.
func trayName(i instance) string {
	name := shorten(i.Label, 24)
	if i.Production && !strings.EqualFold(name, "production") {
		name += " (production)"
	}
	return name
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
	registered := func(c clients.Status) bool { return c.ID == id && c.State == clients.Registered }
	if slices.ContainsFunc(u.snap.Clients, registered) {
		return item("Registered with Claude Desktop", true, u.openPage("Clients"))
	}
	return item("Register with Claude Desktop", false, func() { u.register(id) })
}
