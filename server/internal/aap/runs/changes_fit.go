package runs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// changesLimit is in bytes. It leaves a little of 8,000 for the name of the instance.
const changesLimit = 7850

// changeDetail is how much of each part an answer keeps.
type changeDetail struct {
	diff     int // bytes of one diff
	hosts    int // names in a list
	mentions int // unchecked tasks, handlers and notes
}

var changeDetails = []changeDetail{
	{6500, 20, 40}, {5000, 10, 30}, {3000, 10, 30}, {1600, 5, 20}, {900, 3, 15}, {500, 3, 10}, {300, 2, 8},
}

// json writes the report within its limit. Long diffs are cut before any change is left out.
func (rep *ChangeReport) json(rules *scrub.Rules) []byte {
	var data []byte
	fits := func(level changeDetail, changes int) bool {
		data = scrub.Marshal(rep.trimmed(level, changes))
		if len(data) <= changesLimit {
			data = rules.JSON(data) // the guard will do so too, and a mask may be longer than what it hides
		}
		return len(data) <= changesLimit
	}
	for _, level := range changeDetails {
		if fits(level, len(rep.Changes)) {
			return data
		}
	}
	least := changeDetails[len(changeDetails)-1]
	for changes := len(rep.Changes) - 1; changes > 0; changes-- {
		if fits(least, changes) {
			return data
		}
	}
	if fits(changeDetail{diff: 200, hosts: 1, mentions: 1}, 1) {
		return data
	}
	return fit.JSON(data, changesLimit/4) // a character is at most four bytes
}

func (rep *ChangeReport) trimmed(level changeDetail, changes int) ChangeReport {
	short := *rep
	short.Changes = slices.Clone(fit.Items(rep.Changes, changes, fit.Head))
	skip, from := rep.selection.Skip, rep.selection.FromLine
	for i := range short.Changes {
		change := &short.Changes[i]
		change.Hosts = fit.Items(change.Hosts, level.hosts, fit.Head)
		change.Detail = fit.Phrase(change.Detail, level.diff)
		var next, left int
		change.Diff, next, left = linesFrom(change.Diff, from, level.diff)
		if left > 0 {
			change.DiffRest = fmt.Sprintf("%s more: call again with skip=%d and from_line=%d",
				headline.Count(left, "line"), skip+i, next)
		}
	}
	trim := func(all []Mention) []Mention {
		kept := slices.Clone(fit.Items(all, level.mentions, fit.Head))
		for i := range kept {
			kept[i].Hosts = fit.Items(kept[i].Hosts, min(level.hosts, 5), fit.Head)
		}
		return kept
	}
	short.Unchecked = trim(rep.Unchecked)
	short.Handlers = trim(rep.Handlers)
	short.Notes = fit.Items(rep.Notes, level.mentions, fit.Head)

	const narrower = "Give task or host to see only that task's or that host's."
	isCut := func(c Change) bool { return len(c.Hosts) < c.HostCount || c.DiffRest != "" }
	switch next := skip + len(short.Changes); {
	case next < rep.ChangeCount:
		short.More = fmt.Sprintf("%s more: call again with skip=%d. %s",
			headline.Count(rep.ChangeCount-next, "change"), next, narrower)
	case slices.ContainsFunc(short.Changes, isCut),
		len(short.Unchecked) < len(rep.Unchecked), len(short.Handlers) < len(rep.Handlers):
		short.More = "Some lists or diffs are cut. " + narrower
	}
	return short
}

// linesFrom gives whole lines of a text within a size, one at least, and says where the rest begins.
func linesFrom(text string, from, size int) (part string, next, left int) {
	lines := slices.Collect(strings.Lines(text))
	var out strings.Builder
	for next = min(from, len(lines)); next < len(lines); next++ {
		line := fit.Phrase(lines[next], min(size, 1000))
		if out.Len() > 0 && out.Len()+len(line) > size {
			break
		}
		out.WriteString(line)
	}
	return out.String(), next, len(lines) - next
}

// Text is the report for a person to read, with each diff cut to a few screens.
func (rep *ChangeReport) Text() string {
	blocks := []string{rep.Summary}
	for _, change := range rep.Changes {
		blocks = append(blocks, change.text())
	}
	if left := rep.ChangeCount - len(rep.Changes); left > 0 {
		blocks = append(blocks, fmt.Sprintf("%s more are not shown.", headline.Count(left, "change")))
	}
	for _, task := range rep.Unchecked {
		blocks = append(blocks, fmt.Sprintf("Not checked: %s%s (%s)", task.Task, onHosts(task.Hosts), task.Why))
	}
	for _, handler := range rep.Handlers {
		blocks = append(blocks, "Handler: "+handler.Task+onHosts(handler.Hosts))
	}
	return strings.Join(append(blocks, rep.Notes...), "\n\n")
}

func (c Change) text() string {
	lines := []string{c.Task + onHosts(c.Hosts), c.Path, c.Item, c.Detail}
	if c.Varies != "" {
		lines = append(lines, "It varies "+c.Varies+".")
	}
	if c.ReallyRan {
		lines = append(lines, "This really ran, although in a dry run.")
	}
	if c.NoDiff != "" {
		lines = append(lines, "No diff: "+c.NoDiff+".")
	}
	hunks, _, left := linesFrom(c.Diff, 0, 6000)
	lines = append(lines, strings.TrimSuffix(hunks, "\n"))
	if left > 0 {
		lines = append(lines, fmt.Sprintf("(%s more)", headline.Count(left, "line")))
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

func onHosts(hosts []string) string {
	const named = 5
	if len(hosts) == 0 {
		return ""
	}
	text := ", on " + scrub.Clean(strings.Join(fit.Items(hosts, named, fit.Head), ", "))
	if len(hosts) > named {
		text += fmt.Sprintf(" and %d more", len(hosts)-named)
	}
	return text
}
