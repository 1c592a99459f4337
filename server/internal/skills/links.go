package skills

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// addLink notes where a symlink in a skill leads. Nothing is ever read through
// a link: it only names a file that another skill has read already.
func (s *skill) addLink(root, name string) error {
	resolved, err := filepath.EvalSymlinks(filepath.Join(root, s.Name, name))
	if err != nil {
		return s.badLink(name, "leads nowhere")
	}
	target, err := filepath.Rel(root, resolved)
	if err != nil || !filepath.IsLocal(target) {
		return s.badLink(name, "leads out of the skills folder")
	}
	info, err := os.Lstat(resolved)
	if err != nil || !info.Mode().IsRegular() {
		return s.badLink(name, "leads to no ordinary file")
	}
	return s.add(&file{name: name, target: filepath.ToSlash(target)}, info)
}

func (s *skill) badLink(name, problem string) error {
	return fmt.Errorf("%s/%s: it is a symlink that %s; link to a file that another skill here serves, or copy the file in",
		s.Name, name, problem)
}

// followLinks gives each link the bytes of its target. A skill with a link that
// cannot be followed is skipped, which may in turn break the links to its files.
func followLinks(found []*skill, disabled []string) {
	serving := map[string]*skill{}
	for _, s := range found {
		if s.Skipped == "" && !slices.Contains(disabled, s.Name) {
			serving[s.Name] = s
		}
	}
	for before := -1; len(serving) != before; {
		before = len(serving)
		for _, s := range found {
			if serving[s.Name] == nil {
				continue
			}
			if err := s.followLinks(serving); err != nil {
				s.Skipped = err.Error()
				delete(serving, s.Name)
			}
		}
	}
}

func (s *skill) followLinks(serving map[string]*skill) error {
	for _, link := range s.files {
		if link.target == "" {
			continue
		}
		var source *file
		ownerName, name, _ := strings.Cut(link.target, "/")
		if owner := serving[ownerName]; owner != nil && owner != s {
			source = owner.file(name)
		}
		if source == nil || source.target != "" {
			return s.badLink(link.name, fmt.Sprintf("leads to %s, which no other skill serves", shown(link.target)))
		}
		link.data, link.size, link.digest = source.data, source.size, source.digest
	}
	return nil
}
