//go:build linux && cgo

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/zalando/go-keyring"
)

// startConnected starts the app with a token already in the keychain.
func startConnected(t *testing.T, settings string) *desktop {
	awx := startAAP(t)
	d := newDesktop(t, "base_url: "+awx.url+"\n"+settings)
	check(t, keyring.Set("aap-mcp", awx.url, token))
	d.startPanel()
	d.start("--background")
	d.waitTray(connected)
	return d
}

func TestRegisterCallAndSwitchOff(t *testing.T) {
	d := startConnected(t, "toolsets:\n  jobs: [controller.jobs_retrieve]\n  hosts: [controller.hosts_retrieve]\n")
	d.switchTray([]string{"Register with Claude Desktop"}, "Registered with Claude Desktop")
	config, err := os.ReadFile(filepath.Join(d.Home, ".config/Claude/claude_desktop_config.json"))
	check(t, err)
	written, _ := parseEntry(string(config))
	if written.Command == "" || written.URL != "" || strings.Contains(string(config), "aapmcp_") {
		t.Fatalf("want a command, and no address or key:\n%s", config)
	}

	c := connect(t, written)
	c.call("jobs_retrieve", `{"id": 3}`).succeeds(t, "Deploy web shop")
	d.switchTray([]string{"Tools", "Toolsets", "Jobs"}, "Restart your client")
	c.call("jobs_retrieve", `{"id": 3}`).fails(t, "off")
	c.call("hosts_retrieve", `{"id": 1}`).succeeds(t, "")
}

func TestAMouseMoveJustAfterAnAnswerIsHarmless(t *testing.T) {
	d := startConnected(t, "")
	c := connect(t, d.copyConfig())
	d.switchTray([]string{"Write access", "On"}, "Write access: on")
	d.run("", "xdotool", "mousemove", "0", "0")
	call := c.begin("jobs_relaunch_create", `{"id": 3}`)
	id := d.focus(approvalWindow)

	// Stopped, the app gets both events in one batch.
	check(t, d.app.Process.Signal(syscall.SIGSTOP))
	d.run("", "xdotool", "key", "Escape", "mousemove", "--window", id, "50", "50", "sleep", "0.2")
	check(t, d.app.Process.Signal(syscall.SIGCONT))
	(<-call).fails(t, "denied")
	d.waitClosed(approvalWindow)
	d.quit()
}

func TestALooseningFoundAtStartWaitsForAYesInTheWindow(t *testing.T) {
	d := newDesktop(t, "allow_write_operations: true\n")
	d.startPanel()
	d.start()
	d.waitTray("An edit waits for your yes")
	d.waitTray("Write access: off")
	d.confirm(func() bool { return d.trayHas("Write access: on") })
}

func TestWithNoPanelTheWindowOpensAndASecondLaunchRaisesIt(t *testing.T) {
	d := newDesktop(t, "base_url: "+startAAP(t).url+"\n")
	d.start("--background")
	d.run("", "wmctrl", "-i", "-c", d.focus(mainWindow))
	d.waitClosed(mainWindow)
	check(t, command(t, d.binary).Run())
	d.focus(mainWindow)
	d.quit()
}

func TestStartedByHandItOpensItsWindowAndTheBannerGoesWhenAPanelComes(t *testing.T) {
	d := newDesktop(t, "base_url: "+startAAP(t).url+"\n")
	d.start()
	d.focus(mainWindow)
	const banner = 0x121418 // in the dark theme
	eventually(t, "the banner", func() bool { return d.showsBand(banner, 700) })
	d.startPanel()
	eventually(t, "the banner to go", func() bool { return !d.showsBand(banner, 700) })

	d.quit()
	d.start()
	d.focus(mainWindow)
}

func TestTheDemoRunsWithNoSessionBus(t *testing.T) {
	d := newDesktop(t, "")
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+filepath.Join(d.Home, "absent"))
	t.Setenv("MCP_PORT", "0")
	d.start("--demo")
	d.focus(mainWindow + ` \(demo\)`)
	d.press("ctrl+q")
	check(t, d.app.Wait())
	if left, _ := filepath.Glob(filepath.Join(d.Home, "aap-mcp-demo-*")); len(left) > 0 {
		t.Errorf("the demo left %q", left)
	}
}

func TestWithNoDisplayItPointsToServe(t *testing.T) {
	d := newDesktop(t, "")
	t.Setenv("DISPLAY", "")
	if out, err := command(t, d.binary).CombinedOutput(); err == nil ||
		!strings.Contains(string(out), "aap-mcp serve") {
		t.Errorf("got %v:\n%s", err, out)
	}
}
