package server_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// holdAuditLock takes the lock that every release takes to write the log.
func holdAuditLock(t *testing.T, s *servertest.Server) (release func()) {
	t.Helper()
	lock := flock.New(s.AuditFile + ".head")
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	release = func() { _ = lock.Close() }
	t.Cleanup(release)
	return release
}

func TestALockedAuditLogStopsOnlyWrites(t *testing.T) {
	const reads = 30 // if each waited for the lock, they would outlast ctx
	window := &servertest.Window{}
	s := demoWithWindow(t, window, "controller.hosts_destroy", "controller.hosts_retrieve")
	client := s.Connect("/mcp", servertest.Key)
	client.OK("hosts_retrieve", `{"id":1}`)
	release := holdAuditLock(t, s)

	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	for range reads {
		if result := client.CallContext(ctx, "hosts_retrieve", `{"id":1}`); result.IsError {
			t.Fatalf("a read got %s", result.Text)
		}
	}
	client.Fails("hosts_destroy", `{"id":1}`, "audit log is locked", "Nothing was changed")
	if asked, _ := window.Take(); len(asked) > 0 {
		t.Error("the person was asked about a write that could not be sent")
	}
	if lines := strings.Count(auditText(t, s), "\n"); lines != 1 {
		t.Errorf("the log has %d lines, so it was written without the lock", lines)
	}

	release()
	eventually(t, "the calls made meanwhile are recorded", func() bool { return len(auditedCalls(t, s)) == 1+reads+1 })
	client.OK("hosts_destroy", `{"id":1}`)
	if _, err := activity.Verify(s.AuditFile); err != nil {
		t.Error(err)
	}
}

func TestALockedAuditLogDoesNotHoldUpQuitting(t *testing.T) {
	s := demoWithWindow(t, &servertest.Window{}, "controller.hosts_retrieve")
	client := s.Connect("/mcp", servertest.Key)
	client.OK("hosts_retrieve", `{"id":1}`)
	holdAuditLock(t, s)
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	client.CallContext(ctx, "hosts_retrieve", `{"id":1}`)

	closed := make(chan bool)
	go func() {
		s.Close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(20 * time.Second):
		t.Error("Close waits for the lock")
	}
}
