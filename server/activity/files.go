package activity

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	headSuffix = ".head"
	headSize   = 128 // padded, so that one write in place replaces it
	seqDigits  = 12
)

// The lock covers the head's first byte, which is always an opening brace. On
// Windows only the lock's own handle may touch that byte, so it is written once,
// before locking, and is never read.
const headStart = "{"

// readHead returns the zero link for a head that is missing or damaged.
func readHead(f *os.File) (head link) {
	rest := make([]byte, headSize-len(headStart))
	n, _ := f.ReadAt(rest, int64(len(headStart)))
	if json.Unmarshal(append([]byte(headStart), rest[:n]...), &head) != nil {
		return link{}
	}
	return head
}

// writeHead does not report a failure, since the records are safe without it:
// a head that lags only sees fewer of the lines that were cut off.
func writeHead(f *os.File, head link) {
	text := fmt.Sprintf(`%s%d,"seq":%d,"hash":"%s"}`, lineStart, formatVersion, head.Seq, head.Hash)
	padded := fmt.Appendf(nil, "%-*s\n", headSize-1, text)
	_, _ = f.WriteAt(padded[len(headStart):], int64(len(headStart)))
}

// missedBy reports whether a log that ends at last, and perhaps in a torn line,
// has lost records that the head saw on the disk.
func (head link) missedBy(last link, torn bool) bool {
	if torn {
		return head.Seq > last.Seq+1
	}
	return head.Seq > last.Seq
}

func rotatedName(path string, seq int64) string { return fmt.Sprintf("%s.%0*d", path, seqDigits, seq) }

// rotated lists the log's earlier files, oldest first.
func rotated(path string) []string {
	entries, _ := os.ReadDir(filepath.Dir(path))
	var names []string
	for _, entry := range entries {
		seq, ok := strings.CutPrefix(entry.Name(), filepath.Base(path)+".")
		if ok && len(seq) == seqDigits && strings.Trim(seq, "0123456789") == "" {
			names = append(names, path+"."+seq)
		}
	}
	return names
}

// part is one of a log's files, as long as it was when opened.
type part struct {
	file *os.File
	size int64
}

func openPart(name string) (part, error) {
	f, err := os.Open(name)
	if err != nil {
		return part{}, err
	}
	info, err := f.Stat()
	if err != nil {
		_ = f.Close()
		return part{}, err
	}
	return part{f, info.Size()}, nil
}

// backward visits lines from the last, until visit returns false. The first one
// is what follows the last newline, so it is empty in a whole file.
func (p part) backward(visit func(line []byte) bool) error {
	var rest []byte
	for end := p.size; end > 0; {
		// A small first read serves an append; later ones grow with a long line.
		n := min(end, max(4<<10, min(p.size-end, 256<<10), int64(len(rest))))
		end -= n
		chunk := make([]byte, n, n+int64(len(rest)))
		// The file is shorter only if a writer dropped its torn tail meanwhile.
		if _, err := p.file.ReadAt(chunk, end); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		rest = append(chunk, rest...)
		for i := bytes.LastIndexByte(rest, '\n'); i >= 0; i = bytes.LastIndexByte(rest, '\n') {
			if !visit(rest[i+1:]) {
				return nil
			}
			rest = rest[:i]
		}
	}
	visit(rest)
	return nil
}

// forward visits lines from the first. Only the last can lack its newline.
func (p part) forward(visit func(line []byte, ended bool) error) error {
	reader := bufio.NewReaderSize(io.NewSectionReader(p.file, 0, p.size), 256<<10)
	for {
		line, err := reader.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if len(line) == 0 {
			return nil
		}
		if err := visit(bytes.CutSuffix(line, []byte("\n"))); err != nil {
			return err
		}
	}
}

// lastLink finds the newest sound line, in current or else in the file before it.
func lastLink(path string, current part) (last link, err error) {
	find := func(line []byte) bool {
		found, ok := unseal(line)
		if ok {
			last = found
		}
		return !ok
	}
	if err := current.backward(find); err != nil || last.Seq > 0 {
		return last, err
	}
	if old := rotated(path); len(old) > 0 {
		p, err := openPart(old[len(old)-1])
		if err != nil {
			return last, err
		}
		defer p.file.Close()
		err = p.backward(find)
		return last, err
	}
	return last, nil
}

// snapshot is a whole log at one moment, oldest file first.
type snapshot struct {
	parts []part
	head  link
}

// takeSnapshot holds writers off only while it opens the files. It makes none.
func takeSnapshot(path string) (snapshot, error) {
	var s snapshot
	if head, err := os.Open(path + headSuffix); err == nil {
		defer head.Close()
		// If the lock is stuck, nobody else can write either, so reading is safe without it.
		lock := headLock(path, os.O_RDONLY)
		_ = acquire(lock, lockWait)
		defer lock.Close()
		s.head = readHead(head)
	}
	for _, name := range slices.Concat(rotated(path), []string{path}) {
		p, err := openPart(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			s.close()
			return snapshot{}, fmt.Errorf("cannot read the audit log: %w", err)
		}
		s.parts = append(s.parts, p)
	}
	return s, nil
}

func (s snapshot) close() {
	for _, p := range s.parts {
		_ = p.file.Close()
	}
}
