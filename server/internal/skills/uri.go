package skills

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

const directoryType = "inode/directory"

// uri is the address of a file or folder in a skill; an empty name is the skill's own folder.
func (s *shelf) uri(in *skill, name string) string {
	parts := strings.Split(path.Join(in.Name, name), "/")
	for i, part := range parts {
		parts[i] = url.PathEscape(part)
	}
	return "skill://" + s.prefix + "/" + strings.Join(parts, "/")
}

// locate is the reverse of uri. The name is only ever compared with listed ones.
func (s *shelf) locate(uri string) (in *skill, name string) {
	rest, ours := strings.CutPrefix(uri, "skill://"+s.prefix+"/")
	rest, err := url.PathUnescape(rest)
	if !ours || err != nil || strings.HasSuffix(rest, "/") {
		return nil, ""
	}
	folder, name, _ := strings.Cut(rest, "/")
	return s.named(folder), name
}

func (s *shelf) named(name string) *skill {
	if i := slices.IndexFunc(s.served, func(it *skill) bool { return it.Name == name }); i >= 0 {
		return s.served[i]
	}
	return nil
}

func (f *file) isText() bool { return utf8.Valid(f.data) && !slices.Contains(f.data, 0) }

// mimeTypes is our own table, since the system's differs from machine to machine.
var mimeTypes = map[string]string{
	".md": "text/markdown", ".json": "application/json", ".yaml": "application/yaml", ".yml": "application/yaml",
	".csv": "text/csv", ".html": "text/html", ".svg": "image/svg+xml", ".png": "image/png", ".jpg": "image/jpeg",
	".jpeg": "image/jpeg", ".gif": "image/gif", ".pdf": "application/pdf",
}

func (f *file) mimeType() string {
	switch known := mimeTypes[strings.ToLower(path.Ext(f.name))]; {
	case known != "":
		return known
	case f.isText():
		return "text/plain"
	}
	return "application/octet-stream"
}
