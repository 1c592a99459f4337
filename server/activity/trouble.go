package activity

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Causes of a failed Append or Check that pass by themselves.
var (
	ErrLocked = errors.New("the audit log is locked by another process")
	ErrFull   = errors.New("the disk is full")
)

// probeSize is the free space below which a disk counts as full.
const probeSize = 64 << 10

// Check returns ErrLocked or ErrFull, wrapped, if records cannot be written
// for that reason now. It leaves no file behind.
func (l *Log) Check() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	lock, err := l.lock()
	_ = lock.Close()
	if errors.Is(err, ErrLocked) {
		return l.explain(err)
	}
	if err := probe(filepath.Dir(l.path)); diskFull(err) {
		return l.explain(err)
	}
	return nil
}

// probe writes a file in dir, or in the nearest folder above it that exists.
// Asking the system for its free space would miss a quota.
func probe(dir string) error {
	file, err := os.CreateTemp(dir, ".space-*")
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		return probe(parent)
	}
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(make([]byte, probeSize))
	return cmp.Or(err, file.Close())
}

// explain names the cause of a failed write.
func (l *Log) explain(err error) error {
	switch {
	case errors.Is(err, ErrLocked):
		return fmt.Errorf("%w, which holds %s", ErrLocked, l.path+headSuffix)
	case diskFull(err):
		return fmt.Errorf("%w; the audit log %s needs free space", ErrFull, l.path)
	}
	return fmt.Errorf("cannot write the audit log %s; check its folder's permissions and free space: %w", l.path, err)
}
