package clients

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	backupSuffix = ".aap-mcp.bak"
	// replacedSuffix is for a file with somebody else's entry, which our next change must not overwrite.
	replacedSuffix = ".aap-mcp-replaced.bak"
	maxFileSize    = 64 << 20
)

// config is a client's file as it was read.
type config struct {
	raw   []byte // nil when there is no file
	text  []byte // UTF-8, with no byte-order mark
	entry entry
}

func load(path string, f format) (config, error) {
	var c config
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return c, nil
	case err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileSize):
		return c, fmt.Errorf("%s is not a file of at most %d MiB", path, maxFileSize>>20)
	}
	c.raw, err = os.ReadFile(path)
	if err != nil {
		return c, err
	}
	c.text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), c.raw)
	c.entry, err = f.read(c.text)
	if err != nil {
		return c, fmt.Errorf("%s: %w; correct the file and try again", path, err)
	}
	return c, nil
}

// edit replaces our entry with what change makes of it. It writes nothing if that is no change.
func edit(path string, f format, change func(entry) (entry, error)) error {
	for range 5 {
		old, err := load(path, f)
		if err != nil {
			return err
		}
		next, err := change(old.entry)
		if err != nil {
			return err
		}
		text := old.text
		if !next.equal(old.entry) {
			text, err = f.write(text, next)
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		} else if !next.ours() || bytes.Equal(text, old.raw) {
			return nil
		}
		if err := replace(path, path+old.entry.backupSuffix(), old.raw, text); err == nil {
			return nil
		} else if !errors.Is(err, errChanged) {
			return fmt.Errorf("cannot save %s, which is unchanged: %w", path, err)
		}
	}
	return fmt.Errorf("%s keeps changing; quit the client and try again", path)
}

func (e entry) backupSuffix() string {
	if e != nil && !e.ours() {
		return replacedSuffix
	}
	return backupSuffix
}

var errChanged = errors.New("the file changed meanwhile")

func replace(path, backup string, old, text []byte) error {
	target := follow(path)
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	if len(old) > 0 {
		// A new backup is owner-only, as it may hold other servers' secrets. It
		// lies beside the link, not in the repository that a link may lead to.
		if err := atomic.WriteFile(backup, bytes.NewReader(old)); err != nil {
			return err
		}
	}
	// Clients take no lock, so the best we can do is to look again at the last moment.
	if now, _ := os.ReadFile(path); !bytes.Equal(now, old) {
		return errChanged
	}
	return atomic.WriteFile(target, bytes.NewReader(text))
}

// follow returns the file that path leads to, even if that file does not exist yet.
func follow(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	link, err := os.Readlink(path)
	if err != nil {
		return path
	}
	if !filepath.IsAbs(link) {
		link = filepath.Join(follow(filepath.Dir(path)), link)
	}
	return link
}

func newline(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}
