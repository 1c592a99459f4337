package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// heapRoom is how far a small heap may grow between two collections.
const heapRoom = 11 << 20

// collectLessOften trades a few MiB for CPU. Go collects each time the heap has doubled, which
// for one as small as ours is every few calls. A large heap keeps that rule, and so does a set GOGC.
func collectLessOften() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100 * heapRoom / max(live[0].Value.Uint64(), 4<<20)
	debug.SetGCPercent(max(100, int(percent)))
	runtime.AddCleanup(new(*int), func(struct{}) { collectLessOften() }, struct{}{}) // after the next collection
}
