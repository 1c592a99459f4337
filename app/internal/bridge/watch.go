package bridge

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = 3 * time.Second
)

var lists = []string{"tools", "prompts", "resources"}

// markStale makes the streams reconnect, and so announce the app when it is back.
func (b *bridge) markStale() {
	b.mu.Lock()
	defer b.mu.Unlock()
	close(b.stale)
	b.stale, b.stoodIn = make(chan struct{}), true
}

// keepOpen runs a stream of notifications again and again, with back-off, until
// it returns false. missed tells it that the client's lists may be out of date.
func (b *bridge) keepOpen(ctx context.Context, stream func(ctx context.Context, missed bool) bool) {
	delay := backoff.ExponentialBackOff{InitialInterval: firstRetry, MaxInterval: lastRetry, Multiplier: 2, RandomizationFactor: 0.2}
	for again := false; ; again = true {
		b.mu.Lock()
		stale, missed := b.stale, again || b.stoodIn
		b.mu.Unlock()
		attempt, cancel := context.WithCancel(ctx)
		go func() {
			select {
			case <-stale:
				cancel()
			case <-attempt.Done():
			}
		}()
		began := time.Now()
		more := stream(attempt, missed)
		cancel()
		if !more {
			return
		}
		if time.Since(began) > lastRetry {
			delay.Reset()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(delay.NextBackOff()):
		}
	}
}

// stayPresent holds a connection on which nothing is said. A question may outlast its call,
// and this is how the app learns that its client has gone, even if the bridge is killed.
func (b *bridge) stayPresent(ctx context.Context) {
	b.keepOpen(ctx, func(ctx context.Context, _ bool) bool {
		response, err := b.sendTo(ctx, http.MethodGet, "/api/v1/bridge", http.Header{}, nil)
		if err == nil {
			defer response.Body.Close()
			_, _ = io.Copy(io.Discard, response.Body) // until either side ends
		}
		return true
	})
}

// watchSession holds the stream on which a legacy client gets notifications.
func (b *bridge) watchSession(ctx context.Context) {
	b.keepOpen(ctx, func(ctx context.Context, missed bool) bool {
		response, err := b.sendInSession(ctx, http.MethodGet, nil)
		if err != nil {
			return true
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return true
		}
		for _, list := range lists {
			if missed && b.session.get().welcome.get("result.capabilities."+list+".listChanged").Bool() {
				b.write(encode(object{"method": "notifications/" + list + "/list_changed"}))
			}
		}
		readEvents(response.Body, func(m message) bool {
			b.write(m)
			return true
		})
		return true
	})
}

// watchSubscription makes a modern client's subscription one that no restart ends.
func (b *bridge) watchSubscription(ctx context.Context, m message) {
	const acknowledgement = "notifications/subscriptions/acknowledged"
	meta := object{"io.modelcontextprotocol/subscriptionId": m.id()}
	acknowledged := false
	b.keepOpen(ctx, func(attempt context.Context, missed bool) bool {
		more := true
		err := b.exchange(attempt, m, func(reply message) {
			switch {
			case reply.method() == acknowledgement:
				if !acknowledged {
					b.write(reply)
				}
				acknowledged = true
				for _, list := range lists {
					if missed && reply.get("params.notifications."+list+"ListChanged").Bool() {
						b.write(encode(object{"method": "notifications/" + list + "/list_changed", "params": object{"_meta": meta}}))
					}
				}
			case !reply.isResponse():
				b.write(reply)
			case !acknowledged:
				// A refusal. Any later response only means that the app is stopping.
				b.write(reply)
				more = false
			}
		})
		if err != nil && !acknowledged && ctx.Err() == nil {
			acknowledged = true
			agreed := object{}
			for _, list := range lists {
				if name := list + "ListChanged"; m.get("params.notifications." + name).Bool() {
					agreed[name] = true
				}
			}
			b.write(encode(object{"method": acknowledgement, "params": object{"_meta": meta, "notifications": agreed}}))
		}
		return more
	})
}
