package catalog

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
)

// maxName is the longest name that survives every client's own prefix.
const maxName = 54

func countNames(entries []*Entry) map[string]int {
	counts := make(map[string]int, len(entries))
	for _, e := range entries {
		counts[e.Name]++
	}
	return counts
}

func (e *Entry) wireName(prefixed bool) string {
	if prefixed {
		return shorten(e.Service + "-" + e.Name)
	}
	return shorten(e.Name)
}

// WireName is the entry's name at /mcp, and the one that call_tool takes. A
// tool that is not listed gives way to one that is.
func (e *Entry) WireName() string { return e.wireName(e.clash || !e.listed && e.shared) }

// shorten keeps long names apart by a checksum of the whole.
func shorten(name string) string {
	if len(name) <= maxName {
		return name
	}
	return fmt.Sprintf("%s_%08x", name[:maxName-9], crc32.ChecksumIEEE([]byte(name)))
}

// answers reports whether name is any spelling of the entry: plain, with its
// service, shortened or older.
func (e *Entry) answers(name string) bool {
	if len(name) == maxName && (name == e.wireName(false) || name == e.wireName(true)) {
		return true
	}
	if rest, ok := strings.CutPrefix(name, e.Service); ok && rest != "" && (rest[0] == '-' || rest[0] == '.') {
		name = rest[1:]
	}
	return name == e.Name || slices.Contains(e.Aliases, name)
}

// pick finds the entry that name means among entries, or nil. It never guesses
// between two, unless just one of them really goes by that name.
func pick(entries []*Entry, name string) (*Entry, error) {
	var matches []*Entry
	for _, e := range entries {
		if e.answers(name) {
			if e.WireName() == name {
				return e, nil
			}
			matches = append(matches, e)
		}
	}
	if own := slices.DeleteFunc(slices.Clone(matches), func(e *Entry) bool { return e.Name != name }); len(own) > 0 {
		matches = own // an older name gives way to a present one
	}
	switch len(matches) {
	case 0:
		return nil, nil
	case 1:
		return matches[0], nil
	}
	names := make([]string, len(matches))
	for i, e := range matches {
		names[i] = e.wireName(true)
	}
	return nil, fmt.Errorf("%q names several tools; call one of %s", name, strings.Join(names, ", "))
}
