package config

import (
	"fmt"
	"os"
	"path/filepath"
)

// FileName is the name of the settings file.
const FileName = "aap-mcp.yaml"

// Dir returns the user's folder for settings, client keys and logs. It may not exist yet.
func Dir() (string, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("cannot find the settings folder: %w", err)
	}
	return filepath.Join(dir, "aap-mcp"), nil
}
