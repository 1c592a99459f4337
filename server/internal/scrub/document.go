package scrub

import (
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// parseDocument reads JSON or YAML as AAP does. It is nil for anything but an
// object or a list.
func parseDocument(text string) any {
	switch v, _ := vars.Parse(text); v.(type) {
	case map[string]any, []any:
		return v
	}
	return nil
}

// unmask replaces each mask in sent that follows the same word as one in the
// masked form of stored. Its caller checks the outcome.
func unmask(sent, stored string) string {
	const maxMisses = 100
	stored = Clean(stored)
	var out strings.Builder
	misses, previous := 0, 0
	for _, e := range New().edits(stored, open, 0) {
		from := e.start
		for from > previous && !wordByte[stored[from-1]] {
			from--
		}
		for from > previous && wordByte[stored[from-1]] {
			from--
		}
		lead := stored[from:e.start]
		if before, after, ok := strings.Cut(sent, lead+e.with); ok {
			out.WriteString(before + lead + stored[e.start:e.end])
			sent = after
		} else if misses++; misses == maxMisses {
			break
		}
		previous = e.end
	}
	return out.String() + sent
}

// rewrite writes want, the restored data, as JSON, which is YAML too. It refuses
// where that would drop a masked value that was in a comment.
func rewrite(field, sent string, want any) (any, error) {
	for line := range strings.Lines(sent) {
		if _, comment, ok := strings.Cut(" "+line, " #"); ok && strings.Contains(comment, Mask) && !isDocument(sent) {
			return nil, refusal(field, "has a mask in a comment that cannot be matched with the stored text")
		}
	}
	return string(Marshal(want)), nil
}
