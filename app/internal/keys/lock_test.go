package keys

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gofrs/flock"
)

func TestAStuckLockShutsNoClientOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := Open(t.TempDir())
		key, err := store.Ensure("cursor", "Cursor")
		check(t, err)
		lock := flock.New(store.file + ".lock")
		check(t, lock.Lock())
		defer lock.Close()

		start := time.Now()
		if _, _, ok := store.Lookup(key.Secret); !ok || time.Since(start) > time.Second {
			t.Errorf("admitted: %t, after %s on the fake clock", ok, time.Since(start))
		}
		if err := store.Revoke("cursor"); err == nil || !strings.Contains(err.Error(), "another process holds") {
			t.Errorf("a change got %v", err)
		}
	})
}
