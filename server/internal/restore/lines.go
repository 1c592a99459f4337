package restore

import (
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// restoreLines gives each line that sent repeats from a read its stored bytes.
// Lines that look alike but differ are told apart by their order, or with inOrder
// false are left as they were sent.
func (e *editor) restoreLines(sent string, old original, inOrder bool) string {
	stored, _ := old.stored.(string)
	shown, _ := old.shown.(string)
	if stored == shown {
		return sent
	}
	stored, marked := strings.CutPrefix(stored, vars.ByteOrderMark)
	storedLines, shownLines := e.rules.Lines(stored), strings.Split(shown, "\n")
	sentLines := strings.Split(strings.ReplaceAll(sent, "\r\n", "\n"), "\n")
	isEdit := strings.Contains(sent, scrub.Mask) || sharesLine(sentLines, shownLines)
	if len(storedLines) != len(shownLines) || !isEdit {
		return sent
	}

	sources := matchLines(sentLines, shownLines, storedLines, inOrder)
	storedStarts := matchStarts(shownLines, storedLines)
	sentCRLF, lastStored := strings.Contains(sent, "\r\n"), len(storedLines)-1
	var text strings.Builder
	if marked && !strings.HasPrefix(sent, vars.ByteOrderMark) {
		text.WriteString(vars.ByteOrderMark)
	}
	for i, line := range sentLines {
		source, repeated := sources[i]
		if repeated {
			line = storedLines[source]
		} else if start, end := splitAfterMasks(line); storedStarts[start] != "" {
			line = storedStarts[start] + end
		}
		// A new line, or one that had no end, ends as the stored one in its place does.
		if !repeated || source == lastStored {
			source = max(min(i, lastStored-1), 0)
		}
		switch {
		case i == len(sentLines)-1 && line == storedLines[lastStored]:
			text.WriteString(line)
		case i == len(sentLines)-1:
			text.WriteString(strings.TrimSuffix(line, "\r"))
		case sentCRLF || strings.HasSuffix(storedLines[source], "\r"):
			text.WriteString(strings.TrimSuffix(line, "\r") + "\r\n")
		default:
			text.WriteString(line + "\n")
		}
	}
	// A line may have lost the neighbour that marks it as a secret.
	if e.rules.Text(text.String()) != e.rules.Text(sent) {
		return sent
	}
	return text.String()
}

// sharesLine tells an edit of a text from a new text.
func sharesLine(a, b []string) bool {
	sorted := slices.Sorted(slices.Values(b))
	return slices.ContainsFunc(a, func(line string) bool {
		_, found := slices.BinarySearch(sorted, line)
		return found && line != ""
	})
}

// matchLines gives the index of the stored line that each sent line repeats, where that is known.
func matchLines(sent, shown, stored []string, inOrder bool) map[int]int {
	places, differ := map[string][]int{}, map[string]bool{}
	for i, line := range shown {
		places[line] = append(places[line], i)
		differ[line] = differ[line] || stored[i] != stored[places[line][0]]
	}
	uses := map[string]int{}
	for _, line := range sent {
		uses[line]++
	}

	head, tail := commonEnds(sent, shown)
	sources, seen := map[int]int{}, map[string]int{}
	for i, line := range sent {
		switch {
		case len(places[line]) == 0:
		case !differ[line]:
			sources[i] = places[line][0]
		case !inOrder:
		case uses[line] != len(places[line]) && strings.Contains(line, scrub.Mask) && isComment(line):
			// No data tells which of the commented secrets was removed.
		case i < head:
			sources[i] = i
		case len(sent)-i <= tail:
			sources[i] = len(stored) - (len(sent) - i)
		case uses[line] == len(places[line]):
			sources[i] = places[line][seen[line]]
		}
		seen[line]++
	}
	return sources
}

func isComment(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "#") }

// splitAfterMasks parts a line after its last mask. With no mask, start is empty.
func splitAfterMasks(line string) (start, end string) {
	i := strings.LastIndex(line, scrub.Mask)
	if i < 0 {
		return "", line
	}
	return line[:i+len(scrub.Mask)], line[i+len(scrub.Mask):]
}

// matchStarts gives the stored text behind each start of a line that is shown just
// once, for an edit that changes only what follows a mask, such as its comment.
func matchStarts(shown, stored []string) map[string]string {
	starts := map[string]string{}
	for i, line := range shown {
		start, end := splitAfterMasks(line)
		storedStart, sameEnd := strings.CutSuffix(strings.TrimSuffix(stored[i], "\r"), end)
		if _, repeated := starts[start]; repeated || !sameEnd || start == "" {
			storedStart = ""
		}
		starts[start] = storedStart
	}
	return starts
}

// commonEnds counts the lines that a and b share at the start, and after those at the end.
func commonEnds(a, b []string) (head, tail int) {
	shorter := min(len(a), len(b))
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}
