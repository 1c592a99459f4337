// Package logtext reads any service's log, scrubbed and in bounded memory,
// and picks the lines that say what went wrong.
package logtext

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

const (
	// lineEnd is how much is kept of each end of a very long line.
	lineEnd = 16 << 10
	// aroundMatch is how much of a long line is shown on each side of a match.
	aroundMatch = 300
)

// Log is a text that can be read as a stream.
type Log struct {
	// Open gives the whole log, since a part could begin between a secret and the name that marks it.
	Open func(context.Context) (io.ReadCloser, error)
	// Known are secret values that it may repeat. The rules for masking come with the context.
	Known []string
	// First is the number of the first line that Open gives, for a log too long to read from its start.
	// It must lie well before any line that is shown.
	First int
	// CountsAll has a range read on to the end of the log, however far that is, so that its Total is exact.
	CountsAll bool
}

// Line is one scrubbed line. Lines count from 0.
type Line struct {
	Number int
	Text   string // a very long line has lost its middle
	Match  string // the text around the first match, if there is one
	Masked bool   // holds a mask; set only in a search
}

// Each visits every line, and looks in it for search, whatever its case.
func (l Log) Each(ctx context.Context, search string, visit func(Line)) error {
	body, err := l.Open(ctx)
	if err != nil {
		return err
	}
	defer body.Close()
	lines := splitter{Line: Line{Number: l.First}, search: strings.ToLower(search), visit: visit}
	if err := scrub.RulesOf(ctx).Stream(body, l.Known, lines.write); err != nil {
		return brokeOff(lines.Number, err)
	}
	if lines.Text != "" {
		lines.end()
	}
	return nil
}

func brokeOff(lines int, err error) error {
	return fmt.Errorf("the output broke off after %d lines; "+
		"try again, or raise request_timeout for a very long one: %w", lines, err)
}

// splitter makes lines of pieces.
type splitter struct {
	Line
	search  string
	visit   func(Line)
	head    string // the start of a line whose middle is being dropped
	dropped int
}

func (s *splitter) write(piece string) {
	for {
		text, rest, ended := strings.Cut(piece, "\n")
		s.add(text)
		if !ended {
			return
		}
		s.end()
		piece = rest
	}
}

func (s *splitter) add(text string) {
	s.Text += text
	s.Masked = s.Masked || s.search != "" && strings.Contains(text, scrub.Mask)
	if s.search != "" && s.Match == "" {
		lower := strings.ToLower(s.Text)
		if i := strings.Index(lower, s.search); i >= 0 {
			shown := s.Text
			if len(lower) != len(shown) { // a few letters change length with their case
				shown = lower
			}
			from, to := max(i-aroundMatch, 0), min(i+len(s.search)+aroundMatch, len(shown))
			s.Match = strings.Clone(strings.ToValidUTF8(shown[from:to], ""))
		}
	}
	if len(s.Text) > 2*lineEnd {
		if s.head == "" {
			s.head, s.Text = strings.Clone(s.Text[:lineEnd]), s.Text[lineEnd:]
		}
		s.dropped += len(s.Text) - lineEnd
		s.Text = s.Text[len(s.Text)-lineEnd:]
	}
}

func (s *splitter) end() {
	if s.head != "" {
		s.Text = strings.ToValidUTF8(fmt.Sprintf("%s[... %d bytes left out ...]%s", s.head, s.dropped, s.Text), "")
	}
	s.visit(s.Line)
	s.Line, s.head, s.dropped = Line{Number: s.Number + 1}, "", 0
}
