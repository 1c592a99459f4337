//go:build darwin || windows

package native

// CanHaveTray is always true on this system.
func CanHaveTray() bool { return true }

// HasTrayHost is always true on this system.
func HasTrayHost() bool { return true }
