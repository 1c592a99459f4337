package skills

import (
	"encoding/json"
	"strings"
	"testing"
)

func FuzzFrontmatter(f *testing.F) {
	f.Add("---\nname: a\ndescription: b\n---\nSteps.\n")
	f.Add("---\r\nname: a\r\ndescription: >\r\n  b\r\nx: &x {1: [010, 0x1, 1e3, .inf, 2026-01-02, ~]}\r\ny: {<<: *x}\r\n...\r\n---")
	f.Fuzz(func(t *testing.T, text string) {
		whole, description, err := frontmatter("a", []byte(text))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "line ") {
				t.Errorf("the reason has no line: %v", err)
			}
			return
		}
		var fields map[string]any
		if err := json.Unmarshal(whole, &fields); err != nil || fields["name"] != "a" || fields["description"] != description {
			t.Errorf("%q became %s and %q: %v", text, whole, description, err)
		}
	})
}
