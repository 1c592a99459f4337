//go:build unix

package autostart

import (
	"encoding/xml"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestSwitchingTwiceIsLikeOnce(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	for _, on := range []bool{false, true, true, false, false} {
		if err := Set(on); err != nil || Enabled() != on {
			t.Fatalf("Set(%v) = %v, and Enabled() = %v", on, err, Enabled())
		}
	}
}

func TestAnAwkwardPathStaysOneArgument(t *testing.T) {
	const program = `/opt/R&D <1>/100% "$x"/aap-mcp`
	if got, want := desktopEntry(program), `Exec="/opt/R&D <1>/100%% \\"\\$x\\"/aap-mcp"`; !strings.Contains(got, want) {
		t.Errorf("the desktop entry lacks %s:\n%s", want, got)
	}
	var plist struct {
		Arguments []string `xml:"dict>array>string"`
	}
	if err := xml.Unmarshal([]byte(launchAgent(program)), &plist); err != nil || !slices.Equal(plist.Arguments, []string{program, flag}) {
		t.Errorf("the launch agent starts %q (%v)", plist.Arguments, err)
	}
}

func TestATranslocatedAppIsNoLoginItem(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	const program = "/private/var/folders/x/T/AppTranslocation/1F0C/d/aap-mcp.app/Contents/MacOS/aap-mcp"
	if err := enable(program); err == nil || !strings.Contains(err.Error(), "Applications") {
		t.Errorf("got %v", err)
	}
	if err := add(program); err != nil || Enabled() {
		t.Errorf("such an item of an earlier release counts as on: %v (%v)", Enabled(), err)
	}
}

func TestAnEarlierItemOfThisProgramGetsTheFlagAndNoOtherIsTouched(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	this, _ := os.Executable()
	file, _ := itemFile()
	if err := Upgrade(); err != nil || Enabled() {
		t.Fatalf("with no item, there is one afterwards: %v (%v)", Enabled(), err)
	}
	for program, want := range map[string]bool{this: true, "/opt/another/aap-mcp": false} {
		earlier := strings.NewReplacer(" --background", "", "<string>--background</string>", "").Replace(itemText(program))
		err := errors.Join(add(program), os.WriteFile(file, []byte(earlier), 0o600), Upgrade())
		if item, _ := os.ReadFile(file); err != nil || strings.Contains(string(item), flag) != want {
			t.Errorf("the item of %s became (%v):\n%s", program, err, item)
		}
	}
}
