//go:build linux && cgo

package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/zalando/go-keyring"
)

func TestMainJob(t *testing.T) {
	awx := startAAP(t)
	d := newDesktop(t, "toolsets:\n  work: [controller.jobs_retrieve, controller.hosts_destroy]\n")
	d.startPanel()

	t.Log("first run: the token is typed into the window")
	d.start()
	arguments := d.watchArguments()
	d.focus(mainWindow)
	d.typeText(awx.url + "\t" + token)
	d.press("Return")
	d.waitTray(connected)
	if stored, err := keyring.Get("aap-mcp", awx.url); stored != token {
		t.Fatalf("the keychain holds %q (%v), want the token", stored, err)
	}
	d.quit()
	seen := arguments()

	t.Log("after a restart it connects without asking, and at login with no window")
	d.start("--background")
	arguments = d.watchArguments()
	d.waitTray(connected)
	seen += arguments()
	if d.find(mainWindow) != "" {
		t.Error("the window opened unasked")
	}

	t.Log("a client with a key reads a job, and cannot write yet")
	config := d.copyConfig()
	c := connect(t, config)
	c.call("jobs_retrieve", `{"id": 3}`).succeeds(t, "Deploy web shop")
	c.call("hosts_destroy", `{"id": 1}`).fails(t, "off")
	d.switchTray([]string{"Write access", "On"}, "Write access: on")

	t.Log("Deny, Escape and closing the window send nothing")
	for _, refuse := range []func(id string){
		func(string) { d.answer(deny) },
		func(string) { d.press("Tab", "Escape") },
		func(id string) { d.run("", "wmctrl", "-i", "-c", id) },
	} {
		call := c.begin("hosts_destroy", `{"id": 1}`)
		id := d.focus(approvalWindow)
		d.waitTray("1 approval waiting")
		if state := d.run("", "xprop", "-id", id, "_NET_WM_STATE"); !strings.Contains(state, "_NET_WM_STATE_ABOVE") {
			t.Errorf("the approval window does not stay on top: %s", state)
		}
		refuse(id)
		(<-call).fails(t, "denied")
		d.waitClosed(approvalWindow)
		awx.wantWrites(t)
	}

	t.Log("Allow sends exactly one DELETE")
	call := c.begin("hosts_destroy", `{"id": 1}`)
	d.answer(allow)
	(<-call).succeeds(t, "")
	awx.wantWrites(t, "DELETE /api/v2/hosts/1/")

	t.Log("the client hangs up while the window is open")
	call = c.begin("hosts_destroy", `{"id": 2}`)
	d.focus(approvalWindow)
	c.hangUp()
	(<-call).fails(t, "")
	d.waitClosed(approvalWindow)

	t.Log("quitting denies what waits")
	call = connect(t, config).begin("hosts_destroy", `{"id": 2}`)
	d.focus(approvalWindow)
	d.quit()
	(<-call).fails(t, "")
	awx.wantWrites(t, "DELETE /api/v2/hosts/1/")

	t.Log("the token is in no argument list, client config, log or other file")
	if !strings.Contains(seen, d.binary) || strings.Contains(seen+fmt.Sprint(config), token) {
		t.Errorf("argument lists %q, client config %v", seen, config)
	}
	if log, _ := os.ReadFile(d.file("logs/audit.jsonl")); !bytes.Contains(log, []byte("hosts_destroy")) {
		t.Error("the audit log lacks the delete")
	}
	check(t, filepath.WalkDir(d.Home, func(name string, file fs.DirEntry, err error) error {
		if err != nil || !file.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(name)
		if bytes.Contains(content, []byte(token)) {
			t.Errorf("the token is in %s", name)
		}
		return err
	}))
}

func (d *desktop) waitClosed(title string) {
	d.t.Helper()
	eventually(d.t, "the window "+title+" to close", func() bool { return d.find(title) == "" })
}

// watchArguments samples the argument lists of the app and its children until stop is called.
func (d *desktop) watchArguments() (stop func() string) {
	pid, stopped, all := fmt.Sprint(d.app.Process.Pid), make(chan struct{}), make(chan string, 1)
	go func() {
		var seen string
		for {
			pids := []string{pid}
			lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
			for _, list := range lists {
				children, _ := os.ReadFile(list)
				pids = append(pids, strings.Fields(string(children))...)
			}
			for _, pid := range pids {
				if line, _ := os.ReadFile("/proc/" + pid + "/cmdline"); !strings.Contains(seen, string(line)) {
					seen += string(line) + "\n"
				}
			}
			select {
			case <-stopped:
				all <- seen
				return
			case <-d.t.Context().Done():
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
	}()
	return func() string {
		close(stopped)
		return <-all
	}
}
