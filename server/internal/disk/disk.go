// Package disk helps a file to outlast a crash.
package disk

import "os"

// SyncDir makes a new file's name as durable as its content, on the file systems that need and allow it.
func SyncDir(dir string) {
	f, err := os.Open(dir)
	if err != nil {
		return
	}
	_ = f.Sync()
	_ = f.Close()
}
