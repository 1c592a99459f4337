package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// contextLines are shown on each side of a change.
const contextLines = 3

// File is a text before and after a change.
type File struct {
	Before, After string
	Secret        bool // all of it is, such as a file of keys
}

func splitLines(text string) []string { return slices.Collect(strings.Lines(text)) }

// ChangedLines gives the lines that go and come, each after its sign. They are not scrubbed.
func (f File) ChangedLines() string {
	before, after := splitLines(f.Before), splitLines(f.After)
	var out strings.Builder
	for _, edit := range lcs.DiffLines(before, after) {
		writeLines(&out, "-", before[edit.Start:edit.End])
		writeLines(&out, "+", after[edit.ReplStart:edit.ReplEnd])
	}
	return out.String()
}

// Unified gives the hunks of a unified diff. The real lines are compared, and those of the
// files scrubbed whole are shown, since a hunk may part a secret from what marks it.
func (f File) Unified(rules *scrub.Rules, known []string) string {
	known = slices.Concat(known, rules.Secrets(scrub.Marshal([]string{f.Before, f.After})))
	before := f.shownLines(f.Before, rules, known)
	after := f.shownLines(f.After, rules, known)
	edits := lcs.DiffLines(splitLines(f.Before), splitLines(f.After))

	var out strings.Builder
	for len(edits) > 0 {
		n := 1
		for n < len(edits) && edits[n].Start-edits[n-1].End <= 2*contextLines {
			n++
		}
		writeHunk(&out, edits[:n], before, after)
		edits = edits[n:]
	}
	return steady(out.String(), rules)
}

// steady masks each line that would make a later scrub swallow the lines after it, with their signs.
// The first line of a private key does that, and the key would then seem not to have changed.
func steady(hunks string, rules *scrub.Rules) string {
	const maxMasked = 50
	lines := splitLines(hunks)
	for range maxMasked {
		again := splitLines(rules.Text(strings.Join(lines, "")))
		if len(again) >= len(lines) {
			break
		}
		at := 0
		for at < len(again) && again[at] == lines[at] {
			at++
		}
		// The cause is the last line before that with text of its own.
		for at--; at >= 0 && strings.TrimSpace(lines[at][1:]) == scrub.Mask; {
			at--
		}
		if at < 0 {
			break
		}
		lines[at] = lines[at][:1] + scrub.Mask + "\n"
	}
	return strings.Join(lines, "")
}

func writeHunk(out *strings.Builder, edits []lcs.Diff, before, after []string) {
	first, last := edits[0], edits[len(edits)-1]
	lead := min(contextLines, first.Start)
	trail := min(contextLines, len(before)-last.End)
	fmt.Fprintf(out, "@@ -%s +%s @@\n",
		span(first.Start-lead, last.End+trail), span(first.ReplStart-lead, last.ReplEnd+trail))

	// A line that stays may be a secret on one side only, as when the line that names it goes.
	writeKept := func(from, to, fromAfter int) {
		for i, line := range before[from:to] {
			if other := after[fromAfter+i]; strings.Count(other, scrub.Mask) > strings.Count(line, scrub.Mask) {
				line = other
			}
			writeLines(out, " ", []string{line})
		}
	}
	at, atAfter := first.Start-lead, first.ReplStart-lead
	for _, edit := range edits {
		writeKept(at, edit.Start, atAfter)
		writeLines(out, "-", before[edit.Start:edit.End])
		writeLines(out, "+", after[edit.ReplStart:edit.ReplEnd])
		at, atAfter = edit.End, edit.ReplEnd
	}
	writeKept(at, at+trail, atAfter)
}

func span(from, to int) string {
	if from == to {
		return fmt.Sprintf("%d,0", from)
	}
	return fmt.Sprintf("%d,%d", from+1, to-from)
}

func writeLines(out *strings.Builder, sign string, lines []string) {
	for _, line := range lines {
		out.WriteString(sign + line)
		if !strings.HasSuffix(line, "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}

// shownLines gives each line of a text as it may be shown.
func (f File) shownLines(text string, rules *scrub.Rules, known []string) []string {
	var scrubbed strings.Builder
	// Reading from a string cannot fail.
	_ = rules.Stream(strings.NewReader(text), known, func(piece string) { scrubbed.WriteString(piece) })
	shown := strings.Split(scrubbed.String(), "\n")
	aligned := len(shown) == strings.Count(text, "\n")+1

	lines := splitLines(text)
	for i, line := range lines {
		content := strings.TrimRight(line, "\r\n")
		// A carriage return is shown, or a change of line ends would look like none.
		end := strings.ReplaceAll(line[len(content):], "\r", "^M")
		switch {
		case strings.TrimSpace(content) == "":
			lines[i] = scrub.Clean(content) + end
		case f.Secret || !aligned || strings.TrimSpace(shown[i]) == "": // the later lines of a long secret are left empty
			lines[i] = scrub.Mask + end
		default:
			lines[i] = shown[i] + end
		}
	}
	return lines
}

// Prepared scrubs a diff that another program made.
// The signs are set aside meanwhile, since they would hide its layout.
func Prepared(text string, rules *scrub.Rules, known []string) string {
	lines := splitLines(text)
	signs := make([]string, len(lines))
	for i, line := range lines {
		if strings.ContainsAny(line[:1], "+- ") && !strings.HasPrefix(line, "-----BEGIN") {
			signs[i] = line[:1]
			lines[i] = line[1:]
		}
	}
	var out strings.Builder
	for i, line := range (File{}).shownLines(strings.Join(lines, ""), rules, known) {
		out.WriteString(signs[i] + line)
	}
	return steady(out.String(), rules)
}
