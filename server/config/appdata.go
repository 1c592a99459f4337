package config

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

// windowsDir returns a folder outside AppData. Within AppData, Windows gives each
// packaged app, such as Claude Desktop, and all that it starts a private copy of
// new files, so there would be two sets of settings and keys.
func windowsDir(profile, appData string) string {
	former := filepath.Join(appData, "aap-mcp")
	if !strings.EqualFold(filepath.Clean(appData), filepath.Join(profile, "AppData", "Roaming")) {
		return former // somebody chose this place
	}
	dir := filepath.Join(profile, ".aap-mcp")
	if isDir(dir) {
		return dir
	}
	sources := formerDirs(profile, former)
	if len(sources) == 0 {
		return dir
	}
	// Another process may have made the copy meanwhile. If none has, the next start tries again.
	if appRunsIn(former) || gather(dir, sources) != nil && !isDir(dir) {
		return former
	}
	return dir
}

// formerDirs returns those that exist of the folder in AppData and its private copies.
func formerDirs(profile, former string) []string {
	var dirs []string
	if isDir(former) {
		dirs = append(dirs, former)
	}
	packages := filepath.Join(profile, "AppData", "Local", "Packages")
	entries, _ := os.ReadDir(packages)
	for _, entry := range entries {
		private := filepath.Join(packages, entry.Name(), "LocalCache", "Roaming", "aap-mcp")
		if strings.HasPrefix(entry.Name(), "Claude_") && isDir(private) {
			dirs = append(dirs, private)
		}
	}
	return dirs
}

// appRunsIn reports whether a tray app holds its lock in dir, and so still writes there.
func appRunsIn(dir string) bool {
	lock := flock.New(filepath.Join(dir, "run", "app.lock"), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// gather makes dir from the newest version of each file in sources. It appears
// whole or not at all, and the sources stay as they are.
func gather(dir string, sources []string) error {
	draft, err := os.MkdirTemp(filepath.Dir(dir), filepath.Base(dir)+"-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	for _, source := range sources {
		err := fs.WalkDir(os.DirFS(source), ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case name == "run" && entry.IsDir():
				return fs.SkipDir // it describes a process that has ended
			case entry.IsDir():
				return os.MkdirAll(filepath.Join(draft, name), 0o700)
			}
			return copyIfNewer(filepath.Join(source, name), filepath.Join(draft, name))
		})
		if err != nil {
			return err
		}
	}
	return os.Rename(draft, dir)
}

// copyIfNewer keeps a link a link, since a dotfile manager may own its target.
func copyIfNewer(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if have, err := os.Stat(to); err == nil && !info.ModTime().After(have.ModTime()) {
		return nil
	}
	_ = os.Remove(to) // the older version, if there is one
	if target, err := os.Readlink(from); err == nil {
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(from), target)
		}
		return os.Symlink(target, to)
	}
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := atomic.WriteFile(to, file); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
