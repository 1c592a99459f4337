// Package lookup makes the reads behind a check or a preview, each of them once,
// and decodes the replies.
package lookup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// Reader reads for one plan or one preview, and so holds its context.
type Reader struct {
	ctx     context.Context
	session *api.Session
	op      operation.Operation
	replies *sync.Map     // path and query -> reply
	batches *sync.Map     // path and query -> batch
	derived *sync.Map     // what Once has worked out
	slots   chan struct{} // bounds the requests under way

	optional      bool      // in the Reader that ForPreview hands out
	tried         *sync.Map // the keys of the reads that it was asked for
	optionalUntil time.Time // when the time for them is up
}

// A reply makes its request on the first call, and gives the same body ever after.
type reply = func() ([]byte, error)

// New makes the Reader for a write.
func New(ctx context.Context, session *api.Session, op operation.Operation) *Reader {
	return &Reader{
		ctx: ctx, session: session, op: op, slots: make(chan struct{}, atOnce),
		replies: &sync.Map{}, batches: &sync.Map{}, derived: &sync.Map{}, tried: &sync.Map{},
	}
}

// Continue makes a Reader that starts with what r has read, so that a preview
// shows the very objects that were checked. What failed in a check is tried again.
func (r *Reader) Continue(ctx context.Context) *Reader {
	next := New(ctx, r.session, r.op)
	for key, known := range r.replies.Range {
		_, err := known.(reply)()
		if _, tried := r.tried.Load(key); err == nil || tried {
			next.replies.Store(key, known)
		}
	}
	return next
}

// Anew makes a Reader like r that has read nothing.
func (r *Reader) Anew() *Reader { return New(r.ctx, r.session, r.op) }

// InController makes a Reader that shares r's reads, and whose paths are below the controller's root.
func (r *Reader) InController() *Reader {
	inner := *r
	if r.op.Service != "controller" {
		inner.op = operation.Operation{Service: "controller", Root: api.Controller}
	}
	return &inner
}

// Context is the one that the reads are made under.
func (r *Reader) Context() context.Context { return r.ctx }

// Session is for reads that are streamed, and so cannot be kept.
func (r *Reader) Session() *api.Session { return r.session }

// optionalTime is as long as a preview would wait for the same read.
const optionalTime = 5 * time.Second

// ForPreview makes now some reads that the preview would make. All such reads together do not
// hold up the plan for long, so no check that safety needs, no risk and no kept secret may rest on them.
func (r *Reader) ForPreview(read func(*Reader)) {
	if r.optionalUntil.IsZero() {
		r.optionalUntil = time.Now().Add(optionalTime)
	}
	ctx, cancel := context.WithDeadline(rest.Optional(r.ctx), r.optionalUntil)
	defer cancel()
	brief := *r
	brief.ctx = ctx
	brief.optional = true
	read(&brief)
}

// ReadForPreview is ForPreview for one path.
func (r *Reader) ReadForPreview(path string) {
	r.ForPreview(func(r *Reader) { _, _ = r.Raw(path) }) // whoever needs the reply gets the error too
}

// Known gives the body at a path if it has been read, and makes no request.
func (r *Reader) Known(path string) []byte {
	known, found := r.replies.Load(keyOf(r.request(path)))
	if !found {
		return nil
	}
	body, _ := known.(reply)()
	return body
}

// Raw reads a path below the root of the write's own service, or an absolute
// one. query holds names and values in turn.
func (r *Reader) Raw(path string, query ...string) ([]byte, error) {
	request := r.request(path, query...)
	key := keyOf(request)
	if _, isRead := r.replies.Load(key); r.optional && !isRead {
		r.tried.Store(key, true)
	}
	once, _ := r.replies.LoadOrStore(key, sync.OnceValues(func() ([]byte, error) {
		if body := r.fromBatch(key, path); body != nil {
			return body, nil
		}
		r.slots <- struct{}{}
		defer func() { <-r.slots }()
		answer, err := r.session.Do(r.ctx, request)
		if err != nil {
			return nil, err
		}
		return answer.Body, nil
	}))
	return once.(reply)()
}

// Once does some costly work on r's replies once, however many steps ask for it under that key.
func Once[T any](r *Reader, key any, work func() (T, error)) (T, error) {
	once, _ := r.derived.LoadOrStore(key, sync.OnceValues(work))
	return once.(func() (T, error))()
}

var idSegment = regexp.MustCompile(`/\d+/`)

func (r *Reader) request(path string, query ...string) api.Request {
	request := api.Request{Service: r.op.Service, Path: r.op.Root + path, Query: url.Values{}}
	if below, isAbsolute := strings.CutPrefix(path, "/api/"); isAbsolute {
		request.Service, _, _ = strings.Cut(below, "/")
		request.Path = path
	}
	request.Route = request.Path
	if below, inObject := strings.CutPrefix(path, r.op.Object); inObject {
		request.Route = strings.TrimSuffix(request.Path, path) + r.op.ObjectRoute + below
	}
	request.Route = idSegment.ReplaceAllString(request.Route, "/{id}/")
	for pair := range slices.Chunk(query, 2) {
		request.Query.Add(pair[0], pair[1])
	}
	return request
}

func keyOf(request api.Request) string { return request.Path + "?" + request.Query.Encode() }

// Fields reads an object whose fields are not known beforehand, such as one to be edited.
func (r *Reader) Fields(path string) (map[string]any, error) {
	body, err := r.Raw(path)
	if err != nil {
		return nil, err
	}
	fields, isObject := vars.Decode(string(body)).(map[string]any)
	if !isObject {
		return nil, model.ErrUnexpected
	}
	return fields, nil
}

// Get is Raw for an object of a known type. With an error, T is zero.
func Get[T any](r *Reader, path string, query ...string) (T, error) {
	body, err := r.Raw(path, query...)
	if err != nil {
		var none T
		return none, err
	}
	return model.Decode[T](body)
}

// ByID reads one object. Anything but a number is refused, so that a value from
// a body never becomes a path.
func ByID[T any](r *Reader, collection string, id model.ID) (T, error) {
	if !id.Numeric() {
		var none T
		return none, errNoID
	}
	return Get[T](r, collection+"/"+string(id)+"/")
}

const (
	pageSize = 200 // the most that AWX gives
	maxPages = 25
)

// ErrTooMany is for what is too large to read whole. Trying again does not help.
var ErrTooMany = errors.New("too many to check")

// Page reads the start of a list, and how long the whole is.
func Page[T any](r *Reader, path string, query ...string) (rows []T, total int, err error) {
	query = append([]string{"page_size", strconv.Itoa(pageSize), "order_by", "id"}, query...)
	page, err := Get[api.Page[T]](r, path, query...)
	if err == nil && page.Results == nil {
		err = model.ErrUnexpected
	}
	return page.Results, max(len(page.Results), page.Count), err
}

// Newest reads the last rows of a list, the newest first.
func Newest[T any](r *Reader, path string, rows int, query ...string) ([]T, error) {
	page, err := Get[api.Page[T]](r, path, append([]string{"page_size", strconv.Itoa(rows), "order_by", "-id"}, query...)...)
	return page.Results, err
}

// All reads a whole list, its later pages side by side.
func All[T any](r *Reader, path string, query ...string) ([]T, error) {
	rows, total, err := Page[T](r, path, query...)
	if err != nil || len(rows) == total {
		return rows, err
	}
	if total > maxPages*len(rows) {
		return nil, fmt.Errorf("the list has %d rows, %w", total, ErrTooMany)
	}
	later := make([][]T, (total-1)/len(rows))
	errs := make([]error, len(later))
	SideBySide(len(later), func(i int) {
		later[i], _, errs[i] = Page[T](r, path, append([]string{"page", strconv.Itoa(i + 2)}, query...)...)
	})
	return append(rows, slices.Concat(later...)...), cmp.Or(errs...)
}
