package edits

import (
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

func TestField(t *testing.T) {
	script := "script: |\n" + strings.Repeat("  echo the same line\n", 20)
	for _, c := range []struct{ before, after, want string }{
		{"a: 1 # old", "# new\n{a: 1}", `null`},
		{"", "a: {b: 1}", `[{"field":"a.b","new":"1"}]`},
		{"l: [a, b, c, d]", "l: [a, b, x, c, d]", `[{"field":"l.2","new":"x"}]`},
		{"l: [{n: a}, {n: b, shell: sh}]", "l: [{n: a}, {n: b, shell: zsh}]",
			`[{"field":"l.1.shell","old":"sh","new":"zsh"}]`},
		{script + "  exit 0\n", script + "  exit 1\n", `[{"field":"script.20","old":"exit 0","new":"exit 1"}]`},
		{"tokens: {a: [hunter-1]}", "tokens: {a: [hunter-2]}",
			`[{"field":"tokens.a.0","old":"$masked$","new":"$masked$ (a new value)"}]`},
		{"env: [{name: DB_PASSWORD, value: hunter-1}]", "env: [{name: DB_PASSWORD, value: hunter-2}]",
			`[{"field":"env.0.value","old":"$masked$","new":"$masked$ (a new value)"}]`},
		{"password: hunter-1", "note: hunter-1", `[{"field":"note","new":"$masked$"},{"field":"password","old":"$masked$"}]`},
		{"", "password: hunter-1\nx: [", `[{"field":"(text)","new":"password: $masked$\nx: ["}]`},
	} {
		if got := string(scrub.Marshal(Field(nil, "variables", c.before, c.after))); got != c.want {
			t.Errorf("%q to %q\n got %s\nwant %s", c.before, c.after, got, c.want)
		}
	}
}
