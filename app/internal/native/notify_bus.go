//go:build !darwin && !windows

package native

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"fyne.io/fyne/v2"
	"github.com/godbus/dbus/v5"
)

const (
	notifications     = "org.freedesktop.Notifications"
	notificationsPath = "/org/freedesktop/Notifications"
)

// notifier takes the place of Fyne's, which waits for the bus on the main goroutine and hears no click.
type notifier struct {
	ctx context.Context
	app string

	mu      sync.Mutex
	conn    *dbus.Conn // nil until the first notification
	clicked map[uint32]func()
}

// NewNotifier returns a function that shows a notification, and does not wait for that.
func NewNotifier(ctx context.Context, app fyne.App) func(title, body string, clicked func()) {
	n := &notifier{ctx: ctx, app: app.Metadata().Name, clicked: map[uint32]func(){}}
	return func(title, body string, clicked func()) {
		go func() {
			if err := n.show(title, body, clicked); err != nil {
				slog.Warn("a notification could not be shown", "error", err)
			}
		}()
	}
}

func (n *notifier) show(title, body string, clicked func()) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.conn == nil || !n.conn.Connected() {
		if err := n.listen(); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(n.ctx, 10*time.Second)
	defer cancel()
	const replacesNone, usualTime = uint32(0), int32(-1)
	actions := []string{"default", "Open"}
	hints := map[string]dbus.Variant{"desktop-entry": dbus.MakeVariant("aap-mcp")}
	var id uint32
	err := n.conn.Object(notifications, notificationsPath).CallWithContext(ctx, notifications+".Notify", 0,
		n.app, replacesNone, "aap-mcp", title, body, actions, hints, usualTime).Store(&id)
	if err == nil {
		n.clicked[id] = clicked
	}
	return err
}

// listen connects, and passes clicks on until the connection ends. n.mu is held.
func (n *notifier) listen() error {
	conn, err := connect(n.ctx)
	if err != nil {
		return err
	}
	n.conn = conn
	signals := make(chan *dbus.Signal, 16)
	conn.Signal(signals)
	go func() {
		for signal := range signals {
			n.hear(signal)
		}
	}()
	return conn.AddMatchSignal(dbus.WithMatchInterface(notifications))
}

func (n *notifier) hear(signal *dbus.Signal) {
	if len(signal.Body) == 0 {
		return
	}
	id, _ := signal.Body[0].(uint32)
	n.mu.Lock()
	defer n.mu.Unlock()
	switch clicked := n.clicked[id]; {
	case signal.Name == notifications+".ActionInvoked" && clicked != nil:
		clicked()
	case signal.Name == notifications+".NotificationClosed":
		delete(n.clicked, id)
	}
}
