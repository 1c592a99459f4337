package skills

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	mainFile = "SKILL.md"

	// Clients need not accept a skill beyond these.
	usualFiles = 512
	usualBytes = 16 << 20
	// A skill beyond this is not read.
	maxBytes = 256 << 20
)

// Status describes one skill. With no Skipped reason and not Disabled, it is served.
type Status struct {
	Name        string
	Description string
	Bundled     bool
	Disabled    bool
	Skipped     string // file, line and reason
	Warning     string
	Files       []string
	Bytes       int64
}

// skill is one folder. Its bytes are held in memory, so that what is served
// always matches what is listed, and no request ever reaches the disk.
type skill struct {
	Status
	frontmatter json.RawMessage
	files       []*file // in the order of Status.Files
	// unlisted keeps it out of the extension and of resources/list, where
	// clients hold a skill to rules that it breaks.
	unlisted bool
}

type file struct {
	name     string // within the skill, with slashes
	size     int64
	modified int64
	data     []byte
	digest   string
	target   string // for a link, the file that it leads to, within the folder of all skills
}

// survey finds a folder's skills and their files, without reading any. Links
// are followed only if root, the folder's path on the disk, is given.
func survey(folder fs.FS, root string) ([]*skill, error) {
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return nil, err
	}
	var found []*skill
	for _, entry := range entries {
		s := &skill{Status: Status{Name: shown(entry.Name())}}
		switch {
		case entry.Name() == mainFile:
			s.Skipped = mainFile + ": each skill needs a folder of its own; choose the folder above this one"
		case strings.HasPrefix(entry.Name(), "."), entry.Type().IsRegular():
			continue
		default:
			if err := s.survey(folder, root, entry); err != nil {
				s.Skipped = err.Error()
			}
		}
		found = append(found, s)
	}
	return found, nil
}

func (s *skill) survey(folder fs.FS, root string, top fs.DirEntry) error {
	if err := servable(top.Name(), top); err != nil {
		return err
	}
	// Looking for SKILL.md first spares walking a large folder that is no skill.
	entries, err := fs.ReadDir(folder, s.Name)
	if err != nil {
		return unreadable(s.Name, err)
	}
	if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == mainFile && !e.IsDir() }) {
		for _, e := range entries {
			if !e.IsDir() && strings.HasPrefix(strings.ToLower(e.Name()), "skill.md") {
				return fmt.Errorf("%s/%s: the file must be named exactly %s", s.Name, shown(e.Name()), mainFile)
			}
		}
		return fmt.Errorf("%s/%s: the file is missing", s.Name, mainFile)
	}
	return fs.WalkDir(folder, s.Name, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return unreadable(name, err)
		}
		if entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir // its config can hold a password
		}
		inSkill := strings.TrimPrefix(name, s.Name+"/")
		if root != "" && entry.Type()&fs.ModeSymlink != 0 && inSkill != mainFile && shown(name) == name {
			return s.addLink(root, inSkill)
		}
		if err := servable(name, entry); err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return unreadable(name, err)
		}
		return s.add(&file{name: inSkill}, info)
	})
}

func (s *skill) add(f *file, info fs.FileInfo) error {
	f.size = info.Size()
	f.modified = info.ModTime().UnixNano() + int64(info.Mode())
	s.files = append(s.files, f)
	s.Files = append(s.Files, f.name)
	s.Bytes += f.size
	if s.Bytes > maxBytes {
		return fmt.Errorf("%s/%s: it takes the skill above the limit of %d MiB", s.Name, f.name, maxBytes>>20)
	}
	return nil
}

func servable(name string, entry fs.DirEntry) error {
	switch {
	case shown(name) != name:
		return fmt.Errorf("%s: no URI can hold this name; rename it "+
			"without backslashes, control characters or bytes that are not UTF-8", shown(name))
	case entry.Type()&fs.ModeSymlink != 0:
		return fmt.Errorf("%s: it is a symlink; copy what it points to instead", name)
	case !entry.IsDir() && !entry.Type().IsRegular():
		return fmt.Errorf("%s: it is not an ordinary file; remove it", name)
	}
	return nil
}

// shown quotes a name that is unfit for a URI, and so for a log line or a window.
func shown(name string) string {
	if !utf8.ValidString(name) ||
		strings.ContainsFunc(name, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
		return fmt.Sprintf("%q", name)
	}
	return name
}

func unreadable(name string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("%s cannot be read: %w", shown(name), err)
}

// read completes a surveyed skill, or says why it is skipped. lenient lets a
// description be longer than the extension allows.
func (s *skill) read(folder fs.FS, lenient bool) error {
	for _, f := range s.files {
		if f.target != "" {
			continue // followLinks fills it in
		}
		name := path.Join(s.Name, f.name)
		if err := f.read(folder, name); err != nil {
			return unreadable(name, err)
		}
	}
	var err error
	s.frontmatter, s.Description, err = frontmatter(s.Name, s.file(mainFile).data)
	switch {
	case lenient && errors.Is(err, errLongDescription):
		s.unlisted = true
		s.Warning = fmt.Sprintf("%s/%s: %v. Until then, clients find it only through read_skill and as a prompt",
			s.Name, mainFile, err)
	case err != nil:
		return fmt.Errorf("%s/%s: %w", s.Name, mainFile, err)
	case len(s.files) > usualFiles || s.Bytes > usualBytes:
		s.Warning = fmt.Sprintf("it has %d files and %.1f MiB; a client may decline more than %d files or %d MiB",
			len(s.files), float64(s.Bytes)/(1<<20), usualFiles, usualBytes>>20)
	}
	return nil
}

// read takes no more than was surveyed. A file that has changed since is read again at the next look.
func (f *file) read(folder fs.FS, name string) error {
	source, err := folder.Open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	f.data = make([]byte, f.size)
	_, err = io.ReadFull(source, f.data)
	f.digest = fmt.Sprintf("sha256:%x", sha256.Sum256(f.data))
	return err
}

func (s *skill) file(name string) *file {
	if i := slices.Index(s.Files, name); i >= 0 {
		return s.files[i]
	}
	return nil
}

// readAll reads the surveyed skills that are still good.
func readAll(folder fs.FS, found []*skill, lenient bool) {
	for _, s := range found {
		if s.Skipped != "" {
			continue
		}
		if err := s.read(folder, lenient); err != nil {
			s.Skipped, s.files = err.Error(), nil
		}
	}
}

// fingerprint changes whenever a survey's outcome does.
func fingerprint(found []*skill, err error) string {
	sum := sha256.New()
	fmt.Fprintln(sum, err)
	for _, s := range found {
		fmt.Fprintln(sum, s.Name, s.Skipped)
		for _, f := range s.files {
			fmt.Fprintln(sum, f.name, f.size, f.modified, f.target)
		}
	}
	return string(sum.Sum(nil))
}
