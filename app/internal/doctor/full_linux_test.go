package doctor_test

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
	"github.com/aap-mcp/aap-mcp/app/internal/doctor"
	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/app/internal/running"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor/supervisortest"
	"github.com/aap-mcp/aap-mcp/server/config"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// onSmallDisk runs the calling test again in namespaces of its own, where it
// needs no privileges to mount one mebibyte at dir.
func onSmallDisk(t *testing.T, test func(dir string)) {
	const variable = "TEST_SMALL_DISK"
	if dir := os.Getenv(variable); dir != "" {
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=1m"); err != nil {
			t.Skipf("cannot mount a small disk: %v", err)
		}
		test(dir)
		return
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), variable+"="+t.TempDir())
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:   syscall.CLONE_NEWUSER,
		Unshareflags: syscall.CLONE_NEWNS,
		UidMappings:  []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings:  []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	switch {
	case cmd.ProcessState == nil || strings.Contains(string(out), "--- SKIP"):
		t.Skipf("this system gives no private mounts: %v %s", err, out)
	case err != nil:
		t.Errorf("%v: %s", err, out)
	}
}

// fill uses up the disk, and returns what frees it again.
func fill(t *testing.T, dir string) (free func()) {
	t.Helper()
	filler := filepath.Join(dir, "filler")
	if err := os.WriteFile(filler, make([]byte, 2<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk gave %v", err)
	}
	return func() { check(t, os.Remove(filler)) }
}

// startApp runs the tray app's supervisor in dir, with a scratch home.
func startApp(t *testing.T, dir string) (app *supervisortest.Rig, quit func()) {
	t.Helper()
	app = supervisortest.New(t, "")
	claim, err := running.Claim(dir, nil)
	check(t, err)
	token := func(context.Context, keychain.Entry) (string, error) { return apptest.Token, nil }
	app.Supervisor, err = supervisor.Start(supervisor.Options{
		Dir: dir, Env: config.Env{"MCP_PORT": "0", "BASE_URL": apptest.StartAAP(t).URL},
		Beacon: claim, Keychain: supervisor.Keychain{Get: token}, Logger: slog.New(slog.DiscardHandler),
	})
	check(t, err)
	quit = func() {
		app.Close()
		claim.Close()
	}
	t.Cleanup(quit)
	return app, quit
}

func namesFullDisk(s supervisor.Snapshot) bool {
	return slices.ContainsFunc(s.Problems, func(p supervisor.Problem) bool { return p.Name == "Disk full" })
}

func noProblems(s supervisor.Snapshot) bool { return len(s.Problems) == 0 }

func TestAFullDiskIsNamedAndClientsStillFindTheApp(t *testing.T) {
	onSmallDisk(t, func(dir string) {
		_, quit := startApp(t, dir)
		free := fill(t, dir)
		quit()
		app, _ := startApp(t, dir)

		conn, err := running.Dial(t.Context(), dir)
		if err != nil {
			t.Errorf("after a restart, a client hears: %v", err)
		} else {
			check(t, conn.Close())
		}
		var report strings.Builder
		_ = doctor.Run(t.Context(), &report, dir, config.Env{}, "")
		if found := regexp.MustCompile(`FAIL +Audit log +the disk is full`).FindAllString(report.String(), -1); len(found) != 1 {
			t.Errorf("doctor says:\n%s", &report)
		}
		app.Wait(namesFullDisk)

		free()
		app.Wait(noProblems)
	})
}

func TestAFirstStartOnAFullDiskTellsClientsWhy(t *testing.T) {
	onSmallDisk(t, func(dir string) {
		free := fill(t, dir)
		app, _ := startApp(t, dir)
		if _, err := running.Dial(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "disk is full") {
			t.Errorf("a client hears: %v", err)
		}
		app.Wait(namesFullDisk)

		free()
		app.Wait(noProblems)
		conn, err := running.Dial(t.Context(), dir)
		check(t, err)
		check(t, conn.Close())
	})
}
