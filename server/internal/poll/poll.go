// Package poll waits for something on a server to end, by looking at it again and again.
package poll

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// While pauses and then calls look, for as long as busy returns true. The pause
// is told the number of the coming look, from 1.
//
// The end of ctx ends the wait and is no error, also where it interrupts a look.
// Any other error of look ends the wait and is returned.
func While(ctx context.Context, busy func() bool, pause func(look int) time.Duration, look func() error) error {
	for number := 1; ctx.Err() == nil && busy(); number++ {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause(number)):
		}
		err := look()
		if err != nil && ctx.Err() == nil {
			return err
		}
	}
	return nil
}

// Doubling gives pauses that begin at a quarter of a second, and double up to longest.
func Doubling(longest time.Duration) func(look int) time.Duration {
	const mostDoublings = 16 // so that a long wait does not overflow
	return func(look int) time.Duration {
		return min(250*time.Millisecond<<min(look-1, mostDoublings), longest)
	}
}

// Patience is how long a server may fail to answer before a long wait is given up.
const Patience = 3 * time.Minute

// Outlast calls read, and again after a pause for as long as it fails in a way that
// may pass by itself. It returns the last error once ctx has ended or Patience is used up.
func Outlast(ctx context.Context, pause func(look int) time.Duration, read func() error) error {
	start := time.Now()
	err := read()
	mayMend := func() bool {
		failed, isRequests := errors.AsType[*rest.Error](err)
		return isRequests && (failed.Status/100 != 4 || failed.Status == http.StatusTooManyRequests) &&
			time.Since(start) < Patience
	}
	_ = While(ctx, mayMend, pause, func() error {
		err = read()
		return nil
	})
	return err
}
