//go:build unix

package autostart

import (
	"errors"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/aap-mcp/aap-mcp/app/internal/place"
)

func itemFile() (string, error) {
	if runtime.GOOS == "darwin" {
		home, err := os.UserHomeDir()
		return filepath.Join(home, "Library/LaunchAgents/io.github.aap-mcp.plist"), err
	}
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "autostart/aap-mcp.desktop"), err
}

// Enabled reports whether the login item exists, and names a path that lasts.
func Enabled() bool {
	file, err := itemFile()
	if err != nil {
		return false
	}
	item, err := os.ReadFile(file)
	return err == nil && place.CheckLasting(string(item)) == nil
}

func add(program string) error {
	file, err := itemFile()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(file, strings.NewReader(itemText(program)))
}

func itemText(program string) string {
	if runtime.GOOS == "darwin" {
		return launchAgent(program)
	}
	return desktopEntry(program)
}

func lacksFlag(program string) bool {
	file, _ := itemFile() // with no name there is nothing to read
	item, _ := os.ReadFile(file)
	return string(item) == strings.NewReplacer(" "+flag, "", "<string>"+flag+"</string>", "").Replace(itemText(program))
}

func remove() error {
	file, err := itemFile()
	if err == nil {
		err = os.Remove(file)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// desktopEntry escapes program twice: as an argument, and as a value in the file.
func desktopEntry(program string) string {
	escape := strings.NewReplacer(`\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", `$`, `\\$`, `%`, `%%`, "\n", `\n`)
	return "[Desktop Entry]\nType=Application\nName=AAP MCP\nIcon=aap-mcp\nExec=\"" + escape.Replace(program) + "\" " + flag + "\n"
}

func launchAgent(program string) string {
	return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
  <key>Label</key><string>io.github.aap-mcp</string>
  <key>ProgramArguments</key><array><string>` + html.EscapeString(program) + `</string><string>` + flag + `</string></array>
  <key>RunAtLoad</key><true/>
</dict></plist>
`
}
