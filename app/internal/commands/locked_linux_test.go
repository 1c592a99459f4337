package commands_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"
)

func TestDoctorNamesALockedAuditLog(t *testing.T) {
	u := newUser(t)
	u.put("logs/audit.jsonl.head", "")
	lock := flock.New(filepath.Join(u.dir, "logs", "audit.jsonl.head"))
	u.check(lock.Lock())
	defer lock.Close()
	u.run("doctor", 1, `^FAIL +Audit log +the audit log is locked by another process.*\n +Fix: End or resume`)
	if _, err := os.Stat(filepath.Join(u.dir, "logs", "audit.jsonl")); err == nil {
		t.Error("doctor made an audit log")
	}
}
