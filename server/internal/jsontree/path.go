package jsontree

import (
	"slices"
	"strings"
)

// Path is a place in a tree: names of an object's keys, and list indexes in decimal.
type Path []string

var escapeName = strings.NewReplacer(`\`, `\\`, `.`, `\.`, `[`, `\[`)

// String gives the dotted name, with a backslash before each dot that is part of a key.
func (p Path) String() string {
	names := make([]string, len(p))
	for i, name := range p {
		names[i] = escapeName.Replace(name)
	}
	return strings.Join(names, ".")
}

// With gives the path of a name inside p.
func (p Path) With(name string) Path { return append(slices.Clip(p), name) }

// Within reports whether p is parent, or lies inside it.
func (p Path) Within(parent Path) bool {
	return len(p) >= len(parent) && slices.Equal(p[:len(parent)], parent)
}
