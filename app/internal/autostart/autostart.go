// Package autostart starts the tray app when the user logs in.
package autostart

import (
	"fmt"
	"os"
)

// Set adds or removes the login item.
func Set(on bool) error {
	program, err := os.Executable()
	switch {
	case !on:
		err = remove()
	case err == nil:
		err = add(program)
	}
	if err != nil {
		return fmt.Errorf("cannot change the login item: %w", err)
	}
	return nil
}
