//go:build linux && cgo

package e2e

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/aap-mcp/aap-mcp/app/internal/keychain/keychaintest"
	"github.com/aap-mcp/aap-mcp/server/config"
)

const (
	root           = "../../.."
	screenWidth    = 1280
	screenHeight   = 900
	mainWindow     = "^AAP MCP"
	approvalWindow = "^Approve a call"
	patience       = 45 * time.Second // only a failure waits this long
)

var buildDir string

func TestMain(m *testing.M) {
	code := m.Run()
	if buildDir != "" {
		_ = os.RemoveAll(buildDir)
	}
	os.Exit(code)
}

// binary is built once, before any test changes HOME and so hides Go's caches.
var binary = sync.OnceValues(func() (path string, err error) {
	if path := os.Getenv("AAP_MCP_TEST_BINARY"); path != "" {
		return path, nil
	}
	// `go test` repeats an old result unless a file that the test looked at has changed.
	_ = filepath.WalkDir(root, func(name string, _ fs.DirEntry, _ error) error {
		if filepath.Base(name) == ".git" {
			return nil
		}
		_, _ = os.Stat(name)
		return nil
	})
	if buildDir, err = os.MkdirTemp("", "aap-mcp-e2e-"); err != nil {
		return "", err
	}
	path = filepath.Join(buildDir, "aap-mcp")
	if out, err := exec.Command("go", "build", "-o", path, root+"/cmd/aap-mcp").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return path, nil
})

// desktop is a private login session.
type desktop struct {
	*keychaintest.Session
	t      *testing.T
	binary string
	screen *os.Process
	app    *exec.Cmd
	state  string // the tray's first line, when last read
}

func newDesktop(t *testing.T, settings string) *desktop {
	t.Helper()
	for _, program := range []string{"Xvfb", "openbox", "xdotool", "xclip", "xprop", "wmctrl"} {
		if _, err := exec.LookPath(program); err != nil {
			skip(t, err)
		}
	}
	path, err := binary()
	check(t, err)
	d := &desktop{Session: keychaintest.NewSession(t), t: t, binary: path}
	d.StartKeyring(true)
	screen := command(t, "Xvfb", "-displayfd", "1", "-fbdir", d.Home,
		"-screen", "0", fmt.Sprintf("%dx%dx24", screenWidth, screenHeight), "-nolisten", "tcp", "-noreset")
	t.Setenv("DISPLAY", ":"+firstLineOf(t, screen))
	d.screen = screen.Process
	t.Setenv("LANG", "en_US.UTF-8")
	t.Setenv("FYNE_THEME", "dark")
	t.Setenv("TMPDIR", d.Home)
	firstLine(t, "openbox", "--sm-disable", "--startup", "echo ready")
	check(t, os.MkdirAll(d.file(""), 0o700))
	d.writeSettings(settings)
	t.Cleanup(func() {
		if output, _ := os.ReadFile(d.output()); t.Failed() {
			t.Logf("the tray's first line: %s\nthe app's output:\n%s", d.state, output)
		}
	})
	return d
}

func (d *desktop) file(name string) string { return filepath.Join(d.Home, ".config/aap-mcp", name) }
func (d *desktop) output() string          { return filepath.Join(d.Home, "output") }

// writeSettings lets the system choose the port.
func (d *desktop) writeSettings(settings string) {
	check(d.t, os.WriteFile(d.file("aap-mcp.yaml"), []byte("port: 0\n"+settings), 0o600))
}

// editSettings changes the file alone, as an editor would.
func (d *desktop) editSettings(value any, key ...string) {
	check(d.t, config.Set(d.file("aap-mcp.yaml"), value, key...))
}

// command ends with the test, and gets the chance to clean up.
func command(t *testing.T, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 10*time.Second
	return cmd
}

// firstLine starts a server and returns what it first prints.
func firstLine(t *testing.T, name string, args ...string) string {
	t.Helper()
	return firstLineOf(t, command(t, name, args...))
}

func firstLineOf(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	check(t, err)
	return strings.TrimSpace(line)
}

func (d *desktop) start(args ...string) {
	d.t.Helper()
	output, err := os.OpenFile(d.output(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	check(d.t, err)
	defer output.Close()
	app := command(d.t, d.binary, args...)
	app.Dir, app.Stdout, app.Stderr = d.Home, output, output
	check(d.t, app.Start())
	d.t.Cleanup(func() { _ = app.Wait() })
	d.app = app
}

func (d *desktop) quit() {
	d.t.Helper()
	d.clickTray("Quit")
	if err := d.app.Wait(); err != nil {
		d.t.Fatalf("the app ended badly: %v", err)
	}
}

// run returns a helper program's output, or "" if it fails.
func (d *desktop) run(stdin, name string, args ...string) string {
	ctx, cancel := context.WithTimeout(d.t.Context(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, _ := cmd.Output()
	return strings.TrimSpace(string(out))
}

// find returns the id of the visible window with this title, or "".
func (d *desktop) find(title string) (id string) {
	d.t.Helper()
	eventually(d.t, "a search for the window "+title, func() bool {
		var complaint strings.Builder
		search := exec.Command("xdotool", "search", "--onlyvisible", "--limit", "1", "--name", title)
		search.Stderr = &complaint
		out, _ := search.Output() // it also fails when nothing matches
		id = strings.TrimSpace(string(out))
		// The search dies if any window is destroyed meanwhile, which says nothing about this one.
		return !strings.Contains(complaint.String(), "BadWindow")
	})
	return id
}

// focus waits for a window, and gives it the keyboard.
func (d *desktop) focus(title string) (id string) {
	d.t.Helper()
	eventually(d.t, "the window "+title+" to have the keyboard", func() bool {
		if id = d.find(title); id != "" {
			d.run("", "xdotool", "windowactivate", id)
		}
		return id != "" && d.run("", "xdotool", "getwindowfocus") == id
	})
	return id
}

// typeText passes the text on stdin, so that it is in no argument list.
func (d *desktop) typeText(text string) { d.run(text, "xdotool", "type", "--file", "-") }

func (d *desktop) press(keys ...string) { d.run("", "xdotool", append([]string{"key"}, keys...)...) }

// The distances of the approval window's buttons from its right edge.
const allow, deny = 75, 210

// answer clicks a button of the approval window until the window goes. Allow ignores the first clicks.
func (d *desktop) answer(fromRight int) {
	d.t.Helper()
	id := d.focus(approvalWindow)
	eventually(d.t, "the approval window to close", func() bool {
		var width, height int
		_, size, _ := strings.Cut(d.run("", "xdotool", "getwindowgeometry", id), "Geometry: ")
		if _, err := fmt.Sscanf(size, "%dx%d", &width, &height); err == nil {
			d.click(id, width-fromRight*width/640, height-32*width/640) // the window is 640 wide at scale 1
		}
		return d.find(approvalWindow) != id
	})
}

// confirm clicks the last button of the open dialog until done. The button is
// disabled at first, when Shift+Tab would land on another, so this goes by its colour.
func (d *desktop) confirm(done func() bool) {
	d.t.Helper()
	d.focus(mainWindow)
	danger := []byte{0x85, 0x85, 0xff} // blue, green and red, in the dark theme
	eventually(d.t, "the yes to count", func() bool {
		pixels := d.pixels()
		for i := screenWidth*screenHeight - 1; i >= 0; i-- {
			if x, y := i%screenWidth, i/screenWidth; x > screenWidth/2 && bytes.HasPrefix(pixels[4*i:], danger) {
				d.run("", "xdotool", "mousemove", strconv.Itoa(x-20), strconv.Itoa(y-10), "sleep", "0.1", "click", "1",
					"sleep", "0.2")
				break
			}
		}
		return done()
	})
}

// pixels returns the screen, in rows of four bytes a pixel.
func (d *desktop) pixels() []byte {
	dump, err := os.ReadFile(filepath.Join(d.Home, "Xvfb_screen0"))
	check(d.t, err)
	return dump[len(dump)-4*screenWidth*screenHeight:]
}

// showsBand reports whether the screen has width pixels in a row of one colour, given as RGB.
func (d *desktop) showsBand(colour uint32, width int) bool {
	pixels := d.pixels()
	run := 0
	for i := 0; i < len(pixels) && run < width; i += 4 {
		run++
		if uint32(pixels[i+2])<<16|uint32(pixels[i+1])<<8|uint32(pixels[i]) != colour {
			run = 0
		}
	}
	return run == width
}

func (d *desktop) click(id string, x, y int) {
	d.run("", "xdotool", "mousemove", "--window", id, strconv.Itoa(x), strconv.Itoa(y), "sleep", "0.1", "click", "1",
		"sleep", "0.2")
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func skip(t *testing.T, why error) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI must not skip: %v", why)
	}
	t.Skip(why)
}
