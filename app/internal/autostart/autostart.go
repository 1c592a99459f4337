// Package autostart starts the tray app when the user logs in.
package autostart

import (
	"fmt"
	"os"
	"runtime"

	"github.com/aap-mcp/aap-mcp/app/internal/place"
)

// flag tells the app that no person has just started it.
const flag = "--background"

// Upgrade gives the flag to a login item of this program from before there was one.
func Upgrade() error {
	program, err := os.Executable()
	if err != nil || !lacksFlag(program) {
		return err
	}
	return add(program)
}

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
