// Package ui is the tray menu, the window and the approval window. They are
// views of one supervisor.Snapshot. Unless a comment says otherwise, its code
// runs on Fyne's main goroutine.
package ui

import (
	"context"
	"errors"
	"reflect"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/server"
)

// Name is the app's name, as people see it.
const Name = "AAP MCP"

// Tray is the part of desktop.App that shows a menu.
type Tray interface {
	SetSystemTrayMenu(*fyne.Menu)
	SetSystemTrayIcon(fyne.Resource)
}

// Options hold what differs between desktops.
type Options struct {
	Tray      Tray              // nil where there can be none
	ShowOnTop func(fyne.Window) // shows a new window above all others
	Do        func(func())      // runs a function on the main goroutine, later
	Quit      func()
	// Notify shows a desktop notification, and calls clicked, on any goroutine, if the person clicks it.
	Notify func(title, body string, clicked func())
	// Rest is called, off the main goroutine, soon after the last window has gone. It may be nil.
	Rest func()
}

// UI is everything that a person sees. It is the server's approval.Approver.
type UI struct {
	Options
	ctx   context.Context
	app   fyne.App
	sup   *supervisor.Supervisor
	snap  supervisor.Snapshot
	after func(time.Duration, func()) // as Do, after a delay

	window   *window
	queue    queue
	menu     *fyne.Menu
	trayIcon string
	news     newsDesk
	switched lastSwitch
	lastAct  chan struct{} // closes when the latest action has ended
}

// New builds nothing on screen yet. When ctx ends the UI stops and denies all that waits.
func New(ctx context.Context, app fyne.App, opts Options) *UI {
	app.Settings().SetTheme(appTheme{theme.DefaultTheme()})
	u := &UI{Options: opts, ctx: ctx, app: app, menu: new(fyne.Menu), news: newNewsDesk()}
	u.after = func(d time.Duration, f func()) { time.AfterFunc(d, func() { u.post(f) }) }
	u.window = newWindow(u)
	return u
}

// post may be called from any goroutine.
func (u *UI) post(f func()) {
	if u.ctx.Err() == nil {
		u.Do(u.unlessQuitting(f))
	}
}

// unlessQuitting returns f, made to do nothing once the app quits. A stopped
// Fyne still runs what it is handed, and crashes if that opens a window.
func (u *UI) unlessQuitting(f func()) func() {
	return func() {
		if u.ctx.Err() == nil {
			f()
		}
	}
}

// Follow shows sup's state from now on. An edit that waits for a yes opens the
// window, though one found at the start does so only if byPerson.
func (u *UI) Follow(sup *supervisor.Supervisor, byPerson bool) {
	u.sup = sup
	u.show(sup.Snapshot())
	if byPerson && len(u.snap.Held.Changes) > 0 {
		u.after(0, u.window.reviewEdit) // once Fyne runs
	}
	go func() {
		for {
			select {
			case <-u.ctx.Done():
				return
			case <-sup.Changed():
			}
			// The changes that come while one is drawn make one snapshot, as in a long plan.
			snap := sup.Snapshot()
			drawn := make(chan struct{})
			u.post(func() {
				defer close(drawn)
				u.update(snap)
			})
			select {
			case <-u.ctx.Done():
				return
			case <-drawn:
			}
		}
	}()
}

// update shows a new snapshot, and asks about an edit that is newly held.
func (u *UI) update(snap supervisor.Snapshot) {
	edited := snap.Held.ID != u.snap.Held.ID
	u.show(snap)
	if edited {
		u.window.reviewEdit()
	}
}

func (u *UI) show(snap supervisor.Snapshot) {
	if reflect.DeepEqual(snap, u.snap) {
		return
	}
	u.snap = snap
	u.findNews()
	u.refreshTray()
	u.window.render()
}

// Open shows the window. It may be called from any goroutine.
func (u *UI) Open() { u.post(u.window.open) }

// SetTrayMissing says whether the desktop shows our icon, which the window then
// explains. It may be called from any goroutine.
func (u *UI) SetTrayMissing(missing bool) {
	u.post(func() {
		u.window.trayMissing = missing
		u.window.render()
	})
}

// restSoon waits until Fyne has swept its caches, which it does within ten seconds of drawing.
func (u *UI) restSoon() {
	if u.Rest == nil {
		return
	}
	u.after(12*time.Second, func() {
		if !u.window.visible && u.queue.window == nil {
			go u.Rest()
		}
	})
}

// act does what a click asked for, off the main goroutine and in the order of the clicks.
func (u *UI) act(action func() error) {
	previous, done := u.lastAct, make(chan struct{})
	u.lastAct = done
	u.slowly(func() error {
		defer close(done)
		if previous != nil {
			<-previous
		}
		return action()
	})
}

// slowly is act for what may wait on the network or a prompt, and must not hold up a switch.
func (u *UI) slowly(action func() error) {
	go func() {
		if err := action(); err != nil {
			u.post(func() { u.window.showError(err) })
		}
	}()
}

// call makes a tool call for the person. A denial is their own answer, and needs no dialog.
func (u *UI) call(c server.Call) {
	u.slowly(func() error {
		err := u.sup.Call(c)
		if errors.Is(err, server.ErrDenied) {
			return nil
		}
		return err
	})
}

// you is the client's name for the calls that the window's buttons make.
const you = "You"

// set saves a setting.
func (u *UI) set(key string, value any) {
	u.act(func() error { return u.sup.Set(key, value) })
}

func (u *UI) pause(clientID string, paused bool) {
	u.act(func() error { return u.sup.Pause(clientID, paused) })
}

// titled marks a window's title in the demo.
func (u *UI) titled(name string) string {
	if u.snap.Demo {
		return name + " (demo)"
	}
	return name
}
