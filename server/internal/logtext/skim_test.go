package logtext_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/aap-mcp/aap-mcp/server/internal/logtext"
)

// logOf is a text, and then an error if there is one. read counts the bytes that are taken of it.
func logOf(text string, failure error) (log logtext.Log, read *strings.Builder) {
	read = &strings.Builder{}
	return logtext.Log{Open: func(context.Context) (io.ReadCloser, error) {
		var body io.Reader = strings.NewReader(text)
		if failure != nil {
			body = io.MultiReader(body, iotest.ErrReader(failure))
		}
		return io.NopCloser(io.TeeReader(body, read)), nil
	}}, read
}

var (
	wideLine = strings.Repeat("x", 999) + "\n"
	longLog  = strings.Repeat(wideLine, 1500)
)

func TestTheTailOfALongLog(t *testing.T) {
	for name, c := range map[string]struct {
		end, want string
		downloads int
	}{
		"no last newline":        {"one\ntwo\nthree", "two\nthree\n", 1},
		"a secret's name before": {"token: |\n" + strings.Repeat("  FAKE\n", 5000) + "done\n", "\ndone\n", 1},
		"a secret past what is kept": {
			"token: |\n" + strings.Repeat("  FAKE"+wideLine, 1200) + "done\n", "\ndone\n", 2,
		},
		"a very long last line": {"password: " + strings.Repeat("FAKE", 1000) + "\n" + strings.Repeat(" ", 1<<20), "password: $masked$\n ", 2},
	} {
		text := longLog + c.end
		log, read := logOf(text, nil)
		e, err := log.Read(t.Context(), logtext.Query{Start: new(-2)})
		total := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
		if err != nil || !strings.HasPrefix(e.Content, c.want) || e.Total != total || e.Start != total-2 ||
			read.Len() != c.downloads*len(text) {
			t.Errorf("%s: %.200v, %v after %d bytes; want %d lines", name, e, err, read.Len(), total)
		}
	}
}

func TestARangeStopsTheDownload(t *testing.T) {
	log, read := logOf("name: db_password\nvalue: FAKE-value\n"+longLog, nil)
	e, err := log.Read(t.Context(), logtext.Query{End: new(2)})
	if err != nil || e.End != 2 || strings.Contains(e.Content, "FAKE") || !e.Unread || read.Len() > len(longLog)*3/4 {
		t.Errorf("%+v, %v after %d bytes", e, err, read.Len())
	}

	log, _ = logOf(longLog[:100*len(wideLine)]+"last", nil)
	if e, err = log.Read(t.Context(), logtext.Query{End: new(2)}); err != nil || e.Unread || e.Total != 101 {
		t.Errorf("a short log gave %d lines, %v", e.Total, err)
	}
}

func TestALogThatBreaksOff(t *testing.T) {
	log, _ := logOf(longLog[:100*len(wideLine)], errors.New("reset"))
	if e, err := log.Read(t.Context(), logtext.Query{End: new(10)}); err != nil || e.End != 10 || !e.Unread {
		t.Errorf("a range before the break ends at %d, %v", e.End, err)
	}
	for _, q := range []logtext.Query{{}, {Start: new(99), End: new(200)}} {
		if _, err := log.Read(t.Context(), q); err == nil || !strings.Contains(err.Error(), "broke off") {
			t.Errorf("%+v gave %v", q, err)
		}
	}
}

// FuzzSkim holds a tail and a range against a reading of the whole log.
func FuzzSkim(f *testing.F) {
	f.Add("one\r\ntoken: |\n  FAKE\n\n\x1b[31mlast", uint8(1), uint8(2))
	f.Add("-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\ndone\n", uint8(2), uint8(1))
	f.Fuzz(func(t *testing.T, text string, start, count uint8) {
		if len(text) > 1000 || count == 0 {
			return // a longer line may be cut to fit
		}
		log, _ := logOf(text, nil)
		var lines []string
		if err := log.Each(t.Context(), "", func(l logtext.Line) { lines = append(lines, l.Text+"\n") }); err != nil {
			t.Fatal(err)
		}
		from, n := int(start), int(count)
		for query, want := range map[logtext.Query][]string{
			{Start: new(-n)}:                   lines[max(0, len(lines)-n):],
			{Start: &from, End: new(from + n)}: lines[min(from, len(lines)):min(from+n, len(lines))],
		} {
			if e, err := log.Read(t.Context(), query); err != nil || e.Content != strings.Join(want, "") {
				t.Errorf("from line %d: got %+v, %v; want %q", *query.Start, e, err, want)
			}
		}
	})
}
