package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

const (
	// keptBytes of each end are enough for half a result in any script, plus the margin.
	keptBytes = 112 << 10
	// margin characters are dropped beside the gap after scrubbing: a secret that the gap
	// cut in two is no longer known for one.
	margin = 8 << 10
)

// capture keeps the start and the end of a stream of any length. It may be read while it is written.
type capture struct {
	mu         sync.Mutex
	head, tail []byte
	total      int64
}

func (c *capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.total += int64(len(p))
	n := min(len(p), keptBytes-len(c.head))
	c.head = append(c.head, p[:n]...)
	c.tail = append(c.tail, p[n:]...)
	if len(c.tail) > 2*keptBytes {
		c.tail = c.tail[:copy(c.tail, c.tail[len(c.tail)-keptBytes:])]
	}
	return len(p), nil
}

// stream is a scrubbed capture, in two parts.
type stream struct {
	head, tail []rune
	gap        bool // between the parts
	unfinished bool // its end is left out
	total      int64
}

// scrubbed gives what has been captured. Unless that is all of it, it leaves out what is unfinished.
func (c *capture) scrubbed(show func(text string) []rune, whole bool) stream {
	c.mu.Lock()
	s := stream{total: c.total, gap: c.total > int64(len(c.head)+len(c.tail))}
	start, end := string(c.head), string(c.tail)
	c.mu.Unlock()

	if !s.gap {
		end = start + end
	}
	if !whole {
		finished := scrub.Finished(end)
		s.unfinished = finished != end
		end = finished
	}
	last := show(end)
	if s.gap {
		first := show(start)
		s.head = first[:len(first)-min(margin, len(first)/2)]
		s.tail = last[min(margin, len(last)/2):]
	} else {
		s.head = last[:len(last)/2]
		s.tail = last[len(last)/2:]
	}
	return s
}

// shownReturn stands for a carriage return at the end of a line.
const shownReturn = "␍"

// endsInReturn allows for the colour codes that git puts around one.
var endsInReturn = regexp.MustCompile(`\r(\x1b\[[0-9;]*m)*$`)

// scrubShowingReturns marks the lines that end in CRLF, where others end in LF alone.
// Scrubbing drops the difference, which may be all that a diff is about.
func (o *output) scrubShowingReturns(text string) []rune {
	scrubbed := o.rules.Text(text, o.secrets...)
	if !strings.Contains(text, "\r") {
		return []rune(scrubbed)
	}
	raw := o.rules.Lines(text)
	lines := strings.Split(scrubbed, "\n")
	whole := raw[:len(raw)-1]
	mixed := slices.ContainsFunc(whole, func(line string) bool { return !endsInReturn.MatchString(line) })
	if !mixed || len(lines) != len(raw) { // one of o.secrets has taken lines with it
		return []rune(scrubbed)
	}
	for i, line := range whole {
		if endsInReturn.MatchString(line) {
			lines[i] += shownReturn
		}
	}
	return []rune(strings.Join(lines, "\n"))
}
