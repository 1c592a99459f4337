//go:build cgo && !ci

package native

import (
	"fmt"

	"fyne.io/fyne/v2"
	"github.com/go-gl/glfw/v3.3/glfw"
)

// CheckDisplay reports a missing display or missing OpenGL, on which Fyne would
// panic. Call it on the main goroutine, before Fyne starts.
func CheckDisplay() (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("there is no display: %v", r)
		}
	}()
	if err := glfw.Init(); err != nil {
		return err
	}
	defer glfw.Terminate()
	glfw.WindowHint(glfw.Visible, glfw.False)
	window, err := glfw.CreateWindow(1, 1, "", nil, nil)
	if err != nil {
		return fmt.Errorf("the display has no OpenGL: %w", err)
	}
	window.Destroy()
	return nil
}

// ShowOnTop shows a new window above all others. It relies on Fyne leaving this
// hint alone, which a real-window test checks.
func ShowOnTop(window fyne.Window) {
	glfw.WindowHint(glfw.Floating, glfw.True)
	defer glfw.WindowHint(glfw.Floating, glfw.False)
	window.Show()
}
