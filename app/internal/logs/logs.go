// Package logs gives the tray app, which has no terminal, a log file and a crash report.
package logs

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"

	"gopkg.in/natefinch/lumberjack.v2"
)

// keptCrashes bounds the reports that a crash at every start could leave.
const keptCrashes = 10

// Log writes to app.log and to stderr.
type Log struct {
	*slog.Logger
	io.Closer
	LastCrash string // the report that the previous run left, if any
}

// Open also sends the standard logger, which Fyne uses, and this run's crash to dir.
func Open(dir string) (*Log, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the log folder: %w", err)
	}
	file := &lumberjack.Logger{Filename: filepath.Join(dir, "app.log"), MaxSize: 5, MaxBackups: 3}
	// A handler each, so that stderr still hears when the disk is full.
	handler := slog.NewMultiHandler(slog.NewTextHandler(file, nil), slog.NewTextHandler(os.Stderr, nil))
	log := &Log{Logger: slog.New(handler), Closer: file}
	slog.SetDefault(log.Logger)

	pending := filepath.Join(dir, "crash.log")
	log.LastCrash = keepCrash(pending)
	report, err := os.OpenFile(pending, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		defer report.Close()
		err = debug.SetCrashOutput(report, debug.CrashOptions{})
	}
	if err != nil {
		log.Warn("a crash will leave no report", "error", err)
	}
	return log, nil
}

// keepCrash gives a report that is not empty a dated name, and returns it.
func keepCrash(pending string) string {
	info, err := os.Stat(pending)
	if err != nil || info.Size() == 0 {
		return ""
	}
	dir := filepath.Dir(pending)
	kept := filepath.Join(dir, info.ModTime().Format("crash-2006-01-02T15-04-05.log"))
	if os.Rename(pending, kept) != nil {
		return pending
	}
	all, _ := filepath.Glob(filepath.Join(dir, "crash-*.log"))
	for _, old := range all[:max(0, len(all)-keptCrashes)] {
		_ = os.Remove(old)
	}
	return kept
}
