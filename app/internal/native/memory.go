package native

import (
	"runtime"
	"runtime/debug"
)

// ReleaseMemory gives the system what closed windows have left. An idle app
// would keep it, since it allocates too little for a collection to start.
func ReleaseMemory() {
	runtime.GC() // pooled buffers outlive one collection
	debug.FreeOSMemory()
	trimCHeap()
}
