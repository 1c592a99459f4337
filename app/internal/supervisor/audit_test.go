package supervisor_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"

	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor/supervisortest"
)

func TestALockedAuditLogIsNamedUntilItIsFree(t *testing.T) {
	r := supervisortest.New(t, "")
	check(t, os.Mkdir(filepath.Join(r.Dir, "logs"), 0o700))
	lock := flock.New(filepath.Join(r.Dir, "logs", "audit.jsonl.head"))
	check(t, lock.Lock())
	defer lock.Close()
	r.Start(nil)
	r.Wait(problem("Audit log locked", supervisor.Retry))

	check(t, lock.Unlock())
	r.Wait(func(s snapshot) bool { return len(s.Problems) == 0 })
}
