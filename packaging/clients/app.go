package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// setUp leaves the home folder as a user would: logged in, with writes on, the
// client registered, and the app opened once and then quit.
func setUp(client, aapURL string) error {
	dir, err := config.Dir()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	// The second file is the app's record of the user's yes to writes.
	settings := "base_url: " + aapURL + "\nallow_write_operations: true\n"
	for _, name := range []string{"aap-mcp.yaml", "accepted.yaml"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(settings), 0o600); err != nil {
			return err
		}
	}
	if err := clients[client].prepare(); err != nil {
		return err
	}
	for _, args := range [][]string{{"login"}, {"register", client}} {
		cmd := exec.Command("aap-mcp", args...)
		cmd.Stdin = strings.NewReader(server.DemoToken)
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("aap-mcp %s: %w: %s", args[0], err, output)
		}
	}
	return openAndQuit()
}

// openAndQuit lets the app note its display, which not every client passes to the bridge.
func openAndQuit() error {
	app := exec.Command("aap-mcp")
	if err := app.Start(); err != nil {
		return err
	}
	opened := func() bool { return findWindow("^AAP MCP") != "" }
	if err := waitFor(context.Background(), "the app's window", opened); err != nil {
		return err
	}
	if err := app.Process.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	if err := app.Wait(); err != nil {
		return fmt.Errorf("the app ended badly: %w", err)
	}
	if appIsRunning() {
		return errors.New("the app's port is still open")
	}
	return nil
}

func appIsRunning() bool {
	conn, err := net.Dial("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(config.Defaults().Port)))
	if err != nil {
		return false
	}
	_ = conn.Close()
	return true
}

// xdotool returns "" when it fails, as it does for a window that has just closed.
func xdotool(args ...string) string {
	output, _ := exec.Command("xdotool", args...).Output()
	return strings.TrimSpace(string(output))
}

func findWindow(title string) (id string) {
	return xdotool("search", "--onlyvisible", "--limit", "1", "--name", title)
}

const approvalWindow = "^Approve a call"

// clickAllow clicks until the approval window closes, since Allow ignores the first clicks.
func clickAllow() error {
	const fromRight, fromBottom = 75, 32
	return waitFor(context.Background(), "Allow to close the window", func() bool {
		id := findWindow(approvalWindow)
		if id == "" {
			return true
		}
		var width, height int
		_, size, _ := strings.Cut(xdotool("getwindowgeometry", id), "Geometry: ")
		if _, err := fmt.Sscanf(size, "%dx%d", &width, &height); err == nil {
			x, y := strconv.Itoa(width-fromRight), strconv.Itoa(height-fromBottom)
			xdotool("windowactivate", id, "mousemove", "--window", id, x, y, "sleep", "0.1", "click", "1", "sleep", "0.2")
		}
		return false
	})
}
