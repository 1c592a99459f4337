package api

import (
	"context"
	"errors"
	"sync/atomic"
)

// ErrAllowanceSpent is the error of a request beyond its context's allowance.
var ErrAllowanceSpent = errors.New("this call may make no more requests")

type allowanceKey struct{}

type allowance struct {
	most  int64
	asked atomic.Int64
}

// WithAllowance returns a context under which sessions make at most so many
// requests. used tells how many they have made.
func WithAllowance(ctx context.Context, requests int) (limited context.Context, used func() int) {
	a := &allowance{most: int64(requests)}
	return context.WithValue(ctx, allowanceKey{}, a), func() int { return int(min(a.asked.Load(), a.most)) }
}

// spend takes one request from the context's allowance, if it has one.
func spend(ctx context.Context) error {
	a, limited := ctx.Value(allowanceKey{}).(*allowance)
	if limited && a.asked.Add(1) > a.most {
		return ErrAllowanceSpent
	}
	return nil
}
