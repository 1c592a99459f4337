package poll_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/poll"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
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

func TestOutlast(t *testing.T) {
	for _, c := range []struct {
		err   error
		fails int // reads
		took  time.Duration
		mends bool
	}{
		{&rest.Error{}, 2, 2 * time.Second, true},
		{&rest.Error{Status: http.StatusTooManyRequests}, 1, time.Second, true},
		{&rest.Error{Status: http.StatusBadGateway}, 999, poll.Patience, false},
		{&rest.Error{Status: http.StatusNotFound}, 1, 0, false},
		{errors.New("no request's"), 1, 0, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			reads := 0
			err := poll.Outlast(t.Context(), func(int) time.Duration { return time.Second }, func() error {
				reads++
				if reads > c.fails {
					return nil
				}
				return c.err
			})
			if (err == nil) != c.mends || time.Since(began) != c.took {
				t.Errorf("%#v: after %s the error is %v", c.err, time.Since(began), err)
			}
		})
	}
}

func TestPausesDoubleUpToTheirLimit(t *testing.T) {
	pause := poll.Doubling(3 * time.Second)
	want := map[int]time.Duration{
		1: 250 * time.Millisecond, 2: 500 * time.Millisecond, 4: 2 * time.Second,
		5: 3 * time.Second, 1000: 3 * time.Second,
	}
	for look, length := range want {
		if got := pause(look); got != length {
			t.Errorf("the pause before look %d is %s, want %s", look, got, length)
		}
	}
}
