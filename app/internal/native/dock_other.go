//go:build !darwin || !cgo

package native

// HideFromDock has nothing to do on this system.
func HideFromDock() {}
