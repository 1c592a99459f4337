package server

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/endpoint"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// admit names the caller behind a bearer: a client with a key, or an AAP user.
func (s *Server) admit(ctx context.Context, bearer string, local bool) (endpoint.Caller, error) {
	st := s.current.Load()
	if strings.HasPrefix(bearer, KeyPrefix) {
		return s.admitKey(bearer, st)
	}
	if bearer == "" && local {
		bearer = sendable(s.options.DefaultBearer)
	}
	if bearer == "" {
		return endpoint.Caller{}, fmt.Errorf("%w: Bearer token or session ID required", endpoint.ErrUnauthorized)
	}
	user, err := st.instance.User(ctx, bearer)
	if errors.Is(err, api.ErrNoTokens) {
		return endpoint.Caller{}, fmt.Errorf("%w: %w", endpoint.ErrUnauthorized, api.ErrNoTokens)
	}
	if api.Rejected(err) {
		return endpoint.Caller{}, fmt.Errorf("%w: Invalid or expired token", endpoint.ErrUnauthorized)
	} else if err != nil {
		return endpoint.Caller{}, errors.New(scrub.Text(err.Error(), bearer))
	}
	s.borrow(bearer, st)
	return endpoint.Caller{
		ID: "user:" + user.Name, Name: "AAP user " + user.Name, Bearer: bearer, Limited: user.Limited,
		Valid: func() error {
			if s.current.Load().settings.BaseURL != st.settings.BaseURL {
				return errors.New("the AAP address changed during this call")
			}
			return nil
		},
	}, nil
}

// sendable is a token as it may go upstream: a client key, pasted by mistake, never does.
func sendable(token string) string {
	if strings.HasPrefix(token, KeyPrefix) {
		return ""
	}
	return token
}

func (s *Server) admitKey(key string, st *state) (endpoint.Caller, error) {
	refused := fmt.Errorf("%w: that client key is unknown or revoked; register the client again", endpoint.ErrUnauthorized)
	if s.options.Client == nil {
		return endpoint.Caller{}, refused
	}
	id, name, ok := s.options.Client(key)
	if !ok {
		return endpoint.Caller{}, refused
	}
	return endpoint.Caller{ID: id, Name: name, Limited: st.limited, Valid: func() error {
		if _, _, ok := s.options.Client(key); !ok {
			return refused
		}
		return nil
	}}, nil
}
