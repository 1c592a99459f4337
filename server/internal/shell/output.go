package shell

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// The room for both streams together, in characters of JSON.
const (
	maxResult  = 40_000
	maxFailure = 39_000 // the rest is for the words around them
	maxSoFar   = 10_000 // it is sent again with each wait
)

// output is what a command prints.
type output struct {
	stdout, stderr capture
	rules          *scrub.Rules
	secrets        []string
}

// printed is the result of a command that succeeded.
type printed struct {
	Stdout string `json:"value"`
	Stderr string `json:"stderr,omitempty"`

	unfinished bool // a stream's end is left out
}

// fitted gives as much of both ends of each stream as fits. A short one leaves its room to the other.
func (o *output) fitted(room int, whole bool) (p printed) {
	stdout := o.stdout.scrubbed(o.scrubShowingReturns, whole)
	stderr := o.stderr.scrubbed(o.scrubShowingReturns, whole)
	longest := max(len(stdout.head), len(stdout.tail), len(stderr.head), len(stderr.tail))
	fit.Scale(min(room/2, longest), room, func(keep int) int {
		p = printed{Stdout: stdout.ends(keep), Stderr: stderr.ends(keep)}
		return utf8.RuneCount(scrub.Marshal(p))
	})
	p.unfinished = stdout.unfinished || stderr.unfinished
	return p
}

// ends joins at most keep characters of each end.
func (s stream) ends(keep int) string {
	var note string
	if s.gap || len(s.tail) > keep {
		note = fmt.Sprintf("\n[... the middle of %d bytes of output is left out ...]\n", s.total)
	}
	return string(fit.Items(s.head, keep, fit.Head)) + note + string(fit.Items(s.tail, keep, fit.Tail))
}

func (o *output) result() []byte { return scrub.Marshal(o.fitted(maxResult, true)) }

// ofFailure gives each stream that is not empty, under its name. The output of a command that was cut off is not whole.
func (o *output) ofFailure(whole bool) string {
	p := o.fitted(maxFailure, whole)
	text := section("stderr", p.Stderr) + section("stdout", p.Stdout)
	if p.unfinished {
		text += "\n[... an unfinished line or key is left out ...]"
	}
	return text
}

func section(name, text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf("\n%s:\n%s", name, strings.TrimRight(text, "\n"))
}

// soFar has no member named value, so that no program takes it for the result.
func (o *output) soFar() []byte {
	p := o.fitted(maxSoFar, false)
	return scrub.Marshal(struct {
		Stdout string `json:"stdout"`
		Stderr string `json:"stderr,omitempty"`
	}{p.Stdout, p.Stderr})
}
