package shape

import (
	"fmt"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/edits"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// These are the most bytes of one document's diff, in a row and in an entry's detail.
const (
	rowDiffSize    = 700
	detailDiffSize = 8000
)

// withDiffs gives an activity entry in which each edited document, such as a group's
// variables, is what changed in it rather than its old and new text.
func withDiffs(rules *scrub.Rules, fields object, size int) object {
	if fields.get("type").Str != "activity_stream" || fields.get("operation").Str != "update" {
		return fields
	}
	changes := members(fields.get("changes"))
	for i, m := range changes {
		if !edits.IsDocument(m.name) {
			continue
		}
		if pair, _ := vars.Decode(m.raw).([]any); len(pair) == 2 {
			changes[i].raw = documentDiff(rules, m.name, pair[0], pair[1], size)
		}
	}
	out := slices.Clone(fields)
	for i, m := range out {
		if m.name == "changes" && len(changes) > 0 {
			out[i].raw = changes.raw()
		}
	}
	return out
}

func documentDiff(rules *scrub.Rules, field string, before, after any, size int) (raw string) {
	all := edits.Field(rules, field, before, after)
	if len(all) == 0 {
		return `"No value differs: the edit was to comments, order or layout."`
	}
	fit.Tighten(size/20, func(n int) bool {
		var items []string
		for _, change := range edits.Cut(all, n, max(size/8, 8*n)) {
			items = append(items, string(scrub.Marshal(change)))
		}
		if more := len(all) - len(items); more > 0 {
			items = append(items, fmt.Sprintf(`"and %d more; select changes for the whole texts"`, more))
		}
		raw = list(items)
		return len(raw) <= size
	})
	return raw
}
