//go:build ci

package native

import (
	"errors"

	"fyne.io/fyne/v2"
)

// CheckDisplay fails, since the ci tag leaves Fyne's driver out.
func CheckDisplay() error { return errors.New("this build has the ci tag") }

// ShowOnTop shows the window.
func ShowOnTop(window fyne.Window) { window.Show() }
