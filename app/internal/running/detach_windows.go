package running

import (
	"syscall"

	"golang.org/x/sys/windows"
)

const ownGroup = windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP

// detached lists the ways to start the app, best first. A client's job object
// ends its members with the client, and may forbid them to leave.
var detached = []*syscall.SysProcAttr{
	{CreationFlags: ownGroup | windows.CREATE_BREAKAWAY_FROM_JOB},
	{CreationFlags: ownGroup},
}
