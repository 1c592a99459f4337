//go:build linux && cgo

package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"syscall"
	"testing"
	"time"
)

// A display that does not answer holds Fyne in its shutdown, as its own race does now and then.
func TestQuittingDoesNotDependOnFyne(t *testing.T) {
	for name, quit := range map[string]func(*desktop){
		"from the tray": func(d *desktop) { d.clickTray("Quit") },
		"SIGTERM":       func(d *desktop) { check(d.t, d.app.Process.Signal(syscall.SIGTERM)) },
		"SIGINT":        func(d *desktop) { check(d.t, d.app.Process.Signal(syscall.SIGINT)) },
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesktop(t, "")
			t.Setenv("MCP_PORT", "0")
			d.startPanel()
			d.start("--demo")
			d.focus(mainWindow)
			d.waitTray("2 instances connected")
			var running struct{ Port int }
			record, err := os.ReadFile(d.file("run/app.json"))
			check(t, err)
			check(t, json.Unmarshal(record, &running))
			serves := func() bool {
				conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", running.Port))
				if err == nil {
					_ = conn.Close()
				}
				return err == nil
			}
			if !serves() {
				t.Fatal("the app does not serve to begin with")
			}

			if name == "from the tray" { // a click cannot reach an app that the display has caught drawing
				d.press("ctrl+w")
				d.waitClosed(mainWindow)
			}
			time.Sleep(time.Second)
			check(t, d.screen.Signal(syscall.SIGSTOP))
			thaw := func() { _ = d.screen.Signal(syscall.SIGCONT) }
			defer thaw()
			quit(d)
			ended := make(chan error, 1)
			go func() { ended <- d.app.Wait() }()
			select {
			case err := <-ended:
				check(t, err)
			case <-time.After(5 * time.Second):
				t.Errorf("the app still runs after 5 s; serving: %v", serves())
				thaw()
				check(t, <-ended)
			}
			if left, _ := os.ReadFile(d.file("run/app.json")); json.Unmarshal(left, &running) != nil ||
				running.Port != 0 {
				t.Errorf("the server was not stopped in good order: bridges are still sent to port %d", running.Port)
			}
		})
	}
}

// Fyne stops by itself on a signal. About one time in ten it has done so before the app asks it to.
func TestASignalNeverCrashesTheApp(t *testing.T) {
	d := newDesktop(t, "")
	t.Setenv("MCP_PORT", "0")
	d.startPanel()
	for range 15 {
		d.start("--demo")
		d.focus(mainWindow)
		check(t, d.app.Process.Signal(syscall.SIGTERM))
		check(t, d.app.Wait())
		d.waitClosed(mainWindow)
	}
}
