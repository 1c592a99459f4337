package shell

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

const (
	maxResult = 40_000 // characters of JSON
	maxEnding = 3_000  // characters of each stream, in an error
	// keptBytes of each end are enough for half a result in any script, plus the margin.
	keptBytes = 112 << 10
	// margin characters are dropped beside the gap after scrubbing: a secret that the gap
	// cut in two is no longer known for one.
	margin = 8 << 10
)

// capture keeps the start and the end of a stream of any length.
type capture struct {
	head, tail []byte
	total      int64
	rules      *scrub.Rules
}

func (c *capture) Write(p []byte) (int, error) {
	c.total += int64(len(p))
	n := min(len(p), keptBytes-len(c.head))
	c.head = append(c.head, p[:n]...)
	c.tail = append(c.tail, p[n:]...)
	if len(c.tail) > 2*keptBytes {
		c.tail = c.tail[:copy(c.tail, c.tail[len(c.tail)-keptBytes:])]
	}
	return len(p), nil
}

// text returns the scrubbed stream. With a gap it comes as two parts.
func (c *capture) text(secrets []string) (head, tail []rune, gap bool) {
	scrubber := c.rules.New(secrets...)
	if c.total == int64(len(c.head)+len(c.tail)) {
		all := []rune(scrubber.Text(string(c.head) + string(c.tail)))
		return all[:len(all)/2], all[len(all)/2:], false
	}
	head, tail = []rune(scrubber.Text(string(c.head))), []rune(scrubber.Text(string(c.tail)))
	return head[:len(head)-min(margin, len(head)/2)], tail[min(margin, len(tail)/2):], true
}

// result returns {"value": ...}, with as much of both ends as fits.
func (c *capture) result(secrets []string) []byte {
	head, tail, gap := c.text(secrets)
	var data []byte
	fit.Scale(min(maxResult/2, max(len(head), len(tail))), maxResult, func(keep int) int {
		var note string
		if gap || len(tail) > keep {
			note = fmt.Sprintf("\n[... the middle of %d bytes of output is left out ...]\n", c.total)
		}
		text := string(fit.Items(head, keep, fit.Head)) + note + string(fit.Items(tail, keep, fit.Tail))
		data = scrub.Marshal(value[string]{text})
		return utf8.RuneCount(data)
	})
	return data
}

// ending returns the end of the stream under its name, or nothing for an empty one.
func (c *capture) ending(name string, secrets []string) string {
	head, end, gap := c.text(secrets)
	if !gap {
		end = append(head, end...)
	}
	if gap || len(end) > maxEnding {
		name, end = "the end of "+name, end[max(0, len(end)-maxEnding):]
	}
	if len(end) == 0 {
		return ""
	}
	return fmt.Sprintf("\n%s:\n%s", name, strings.TrimRight(string(end), "\n"))
}
