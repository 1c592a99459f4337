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
			emit(sc.Text(overlap + raw.String()))
			return nil
		}
		if err != nil {
			return err
		}
		block := raw.String()
		text := sc.Text(overlap + string(raw.Next(beforeOpenKey(block, boundary(block)))))
		cut := boundary(text[:max(len(text)-streamOverlap, 0)])
		emit(text[:cut])
		overlap = text[cut:]
	}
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
