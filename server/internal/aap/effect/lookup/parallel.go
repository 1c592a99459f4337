package lookup

import "sync"

const atOnce = 8

// Begin runs f beside its caller. A panic in f comes out of wait, where it
// fails one call rather than the program.
func Begin(f func()) (wait func()) {
	wait = sync.OnceFunc(f)
	go func() {
		defer func() { _ = recover() }()
		wait()
	}()
	return wait
}

// SideBySide calls f for 0 to n-1, a few at a time.
func SideBySide(n int, f func(i int)) {
	waits := make([]func(), n)
	slots := make(chan struct{}, atOnce)
	for i := range n {
		slots <- struct{}{}
		waits[i] = Begin(func() {
			defer func() { <-slots }()
			f(i)
		})
	}
	for _, wait := range waits {
		wait()
	}
}
