package journal

import (
	"bytes"
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/disk"
)

// A change has a file of its own, so that damage to one loses no other. The file is the header, and then
// one line for each event: its JSON, sealed with AES-256-GCM for that change alone, in base64.
const (
	header = "aap-mcp journal 1\n"
	suffix = ".change"
)

var (
	validID       = regexp.MustCompile(`^[A-Za-z0-9-]{1,64}$`)
	errUnreadable = errors.New("it is damaged, of a later version, or sealed under another key")
)

// folder is the journal's place on the disk.
type folder struct {
	dir string
	key KeyFunc

	unlocking sync.Mutex
	cipher    cipher.AEAD // set once, before any entry is stored
	problem   atomic.Pointer[error]
}

func (f *folder) useSecret(secret string) error {
	key, err := hkdf.Key(sha256.New, []byte(secret), nil, header, 32)
	if err != nil {
		return err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return err
	}
	f.cipher, err = cipher.NewGCMWithRandomNonce(block)
	return err
}

func (f *folder) path(id string) string { return filepath.Join(f.dir, id+suffix) }

// append returns once an event is on the disk, and says how much room it took.
func (f *folder) append(id string, event []byte, first bool) (int64, error) {
	if !validID.MatchString(id) {
		return 0, fmt.Errorf("%.64q is no id of a change", id)
	}
	var line []byte
	flags := os.O_WRONLY | os.O_APPEND
	if first {
		if err := os.MkdirAll(f.dir, 0o700); err != nil {
			return 0, err
		}
		line = []byte(header)
		flags |= os.O_CREATE | os.O_EXCL
	}
	line = f.appendLine(line, id, event)

	file, err := os.OpenFile(f.path(id), flags, 0o600)
	if err != nil {
		return 0, err
	}
	written, err := file.Write(line)
	if err != nil && written > 0 {
		f.takeBack(id, written)
	}
	err = cmp.Or(err, file.Sync(), file.Close())
	if first {
		disk.SyncDir(f.dir)
	}
	return int64(len(line)), err
}

func (f *folder) appendLine(text []byte, id string, event []byte) []byte {
	sealed := f.cipher.Seal(nil, nil, event, []byte(id))
	return append(base64.StdEncoding.AppendEncode(text, sealed), '\n')
}

// takeBack removes the start of a line that a full disk has cut, since the next line would be joined to it.
func (f *folder) takeBack(id string, written int) {
	if info, err := os.Stat(f.path(id)); err == nil {
		_ = os.Truncate(f.path(id), info.Size()-int64(written))
	}
}

// read puts a change together from its file.
func (f *folder) read(id string) (Change, error) {
	data, err := os.ReadFile(f.path(id))
	if err != nil {
		return Change{}, err
	}
	data, known := bytes.CutPrefix(data, []byte(header))
	if !known {
		return Change{}, errUnreadable
	}
	var change Change
	for line := range bytes.Lines(data) {
		e, err := f.open(id, line)
		switch {
		case err == nil:
			change.apply(e)
		case bytes.HasSuffix(line, []byte("\n")):
			change.Damaged = true
		}
		// A last line without its end was cut by a crash, so nothing was sent on the strength of it.
	}
	if change.ID != id {
		return Change{}, errUnreadable
	}
	return change, nil
}

func (f *folder) open(id string, line []byte) (event, error) {
	sealed, err := base64.StdEncoding.AppendDecode(nil, line)
	if err != nil {
		return event{}, err
	}
	plain, err := f.cipher.Open(nil, nil, sealed, []byte(id))
	if err != nil {
		return event{}, err
	}
	var e event
	err = json.Unmarshal(plain, &e)
	return e, err
}

// readAll gives the changes that earlier starts left. A file that cannot be read stays until it is old.
func (f *folder) readAll() []*entry {
	var entries []*entry
	for id, file := range f.files() {
		change, err := f.read(id)
		if err != nil {
			continue
		}
		if change.Sent() == 0 && !change.Damaged {
			f.remove(id)
			continue
		}
		if change.State == Running {
			change.State = Interrupted
		}
		for i, step := range change.Steps {
			change.Steps[i] = step.withoutSecrets()
		}
		entries = append(entries, &entry{change: change, size: file.Size(), stored: true})
	}
	return entries
}

// files are those of changes, by id. A folder that cannot be read has none, and the next write says why.
func (f *folder) files() map[string]os.FileInfo {
	files := map[string]os.FileInfo{}
	listed, _ := os.ReadDir(f.dir)
	for _, file := range listed {
		id, isChange := strings.CutSuffix(file.Name(), suffix)
		if info, err := file.Info(); isChange && err == nil {
			files[id] = info
		}
	}
	return files
}

// removeOlderThan needs no key, so old secrets go even when that is lost.
func (f *folder) removeOlderThan(limit time.Time) {
	for id, file := range f.files() {
		if file.ModTime().Before(limit) {
			f.remove(id)
		}
	}
}

// remove leaves a file that will not go to the next start.
func (f *folder) remove(id string) { _ = os.Remove(f.path(id)) }
