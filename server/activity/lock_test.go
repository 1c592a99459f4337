//go:build unix

package activity

import (
	"encoding/json"
	"errors"
	"os"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

// lockAsRelease010 takes the lock in the way that release 0.1.0 does, but without waiting.
func lockAsRelease010(t *testing.T, file string) (*os.File, error) {
	t.Helper()
	head, err := os.OpenFile(file+headSuffix, os.O_RDWR, 0)
	check(t, err)
	t.Cleanup(func() { _ = head.Close() })
	return head, syscall.Flock(int(head.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}

func TestAStuckLockDelaysOneRecord(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		file := tempFile(t)
		log := Open(file)
		defer log.Close()
		check(t, log.Append(call("before")))
		head, err := lockAsRelease010(t, file)
		check(t, err)

		start := time.Now()
		for _, err := range []error{log.Append(call(1)), log.Append(call(2)), log.Check(), log.Append(call(3))} {
			if !errors.Is(err, ErrLocked) {
				t.Errorf("got %v", err)
			}
		}
		same(t, lockWait, time.Since(start))
		same(t, 1, verified(t, file))

		check(t, head.Close())
		check(t, log.Check())
		head, err = lockAsRelease010(t, file)
		check(t, err)
		time.AfterFunc(lockWait/2, func() { _ = head.Close() })
		check(t, log.Append(call("after")))
		same(t, "after before", ids(t, file, Filter{}, 0))
	})
}

func TestRelease010IsHeldOffAndCanReadTheHead(t *testing.T) {
	file := fill(t, tempFile(t), rotateSize, calls(3)...)
	var head link
	check(t, json.Unmarshal(content(t, file+headSuffix), &head))
	same(t, int64(3), head.Seq)

	log := Open(file)
	defer log.Close()
	check(t, log.locked(func() error {
		if _, err := lockAsRelease010(t, file); !errors.Is(err, syscall.EWOULDBLOCK) {
			t.Errorf("got %v", err)
		}
		return nil
	}))
}

func TestCheckLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	check(t, Open(dir+"/logs/audit.jsonl").Check())
	entries, err := os.ReadDir(dir)
	check(t, err)
	same(t, 0, len(entries))
}
