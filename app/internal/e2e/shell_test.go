//go:build linux && cgo

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestTheShellTakesAYesToSwitchOnAndOneForEachCommand(t *testing.T) {
	d := startConnected(t, "")
	c := connect(t, d.copyConfig())
	run := func(command string) <-chan result {
		return c.begin("execute_command",
			fmt.Sprintf(`{"shell_path": "/bin/sh", "command": %q, "cwd": %q}`, command, d.Home))
	}
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(d.Home, name))
		return err == nil
	}

	d.clickTray("Services", "Shell")
	d.focus(mainWindow)
	(<-run("touch early")).fails(t, "off")
	d.confirm(func() bool { return d.trayHas("Shell is on") })

	call := run("touch denied")
	d.answer(deny)
	(<-call).fails(t, "denied")
	call = run("touch allowed && echo done")
	d.answer(allow)
	(<-call).succeeds(t, `{"value":"done\n"}`)

	t.Log("switching it off withdraws the question")
	call = run("touch late")
	d.focus(approvalWindow)
	d.waitTray("1 approval waiting")
	d.clickTray("Services", "Shell")
	(<-call).fails(t, "off")
	d.waitClosed(approvalWindow)

	for name, want := range map[string]bool{"early": false, "denied": false, "allowed": true, "late": false} {
		if exists(name) != want {
			t.Errorf("the command %q ran: %t, want %t", name, !want, want)
		}
	}
}
