package supervisor

import (
	"errors"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

// settle lets an editor finish saving before the file is read.
const settle = 150 * time.Millisecond

// watch calls changed whenever file changes, until stop is called. It
// watches folders, since editors save by replacing the file.
func (s *Supervisor) watch(file string, changed func()) (stop func()) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		s.opts.Logger.Warn("edits of a file will need a restart", "file", file, "error", err)
		return func() {}
	}
	// A dotfile manager makes the file a link, and may do so at any time.
	follow := func() string {
		target, err := filepath.EvalSymlinks(file)
		if err != nil {
			target = file
		}
		for _, name := range []string{file, target} {
			if err := watcher.Add(filepath.Dir(name)); err != nil && !errors.Is(err, fsnotify.ErrClosed) {
				s.opts.Logger.Warn("edits of a file will need a restart", "file", file, "error", err)
			}
		}
		return target
	}
	target := follow()
	go func() {
		var settled <-chan time.Time
		for {
			select {
			case event, ok := <-watcher.Events:
				if !ok {
					return
				}
				if event.Name == file || event.Name == target {
					settled = time.After(settle)
				}
			case err := <-watcher.Errors:
				s.opts.Logger.Debug("events of a file were lost", "file", file, "error", err)
				settled = time.After(settle)
			case <-settled:
				target = follow()
				changed()
			}
		}
	}()
	return func() { _ = watcher.Close() }
}

func (s *Supervisor) reloadSettings() {
	_ = s.change(func() error {
		s.rereadTokens() // login and logout touch the file
		return nil
	})
}
