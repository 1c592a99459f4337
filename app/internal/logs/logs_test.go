package logs

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestACrashLeavesAReportForTheNextRun(t *testing.T) {
	if dir := os.Getenv("CRASH_INTO"); dir != "" {
		log, _ := Open(dir)
		log.Info("started", "after", filepath.Base(log.LastCrash))
		go panic("planted")
		select {}
	}
	dir := t.TempDir()
	for range 2 {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
		cmd.Env = append(os.Environ(), "CRASH_INTO="+dir)
		if cmd.Run() == nil {
			t.Fatal("the child did not crash")
		}
	}
	kept, _ := filepath.Glob(filepath.Join(dir, "crash-*.log"))
	if len(kept) != 1 {
		t.Fatalf("kept reports: %q, want one", kept)
	}
	if report, _ := os.ReadFile(kept[0]); strings.Count(string(report), "panic: planted") != 1 {
		t.Errorf("the report does not hold one panic:\n%s", report)
	}
	if text, _ := os.ReadFile(filepath.Join(dir, "app.log")); !strings.Contains(string(text), "after="+filepath.Base(kept[0])) {
		t.Errorf("the second run did not learn of the crash:\n%s", text)
	}
}
