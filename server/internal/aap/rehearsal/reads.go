package rehearsal

import (
	"context"
	"sync"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// maxRequests bounds those that are under way at once.
const maxRequests = 12

// reads makes each read of AAP once, however many steps ask for it. It is safe for concurrent use.
type reads struct {
	session *api.Session
	gathers bool // reads that come at the same time are joined
	slots   chan struct{}
	answers sync.Map // readKey -> func() answer

	mu   sync.Mutex
	open map[batchKey]*batch
}

type readKey struct {
	target string
	again  bool // a check could not rest on the first answer
}

type answer struct {
	reply *rest.Reply
	err   error
	// doubtful marks an answer to an optional read that may be an old one, or only its lack of patience.
	doubtful bool
}

func newReads(session *api.Session, gathers bool) *reads {
	return &reads{
		session: session, gathers: gathers,
		slots: make(chan struct{}, maxRequests), open: map[batchKey]*batch{},
	}
}

func keyOf(request api.Request) readKey {
	return readKey{target: request.Path + "?" + request.Query.Encode() + " " + request.Accept}
}

func (r *reads) get(ctx context.Context, request api.Request) (*rest.Reply, error) {
	key := keyOf(request)
	got := r.once(ctx, key, request)
	if got.doubtful && !rest.IsOptional(ctx) {
		key.again = true
		got = r.once(ctx, key, request)
	}
	return got.reply, got.err
}

func (r *reads) once(ctx context.Context, key readKey, request api.Request) answer {
	once, _ := r.answers.LoadOrStore(key, sync.OnceValue(func() answer {
		var got answer
		got.reply = r.fromBatch(ctx, request)
		if got.reply == nil {
			got.reply, got.err = r.fetch(ctx, request)
		}
		got.doubtful = rest.IsOptional(ctx) && (got.err != nil || rest.MayBeOld(ctx))
		if got.err == nil && !got.doubtful {
			r.keepNamed(request, got.reply)
		}
		return got
	}))
	return once.(func() answer)()
}

// known gives a good reply that was read before, or nil.
func (r *reads) known(request api.Request) *rest.Reply {
	once, isRead := r.answers.Load(keyOf(request))
	if !isRead {
		return nil
	}
	return once.(func() answer)().reply
}

func (r *reads) fetch(ctx context.Context, request api.Request) (*rest.Reply, error) {
	r.slots <- struct{}{}
	defer func() { <-r.slots }()
	return r.session.Do(api.WithReader(ctx, nil), request)
}
