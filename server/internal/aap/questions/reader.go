package questions

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/distinct"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

const (
	pageSize  = 200 // the most that AWX gives
	nameWidth = 120
)

// reader makes the reads of one call.
type reader struct {
	session *api.Session
	resolve Resolve
	rules   *scrub.Rules
	now     time.Time

	mu    sync.Mutex
	notes notes

	incomplete atomic.Bool // a read has failed
}

// note adds to the answer's notes. Reads that run side by side may call it.
func (rd *reader) note(format string, args ...any) {
	rd.mu.Lock()
	defer rd.mu.Unlock()
	rd.notes.add(format, args...)
}

// missed notes that a part of the answer could not be read, if there is an error.
func (rd *reader) missed(what string, err error) bool {
	if err != nil {
		rd.incomplete.Store(true)
		rd.note("%s could not be read: %s.", what, strings.TrimSuffix(rd.short(err.Error(), 200), "."))
	}
	return err != nil
}

// hedged keeps the first sentences from passing for the whole truth after a read has failed.
func (rd *reader) hedged(l lead) lead {
	if rd.incomplete.Load() {
		l.Summary += " This is incomplete: notes say what could not be read. Call again, unless the user lacks the rights."
	}
	return l
}

// short scrubs a text and then cuts it.
func (rd *reader) short(text string, limit int) string { return fit.Phrase(rd.rules.Text(text), limit) }

func (rd *reader) name(text string) string { return rd.short(text, nameWidth) }

// together runs reads side by side.
func together(reads ...func()) { lookup.SideBySide(len(reads), func(i int) { reads[i]() }) }

// filter makes a query from names and values in turn.
func filter(pairs ...string) url.Values {
	query := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		query.Set(pair[0], pair[1])
	}
	return query
}

// list reads at most so many pages of a list, the later ones side by side, and tells how
// long the whole is. With an error, it gives the rows before the page that failed.
func list[T any](ctx context.Context, rd *reader, path string, query url.Values, pages int) ([]T, int, error) {
	read := func(number int) (page api.Page[T], err error) {
		paged := filter("page_size", strconv.Itoa(pageSize), "page", strconv.Itoa(number))
		maps.Copy(paged, query)
		err = rd.session.Get(ctx, path, paged, &page)
		return page, err
	}
	start, err := read(1)
	rows, total := start.Results, max(start.Count, len(start.Results))
	if err != nil || len(rows) == 0 {
		return nil, 0, err
	}
	later := make([]api.Page[T], min((total-1)/len(rows), pages-1))
	errs := make([]error, len(later))
	lookup.SideBySide(len(later), func(i int) { later[i], errs[i] = read(i + 2) })
	for i, page := range later {
		if errs[i] != nil {
			break
		}
		rows = append(rows, page.Results...)
	}
	return rows, total, cmp.Or(errs...)
}

// exact writes a time for a filter, in the form that AAP gives its own.
func exact(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000000Z") }

func digits(id int64) string { return strconv.FormatInt(id, 10) }

// joined writes ids for an __in filter.
func joined(ids []int64) string {
	var texts []string
	for _, id := range distinct.Sorted(ids) {
		texts = append(texts, digits(id))
	}
	return strings.Join(texts, ",")
}

func each[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
