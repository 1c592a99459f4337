package shell

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"

	"github.com/aap-mcp/aap-mcp/server/internal/shell/inspect"
)

// shells lists the allowed shells. It asks Windows for its folders, since a
// client may have taken PATH and the like from somebody's repository.
func shells() []string {
	system, _ := windows.GetSystemDirectory()
	programs, _ := windows.KnownFolderPath(windows.FOLDERID_ProgramFiles, 0)
	found := []string{}
	for _, path := range []string{
		filepath.Join(programs, `PowerShell\7\pwsh.exe`),
		filepath.Join(system, `WindowsPowerShell\v1.0\powershell.exe`),
		filepath.Join(system, "cmd.exe"),
	} {
		if _, err := os.Stat(path); err == nil && filepath.IsAbs(path) {
			found = append(found, path)
		}
	}
	return found
}

func samePath(a, b string) bool { return strings.EqualFold(a, filepath.FromSlash(b)) }

func shellCommand(ctx context.Context, shell, text string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, shell, "-NoProfile", "-NonInteractive", "-Command", text)
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	if inspect.Name(shell) == "cmd" {
		// cmd does not undo the usual quoting; with /s it drops just the outer quotes.
		cmd.SysProcAttr.CmdLine = `"` + shell + `" /d /s /c "` + text + `"`
	}
	return cmd
}

// runGroup runs cmd in a job object, and leaves none of the job behind.
func runGroup(cmd *exec.Cmd) error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	defer func() {
		_ = windows.TerminateJobObject(job, 1)
		_ = windows.CloseHandle(job)
	}()
	if err := cmd.Start(); err != nil {
		return err
	}
	// This fails for a shell that has ended already, which leaves nothing to hold.
	_ = cmd.Process.WithHandle(func(process uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(process)) })
	return cmd.Wait()
}
