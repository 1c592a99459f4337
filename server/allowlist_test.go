package server_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/aap"
	"github.com/aap-mcp/aap-mcp/server/internal/shell"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker"
)

// Package config cannot import the services, so it has its own list of their toolsets.
func TestAMisspeltToolsetIsNeverLeftOn(t *testing.T) {
	file := filepath.Join(t.TempDir(), config.FileName)
	switchOff := func(name string) error {
		if err := os.WriteFile(file, []byte("toolset_modes: {"+name+": off}"), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := config.Load(file, nil)
		return err
	}
	for _, set := range slices.Concat(aap.Sets(), woodpecker.Sets(), shell.Sets()) {
		if err := switchOff(set.Name); err != nil {
			t.Error(err)
		}
		if err := switchOff(set.Name + "x"); err == nil || !strings.Contains(err.Error(), `"`+set.Name+`"`) {
			t.Errorf("%sx: got %v; is %s in config's builtInToolsets?", set.Name, err, set.Name)
		}
	}
}
