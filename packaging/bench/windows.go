//go:build linux

package main

import (
	"context"
	"fmt"
	"log"
	"os/exec"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	mainWindow     = "^AAP MCP"
	approvalWindow = "^Approve a call"
)

// measureWindows opens and closes the main window and an approval window in turns.
func measureWindows(app process) {
	const windows = 50
	clickTray(app, "Write access", "On")
	check(exec.Command("./aap-mcp", "register", "claude-desktop").Run())
	bridge := &mcp.CommandTransport{Command: exec.Command("./aap-mcp", "stdio", "--client", "claude-desktop")}
	session := must(mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(context.Background(), bridge, nil))
	defer session.Close()

	visitPage(app, 0)
	time.Sleep(settleTime)
	first := app.residentMiB()
	for n := 1; n < windows-1; n++ {
		if n%2 == 0 {
			visitPage(app, n/2)
		} else {
			denyLaunch(session)
		}
	}
	// Fyne keeps a closed window's widgets for a minute, and then until it next redraws one.
	// A day's windows are minutes apart, so the last of these comes after such a pause.
	time.Sleep(70 * time.Second)
	visitPage(app, 0)
	time.Sleep(settleTime)
	row("The tray app's memory when idle after 50 windows", " MiB", app.residentMiB(), first, first+15)
}

// visitPage opens the main window, goes to one of its pages and closes it.
func visitPage(app process, page int) {
	const pages = 9
	clickTray(app, "Open")
	closeWith(mainWindow, fmt.Sprint("ctrl+", page%pages+1), "ctrl+w")
}

func denyLaunch(session *mcp.ClientSession) {
	call := &mcp.CallToolParams{Name: "jobs_relaunch_create", Arguments: map[string]int{"id": 4}}
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		result := must(session.CallTool(context.Background(), call))
		if text := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, "denied") {
			log.Fatalf("the launch came back as %s", text)
		}
	}()
	closeWith(approvalWindow, "Escape")
	<-answered
}

// closeWith waits for a window, and presses keys in it until it is gone. It has time to draw before each.
func closeWith(title string, keys ...string) {
	find := func() string {
		id, _ := exec.Command("xdotool", "search", "--onlyvisible", "--name", title).Output() // it fails for none
		return strings.TrimSpace(string(id))
	}
	await("the window "+title, func() bool { return find() != "" })
	await("the end of the window "+title, func() bool {
		for _, key := range keys {
			time.Sleep(300 * time.Millisecond)
			if id := find(); id != "" {
				_ = exec.Command("xdotool", "windowfocus", id, "key", key).Run() // the window may have just gone
			}
		}
		return find() == ""
	})
}

func await(what string, done func() bool) {
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			log.Fatalf("%s did not come", what)
		}
	}
}

// menuItem is an entry of the tray's menu, as D-Bus gives it.
type menuItem struct {
	ID         int32
	Properties map[string]dbus.Variant
	Children   []dbus.Variant
}

// find follows labels, by their beginnings, down the menu.
func (m menuItem) find(labels []string) (id int32, found bool) {
	if len(labels) == 0 {
		return m.ID, true
	}
	for _, child := range m.Children {
		var item menuItem
		check(dbus.Store([]any{child.Value()}, &item))
		if label, _ := item.Properties["label"].Value().(string); strings.HasPrefix(label, labels[0]) {
			return item.find(labels[1:])
		}
	}
	return 0, false
}

// clickTray clicks an item once its id holds still, since each rebuild of the menu gives it a new one.
func clickTray(app process, labels ...string) {
	name := fmt.Sprintf("org.kde.StatusNotifierItem-%d-1", app.Process.Pid)
	menu := must(dbus.SessionBus()).Object(name, "/StatusNotifierMenu")
	var last int32
	await(fmt.Sprintf("the tray's item %q", labels), func() bool {
		time.Sleep(200 * time.Millisecond)
		var root menuItem
		layout := menu.Call("com.canonical.dbusmenu.GetLayout", 0, int32(0), int32(-1), []string{})
		check(layout.Store(new(uint32), &root))
		id, found := root.find(labels)
		steady := found && id == last
		last = id
		return steady
	})
	check(menu.Call("com.canonical.dbusmenu.Event", 0, last, "clicked", dbus.MakeVariant(""), uint32(0)).Err)
}
