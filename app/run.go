//go:build cgo

package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"fyne.io/fyne/v2"
	fyneapp "fyne.io/fyne/v2/app"

	"github.com/aap-mcp/aap-mcp/app/internal/autostart"
	"github.com/aap-mcp/aap-mcp/app/internal/hush"
	"github.com/aap-mcp/aap-mcp/app/internal/logs"
	"github.com/aap-mcp/aap-mcp/app/internal/native"
	"github.com/aap-mcp/aap-mcp/app/internal/running"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/app/internal/tokens"
	"github.com/aap-mcp/aap-mcp/app/internal/ui"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

const (
	appID   = "io.github.aap-mcp"
	hasTray = true
)

func init() { hush.End() }

// Run runs the tray app until the person quits or ctx ends. It must be called
// on the main goroutine. If the app already runs, it raises that one's window.
// If it cannot return within a few seconds of quitting, it ends the process.
func Run(ctx context.Context, demo bool) error { return run(ctx, demo, false) }

// RunAtLogin is Run for the login item. It opens the window only where the person is needed.
func RunAtLogin(ctx context.Context) error { return run(ctx, false, true) }

func run(ctx context.Context, demo, atLogin bool) error {
	// Fyne catches these signals too, but would stop only itself.
	ctx, stopSignals := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stopSignals()
	ctx, quit := context.WithCancel(ctx)
	defer quit()
	returned := make(chan struct{})
	defer close(returned)
	context.AfterFunc(ctx, func() { exitUnless(returned, quitTime, 1) })

	dir, err := config.Dir()
	if err != nil {
		return err
	}
	raised := make(chan struct{}, 1)
	claim, err := running.Claim(dir, func() {
		select {
		case raised <- struct{}{}:
		default:
		}
	})
	if errors.Is(err, running.ErrRunning) {
		return deferToRunningApp(dir, demo)
	} else if err != nil {
		return err
	}
	defer claim.Close()

	log, err := logs.Open(filepath.Join(dir, "logs"))
	if err != nil {
		return err
	}
	defer log.Close()
	if err := native.CheckDisplay(); err != nil {
		log.Error("no window can open", "error", err)
		return fmt.Errorf("no window can open (%w); without a desktop, run `aap-mcp serve`", err)
	}

	desktop, view := newDesktop(ctx, quit)
	sup, err := supervisor.Start(supervisor.Options{
		Dir: dir, CacheDir: cacheDir(), Env: config.Environ(), Demo: demo, Crash: log.LastCrash,
		Approver: view, Beacon: claim, Logger: log.Logger,
		Keychain: tokens.Open(dir).Keychain,
	})
	if err != nil {
		return err
	}
	defer sup.Close()
	serverStopped := make(chan struct{})
	context.AfterFunc(ctx, func() {
		sup.Close()
		close(serverStopped)
		exitUnless(returned, desktopQuitTime, 0)
	})

	if err := autostart.Upgrade(); err != nil {
		log.Warn("the window will open at login", "error", err)
	}
	byPerson := !running.StartedByBridge()
	view.Follow(sup, byPerson)
	desktop.Lifecycle().SetOnStarted(func() {
		native.HideFromDock()
		routeQuitRequests(desktop, quit)
		if byPerson && (!atLogin || sup.Snapshot().FirstRun()) {
			view.Open()
		}
		time.AfterFunc(5*time.Second, native.ReleaseMemory) // what the start and the check of the display have left
		go watchTrayHost(ctx, view, byPerson)
		go func() {
			for {
				select {
				case <-raised:
					view.SetTrayMissing(!native.HasTrayHost())
					view.Open()
				case <-serverStopped:
					// After a signal Fyne may have stopped already. The app's own Quit would then
					// crash, since it closes the windows first.
					fyne.Do(desktop.Driver().Quit)
					return
				}
			}
		}()
	})
	desktop.Run()
	quit() // before the server closes, so that nothing draws on a stopped driver
	return nil
}

func cacheDir() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "aap-mcp")
}

// deferToRunningApp raises the window of the app that already runs.
func deferToRunningApp(dir string, demo bool) error {
	switch {
	case running.StartedByBridge():
		return nil
	case demo:
		return errors.New("aap-mcp is already running; quit it before you start the demo")
	}
	fmt.Fprintln(os.Stderr, "aap-mcp is already running, and now shows its window.")
	return running.Raise(dir)
}

func newDesktop(ctx context.Context, quit func()) (fyne.App, *ui.UI) {
	// Set here, not by a packaging tool, so that `go install` gives the same app.
	fyneapp.SetMetadata(fyne.AppMetadata{
		ID: appID, Name: ui.Name, Version: server.Version, Icon: ui.Icon(), Migrations: map[string]bool{"fyneDo": true},
	})
	desktop := fyneapp.NewWithID(appID)
	opts := ui.Options{
		ShowOnTop: native.ShowOnTop, Do: fyne.Do, Quit: quit,
		Notify: native.NewNotifier(ctx, desktop), Rest: native.ReleaseMemory,
	}
	if tray, ok := desktop.(ui.Tray); ok && native.CanHaveTray() {
		opts.Tray = tray
	}
	return desktop, ui.New(ctx, desktop, opts)
}

// watchTrayHost opens the window if no icon shows. At login the panel may come a moment after us,
// or much later.
func watchTrayHost(ctx context.Context, view *ui.UI, open bool) {
	for tries := 0; !native.HasTrayHost(); tries++ {
		if tries == 4 || !native.CanHaveTray() {
			view.SetTrayMissing(true)
			if open {
				view.Open()
			}
			if native.AwaitTrayHost(ctx) {
				view.SetTrayMissing(false)
			}
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
}
