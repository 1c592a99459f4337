//go:build unix

package running

import "syscall"

// detached keeps the app clear of signals to the client's process group.
var detached = []*syscall.SysProcAttr{{Setsid: true}}
