package rest

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"sync"
)

// Lookups keeps the replies to the optional reads behind one preview. When the preview
// is made again and such a read times out, the earlier reply stands in for it. So a
// slow server does not look like a changed one. It is safe for concurrent use.
type Lookups struct {
	mu      sync.Mutex
	replies map[lookup]*Reply
	earlier map[lookup]*Reply
	reused  bool
}

type lookup struct{ url, token, accept string }

// NewLookups starts an empty set. earlier may be nil.
func NewLookups(earlier *Lookups) *Lookups {
	l := &Lookups{}
	if earlier != nil {
		earlier.mu.Lock()
		defer earlier.mu.Unlock()
		l.earlier = maps.Clone(earlier.replies)
	}
	return l
}

// Reused reports whether an earlier reply has stood in for any read.
func (l *Lookups) Reused() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.reused
}

// keepOrReuse passes on what a read came to, unless it timed out and has an earlier reply.
func (l *Lookups) keepOrReuse(r Request, reply *Reply, err error) (*Reply, error) {
	key := lookup{url: r.URL, token: r.Token, accept: r.Accept}
	timedOut := errors.Is(err, context.DeadlineExceeded) || err == nil && reply.Status == http.StatusGatewayTimeout
	l.mu.Lock()
	defer l.mu.Unlock()
	if timedOut && l.earlier[key] != nil {
		l.reused = true
		return l.earlier[key], nil
	}
	if err == nil {
		if l.replies == nil {
			l.replies = map[lookup]*Reply{}
		}
		l.replies[key] = reply
	}
	return reply, err
}

type (
	lookupsKey  struct{}
	optionalKey struct{}
)

// WithLookups returns a context whose optional reads go through l.
func WithLookups(ctx context.Context, l *Lookups) context.Context {
	return context.WithValue(ctx, lookupsKey{}, l)
}

// Optional returns a context for reads that only fill in what a person is shown.
// No refusal, risk or kept secret may rest on them.
func Optional(ctx context.Context) context.Context {
	return context.WithValue(ctx, optionalKey{}, true)
}

// optionalLookups is nil unless ctx is optional and has Lookups.
func optionalLookups(ctx context.Context) *Lookups {
	if ctx.Value(optionalKey{}) == nil {
		return nil
	}
	lookups, _ := ctx.Value(lookupsKey{}).(*Lookups)
	return lookups
}
