//go:build !darwin && !windows

package native

import (
	"context"
	"time"

	"github.com/godbus/dbus/v5"
)

// onBus uses a connection of its own, as the tray misreads signals on the shared one.
func onBus(ask func(*dbus.Conn) bool) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	conn, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithContext(ctx))
	if err != nil {
		return false
	}
	defer conn.Close()
	return conn.Auth(nil) == nil && conn.Hello() == nil && ask(conn)
}

// CanHaveTray reports whether there is a session bus. Without one, Fyne's tray panics at quit.
func CanHaveTray() bool {
	return onBus(func(*dbus.Conn) bool { return true })
}

// HasTrayHost reports whether a panel shows tray icons.
func HasTrayHost() bool {
	const watcher = "org.kde.StatusNotifierWatcher"
	return onBus(func(conn *dbus.Conn) bool {
		var shown bool
		err := conn.Object(watcher, "/StatusNotifierWatcher").StoreProperty(watcher+".IsStatusNotifierHostRegistered", &shown)
		return err == nil && shown
	})
}
