//go:build linux && cgo

package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
)

const (
	notifications     = "org.freedesktop.Notifications"
	notificationsPath = "/org/freedesktop/Notifications"
)

// startNotifier plays the desktop's notification service. It passes on each title with its body.
func (d *desktop) startNotifier() <-chan string {
	shown := make(chan string, 10)
	notify := func(_ string, _ uint32, _, title, body string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32,
		*dbus.Error) {
		shown <- title + "\n" + body
		return 7, nil
	}
	check(d.t, d.Bus.ExportMethodTable(map[string]any{"Notify": notify}, notificationsPath, notifications))
	_, err := d.Bus.RequestName(notifications, dbus.NameFlagDoNotQueue)
	check(d.t, err)
	return shown
}

// allowByKeyboard waits until the last button has its colour, since Shift+Tab passes over one that is disabled.
func (d *desktop) allowByKeyboard() {
	d.t.Helper()
	const blue, red = 0x7c9dff, 0xff8585 // in the dark theme
	d.focus(approvalWindow)
	eventually(d.t, "the button that allows", func() bool { return d.showsBand(blue, 132) || d.showsBand(red, 132) })
	d.press("shift+Tab", "space")
	d.waitClosed(approvalWindow)
}

func TestAPlanIsAllowedItsFailedRunIsToldAndItIsUndoneByKeyboardAlone(t *testing.T) {
	d := newDesktop(t, "")
	t.Setenv("MCP_PORT", "0")
	d.startPanel()
	shown := d.startNotifier()
	d.start("--demo")
	d.waitTray("2 instances connected")
	c := connect(t, d.copyConfig())
	enabled := func() bool {
		return strings.Contains(c.call("hosts_retrieve", `{"id": "web04", "aap_instance": "staging"}`).text,
			`"enabled":true`)
	}

	t.Log("write access is switched on for an hour")
	d.focus(mainWindow)
	d.press("Tab", "Tab", "space")
	d.waitTray("staging: connected, writes until")
	d.press("ctrl+3") // Changes

	t.Log("one yes covers the plan")
	call := c.begin("apply_changes", `{"aap_instance": "staging", "summary": "Deploy without web04", "steps": [
		{"tool": "hosts_partial_update", "arguments": {"id": "web04", "enabled": false}},
		{"tool": "job_templates_launch_create", "arguments": {"id": "Deploy web shop"}}]}`)
	d.allowByKeyboard()
	(<-call).succeeds(t, "chg-")
	if enabled() {
		t.Fatal("the plan left the host enabled")
	}

	t.Log("its run fails, and the desktop is told")
	select {
	case text := <-shown:
		if !strings.HasPrefix(text, "Deploy web shop failed on staging") || !strings.Contains(text, "1 failed") {
			t.Errorf("the notification says %q", text)
		}
	case <-time.After(patience):
		t.Fatal("no notification came")
	}
	d.waitTray("Failed: Deploy web shop")

	t.Log("Undo shows its preview, and then takes the edit back")
	d.focus(mainWindow)
	d.press("Tab", "space") // Undo
	d.allowByKeyboard()
	eventually(t, "the host to be enabled again", enabled)

	t.Log("a click on the notification opens the window, and nothing else")
	d.focus(mainWindow)
	d.press("ctrl+w")
	d.waitClosed(mainWindow)
	check(t, d.Bus.Emit(notificationsPath, notifications+".ActionInvoked", uint32(7), "default"))
	d.focus(mainWindow)
	eventually(t, "the failure to leave the tray", func() bool { return !d.trayHas("Failed:") })
}
