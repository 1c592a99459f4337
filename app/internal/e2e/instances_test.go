//go:build linux && cgo

package e2e

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/zalando/go-keyring"
)

func TestAWriteGoesUnaskedToStagingAndWaitsForProduction(t *testing.T) {
	staging, production := startAAP(t), startAAP(t)
	d := newDesktop(t, "instance_name: staging\n")
	d.startPanel()

	t.Log("both are connected in the window")
	d.start()
	d.focus(mainWindow)
	d.typeText(staging.url + "\t" + token)
	d.press("Return")
	d.waitTray(connected)
	d.press("ctrl+5", "Tab", "space") // Add an instance
	d.typeText("production\t" + production.url + "\t ")
	d.press("shift+Tab", "Return")
	d.waitTray("production: ")
	d.untilTray(func() {
		d.press("ctrl+a")
		d.typeText(token)
		d.press("Return")
	}, "2 instances connected")
	if stored, err := keyring.Get("aap-mcp", staging.url); stored != token {
		t.Fatalf("the keychain holds %q (%v) for staging, want the token", stored, err)
	}

	t.Log("a client reads from both")
	c := connect(t, d.copyConfig())
	for name, awx := range map[string]*aap{"staging": staging, "production": production} {
		read := c.call("jobs_retrieve", fmt.Sprintf(`{"id": 3, "aap_instance": %q}`, name))
		read.succeeds(t, "Deploy web shop")
		read.succeeds(t, fmt.Sprintf(`"aap_instance":%q`, name))
		if !slices.Contains(awx.requests(), "GET /api/v2/jobs/3/") {
			t.Fatalf("the read did not reach %s", name)
		}
	}

	t.Log("both get write access, and are set to ask only before destructive writes")
	d.quit() // so that the four edits make one question
	d.editSettings(true, "allow_write_operations")
	d.editSettings(true, "instances", "production", "allow_write_operations")
	d.editSettings("destructive", "confirm")
	d.editSettings("destructive", "instances", "production", "confirm")
	d.start()
	d.waitTray("An edit waits for your yes")
	d.confirm(func() bool { return d.trayHas("2 instances connected") })
	d.waitTray("staging: connected, writes on")
	d.waitTray("production: connected, writes on")
	c = connect(t, d.copyConfig())

	t.Log("a write that names no instance goes nowhere")
	const relaunch = "POST /api/v2/jobs/3/relaunch/"
	c.call("jobs_relaunch_create", `{"id": 3}`).fails(t, "aap_instance")
	staging.wantWrites(t)

	t.Log("a write goes to staging unasked")
	c.call("jobs_relaunch_create", `{"id": 3, "aap_instance": "staging"}`).succeeds(t, "staging")
	staging.wantWrites(t, relaunch)
	production.wantWrites(t)

	t.Log("the same write waits for production, under a red band")
	call := c.begin("jobs_relaunch_create", `{"id": 3, "aap_instance": "production"}`)
	d.focus(approvalWindow)
	band := bytes.Repeat([]byte{0x26, 0x26, 0xb3, 0xff}, 500) // blue, green, red and alpha, in the dark theme
	eventually(t, "the red band", func() bool { return bytes.Contains(d.pixels(), band) })
	production.wantWrites(t)
	d.answer(allow)
	(<-call).succeeds(t, "production")
	production.wantWrites(t, relaunch)
	staging.wantWrites(t, relaunch)
}
