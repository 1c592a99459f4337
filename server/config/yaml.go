package config

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

// pasted finds what a copy from a web page or a chat leaves. An indent of
// no-break spaces would parse, and lift a section's key to the top level.
var pasted = regexp.MustCompile("(?m)^(?:```|[ -]*(?:[\\w-]+:)?[^\\P{Zs} ])")

// parse returns the file's top node, which is null for a file with no settings.
func parse(file, text string) (*yaml.Node, error) {
	if at := pasted.FindStringIndex(text); at != nil {
		return nil, fmt.Errorf("%s line %d: pasted text left a no-break space or a ``` line; use plain spaces, and remove any ```",
			file, 1+strings.Count(text[:at[0]], "\n"))
	}
	root := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		if errors.Is(err, io.EOF) {
			return root, nil
		}
		if err == nil {
			err = doc.Decode(new(any)) // finds repeated keys, and aliases that loop or explode
		}
		if err != nil {
			return nil, syntaxError(file, text, err)
		}
		if isNull(doc.Content[0]) {
			continue
		}
		if !isNull(root) {
			return nil, fmt.Errorf("%s line %d: a second YAML document starts here; remove the --- line", file, doc.Line)
		}
		root = doc.Content[0]
	}
}

func syntaxError(file, text string, err error) error {
	reason := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "yaml: "), "unmarshal errors:\n  ")
	if !strings.HasPrefix(reason, "line ") {
		// The library gives no line for the first one, nor for bad bytes or aliases.
		lines := strings.SplitAfter(text, "\n")
		before := sort.Search(len(lines)-1, func(i int) bool {
			e := yaml.Unmarshal([]byte(strings.Join(lines[:i+1], "")), new(any))
			return e != nil && e.Error() == err.Error()
		})
		reason = fmt.Sprintf("line %d: %s", before+1, reason)
	}
	fix := "check the indentation, colons and quotes there"
	switch {
	case strings.Contains(reason, "UTF-8"), strings.Contains(reason, "control characters"):
		fix = "save the file as UTF-8"
	case strings.Contains(reason, "already defined"):
		fix = "keep one of the two"
	case strings.Contains(reason, "escape"), strings.Contains(reason, "hexdecimal"):
		fix = "put a value with backslashes in single quotes"
	case strings.Contains(text, "\n\t"):
		fix = "indent with spaces, not tabs"
	case strings.Contains(reason, "unknown anchor"), strings.Contains(reason, "expected alphabetic or numeric"):
		fix = "put a value that starts with * or & in quotes"
	}
	return fmt.Errorf("%s %s; %s", file, reason, fix)
}

func isNull(n *yaml.Node) bool { return n.ShortTag() == "!!null" }

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

type entry struct{ key, value *yaml.Node }

// entries lists a mapping, with aliases and << merges resolved.
func entries(n *yaml.Node) []entry {
	var own, merged []entry
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := resolve(pair[0]), resolve(pair[1])
		switch {
		case key.ShortTag() != "!!merge":
			own = append(own, entry{key, value})
		case value.Kind == yaml.SequenceNode:
			for _, source := range value.Content {
				merged = append(merged, entries(resolve(source))...)
			}
		default:
			merged = append(merged, entries(value)...)
		}
	}
	for _, m := range merged {
		if !slices.ContainsFunc(own, func(e entry) bool { return fold(e.key.Value) == fold(m.key.Value) }) {
			own = append(own, m)
		}
	}
	return own
}

func (l *loader) at(n *yaml.Node) string { return fmt.Sprintf("%s line %d", l.file, n.Line) }

// mapping returns n's entries. It refuses anything else, and two spellings of one key.
func (l *loader) mapping(n *yaml.Node, name, example string) []entry {
	if isNull(n) {
		return nil
	}
	if n.Kind != yaml.MappingNode {
		l.fail(l.at(n), "%s must hold lines such as %q, with a space after the colon", name, example)
		return nil
	}
	all, lines := entries(n), map[string]int{}
	for _, e := range all {
		if first, seen := lines[fold(e.key.Value)]; seen {
			l.fail(l.at(e.key), "%.80q is already set at line %d; keep one of the two", e.key.Value, first)
		}
		lines[fold(e.key.Value)] = e.key.Line
	}
	return all
}

// scalars returns a list's items. A lone value is a list of one.
func (l *loader) scalars(n *yaml.Node, name string) []*yaml.Node {
	n = resolve(n)
	switch {
	case isNull(n):
		return nil
	case n.Kind == yaml.ScalarNode:
		return []*yaml.Node{n}
	case n.Kind == yaml.MappingNode:
		l.fail(l.at(n), `%s must be a list of "- value" lines; put a value that holds ": " in quotes`, name)
		return nil
	}
	var items []*yaml.Node
	for _, item := range n.Content {
		items = append(items, l.scalars(item, name)...)
	}
	return items
}
