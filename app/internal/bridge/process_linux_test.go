package bridge

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
	"github.com/aap-mcp/aap-mcp/app/internal/keys"
	"github.com/aap-mcp/aap-mcp/app/internal/running"
)

// TestMain lets the test binary be a bridge, and the app that a bridge starts.
// Each app that runs leaves its environment in a file, and ends when that goes.
func TestMain(m *testing.M) {
	dir := os.Getenv("HOME")
	switch {
	case running.StartedByBridge():
		app, err := apptest.Start(dir, "")
		if errors.Is(err, running.ErrRunning) {
			syscall.Exit(0)
		}
		mark := filepath.Join(dir, fmt.Sprint("app-", os.Getpid()))
		for err = os.WriteFile(mark, []byte(strings.Join(os.Environ(), "\n")), 0o600); err == nil; _, err = os.Stat(mark) {
			time.Sleep(20 * time.Millisecond)
		}
		app.Stop()
	case len(os.Args) == 2 && os.Args[1] == "stdio":
		_ = Run(context.Background(), os.Stdin, os.Stdout, Options{Dir: dir, Client: "cursor", Logger: slog.Default(), Start: running.Start, Patience: time.Minute})
	default:
		m.Run()
		return
	}
	syscall.Exit(0)
}

func TestThreeBridgesStartOneApp(t *testing.T) {
	dir := t.TempDir()
	probe, legacy := &rig{T: t, modern: true}, &rig{T: t}
	_, err := keys.Open(dir).Ensure("cursor", "Cursor")
	probe.check(err)
	apps := func() []string {
		marks, _ := filepath.Glob(filepath.Join(dir, "app-*"))
		return marks
	}
	t.Cleanup(func() {
		for ; running.Alive(dir); time.Sleep(20 * time.Millisecond) {
			for _, mark := range apps() {
				_ = os.Remove(mark)
			}
		}
	})
	command := func() *exec.Cmd {
		program, _ := os.Executable()
		cmd := exec.CommandContext(t.Context(), program, "stdio")
		cmd.Env = []string{"HOME=" + dir, "BASE_URL=https://elsewhere.example", "HTTPS_PROXY=http://elsewhere.example"}
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		return cmd
	}
	start := func(r *rig) *exec.Cmd {
		cmd := command()
		stdin, _ := cmd.StdinPipe()
		stdout, _ := cmd.StdoutPipe()
		r.check(cmd.Start())
		t.Cleanup(func() { _ = cmd.Wait() })
		r.attach(stdin, stdout)
		return cmd
	}

	group := start(probe).Process.Pid
	probe.send("server/discover", "")
	defer time.AfterFunc(200*time.Millisecond, func() { _ = syscall.Kill(-group, syscall.SIGKILL) }).Stop()
	start(legacy)
	hello := legacy.send("initialize", `"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}`)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "t"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: command()}, nil)
	legacy.check(err)
	defer session.Close()

	legacy.reply(hello, "(demo)")
	_ = syscall.Kill(-group, syscall.SIGKILL)
	legacy.ask("tools/list", "", "jobs_retrieve")
	list, err := session.ListTools(t.Context(), nil)
	legacy.check(err)
	if len(list.Tools) == 0 || len(apps()) != 1 {
		t.Fatalf("%d tools, from the apps %v", len(list.Tools), apps())
	}
	if env, _ := os.ReadFile(apps()[0]); strings.Contains(string(env), "elsewhere") || !strings.Contains(string(env), dir) {
		t.Errorf("the app's environment is\n%s", env)
	}
}
