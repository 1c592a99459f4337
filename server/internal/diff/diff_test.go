package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/internal/diff"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

func side(text string) diff.Side {
	var rules *scrub.Rules
	raw := vars.Decode(text)
	return diff.Side{Raw: raw, Shown: rules.View(raw), Present: true}
}

func TestChanges(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{`{"a": 1}`, `{"a": 1}`, ""},
		{`{"a": {"b": 1, "c": 2}}`, `{"a": {"b": 3}, "d": ""}`, `a.b: 1 > 3; a.c: 2 > ; d:  > ""`},
		{`{"a": 5}`, `{"a": "5"}`, `a: 5 > "5"`},
		{`{"a": {}}`, `{"a": {"b": {"c": 1}}}`, `a.b:  > {"c":1}`},
		{`{"a": "---"}`, `{"a": {"b": 1}}`, `a.b:  > 1`},
		{`{"a": ["x"]}`, `{"a": ["x", "y"]}`, `a: ["x"] > ["x","y"]`},
		{`{"a": [{"variable": "v", "max": 1}]}`, `{"a": [{"variable": "v", "max": 2}]}`, `a.v.max: 1 > 2`},
		{`{"password": "FAKE-OLD"}`, `{"password": "FAKE-NEW"}`, "password: MASK > MASK (a new value)"},
	} {
		var lines []string
		for _, change := range diff.Changes("", side(c.before), side(c.after)) {
			lines = append(lines, fmt.Sprintf("%s: %s > %s", change.Field, change.Old, change.New))
		}
		if got := strings.ReplaceAll(strings.Join(lines, "; "), scrub.Mask, "MASK"); got != c.want {
			t.Errorf("%s to %s:\n got %s\nwant %s", c.before, c.after, got, c.want)
		}
	}
}
