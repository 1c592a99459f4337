package server

import (
	"context"
	"errors"
	"fmt"

	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// ErrTokenPending stands in TokenErrors for a token that is still being fetched.
// Requests wait, within their own time, until it or another error is applied.
var ErrTokenPending = errors.New("it is still being read")

// TokenErrors says why a stored token is missing, such as a locked keychain.
// A call that needs the token is refused with that reason.
type TokenErrors struct {
	AAP        error
	Woodpecker error
}

// awaitTokens holds requests back while a token is pending. It is called within update.
func (st *state) awaitTokens(missing TokenErrors) {
	st.tokenErrors = missing
	switch {
	case !errors.Is(missing.AAP, ErrTokenPending) && !errors.Is(missing.Woodpecker, ErrTokenPending):
		st.tokensAwaited = nil
	case st.tokensAwaited == nil:
		st.tokensAwaited = make(chan struct{})
	}
}

// explainMissingToken returns tools that refuse a call with no token by naming
// cause. Their own advice, to enter a token, does not help with a locked keychain.
func explainMissingToken(tools []*tool.Tool, service string, cause error) []*tool.Tool {
	if cause == nil {
		return tools
	}
	var explaining []*tool.Tool
	for _, original := range tools {
		t := *original
		t.Plan = func(ctx context.Context, call *tool.Call) (*tool.Step, error) {
			if call.Token == "" {
				return nil, fmt.Errorf("nothing was sent, since the %s token cannot be read: %w", service, cause)
			}
			return original.Plan(ctx, call)
		}
		explaining = append(explaining, &t)
	}
	return explaining
}
