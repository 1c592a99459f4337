package activity

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/aap-mcp/aap-mcp/server/approval"

	"github.com/aap-mcp/aap-mcp/server/internal/disk"
)

const (
	rotateSize = 10 << 20
	keepFiles  = 10 // rotated ones
)

// Log appends to an audit log. Several processes may share one file.
type Log struct {
	path     string
	rotateAt int64

	mu        sync.Mutex
	head      *os.File // holds the last link known to be on the disk
	file      *os.File
	identity  os.FileInfo
	size      int64 // of file, as this process left it
	last      link
	unsynced  bool
	lockStuck bool // the last try for the lock ran out of time
}

// Open returns the log kept in file. It touches nothing: trouble shows at Append.
func Open(file string) *Log { return &Log{path: file, rotateAt: rotateSize} }

// Append adds a record. One that is not a read's is on the disk when it returns.
// It waits at most two seconds for another process.
func (l *Log) Append(r Record) error {
	record, err := encode(r)
	if err != nil {
		return fmt.Errorf("cannot encode the audit record: %w", err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	err = l.locked(func() error { return l.write(record, r.Risk != approval.Read.String()) })
	if err != nil {
		_ = l.release() // the next record starts from what the disk really holds
		return l.explain(err)
	}
	return nil
}

// Close flushes the log and closes its files. A later Append opens them again.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	var err error
	if l.unsynced {
		err = l.locked(l.sync)
	}
	return cmp.Or(err, l.release())
}

func (l *Log) release() error {
	var err error
	if l.file != nil {
		err = l.file.Close()
	}
	if l.head != nil {
		_ = l.head.Close()
	}
	l.head, l.file, l.unsynced = nil, nil, false
	return err
}

// locked runs do while no other process writes, and with l.last up to date.
func (l *Log) locked(do func() error) error {
	if l.head != nil {
		lock, err := l.lock()
		if err == nil && l.unchanged() {
			defer lock.Close()
			return do()
		}
		_ = lock.Close()
		_ = l.release()
	}
	if err := l.openHead(); err != nil {
		return err
	}
	lock, err := l.lock()
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := l.resume(); err != nil {
		return err
	}
	return do()
}

// unchanged is false once another process has written or rotated, or somebody has removed the files.
func (l *Log) unchanged() bool {
	now, err := os.Stat(l.path)
	return err == nil && os.SameFile(now, l.identity) && now.Size() == l.size
}

func (l *Log) openHead() error {
	if info, err := os.Stat(l.path); l.path == "" || err == nil && !info.Mode().IsRegular() {
		return errors.New("it must be an ordinary file")
	}
	if err := os.MkdirAll(filepath.Dir(l.path), 0o700); err != nil {
		return err
	}
	head, err := os.OpenFile(l.path+headSuffix, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, _ = head.WriteString(headStart) // on Windows this fails while the head is locked, and so already begun
	l.head = head
	return nil
}

// resume opens the file, clears up after a crash and finds the chain's end.
func (l *Log) resume() (err error) {
	l.file, err = os.OpenFile(l.path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	l.identity, err = l.file.Stat()
	if err != nil {
		return err
	}
	if l.identity.Mode().Perm()&0o077 != 0 {
		_ = l.file.Chmod(0o600) // some mounted volumes have no modes
	}
	l.size = l.identity.Size()
	torn, err := l.mendTail()
	if err != nil {
		return err
	}
	l.last, err = lastLink(l.path, part{l.file, l.size})
	if err != nil {
		return err
	}
	// Going on from the head leaves a gap where last lines were cut off, so
	// that new records cannot hide their removal.
	head := readHead(l.head)
	if head.missedBy(l.last, torn) {
		l.last = head
	} else if head.Seq > l.last.Seq {
		writeHead(l.head, l.last)
	}
	return nil
}

// mendTail makes the file end in a newline. It drops only a torn record, which
// no Append ever reported as written.
func (l *Log) mendTail() (torn bool, err error) {
	var tail []byte
	if err := (part{l.file, l.size}).backward(func(line []byte) bool { tail = line; return false }); err != nil || len(tail) == 0 {
		return false, err
	}
	if isTorn(tail) {
		l.size -= int64(len(tail))
		return true, os.Truncate(l.path, l.size)
	}
	l.size++
	_, err = l.file.WriteString("\n")
	return false, err
}

func (l *Log) write(record []byte, durable bool) error {
	if l.size >= l.rotateAt {
		if err := l.rotate(); err != nil {
			return err
		}
	}
	if l.size == 0 {
		disk.SyncDir(filepath.Dir(l.path))
	}
	line, next := seal(record, l.last, l.size == 0)
	if _, err := l.file.Write(line); err != nil {
		_ = os.Truncate(l.path, l.size) // failing that, the part is dropped later as a torn line
		return err
	}
	l.size, l.last, l.unsynced = l.size+int64(len(line)), next, true
	if durable {
		return l.sync()
	}
	return nil
}

func (l *Log) sync() error {
	if err := l.file.Sync(); err != nil {
		return err
	}
	l.unsynced = false
	writeHead(l.head, l.last)
	return nil
}

// rotate names the full file after its last record, in one atomic step.
func (l *Log) rotate() error {
	if err := cmp.Or(l.sync(), l.file.Close()); err != nil {
		return err
	}
	// Windows refuses while another process has the file open. It then grows
	// on, and the next record tries again.
	if os.Rename(l.path, rotatedName(l.path, l.last.Seq)) == nil {
		old := rotated(l.path)
		for _, name := range old[:max(0, len(old)-keepFiles)] {
			_ = os.Remove(name)
		}
	}
	return l.resume()
}
