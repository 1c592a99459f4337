package rehearsal

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

const (
	// gatherTime is how long a batch stays open after the latest read has joined it.
	gatherTime = 30 * time.Millisecond
	pageSize   = 200
	maxBatch   = 128  // leaves room on the page for namesakes
	maxFilter  = 4000 // bytes; proxies refuse a much longer address
)

// wholeInLists are the collections whose rows have all that their objects have.
var wholeInLists = []string{"hosts", "groups", "schedules"}

// A batch is one list request in place of several searches that differ in their value alone.
type batch struct {
	values []string
	size   int
	quiet  *time.Timer
	close  func()
	rows   func() map[string][]json.RawMessage // by value; nil if each must be read by itself
}

// search is a read of the rows of a list that have one id, or one name.
type search struct {
	path, query string // of the list, with its other filters
	field       string // id or name
	object      bool   // the answer is the one row, and not a page
}

type batchKey struct {
	search
	optional bool
}

// searchOf recognises the reads that a batch can answer. For any other, value is empty.
func searchOf(request api.Request) (_ search, value string) {
	op := operation.Parse(request.Service, http.MethodGet, request.Path, request.Path)
	if op.Service != "controller" || request.Query.Has("page") {
		return search{}, ""
	}
	if len(request.Query) == 0 && op.Pattern == op.Kind+"/#" && slices.Contains(wholeInLists, op.Kind) {
		return search{path: api.Controller + op.Kind + "/", field: "id", object: true}, string(op.ID)
	}
	for _, filter := range []string{"name", "id__in"} {
		if values := request.Query[filter]; len(values) == 1 && !strings.Contains(values[0], ",") {
			others := maps.Clone(request.Query)
			delete(others, filter)
			return search{path: request.Path, query: others.Encode(), field: strings.TrimSuffix(filter, "__in")}, values[0]
		}
	}
	return search{}, ""
}

// fromBatch is nil for a read that must be made by itself, which then also says why an object is missing.
func (r *reads) fromBatch(ctx context.Context, request api.Request) *rest.Reply {
	sought, value := searchOf(request)
	if !r.gathers || value == "" {
		return nil
	}
	all := r.join(ctx, batchKey{sought, rest.IsOptional(ctx)}, value).rows()
	rows := append([]json.RawMessage{}, all[value]...)
	switch {
	case all == nil, sought.object && len(rows) == 0:
		return nil
	case sought.object:
		return replyOf(rows[0])
	}
	return replyOf(scrub.Marshal(api.Page[json.RawMessage]{Count: len(rows), Results: rows}))
}

func replyOf(body []byte) *rest.Reply {
	return &rest.Reply{Status: http.StatusOK, Header: http.Header{}, Body: body}
}

func (r *reads) join(ctx context.Context, key batchKey, value string) *batch {
	r.mu.Lock()
	defer r.mu.Unlock()
	b := r.open[key]
	if b == nil {
		b = r.newBatch(ctx, key)
		r.open[key] = b
	}
	b.values = append(b.values, value)
	b.size += len(url.QueryEscape(value + ","))
	b.quiet.Reset(gatherTime)
	if len(b.values) == maxBatch || b.size > maxFilter {
		delete(r.open, key)
		b.close()
	}
	return b
}

func (r *reads) newBatch(ctx context.Context, key batchKey) *batch {
	closed := make(chan struct{})
	b := &batch{close: sync.OnceFunc(func() { close(closed) })}
	b.quiet = time.AfterFunc(gatherTime, b.close)
	b.rows = sync.OnceValue(func() map[string][]json.RawMessage {
		<-closed
		r.mu.Lock()
		if r.open[key] == b {
			delete(r.open, key)
		}
		r.mu.Unlock()
		if len(b.values) == 1 {
			return nil
		}
		return r.fetchRows(ctx, key, b.values)
	})
	return b
}

func (r *reads) fetchRows(ctx context.Context, key batchKey, values []string) map[string][]json.RawMessage {
	query, _ := url.ParseQuery(key.query) // it was encoded here
	query.Set("page_size", strconv.Itoa(pageSize))
	query.Set(key.field+"__in", strings.Join(slices.Sorted(slices.Values(values)), ","))
	request := api.Request{Service: "controller", Path: key.path, Query: query}
	reply, err := r.fetch(ctx, request)
	if err != nil {
		return nil
	}
	page, err := model.Decode[api.Page[json.RawMessage]](reply.Body)
	if err != nil || page.Next != "" || page.Results == nil {
		return nil
	}
	rows := map[string][]json.RawMessage{}
	for _, row := range page.Results {
		value := gjson.GetBytes(row, key.field).String()
		rows[value] = append(rows[value], row)
	}
	return rows
}

// keepNamed spares the read of an object that a search for its name has brought.
func (r *reads) keepNamed(request api.Request, reply *rest.Reply) {
	sought, _ := searchOf(request)
	collection := strings.TrimSuffix(strings.TrimPrefix(sought.path, api.Controller), "/")
	if sought.field != "name" || !slices.Contains(wholeInLists, collection) {
		return
	}
	page, _ := model.Decode[api.Page[json.RawMessage]](reply.Body) // what is no page has no rows
	for _, row := range page.Results {
		found := ref{"controller", collection, gjson.GetBytes(row, "id").Raw}
		r.answers.LoadOrStore(keyOf(found.request("")), func() answer { return answer{reply: replyOf(row)} })
	}
}
