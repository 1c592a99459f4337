package runs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

const (
	pageSize    = 200
	pagesAtOnce = 4
	allPages    = math.MaxInt
)

// search picks some of a run's events.
type search struct {
	kinds         []string // none means any
	after, before int64    // counters; 0 means no bound
	filters       url.Values
	newestFirst   bool
	size          int // of a page; 0 means pageSize
	pages         int // the most to read; 0 means one

	// enough, if set, is asked now and then whether to stop. All events up to some point have then been visited.
	enough func(total int) bool
}

func (s search) query(page int) url.Values {
	query := url.Values{
		"order_by":  {"counter"},
		"page_size": {strconv.Itoa(cmp.Or(s.size, pageSize))},
		"page":      {strconv.Itoa(page)},
	}
	maps.Copy(query, s.filters)
	if len(s.kinds) > 0 {
		query.Set("event__in", strings.Join(s.kinds, ","))
	}
	if s.after > 0 {
		query.Set("counter__gt", strconv.FormatInt(s.after, 10))
	}
	if s.before > 0 {
		query.Set("counter__lt", strconv.FormatInt(s.before, 10))
	}
	if s.newestFirst {
		query.Set("order_by", "-counter")
	}
	return query
}

// coverage says how many events a search picks, and how many of them were visited.
type coverage struct{ total, seen int }

func (c coverage) unseen() int { return max(c.total-c.seen, 0) }

func (r *run) eventsPath() string { return r.path() + model.EventList(r.Type) }

// scan visits events one at a time. Pages after the first are read side by side, and so
// come in no fixed order. When one of those fails, the others are still read.
func (rd *reader) scan(ctx context.Context, r *run, s search, visit func(*record)) (coverage, error) {
	var mu sync.Mutex
	var covered coverage
	read := func(page int) (total int, err error) {
		return rd.readPage(ctx, r, s.query(page), func(e *record) {
			mu.Lock()
			defer mu.Unlock()
			covered.seen++
			visit(e)
		})
	}
	total, err := read(1)
	covered.total = max(total, covered.seen)
	if err != nil || covered.seen == 0 {
		return covered, err
	}
	last := min((covered.total-1)/covered.seen+1, s.pages)
	for first := 2; first <= last && (s.enough == nil || !s.enough(covered.total)); first += pagesAtOnce {
		var group errgroup.Group
		for page := first; page <= min(first+pagesAtOnce-1, last); page++ {
			group.Go(func() error {
				_, err := read(page)
				return err
			})
		}
		err = cmp.Or(group.Wait(), err)
		if ctx.Err() != nil {
			return covered, cmp.Or(err, ctx.Err())
		}
	}
	return covered, err
}

// newest gives the last event of these kinds, or nil.
func (rd *reader) newest(ctx context.Context, r *run, kinds ...string) (last *record, err error) {
	_, err = rd.scan(ctx, r, search{kinds: kinds, newestFirst: true, size: 1}, func(e *record) { last = cmp.Or(last, e) })
	return last, err
}

// readPage takes one event at a time, since a page of talkative tasks can be
// larger than any reply that is read whole.
func (rd *reader) readPage(ctx context.Context, r *run, query url.Values, visit func(*record)) (total int, err error) {
	body, err := rd.Open(ctx, api.Request{Service: "controller", Path: api.Controller + r.eventsPath(), Query: query})
	if err != nil {
		return 0, err
	}
	defer body.Close()
	total, err = eachResult(body, visit)
	if err != nil {
		err = fmt.Errorf("the events of %s %d could not be read: %w", r.noun(), r.ID, err)
	}
	return total, err
}

func eachResult(body io.Reader, visit func(*record)) (count int, err error) {
	decoder := json.NewDecoder(body)
	for _, err = decoder.Token(); err == nil && decoder.More(); {
		var name json.Token
		name, err = decoder.Token()
		switch name {
		case nil:
		case "count":
			err = decoder.Decode(&count)
		case "results":
			err = eachRecord(decoder, visit)
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
	}
	return count, err
}

func eachRecord(decoder *json.Decoder, visit func(*record)) error {
	opening, err := decoder.Token()
	if err != nil || opening == nil {
		return err
	}
	for decoder.More() {
		var e record
		err := decoder.Decode(&e)
		// A field's type varies with the kind of event, and the other fields are still filled.
		if _, mismatch := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mismatch {
			return err
		}
		visit(&e)
	}
	_, err = decoder.Token()
	return err
}
