package woodpecker

import "testing"

// Hurry takes the pauses out of the wait for a late log, for a server in the test's own process.
func Hurry(t *testing.T) {
	usual := logPause
	logPause = 0
	t.Cleanup(func() { logPause = usual })
}
