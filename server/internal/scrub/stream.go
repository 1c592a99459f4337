package scrub

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"
)

const (
	streamBlock = 256 << 10
	// streamOverlap is scrubbed again with the next block, so that a secret is
	// seen together with its name.
	streamOverlap = 16 << 10
)

// Stream scrubs a log of any size in bounded memory, and hands it to emit in
// pieces. Lines keep their numbers.
func (r *Rules) Stream(log io.Reader, known []string, emit func(piece string)) error {
	sc := r.New(known...)
	sc.keepLines = true
	var raw bytes.Buffer
	overlap := ""
	for {
		_, err := io.CopyN(&raw, log, streamBlock)
		if errors.Is(err, io.EOF) {
			emit(sc.block(overlap + raw.String()))
			return nil
		}
		if err != nil {
			return err
		}
		block := raw.String()
		text := sc.block(overlap + string(raw.Next(beforeOpenKey(block, boundary(block)))))
		cut := boundary(text[:max(len(text)-streamOverlap, 0)])
		emit(text[:cut])
		overlap = text[cut:]
	}
}

// block is Text for a part of a log. After a mask, Text reads everything again, in case
// the mask changes how the rest reads. Most of a log is far from any mask, so this reads
// it all again only if the lines around the masks give a reason to.
func (sc *Scrubber) block(s string) string {
	s = Clean(s)
	edits := sc.edits(s, open, 0)
	masked, sample := apply(s, edits), editedLines(s, edits)
	if apply(sample, sc.edits(sample, open, 0)) == sample {
		return masked
	}
	return sc.Text(masked)
}

// editedLines gives each line that edits change, as changed, and the line after it.
func editedLines(s string, edits []edit) string {
	const separator = "\n.\n" // it ends any indented block
	t := scanner{s: s}
	var lines strings.Builder
	written, end := 0, -1
	for _, e := range edits {
		if e.start > end {
			lines.WriteString(s[written:max(end, 0)] + separator)
			written = strings.LastIndexByte(s[:e.start], '\n') + 1
		}
		lines.WriteString(s[written:e.start] + e.with)
		written = e.end
		if written >= end {
			end = t.until(t.until(written, "\n")+1, "\n")
		}
	}
	return lines.String() + s[written:max(end, 0)]
}

// boundary is a place near the end of s to part it: after a line if possible,
// else after a word.
func boundary(s string) int {
	from := max(len(s)-streamBlock/4, 0)
	for _, separator := range []string{"\n", " ", ","} {
		if i := strings.LastIndex(s[from:], separator); i >= 0 {
			return from + i + 1
		}
	}
	for from > 0 && !utf8.RuneStart(s[from]) {
		from--
	}
	return from
}
