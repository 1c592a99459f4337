package diff_test

import (
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/internal/diff"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

func FuzzUnified(f *testing.F) {
	f.Add("a: 1\npassword: |\n  x\n", "a: 2\r\n  x")
	f.Add("-----BEGIN PRIVATE KEY-----\nAAAA\n", "@@ -1 +1 @@\n-a\n+b\n\\ No newline at end of file\n")
	const secret = "known-Zq7-value"
	rules, known := scrub.NewRules(nil, nil), []string{secret}
	f.Fuzz(func(t *testing.T, before, after string) {
		if hunks := (diff.File{Before: before, After: after}).Unified(rules, nil); (hunks == "") != (before == after) {
			t.Errorf("the diff is %q", hunks)
		}
		file := diff.File{Before: before, After: before + " " + secret + " " + after}
		for _, shown := range []string{file.Unified(rules, known), diff.Prepared(file.After, rules, known)} {
			if strings.Contains(shown, secret) {
				t.Errorf("the secret shows in %q", shown)
			}
		}
	})
}
