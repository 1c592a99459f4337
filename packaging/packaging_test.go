package packaging_test

import (
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/aap-mcp/aap-mcp/server"
)

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// package.sh takes its facts from FyneApp.toml.
func TestPackagesAgreeWithTheProgram(t *testing.T) {
	var app struct {
		Details struct{ ID, Version, Icon string }
	}
	if err := toml.Unmarshal([]byte(read(t, "../FyneApp.toml")), &app); err != nil {
		t.Fatal(err)
	}
	if app.Details.Version != server.Version {
		t.Errorf("FyneApp.toml has version %q, and the program %q", app.Details.Version, server.Version)
	}
	if !strings.Contains(read(t, "aap-mcp.desktop"), "\nIcon="+app.Details.ID+"\n") {
		t.Errorf("the desktop entry's icon is not %s", app.Details.ID)
	}
	icon, err := png.DecodeConfig(strings.NewReader(read(t, filepath.Join("..", app.Details.Icon))))
	if icon.Width != 512 || icon.Height != 512 {
		t.Errorf("the icon is installed as 512x512, but is %dx%d (%v)", icon.Width, icon.Height, err)
	}
}
