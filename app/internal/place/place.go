// Package place tells when the system runs this program somewhere that makes
// what it records for later, such as a client's entry or a login item, useless.
package place

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// fleeting lists the places that are gone after the program ends.
var fleeting = []struct {
	path *regexp.Regexp
	fix  string
}{
	{
		regexp.MustCompile(`/AppTranslocation/`),
		"macOS runs aap-mcp from a temporary copy, whose path will not last. " +
			"Quit it, drag aap-mcp.app to Applications in the Finder, and open it from there",
	},
	{
		regexp.MustCompile(`(?i)/Temp/[^/]*\.zip[^/]*/`),
		"aap-mcp runs from inside a zip file, so its path will not last. " +
			"Quit it, extract it to a folder where it can stay, and open it from there",
	},
	{
		regexp.MustCompile(`/go-build(\d+/b\d+/exe|/[0-9a-f]{2}/[0-9a-f]+-d)/`),
		"aap-mcp runs through `go run`, so its path will not last. Use `go install`, and run that program",
	},
}

// CheckLasting returns an error, with the fix, if nothing will be at a program's path later.
func CheckLasting(program string) error {
	for _, place := range fleeting {
		if place.path.MatchString(strings.ReplaceAll(program, `\`, "/")) {
			return errors.New(place.fix)
		}
	}
	return nil
}

// CheckUnpackaged returns an error, with the fix, if this process descends from
// a packaged Windows app, such as Claude Desktop. Windows then keeps its new files
// in AppData, and its changes to the registry, where only that app sees them.
// Such a process need not have a package identity, so this looks where a file lands.
func CheckUnpackaged(getenv func(string) string) error {
	if getenv("APPDATA") == "" {
		return nil
	}
	probe, err := os.CreateTemp(getenv("APPDATA"), "aap-mcp-probe-")
	if err != nil {
		return nil // the write that follows reports a folder that cannot be written
	}
	defer os.Remove(probe.Name())
	defer probe.Close()
	packages := filepath.Join(getenv("LOCALAPPDATA"), "Packages")
	entries, _ := os.ReadDir(packages)
	for _, entry := range entries {
		if _, err := os.Stat(filepath.Join(packages, entry.Name(), "LocalCache", "Roaming", filepath.Base(probe.Name()))); err == nil {
			return errors.New("aap-mcp was started from within a packaged app, such as Claude Desktop, " +
				"so Windows would hide this change from other programs. Quit aap-mcp, open it yourself, and try again")
		}
	}
	return nil
}
