package rest

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"sync"
	"time"
)

// Lookups keeps what the optional reads behind one preview came to, so that a slow server
// does not look like a changed one when the preview is made again. A read that times out
// then gets its earlier reply. One that had timed out is not made: nobody was shown its
// answer, and the time goes to those that were shown. It is safe for concurrent use.
type Lookups struct {
	mu      sync.Mutex
	answers map[lookup]answer
	earlier map[lookup]answer
	reused  bool
}

type lookup struct{ url, token, accept string }

type answer struct {
	reply *Reply
	err   error
}

func (a answer) timedOut() bool {
	return errors.Is(a.err, context.DeadlineExceeded) || a.err == nil && a.reply.Status == http.StatusGatewayTimeout
}

// NewLookups starts an empty set. earlier may be nil.
func NewLookups(earlier *Lookups) *Lookups {
	l := &Lookups{answers: map[lookup]answer{}}
	if earlier != nil {
		earlier.mu.Lock()
		defer earlier.mu.Unlock()
		l.earlier = maps.Clone(earlier.answers)
	}
	return l
}

// Reused reports whether an earlier answer has stood in for any read.
func (l *Lookups) Reused() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.reused
}

// read passes on what fetch comes to, unless it times out now or did so earlier.
func (l *Lookups) read(key lookup, fetch func() (*Reply, error)) (*Reply, error) {
	earlier, wasMade := l.earlier[key]
	now := earlier
	if !wasMade || !earlier.timedOut() {
		now.reply, now.err = fetch()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if wasMade && now.timedOut() {
		l.reused = true
		return earlier.reply, earlier.err
	}
	if now.err == nil || now.timedOut() {
		l.answers[key] = now
	}
	return now.reply, now.err
}

// overtime lets a preview make use of what it has read when its time for reads is up.
const overtime = 300 * time.Millisecond

// InTime reports whether there is time for the named piece of costly work. It
// counts as an optional read, so a preview that is made again does the same pieces.
func InTime(ctx context.Context, work string) bool {
	lookups := optionalLookups(ctx)
	if lookups == nil {
		return true
	}
	_, err := lookups.read(lookup{url: work}, func() (*Reply, error) {
		if deadline, has := ctx.Deadline(); has && time.Since(deadline) > overtime {
			return nil, context.DeadlineExceeded
		}
		return &Reply{}, nil
	})
	return err == nil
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

// IsOptional reports a context from Optional.
func IsOptional(ctx context.Context) bool { return ctx.Value(optionalKey{}) != nil }

// MayBeOld reports whether a reply that was read under ctx may be an earlier one, standing in.
func MayBeOld(ctx context.Context) bool {
	lookups := optionalLookups(ctx)
	return lookups != nil && lookups.Reused()
}

// optionalLookups is nil unless ctx is optional and has Lookups.
func optionalLookups(ctx context.Context) *Lookups {
	if !IsOptional(ctx) {
		return nil
	}
	lookups, _ := ctx.Value(lookupsKey{}).(*Lookups)
	return lookups
}
