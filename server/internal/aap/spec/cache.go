package spec

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/natefinch/atomic"
)

// MaxSize is the limit on a document, in bytes.
const MaxSize = 64 << 20

// ErrTooLarge is the error for a document above MaxSize.
var ErrTooLarge = errors.New("it is over the limit of 64 MiB for an OpenAPI document")

const maxCached = 20 // files: five services, for a few instances or versions

// Load compiles a service's document, or finds it compiled in cacheDir. With an
// empty cacheDir nothing is stored. A cache that cannot be used costs only time.
func Load(service string, document io.ReadSeeker, cacheDir string) ([]Operation, error) {
	if size, err := document.Seek(0, io.SeekEnd); err != nil {
		return nil, err
	} else if size > MaxSize {
		return nil, ErrTooLarge
	}
	cached := cacheDir != "" && compiler() != ""
	if cached {
		file, err := cacheFile(cacheDir, compiler(), service, document, io.Discard)
		if err != nil {
			return nil, err
		}
		block, _ := os.ReadFile(file)
		if operations := unpack(block); len(operations) > 0 {
			return operations, nil
		}
	}
	// Named again by the bytes that are compiled, in case the file has just changed.
	var data bytes.Buffer
	file, err := cacheFile(cacheDir, compiler(), service, document, &data)
	if err != nil {
		return nil, err
	}
	block, err := compile(service, data.Bytes())
	if err != nil {
		return nil, err
	}
	if cached && os.MkdirAll(cacheDir, 0o700) == nil && atomic.WriteFile(file, bytes.NewReader(block)) == nil {
		prune(cacheDir)
	}
	return unpack(block), nil
}

// cacheFile reads the document from its start into a writer, and names its
// file in the cache.
func cacheFile(dir, build, service string, document io.ReadSeeker, into io.Writer) (string, error) {
	if _, err := document.Seek(0, io.SeekStart); err != nil {
		return "", err
	}
	hash := sha256.New()
	fmt.Fprintln(hash, build)
	size, err := io.Copy(io.MultiWriter(hash, into), io.LimitReader(document, MaxSize+1))
	if size > MaxSize {
		err = ErrTooLarge
	}
	return filepath.Join(dir, fmt.Sprintf("%s-%x.tools", service, hash.Sum(nil)[:16])), err
}

// compiler identifies this very build of the program, and with it the rules
// here, the built-in description and the libraries. A version number would have
// to be remembered. It is empty when the build cannot be told.
var compiler = sync.OnceValue(func() string {
	path, _ := os.Executable()
	program, err := os.Stat(path)
	build, ok := debug.ReadBuildInfo()
	if err != nil || !ok {
		return ""
	}
	return fmt.Sprint(program.Size(), program.ModTime().UnixNano(), build.Main.Version, build.Settings)
})

// prune keeps the newest files.
func prune(dir string) {
	entries, _ := os.ReadDir(dir)
	written := map[string]time.Time{}
	var names []string
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == ".tools" {
			names, written[entry.Name()] = append(names, entry.Name()), info.ModTime()
		}
	}
	slices.SortFunc(names, func(a, b string) int { return written[b].Compare(written[a]) })
	for _, name := range names[min(len(names), maxCached):] {
		_ = os.Remove(filepath.Join(dir, name))
	}
}
