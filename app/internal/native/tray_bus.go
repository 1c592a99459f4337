//go:build !darwin && !windows

package native

import (
	"context"
	"time"

	"github.com/godbus/dbus/v5"
)

const watcher = "org.kde.StatusNotifierWatcher"

// connect makes a connection of our own, as the tray misreads signals on the shared one. It closes when ctx ends.
func connect(ctx context.Context) (*dbus.Conn, error) {
	conn, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	err = conn.Auth(nil)
	if err == nil {
		err = conn.Hello()
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

func onBus(ask func(*dbus.Conn) bool) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	conn, err := connect(ctx)
	return err == nil && ask(conn)
}

// CanHaveTray reports whether there is a session bus. Without one, Fyne's tray panics at quit.
func CanHaveTray() bool {
	return onBus(func(*dbus.Conn) bool { return true })
}

// HasTrayHost reports whether a panel shows tray icons.
func HasTrayHost() bool {
	return onBus(func(conn *dbus.Conn) bool {
		var shown bool
		err := conn.Object(watcher, "/StatusNotifierWatcher").StoreProperty(watcher+".IsStatusNotifierHostRegistered",
			&shown)
		return err == nil && shown
	})
}

// AwaitTrayHost returns true once a panel shows tray icons, or false when ctx or the bus ends.
func AwaitTrayHost(ctx context.Context) bool {
	conn, err := connect(ctx)
	if err != nil {
		return false
	}
	defer conn.Close()
	signals := make(chan *dbus.Signal, 8)
	conn.Signal(signals)
	if conn.AddMatchSignal(dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, watcher)) != nil ||
		conn.AddMatchSignal(dbus.WithMatchInterface(watcher)) != nil {
		return false
	}
	for !HasTrayHost() {
		if _, open := <-signals; !open {
			return false
		}
	}
	return true
}
