//go:build cgo

package app

import (
	"log/slog"
	"os"
	"time"

	"fyne.io/fyne/v2"
)

const (
	// quitTime is how long the process may last once it is told to quit.
	quitTime = 4 * time.Second
	// desktopQuitTime is the part of that which Fyne gets. Its shutdown can hang for good.
	desktopQuitTime = time.Second
)

// exitUnless ends the process with status, unless returned is closed within limit.
func exitUnless(returned <-chan struct{}, limit time.Duration, status int) {
	select {
	case <-returned:
	case <-time.After(limit):
		go slog.Warn("the app did not stop in time, and ends without waiting any longer") // the log may be what hangs
		time.Sleep(50 * time.Millisecond)
		os.Exit(status)
	}
}

// routeQuitRequests makes the system's requests to quit, such as Cmd+Q on macOS,
// call quit. They close the tray's hidden window, on which Fyne would stop only itself.
func routeQuitRequests(desktop fyne.App, quit func()) {
	for _, window := range desktop.Driver().AllWindows() {
		if window.Title() == "SystrayMonitor" {
			window.SetCloseIntercept(quit)
		}
	}
}
