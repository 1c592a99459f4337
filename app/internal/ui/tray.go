package ui

import (
	"runtime"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/aap-mcp/aap-mcp/app/internal/clients"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// refreshTray touches the tray only if it would look different, because a
// rebuild drops a click on the open menu.
func (u *UI) refreshTray() {
	if u.Tray == nil {
		return
	}
	if menu := u.trayMenu(); !sameMenu(u.menu, menu) {
		u.wrapActions(menu)
		*u.menu = *menu // Fyne shows the first menu that it got once more, when the tray is ready
		u.Tray.SetSystemTrayMenu(u.menu)
	}
	if name := u.trayState(); name != u.trayIcon {
		u.trayIcon = name
		u.Tray.SetSystemTrayIcon(icon("tray-" + name))
	}
}

// wrapActions notes that a click was in the tray, and drops one that comes after Quit:
// the icon can outlast the windows.
func (u *UI) wrapActions(menu *fyne.Menu) {
	for _, item := range menu.Items {
		if item.Action != nil {
			action := item.Action
			item.Action = u.unlessQuitting(func() {
				u.switching(inTray)
				action()
			})
		}
		if item.ChildMenu != nil {
			u.wrapActions(item.ChildMenu)
		}
	}
}

func sameMenu(a, b *fyne.Menu) bool {
	if a == nil || b == nil {
		return a == b
	}
	return slices.EqualFunc(a.Items, b.Items, func(a, b *fyne.MenuItem) bool {
		return a.Label == b.Label && a.Checked == b.Checked && a.Disabled == b.Disabled &&
			sameMenu(a.ChildMenu, b.ChildMenu)
	})
}

func (u *UI) trayState() string {
	switch s := u.snap; {
	case len(u.queue.waiting) > 0:
		return "waiting"
	case u.inTrouble():
		return "trouble"
	case len(u.failureItems()) > 0:
		return "failed"
	case s.Paused:
		return "paused"
	case len(u.runningItems()) > 0:
		return "running"
	case s.FirstRun():
		return "setup"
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
	items := []*fyne.MenuItem{item(u.titled(state), false, u.openPage("Home"))}
	if servers := u.servers(); len(servers) == 1 {
		items = append(items, item(trayName(servers[0])+": "+servers[0].URL, false, nil))
	}
	for _, p := range s.Problems {
		if p.Warning {
			items = append(items, item(p.Name+"…", false, u.openPage("Home")))
		}
	}
	if n := len(u.queue.waiting); n > 0 {
		items = append(items, item(count(n, "approval")+" waiting…", false, u.raiseQueue))
	}
	items = slices.Concat(items,
		fewItems(u.runningItems(), "running"), fewItems(u.failureItems(), "failed"),
		[]*fyne.MenuItem{rule}, u.instanceMenus())
	for _, i := range u.instancesWhere(func(i instance) bool { return i.InUse() && i.Kind.Local }) {
		items = append(items, item(u.localNote(i), false, u.openPage("Instances")))
	}
	items = append(items, rule, item("Open "+Name, false, u.window.open), rule,
		submenu("Tools", u.toolItems()...), submenu("Services", u.serviceItems()...),
		item("Skills: "+s.SkillCount(), false, u.openPage("Skills")))
	if u.needsRestart(inTray) {
		items = append(items, item("Restart your client to see the changed tools", false, u.openPage("Clients")))
	}
	pause := "Pause"
	if s.Paused {
		pause = "Resume"
	}
	quit := item("Quit", false, u.Quit)
	quit.IsQuit = true
	return fyne.NewMenu(Name, append(items,
		rule, u.claudeItem(), item("Copy an HTTP client config", false, u.copyHTTPConfig),
		rule, item(pause, false, func() { u.pause("", !s.Paused) }), quit)...)
}

// runningItems have no time or count in them, since each new label rebuilds the menu.
func (u *UI) runningItems() (items []*fyne.MenuItem) {
	for _, c := range u.snap.Changes {
		if c.State == server.ChangeRunning {
			what, _ := splitSummary(c.Summary)
			items = append(items, item("Running: "+what, false, u.openPage("Changes")))
		}
	}
	for _, r := range u.snap.Runs {
		if r.Client != "" && r.State.Active() {
			items = append(items, item(sentence(string(r.State))+": "+u.runInTray(r), false, u.openPage("Runs")))
		}
	}
	return items
}

// failureItems stay until the person has opened the page that tells of them.
func (u *UI) failureItems() (items []*fyne.MenuItem) {
	for _, r := range u.snap.Runs {
		if r.State == server.RunFailed && u.news.unseen[runKey(r)] {
			items = append(items, item("Failed: "+u.runInTray(r), false, u.openPage("Runs")))
		}
	}
	for _, c := range u.snap.Changes {
		if state, _ := changeState(c); u.news.unseen[c.ID] {
			what, _ := splitSummary(c.Summary)
			items = append(items, item(state+": "+what, false, u.openPage("Changes")))
		}
	}
	return items
}

func (u *UI) runInTray(r server.Run) string {
	name := shorten(r.Name, 40)
	if r.DryRun {
		name = "dry run of " + name
	}
	if len(u.servers()) > 1 {
		name += " on " + shorten(r.Instance, 24)
	}
	return name
}

// fewItems keeps the menu short.
func fewItems(items []*fyne.MenuItem, what string) []*fyne.MenuItem {
	const most = 3
	if len(items) <= most+1 {
		return items
	}
	return append(items[:most], item(english.Sprintf("%d more %s…", len(items)-most, what), false, items[most].Action))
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
		label := "Write access"
		if !lone.AllowWrites && u.snap.WritesOn() { // another service can write
			label += " to " + trayName(lone)
		}
		return []*fyne.MenuItem{submenu(label+": "+writesPosition(lone), u.writesItems(lone)...)}
	}
	var menus []*fyne.MenuItem
	for _, i := range servers {
		state, _ := stateOf(i)
		label := trayName(i) + ": " + state + ", writes " + writesPosition(i)
		about := []*fyne.MenuItem{item(i.URL, false, nil), fyne.NewMenuItemSeparator(),
			item("Write access", false, nil)}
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

func (u *UI) claudeItem() *fyne.MenuItem {
	const id = "claude-desktop"
	registered := func(c clients.Status) bool { return c.ID == id && c.State == clients.Registered }
	if slices.ContainsFunc(u.snap.Clients, registered) {
		return item("Registered with Claude Desktop", true, u.openPage("Clients"))
	}
	return item("Register with Claude Desktop", false, func() { u.register(id) })
}
