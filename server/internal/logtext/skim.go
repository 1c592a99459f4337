package logtext

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"regexp"
	"time"
)

// Scrubbing is slow, so a tail or a range scrubs only what it shows, and a margin that may mark a secret in it.
const (
	keptEnd      = 1 << 20 // of a long log, for its tail
	marginBefore = 256 << 10
	marginAfter  = 16 << 10

	// Once a range is in hand, the log is read on this far and this long to count its lines.
	countingBytes = 256 << 10
	countingTime  = 500 * time.Millisecond
)

var (
	newline = []byte("\n")
	// unindented finds a line that cannot be within the indented value of a secret.
	unindented = regexp.MustCompile(`\n[^\s\x1b]`)
)

// tail gives the last lines.
func (l Log) tail(ctx context.Context, lines, width int) (Excerpt, error) {
	lastLinesOf := func(log Log) (Excerpt, error) {
		var w window
		total := log.First
		err := log.Each(ctx, "", func(line Line) {
			total++
			w.slide(line.Number, shorten(line.Text, width), lines)
		})
		return w.excerpt(total), err
	}
	end, firstSafe, err := l.end(ctx)
	if err != nil {
		return Excerpt{}, err
	}
	if e, err := lastLinesOf(end); e.Start >= firstSafe {
		return e, err
	}
	return lastLinesOf(l) // its last lines are very long
}

// end downloads the log and keeps its end. The lines before firstSafe are its margin, and must not be shown.
func (l Log) end(ctx context.Context) (end Log, firstSafe int, err error) {
	body, err := l.Open(ctx)
	if err != nil {
		return l, 0, err
	}
	defer body.Close()
	var kept bytes.Buffer
	whole := true
	for err == nil {
		_, err = io.CopyN(&kept, body, keptEnd/4)
		if surplus := kept.Len() - keptEnd; surplus > 0 {
			l.First += bytes.Count(kept.Next(surplus), newline)
			whole = false
		}
	}
	if !errors.Is(err, io.EOF) {
		return l, 0, brokeOff(l.First+bytes.Count(kept.Bytes(), newline), err)
	}
	if !whole {
		firstSafe = math.MaxInt
		if at := unindented.FindIndex(kept.Bytes()[:keptEnd-marginBefore]); at != nil {
			l.First += bytes.Count(kept.Next(at[0]+1), newline)
			firstSafe = l.First + bytes.Count(kept.Bytes()[:marginBefore], newline) + 1
		}
	}
	return l.from(&kept), firstSafe, nil
}

// from is the log with its text taken from a reader that is already open.
func (l Log) from(text io.Reader) Log {
	l.Open = func(context.Context) (io.ReadCloser, error) { return io.NopCloser(text), nil }
	return l
}

// between adds the lines from start to end to a window, until that is full.
func (l Log) between(ctx context.Context, w *window, start, end, width int) (Excerpt, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	body, err := l.Open(ctx)
	if err != nil {
		return Excerpt{}, err
	}
	defer body.Close()
	counted := &counter{text: body, lines: l.First}
	head := &opening{log: counted, lines: end}
	err = l.from(head).Each(ctx, "", func(line Line) {
		if line.Number < start || line.Number >= end || w.full {
			return
		}
		w.add(line.Number, shorten(line.Text, width))
		if w.full {
			head.lines = 0
		}
	})
	if err != nil {
		return Excerpt{}, err
	}

	further := int64(math.MaxInt64)
	if !l.CountsAll {
		further = countingBytes
		defer time.AfterFunc(countingTime, stop).Stop()
	}
	_, err = io.CopyN(io.Discard, counted, further)
	e := w.excerpt(counted.lines)
	e.Unread = !errors.Is(err, io.EOF)
	if counted.inLine {
		e.Total++
	}
	return e, nil
}

// counter counts the lines that are read through it.
type counter struct {
	text   io.Reader
	lines  int
	inLine bool // one more has begun
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.text.Read(p)
	if n > 0 {
		c.lines += bytes.Count(p[:n], newline)
		c.inLine = p[n-1] != '\n'
	}
	return n, err
}

// opening is the first lines of a log, and the margin after them.
type opening struct {
	log    *counter
	lines  int
	margin int // bytes of it read so far
}

func (o *opening) Read(p []byte) (int, error) {
	if o.margin >= marginAfter {
		return 0, io.EOF
	}
	inMargin := o.log.lines >= o.lines
	n, err := o.log.Read(p[:min(len(p), marginAfter/4)])
	if inMargin {
		o.margin += n
	}
	return n, err
}
