package poll_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/poll"
)

func TestWhile(t *testing.T) {
	refused := errors.New("refused")
	for _, c := range []struct {
		name      string
		busyUntil int // looks
		look      func(context.Context) error
		looks     int
		took      time.Duration
		err       error
	}{
		{"over already", 0, nil, 0, 0, nil},
		{"ends by itself", 3, func(context.Context) error { return nil }, 3, 6 * time.Second, nil},
		{"time runs out in a pause", 99, func(context.Context) error { return nil }, 3, 8 * time.Second, nil},
		{"a look fails", 99, func(context.Context) error { return refused }, 1, time.Second, refused},
		{"time runs out in a look", 99, func(ctx context.Context) error {
			<-ctx.Done()
			return ctx.Err()
		}, 1, 8 * time.Second, nil},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 8*time.Second)
			defer cancel()
			began := time.Now()
			looks := 0
			busy := func() bool { return looks < c.busyUntil }
			pause := func(look int) time.Duration { return time.Duration(look) * time.Second }
			err := poll.While(ctx, busy, pause, func() error {
				looks++
				return c.look(ctx)
			})
			if !errors.Is(err, c.err) || looks != c.looks || time.Since(began) != c.took {
				t.Errorf("%s: %d looks in %s, and the error %v", c.name, looks, time.Since(began), err)
			}
		})
	}
}
