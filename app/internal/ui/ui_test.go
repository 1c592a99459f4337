package ui

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"github.com/aap-mcp/aap-mcp/app/internal/supervisor/supervisortest"
)

// screen is a UI on Fyne's test driver and a real supervisor. The test's
// goroutine plays the main one, and time passes only when it says so.
type screen struct {
	*UI
	rig    *supervisortest.Rig
	t      *testing.T
	posted chan func()
	timers []func()
	top    fyne.Window // the last window shown on top
	menus  int         // how often the tray's menu was set
	told   []notification
}

type notification struct {
	title, body string
	click       func()
}

func newScreen(t *testing.T, demo bool) *screen {
	s := &screen{t: t, posted: make(chan func(), 1000), rig: supervisortest.New(t, "")}
	ctx, quit := context.WithCancel(t.Context())
	s.UI = New(ctx, test.NewTempApp(t), Options{
		Tray: s, Quit: quit, Do: func(f func()) { s.posted <- f },
		ShowOnTop: func(w fyne.Window) { s.top = w },
		Notify:    func(title, body string, click func()) { s.told = append(s.told, notification{title, body, click}) },
	})
	s.after = func(_ time.Duration, f func()) { s.timers = append(s.timers, f) }
	s.rig.Demo, s.rig.Approver = demo, s.UI
	s.rig.Start(nil)
	s.Follow(s.rig.Supervisor, true)
	if demo {
		s.until(func() bool { return s.snap.Listed > 10 && s.snap.AAP.User != "" })
	}
	return s
}

func (s *screen) SetSystemTrayMenu(*fyne.Menu)    { s.menus++ }
func (s *screen) SetSystemTrayIcon(fyne.Resource) {}

// until runs the main goroutine's work until done.
func (s *screen) until(done func() bool) {
	s.t.Helper()
	for deadline := time.After(15 * time.Second); !done(); {
		select {
		case f := <-s.posted:
			f()
		case <-time.After(10 * time.Millisecond):
		case <-deadline:
			s.t.Fatalf("gave up waiting; the window shows:\n%s", words(s.window.Window))
		}
	}
}

func (s *screen) see(text string) {
	s.t.Helper()
	s.until(func() bool { return strings.Contains(words(s.window.Window), text) })
}

// aSecondPasses fires the timers that are set.
func (s *screen) aSecondPasses() {
	due := s.timers
	s.timers = nil
	for _, f := range due {
		f()
	}
}

// drawn returns the objects of the dialog on top, or else of the window.
func drawn(w fyne.Window) []object {
	if top, ok := w.Canvas().Overlays().Top().(*widget.PopUp); ok {
		return test.LaidOutObjects(top.Content)
	}
	return test.LaidOutObjects(w.Content())
}

func words(w fyne.Window) string {
	var all []string
	inLine := map[object]bool{}
	for _, o := range drawn(w) {
		switch o := o.(type) {
		case *fyne.Container:
			if _, flows := o.Layout.(*flowLayout); flows {
				var line []string
				for _, word := range texts(o) {
					line = append(line, word.(*widget.RichText).String())
					inLine[word] = true
				}
				all = append(all, strings.Join(line, " "))
			}
		case *widget.RichText:
			if !inLine[o] {
				all = append(all, o.String())
			}
		case *canvas.Text:
			if o.TextStyle.Monospace {
				all = append(all, o.Text)
			}
		}
	}
	return strings.Join(all, "\n")
}

func all[T object](w fyne.Window) []T {
	var found []T
	for _, o := range drawn(w) {
		if o, ok := o.(T); ok {
			found = append(found, o)
		}
	}
	return found
}

func (s *screen) button(w fyne.Window, text string) *button {
	s.t.Helper()
	buttons := all[*button](w)
	i := slices.IndexFunc(buttons, func(b *button) bool { return b.Text == text || b.identity == text })
	if i < 0 {
		s.t.Fatalf("no button %q in:\n%s", text, words(w))
	}
	return buttons[i]
}

// beside returns the first control of its type that follows the given texts on the page.
func beside[T object](s *screen, texts ...string) (control T) {
	s.t.Helper()
	left := texts
	for _, o := range drawn(s.window) {
		if found, ok := o.(T); ok && len(left) == 0 {
			return found
		}
		if text, ok := o.(*widget.RichText); ok && len(left) > 0 && text.String() == left[0] {
			left = left[1:]
		}
	}
	s.t.Fatalf("no %T after %q in:\n%s", control, texts, words(s.window))
	return control
}

// tapAfter taps the first button with this text that follows an instance's name.
func (s *screen) tapAfter(name, text string) {
	s.t.Helper()
	named := false
	for _, o := range drawn(s.window) {
		if label, ok := o.(*widget.RichText); ok && label.String() == name {
			named = true
		}
		if b, ok := o.(*button); ok && named && b.Text == text {
			test.Tap(b)
			return
		}
	}
	s.t.Fatalf("no button %q after %q in:\n%s", text, name, words(s.window))
}

// agree gives the yes that the open dialog asks for, which must not be possible at once.
func (s *screen) agree(verb string) {
	s.t.Helper()
	if !s.button(s.window, verb).Disabled() {
		s.t.Errorf("%q can be chosen in the first moment", verb)
	}
	s.aSecondPasses()
	s.tap(verb)
}

func (s *screen) tap(text string) {
	s.t.Helper()
	test.Tap(s.button(s.window.Window, text))
}

// clickTray follows labels, by their beginnings, and clicks the last.
func (s *screen) clickTray(path ...string) {
	s.t.Helper()
	item := &fyne.MenuItem{ChildMenu: s.menu}
	for _, start := range path {
		items := item.ChildMenu.Items
		i := slices.IndexFunc(items, func(m *fyne.MenuItem) bool { return strings.HasPrefix(m.Label, start) })
		if i < 0 {
			s.t.Fatalf("the tray has no %q", path)
		}
		item = items[i]
	}
	item.Action()
}

// clickWrites moves the first write switch in the tray.
func (s *screen) clickWrites(position string) {
	s.t.Helper()
	s.clickTray(s.instanceMenus()[0].Label, position)
}

// press sends a key as the real driver does.
func press(w fyne.Window, key fyne.KeyName) {
	if focused := w.Canvas().Focused(); focused != nil {
		focused.TypedKey(&fyne.KeyEvent{Name: key})
	} else {
		w.Canvas().OnTypedKey()(&fyne.KeyEvent{Name: key})
	}
	if focused := w.Canvas().Focused(); focused != nil && key == fyne.KeySpace {
		focused.TypedRune(' ')
	}
}
