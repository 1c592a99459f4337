//go:build unix

package shell

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/aap-mcp/aap-mcp/server/internal/shell/inspect"
)

// shells lists the allowed shells. It looks in the system's own places and not
// in PATH, which a client may have taken from somebody's repository. Only known
// names count, since /etc/shells also lists programs such as tmux.
func shells() []string {
	names := []string{"sh", "bash", "dash", "ash", "zsh", "ksh", "mksh", "fish", "csh", "tcsh", "pwsh"}
	var candidates []string
	for _, dir := range []string{"/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"} {
		for _, name := range names {
			candidates = append(candidates, filepath.Join(dir, name))
		}
	}
	registered, _ := os.ReadFile("/etc/shells")
	found := []string{}
	for _, path := range append(candidates, strings.Split(string(registered), "\n")...) {
		if filepath.IsAbs(path) && slices.Contains(names, filepath.Base(path)) && !slices.Contains(found, path) {
			if _, err := exec.LookPath(path); err == nil {
				found = append(found, path)
			}
		}
	}
	return found
}

func samePath(a, b string) bool { return a == b }

func shellCommand(ctx context.Context, shell, text string) *exec.Cmd {
	if inspect.Name(shell) == "pwsh" {
		return exec.CommandContext(ctx, shell, "-NoProfile", "-NonInteractive", "-Command", text)
	}
	// The space keeps a command that starts with - or + from being read as the shell's option.
	return exec.CommandContext(ctx, shell, "-c", " "+text)
}

// runGroup runs cmd, and leaves none of its session behind.
func runGroup(cmd *exec.Cmd) error {
	// A session of its own has no terminal, so sudo and ssh cannot prompt on ours.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// TERM comes first, so that git and ansible can remove their lock files.
	cmd.Cancel = func() error { return signalSession(cmd.Process.Pid, syscall.SIGTERM) }
	if err := cmd.Start(); err != nil {
		return err
	}
	defer func() { _ = signalSession(cmd.Process.Pid, syscall.SIGKILL) }()
	return cmd.Wait()
}

// signalSession signals every process group of a session. The leader's is not
// enough: timeout, for one, moves into a group of its own.
func signalSession(leader int, signal syscall.Signal) error {
	done := map[int]bool{leader: true}
	for _, pid := range processes() {
		if session, err := unix.Getsid(pid); err != nil || session != leader {
			continue
		}
		if group, err := unix.Getpgid(pid); err == nil && group > 1 && !done[group] {
			done[group] = true
			_ = unix.Kill(-group, signal) // it may have just ended
		}
	}
	return unix.Kill(-leader, signal)
}
