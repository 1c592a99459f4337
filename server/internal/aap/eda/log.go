package eda

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/logtext"
)

const (
	// pageRows is how many lines one request fetches.
	pageRows = 1000
	// defaultRows is the size of EDA's pages where a request gives none.
	defaultRows = 20
	// mostLines bounds one call. An activation runs for months, so its log has no end.
	mostLines = 50_000
	// margin is read on each side of the lines that are wanted, so that a secret is seen with the name that marks it.
	margin = 200
)

// IsLog reports the route of an activation instance's log.
func IsLog(route string) bool {
	return strings.HasPrefix(route, api.EDA) && strings.HasSuffix(route, "/logs/")
}

// WantsExcerpt reports a request for a log that is answered by ReadLog. One that only pages gets EDA's rows.
func WantsExcerpt(r api.Request) bool {
	picks := slices.ContainsFunc([]string{"search", "log", "tail", "start_line", "end_line", "context"}, r.Query.Has)
	_, err := strconv.Atoi(r.Query.Get("page"))
	pages := err == nil || r.Query.Has("page_size") && !r.Query.Has("page")
	return IsLog(r.Route) && (picks || !pages)
}

// ReadLog gives the tail of a log, a range, or the lines that match a search. It
// searches the masked text: EDA's own filter would confirm a guess at a secret.
func ReadLog(ctx context.Context, session *api.Session, r api.Request) (logtext.Excerpt, error) {
	q, err := logQuery(r.Query)
	if err != nil {
		return logtext.Excerpt{}, err
	}
	rd, err := logReader(ctx, session, r)
	if err != nil {
		return logtext.Excerpt{}, err
	}
	return rd.log(ctx, strings.TrimPrefix(r.Path, api.EDA), q)
}

// MaskedRows gives the text of each row on the page of a log that r asked for. It reads the rows
// around them too, since a secret may lie on another row, or page, than the name that marks it.
func MaskedRows(ctx context.Context, session *api.Session, r api.Request, rows int) ([]string, error) {
	rd, err := logReader(ctx, session, r)
	if err != nil {
		return nil, err
	}
	page, _ := strconv.Atoi(r.Query.Get("page"))
	size, _ := strconv.Atoi(r.Query.Get("page_size"))
	from := max(page-1, 0) * cmp.Or(size, defaultRows)
	texts := make([]string, rows)
	log := rd.around(strings.TrimPrefix(r.Path, api.EDA), from, from+rows)
	return texts, log.Each(ctx, "", func(line logtext.Line) {
		if row := line.Number - from; row >= 0 && row < rows {
			texts[row] = line.Text
		}
	})
}

func logReader(ctx context.Context, session *api.Session, r api.Request) (*reader, error) {
	rd := newReader(ctx, session)
	start, err := get[instance](ctx, rd, strings.TrimSuffix(strings.TrimPrefix(r.Path, api.EDA), "logs/"), nil)
	if hidden(err) {
		return nil, fmt.Errorf("%w. Give the id of an instance, not of its activation; "+
			"activations_instances_list has them", err)
	}
	if err == nil && start.Activation.Numeric() {
		_, err = rd.activation(ctx, start.Activation)
	}
	if err != nil && !hidden(err) {
		return nil, fmt.Errorf("a log is shown only with its activation's secrets masked: %w", err)
	}
	return rd, nil
}

// logQuery reads arguments whose types the schema has checked.
func logQuery(args url.Values) (logtext.Query, error) {
	number := func(name string) *int {
		n, err := strconv.Atoi(args.Get(name))
		if err != nil {
			return nil
		}
		return &n
	}
	q := logtext.Query{
		Start: number("start_line"), End: number("end_line"),
		Search: cmp.Or(args.Get("search"), args.Get("log")), Context: *cmp.Or(number("context"), new(2)),
	}
	tail := number("tail")
	switch page := args.Get("page"); {
	case page == "last" && q.Search == "" && q.Start == nil && q.End == nil:
		tail = cmp.Or(tail, number("page_size"))
	case page != "" && page != "last" && number("page") == nil:
		return q, errors.New(`page must be a number, or "last"`)
	case page != "" && page != "1" && page != "last":
		return q, errors.New("page does not go with a search, a tail or a range; go on with start_line instead")
	}
	switch {
	case tail != nil && q.Start != nil:
		return q, errors.New("give tail or start_line, not both")
	case tail != nil:
		q.Start = new(-*tail)
	}
	return q, nil
}

type logPage = api.Page[struct {
	Text string `json:"log"`
}]

func (rd *reader) logPage(ctx context.Context, path string, page, size int) (logPage, error) {
	body, err := rd.raw(ctx, path, url.Values{"page": {strconv.Itoa(page)}, "page_size": {strconv.Itoa(size)}})
	if err != nil {
		return logPage{}, err
	}
	return model.Decode[logPage](body)
}

// log reads only the pages that hold the lines which q can show.
func (rd *reader) log(ctx context.Context, path string, q logtext.Query) (logtext.Excerpt, error) {
	counted, err := rd.logPage(ctx, path, 1, 1)
	if err != nil {
		return logtext.Excerpt{}, err
	}
	from, to := span(q, counted.Count)
	asked := min(counted.Count, *cmp.Or(q.End, &counted.Count))
	skipsStart := q.Search != "" && q.Start == nil && from > 0
	if skipsStart {
		q.Start = &from
	}
	excerpt, err := rd.around(path, from, to).Read(ctx, q)
	excerpt.Total = counted.Count
	excerpt.Unread = false
	switch {
	case counted.Count == 0:
		excerpt.More = "The log is empty: the instance has not started, or has logged nothing at its log_level."
	case skipsStart:
		excerpt.More += fmt.Sprintf(" Lines before %d were not searched; for those give end_line=%[1]d.", from)
	case q.Search != "" && to < asked:
		excerpt.More += fmt.Sprintf(" Lines from %d on were not searched; for those give start_line=%[1]d.", to)
	}
	excerpt.More = strings.TrimSpace(excerpt.More)
	return excerpt, err
}

// around is the part of a log that holds the lines from from to to, and their margins.
func (rd *reader) around(path string, from, to int) logtext.Log {
	page := max(from-margin, 0)/pageRows + 1
	first := (page - 1) * pageRows
	open := func(ctx context.Context) (io.ReadCloser, error) {
		return io.NopCloser(&logLines{ctx: ctx, rd: rd, path: path, page: page, left: to + margin - first}), nil
	}
	return logtext.Log{Open: open, Known: rd.known, First: first}
}

// span gives the lines that a query covers in a log of count lines, and at most mostLines of them.
func span(q logtext.Query, count int) (from, to int) {
	to = count
	if q.End != nil {
		to = min(max(*q.End, 0), count)
	}
	switch {
	case q.Start != nil && *q.Start < 0:
		from = count + max(*q.Start, -mostLines)
	case q.Start != nil:
		from = min(*q.Start, count)
	case q.Search != "":
		from = to - mostLines
	case q.End == nil:
		from = count - logtext.DefaultTail
	}
	from = max(from, 0)
	return from, min(to, from+mostLines)
}

// logLines reads EDA's rows as text, a line for each.
type logLines struct {
	ctx        context.Context
	rd         *reader
	path       string
	page, left int // the next page, and the lines still wanted
	text       bytes.Buffer
}

func (l *logLines) Read(p []byte) (int, error) {
	if l.text.Len() > 0 || l.left <= 0 {
		return l.text.Read(p)
	}
	page, err := l.rd.logPage(l.ctx, l.path, l.page, pageRows)
	if err != nil {
		return 0, err
	}
	for _, row := range page.Results[:min(len(page.Results), l.left)] {
		line := strings.TrimRight(row.Text, "\r\n")
		if strings.ContainsAny(line, "\r\n") { // masked first, since its layout may be what marks a secret
			line = strings.ReplaceAll(l.rd.rules.Text(line, l.rd.known...), "\n", " ")
		}
		l.text.WriteString(line + "\n")
	}
	l.page++
	l.left -= len(page.Results)
	if page.Next == "" {
		l.left = 0
	}
	return l.text.Read(p)
}
