package scrub_test

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// builtIn is nil, which stands for the built-in rules.
var builtIn *scrub.Rules

// BenchmarkGrowth reports the time for 32 MiB over that for 4 MiB. Linear is 8.
func BenchmarkGrowth(b *testing.B) {
	repeat := func(unit string) func(int) string {
		return func(size int) string { return strings.Repeat(unit, size/len(unit)) }
	}
	text := func(unit string) func(int) string {
		return func(size int) string { return `{"content":` + scrub.Quote(repeat(unit)(size)) + "}" }
	}
	items := func(unit string) func(int) string {
		return func(size int) string { return "[" + repeat(unit+",")(size) + "0]" }
	}
	for _, c := range []struct {
		name  string
		input func(size int) string
		known int // values for each MiB
	}{
		{"rows", items(`{"id":1,"name":"web01","enabled":true,"variables":"port: 80\npassword: hunter2"}`), 0},
		{"log", text("\x1b[0;32mok: [web01] => {\"msg\": \"all is well\"}\x1b[0m\r\n"), 0},
		{"deep nesting", items(strings.Repeat(`{"a":`, 5000) + "1" + strings.Repeat("}", 5000)), 0},
		{"unclosed nesting", repeat(`{"token":[`), 0},
		{"one line of names", text("token:key:auth:"), 0},
		{"one line of secrets", text("token=a "), 0},
		{"one line of URLs", text("a://b:c"), 0},
		{"unclosed openings", text("\x1b]-----BEGIN PRIVATE KEY----- (<token> : &a "), 0},
		{"quotes in a list", func(size int) string { return "token: [" + repeat(`"`)(size) }, 0},
		{"one line of commands", text("mysql curl aws docker login echo a | password for "), 0},
		{"unclosed quotes", text("token: 'a\npassword: \"a\n"), 0},
		{"one line of logins", text("a:b@é<token "), 0},
		{"nested places and aliases", text("inputs: &a {password: *a, "), 0},
		{"siblings", text("value: a\nkind: Secret\ndata:\n  name: token\nname: x\n"), 0},
		{"many known values", text("aaaaaaaaaaaaaaaa1 "), 1000},
	} {
		b.Run(c.name, func(b *testing.B) {
			took := func(mib int) float64 {
				data, known := []byte(c.input(mib<<20)), make([]string, c.known*mib)
				for i := range known {
					known[i] = fmt.Sprint("aaaaaaaaaaaaaaaa", 100000+i)
				}
				runtime.GC()
				start := time.Now()
				fit.JSON(builtIn.JSON(data, known...), 40000)
				return time.Since(start).Seconds()
			}
			var small, large float64
			for b.Loop() {
				small, large = small+took(4), large+took(32)
			}
			b.ReportMetric(large/small, "growth")
		})
	}
}

// BenchmarkReply reports the time to scrub a 7 kB reply over the time to decode it.
func BenchmarkReply(b *testing.B) {
	row := `{"id":12,"name":"Deploy shop","url":"/api/v2/jobs/12/","finished":"2026-01-02T03:04:05.678Z","failed":false,"extra_vars":"release: 1.4.2"},`
	data := []byte(`{"results":[` + strings.Repeat(row, 50) + `{"password":"x"}]}`)
	var scrubbing, decoding time.Duration
	for b.Loop() {
		start := time.Now()
		builtIn.JSON(data, "the-token-of-this-call")
		scrubbing += time.Since(start)
		start = time.Now()
		if err := json.Unmarshal(data, new(any)); err != nil {
			b.Fatal(err)
		}
		decoding += time.Since(start)
	}
	b.ReportMetric(float64(scrubbing)/float64(decoding), "x-decode")
}
