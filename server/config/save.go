package config

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
	"go.yaml.in/yaml/v3"
)

// Set saves one value, as in Set(file, "off", "toolset_modes", "essentials").
// It replaces the file atomically and keeps its comments, order, mode and
// symlink. A file that does not load, before or after, is left as it is.
func Set(file string, value any, key ...string) error {
	if len(key) == 0 || !isSetting(key[0]) {
		return fmt.Errorf("there is no setting %q", strings.Join(key, "."))
	}
	var node yaml.Node
	if err := node.Encode(value); err != nil {
		return err
	}
	return save(file, key[0], func(top *yaml.Node) { assign(descend(top, key), &node) })
}

// Unset removes a key and all that is under it, with the same care as Set. Lines of
// comment stay, since they may hold settings that are set aside for now.
func Unset(file string, key ...string) error {
	if len(key) == 0 || !isSetting(key[0]) {
		return fmt.Errorf("there is no setting %q", strings.Join(key, "."))
	}
	return save(file, key[0], func(top *yaml.Node) {
		top.FootComment = strings.Join(append(remove(top, key), commentLines(top.FootComment)...), "\n")
	})
}

// RenameInstance renames an added instance, and keeps its settings and their comments.
func RenameInstance(file, from, to string) error {
	var found bool
	err := save(file, "instances", func(top *yaml.Node) {
		for pair := range slices.Chunk(child(top, "instances").Content, 2) {
			if fold(pair[0].Value) == fold(from) {
				pair[0].SetString(to)
				found = true
			}
		}
	})
	if err == nil && !found {
		return fmt.Errorf("%q does not stand directly under instances in %s; rename it there", from, file)
	}
	return err
}

// SetService switches one of AAP's services, and keeps the others as they stand.
func SetService(file, name string, enabled bool) error {
	all := Defaults().Services
	if !slices.ContainsFunc(all, func(s Service) bool { return s.Name == name }) {
		return fmt.Errorf("there is no service %q", name)
	}
	return save(file, "services", func(top *yaml.Node) {
		list := child(top, "services")
		if isNull(list) { // no list means all of them, so the new list names each
			assign(list, &yaml.Node{Kind: yaml.SequenceNode})
			for _, s := range all {
				serviceEntry(list, s.Name)
			}
		}
		assign(child(serviceEntry(list, name), "enabled"), &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(enabled)})
	})
}

// lockTime bounds the wait for another writer, during which the app's window stands still.
const lockTime = 3 * time.Second

// save lets change alter one top-level key, in a mapping that holds it if the file has it.
func save(file, key string, change func(*yaml.Node)) error {
	target, err := realPath(file)
	if err != nil {
		return notSaved(file, err)
	}
	lock := flock.New(file + ".lock") // the app and a command may save at once
	wait, cancel := context.WithTimeout(context.Background(), lockTime)
	defer cancel()
	_, err = lock.TryLockContext(wait, 5*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("cannot save %s, which is unchanged: another process holds the lock %s", file, lock.Path())
	} else if err != nil {
		return notSaved(file, err)
	}
	defer lock.Close()

	text, err := readText(target)
	if err != nil {
		return err
	}
	if _, err := load(file, text, nil); err != nil {
		return fmt.Errorf("nothing was saved; mend the settings first: %w", err)
	}
	edited, err := edit(text, key, change)
	if err != nil {
		return notSaved(file, err)
	}
	if _, err := load(file, edited, nil); err != nil {
		return fmt.Errorf("nothing was saved: %w", err)
	}
	if err := atomic.WriteFile(target, strings.NewReader(edited)); err != nil {
		return notSaved(file, err)
	}
	return nil
}

func notSaved(file string, err error) error {
	return fmt.Errorf("cannot save %s, which is unchanged; check its folder's permissions and free space: %w", file, err)
}

// realPath follows symlinks, so that saving replaces their target. It makes the
// folder for a new file.
func realPath(file string) (string, error) {
	if _, err := os.Lstat(file); errors.Is(err, fs.ErrNotExist) {
		return file, os.MkdirAll(filepath.Dir(file), 0o700)
	}
	return filepath.EvalSymlinks(file)
}
