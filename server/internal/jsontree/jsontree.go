// Package jsontree walks and copies decoded JSON, in which an object is a
// map[string]any and a list is a []any. Any other value is a leaf.
//
// An object's keys are taken in sorted order, so a tree always gives the same walk.
package jsontree

import (
	"iter"
	"maps"
	"slices"
	"strconv"
)

// Leaves yields each leaf of tree with its path, which the caller may keep.
// An empty object or list has no leaves.
func Leaves(tree any) iter.Seq2[Path, any] {
	return func(yield func(Path, any) bool) {
		walk(nil, tree, func(path Path, value any) bool {
			return !IsLeaf(value) || yield(slices.Clone(path), value)
		})
	}
}

// Contains reports whether tree, or any object, list or leaf inside it, matches.
// The depth of tree itself is 0.
func Contains(tree any, matches func(value any, depth int) bool) bool {
	return !walk(nil, tree, func(path Path, value any) bool { return !matches(value, len(path)) })
}

// IsLeaf reports whether a value is neither an object nor a list.
func IsLeaf(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return false
	}
	return true
}

// walk visits a value and then what it holds, until visit returns false. It
// reuses the path's memory, and reports whether it reached the end.
func walk(path Path, value any, visit func(Path, any) bool) bool {
	if !visit(path, value) {
		return false
	}
	switch value := value.(type) {
	case map[string]any:
		path = slices.Grow(path, 1)
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if !walk(append(path, name), value[name], visit) {
				return false
			}
		}
	case []any:
		path = slices.Grow(path, 1)
		for i, item := range value {
			if !walk(append(path, strconv.Itoa(i)), item, visit) {
				return false
			}
		}
	}
	return true
}

// Rewrite copies tree, with replace's answer in place of each leaf. The key is
// the leaf's name in its object, and is empty for an item of a list.
func Rewrite(tree any, replace func(key string, leaf any) any) any {
	return rewrite("", tree, replace)
}

func rewrite(key string, value any, replace func(key string, leaf any) any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for _, name := range slices.Sorted(maps.Keys(value)) {
			fields[name] = rewrite(name, value[name], replace)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = rewrite("", item, replace)
		}
		return items
	}
	return replace(key, value)
}

// RewriteStrings copies tree, with replace's answer in place of each string. Keys stay as they are.
func RewriteStrings(tree any, replace func(string) string) any {
	return Rewrite(tree, func(_ string, leaf any) any {
		if text, isText := leaf.(string); isText {
			return replace(text)
		}
		return leaf
	})
}

// Clone copies tree, so that no object or list is shared with it.
func Clone(tree any) any {
	return Rewrite(tree, func(_ string, leaf any) any { return leaf })
}
