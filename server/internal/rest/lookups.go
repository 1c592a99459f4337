package rest

import "context"

type optionalKey struct{}

// Optional returns a context for reads that only fill in what a person is shown.
// No refusal, risk or kept secret may rest on them.
func Optional(ctx context.Context) context.Context {
	return context.WithValue(ctx, optionalKey{}, true)
}
