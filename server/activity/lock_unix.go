//go:build unix

package activity

import (
	"cmp"
	"os"
	"syscall"
)

// The lock is taken on a file that stays open. A locking library would open and
// close it for every record, which costs more than the record does.
func lock(f *os.File) error { return syscall.Flock(int(f.Fd()), syscall.LOCK_EX) }

func unlock(f *os.File) { _ = syscall.Flock(int(f.Fd()), syscall.LOCK_UN) }

// syncDir makes a new file's name as durable as its content.
func syncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return cmp.Or(f.Sync(), f.Close())
}
