package jsontree_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/aap-mcp/aap-mcp/server/internal/jsontree"
)

type object = map[string]any

func sample() object {
	return object{"b": []any{"x", object{"c.d": nil, "e": true}}, "a": "y", "empty": object{}}
}

func TestLeavesComeInOrderWithPathsOfTheirOwn(t *testing.T) {
	var paths []jsontree.Path
	for path := range jsontree.Leaves(sample()) {
		paths = append(paths, path)
	}
	want := []jsontree.Path{{"a"}, {"b", "0"}, {"b", "1", "c.d"}, {"b", "1", "e"}}
	if diff := cmp.Diff(want, paths); diff != "" {
		t.Error(diff)
	}
	for _, leaf := range jsontree.Leaves(sample()) {
		if leaf == "x" {
			break // the runtime panics if the walk goes on
		}
	}
}

func TestContainsSeesObjectsAndTheirDepth(t *testing.T) {
	for depth, want := range []bool{true, true, true, false} {
		got := jsontree.Contains(sample(), func(value any, at int) bool { return at == depth && !jsontree.IsLeaf(value) })
		if got != want {
			t.Errorf("an object or a list at depth %d: %v", depth, got)
		}
	}
}

func TestRewriteLeavesTheOriginalAlone(t *testing.T) {
	tree := sample()
	var keys []string
	jsontree.Rewrite(tree, func(key string, _ any) any {
		keys = append(keys, key)
		return 0
	})
	if !slices.Equal(keys, []string{"a", "", "c.d", "e"}) {
		t.Errorf("keys: %q", keys)
	}
	want := object{"b": []any{"X", object{"c.d": nil, "e": true}}, "a": "Y", "empty": object{}}
	if diff := cmp.Diff(want, jsontree.RewriteStrings(tree, strings.ToUpper)); diff != "" {
		t.Error(diff)
	}
	jsontree.Clone(tree).(object)["b"].([]any)[1].(object)["e"] = false
	if diff := cmp.Diff(sample(), tree); diff != "" {
		t.Error(diff)
	}
}
