// Package parallel runs functions side by side. A panic in one comes out of
// the wait for it, where it fails one call rather than the program.
package parallel

import "sync"

// Begin runs f beside its caller.
func Begin(f func()) (wait func()) {
	// OnceFunc makes a second caller wait for the first, and panics again for each caller.
	wait = sync.OnceFunc(f)
	go func() {
		defer func() { _ = recover() }()
		wait()
	}()
	return wait
}

// Each calls f for 0 to n-1, at most atOnce at a time, and waits for them all.
func Each(n, atOnce int, f func(i int)) {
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
