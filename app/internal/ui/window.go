package ui

import (
	"slices"
	"strconv"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/aap-mcp/aap-mcp/server"
)

// page is one entry of the sidebar. It describes the snapshot, and is asked again whenever that changes.
type page struct {
	name  string
	icon  fyne.ThemeIconName
	build func(*window) object
}

func pages() []page {
	return []page{
		{"Home", theme.IconNameHome, (*window).home},
		{"Runs", theme.IconNameMediaPlay, (*window).runs},
		{"Changes", theme.IconNameContentUndo, (*window).changes},
		{"Activity", theme.IconNameList, (*window).activity},
		{"Instances", theme.IconNameStorage, (*window).instances},
		{"Tools", theme.IconNameGrid, (*window).tools},
		{"Clients", theme.IconNameComputer, (*window).clients},
		{"Skills", theme.IconNameDocument, (*window).skills},
		{"Settings", theme.IconNameSettings, (*window).settings},
	}
}

// window is the main window. Closing only hides it.
type window struct {
	*UI
	fyne.Window
	visible     bool
	trayMissing bool
	page        string

	nav            []*button
	state, banners *fyne.Container
	body           *fyne.Container
	scroll         *container.Scroll
	dialogs        []*dialog

	live      bool // the page shows what changes with no new snapshot, such as the time
	ticking   bool
	attention server.Attention

	// These hold what the person typed, so they outlive a render.
	welcomeForm  *connectForm
	activityView *activityView
	unfolded     map[string]bool // by instance ID
	advanced     bool            // the Tools page shows each toolset
	allRuns      bool
}

func newWindow(u *UI) *window {
	// Fyne also needs this window to exist, or closing an approval would end the app.
	w := &window{UI: u, Window: u.app.NewWindow(Name), page: "Home", unfolded: map[string]bool{}}
	w.SetCloseIntercept(w.hide)
	return w
}

// build runs on first use, so that a window nobody opens costs nothing.
func (w *window) build() {
	w.state, w.banners, w.body = column(0), column(0), container.NewStack()
	w.scroll = newPane(container.NewStack())
	links := column(2)
	for i, p := range pages() {
		b := newButton(p.name, func() { w.goTo(p.name) })
		b.Icon, b.Alignment = theme.Icon(p.icon), widget.ButtonAlignLeading
		w.nav, links.Objects = append(w.nav, b), append(links.Objects, atLeast(0, 32, b))
		w.shortcut(fyne.KeyName(strconv.Itoa(i+1)), b.OnTapped)
	}
	w.shortcut(fyne.KeyW, w.hide)
	w.shortcut(fyne.KeyQ, w.Quit)
	w.Canvas().SetOnTypedKey(w.typedKey)

	brand := pad(6, 4, across(9, logo(30), heading.word(Name)))
	foot := pad(2, 6, column(4, w.state, caption.line("Version "+server.Version)))
	sidebar := container.NewStack(newFill(colorSidebar, "", 0),
		pad(12, 10, column(10, brand, links, layout.NewSpacer(), foot)))
	content := container.NewBorder(w.banners, nil, nil, nil, w.body)
	w.SetPadded(false)
	w.SetContent(container.NewBorder(nil, nil, atLeast(184, 0, sidebar), nil,
		padSides(-theme.Padding(), 0, atLeast(620, 480, content))))
	w.Resize(fyne.NewSize(940, 680))
	w.CenterOnScreen()
}

func logo(size float32) object {
	image := canvas.NewImageFromResource(Icon())
	image.SetMinSize(fyne.NewSquareSize(size))
	return image
}

func (w *window) shortcut(key fyne.KeyName, action func()) {
	keys := &desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault}
	w.Canvas().AddShortcut(keys, func(fyne.Shortcut) { action() })
}

func (w *window) typedKey(key *fyne.KeyEvent) {
	control, tappable := w.Canvas().Focused().(fyne.Tappable)
	switch {
	case key.Name == fyne.KeyReturn && tappable:
		control.Tapped(nil)
	case len(w.dialogs) == 0:
		scrollByKey(w.scroll, key)
	case key.Name == fyne.KeyEscape:
		w.dialogs[len(w.dialogs)-1].close()
	default:
		scrollByKey(w.dialogs[len(w.dialogs)-1].scroll, key)
	}
}

func (w *window) open() {
	if w.body == nil {
		w.build()
	}
	if !w.visible {
		w.visible = true
		w.goTo(w.page)
	}
	w.Show()
	w.RequestFocus()
}

func (w *window) hide() {
	w.markSeen()
	w.visible = false
	w.live = false
	w.attend()
	w.Hide()
	w.restSoon()
}

func (w *window) goTo(name string) {
	w.markSeen()
	w.page = name
	w.markSeen()
	w.body.Objects = nil
	w.scroll.Content = container.NewStack()
	w.scroll.Offset = fyne.Position{}
	w.render()
	w.slowly(func() error {
		w.sup.Refresh()
		return nil
	})
}

// render brings the present page up to date. It draws nothing if nothing looks different.
func (w *window) render() {
	if !w.visible {
		return
	}
	w.attend()
	if title := w.titled(Name); title != w.Title() {
		w.SetTitle(title)
	}
	w.live = false
	var content object
	for i, p := range pages() {
		w.nav[i].Importance = widget.LowImportance
		if p.name == w.page {
			w.nav[i].Importance = widget.MediumImportance
			content = p.build(w)
		}
	}
	arrived := len(w.body.Objects) == 0
	state, t := w.headline()
	changed := refill(w.state, style{size: theme.SizeNameCaptionText, ink: t.ink, bold: true}.wrap(state))
	changed = refill(w.banners, w.bannerList()...) || changed
	if w.activityView != nil && content == w.activityView.content { // it has a list of its own to scroll
		w.body.Objects = []object{content}
	} else {
		w.body.Objects = []object{w.scroll}
		changed = refill(w.scroll.Content.(*fyne.Container), content) || changed
	}
	if changed || arrived {
		offset := w.scroll.Offset.Y
		settle(w.Content())
		scrollTo(w.scroll, offset)
		w.dropLostFocus()
	}
	if w.page == "Home" && w.welcomeForm != nil && len(w.dialogs) == 0 && w.Canvas().Focused() == nil {
		w.Canvas().Focus(w.welcomeForm.address)
	}
	w.tick()
}

// dropLostFocus is needed because Fyne goes on sending keys to a control that has left the page.
func (w *window) dropLostFocus() {
	if len(w.dialogs) == 0 && !slices.Contains(focusables(w.Content()), w.Canvas().Focused()) {
		w.Canvas().Unfocus()
	}
}

func focusables(root object) []fyne.Focusable {
	var all []fyne.Focusable
	walk(root, func(o object) {
		if f, ok := o.(fyne.Focusable); ok {
			all = append(all, f)
		}
	})
	return all
}

func (w *window) bannerList() []object {
	strip := func(t tone, text string, action *button) object {
		return container.NewStack(newFill(t.paper, "", 0), pad(6, 22, spread(plain.wrap(text), action)))
	}
	const demo = "This is the demo. Your settings and keychain are left alone."
	const noTray = "This desktop shows no tray icons; on GNOME, the AppIndicator extension adds them. " +
		"The server keeps running when you close this window. Start the app again to get it back."
	return present([]object{
		when(w.snap.Demo, strip(info, demo,
			newButton("Leave the demo", func() { w.act(func() error { return w.sup.SetDemo(false) }) }))),
		when(w.trayMissing, strip(tone{paper: colorSidebar}, noTray, newButton("Quit", w.Quit))),
	})
}

// frame is the usual frame of a page.
func frame(name string, parts ...object) object {
	return pad(20, 22, column(16, append([]object{when(name != "", title.line(name))}, parts...)...))
}

// tick renders a live page every second.
func (w *window) tick() {
	if w.ticking || !w.live {
		return
	}
	w.ticking = true
	w.after(time.Second, func() {
		w.ticking = false
		w.render()
	})
}
