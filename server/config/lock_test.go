package config

import (
	"strings"
	"testing"

	"github.com/gofrs/flock"
)

func TestSavingGivesUpOnALockThatIsHeld(t *testing.T) {
	file := write(t, "port: 1\n")
	other := flock.New(file + ".lock")
	if err := other.Lock(); err != nil {
		t.Fatal(err)
	}
	defer other.Close()
	if err := Set(file, 2, "port"); err == nil || !strings.Contains(err.Error(), "another process holds the lock "+other.Path()) {
		t.Errorf("got %v", err)
	}
	same(t, "port: 1\n", read(t, file))
}
