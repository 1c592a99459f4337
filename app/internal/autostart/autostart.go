// Package autostart starts the tray app when the user logs in.
package autostart

import (
	"fmt"
	"os"
	"runtime"

	"github.com/aap-mcp/aap-mcp/app/internal/place"
)

// Set adds or removes the login item.
func Set(on bool) error {
	if runtime.GOOS == "windows" {
		if err := place.CheckUnpackaged(os.Getenv); err != nil {
			return err
		}
	}
	program, err := os.Executable()
	switch {
	case !on:
		err = remove()
	case err == nil:
		err = enable(program)
	}
	if err != nil {
		return fmt.Errorf("cannot change the login item: %w", err)
	}
	return nil
}

func enable(program string) error {
	if err := place.CheckLasting(program); err != nil {
		return err
	}
	return add(program)
}
