package activity

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// lockWait is how long another process may take over one record.
const lockWait = 2 * time.Second

// headLock is the lock that all processes share for one log. It creates no file.
func headLock(path string, flag int) *flock.Flock {
	return flock.New(path+headSuffix, flock.SetFlag(flag))
}

// acquire returns ErrLocked if the lock is not free within wait.
func acquire(lock *flock.Flock, wait time.Duration) error {
	held, err := lock.TryLock()
	if held || err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	_, err = lock.TryLockContext(ctx, time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return ErrLocked
	}
	return err
}

// lock holds other processes off. Once that has failed, it waits no more until
// it has succeeded, so that a lock that is stuck delays only one call.
func (l *Log) lock() (*flock.Flock, error) {
	wait := lockWait
	if l.lockStuck {
		wait = 0
	}
	lock := headLock(l.path, os.O_RDWR)
	err := acquire(lock, wait)
	l.lockStuck = errors.Is(err, ErrLocked)
	return lock, err
}
