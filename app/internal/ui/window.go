package ui

import (
	"reflect"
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

// page is one entry of the sidebar. It is built anew from each snapshot, while it is in view.
type page struct {
	name  string
	icon  fyne.ThemeIconName
	build func(*window) object
}

func pages() []page {
	return []page{
		{"Overview", theme.IconNameHome, (*window).overview},
		{"Instances", theme.IconNameStorage, (*window).instances},
		{"Toolsets", theme.IconNameGrid, (*window).toolsets},
		{"Clients", theme.IconNameComputer, (*window).clients},
		{"Skills", theme.IconNameDocument, (*window).skills},
		{"Activity", theme.IconNameHistory, (*window).activity},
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

	live    []func() // run every second, while their page is in view
	ticking bool

	// These hold what the person typed, so they outlive a render.
	welcomeForm  *connectForm
	activityView *activityView
	unfolded     map[string]bool // by instance ID
}

func newWindow(u *UI) *window {
	// Fyne also needs this window to exist, or closing an approval would end the app.
	w := &window{UI: u, Window: u.app.NewWindow(Name), page: "Overview", unfolded: map[string]bool{}}
	w.SetCloseIntercept(w.hide)
	return w
}

// build runs on first use, so that a window nobody opens costs nothing.
func (w *window) build() {
	w.state, w.banners, w.body = column(0), column(0), container.NewStack()
	w.scroll = container.NewVScroll(column(0))
	links := column(2)
	for i, p := range pages() {
		b := newButton(p.name, func() { w.goTo(p.name) })
		b.Icon, b.Alignment = theme.Icon(p.icon), widget.ButtonAlignLeading
		w.nav, links.Objects = append(w.nav, b), append(links.Objects, atLeast(0, 34, b))
		w.shortcut(fyne.KeyName(strconv.Itoa(i+1)), b.OnTapped)
	}
	w.shortcut(fyne.KeyW, w.hide)
	w.shortcut(fyne.KeyQ, w.Quit)
	w.Canvas().SetOnTypedKey(w.typedKey)

	brand := pad(6, 4, across(9, logo(30), heading.word(Name)))
	foot := pad(2, 6, column(4, w.state, caption.line("Version "+server.Version)))
	sidebar := container.NewStack(newFill(colorSidebar, "", 0), pad(12, 10, column(10, brand, links, layout.NewSpacer(), foot)))
	content := container.NewBorder(w.banners, nil, nil, nil, w.body)
	w.SetPadded(false)
	w.SetContent(container.NewBorder(nil, nil, atLeast(184, 0, sidebar), nil, padSides(-theme.Padding(), 0, atLeast(620, 460, content))))
	w.Resize(fyne.NewSize(940, 680))
	w.CenterOnScreen()
}

func logo(size float32) object {
	image := canvas.NewImageFromResource(Icon())
	image.SetMinSize(fyne.NewSquareSize(size))
	return image
}

func (w *window) shortcut(key fyne.KeyName, action func()) {
	w.Canvas().AddShortcut(&desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault}, func(fyne.Shortcut) { action() })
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
	w.visible = false
	w.live = nil
	w.Hide()
}

func (w *window) goTo(name string) {
	w.page, w.scroll.Offset, w.body.Objects = name, fyne.Position{}, nil
	w.render()
	w.slowly(func() error {
		w.sup.Refresh()
		return nil
	})
}

// render draws the present page from the snapshot, keeping the focus and the scroll position.
func (w *window) render() {
	if !w.visible {
		return
	}
	before := focusables(w.body)
	focused := w.Canvas().Focused()
	offset := w.scroll.Offset
	w.SetTitle(w.titled(Name))
	w.live = nil
	for i, p := range pages() {
		w.nav[i].Importance = widget.LowImportance
		if p.name == w.page {
			w.nav[i].Importance = widget.MediumImportance
			w.body.Objects = []object{p.build(w)}
		}
		w.nav[i].Refresh()
	}
	state, t := w.headline()
	w.state.Objects = []object{style{size: theme.SizeNameCaptionText, ink: t.ink, bold: true}.wrap(state)}
	w.banners.Objects = w.bannerList()
	settle(w.Content())
	w.scroll.ScrollToOffset(offset)
	if next := successor(focused, before, focusables(w.body)); next != nil {
		w.Canvas().Focus(next)
	} else if w.page == "Overview" && w.welcomeForm != nil && len(w.dialogs) == 0 {
		w.Canvas().Focus(w.welcomeForm.address)
	}
	w.dropLostFocus()
	w.tick()
}

// successor returns the control that stands for focused on a page that was built anew, if that is clear.
func successor(focused fyne.Focusable, before, now []fyne.Focusable) fyne.Focusable {
	if old, ok := focused.(*button); ok && old.identity != "" {
		for _, control := range now {
			if b, ok := control.(*button); ok && b.identity == old.identity {
				return b
			}
		}
		return nil
	}
	i := slices.Index(before, focused)
	if i < 0 || len(now) != len(before) || reflect.TypeOf(now[i]) != reflect.TypeOf(focused) {
		return nil
	}
	return now[i]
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
	return present([]object{
		when(w.snap.Demo, strip(info, "This is the demo. Its data is made up, and your settings and keychain are left alone.",
			newButton("Leave the demo", func() { w.act(func() error { return w.sup.SetDemo(false) }) }))),
		when(w.trayMissing, strip(neutral, "This desktop shows no tray icons; on GNOME, the AppIndicator extension adds them. "+
			"The server keeps running when you close this window. Start the app again to get it back.", newButton("Quit", w.Quit))),
	})
}

// scrolling is the usual frame of a page.
func (w *window) scrolling(name string, parts ...object) object {
	w.scroll.Content = pad(20, 22, column(16, append([]object{when(name != "", title.line(name))}, parts...)...))
	return w.scroll
}

// watched is a part of a page that follows a value which is not in the snapshot.
func watched[T any](w *window, read func() T, build func(T) object) object {
	last := read()
	box := container.NewStack(build(last))
	w.live = append(w.live, func() {
		if now := read(); !reflect.DeepEqual(now, last) {
			last, box.Objects = now, []object{build(now)}
			settle(box)
		}
	})
	return box
}

func (w *window) tick() {
	if w.ticking || len(w.live) == 0 {
		return
	}
	w.ticking = true
	w.after(time.Second, func() {
		w.ticking = false
		for _, update := range w.live {
			update()
		}
		w.tick()
	})
}
