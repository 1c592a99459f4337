package effect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// reader makes the look-ups of one plan or one preview, each of them once.
type reader struct {
	ctx     context.Context
	session *api.Session
	op      operation
	seen    sync.Map      // path and query -> func() (gjson.Result, error)
	slots   chan struct{} // bounds the requests under way
}

func newReader(ctx context.Context, s *api.Session, op operation) *reader {
	return &reader{ctx: ctx, session: s, op: op, slots: make(chan struct{}, atOnce)}
}

const (
	pageSize = 200 // the most that AWX gives
	maxPages = 25
	atOnce   = 8
)

var (
	idSegment     = regexp.MustCompile(`/\d+/`)
	errUnexpected = errors.New("AAP's reply is not what was expected")
	errNoID       = errors.New("it must be a numeric id")
)

// get reads a path below the root of the request's own service, or an absolute
// one. query holds names and values in turn.
func (r *reader) get(path string, query ...string) (gjson.Result, error) {
	request := api.Request{Service: r.op.service, Path: r.op.root + path, Query: url.Values{}}
	if below, ok := strings.CutPrefix(path, "/api/"); ok {
		request.Service, _, _ = strings.Cut(below, "/")
		request.Path = path
	}
	request.Route = request.Path
	if below, ok := strings.CutPrefix(path, r.op.object); ok {
		request.Route = strings.TrimSuffix(request.Path, path) + r.op.objectRoute + below
	}
	request.Route = idSegment.ReplaceAllString(request.Route, "/{id}/")
	for i := 0; i+1 < len(query); i += 2 {
		request.Query.Add(query[i], query[i+1])
	}

	once, _ := r.seen.LoadOrStore(request.Path+"?"+request.Query.Encode(), sync.OnceValues(func() (gjson.Result, error) {
		r.slots <- struct{}{}
		defer func() { <-r.slots }()
		reply, err := r.session.Do(r.ctx, request)
		if err != nil {
			return gjson.Result{}, err
		}
		if body := gjson.ParseBytes(reply.Body); body.IsObject() && vars.Valid(body.Raw) {
			return body, nil
		}
		return gjson.Result{}, errUnexpected
	}))
	return once.(func() (gjson.Result, error))()
}

// page reads the start of a list, and how long the whole is.
func (r *reader) page(path string, query ...string) (rows []gjson.Result, total int, err error) {
	body, err := r.get(path, append([]string{"page_size", strconv.Itoa(pageSize), "order_by", "id"}, query...)...)
	if err == nil && !body.Get("results").IsArray() {
		err = errUnexpected
	}
	rows = body.Get("results").Array()
	return rows, max(len(rows), int(body.Get("count").Int())), err
}

// all reads a whole list, its later pages side by side.
func (r *reader) all(path string, query ...string) ([]gjson.Result, error) {
	rows, total, err := r.page(path, query...)
	if err != nil || len(rows) == total {
		return rows, err
	}
	if total > maxPages*len(rows) {
		return nil, fmt.Errorf("the list has %d rows, too many to check", total)
	}
	later := make([][]gjson.Result, (total-1)/len(rows))
	errs := make([]error, len(later))
	sideBySide(len(later), func(i int) {
		later[i], _, errs[i] = r.page(path, append([]string{"page", strconv.Itoa(i + 2)}, query...)...)
	})
	for _, more := range later {
		rows = append(rows, more...)
	}
	return rows, cmp.Or(errs...)
}

// begin runs f beside its caller. A panic in f comes out of wait, where it
// fails one call rather than the program.
func begin(f func()) (wait func()) {
	wait = sync.OnceFunc(f)
	go func() {
		defer func() { _ = recover() }()
		wait()
	}()
	return wait
}

// sideBySide calls f for 0 to n-1, a few at a time.
func sideBySide(n int, f func(i int)) {
	waits, slots := make([]func(), n), make(chan struct{}, atOnce)
	for i := range n {
		slots <- struct{}{}
		waits[i] = begin(func() {
			defer func() { <-slots }()
			f(i)
		})
	}
	for _, wait := range waits {
		wait()
	}
}

// byID reads one object. Anything but a number is refused, so that a value from
// a body never becomes a path.
func (r *reader) byID(collection, id string) (gjson.Result, error) {
	if !isID(id) {
		return gjson.Result{}, errNoID
	}
	return r.get(collection + "/" + id + "/")
}

// nameOf is what people call an object.
func nameOf(object gjson.Result) string {
	for _, path := range []string{"name", "username", "hostname", "summary_fields.unified_job_template.name", "identifier", "description"} {
		if name := object.Get(path).String(); name != "" {
			return name
		}
	}
	if id := object.Get("id").String(); id != "" {
		return "id " + id
	}
	return ""
}

// related is the name of the object that a field points to.
func related(object gjson.Result, field string) string {
	return nameOf(object.Get("summary_fields." + field))
}

func names(rows []gjson.Result) []string {
	out := make([]string, len(rows))
	for i, row := range rows {
		out[i] = nameOf(row)
	}
	return out
}
