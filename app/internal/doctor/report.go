package doctor

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// report prints each finding as it is made, since some checks wait for the network.
type report struct {
	out    io.Writer
	failed bool
}

func (r *report) ok(topic, finding string)        { r.line("ok", topic, finding, "") }
func (r *report) skip(topic, finding string)      { r.line("-", topic, finding, "") }
func (r *report) warn(topic, finding, fix string) { r.line("warn", topic, finding, fix) }

func (r *report) fail(topic, finding, fix string) {
	r.failed = true
	r.line("FAIL", topic, finding, fix)
}

func (r *report) line(mark, topic, finding, fix string) {
	fmt.Fprintf(r.out, "%-4s  %-15s %s\n", mark, topic, Plain(finding))
	if fix != "" {
		fmt.Fprintf(r.out, "%22s%s\n", "Fix: ", Plain(fix))
	}
}

// Plain keeps text from a server or a file from steering the terminal.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text)
}
