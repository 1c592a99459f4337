// Package poll waits for something on a server to end, by looking at it again and again.
package poll

import (
	"context"
	"time"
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
