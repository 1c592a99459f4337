package config

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// FileName is the name of the settings file.
const FileName = "aap-mcp.yaml"

// Dir returns the user's folder for settings, client keys and logs. It may not exist yet.
// On Windows, the first call copies into it what an earlier release kept in AppData.
func Dir() (string, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("cannot find the settings folder: %w", err)
	}
	if runtime.GOOS == "windows" {
		return windowsDir(os.Getenv("USERPROFILE"), dir), nil
	}
	return filepath.Join(dir, "aap-mcp"), nil
}
