//go:build linux

package main

import (
	"fmt"
	"log"
	"net"
	"os/exec"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/godbus/dbus/v5/prop"
)

// settleTime is how long a tray is left alone before it counts as idle.
const settleTime = 15 * time.Second

// measureTray watches the app, connected and with no window open, beside a bare tray.
func measureTray() {
	registered := hostTrays()
	login := exec.Command("./aap-mcp", "login", "--url", *instance)
	login.Stdin = strings.NewReader(token)
	if out, err := login.CombinedOutput(); err != nil {
		log.Fatalf("login: %v: %s", err, out)
	}
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	check(free.Close())

	ours := start([]string{fmt.Sprint("MCP_PORT=", free.Addr().(*net.TCPAddr).Port)}, "./aap-mcp", "--background")
	defer ours.stop()
	bare := start(nil, "./baretray")
	defer bare.stop()
	for range 2 {
		select {
		case <-registered:
		case <-time.After(time.Minute):
			log.Panic("a tray icon did not appear")
		}
	}
	time.Sleep(settleTime)

	oursCPU, bareCPU := ours.cpu(), bare.cpu()
	time.Sleep(*idle)
	percent := func(d time.Duration) float64 { return 100 * d.Seconds() / idle.Seconds() }
	oursCPU, bareCPU = ours.cpu()-oursCPU, bare.cpu()-bareCPU
	bareMiB := bare.residentMiB()
	hardRow("The tray app's memory when idle", " MiB", ours.residentMiB(), bareMiB, bareMiB+25, bareMiB+32)
	row("The tray app's CPU when idle", " %", percent(oursCPU), percent(bareCPU), 1.2*percent(bareCPU))
	measureWindows(ours)
}

// hostTrays stands in for a panel, since with none the app opens its window.
func hostTrays() <-chan string {
	const name, path = "org.kde.StatusNotifierWatcher", "/StatusNotifierWatcher"
	registered := make(chan string, 16)
	bus := must(dbus.ConnectSessionBus())
	check(bus.ExportMethodTable(map[string]any{"RegisterStatusNotifierItem": func(item string) *dbus.Error {
		registered <- item
		return nil
	}}, path, name))
	must(prop.Export(bus, path, prop.Map{name: {"IsStatusNotifierHostRegistered": {Value: true}}}))
	must(bus.RequestName(name, dbus.NameFlagDoNotQueue))
	return registered
}
