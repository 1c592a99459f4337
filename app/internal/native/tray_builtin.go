//go:build darwin || windows

package native

import "context"

// CanHaveTray is always true on this system.
func CanHaveTray() bool { return true }

// HasTrayHost is always true on this system.
func HasTrayHost() bool { return true }

// AwaitTrayHost has nothing to wait for on this system.
func AwaitTrayHost(context.Context) bool { return true }
